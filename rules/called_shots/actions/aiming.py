"""Resolves the part that a shot targets."""

from collections.abc import Collection, Mapping, Sequence

from called_shots.actions.shot import Shot
from called_shots.errors import RefusedError, format_suggestion
from called_shots.model.body import Part
from called_shots.model.creature import Creature
from called_shots.resolution.questions import Party
from called_shots.resolution.resolver import Resolver

PLAIN = "plain"


def list_remaining_parts(target: Creature, kinds: Collection[str]) -> list[Part]:
    """Return the parts of `target` that are of one of `kinds` and are not destroyed."""
    return [part for kind in kinds for part in target.get_parts(kind)]


def resolve_aim(
    resolver: Resolver, shot: Shot, kinds: Collection[str], aliases: Mapping[str, str]
) -> Part | None:
    """Return the part that `shot` targets among `kinds`, or None for an unaimed attack.

    A missing part raises `RefusedError`. If the attack is already rolled, the GM picks another instead.
    """
    if shot.part is None:
        return None
    part = find_part(shot.target, shot.part, kinds, aliases)
    if part is None:
        available_parts = {part.id: part for part in list_remaining_parts(shot.target, kinds)}
        if not shot.rolled:
            problem = f"{shot.target.stats.name} has no {shot.part} to aim at."
            hint = f"It offers: {', '.join(available_parts)}." if available_parts else "It offers no part."
            is_known_kind = any(kind in shot.part.split("-") for kind in kinds)
            raise RefusedError(
                f"{problem} {hint if is_known_kind else format_suggestion(shot.part, available_parts)}",
                "part",
            )
        labels = {PLAIN: resolver.wording.format_message("choices.plain")} | {
            part_id: resolver.wording.format_part(candidate) for part_id, candidate in available_parts.items()
        }
        resolver.record_step("no-such-part", part=shot.part)
        part = available_parts.get(resolver.choose_option("part", "gm", labels, purpose=shot.part))
    resolver.outcome.part = part
    return part


def choose_part(resolver: Resolver, chooser: Party, parts: Sequence[Part], purpose: str) -> Part:
    """Ask `chooser` which of `parts` receives a wound."""
    part_id = resolver.choose_option(
        "side", chooser, {part.id: resolver.wording.format_part(part) for part in parts}, purpose=purpose
    )
    return next(part for part in parts if part.id == part_id)


def find_part(target: Creature, name: str, kinds: Collection[str], aliases: Mapping[str, str]) -> Part | None:
    """Return the part of `target` whose id or kind is `name`, or None if it is missing or destroyed."""
    for part in target.body.custom:
        if part.id == name:
            return part if part.kind in kinds and part in target.get_parts(part.kind) else None
    for word in name.split("-"):
        kind = word if word in kinds else aliases.get(word)
        if kind and kind in kinds:
            requested_id = name.replace(word, kind)
            for part in target.get_parts(kind):
                if requested_id in (part.id, kind):
                    return part
    return None

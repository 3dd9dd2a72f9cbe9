"""Aggregates a creature's wounds and conditions in one pass, because every attack reads the result."""

from collections.abc import Iterator

from msgspec import Struct, convert

from called_shots.model.anatomy import get_distal_part_ids
from called_shots.model.body import Body
from called_shots.model.effects import Armour, Effect, Impair, RollModifier, Status
from called_shots.model.stats import Stats
from called_shots.model.wound import Wound
from called_shots.package_data import load_package_data
from called_shots.values import Ability, FrozenStruct


class StatusRule(FrozenStruct, frozen=True):
    effects: tuple[Effect, ...] = ()
    fails_saves: tuple[Ability, ...] = ()


STATUSES = convert(load_package_data("model/statuses.toml"), dict[str, StatusRule])
_MODIFIERS_BY_STATUS = {
    status: tuple(effect for effect in rule.effects if isinstance(effect, RollModifier))
    for status, rule in STATUSES.items()
}


class EffectSummary(Struct):
    """Aggregated effects. Treat it as read-only: `Creature.effect_summary` caches the instance."""

    statuses: list[str]
    """May contain duplicates."""
    modifiers: list[RollModifier]
    """Includes the modifiers that `statuses` imply."""
    fails_saves: list[Ability]
    impaired_part_ids: list[str]
    """Parts that are disabled or destroyed."""
    destroyed_part_ids: list[str]
    lost_senses: tuple[str, ...] = ()
    has_armour_damage: bool = False


def summarize_effects(stats: Stats, body: Body, wounds: tuple[Wound, ...]) -> EffectSummary:
    summary, has_sense_wound = EffectSummary([*stats.conditions], [], [], [], []), False
    for wound in wounds:
        for effect in wound.effects:
            if type(effect) is Status:
                summary.statuses.append(effect.status)
            elif type(effect) is RollModifier:
                summary.modifiers.append(effect)
            elif type(effect) is Impair and wound.part:
                part_ids = get_distal_part_ids(wound.part)
                summary.impaired_part_ids.extend(part_ids)
                summary.destroyed_part_ids.extend(part_ids if effect.state == "destroyed" else ())
                has_sense_wound |= wound.part.kind in ("eye", "ear")
            elif type(effect) is Armour:
                summary.has_armour_damage = True
    if has_sense_wound:
        summary.lost_senses = tuple(_find_lost_senses(stats, body, summary))
        summary.statuses.extend(summary.lost_senses)
    for status in summary.statuses:
        if status in STATUSES:
            summary.modifiers.extend(_MODIFIERS_BY_STATUS[status])
            summary.fails_saves.extend(STATUSES[status].fails_saves)
    return summary


def _find_lost_senses(stats: Stats, body: Body, summary: EffectSummary) -> Iterator[str]:
    """Yield `blinded` if all eyes are impaired, and `deafened` if all ears are destroyed."""
    for kind, lost_part_ids, status in (
        ("eye", summary.impaired_part_ids, "blinded"),
        ("ear", summary.destroyed_part_ids, "deafened"),
    ):
        parts = body.get_parts(kind)
        if (
            parts
            and status not in stats.condition_immunities
            and all(part.id in lost_part_ids for part in parts)
        ):
            yield status

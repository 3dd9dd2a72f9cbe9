"""One-sentence incident summaries. They are built only from the public view, so they cannot leak secrets."""

from called_shots import Part
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.public import PublicIncident, PublicWound

_GRAPHIC_DAMAGE_TYPES = ("slashing", "piercing", "bludgeoning", "fire", "cold", "acid", "lightning")


def format_summary(
    view: PublicIncident, succeeded: bool | None, part: Part | None, *, graphic: bool = False
) -> str:
    """Summarize `view`. `part` is its redacted part, needed by languages that inflect the name."""
    if view.kind == "shot":
        return _format_shot(view, part, graphic)
    ended = localizer.join_and(map(_format_wound, view.ended))
    if view.status not in ("done", "undone"):
        return localizer.format_message(
            f"{view.kind}.open" if view.kind in ("turn", "treatment") else "told.open", name=view.target
        )
    if view.wounds:
        return localizer.format_message(
            "told.suffers", name=view.target, wounds=localizer.join_and(map(_format_wound, view.wounds))
        )
    if view.damage is not None:
        return localizer.format_message("turn.bleeds", name=view.target, amount=view.damage)
    if ended:
        return localizer.format_message("told.recovers", name=view.target, wounds=ended)
    if view.kind == "treatment":
        return localizer.format_message(
            "treatment.failed" if succeeded is False else "treatment.goes-on", name=view.target
        )
    return localizer.format_message("told.edited" if view.kind == "edit" else "told.mends", name=view.target)


def _format_shot(view: PublicIncident, part: Part | None, graphic: bool) -> str:
    section, noun = "aimed" if part else "ordinary", localizer.get_noun(part)
    clause = localizer.format_message(
        f"{section}.{view.result or 'unknown'}", attacker=view.attacker, target=view.target, part=noun
    )
    if graphic and view.damage and view.result in ("hit", "critical"):
        where = localizer.format_message(f"{section}.where", target=view.target, part=noun)
        kind = view.damage_type if view.damage_type in _GRAPHIC_DAMAGE_TYPES else "other"
        clause = localizer.format_message(
            f"graphic-{view.result}.{kind}", attacker=view.attacker, where=where
        )
    if view.damage is not None:
        clause = localizer.format_message("told.for", clause=clause, amount=view.damage)
    if view.wounds:
        wounds = localizer.join_and(_format_wound_with_duration(wound, view.target) for wound in view.wounds)
        return localizer.format_message("told.wounding", clause=clause, wounds=wounds)
    return localizer.format_message("told.plain", clause=clause)


def _format_wound(wound: PublicWound) -> str:
    return localizer.format_mid_sentence(wound.name)


def _format_wound_with_duration(wound: PublicWound, target: str) -> str:
    text = (
        localizer.format_message("told.timed", wound=_format_wound(wound), duration=wound.duration)
        if wound.duration
        else _format_wound(wound)
    )
    return (
        text
        if wound.bearer == target
        else localizer.format_message("told.bystander", name=wound.bearer, wound=text)
    )

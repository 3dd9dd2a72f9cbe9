"""Redaction of body parts. A secret part becomes unknown, and a disguise's parts replace the real ones."""

from msgspec.structs import replace

from called_shots import Body, Part, Wound
from called_shots.model.effects import Note, RollModifier
from called_shots_bridge.i18n import localizer

UNKNOWN = "unknown"
SECRET_PART_LABEL = "weak spot"
"""The name shown for a secret part. Catalogs translate it under `[labels]`."""


def redact_part(part: Part | None, apparent_body: Body | None) -> Part | None:
    """Return `part` as players see it. `apparent_body` is None unless the creature is disguised."""
    if part is None:
        return None
    same_kind_parts = apparent_body.get_parts(part.kind) if apparent_body else (part,)
    if part.secret or not same_kind_parts:
        return Part(UNKNOWN, UNKNOWN, name=SECRET_PART_LABEL)
    side = part.place.rpartition("-")[2]
    return (
        part
        if part in same_kind_parts
        else next((p for p in same_kind_parts if side and p.place.endswith(side)), same_kind_parts[0])
    )


def redact_wound(wound: Wound, apparent_body: Body | None) -> Wound:
    real_part, public_part = wound.part, redact_part(wound.part, apparent_body)
    if real_part is None or public_part is None or public_part == real_part:
        return wound
    effects = tuple(
        replace(e, tag=public_part.id) if isinstance(e, RollModifier) and e.tag == real_part.id else e
        for e in wound.effects
        if not (real_part.secret and isinstance(e, Note))
    )
    wound = replace(wound, part=public_part, effects=effects)
    name_reveals_part = public_part.kind == UNKNOWN or (
        real_part.name and real_part.name.lower() in wound.name.lower()
    )
    return (
        replace(localizer.wound(wound), key=UNKNOWN, name=localizer.format_message("names.injury"))
        if name_reveals_part
        else wound
    )

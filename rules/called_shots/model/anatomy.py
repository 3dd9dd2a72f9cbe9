"""Relations between the parts of a limb, and lookup of impaired parts."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from called_shots.model.body import Body, Part
from called_shots.model.effects import Impair
from called_shots.model.wound import Wound

_DISTAL_KINDS = {"arm": ("hand", "finger"), "hand": ("finger",), "leg": ("foot", "toe"), "foot": ("toe",)}


def get_part_on_same_limb(part: Part, kind: str) -> Part:
    """Return the part of `kind` on the same limb as `part`, such as the left hand for the left arm."""
    return Part(part.id.replace(part.kind, kind), kind, part.place)


@lru_cache(maxsize=1024)
def get_distal_part_ids(part: Part) -> tuple[str, ...]:
    """Return the id of `part` and the ids of all parts distal to it."""
    return (part.id, *[get_part_on_same_limb(part, kind).id for kind in _DISTAL_KINDS.get(part.kind, ())])


def refresh_wound_parts(wounds: tuple[Wound, ...], body: Body) -> tuple[Wound, ...]:
    """Return `wounds` with their parts as they now are in `body`, after any renaming, hiding or revealing."""
    kinds = {wound.part.kind for wound in wounds if wound.part}
    parts = {part.id: part for group in (*map(body.get_parts, kinds), body.custom) for part in group}
    return tuple(
        replace(wound, part=parts[wound.part.id]) if wound.part and wound.part.id in parts else wound
        for wound in wounds
    )


def get_impaired_part_ids(wounds: Iterable[Wound], *states: str) -> set[str]:
    """Return the ids of the parts that `wounds` put in one of `states`, or in any state by default."""
    part_ids: set[str] = set()
    for wound in wounds:
        for effect in wound.effects:
            if type(effect) is Impair and wound.part and (not states or effect.state in states):
                part_ids.update(get_distal_part_ids(wound.part))
    return part_ids

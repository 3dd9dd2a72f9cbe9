"""Bodies, defined by a count per part kind. Part ids are derived from the counts."""

from functools import lru_cache
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from called_shots.values import Amount, FrozenStruct, Id, Name, Names, Number, Side, Text

KINDS = (
    "head", "eye", "eyestalk", "ear", "neck", "torso", "chest", "heart", "vitals",
    "arm", "hand", "finger", "wing", "tentacle", "leg", "foot", "tail",
)  # fmt: skip
OTHER_KIND = "other"
"""The kind of a custom part that follows the rules of no natural part, such as a horn."""
TRAITS = ("steady",)
MAX_COUNT = 100

Counts = Annotated[dict[Id, Annotated[int, Meta(ge=0, le=MAX_COUNT)]], Meta(max_length=50)]

_QUADRUPED_POSITIONS = ("front-left", "front-right", "rear-left", "rear-right")
_SIDE_BY_POSITION: dict[str, Side] = {
    "": "right",
    "left": "left",
    "right": "right",
    "1": "right",
    "2": "left",
}


class Part(FrozenStruct, frozen=True):
    id: Id
    kind: Id
    place: str = ""
    """Position among parts of its kind: `left`, `front-right`, a number, or empty for a single part."""
    name: str = ""
    """Overrides the kind's name, for a custom part or an ooze's pseudopod."""
    secret: bool = False
    """Whether it is hidden from players."""
    renamed: bool = False
    """Whether `name` is its full name, without `place`."""

    @property
    def side(self) -> Side | None:
        """The side whose item this arm or hand holds, or None for other parts."""
        return _SIDE_BY_POSITION.get(self.place) if self.kind in ("arm", "hand") else None


class ItemReference(FrozenStruct, frozen=True):
    """An item of an actor, or one activity of an item. Either `id` or `name` identifies it."""

    name: Id
    """The item's name, followed by a colon and the activity's name for an activity."""
    id: Name = ""


class PartSettings(FrozenStruct, frozen=True):
    """A GM's changes to one natural or custom part. Omitted fields follow the rulebook."""

    name: Name = ""
    """Renames a natural part. A custom part has its own `name` and `secret`."""
    secret: bool = False
    """Hides a natural part from players."""
    removed: bool = False
    ac: Annotated[int, Meta(ge=0, le=100)] | None = None
    """Replaces the sum of the creature's AC and the AC that aiming adds."""
    hp: Amount = 0
    """The part's own maximum HP. The part breaks at 0 HP."""
    damage_threshold: Amount = 0
    """A hit on the part whose damage after defences is below this deals no damage."""
    wounds: Annotated[tuple[Id, ...], Meta(max_length=10)] = ()
    """The keys of the wounds inflicted when it breaks. Keys that the rulebook lacks are ignored."""
    note: Text = ""
    """Added to the wound that breaks it."""
    disables: Annotated[tuple[ItemReference, ...], Meta(max_length=20)] = ()
    """What the actor cannot use while the part is disabled or destroyed."""


DEFAULT_PART_SETTINGS = PartSettings()


class StatOverrides(FrozenStruct, frozen=True):
    """A GM's values for the `Stats` fields of the same names. Omitted fields keep the sheet's value."""

    armour: Amount | None = None
    armour_at: Annotated[dict[Id, Amount], Meta(max_length=100)] | None = None
    covered: Names | None = None
    wound_table: Id | None = None
    defence: Number | None = None
    endurance: Amount | None = None
    size_rating: Amount | None = None
    size_modifier: Number | None = None
    lacks: Names | None = None


class Body(FrozenStruct, frozen=True):
    id: Id
    counts: dict[str, int]
    traits: tuple[str, ...] = ()
    """Properties other than counts, such as `steady` (immune to prone)."""
    custom: tuple[Part, ...] = ()
    """Additional parts. Each uses the rules of its kind, such as `heart` for a weak scale."""
    labels: dict[str, str] = {}
    """Display names by kind, such as "pseudopod" for an ooze's `tentacle`."""
    settings: dict[str, PartSettings] = {}
    """The GM's changes, by part id."""

    def count_parts(self, kind: str) -> int:
        """Return the number of natural parts of `kind`."""
        return len(self._get_natural_parts(kind)) if self.settings else self.counts.get(kind, 0)

    def get_parts(self, kind: str) -> tuple[Part, ...]:
        natural_parts = self._get_natural_parts(kind)
        return (
            natural_parts + tuple(part for part in self.custom if part.kind == kind)
            if self.custom
            else natural_parts
        )

    def index_parts(self) -> dict[str, Part]:
        """Return all natural and custom parts by id."""
        natural_parts = [part for kind in self.counts for part in self._get_natural_parts(kind)]
        return {part.id: part for part in (*natural_parts, *self.custom)}

    def get_settings(self, part: Part) -> PartSettings:
        return self.settings.get(part.id, DEFAULT_PART_SETTINGS)

    def _get_natural_parts(self, kind: str) -> tuple[Part, ...]:
        parts = build_natural_parts(kind, self.counts.get(kind, 0), self.labels.get(kind, ""))
        if not self.settings:
            return parts
        return tuple(
            replace(part, name=own.name or part.name, secret=own.secret, renamed=bool(own.name))
            for part in parts
            if not (own := self.get_settings(part)).removed
        )


class CustomPart(FrozenStruct, frozen=True):
    """A part that a GM adds to one creature, such as a dragon's weak scale."""

    id: Id
    kind: Id
    """The kind whose rules apply to it, or `other` for none."""
    name: Name = ""
    """Defaults to `id` with hyphens replaced by spaces."""
    secret: bool = True


class Correction(FrozenStruct, frozen=True):
    """A GM's preparation of one actor: its body, parts and stats. Omitted fields are inferred."""

    plan: Id | None = None
    counts: Counts = {}
    custom: Annotated[tuple[CustomPart, ...], Meta(max_length=20)] = ()
    appears_as: Id | None = None
    """The plan shown to players, for a disguised creature."""
    parts: Annotated[dict[Id, PartSettings], Meta(max_length=100)] = {}
    """Changes by part id. Ids that the body lacks are ignored."""
    stats: StatOverrides = StatOverrides()


class Plan(FrozenStruct, frozen=True):
    """A `[bodies.<id>]` table: changes to a base plan, and the creature names that select it."""

    extends: Id | None = None
    counts: Counts = {}
    traits: Names | None = None
    """Replaces the traits of the base plan."""
    labels: Annotated[dict[Id, Name], Meta(max_length=50)] = {}
    names: Annotated[tuple[Id, ...], Meta(max_length=500)] = ()


@lru_cache(maxsize=1024)
def build_natural_parts(kind: str, count: int, name: str) -> tuple[Part, ...]:
    if count == 1:
        return (Part(kind, kind, name=name),)
    if count == 2 or (count == 4 and kind in ("leg", "foot")):
        positions = _QUADRUPED_POSITIONS if count == 4 else ("left", "right")
        return tuple(Part(f"{position}-{kind}", kind, position, name) for position in positions)
    return tuple(Part(f"{kind}-{number}", kind, str(number), name) for number in range(1, count + 1))

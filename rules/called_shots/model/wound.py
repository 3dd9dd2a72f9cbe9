"""Wound definitions in a rulebook, and wound instances on a creature."""

from collections.abc import Callable, Iterable
from functools import cached_property
from math import inf
from typing import Literal

from called_shots.dice import parse_formula
from called_shots.errors import RulesError
from called_shots.model.body import Part
from called_shots.model.cures import Cure, Refill, Rest, SkillCheck, TreatmentCure
from called_shots.model.effects import BASE_DICE, HIT_DAMAGE, Bleed, Effect, Exhaust, LowerMaxHp, Pool, Status
from called_shots.model.timing import OPEN, UNTIMED, Expiry, parse_duration
from called_shots.values import FrozenStruct, Id, Name, Names

Stacking = Literal["refresh", "add"]

_DEAD = Status("dead")


class WoundRule(FrozenStruct, frozen=True, dict=True, gc=True):
    """An entry under `[wounds]` in a rulebook."""

    name: Name
    """`{part}` is replaced by the name of the part's kind."""
    effects: tuple[Effect, ...]
    duration: str = OPEN
    cures: tuple[Cure, ...] = ()
    stacking: Stacking = "refresh"
    lasting: bool = False
    """Whether it is a permanent maiming, which counts as a severe result."""
    replaces: Id | None = None
    """The key of a wound from the same hit that this one supersedes."""
    whole_body: bool = False
    """Whether it has no part, so that a creature has at most one instance in effect."""
    fliers_only: bool = False
    lamed_only: bool = False
    """Applies only if the hit leaves the creature unable to walk."""
    needs: Id | None = None
    """Applies only to a body that has this part kind."""
    limb: bool = False
    """Whether it disables a limb, which adds the `[limbs]` effects for the part's kind."""
    bodily: bool = True
    """False for wounds that *regenerate* cannot cure, such as armour damage, fear or death."""
    leaves: Id | None = None
    """The key of the wound that remains after a successful treatment."""
    worsens: Id | None = None
    """The key of a worse wound. On expiry, the GM decides whether this one ends, continues or worsens."""
    mild_name: Name = ""
    """The name used when `lasting_maiming` is off."""
    stump: bool = False
    """Whether it results from a lost part, and so is skipped when `lasting_maiming` is off."""
    damage_types: Names = ()
    """If set, only a hit that deals one of these damage types causes it."""
    manual: bool = False
    """Whether the GM adds it by hand or through a prepared part, so that no rule needs to cause it."""

    @cached_property
    def is_conditional(self) -> bool:
        """Whether it applies only to some creatures or hits."""
        return bool(self.fliers_only or self.lamed_only or self.needs or self.damage_types)

    def validate(self) -> None:
        """Raise `RulesError` if the duration or a dice formula does not parse."""
        if self.duration not in UNTIMED:
            _validate_field("duration", parse_duration, self.duration)
        for name, entries in (("effects", self.effects), ("cures", self.cures)):
            for number, entry in enumerate(entries, 1):
                match entry:
                    case Bleed(dice) if dice != BASE_DICE:
                        field = "dice"
                    case LowerMaxHp(dice) if dice != HIT_DAMAGE:
                        field = "amount"
                    case Exhaust(dice):
                        field = "levels"
                    case SkillCheck(actions=dice):
                        field = "actions"
                    case _:
                        continue
                _validate_field(f"{name}[{number}].{field}", parse_formula, dice)


def _validate_field(field: str, parse: Callable[[str], object], text: str) -> None:
    """Call `parse` on `text`, and name `field` in the error that it raises."""
    try:
        parse(text)
    except RulesError as error:
        error.field = field
        raise


class Wound(FrozenStruct, frozen=True):
    """A wound on a creature. It stores its own effects and cures, so later rule changes do not alter it."""

    id: str
    key: str
    """The rulebook id and entry key, such as `hit-locations.leg-hurt`."""
    name: str
    part: Part | None
    effects: tuple[Effect, ...]
    cures: tuple[Cure, ...] = ()
    ends: Expiry | None = None
    seconds: int | None = None
    """The total length of a timed duration."""
    instant: bool = False
    """Whether it applies once and is not stored on the creature."""
    stacking: Stacking = "refresh"
    lasting: bool = False
    damage: int = 0
    """The damage dealt by the hit that caused it."""
    until: str | None = None
    """The event that ends it, one of `timing.EVENTS`."""
    bodily: bool = True
    mended: int = 0
    """Magical healing received so far, counted toward `damage`."""
    actions_left: int | None = None
    """Actions remaining in a treatment that is in progress."""
    drained: int = 0
    """The part's HP lost to this hit and not yet restored."""
    leaves: "Wound | None" = None
    worsens: "Wound | None" = None
    milder: "Wound | None" = None
    """For a maiming, the wound that it superseded, which applies if the GM vetoes the maiming."""
    max_hp_loss: int = 0
    """The amount by which it has lowered the HP maximum."""
    short_rests: int = 0
    """Rests of either kind so far. This and `long_rests` are counted only for a wound with a `Rest` cure."""
    long_rests: int = 0

    def count_remaining_rests(self, cure: Rest) -> int:
        return cure.count - (self.long_rests if cure.rest == "long" else self.short_rests)

    @property
    def treatment(self) -> TreatmentCure | None:
        """The cure that a `Treatment` attempts, or None."""
        return next((cure for cure in self.cures if isinstance(cure, TreatmentCure)), None)

    @property
    def is_refillable(self) -> bool:
        """Whether it ends when its part regains HP."""
        return any(isinstance(cure, Refill) for cure in self.cures)

    @property
    def pool(self) -> Pool | None:
        for effect in self.effects:
            if type(effect) is Pool:
                return effect
        return None

    @property
    def kills(self) -> bool:
        return _DEAD in self.effects

    @property
    def severe(self) -> bool:
        """Whether it maims, kills, or can worsen."""
        return self.lasting or self.worsens is not None or self.kills

    @property
    def group(self) -> str:
        """The stacking key. Wounds with the same key count as one."""
        return self.id if self.stacking == "add" else f"{self.key}@{self.part.id if self.part else ''}"


def deduplicate_wounds(wounds: Iterable[Wound]) -> list[Wound]:
    """Return the longest-lasting wound of each group, oldest group first.

    A creature still stores the other wounds, so undoing one hit leaves them unchanged.
    """
    wounds_by_group: dict[str, Wound] = {}
    for wound in wounds:
        group = wound.group
        if group not in wounds_by_group or _supersedes_wound(wound, wounds_by_group[group]):
            wounds_by_group[group] = wound
    return list(wounds_by_group.values())


def _supersedes_wound(newer: Wound, older: Wound) -> bool:
    if older.ends is None:
        # Keep the older wound, which holds the healing progress, unless rests will end it first.
        return newer.ends is None and newer.short_rests < older.short_rests
    return (newer.ends.seconds if newer.ends else inf) >= older.ends.seconds

"""The closed set of wound effects that all rulebooks use."""

from typing import Annotated, Literal

from msgspec import Meta

from called_shots.values import Ability, FrozenStruct, Id, Notation

RollKind = Literal["attack", "check", "save", "damage"]
RollMode = Literal["disadvantage", "advantage", "no-ability-bonus"]

THIS_PART = "this-part"
"""Placeholder for `RollModifier.tag`, replaced by the wounded part's id."""
BASE_DICE = "base"
"""Placeholder for `Bleed.dice`, replaced by the weapon's base dice."""
HIT_DAMAGE = "damage"
"""Placeholder for `LowerMaxHp.amount`, replaced by the damage that the hit dealt."""


class _Effect(FrozenStruct, frozen=True, tag_field="kind"):
    pass


class Status(_Effect, frozen=True, tag="status"):
    """A condition, by its Foundry status id."""

    status: Id


class Impair(_Effect, frozen=True, tag="impair"):
    """Disables or destroys the part and all parts distal to it. A destroyed part cannot be targeted."""

    state: Literal["disabled", "destroyed"]


class RollModifier(_Effect, frozen=True, tag="modifier"):
    """Modifies the creature's rolls, or with `against` the rolls that target it.

    Empty `abilities` or `skills` match any roll.
    """

    rolls: tuple[RollKind, ...]
    mode: RollMode | None = None
    """Defaults to `disadvantage`, unless there is a `bonus`."""
    abilities: tuple[Ability, ...] = ()
    skills: tuple[Id, ...] = ()
    tag: Id | None = None
    """A required circumstance: `sight`, `hearing`, `movement`, `verbal`, `own-turn` or a part id."""
    usual: bool = False
    """Whether the circumstance is assumed to apply by default."""
    against: bool = False
    bonus: Annotated[int, Meta(ge=-100, le=100)] = 0
    """A number added to the roll. A penalty is negative."""

    @property
    def effective_mode(self) -> RollMode | None:
        return self.mode or (None if self.bonus else "disadvantage")


class Forbid(_Effect, frozen=True, tag="forbid"):
    """Makes the action `what` fail on a d100 roll of `percent` or less. 100 forbids it."""

    what: Id
    percent: int = 100


class Speed(_Effect, frozen=True, tag="speed"):
    """Changes a speed. Distances are in feet."""

    multiply: float = 1
    add: int = 0
    floor: int = 0
    movement: Literal["walk", "fly"] = "walk"
    stacks: bool = True
    """If false, identical changes count once across all wounds."""
    legs_out: int = 0
    """The minimum percentage of impaired legs at which the change applies."""


class Armour(_Effect, frozen=True, tag="armour"):
    """Removes `lose` points of armour, or all of them. Armour never falls below 0."""

    lose: int | Literal["all"] = 1


class Pool(_Effect, frozen=True, tag="pool"):
    """Gives the part its own HP: `hp`, or `percent` of maximum HP. `Wound.drained` records the loss."""

    hp: int = 0
    percent: int = 0

    def compute_share(self, amount: int) -> int:
        """Return `percent` of `amount`, rounded up."""
        return -(-amount * self.percent // 100)

    def compute_max_hp(self, full_hp: int) -> int:
        return self.hp or self.compute_share(full_hp) or 1


class Bleed(_Effect, frozen=True, tag="bleed"):
    """Deals damage at the start of each of the creature's turns."""

    dice: Notation


class Note(_Effect, frozen=True, tag="note"):
    """Free text for the GM to adjudicate."""

    text: str


class Exhaust(_Effect, frozen=True, tag="exhaust"):
    """Adds levels of exhaustion, once."""

    levels: Notation = "1"


class Drop(_Effect, frozen=True, tag="drop"):
    """Drops the items held on the part's side, or one item if there is no part.

    `strapped` includes shields.
    """

    strapped: bool = False
    weapons_only: bool = False


class LoseHp(_Effect, frozen=True, tag="lose-hp"):
    """Removes `percent` of maximum HP once, bypassing resistance and temporary HP."""

    percent: int


class LowerMaxHp(_Effect, frozen=True, tag="lower-max-hp"):
    """Lowers the HP maximum, to no less than 1, until the wound ends. Every such wound counts."""

    amount: Notation = HIT_DAMAGE
    """Dice or a number, or `damage` for the damage that the hit dealt."""


Effect = (
    Status | Impair | RollModifier | Forbid | Speed | Armour | Pool | Bleed | Note | Exhaust | Drop | LoseHp
) | LowerMaxHp
ONE_TIME_EFFECTS = frozenset((Exhaust, Drop, LoseHp))

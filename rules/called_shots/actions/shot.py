"""The attack action and its weapon."""

from typing import Annotated

from msgspec import Meta

from called_shots.dice import Term, parse_formula
from called_shots.dice.notation import format_terms
from called_shots.errors import DataError, format_suggestion
from called_shots.model.creature import Creature
from called_shots.model.timing import Now
from called_shots.resolution.questions import Blow, DamageDice
from called_shots.values import FrozenStruct, Id, Name, Names, Notation, Number, Text

DAMAGE_TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic"),
    *("piercing", "poison", "psychic", "radiant", "slashing", "thunder"),
)
MAX_EXTRA_ROLLS = 20


class Weapon(FrozenStruct, frozen=True):
    """A weapon or a spell."""

    damage: Annotated[tuple[DamageDice, ...], Meta(max_length=20)] = ()
    """May be empty if the host game rolls the damage."""
    bonus: Number = 0
    name: Name = ""
    base_dice: Notation = ""
    """The weapon's dice without modifiers or riders. Defaults to the first dice term of `damage`."""
    ranged: bool = False
    tags: Names = ("right-hand", "sight")
    """The body parts and circumstances that the attack uses, matched against the attacker's roll modifiers.
    """
    thin: bool | None = None
    """`opposed-2d6`: whether it passes through a visor. Defaults by damage type."""

    @classmethod
    def of(cls, formula: str, damage_type: str = "", bonus: int = 0, name: str = "") -> "Weapon":
        """Build a weapon from `formula`. A flavour such as `2d6[fire]` sets that term's damage type."""
        damage_type = damage_type.lower()
        if damage_type and damage_type not in DAMAGE_TYPES:
            raise DataError(
                f"{damage_type!r} is no damage type. {format_suggestion(damage_type, DAMAGE_TYPES)}"
            )
        terms_by_type: dict[str, list[Term]] = {}
        for term in parse_formula(formula).terms:
            flavour = term.flavour.lower()
            terms_by_type.setdefault(flavour if flavour in DAMAGE_TYPES else damage_type, []).append(term)
        return cls(
            tuple(DamageDice(format_terms(terms), term_type) for term_type, terms in terms_by_type.items()),
            bonus,
            name,
        )

    def get_base_dice(self) -> str:
        """Return the formula that replaces `BASE_DICE` in a bleed, or "1" if the weapon has no dice."""
        if self.base_dice:
            return self.base_dice
        dice = (term for part in self.damage for term in parse_formula(part.formula).dice if term.sign > 0)
        return next((term.text for term in dice), "1")


class Request(FrozenStruct, frozen=True):
    """A player's requested effect, in addition to the part. Only `freeform` reads it."""

    preset: Id | None = None
    words: Text = ""
    """The player's free-text description of the effect, for the GM to rule on."""
    maneuver_dc: Annotated[int, Meta(ge=1, le=40)] | None = None
    """The save DC, if the shot is a Battle Master maneuver."""
    eyestalk: Annotated[int, Meta(ge=1, le=100)] | None = None
    """The number of the targeted eyestalk. Without it, the preset `eyestalk` picks one at random."""
    ray_seen: bool = False
    """Whether the attacker has seen that eyestalk's ray."""


class ExtraDamage(FrozenStruct, frozen=True):
    """A separate damage roll that is part of a hit, such as Sneak Attack."""

    message: Id
    """The roll's id in the host game. It must be unique within the shot."""
    blow: Blow
    label: Name = ""
    """The name of its source."""


class Shot(FrozenStruct, frozen=True, tag="shot"):
    """An attack by `attacker` on `target`, aimed or unaimed."""

    attacker: Creature
    target: Creature
    weapon: Weapon
    part: Id | None = None
    """A part id, or a kind to select its first remaining part. None for an unaimed attack."""
    advantage: bool = False
    disadvantage: bool = False
    """Disadvantage from any source except aiming, even if advantage cancels it."""
    rolled: bool = False
    """Whether the host game has already rolled the attack.

    If so, `advantage` and `disadvantage` are final, and a missing part makes the GM pick another instead of
    raising `RefusedError`.
    """
    critical: bool | None = None
    """Overrides whether a hit is critical. Set by the host game or the GM."""
    now: Now = Now()
    id: str = "shot"
    """Must be unique per target, because wound ids are derived from it."""
    request: Request | None = None
    bystanders: Annotated[tuple[Creature, ...], Meta(max_length=100)] = ()
    """Additional creatures that a multi-target wound may affect, in priority order."""
    hit: bool | None = None
    """GM override of the attack roll. `ac_bonus` and `multiplier` are GM overrides too."""
    ac_bonus: int = 0
    multiplier: float = 1
    extra_damage: Annotated[tuple[ExtraDamage, ...], Meta(max_length=MAX_EXTRA_ROLLS)] = ()
    """Rolls that are added to the damage roll before multipliers and defences."""
    trigger_part: Id | None = None
    """GM override of the part that a trigger strikes. `plain` suppresses the trigger."""

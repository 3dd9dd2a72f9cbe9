"""A creature's stats as the host game reports them. A target file uses the same keys."""

from typing import Annotated, Literal

from msgspec import Meta

from called_shots.values import Ability, Amount, Distance, FrozenStruct, Id, Name, Names, Number

SKILLS = (
    *("acr", "ani", "arc", "ath", "dec", "his", "ins", "inv", "itm"),
    *("med", "nat", "per", "prc", "prf", "rel", "slt", "ste", "sur"),
)
STATUS_IDS = (
    *("bleeding", "blinded", "burning", "charmed", "coverTotal", "cursed", "dead", "deafened", "diseased"),
    *("exhaustion", "frightened", "grappled", "incapacitated", "invisible", "paralyzed", "petrified"),
    *("poisoned", "prone", "restrained", "silenced", "sleeping", "stunned", "unconscious"),
)
ALL_DAMAGE = "ALL"
"""Stands for every damage type in a creature's defences."""


class Held(FrozenStruct, frozen=True):
    """An item that a creature holds."""

    name: Name
    side: Literal["left", "right", "both"] = "right"
    id: Id | None = None
    weapon: bool = True
    strapped: bool = False
    """Whether it is strapped on, like a shield, and so cannot be knocked from the hand."""


class Stats(FrozenStruct, frozen=True):
    """A creature's stats, excluding the effects of its wounds."""

    hp: Amount
    name: Name = "Target"
    type: Name = ""
    size: Name = "med"
    body: Id | None = None
    """A body plan id that overrides inference."""
    ac: Number | None = None
    max_hp: Amount | None = None
    """Defaults to `hp`."""
    temp_hp: Amount = 0
    speed: Distance = 30
    fly: Distance = 0
    swim: Distance = 0
    climb: Distance = 0
    burrow: Distance = 0
    hover: bool = False
    units: Literal["ft", "m"] = "ft"
    saves: dict[Ability, Number] = {}
    """Save bonuses. A missing ability defaults to +0."""
    scores: dict[Ability, Number] = {}
    """Ability scores, used for feat prerequisites."""
    proficiencies: Names = ()
    """Skill ids, such as `prc`."""
    feats: Names = ()
    exhaustion: Annotated[int, Meta(ge=0, le=100)] = 0
    conditions: Names = ()
    condition_immunities: Names = ()
    resistances: Names = ()
    """Damage types, or `ALL`. So are `immunities` and `vulnerabilities`."""
    immunities: Names = ()
    vulnerabilities: Names = ()
    regeneration: Amount | None = None
    """HP regained each turn. 0 means that the creature regenerates and the GM supplies the amount."""
    holding: Annotated[tuple[Held, ...], Meta(max_length=20)] = ()
    armour: Amount | None = None
    """Damage reduction per hit, in games that use it. Armour wounds lower it, or AC if it is None."""
    armour_at: Annotated[dict[Id, Amount], Meta(max_length=100)] = {}
    """`opposed-2d6`: overrides `armour`, keyed by part id, part kind or `face`."""
    covered: Names = ()
    """For the `coverage` option: armour pieces such as `helmet`, or ids or kinds of covered parts."""
    wound_table: Id | None = None
    """`wound-tables`: the tables for the wounds that it inflicts, overriding those for its body."""
    defence: Number | None = None
    """This and the following fields are for `opposed-2d6`, which supplies defaults for missing numbers."""
    endurance: Amount | None = None
    size_rating: Amount | None = None
    size_modifier: Number | None = None
    """Added to ranged attacks against the creature."""
    lacks: Names = ()
    """Sub-locations that the creature does not have, such as `groin`."""
    damage_modifiers: Annotated[dict[Id, Number], Meta(max_length=100)] = {}
    """Added once per hit, before resistance, by damage type or `ALL`. A flat reduction is negative."""
    damage_threshold: Amount = 0
    """A hit whose total after all other defences is below this deals no damage."""
    resistance_bypasses: Names = ()
    """Properties, such as `mgc`, with which bludgeoning, piercing or slashing damage ignores `resistances`.
    The next three fields do the same for the other defences."""
    immunity_bypasses: Names = ()
    vulnerability_bypasses: Names = ()
    modifier_bypasses: Names = ()
    legendary: bool = False
    """Whether it has legendary actions or resistances, for the option `legendary_saves`."""
    attacks: Names = ()
    """The names of its attacks, such as `Tail`. They are clues to its body if its name is unknown."""

    @property
    def has_defences(self) -> bool:
        return bool(
            self.resistances
            or self.immunities
            or self.vulnerabilities
            or self.damage_modifiers
            or self.damage_threshold
        )

    @property
    def full_hp(self) -> int:
        return self.hp if self.max_hp is None else self.max_hp

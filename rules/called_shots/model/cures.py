"""The closed set of cures that end a wound early. The GM can also end any wound."""

from typing import Annotated, Literal

from msgspec import Meta

from called_shots.values import FrozenStruct, Id, Notation


class _Cure(FrozenStruct, frozen=True, tag_field="by"):
    pass


class AnyHealing(_Cure, frozen=True, tag="healing"):
    """Regaining at least 1 HP, in any way."""


class MagicTotal(_Cure, frozen=True, tag="magic-total"):
    """Magical healing that totals the damage of the hit."""


class Regenerating(_Cure, frozen=True, tag="regeneration"):
    """Regeneration that restores at least 1 HP."""


class AimedHealing(_Cure, frozen=True, tag="aimed-healing"):
    """Any healing that targets the part, unless the part is destroyed."""


class Refill(_Cure, frozen=True, tag="refill"):
    """Healing that restores the part's own HP, or a long rest.

    A wound with no pool ends with any healing. Each part receives the full amount. With `shared`, each
    receives its pool's percentage, unless the healing targets one part.
    """

    shared: bool = False


class Rest(_Cure, frozen=True, tag="rest"):
    """A number of rests after the wound."""

    rest: Literal["short", "long"] = "long"
    """The kind of rest. A long rest also counts as a short one."""
    count: Annotated[int, Meta(ge=1, le=100)] = 1
    """The number of rests that end the wound."""


class Spell(_Cure, frozen=True, tag="spell"):
    """One casting of any of `spells`, given as dnd5e identifiers."""

    spells: tuple[Id, ...]
    level: int | None = None
    """If set, any healing spell of at least this base level also qualifies."""
    regrows: bool = False
    """Whether the part is regrown, which also ends its other wounds."""

    def is_satisfied_by(self, spell: str, level: int) -> bool:
        return spell in self.spells or (self.level is not None and level >= self.level)


class Act(_Cure, frozen=True, tag="action"):
    """One action by any creature, with no roll. `what` is a key under `[acts]` in the language file."""

    what: Id = "tend"


class Contest(_Cure, frozen=True, tag="contest"):
    """An opposed roll: the helper's skill + 2d6 against `difficulty` + 2d6."""

    difficulty: int
    skill: Id = "healing"
    one_try: bool = False
    open_ended: bool = False


class SkillCheck(_Cure, frozen=True, tag="check"):
    """A skill check, rolled after the helper has spent `actions`. It can be retried."""

    dc: int
    skill: Id = "med"
    actions: Notation = "1"


TreatmentCure = Act | SkillCheck | Contest
Cure = AnyHealing | MagicTotal | Regenerating | AimedHealing | Refill | Rest | Spell | TreatmentCure

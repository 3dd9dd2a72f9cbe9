"""The result of an action, including its resolution steps."""

from typing import Literal

from msgspec import Struct

from called_shots.dice import Rolled
from called_shots.model.body import Part
from called_shots.model.stats import Held
from called_shots.model.wound import Wound
from called_shots.values import Ability, FrozenStruct

Reason = Literal["time", "healing", "magic", "regeneration", "spell", "treatment", "gm"]
Trigger = Literal["critical", "massive-damage", "zero-hp"]


class Step(FrozenStruct, frozen=True):
    """One resolution step: the catalog key of the rule, its values, and any roll."""

    rule: str
    values: dict[str, int | str] = {}
    roll: Rolled | None = None


class SaveResult(FrozenStruct, frozen=True):
    ability: Ability
    dc: int
    passed: bool
    total: int | None = None
    """None if the save failed automatically."""
    key: str = ""
    """The key of its question. Empty if the save failed automatically."""


class Ending(FrozenStruct, frozen=True):
    wound: Wound
    reason: Reason


class Impact(Struct, omit_defaults=True):
    """The changes to one creature."""

    creature: str
    healed: int = 0
    damage: int = 0
    """Damage after defences. Temporary HP absorbs it first."""
    loss: int = 0
    """HP loss that bypasses temporary HP."""
    exhaustion: int = 0
    dropped: list[Held] = []
    inflicted: list[Wound] = []
    changed: list[Wound] = []
    ended: list[Ending] = []
    bled: dict[str, int] = {}
    """The portion of `damage` caused by each bleeding wound, by wound id."""

    @property
    def max_hp_loss(self) -> int:
        """The amount by which the inflicted wounds lower the HP maximum."""
        return sum([wound.max_hp_loss for wound in self.inflicted])

    @property
    def max_hp_gain(self) -> int:
        """The amount by which the ended wounds had lowered the HP maximum."""
        return sum([ending.wound.max_hp_loss for ending in self.ended])

    def apply_to_wounds(self, wounds: tuple[Wound, ...]) -> tuple[Wound, ...]:
        ended_ids = {ending.wound.id for ending in self.ended}
        changed_by_id = {wound.id: wound for wound in self.changed}
        remaining = [changed_by_id.get(wound.id, wound) for wound in wounds if wound.id not in ended_ids]
        return (*remaining, *(wound for wound in self.inflicted if not wound.instant))


class Outcome(Struct, omit_defaults=True):
    """The result of an action. While a question is open, it holds the partial result."""

    impacts: list[Impact]
    """The target's impact is first."""
    working: list[Step] = []
    part: Part | None = None
    """The part that the shot targeted, or that `trigger` made it strike."""
    hit: bool | None = None
    """None until the attack is rolled, and for actions without an attack."""
    on_target: bool = False
    """Whether the attack hit the targeted part, as opposed to an unaimed hit."""
    critical: bool = False
    rolled_damage: int | None = None
    """Damage before defences. None until the damage is final."""
    saves: list[SaveResult] = []
    succeeded: bool | None = None
    """The result of a `Treatment` or an `Attempt`."""
    overflow: int = 0
    """`wound-tables`: damage in excess of the target's HP, for the host game's own rules."""
    trigger: Trigger | None = None
    """Why an unaimed hit struck a part."""

    @property
    def impact(self) -> Impact:
        return self.impacts[0]

    def get_or_create_impact(self, creature_id: str) -> Impact:
        for impact in self.impacts:
            if impact.creature == creature_id:
                return impact
        self.impacts.append(Impact(creature_id))
        return self.impacts[-1]

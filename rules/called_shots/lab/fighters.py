"""Simulated fighters and the two defaults."""

from called_shots.actions.shot import Weapon
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import list_active_effects, prevents_actions
from called_shots.model.stats import Held, Stats
from called_shots.values import FrozenStruct

AIM_NEVER = "never"
AIM_BEST = "best"
MAX_ATTACKS = 10


class Fighter(FrozenStruct, frozen=True):
    creature: Creature
    weapon: Weapon
    attacks: int = 1
    """Attacks per turn."""
    aim: str = AIM_NEVER
    """`never`, `best`, a part or a preset."""


def can_act(creature: Creature) -> bool:
    return not prevents_actions(list_active_effects(creature))


def _build_sword_fighter(
    name: str, hp: int, ac: int, strength: int, constitution: int, attack_bonus: int, damage_bonus: int
) -> Fighter:
    stats = Stats(
        hp,
        name,
        "humanoid",
        ac=ac,
        saves={"str": strength, "dex": 1, "con": constitution},
        holding=(Held("sword"),),
    )
    return Fighter(Creature.of(stats), Weapon.of(f"1d8+{damage_bonus}", "slashing", attack_bonus), attacks=2)


HERO = _build_sword_fighter("Hero", hp=44, ac=18, strength=7, constitution=5, attack_bonus=7, damage_bonus=4)
"""A 5th-level fighter with a sword and shield."""
VETERAN = _build_sword_fighter(
    "Veteran", hp=58, ac=17, strength=3, constitution=2, attack_bonus=5, damage_bonus=3
)
"""An opponent of about the same strength as `HERO`."""

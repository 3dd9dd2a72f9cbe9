"""The expected HP of each creature, computed from the rolls alone. It uses no code of the product.

Every event is damage, so HP follows from each creature's total, in any order.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Creature:
    name: str
    hp: int
    temp: int = 0
    resistances: tuple[str, ...] = ()
    vulnerabilities: tuple[str, ...] = ()
    threshold: int = 0
    is_linked: bool = False

    def compute_damage(self, parts: Counter[str], multiplier: float = 1) -> int:
        """Return the total of `parts`, which are amounts by damage type, after defences."""
        total = 0.0
        for damage_type, amount in parts.items():
            value = amount * multiplier // 2 if damage_type in self.resistances else amount * multiplier
            total += value * 2 if damage_type in self.vulnerabilities else value
        return int(total) if total >= self.threshold else 0


@dataclass(eq=False)
class Attack:
    index: int
    target: Creature
    part: str
    is_hit: bool
    is_critical: bool
    own_roll: "DamageRoll | None" = None
    joined_rolls: "list[DamageRoll]" = field(default_factory=list)
    extra_sources: set[str] = field(default_factory=set)


@dataclass(eq=False)
class DamageRoll:
    index: int
    parts: Counter[str]
    tray_target: Creature
    shot: Attack | None = None
    """The called shot that this roll is part of. None if only the tray applies it."""
    state: Literal["waiting", "asked", "decided"] = "decided"
    hp_at_roll: tuple[int, int] = (0, 0)
    adopted_amount: int | None = None
    """What the tray applied to the shot's target while this roll was waiting."""


class Ledger:
    def __init__(self, creatures: tuple[Creature, ...]) -> None:
        self.creatures = creatures
        self.is_server_down = False
        self.rolls: list[DamageRoll] = []
        self._tray_totals: Counter[Creature] = Counter()

    def get_hp(self, creature: Creature) -> tuple[int, int]:
        """Return the HP and the temporary HP of `creature`."""
        shots = {roll.shot for roll in self.rolls if roll.shot and roll.shot.target == creature}
        total = self._tray_totals[creature] + sum(map(self._compute_shot_damage, shots))
        return max(0, min(creature.hp, creature.hp + creature.temp - total)), max(0, creature.temp - total)

    def _compute_shot_damage(self, shot: Attack) -> int:
        """Apply defences once to the whole hit. A roll that the tray scaled changes it by the difference."""
        rolls = [roll for roll in (shot.own_roll, *shot.joined_rolls) if roll]
        landed_rolls = list(filter(self.has_landed, rolls))
        total = shot.target.compute_damage(sum((roll.parts for roll in landed_rolls), Counter()))
        for roll in rolls:
            if roll.adopted_amount is not None:
                total += roll.adopted_amount
                total -= shot.target.compute_damage(roll.parts) if roll in landed_rolls else 0
        return total

    def has_landed(self, roll: DamageRoll) -> bool:
        shot = roll.shot
        if not (shot and shot.is_hit and shot.own_roll):
            return False
        return roll.state == shot.own_roll.state == "decided"

    def add_roll(self, roll: DamageRoll) -> None:
        if roll.shot and self.is_server_down:
            roll.state, roll.hp_at_roll = "waiting", self.get_hp(roll.shot.target)
        self.rolls.append(roll)

    def apply_tray(self, roll: DamageRoll, creature: Creature, multiplier: float) -> None:
        amount = creature.compute_damage(roll.parts, multiplier)
        shot = roll.shot
        # With no server, the tray refuses only a roll that has landed.
        is_unrestricted = self.is_server_down and not self.has_landed(roll)
        if shot and creature == shot.target:
            if is_unrestricted:
                roll.state, roll.adopted_amount = "waiting", (roll.adopted_amount or 0) + amount
        elif is_unrestricted or not (shot and shot.is_hit):
            self._tray_totals[creature] += amount

    def end_outage(self) -> int:
        """Decide each waiting roll, and return the number of questions that the GM gets."""
        self.is_server_down = False
        hp_at_return = {creature: self.get_hp(creature) for creature in self.creatures}
        for roll in self.rolls:
            if roll.state != "waiting" or not (shot := roll.shot):
                continue
            if shot.is_hit:
                has_hp_changed = roll.hp_at_roll != hp_at_return[shot.target]
                is_asked = roll is shot.own_roll and roll.adopted_amount is None and has_hp_changed
            else:
                is_asked = bool(roll.adopted_amount)
            roll.state = "asked" if is_asked else "decided"
        return sum(roll.state == "asked" for roll in self.rolls)

    def accept_questions(self) -> None:
        """Land each hit that the GM was asked about, and refund each miss."""
        for roll in self.rolls:
            if roll.state == "asked":
                roll.state, roll.adopted_amount = "decided", None

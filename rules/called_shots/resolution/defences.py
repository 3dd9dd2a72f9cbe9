"""Applies a creature's defences to damage, with the order and rounding of dnd5e's `calculateDamage`."""

from collections.abc import Iterable
from math import trunc
from typing import NamedTuple

from called_shots.model.stats import ALL_DAMAGE, Stats
from called_shots.resolution.questions import DamageDice, Defences, Harm

PHYSICAL_TYPES = ("bludgeoning", "piercing", "slashing")
"""The only damage types whose properties can bypass a defence."""

Modifiers = tuple[tuple[str, int], ...]
"""The flat damage modifiers that a hit has not used up, as `(damage type, amount)`."""


class DamageGroup(NamedTuple):
    """Identifies the damage parts that are summed before defences apply."""

    type: str
    properties: frozenset[str]


def get_damage_group(part: Harm | DamageDice) -> DamageGroup:
    return DamageGroup(part.type, frozenset(part.properties))


class DefenceCalculator:
    """Computes the damage of one hit, one `DamageGroup` at a time.

    An attacker's rule is a property of any group, such as `ignore-resistance:fire` or `downgrade:ALL`, and
    applies to the whole hit.
    """

    def __init__(self, stats: Stats, groups: Iterable[DamageGroup], multiplier: float) -> None:
        self.initial_modifiers: Modifiers = tuple(stats.damage_modifiers.items())
        self._stats = stats
        self._multiplier = multiplier
        self._attacker_rules = {name for group in groups for name in group.properties}

    def apply_to_group(
        self, group: DamageGroup, rolled: int, modifiers: Modifiers
    ) -> tuple[float, Modifiers]:
        """Return the unrounded damage of `group`, and the `modifiers` that remain for later groups."""
        stats = self._stats
        if rolled <= 0 or self.is_immune(group):
            return 0, modifiers
        if modifiers and not _is_bypassed(stats.modifier_bypasses, group):
            rolled, modifiers = _apply_modifiers(group.type, rolled, modifiers)
        amount = rolled * self._multiplier
        if self._is_immunity_downgraded(group.type) or self._has_defence(
            "resistance", stats.resistances, stats.resistance_bypasses, group
        ):
            amount = trunc(amount / 2)
        if self._has_defence("vulnerability", stats.vulnerabilities, stats.vulnerability_bypasses, group):
            amount *= 2
        return amount, modifiers

    def is_immune(self, group: DamageGroup) -> bool:
        return self._has_defence("immunity", self._stats.immunities, self._stats.immunity_bypasses, group)

    def apply_threshold(self, total: float) -> int:
        """Round `total` down, and return 0 if that is below the damage threshold."""
        return trunc(total) if total >= self._stats.damage_threshold else 0

    def _has_defence(
        self, category: str, damage_types: tuple[str, ...], bypasses: tuple[str, ...], group: DamageGroup
    ) -> bool:
        if not damage_types or _is_bypassed(bypasses, group):
            return False
        return any(
            damage_type in damage_types and not self._is_ignored(category, damage_type)
            for damage_type in (ALL_DAMAGE, group.type)
        )

    def _is_ignored(self, category: str, damage_type: str) -> bool:
        """Return whether an attacker's rule cancels a defence. A downgrade never cancels a vulnerability."""
        return self._has_rule(f"ignore-{category}", damage_type) or (
            category != "vulnerability" and self._has_rule("downgrade", damage_type)
        )

    def _is_immunity_downgraded(self, damage_type: str) -> bool:
        immunities = self._stats.immunities
        return (ALL_DAMAGE in immunities or damage_type in immunities) and self._has_rule(
            "downgrade", damage_type
        )

    def _has_rule(self, rule: str, damage_type: str) -> bool:
        rules = self._attacker_rules
        return f"{rule}:{damage_type}" in rules or f"{rule}:{ALL_DAMAGE}" in rules


def _is_bypassed(bypasses: tuple[str, ...], group: DamageGroup) -> bool:
    return group.type in PHYSICAL_TYPES and not group.properties.isdisjoint(bypasses)


def _apply_modifiers(damage_type: str, amount: int, modifiers: Modifiers) -> tuple[int, Modifiers]:
    """Add the modifier of `damage_type`, then that of all damage. `amount` stops at 0 and stays there."""
    remaining = dict(modifiers)
    for key in (damage_type, ALL_DAMAGE):
        if amount and key in remaining:
            change = max(remaining[key], -amount)
            amount += change
            remaining[key] -= change
    return amount, tuple(remaining.items())


def list_effective_types(stats: Stats, parts: Iterable[Harm]) -> list[str]:
    """Return the damage types in `parts` to which a creature with `stats` is not immune."""
    groups = list(map(get_damage_group, parts))
    calculator = DefenceCalculator(stats, groups, 1)
    return [group.type for group in groups if not calculator.is_immune(group)]


def apply_defences(stats: Stats, question: Defences) -> int:
    """Return the total damage of `question.parts` against a creature with `stats`."""
    parts = question.parts
    if len(parts) == 1 and not stats.has_defences:  # Fast path for simulated duels.
        return max(0, trunc(parts[0].amount * question.multiplier))
    rolled_by_group: dict[DamageGroup, int] = {}
    for part in parts:
        group = get_damage_group(part)
        rolled_by_group[group] = rolled_by_group.get(group, 0) + part.amount
    calculator = DefenceCalculator(stats, rolled_by_group, question.multiplier)
    total, modifiers = 0.0, calculator.initial_modifiers
    for group, rolled in rolled_by_group.items():
        amount, modifiers = calculator.apply_to_group(group, rolled, modifiers)
        total += amount
    return calculator.apply_threshold(total)

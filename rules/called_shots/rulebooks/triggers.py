"""Triggers, which make an unaimed hit strike a random part. Rulebooks that aim with a d20 share them."""

from collections.abc import Callable

from called_shots.actions import d20
from called_shots.actions.aiming import PLAIN, find_part
from called_shots.actions.shot import Shot
from called_shots.errors import RefusedError, format_suggestion
from called_shots.model.body import Part
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import is_dead
from called_shots.model.outcome import Trigger
from called_shots.resolution.questions import Roll
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import Options, Rulebook

PartHitProcedure = Callable[[Resolver, Shot, Part, int], None]


class TriggerOptions(Options, frozen=True):
    wound_on_critical: bool = False
    wound_on_zero_hp: bool = False
    wound_on_massive_damage: bool = False

    @property
    def has_triggers(self) -> bool:
        return self.wound_on_critical or self.wound_on_zero_hp or self.wound_on_massive_damage

    def find_trigger(self, target: Creature, dealt: int, is_critical: bool) -> Trigger | None:
        """Return the first trigger that a hit for `dealt` damage fires on `target`, or None."""
        if not self.has_triggers or is_dead(target) or not dealt:
            return None
        if self.wound_on_critical and is_critical:
            return "critical"
        stats = target.stats
        if self.wound_on_massive_damage and dealt * 2 >= stats.full_hp:
            return "massive-damage"
        return "zero-hp" if self.wound_on_zero_hp and stats.hp and dealt >= stats.hp + stats.temp_hp else None


DISABLED_TRIGGERS = dict.fromkeys(
    (name for name in TriggerOptions.__struct_fields__ if name not in Options.__struct_fields__), False
)
"""The option values that turn every trigger off."""


def resolve_unaimed_hit(
    resolver: Resolver,
    shot: Shot,
    rules: Rulebook,
    options: TriggerOptions,
    resolve_part_hit: PartHitProcedure,
) -> None:
    """Deal the damage of an unaimed hit, and strike one part if a trigger fires.

    `resolve_part_hit` is called unless only the GM's part settings apply to that part.
    The part does not change the damage. An aimed shot that became an ordinary hit fires no trigger.
    """
    dealt, outcome = d20.deal_damage(resolver, shot), resolver.outcome
    if outcome.part or shot.trigger_part == PLAIN:
        return
    trigger = options.find_trigger(shot.target, dealt, outcome.critical)
    if trigger is None:
        return
    target = shot.target
    extra_parts = [aim.part for aim in rules.list_extra_aims(target)]
    parts = [part for kind in rules.part_rules for part in target.get_functional_parts(kind)]
    parts += [part for part in extra_parts if part.id not in target.effect_summary.impaired_part_ids]
    if not parts:
        return
    outcome.trigger = trigger
    resolver.record_step(f"trigger-{trigger}")
    if shot.trigger_part:
        part = _require_part(target, shot.trigger_part, rules, extra_parts)
        resolver.record_step("trigger-ruled", part=part.id)
    else:
        rolled = resolver.ask(Roll("location", "", f"1d{len(parts)}"))
        part = parts[min(max(rolled.total, 1), len(parts)) - 1]
        resolver.record_step("location", rolled, part=part.id)
    outcome.part = part
    if d20.meets_part_threshold(resolver, part, dealt) and part not in extra_parts:
        resolve_part_hit(resolver, shot, part, dealt)


def _require_part(target: Creature, name: str, rules: Rulebook, extra_parts: list[Part]) -> Part:
    part = next((p for p in extra_parts if p.id == name), find_part(target, name, rules.part_rules, {}))
    if part is None:
        part_ids = [aim.part.id for aim in rules.aims(target)]
        raise RefusedError(f"{target.stats.name} has no {name}. {format_suggestion(name, part_ids)}", "part")
    return part

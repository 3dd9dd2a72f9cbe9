"""The `limb-percent` rulebook: each part has a share of maximum HP, and is unaffected until that is 0."""

from collections.abc import Mapping

from called_shots.actions.shot import Shot
from called_shots.model.body import Part
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import WoundKeys
from called_shots.rulebooks.limbs import LimbRule, LimbRulebook


class LimbPercentRule(LimbRule, frozen=True, kw_only=True):
    lingering: WoundKeys = ()
    """Inflicted when the pool reaches 0, whether or not the part is severed."""

    def list_wound_keys(self) -> WoundKeys:
        return super().list_wound_keys() + self.lingering


class LimbPercent(LimbRulebook, frozen=True, kw_only=True, tag="limb-percent"):
    parts: dict[str, LimbPercentRule]

    @property
    def part_rules(self) -> Mapping[str, LimbRule]:
        return self.parts

    def resolve_part_hit(self, resolver: Resolver, shot: Shot, part: Part, dealt: int) -> None:
        part_rule, critical = self.parts[part.kind], resolver.outcome.critical
        pool = self.get_pool(shot.target, part)
        if (pool and self.drain_pool(resolver, shot, part, pool, dealt)) or self.resolve_fatal_hit(
            resolver, shot, part_rule, dealt
        ):
            return
        if critical and part_rule.severed:
            resolver.record_step("severs-critical", part=part.id)
            self.sever_part(resolver, shot, part)
        else:
            self.inflict_wounds(resolver, shot, part_rule.emptied, part)
        self.inflict_wounds(resolver, shot, part_rule.lingering, part)
        needs_save = self.would_have_effect(
            resolver.outcome.impact, shot.target, part_rule.failed_save, part, resolver.damage_parts
        )
        if needs_save and (critical or not self.roll_wound_save(resolver, part_rule, dealt).passed):
            self.inflict_wounds(resolver, shot, part_rule.failed_save, part)

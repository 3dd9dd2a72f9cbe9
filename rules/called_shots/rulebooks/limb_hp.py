"""The `limb-hp` rulebook: each limb has fixed HP. A critical hit, or one hit for its full HP, severs it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from called_shots.actions.aiming import choose_part
from called_shots.actions.shot import Shot
from called_shots.model.body import Part
from called_shots.model.effects import Pool
from called_shots.model.outcome import SaveResult
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import WoundKeys, validate_name
from called_shots.rulebooks.limbs import LimbOptions, LimbRule, LimbRulebook
from called_shots.values import FrozenStruct


class LimbHpOptions(LimbOptions, frozen=True):
    large_part_ac: Annotated[int, Meta(ge=0, le=30)] = 0
    tiers_by_margin: bool = False
    crit_severs: bool = True


class SaveTier(FrozenStruct, frozen=True):
    """A degree of save failure, selected by the total, or by the shortfall if `tiers_by_margin` is on."""

    short_by: int
    wounds: WoundKeys
    total_at_most: int | None = None


class Injury(FrozenStruct, frozen=True):
    """An option that the attacker can select on a critical hit."""

    name: str
    wounds: WoundKeys
    part: str | None = None
    """The part kind that receives it, if different from the part that was hit."""


class LimbHpRule(LimbRule, frozen=True, kw_only=True):
    large: bool = False
    """Whether the option `large_part_ac` is added to its AC."""
    uses: str | None = None
    """For a small part, the parent kind.

    Its save and `hit` apply, and the parent part receives the wounds.
    """
    hit: WoundKeys = ()
    tiers: dict[str, SaveTier] = {}
    critical: WoundKeys = ()
    injuries: dict[str, Injury] = {}

    @cached_property
    def tiers_by_severity(self) -> list[SaveTier]:
        return sorted(self.tiers.values(), key=lambda tier: -tier.short_by)

    def list_wound_keys(self) -> WoundKeys:
        sources: list[SaveTier | Injury] = [*self.tiers.values(), *self.injuries.values()]
        return sum(
            (candidate.wounds for candidate in sources), super().list_wound_keys() + self.hit + self.critical
        )


class LimbHp(LimbRulebook, frozen=True, kw_only=True, tag="limb-hp"):
    options: LimbHpOptions
    parts: dict[str, LimbHpRule]

    @property
    def part_rules(self) -> Mapping[str, LimbRule]:
        return self.parts

    def iter_ineffective_settings(self) -> Iterator[tuple[str, str]]:
        if self.options.large_part_ac and not any(entry.large for entry in self.parts.values()):
            yield "options.large_part_ac", "no-large-part"

    def get_ac_cost(self, kind: str) -> int:
        entry = self.parts[kind]
        return entry.ac + (self.options.large_part_ac if entry.large else 0)

    def resolve_part_hit(self, resolver: Resolver, shot: Shot, part: Part, dealt: int) -> None:
        entry = self.parts[part.kind]
        parent_rule, parent_part = (
            self._resolve_parent_part(shot, part, entry.uses) if entry.uses else (entry, part)
        )
        critical = resolver.outcome.critical
        if critical and self.resolve_fatal_hit(resolver, shot, parent_rule, dealt):
            return
        pool = self.get_pool(shot.target, part)
        severed = pool and self._damage_pool(resolver, shot, part, pool, dealt)
        if parent_rule.hit and (not severed or parent_part is not part):
            self.inflict_wounds(resolver, shot, parent_rule.hit, parent_part)
        impact, failure_wounds = resolver.outcome.impacts[0], parent_rule.failed_save
        if parent_rule.tiers or (
            failure_wounds
            and self.would_have_effect(
                impact, shot.target, failure_wounds, parent_part, resolver.damage_parts
            )
        ):
            save_result = self.roll_wound_save(resolver, parent_rule, dealt)
            if not save_result.passed:
                self.inflict_wounds(
                    resolver,
                    shot,
                    parent_rule.failed_save + self._select_tier_wounds(parent_rule, save_result),
                    parent_part,
                )
        if critical:
            self.inflict_wounds(resolver, shot, entry.critical, part)
            self._inflict_injury(resolver, shot, entry, part)

    def _resolve_parent_part(self, shot: Shot, part: Part, kind: str) -> tuple[LimbHpRule, Part]:
        """Return the rule and the part of `kind` that receive a hit on the small `part`."""
        parts = shot.target.get_parts(kind) or (part,)
        for candidate in parts:
            if candidate.place == part.place:
                return self.parts[kind], candidate
        return self.parts[kind], parts[0]

    def _damage_pool(self, resolver: Resolver, shot: Shot, part: Part, pool: Pool, dealt: int) -> bool:
        """Sever `part` or drain its pool. Return whether it was severed."""
        entry = self.parts[part.kind]
        max_hp = pool.compute_max_hp(shot.target.stats.full_hp)
        by_critical = resolver.outcome.critical and self.options.crit_severs
        if entry.severed and (by_critical or dealt >= max_hp):
            resolver.record_step(
                "severs-critical" if by_critical else "severs-blow", part=part.id, size=max_hp
            )
            self.sever_part(resolver, shot, part)
            return True
        self.apply_pool_damage(resolver, shot, part, pool, dealt)
        return False

    def _select_tier_wounds(self, entry: LimbHpRule, save_result: SaveResult) -> WoundKeys:
        """Return the wounds of the most severe tier that `save_result` reaches."""
        total = save_result.total or 0
        for tier in entry.tiers_by_severity:
            by_total = tier.total_at_most is None or total <= tier.total_at_most
            if save_result.dc - total >= tier.short_by if self.options.tiers_by_margin else by_total:
                return tier.wounds
        return ()

    def _inflict_injury(self, resolver: Resolver, shot: Shot, entry: LimbHpRule, part: Part) -> None:
        target = shot.target
        options = {
            key: option.name
            for key, option in entry.injuries.items()
            if not option.part or target.get_parts(option.part)
        }
        if options:
            injury = entry.injuries[resolver.choose_option("injury", "attacker", options)]
            injured_part = (
                choose_part(resolver, "attacker", target.get_parts(injury.part), injury.part)
                if injury.part
                else part
            )
            self.inflict_wounds(resolver, shot, injury.wounds, injured_part)

    def validate(self) -> None:
        super().validate()
        for kind, entry in self.parts.items():
            if entry.uses:
                validate_name(f"parts.{kind}.uses", "part", entry.uses, self.parts)

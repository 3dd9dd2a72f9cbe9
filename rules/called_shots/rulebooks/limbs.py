"""Shared base of `limb-hp` and `limb-percent`: attacks against a raised AC, part HP and three options."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar

from called_shots.actions import d20
from called_shots.actions.aiming import list_remaining_parts, resolve_aim
from called_shots.actions.shot import Shot
from called_shots.errors import DataError
from called_shots.model.body import KINDS, Part
from called_shots.model.creature import Creature
from called_shots.model.effects import Pool
from called_shots.model.outcome import SaveResult
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import DEAD, POOL, Aim, Rulebook, WoundKeys, validate_name
from called_shots.rulebooks.triggers import TriggerOptions, resolve_unaimed_hit
from called_shots.values import Ability, FrozenStruct
from called_shots.wording.handout_text import Section, WoundFormatter, build_parts_section, format_ac_cost


class LimbOptions(TriggerOptions, frozen=True):
    coverage: bool = False
    fumbles: bool = False
    shock: bool = False


class Coverage(FrozenStruct, frozen=True):
    multiplier: float
    pieces: dict[str, tuple[str, ...]]
    """The part kinds that each armour piece covers."""


class Fumble(FrozenStruct, frozen=True):
    margin: int
    melee: WoundKeys
    ranged: WoundKeys


class Shock(FrozenStruct, frozen=True):
    save: Ability
    dc: int
    parts: tuple[str, ...]
    failed_save: WoundKeys


class LimbRule(FrozenStruct, frozen=True, kw_only=True, dict=True, gc=True):
    text: str
    ac: int = 0
    hp: int = 0
    percent: int = 0
    """Pool size as a percentage of maximum HP. If this and `hp` are 0, the part has no pool."""
    save: Ability = "con"
    failed_save: WoundKeys = ()
    emptied: WoundKeys = ()
    """Inflicted when the pool reaches 0 and the part is not severed."""
    severed: WoundKeys = ()
    fatal: bool = False
    """Whether a critical hit on this part kills if it reduces the target to 0 HP."""

    @cached_property
    def pool(self) -> Pool | None:
        return Pool(self.hp, self.percent) if self.hp or self.percent else None

    def list_wound_keys(self) -> WoundKeys:
        return self.failed_save + self.emptied + self.severed


class LimbRulebook(Rulebook, frozen=True, kw_only=True):
    options: LimbOptions
    aliases: dict[str, str]
    dc_base: int
    coverage: Coverage
    fumble: Fumble
    shock: Shock

    has_part_pools: ClassVar[bool] = True

    @property
    def part_rules(self) -> Mapping[str, LimbRule]:
        """The `[parts]` entries. Each subclass decodes them as its own subtype of `LimbRule`."""
        raise NotImplementedError

    def resolve_part_hit(self, resolver: Resolver, shot: Shot, part: Part, dealt: int) -> None:
        """Apply the effects of a hit on `part` that dealt `dealt` damage."""
        raise NotImplementedError

    def get_ac_cost(self, kind: str) -> int:
        return self.part_rules[kind].ac

    def list_rule_aims(self, target: Creature, attacker: Creature | None = None) -> list[Aim]:
        return [
            Aim(part, self.part_rules[part.kind].text, self.get_ac_cost(part.kind))
            for part in list_remaining_parts(target, self.part_rules)
        ]

    def list_stat_choices(self) -> dict[str, dict[str, str]]:
        return {"covered": {}}

    def get_part_pool(self, kind: str) -> Pool | None:
        limb = self.part_rules.get(kind)
        return limb.pool if limb else None

    def apply_pool_damage(self, resolver: Resolver, shot: Shot, part: Part, pool: Pool, damage: int) -> None:
        if not self.drain_pool(resolver, shot, part, pool, damage) and part.kind in self.part_rules:
            self.inflict_wounds(resolver, shot, self.part_rules[part.kind].emptied, part)

    def resolve_shot(self, resolver: Resolver, shot: Shot) -> None:
        part = resolve_aim(resolver, shot, self.part_rules, self.aliases)
        if part is None:
            d20.roll_unaimed_attack(resolver, shot)
            if resolver.outcome.hit:
                resolve_unaimed_hit(resolver, shot, self, self.options, self.resolve_part_hit)
            return
        outcome, base_ac = resolver.outcome, d20.compute_armour_class(shot)
        cost = d20.compute_part_ac_cost(shot.target, part, self.get_ac_cost(part.kind))
        advantage, disadvantage = d20.get_attack_modes(shot)
        resolver.record_step("aim-ac", base=base_ac, cost=cost, ac=base_ac + cost)
        rolled = d20.roll_attack(
            resolver,
            shot,
            d20.build_formula(d20.compute_attack_bonus(shot), advantage, disadvantage),
            base_ac + cost,
        )
        if not outcome.hit:
            if self.options.fumbles and (margin := base_ac + cost - rolled.total) >= self.fumble.margin:
                resolver.record_step("fumble", margin=margin)
                self.inflict_wounds(
                    resolver, shot, self.fumble.ranged if shot.weapon.ranged else self.fumble.melee, None
                )
            return
        is_covered = self.options.coverage and not outcome.critical and self.is_covered(shot.target, part)
        if is_covered:
            resolver.record_step("covered", part=part.id)
        damage = d20.compute_damage(resolver, shot, multiplier=self.coverage.multiplier if is_covered else 1)
        dealt = d20.apply_damage(resolver, damage)
        if d20.can_wound(resolver, shot):
            self.resolve_part_hit(resolver, shot, part, dealt)

    def resolve_fatal_hit(self, resolver: Resolver, shot: Shot, limb: LimbRule, dealt: int) -> bool:
        """Inflict death if the hit is fatal under `limb`, and return whether it was."""
        is_fatal = (
            limb.fatal and resolver.outcome.critical and d20.compute_remaining_hp(shot.target, dealt) <= 0
        )
        if is_fatal:
            resolver.record_step("fatal")
            self.inflict_wounds(resolver, shot, (DEAD,), None)
        return is_fatal

    def sever_part(self, resolver: Resolver, shot: Shot, part: Part) -> None:
        self.inflict_wounds(resolver, shot, self.part_rules[part.kind].severed, part)
        shock = self.shock
        causes_shock = self.options.shock and part.kind in shock.parts
        if causes_shock and not d20.roll_save(resolver, "shock", (shock.save,), shock.dc).passed:
            self.inflict_wounds(resolver, shot, shock.failed_save, part)

    def roll_wound_save(self, resolver: Resolver, limb: LimbRule, dealt: int) -> SaveResult:
        return d20.roll_save(resolver, "wound", (limb.save,), self.dc_base + dealt)

    def is_covered(self, target: Creature, part: Part) -> bool:
        pieces = self.coverage.pieces
        return any(name == part.id or part.kind in pieces.get(name, (name,)) for name in target.stats.covered)

    def build_handout_sections(self, format_wound: WoundFormatter) -> list[Section]:
        return [
            build_parts_section(
                self.part_rules, lambda kind: format_ac_cost(self.get_ac_cost(kind)), format_wound
            )
        ]

    def validate_creature(self, creature: Creature) -> None:
        valid_names = [
            *self.coverage.pieces,
            *self.part_rules,
            *(part.id for part in list_remaining_parts(creature, self.part_rules)),
        ]
        for name in creature.stats.covered:
            validate_name("covered", "piece of armour or part", name, valid_names)

    def iter_wound_references(self) -> Iterator[tuple[str, str]]:
        yield from super().iter_wound_references()
        yield from (("wounds", name) for name in (POOL, DEAD))
        yield from (("fumble", name) for name in self.fumble.melee + self.fumble.ranged)
        yield from (("shock", name) for name in self.shock.failed_save)
        yield from (
            (f"parts.{kind}", name)
            for kind, limb in self.part_rules.items()
            for name in limb.list_wound_keys()
        )

    def validate(self) -> None:
        super().validate()
        if self.wounds[POOL].effects != (Pool(),) or self.wounds[POOL].needs:
            raise DataError(
                f"wounds.{POOL}: its one effect must be the pool, for any body.", f"wounds.{POOL}"
            )
        for kind in self.part_rules:
            validate_name("parts", "kind of part", kind, KINDS)

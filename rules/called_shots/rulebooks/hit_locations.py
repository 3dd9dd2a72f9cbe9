"""The `hit-locations` rulebook: aiming imposes disadvantage and raises AC. The save DC equals the damage."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Annotated, ClassVar, Literal

from msgspec import Meta
from msgspec.structs import replace

from called_shots.actions import d20
from called_shots.actions.aiming import list_remaining_parts, resolve_aim
from called_shots.actions.shot import Shot
from called_shots.actions.wound_creation import matches_damage_types
from called_shots.errors import DataError
from called_shots.model.anatomy import get_impaired_part_ids
from called_shots.model.body import Part
from called_shots.model.creature import Creature
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import Aim, Rulebook, WoundKeys, validate_name
from called_shots.rulebooks.triggers import TriggerOptions, resolve_unaimed_hit
from called_shots.values import Ability, FrozenStruct
from called_shots.wording import english
from called_shots.wording.handout_text import (
    Section,
    WoundFormatter,
    build_parts_section,
    format_ac_cost,
    handout_wording,
)


class HitLocationOptions(TriggerOptions, frozen=True):
    fallback: bool = False
    save_negates: bool = False
    legendary_saves: bool = True
    """Whether `save_negates` holds for a legendary creature."""
    aim_mode: Literal["disadvantage", "normal"] = "disadvantage"
    """How an aimed attack is rolled."""
    save_dc_base: Annotated[int, Meta(ge=0, le=100)] = 0
    """The fixed part of a save's DC."""
    save_dc_damage_percent: Annotated[int, Meta(ge=0, le=1000)] = 100
    """The share of the damage that is added to a save's DC, rounded down."""

    def compute_save_dc(self, damage: int) -> int:
        if self.save_dc_damage_percent != 100:
            damage = damage * self.save_dc_damage_percent // 100
        return self.save_dc_base + damage if self.save_dc_base else damage

    @property
    def has_default_save_dc(self) -> bool:
        return (self.save_dc_base, self.save_dc_damage_percent) == (0, 100)


class Feat(FrozenStruct, frozen=True):
    id: str
    ac_reduction: int
    proficiency: str
    ability: Ability
    score: int

    def is_eligible(self, creature: Creature) -> bool:
        stats = creature.stats
        return self.proficiency in stats.proficiencies and stats.scores.get(self.ability, 0) >= self.score

    def grant_to(self, creature: Creature) -> Creature:
        """Return `creature` with this feat and its prerequisites."""
        stats = creature.stats
        score = {self.ability: max(self.score, stats.scores.get(self.ability, 0))}
        feats, skills = (*stats.feats, self.id), (*stats.proficiencies, self.proficiency)
        return replace(
            creature, stats=replace(stats, feats=feats, proficiencies=skills, scores=stats.scores | score)
        )


class HitResults(FrozenStruct, frozen=True, kw_only=True):
    """The wounds that a hit causes, grouped by trigger."""

    text: str
    hit: WoundKeys = ()
    failed_save: WoundKeys = ()
    critical: WoundKeys = ()
    critical_failed_save: WoundKeys = ()


class CountTier(HitResults, frozen=True, kw_only=True):
    """Alternative results for a body that has `at_least` parts of the kind."""

    at_least: int


class Location(HitResults, frozen=True, kw_only=True):
    ac: int
    save: tuple[Ability, ...] = ("con",)
    tiers: tuple[CountTier, ...] = ()
    last_one: WoundKeys = ()
    """Replaces `hit` if this is the last remaining part of its kind."""
    all_disabled: WoundKeys = ()
    """Added if the hit leaves no functional part of the kind."""
    drop_save: tuple[Ability, ...] = ()
    failed_drop_save: WoundKeys = ()
    critical_dice: bool = False
    critical_multiplier: int = 1

    def select_results(self, count: int) -> HitResults:
        matching_tiers = [tier for tier in self.tiers if count >= tier.at_least]
        return max(matching_tiers, key=lambda tier: tier.at_least) if matching_tiers else self

    def iter_ineffective_fields(self, kind: str) -> Iterator[tuple[str, str]]:
        """Yield `(field, key under [warnings])` for each setting that has no effect on a `kind`."""
        if bool(self.drop_save) != bool(self.failed_drop_save):
            yield "drop_save" if self.drop_save else "failed_drop_save", "drop-pair"
        elif self.drop_save and kind not in ("arm", "hand"):
            yield "drop_save", "holds-nothing"
        counts = [tier.at_least for tier in self.tiers]
        for index, count in enumerate(counts):
            if count in counts[:index]:
                yield f"tiers[{index + 1}].at_least", "duplicate-tier"


class HitLocations(Rulebook, frozen=True, kw_only=True, tag="hit-locations"):
    options: HitLocationOptions
    feat: Feat
    aliases: dict[str, str]
    parts: dict[str, Location]

    has_feat: ClassVar[bool] = True
    procedure_options: ClassVar[tuple[str, ...]] = ("aim_mode", "save_dc_base", "save_dc_damage_percent")

    @property
    def part_rules(self) -> Mapping[str, Location]:
        return self.parts

    def describe_procedure(self) -> str:
        options, summary, format_message = self.options, self.summary, self.wording.format_message
        if options.aim_mode == "normal":
            summary = summary.replace(format_message("summary.aim"), format_message("summary.aim-normal"))
            summary = summary.replace(format_message("summary.void"), "").strip()
        if not options.has_default_save_dc:
            base, percent = options.save_dc_base, options.save_dc_damage_percent
            text = format_message(
                "summary.dc-share" if percent else "summary.dc-fixed", base=base, percent=percent
            )
            summary = summary.replace(format_message("summary.dc"), text)
        return summary

    def grant_feat(self, creature: Creature) -> Creature:
        return self.feat.grant_to(creature)

    def list_rule_aims(self, target: Creature, attacker: Creature | None = None) -> list[Aim]:
        has_feat = (
            attacker is not None and self.feat.id in attacker.stats.feats and self.feat.is_eligible(attacker)
        )
        return [
            Aim(
                part,
                self._get_results(target, part).text,
                self._compute_ac_cost(part, has_feat),
                mode=self.options.aim_mode,
                fallback=has_feat or self.options.fallback,
            )
            for part in list_remaining_parts(target, self.parts)
        ]

    def resolve_shot(self, resolver: Resolver, shot: Shot) -> None:
        part = self._roll_attack(resolver, shot, resolve_aim(resolver, shot, self.parts, self.aliases))
        outcome = resolver.outcome
        if not outcome.hit:
            return
        if part is None:
            resolve_unaimed_hit(resolver, shot, self, self.options, self.resolve_part_hit)
            return
        location = self.parts[part.kind]
        multiplier = location.critical_multiplier if outcome.critical else 1
        dealt = d20.deal_damage(resolver, shot, critical_dice=location.critical_dice, multiplier=multiplier)
        if d20.can_wound(resolver, shot):
            self.resolve_part_hit(resolver, shot, part, dealt)

    def _roll_attack(self, resolver: Resolver, shot: Shot, part: Part | None) -> Part | None:
        """Roll the attack. Return `part` if it was hit, or else None."""
        advantage, disadvantage = d20.get_attack_modes(shot)
        base_ac, bonus = d20.compute_armour_class(shot), d20.compute_attack_bonus(shot)
        costs_disadvantage = self.options.aim_mode == "disadvantage"
        if part is None or (disadvantage and costs_disadvantage):
            if part:
                resolver.record_step("call-void")
            d20.roll_unaimed_attack(resolver, shot)
            return None
        has_feat = self._has_feat(resolver, shot.attacker)
        cost = d20.compute_part_ac_cost(shot.target, part, self._compute_ac_cost(part, has_feat))
        step = "aim-ac" if not costs_disadvantage else "aim-cancelled" if advantage else "aim"
        resolver.record_step(step, base=base_ac, cost=cost, ac=base_ac + cost)
        fallback_ac = base_ac if has_feat or self.options.fallback else None
        d20.roll_attack(
            resolver,
            shot,
            d20.build_formula(bonus, advantage, disadvantage or costs_disadvantage),
            base_ac + cost,
            fallback_ac,
        )
        return part if resolver.outcome.on_target else None

    def resolve_part_hit(self, resolver: Resolver, shot: Shot, part: Part, damage: int) -> None:
        target, critical = shot.target, resolver.outcome.critical
        location, results = self.parts[part.kind], self._get_results(target, part)
        on_hit = (
            location.last_one if location.last_one and len(target.get_parts(part.kind)) == 1 else results.hit
        )
        on_failure = results.failed_save + (results.critical_failed_save if critical else ())
        on_hit, on_failure, on_drop = (
            self._filter_by_damage_type(resolver, names)
            for names in (on_hit, on_failure, location.failed_drop_save)
        )
        options = self.options
        dc = options.compute_save_dc(damage)
        save_negates = options.save_negates or (options.legendary_saves and target.stats.legendary)
        can_negate = save_negates and on_hit and not critical
        can_drop = location.drop_save and on_drop and target.get_held_items(part)
        needs_save = can_negate or can_drop or on_failure
        if needs_save and not options.has_default_save_dc and options.save_dc_damage_percent:
            resolver.record_step(
                "save-dc",
                base=options.save_dc_base,
                percent=options.save_dc_damage_percent,
                amount=damage,
                dc=dc,
            )

        # One `location.save` roll decides all wounds that depend on it. The drop save is separate.
        failed = None
        if can_negate:
            failed = not d20.roll_save(resolver, "wound", location.save, dc).passed
            if not failed:
                resolver.record_step("save-negates" if options.save_negates else "save-legendary")
                return
        dropped = can_drop and not d20.roll_save(resolver, "drop", location.drop_save, dc).passed
        if failed is None and on_failure:
            failed = not d20.roll_save(resolver, "wound", location.save, dc).passed

        names = on_hit + (on_drop if dropped else ())
        names += (results.critical if critical else ()) + (on_failure if failed else ())
        self.inflict_wounds(resolver, shot, names, part)
        inflicted = resolver.outcome.impact.inflicted
        if location.all_disabled:
            impaired_ids = get_impaired_part_ids((*target.wounds, *inflicted), "disabled", "destroyed")
            if all(other.id in impaired_ids for other in target.body.get_parts(part.kind)):
                self.inflict_wounds(
                    resolver, shot, [name for name in location.all_disabled if name not in names], part
                )
        if not inflicted and not resolver.outcome.saves:
            resolver.record_step("no-effect", text=results.text)

    def _filter_by_damage_type(self, resolver: Resolver, names: WoundKeys) -> WoundKeys:
        """Return those of `names` that the hit's damage types can cause, so that no save is needless."""
        target, parts = resolver.target, resolver.damage_parts
        return tuple([name for name in names if matches_damage_types(self.wounds[name], target, parts)])

    def _has_feat(self, resolver: Resolver, attacker: Creature) -> bool:
        feat = self.feat
        if feat.id not in attacker.stats.feats:
            return False
        if not feat.is_eligible(attacker):
            resolver.record_step(
                "feat-ineligible", skill=feat.proficiency, ability=feat.ability, score=feat.score
            )
            return False
        resolver.record_step("feat", amount=feat.ac_reduction)
        return True

    def _compute_ac_cost(self, part: Part, has_feat: bool) -> int:
        cost = self.parts[part.kind].ac
        return max(0, cost - self.feat.ac_reduction) if has_feat else cost

    def _get_results(self, target: Creature, part: Part) -> HitResults:
        return self.parts[part.kind].select_results(target.body.count_parts(part.kind))

    def build_handout_sections(self, format_wound: WoundFormatter) -> list[Section]:
        return [
            build_parts_section(self.parts, lambda kind: format_ac_cost(self.parts[kind].ac), format_wound)
        ]

    def build_handout_notes(self) -> list[str]:
        feat = self.feat
        skill, ability = (
            english.get_label("skills", feat.proficiency),
            english.get_label("abilities", feat.ability),
        )
        feat_text = handout_wording.format_message(
            "text.feat", skill=skill, ability=ability, score=feat.score, less=feat.ac_reduction
        )
        has_exception = self.options.legendary_saves and not self.options.save_negates
        return [
            f"{handout_wording.format_message('text.legendary')} {feat_text}" if has_exception else feat_text
        ]

    def split_part_rule(self, kind: str) -> tuple[Location, tuple[CountTier, ...]]:
        location = self.parts[kind]
        return replace(location, tiers=()), location.tiers

    def validate_house_rule(self, body_ids: Collection[str]) -> None:
        for kind, location in self.parts.items():
            if not location.save:
                raise DataError(f"parts.{kind}.save: name at least one ability.", f"parts.{kind}.save")

    def validate_creature(self, creature: Creature) -> None:
        for name in creature.stats.feats:
            if get_close_matches(name.casefold(), [self.feat.id], cutoff=0.8):
                validate_name("feats", "feat", name, [self.feat.id])

    def iter_ineffective_settings(self) -> Iterator[tuple[str, str]]:
        options = self.options
        if options.save_negates and not options.legendary_saves:
            yield "options.legendary_saves", "save-negates"
        if not options.save_dc_base and not options.save_dc_damage_percent:
            yield "options.save_dc_damage_percent", "zero-dc"
        for kind, location in self.parts.items():
            yield from (
                (f"parts.{kind}.{field}", key) for field, key in location.iter_ineffective_fields(kind)
            )

    def iter_wound_references(self) -> Iterator[tuple[str, str]]:
        yield from super().iter_wound_references()
        for kind, location in self.parts.items():
            names = location.last_one + location.all_disabled + location.failed_drop_save
            for results in (location, *location.tiers):
                names += results.hit + results.failed_save + results.critical + results.critical_failed_save
            yield from ((f"parts.{kind}", name) for name in names)

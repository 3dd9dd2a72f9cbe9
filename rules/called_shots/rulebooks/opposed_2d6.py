"""The `opposed-2d6` rulebook: both sides roll 2d6, and a large winning margin hits a weaker sub-location."""

from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar

from msgspec import Meta
from msgspec.structs import replace

from called_shots.actions import d20
from called_shots.actions.aiming import choose_part, list_remaining_parts, resolve_aim
from called_shots.actions.opposed import roll_contest
from called_shots.actions.shot import Shot
from called_shots.dice import parse_formula
from called_shots.errors import DataError
from called_shots.model.body import KINDS, Part
from called_shots.model.creature import Creature
from called_shots.model.cures import Contest
from called_shots.model.derived_stats import compute_damage_reduction
from called_shots.model.wound import WoundRule
from called_shots.resolution.questions import Roll
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import Aim, DyingOptions, Rulebook, WoundKeys, prefix_errors, validate_name
from called_shots.values import FrozenStruct
from called_shots.wording.handout_text import Section, WoundFormatter, build_parts_section


class OpposedOptions(DyingOptions, frozen=True):
    open_dice: bool = False
    difficulty: Annotated[int, Meta(ge=-100, le=100)] = 0

    def adjust_rule(self, rule: WoundRule) -> WoundRule:
        if self.open_dice and rule.cures:
            cures = tuple(
                replace(cure, open_ended=True) if isinstance(cure, Contest) else cure for cure in rule.cures
            )
            rule = replace(rule, cures=cures)
        return super().adjust_rule(rule)


class SizeDefaults(FrozenStruct, frozen=True):
    """Default stats for a creature of one 5e size."""

    rating: int
    endurance: int
    modifier: int


class DefaultStats(FrozenStruct, frozen=True):
    ac_to_defence: int
    """Added to AC to get the default defence."""
    sizes: dict[str, SizeDefaults]
    usual_size: str


class EnduranceCheck(FrozenStruct, frozen=True):
    """An opposed roll of Endurance plus `modifier` against the `difficulty` option."""

    failed: WoundKeys
    modifier: int = 0
    fatal_by: int | None = None
    fatal: WoundKeys = ()


class Paralysis(FrozenStruct, frozen=True):
    die: str
    at_least: int
    wounds: WoundKeys


class SubLocation(FrozenStruct, frozen=True):
    """A location within a part, which is hit if the attack wins by at least `difference`."""

    name: str
    difference: int
    needs: str | None = None
    """A part kind that the target must have."""
    takes: str | None = None
    """The part kind that receives the wounds, if different from the targeted part."""
    armour: str | None = None
    """The only key of `Stats.armour_at` that protects it. Defaults to the part's armour."""
    thin_passes: bool = False
    at_size: WoundKeys = ()
    """Inflicted if the damage is at least the target's Size."""
    paralysis: Paralysis | None = None
    shock: EnduranceCheck | None = None
    pass_out: EnduranceCheck | None = None

    def list_wound_keys(self) -> WoundKeys:
        checks = [check.failed + check.fatal for check in (self.shock, self.pass_out) if check]
        return sum(checks, self.at_size + (self.paralysis.wounds if self.paralysis else ()))


class OpposedPartRule(FrozenStruct, frozen=True):
    text: str
    penalty: int
    limb: bool = False
    spots: dict[str, SubLocation] = {}


class LimbDamage(FrozenStruct, frozen=True):
    crippled: WoundKeys
    sever_above: int
    """The severing threshold, as a multiple of Endurance."""
    severed: WoundKeys
    open_wound: WoundKeys
    closed_types: tuple[str, ...]


class Opposed2d6(Rulebook, frozen=True, kw_only=True, tag="opposed-2d6"):
    options: OpposedOptions
    aliases: dict[str, str]
    parts: dict[str, OpposedPartRule]
    limb_damage: LimbDamage
    thin_types: tuple[str, ...]
    stand_ins: DefaultStats

    uses_opposed_rolls: ClassVar[bool] = True

    @property
    def part_rules(self) -> Mapping[str, OpposedPartRule]:
        return self.parts

    def list_rule_aims(self, target: Creature, attacker: Creature | None = None) -> list[Aim]:
        return [
            Aim(part, self.parts[part.kind].text, penalty=self.parts[part.kind].penalty)
            for part in list_remaining_parts(target, self.parts)
        ]

    def resolve_shot(self, resolver: Resolver, shot: Shot) -> None:
        outcome, target = resolver.outcome, shot.target
        part = resolve_aim(resolver, shot, self.parts, self.aliases)
        bonus = d20.compute_attack_bonus(shot) + self._compute_attack_modifier(resolver, shot, part)
        defence = self._get_defence(resolver, shot) + shot.ac_bonus
        difference = roll_contest(resolver, ("attack", "defence"), bonus, defence, self.options.open_dice)
        outcome.hit = difference >= 0 if shot.hit is None else shot.hit
        if shot.hit is not None:
            resolver.record_step("ruled-contest-hit" if shot.hit else "ruled-contest-miss")
        outcome.on_target = outcome.hit and outcome.part is not None
        if not outcome.hit:
            return
        sub_location = self._select_sub_location(resolver, target, part, difference) if part else None
        damage = d20.compute_damage(resolver, shot)
        dealt = d20.apply_damage(
            resolver, damage, self._compute_armour(resolver, shot, outcome.part, sub_location, damage.type)
        )
        if part and d20.can_wound(resolver, shot):
            is_severed = self.parts[part.kind].limb and self._resolve_limb_hit(
                resolver, shot, part, dealt, damage.type
            )
            if sub_location and not is_severed:
                self._resolve_sub_location_hit(resolver, shot, part, sub_location, dealt)

    def _compute_attack_modifier(self, resolver: Resolver, shot: Shot, part: Part | None) -> int:
        """Return the sum of the aim penalty and the size modifier. For an aimed shot it is capped at 0."""
        modifier = self.parts[part.kind].penalty if part else 0
        if part:
            resolver.record_step("aim-penalty", penalty=modifier)
        if shot.weapon.ranged:
            explicit_value = shot.target.stats.size_modifier
            size = self._get_size_defaults(shot.target).modifier if explicit_value is None else explicit_value
            modifier = min(0, modifier + size) if part else size
            resolver.record_step("size-modifier", modifier=size, penalty=modifier)
        return modifier

    def _select_sub_location(
        self, resolver: Resolver, target: Creature, part: Part, difference: int
    ) -> SubLocation | None:
        sub_locations = self.parts[part.kind].spots
        reached_keys = [
            key for key, sub_location in sub_locations.items() if difference >= sub_location.difference
        ]
        if not reached_keys:
            return None
        key = max(reached_keys, key=lambda key: sub_locations[key].difference)
        sub_location = sub_locations[key]
        if key in target.stats.lacks or not all(
            target.get_parts(kind) for kind in (sub_location.needs, sub_location.takes) if kind
        ):
            resolver.record_step("no-spot", name=sub_location.name)
            return None
        resolver.record_step("spot", name=sub_location.name, difference=sub_location.difference)
        return sub_location

    def _compute_armour(
        self,
        resolver: Resolver,
        shot: Shot,
        part: Part | None,
        sub_location: SubLocation | None,
        damage_type: str,
    ) -> int:
        armour_by_location = shot.target.stats.armour_at
        is_thin = damage_type in self.thin_types if shot.weapon.thin is None else shot.weapon.thin
        if sub_location and sub_location.thin_passes and is_thin:
            resolver.record_step("thin")
            return 0
        if sub_location and sub_location.armour:
            return armour_by_location.get(sub_location.armour, 0)
        locations = (part.id, part.kind) if part else ("torso",)
        return next(
            (armour_by_location[location] for location in locations if location in armour_by_location),
            compute_damage_reduction(shot.target),
        )

    def _resolve_limb_hit(
        self, resolver: Resolver, shot: Shot, part: Part, dealt: int, damage_type: str
    ) -> bool:
        """Cripple or sever `part` according to `dealt`. Return whether it was severed."""
        limb, endurance = self.limb_damage, self._get_endurance(resolver, shot.target)
        if dealt > limb.sever_above * endurance:
            resolver.record_step("severs", amount=dealt, times=limb.sever_above, endurance=endurance)
            self.inflict_wounds(
                resolver,
                shot,
                limb.severed + (() if damage_type in limb.closed_types else limb.open_wound),
                part,
            )
            return True
        if dealt >= endurance:
            resolver.record_step("cripples", amount=dealt, endurance=endurance)
            self.inflict_wounds(resolver, shot, limb.crippled, part)
        return False

    def _resolve_sub_location_hit(
        self, resolver: Resolver, shot: Shot, part: Part, sub_location: SubLocation, dealt: int
    ) -> None:
        target = shot.target
        if sub_location.at_size:
            size = self._get_stat_or_default(
                resolver, "Size", target.stats.size_rating, self._get_size_defaults(target).rating
            )
            resolver.record_step("reaches-size" if dealt >= size else "below-size", amount=dealt, size=size)
            if dealt >= size:
                self._inflict_size_wounds(resolver, shot, part, sub_location)
        for name, check in (("shock", sub_location.shock), ("pass-out", sub_location.pass_out)):
            if check and self.would_have_effect(
                resolver.outcome.impact, target, check.failed + check.fatal, part, resolver.damage_parts
            ):
                bonus = self._get_endurance(resolver, target) + check.modifier
                options = self.options
                shortfall = -roll_contest(
                    resolver, (name, "difficulty"), bonus, options.difficulty, options.open_dice
                )
                if shortfall > 0:
                    is_fatal = check.fatal_by is not None and shortfall >= check.fatal_by
                    self.inflict_wounds(resolver, shot, check.fatal if is_fatal else check.failed, part)

    def _inflict_size_wounds(
        self, resolver: Resolver, shot: Shot, part: Part, sub_location: SubLocation
    ) -> None:
        if sub_location.takes:
            parts = shot.target.get_functional_parts(sub_location.takes) or shot.target.get_parts(
                sub_location.takes
            )
            part = choose_part(resolver, "attacker", parts, sub_location.takes)
        self.inflict_wounds(resolver, shot, sub_location.at_size, part)
        if paralysis := sub_location.paralysis:
            rolled = resolver.ask(Roll("paralysis", "", paralysis.die))
            resolver.record_step("paralysis", rolled, face=paralysis.at_least)
            if rolled.total >= paralysis.at_least:
                self.inflict_wounds(resolver, shot, paralysis.wounds, part)

    def _get_defence(self, resolver: Resolver, shot: Shot) -> int:
        """Return the target's defence, excluding `shot.ac_bonus`."""
        explicit_value = shot.target.stats.defence
        if explicit_value is None and shot.target.stats.ac is None:
            raise DataError(
                f"These rules need the `defence` of {shot.target.stats.name}, or its `ac`.", "defence"
            )
        default = (
            d20.compute_armour_class(shot) - shot.ac_bonus + self.stand_ins.ac_to_defence
            if explicit_value is None
            else explicit_value
        )
        return self._get_stat_or_default(resolver, "defence", explicit_value, default)

    def _get_endurance(self, resolver: Resolver, target: Creature) -> int:
        return self._get_stat_or_default(
            resolver, "Endurance", target.stats.endurance, self._get_size_defaults(target).endurance
        )

    def _get_stat_or_default(
        self, resolver: Resolver, stat: str, explicit_value: int | None, default: int
    ) -> int:
        if explicit_value is None:
            resolver.record_step("stand-in", stat=stat, amount=default)
        return default if explicit_value is None else explicit_value

    def _get_size_defaults(self, target: Creature) -> SizeDefaults:
        sizes = self.stand_ins.sizes
        return sizes.get(target.stats.size) or sizes[self.stand_ins.usual_size]

    def _iter_sub_locations(self) -> Iterator[tuple[str, str, SubLocation]]:
        for kind, entry in self.parts.items():
            yield from (
                (f"parts.{kind}.spots.{key}", key, sub_location) for key, sub_location in entry.spots.items()
            )

    def build_handout_sections(self, format_wound: WoundFormatter) -> list[Section]:
        return [build_parts_section(self.parts, lambda kind: f"{self.parts[kind].penalty:+d}", format_wound)]

    def list_stat_choices(self) -> dict[str, dict[str, str]]:
        spots = [(key, spot) for _, key, spot in self._iter_sub_locations()]
        return {
            **{name: {} for name in ("armour", "defence", "endurance", "size_rating", "size_modifier")},
            "armour_at": {spot.armour: spot.name for _, spot in reversed(spots) if spot.armour},
            "lacks": {key: spot.name for key, spot in spots},
        }

    def validate_creature(self, creature: Creature) -> None:
        locations = [*self.parts, *(part.id for part in list_remaining_parts(creature, self.parts))]
        locations += [
            sub_location.armour for _, _, sub_location in self._iter_sub_locations() if sub_location.armour
        ]
        for location in creature.stats.armour_at:
            validate_name("armour_at", "place", location, dict.fromkeys(locations))
        for name in creature.stats.lacks:
            validate_name("lacks", "spot", name, {key: None for _, key, _ in self._iter_sub_locations()})

    def iter_wound_references(self) -> Iterator[tuple[str, str]]:
        yield from super().iter_wound_references()
        limb = self.limb_damage
        yield from (("limb_damage", name) for name in limb.crippled + limb.severed + limb.open_wound)
        yield from (
            (path, name)
            for path, _, sub_location in self._iter_sub_locations()
            for name in sub_location.list_wound_keys()
        )

    def validate(self) -> None:
        super().validate()
        validate_name("stand_ins.usual_size", "size", self.stand_ins.usual_size, self.stand_ins.sizes)
        for kind in self.parts:
            validate_name("parts", "kind of part", kind, KINDS)
        for path, _, sub_location in self._iter_sub_locations():
            for kind in filter(None, (sub_location.needs, sub_location.takes)):
                validate_name(path, "kind of part", kind, KINDS)
            if sub_location.paralysis:
                with prefix_errors(f"{path}.paralysis.die"):
                    parse_formula(sub_location.paralysis.die)

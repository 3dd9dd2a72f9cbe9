"""The base class of rulebooks.

A rulebook is a TOML file decoded into a class that implements its procedure.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import asdict, replace

from called_shots.actions import d20
from called_shots.actions.shot import Shot
from called_shots.actions.wound_creation import (
    bind_effect_to_part,
    create_wound,
    preview_wound,
    would_have_effect,
)
from called_shots.errors import DataError, RulesError, format_suggestion
from called_shots.model.body import Part, PartSettings, Plan
from called_shots.model.creature import Creature
from called_shots.model.cures import Refill
from called_shots.model.derived_stats import PartHp, compute_part_hp, pools
from called_shots.model.effects import Effect, Impair, Pool
from called_shots.model.outcome import Impact
from called_shots.model.timing import parse_duration
from called_shots.model.wound import WoundRule
from called_shots.resolution.questions import Harm, Ruling
from called_shots.resolution.resolver import Resolver
from called_shots.values import FrozenStruct
from called_shots.wording import ENGLISH, Wording, english, wording
from called_shots.wording.handout_text import Section, WoundFormatter
from called_shots.wording.validation import describe_validation_error

DEAD = "dead"
POOL = "pool"
"""Key of the bookkeeping wound that records damage to a part's HP. A GM cannot inflict it."""
_DEFAULT_POOL_RULE = WoundRule("Hurt {part}", (Pool(),), cures=(Refill(),))

OptionValue = bool | int | str
WoundKeys = Annotated[tuple[str, ...], Meta(extra={"references": "wounds"})]
"""Keys under `[wounds]`."""


class Options(FrozenStruct, frozen=True):
    """Options that a table can set. Each rulebook adds its own in a subclass."""

    lasting_maiming: bool = True

    @property
    def has_triggers(self) -> bool:
        """Whether an unaimed hit can strike a random part."""
        return False

    def adjust_rule(self, rule: WoundRule) -> WoundRule:
        """Return `rule` modified by these options."""
        return rule


class DyingOptions(Options, frozen=True):
    """Options for rulebooks in which an untreated wound can kill."""

    bleed_out_rounds: Annotated[int, Meta(ge=0, le=1000)] = 0

    def adjust_rule(self, rule: WoundRule) -> WoundRule:
        lethal = self.bleed_out_rounds and rule.worsens == DEAD
        return replace(rule, duration=f"{self.bleed_out_rounds} rounds") if lethal else rule


class Aim(FrozenStruct, frozen=True):
    """One entry of the aim menu: a part, its cost and a description of its effects."""

    part: Part
    """Its id is the value for `Shot.part`. In `freeform`, it represents a preset."""
    text: str
    ac: int = 0
    """Added to the target's AC."""
    penalty: int = 0
    """Added to the attack roll."""
    mode: Literal["normal", "disadvantage"] = "normal"
    fallback: bool = False
    """Whether a roll that meets only the target's own AC is an unaimed hit."""
    is_fixed: bool = False
    """Whether the GM's settings for the part decide its cost, which is then the same for every attacker."""


class Rulebook(FrozenStruct, frozen=True, kw_only=True, dict=True, gc=True, tag_field="procedure"):
    """A rulebook's data and procedure.

    Code outside this package uses these methods and capability flags, and never tests a rulebook's id or
    class.
    """

    id: str
    name: str
    summary: str
    credit: str
    options: Options
    option_text: dict[str, str]
    wounds: dict[str, WoundRule]
    limbs: dict[str, tuple[Effect, ...]]
    """The effects of a disabled limb, by part kind."""
    maiming_heals_in: str
    """The duration of a lasting wound when `lasting_maiming` is off."""

    bodies: dict[str, Plan] = {}
    """Body plans added by a house rule."""
    language: str = ENGLISH
    """The language of menus and choices, set by `translated`."""

    wounds_on_every_hit: ClassVar[bool] = False
    """Whether an unaimed attack can inflict wounds."""
    accepts_requests: ClassVar[bool] = False
    """Whether `resolve_shot` reads `Shot.request`: presets, free text and GM rulings."""
    uses_opposed_rolls: ClassVar[bool] = False
    """Whether the attack is an opposed roll instead of a d20 against AC."""
    has_part_pools: ClassVar[bool] = False
    """Whether `resolve_shot` subtracts damage from a part's own HP."""
    procedure_options: ClassVar[tuple[str, ...]] = ()
    """The options whose values `describe_procedure` states."""
    has_feat: ClassVar[bool] = False
    """Whether the rulebook defines a feat for `grant_feat` to add."""

    @cached_property
    def wording(self) -> Wording:
        return wording(self.language)

    @property
    def part_rules(self) -> Mapping[str, Struct]:
        """The `[parts]` entries by part kind. Empty for a rulebook that has no such table."""
        return {}

    def describe_procedure(self) -> str:
        """Return `summary`, corrected for the options that contradict it."""
        return self.summary

    def get_display_rule(self, name: str, rule: WoundRule | None = None) -> WoundRule:
        """Return the wound rule `name`, or its override `rule`, translated and not bound to a part."""
        return self.wording.translate_rule(f"{self.id}.{name}", rule or self.wounds[name])

    def resolve_shot(self, resolver: Resolver, shot: Shot) -> None:
        """Resolve `shot`, asking questions and writing the outcome through `resolver`."""
        raise NotImplementedError

    def aims(self, target: Creature, attacker: Creature | None = None) -> list[Aim]:
        """Return the available aims at `target`, with their costs for `attacker`."""
        aims = self.list_rule_aims(target, attacker)
        if not (target.body.settings or target.body.custom):
            return aims
        return [*(self._apply_own_ac(target, aim) for aim in aims), *self.list_extra_aims(target)]

    def list_rule_aims(self, target: Creature, attacker: Creature | None = None) -> list[Aim]:
        """Return the aims that the rulebook's own rules offer, ignoring a part's own AC."""
        raise NotImplementedError

    def list_extra_aims(self, target: Creature) -> list[Aim]:
        """Return an aim for each part that the GM has added or changed, and the rulebook does not offer."""
        body, destroyed_ids = target.body, target.effect_summary.destroyed_part_ids
        offered_ids = {aim.part.id for aim in self.list_rule_aims(target)}
        aims = []
        for part in body.index_parts().values():
            settings = body.get_settings(part)
            is_prepared = part in body.custom or settings != PartSettings(secret=settings.secret)
            if is_prepared and part.id not in offered_ids and part.id not in destroyed_ids:
                text = self.wording.format_message("prepared.aim-hp" if settings.hp else "prepared.aim")
                aims.append(self._apply_own_ac(target, Aim(part, text, is_fixed=True)))
        return aims

    def _apply_own_ac(self, target: Creature, aim: Aim) -> Aim:
        if self.uses_opposed_rolls or target.body.get_settings(aim.part).ac is None:
            return aim
        return replace(aim, ac=d20.compute_part_ac_cost(target, aim.part, aim.ac), is_fixed=True)

    def list_pools(self, creature: Creature) -> list[PartHp]:
        """Return the HP of the parts of `creature`, for display."""
        if not (self.has_part_pools or creature.body.settings):
            return pools(creature)
        return [
            compute_part_hp(creature, part, pool)
            for part in creature.body.index_parts().values()
            if (pool := self.get_pool(creature, part))
        ]

    def get_pool(self, creature: Creature, part: Part) -> Pool | None:
        """Return the HP pool of `part`: the one that the GM gave it, or else that of its kind."""
        own_hp = creature.body.get_settings(part).hp
        return Pool(own_hp) if own_hp else self.get_part_pool(part.kind)

    def drain_pool(self, resolver: Resolver, shot: Shot, part: Part, pool: Pool, dealt: int) -> int:
        """Subtract `dealt` from the pool of `part`, clamped at 0, and return the remaining HP."""
        part_hp_before = compute_part_hp(shot.target, part, pool)
        lost = min(part_hp_before.hp, dealt)
        resolver.record_step("pool", part=part.id, hp=part_hp_before.hp - lost, max_hp=part_hp_before.max_hp)
        if lost:
            if POOL in self.wounds:
                self.inflict_wounds(resolver, shot, (POOL,), part)
            else:
                self.inflict_rule(resolver, shot, POOL, _DEFAULT_POOL_RULE, part)
            inflicted = resolver.outcome.impacts[0].inflicted
            inflicted[-1] = replace(inflicted[-1], effects=(pool,), drained=lost)
        return part_hp_before.hp - lost

    def list_stat_choices(self) -> dict[str, dict[str, str]]:
        """Return the fields of `StatOverrides` that it reads, each with the names of its choices by id."""
        return {}

    def is_covered(self, target: Creature, part: Part) -> bool:
        """Return whether `target.stats.covered` includes `part`."""
        return False

    def get_part_pool(self, kind: str) -> Pool | None:
        """Return the HP pool of parts of `kind`, or None if they have none."""
        return None

    def apply_pool_damage(self, resolver: Resolver, shot: Shot, part: Part, pool: Pool, damage: int) -> None:
        """Subtract `damage` from `pool` without severing `part`, and inflict the wounds due at 0 HP."""
        self.drain_pool(resolver, shot, part, pool, damage)

    def build_handout_sections(self, format_wound: WoundFormatter) -> list[Section]:
        """Return this rulebook's handout tables, rendering each wound key with `format_wound`."""
        raise NotImplementedError

    def build_handout_notes(self) -> list[str]:
        """Return handout paragraphs for rules that no table covers."""
        return []

    def split_part_rule(self, kind: str) -> tuple[Struct, tuple[Struct, ...]]:
        """Return the entry for `kind`, and separately any `tiers` of it that have their own menu text."""
        return self.part_rules[kind], ()

    def grant_feat(self, creature: Creature) -> Creature:
        """Return `creature` with this rulebook's feat and its prerequisites, or unchanged without a feat."""
        return creature

    def with_preset(self, name: str, ruling: Ruling) -> Self:
        """Return a copy with `ruling` saved as the preset `name`.

        Raise `DataError` if presets are unsupported.
        """
        raise DataError(f"{self.id} has no presets.", "presets")

    def validate_creature(self, creature: Creature) -> None:
        """Raise `DataError` for a name in `creature.stats` that this rulebook would silently ignore."""

    def iter_wound_references(self) -> Iterator[tuple[str, str]]:
        """Yield `(key path, wound key)` for each reference to a wound in the rulebook's data."""
        for key, rule in self.wounds.items():
            for field in ("replaces", "leaves", "worsens"):
                if name := getattr(rule, field):
                    yield f"wounds.{key}.{field}", name

    def validate(self) -> None:
        """Raise `DataError` for invalid data that type validation cannot detect."""
        if self.language != ENGLISH:
            raise DataError("language: this is a setting of the table, not of its rules.", "language")
        for path, name in self.iter_wound_references():
            validate_name(path, "wound", name, self.wounds)
        for key, rule in self.wounds.items():
            with prefix_errors(f"wounds.{key}"):
                rule.validate()
        with prefix_errors("maiming_heals_in"):
            parse_duration(self.maiming_heals_in)

    def validate_house_rule(self, body_ids: Collection[str]) -> None:
        """Run the checks that only house-rule data needs. `body_ids` lists every known body plan."""

    def iter_ineffective_settings(self) -> Iterator[tuple[str, str]]:
        """Yield `(key path, key under [warnings])` for each setting that cannot take effect."""
        options = self.options
        is_timed = isinstance(options, DyingOptions) and options.bleed_out_rounds
        if is_timed and all(rule.worsens != DEAD for rule in self.wounds.values()):
            yield "options.bleed_out_rounds", "no-lethal-wound"

    def with_options(self, changes: Mapping[str, OptionValue]) -> Self:
        """Return a copy with the options in `changes`, or raise `DataError`.

        Strings are coerced to the option's type, so "true" becomes True.
        """
        options = asdict(self.options)
        for name in changes:
            if name not in options:
                raise DataError(
                    f"{self.id} has no option {name!r}. {format_suggestion(name, options)}", "options"
                )
        try:
            return replace(self, options=convert(options | dict(changes), type(self.options), strict=False))
        except ValidationError as error:
            reason = describe_validation_error(error, english)
            raise DataError(f"An option of {self.id} is wrong: {reason}", "options") from error

    def inflict_wounds(
        self, resolver: Resolver, shot: Shot, names: Iterable[str], part: Part | None, site: str = ""
    ) -> None:
        """Inflict the wounds `names` on `shot.target`.

        `site` replaces the part's name in the wound's name.
        """
        for name in names:
            self._add_wound(resolver, shot, name, self._get_cached_rule(name, part, site), part, site)

    def inflict_rule(
        self, resolver: Resolver, shot: Shot, name: str, rule: WoundRule, part: Part | None, site: str = ""
    ) -> None:
        """Inflict the wound `name`, using `rule` instead of its entry in `wounds`."""
        self._add_wound(resolver, shot, name, self._specialize_rule(rule, part, site), part, site)

    def _add_wound(
        self, resolver: Resolver, shot: Shot, name: str, rule: WoundRule, part: Part | None, site: str
    ) -> None:
        if rule.stump and not self.options.lasting_maiming:
            return
        wound = create_wound(resolver, shot, f"{self.id}.{name}", rule, part)
        if wound and (rule.leaves or rule.worsens):
            successors = {
                field: preview_wound(
                    resolver, shot, f"{self.id}.{key}", self._get_cached_rule(key, part, site), part
                )
                for field, key in (("leaves", rule.leaves), ("worsens", rule.worsens))
                if key
            }
            successors = {
                field: replace(successor, id=f"{wound.id}/{field}") for field, successor in successors.items()
            }
            resolver.outcome.get_or_create_impact(shot.target.id).inflicted[-1] = replace(wound, **successors)

    def would_have_effect(
        self,
        impact: Impact,
        target: Creature,
        names: WoundKeys,
        part: Part | None,
        damage_parts: tuple[Harm, ...] = (),
    ) -> bool:
        """Return whether any wound in `names` would affect `target`. If none would, callers skip the save."""
        return any(would_have_effect(self.wounds[name], target, part, impact, damage_parts) for name in names)

    @cached_property
    def _get_cached_rule(self) -> Callable[[str, Part | None, str], WoundRule]:
        """A memoized `_specialize_rule` for entries of `wounds`. A rulebook is immutable."""
        return lru_cache(maxsize=2048)(
            lambda name, part, site: self._specialize_rule(self.wounds[name], part, site)
        )

    def get_effective_rule(self, name: str) -> WoundRule:
        """Return the wound rule `name` with the options applied, not bound to a part."""
        return self._get_cached_rule(name, None, "")

    def _specialize_rule(self, rule: WoundRule, part: Part | None, site: str) -> WoundRule:
        """Return `rule` with the options applied and bound to `part`."""
        rule = self.options.adjust_rule(rule)
        if rule.lasting and rule.bodily and not self.options.lasting_maiming:
            effects = tuple(
                Impair("disabled") if isinstance(effect, Impair) else effect for effect in rule.effects
            )
            name = rule.mild_name or rule.name
            rule = replace(rule, name=name, effects=effects, lasting=False, duration=self.maiming_heals_in)
        if part:
            effects = rule.effects + (self.limbs.get(part.kind, ()) if rule.limb else ())
            rule = replace(rule, effects=tuple([bind_effect_to_part(effect, part) for effect in effects]))
        if "{part}" in rule.name:
            site = site or (part and part.name) or english.get_label("parts", part.kind if part else "any")
            rule = replace(rule, name=rule.name.replace("{part}", site))
        return rule


def validate_name(path: str, category: str, name: str, valid_names: Collection[str]) -> None:
    if name not in valid_names:
        raise DataError(
            f"{path}: there is no {category} {name!r}. {format_suggestion(name, valid_names)}", path
        )


@contextmanager
def prefix_errors(path: str) -> Iterator[None]:
    """Re-raise a `RulesError` as a `DataError` prefixed with the key `path`, also in its field."""
    try:
        yield
    except RulesError as error:
        raise DataError(f"{path}: {error}", f"{path}.{error.field}" if error.field else path) from error

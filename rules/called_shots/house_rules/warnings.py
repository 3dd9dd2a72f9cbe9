"""Finds the rules that are valid, but can never take effect."""

from collections.abc import Iterator
from typing import NamedTuple

from called_shots.actions.wound_creation import CREATION_EFFECTS
from called_shots.model import cures, timing
from called_shots.model import effects as fx
from called_shots.model.bodies import get_all_bodies
from called_shots.model.wound import WoundRule
from called_shots.rulebooks import rulebook
from called_shots.rulebooks.base import Rulebook
from called_shots.wording import Wording, english

Finding = tuple[str, str]
"""A key path, and a key under `[warnings]` in the language file."""

_NO_OP_EFFECTS = (fx.Armour(0), fx.LoseHp(0), fx.Exhaust("0"), fx.Bleed("0"), fx.LowerMaxHp("0"))


class RuleWarning(NamedTuple):
    path: str
    """The key path in the file, such as `wounds.burn.effects[2].skills`."""
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"


def find_warnings(rules: Rulebook, wording: Wording = english) -> list[RuleWarning]:
    """Return a warning for each difference from the built-in rulebook that can never take effect."""
    builtin = rulebook(str(rules.__struct_config__.tag))
    inherited = set(builtin.iter_ineffective_settings())
    findings = [finding for finding in rules.iter_ineffective_settings() if finding not in inherited]
    if rules.id != builtin.id:
        findings += [*_check_parts(rules), *_check_wounds(rules, builtin)]
    return [RuleWarning(path, wording.format_message(f"warnings.{key}")) for path, key in findings]


def _check_parts(rules: Rulebook) -> Iterator[Finding]:
    bodies = get_all_bodies(rules.bodies).values()
    for kind in rules.part_rules:
        if not any(body.count_parts(kind) for body in bodies):
            yield f"parts.{kind}", "no-body"


def _check_wounds(rules: Rulebook, builtin: Rulebook) -> Iterator[Finding]:
    """Check the wounds that differ from those of `builtin`."""
    direct_keys = {key for path, key in rules.iter_wound_references() if not path.startswith("wounds.")}
    direct_keys |= {key for key, rule in rules.wounds.items() if rule.manual}
    successor_keys = {
        successor
        for key in direct_keys
        for successor in (rules.wounds[key].leaves, rules.wounds[key].worsens)
    }
    for key, rule in rules.wounds.items():
        if rule == builtin.wounds.get(key):
            continue
        path, is_direct = f"wounds.{key}", key in direct_keys or rules.accepts_requests
        if not is_direct and key not in successor_keys:
            yield path, "not-caused"
        if rule.stump and not rules.options.lasting_maiming:
            yield f"{path}.stump", "no-maiming"
        findings = list(_check_wound(rule))
        if not is_direct and key in successor_keys:
            findings += _check_successor(rule)
        inherited = set(_check_wound(builtin.wounds[key])) if key in builtin.wounds else set()
        yield from (
            (f"{path}.{field}", reason) for field, reason in findings if (field, reason) not in inherited
        )


def _check_wound(rule: WoundRule) -> Iterator[Finding]:
    """Yield the findings in `rule`, with paths relative to it."""
    if not rule.effects and not rule.limb:
        yield "effects", "no-effects"
    if rule.worsens and rule.duration in (timing.OPEN, timing.INSTANT):
        yield "worsens", "never-expires"
    if rule.mild_name and not (rule.lasting and rule.bodily):
        yield "mild_name", "not-lasting"
    yield from _check_effects(rule)
    yield from _check_cures(rule)


def _check_effects(rule: WoundRule) -> Iterator[Finding]:
    for number, effect in enumerate(rule.effects, 1):
        path = f"effects[{number}]"
        if rule.duration == timing.INSTANT and type(effect) not in (*fx.ONE_TIME_EFFECTS, fx.Note):
            yield path, "instant"
        elif rule.whole_body and isinstance(effect, fx.Impair):
            yield path, "no-part"
        elif _is_no_op(effect):
            yield path, "no-change"
        elif isinstance(effect, fx.RollModifier):
            yield from ((f"{path}.{field}", reason) for field, reason in _check_modifier(effect))


def _check_cures(rule: WoundRule) -> Iterator[Finding]:
    treatment_numbers = [n for n, cure in enumerate(rule.cures, 1) if isinstance(cure, cures.TreatmentCure)]
    if rule.leaves and not treatment_numbers:
        yield "leaves", "no-treatment"
    for number, cure in enumerate(rule.cures, 1):
        path = f"cures[{number}]"
        if rule.duration == timing.INSTANT:
            yield path, "instant"
        elif number in treatment_numbers[1:]:
            yield path, "second-treatment"
        elif rule.whole_body and isinstance(cure, cures.AimedHealing | cures.Refill):
            yield path, "no-part"
        elif isinstance(cure, cures.Spell) and not cure.spells and cure.level is None:
            yield f"{path}.spells", "empty"


def _check_successor(rule: WoundRule) -> Iterator[Finding]:
    """Check a wound that only arises from another one."""
    for number, effect in enumerate(rule.effects, 1):
        if type(effect) in CREATION_EFFECTS:
            yield f"effects[{number}]", "successor"
    if rule.damage_types:
        yield "damage_types", "successor"


def _is_no_op(effect: fx.Effect) -> bool:
    if isinstance(effect, fx.Speed):
        return effect.multiply == 1 and not effect.add
    return not effect.percent if isinstance(effect, fx.Forbid) else effect in _NO_OP_EFFECTS


def _check_modifier(effect: fx.RollModifier) -> Iterator[Finding]:
    rolls, mode = set(effect.rolls), effect.effective_mode
    if not rolls:
        yield "rolls", "empty"
        return
    if mode == "no-ability-bonus" and "damage" not in rolls:
        yield "mode", "needs-damage"
    if mode in ("advantage", "disadvantage") and rolls == {"damage"}:
        yield "mode", "needs-d20"
    if effect.skills and "check" not in rolls:
        yield "skills", "needs-check"
    if effect.against and "attack" not in rolls:
        yield "against", "needs-attack"

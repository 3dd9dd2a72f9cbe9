"""Parser and runner for the worked cases in `cases/`. `cases/README.md` describes the format."""

import shlex
import tomllib
from dataclasses import dataclass, field
from random import Random

import msgspec
from msgspec.structs import replace

import called_shots as cs
from called_shots.model.anatomy import get_impaired_part_ids
from called_shots.model.derived_stats import compute_damage_reduction
from called_shots.model.effects import Bleed, Forbid
from called_shots.model.wound import deduplicate_wounds
from called_shots.resolution.questions import Choice, Proposal
from called_shots.resolution.roller import CHOICE_NAMES

GUARD_STATS = {
    "name": "Guard",
    "ac": 15,
    "hp": 50,
    "saves": {"str": 3, "dex": 1, "con": 2, "wis": 0},
    "holding": [{"name": "sword"}],
}
TURN_ORDER = tuple(cs.Slot(name, name) for name in ("attacker", "target", "medic"))
MEDICINE_BONUS = 3


@dataclass
class Case:
    name: str
    lines: list = field(default_factory=list)
    """A source location and a list of tokens for each line."""
    is_test: bool = True


def read_cases(path):
    """Parse the file at `path`, and return its `case` blocks with their inherited lines."""
    cases = {}
    for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        tokens = shlex.split(line, comments=True)
        if tokens and tokens[0] in ("case", "setup"):
            assert tokens[1] not in cases, f"{path.name}:{line_number}: duplicate case name {tokens[1]!r}"
            inherited_lines = cases[tokens[3]].lines if tokens[2:3] == ["after"] else []
            case = cases[tokens[1]] = Case(tokens[1], list(inherited_lines), tokens[0] == "case")
        elif tokens:
            case.lines.append((f"{path.name}:{line_number}", tokens))
    return [case for case in cases.values() if case.is_test]


def parse_value(text):
    """Parse `text` as a TOML value or `none`. Return any other text unchanged."""
    if text == "none":
        return None
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def merge_settings(base, settings):
    """Return `base` as a dict with `settings` applied. A dotted key sets one entry of a nested dict."""
    result = msgspec.to_builtins(base)
    for dotted_key, text in settings.items():
        key, _, nested_key = dotted_key.partition(".")
        value = parse_value(text)
        result[key] = result.get(key, {}) | {nested_key: value} if nested_key else value
    return result


def replace_stats(creature: cs.Creature, settings) -> cs.Creature:
    stats = msgspec.convert(merge_settings(creature.stats, settings), cs.Stats)
    body = cs.Creature.of(stats).body if "body" in settings else creature.body
    return replace(creature, stats=stats, body=body)


def format_wound(wound: cs.Wound):
    """Format `wound` as in the `wounds` property: `part:name@R3`."""
    name = wound.key.rpartition(".")[2]
    part_prefix = f"{wound.part.id}:" if wound.part else ""
    if not wound.ends:
        return part_prefix + name
    return f"{part_prefix}{name}@{'after-' if wound.ends.through else ''}R{wound.ends.seconds // 6 + 1}"


class ForbiddenRandom(Random):
    def random(self):
        raise AssertionError("a die was rolled that the case does not list")


class CaseRunner:
    """Runs one case. The method `handle_NAME` implements the command `NAME` of the format."""

    def __init__(self, rulebook_id):
        self.book = cs.rulebook(rulebook_id)
        self.attacker = cs.Creature.of(cs.Stats(hp=50, name="Hero"), "attacker")
        self.target = cs.Creature.of(msgspec.convert(GUARD_STATS, cs.Stats), "target")
        self.weapon = cs.Weapon.of("1d8+4", "slashing", bonus=7)
        self.now = cs.Now(0, TURN_ORDER, 0)
        self.outcome: cs.Outcome | None = None
        self.error = self.pending_question = self.request = self.ruling = None
        self.bystanders: dict[str, cs.Creature] = {}
        self.asked_choices: list[Choice] = []
        self.shot_count = 0

    def run_case(self, case):
        for location, (command, *tokens) in case.lines:
            arguments = [token for token in tokens if "=" not in token]
            settings = dict(token.split("=", 1) for token in tokens if "=" in token)
            method_name = "assert_properties" if command == "->" else f"handle_{command.replace('-', '_')}"
            try:
                getattr(self, method_name)(*arguments, **settings)
            except AssertionError as error:
                raise AssertionError(f"{location}: {error}") from None
        assert not self.error, self.error

    def handle_option(self, **settings):
        self.book = self.book.with_options(settings)

    def handle_target(self, **settings):
        self.target = replace_stats(self.target, settings)

    def handle_attacker(self, **settings):
        self.attacker = replace_stats(self.attacker, settings)

    def handle_weapon(self, **settings):
        self.weapon = msgspec.convert(merge_settings(self.weapon, settings), cs.Weapon)

    def handle_damage(self, amount, damage_type="slashing"):
        self.weapon = replace(self.weapon, damage=cs.Weapon.of(amount, damage_type).damage)

    def handle_bystander(self, name, **settings):
        self.bystanders[name] = replace_stats(cs.Creature.of(cs.Stats(hp=10, name=name)), settings)

    def handle_request(self, **settings):
        self.request = msgspec.convert(merge_settings({}, settings), cs.Request)

    def handle_ruling(self, **settings):
        self.ruling = msgspec.convert(merge_settings({}, settings), cs.Ruling)

    def handle_body(self, **counts):
        changed_counts = {kind: int(count) for kind, count in counts.items()}
        self.target = replace(self.target, body=cs.Body("changed", self.target.body.counts | changed_counts))

    def handle_shot(self, part, *flags, **inputs):
        self.shot_count += 1
        shot = cs.Shot(
            self.attacker,
            self.target,
            self.weapon,
            None if part == "-" else part,
            now=self.now,
            id=str(self.shot_count),
            request=self.request,
            bystanders=tuple(self.bystanders.values()),
            **dict.fromkeys(flags, True),
        )
        self._run_action(shot, inputs)

    def handle_round(self, round_number, **inputs):
        self._advance_time(cs.Now((int(round_number) - 1) * 6, TURN_ORDER, 0), inputs)

    def handle_end_combat(self, **inputs):
        self._run_action(cs.TimePasses(self.target, cs.Now(self.now.seconds), combat_ended=True), inputs)

    def handle_turn_start(self, **inputs):
        self._advance_time(cs.Now(self.now.seconds, TURN_ORDER, 1))
        self._run_action(cs.TurnStart(self.target), inputs)

    def handle_heal(self, amount, source="other", spell=None, level=0, part=None):
        remedy = cs.Remedy(int(amount), source, spell, int(level), part=part)
        self._run_action(cs.Care(self.target, remedy, self.now), {})

    def handle_cast(self, spell):
        self.handle_heal(0, "magic", spell)

    def handle_long_rest(self):
        self.handle_heal(self.target.stats.full_hp, "long-rest")

    def handle_treat(self, wound_name="", bonus=MEDICINE_BONUS, **inputs):
        self._advance_time(cs.Now(self.now.seconds, TURN_ORDER, 2))
        wound_id = next(
            wound.id
            for wound in self.target.wounds
            if (wound.key.endswith(f".{wound_name}") if wound_name else wound.treatment)
        )
        self._run_action(cs.Treatment(self.target, wound_id, "medic", int(bonus)), inputs)

    def handle_rules(self, rulebook_id):
        self.book = cs.rulebook(rulebook_id)

    def handle_attempt(self, activity, **inputs):
        self._run_action(cs.Attempt(self.target, activity), inputs)

    def assert_properties(self, **expected_values):
        """Assert each of `expected_values`. A rejected action fails unless `result` is among them."""
        for name, expected in expected_values.items():
            actual = self._get_property(name)
            assert actual == expected, f"{name} is {actual!r}, not {expected!r}"
        assert not self.error or "result" in expected_values, self.error
        self.error = None

    def _advance_time(self, now, inputs=None):
        self.now = now
        self._run_action(cs.TimePasses(self.target, now), inputs or {})

    def _run_action(self, action, inputs):
        """Resolve and apply `action`. Fail unless it consumes exactly the faces and choices in `inputs`."""
        assert not self.error, self.error
        faces = {name: map(int, text.split(",")) for name, text in inputs.items() if name not in CHOICE_NAMES}
        choices = {name: text.split(",") for name, text in inputs.items() if name in CHOICE_NAMES}
        roller = cs.Roller(ForbiddenRandom(), faces, choices, self.ruling)
        self.asked_choices = []

        def answer_question(question, creature):
            if isinstance(question, Choice):
                self.asked_choices.append(question)
            return None if isinstance(question, Proposal) and not self.ruling else roller(question, creature)

        try:
            resolution = cs.resolve(self.book, action, answer_question)
        except (cs.RefusedError, cs.DataError) as error:
            self.error = error
        else:
            self.outcome, self.pending_question = resolution.outcome, resolution.question
            self._apply_outcome(resolution.outcome)
        unused_inputs = {name: values for name, values in (roller.faces | roller.choices).items() if values}
        assert not unused_inputs, f"these dice were not rolled, or these choices not asked: {unused_inputs}"

    def _apply_outcome(self, outcome: cs.Outcome):
        """Apply the impacts of `outcome`, and assert that its steps and wounds have English text."""
        target_impact, *bystander_impacts = outcome.impacts
        self.target = self.target.after(target_impact)
        for impact in bystander_impacts:
            self.bystanders[impact.creature] = self.bystanders[impact.creature].after(impact)
        assert all(cs.english.step(step) for step in outcome.working)
        assert all(cs.english.describe_effects(wound) for wound in target_impact.inflicted)

    def _get_property(self, name):
        """Return the property `name` as the text that a case compares."""
        if "[" in name:
            return self._get_indexed_property(*name.rstrip("]").split("["))
        bystander_name, _, name = name.rpartition(".")
        creature = self.bystanders[bystander_name] if bystander_name else self.target
        outcome = self.outcome
        wounds = deduplicate_wounds(creature.wounds)
        effects = [effect for wound in wounds for effect in wound.effects]
        value = {
            "result": self._classify_result,
            "hp": lambda: creature.stats.hp,
            "exhaustion": lambda: creature.stats.exhaustion,
            "speed": lambda: f"{cs.speed(creature):g}",
            "fly": lambda: f"{cs.speed(creature, 'fly'):g}",
            "status": lambda: cs.statuses(creature),
            "holding": lambda: [item.name for item in creature.stats.holding],
            "wounds": lambda: [format_wound(wound) for wound in wounds],
            "instant": lambda: [format_wound(wound) for wound in outcome.impact.inflicted if wound.instant],
            "saves": lambda: [
                f"{save.ability}:{save.dc}:{'pass' if save.passed else 'fail'}" for save in outcome.saves
            ],
            "bleeds": lambda: [effect.dice for effect in effects if isinstance(effect, Bleed)],
            "forbidden": lambda: [
                effect.what for effect in effects if isinstance(effect, Forbid) and effect.percent == 100
            ],
            "eyes": lambda: len(creature.get_parts("eye")),
            "destroyed": lambda: sorted(get_impaired_part_ids(creature.wounds, "destroyed")),
            "disabled": lambda: sorted(get_impaired_part_ids(creature.wounds, "disabled")),
            "lasting": lambda: [format_wound(wound) for wound in wounds if wound.lasting],
            "names": lambda: [wound.name for wound in wounds],
            "armour": lambda: compute_damage_reduction(creature),
            "armour_change": lambda: cs.armour_change(creature),
            "dealt": lambda: outcome.impact.damage,
            "overflow": lambda: outcome.overflow,
            "choices": lambda: [f"{choice.by}:{choice.name}" for choice in self.asked_choices],
            "options": lambda: list(self.asked_choices[-1].options),
            "advice": lambda: len(self.pending_question.advice),
            "menu": lambda: [aim.part.id for aim in self.book.aims(creature)],
            "succeeded": lambda: "yes" if outcome.succeeded else "no",
            "rules": lambda: [step.rule for step in outcome.working],
        }[name]()
        return (",".join(value) or "none") if isinstance(value, list) else str(value)

    def _classify_result(self):
        if self.error:
            return "refused"
        if self.pending_question:
            return "held"
        if not self.outcome.hit:
            return "miss"
        return "critical" if self.outcome.critical else "hit" if self.outcome.on_target else "plain-hit"

    def _get_indexed_property(self, name, key):
        """Return the property written as `name[key]`."""
        if name == "pool":
            pool = next(pool for pool in self.book.list_pools(self.target) if pool.part.id == key)
            return f"{pool.hp}/{pool.max_hp}"
        if name == "ac":
            aims = self.book.aims(self.target)
            ac_bonus = next(aim.ac for aim in aims if key in (aim.part.id, aim.part.kind))
            return str(self.target.stats.ac + ac_bonus)
        if name == "step":
            return str(next(step.values[key] for step in self.outcome.working if key in step.values))
        return self._get_roll_modes(name, key.split(","))

    def _get_roll_modes(self, roll_type, tags):
        ability = next((tag for tag in tags if tag in ("str", "dex", "con", "int", "wis", "cha")), None)
        skill = next((tag for tag in tags if tag in ("acr", "ath", "prc")), None)
        modes = cs.roll_modes(self.target, roll_type, ability=ability, skill=skill, tags=tags)
        return ",".join(sorted(modes)) or "normal"

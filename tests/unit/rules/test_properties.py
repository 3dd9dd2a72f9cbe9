"""Property tests: invariants that hold for every rulebook, option, body and roll."""

from random import Random
from typing import get_args

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict, replace

import called_shots as cs
from called_shots.model.bodies import BODIES
from called_shots.model.derived_stats import list_active_effects
from called_shots.resolution.questions import Answer, Choice, Picked, Proposal, Question, check_answer
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots.rulebooks.freeform import FreeformOptions

MAX_QUESTIONS = 200
TURN_ORDER = tuple(cs.Slot(slot_id, slot_id) for slot_id in ("attacker", "target"))
VARIANTS = get_args(FreeformOptions.__annotations__["variant"])
AIM_MODES = ("disadvantage", "normal")

for_each_rulebook = pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
FAST_SETTINGS = settings(max_examples=60, deadline=None, derandomize=True, database=None)
SEEDS = st.integers(0, 2**32)


class RandomFight:
    """A seeded fight with random options, creatures and answers, and dice biased towards the highest face."""

    def __init__(self, rulebook_id, seed, body=None, **options):
        self.random = random = Random(seed)
        book = cs.rulebook(rulebook_id)
        random_options = {
            key: self._choose_option_value(default) for key, default in asdict(book.options).items()
        }
        self.book = book.with_options(random_options | options)
        self.attacker = self._build_creature("attacker", random.choice(["humanoid", "dragon"]))
        self.initial_target = self.target = self._build_creature(
            "target", body or random.choice(list(BODIES))
        )
        self.bystanders = tuple(
            self._build_creature(f"other-{index}", random.choice(list(BODIES))) for index in range(2)
        )
        self.roller = cs.Roller(BiasedRandom(seed))
        self.round = 0

    def _choose_option_value(self, default):
        if isinstance(default, bool):
            return self.random.random() < 0.5
        if isinstance(default, int):
            return self.random.randrange(9)
        return self.random.choice(AIM_MODES if default in AIM_MODES else VARIANTS)

    def _build_creature(self, id, body):
        choose = self.random.choice
        stats = cs.Stats(
            hp=choose([0, 1, 8, 30, 200]),
            max_hp=200 if choose([True, False]) else None,
            temp_hp=choose([0, 0, 5]),
            body=body,
            size=choose(["tiny", "med", "grg"]),
            ac=choose([8, 12, 18]),
            armour=choose([None, 0, 2]),
            speed=choose([0, 9, 30, 60]),
            fly=choose([0, 40]),
            units=choose(["ft", "m"]),
            regeneration=choose([None, None, 5]),
            covered=choose([(), ("helmet", "arm")]),
            resistances=choose([(), ("slashing",)]),
            condition_immunities=choose([(), (), ("stunned", "prone", "exhaustion", "blinded")]),
            holding=choose([(), (cs.Held("sword"), cs.Held("torch", "left", weapon=False))]),
        )
        return cs.Creature.of(stats, id)

    def answer_question(self, question, creature):
        if isinstance(question, Choice):
            assert question.default in question.options
            return Picked(self.random.choice(list(question.options)))
        if isinstance(question, Proposal) and self.random.random() < 0.8:
            return cs.Ruling(
                self.random.choice(list(question.wounds)), part=self.random.choice([None, "leg"])
            )
        return self.roller(question, creature)

    def build_shot(self):
        choose = self.random.choice
        damage = choose(["1d4", "1d8+4", "4d10+20"]), choose(["slashing", "piercing", "bludgeoning", "fire"])
        return cs.Shot(
            self.attacker,
            self.target,
            replace(cs.Weapon.of(*damage, bonus=choose([0, 12, 30])), ranged=choose([True, False])),
            choose([None, "head", *[aim.part.id for aim in self.book.aims(self.target)] * 3]),
            advantage=choose([True, False]),
            disadvantage=choose([True, False, False, False]),
            rolled=True,  # the rules never refuse an attack that is already rolled
            now=self.now,
            id=f"shot-{self.round}",
            request=choose([None, None, cs.Request(words="anything"), cs.Request(maneuver_dc=15)]),
            bystanders=self.bystanders,
        )

    @property
    def now(self):
        return cs.Now(self.round * 6, TURN_ORDER)

    def generate_actions(self, count=12):
        """Yield `count` random actions, each built from the current state of the target."""
        choose = self.random.choice
        for self.round in range(count):
            target = self.target
            source = choose(["magic", "other", "long-rest"])
            spell = choose([None, "lesser-restoration", "greater-restoration"])
            part = choose([None, *[wound.part.id for wound in target.wounds if wound.part]])
            other_actions = [
                cs.TurnStart(target),
                cs.TimePasses(target, self.now, combat_ended=choose([True, False])),
                cs.Care(target, cs.Remedy(choose([0, 1, 10]), source, spell, part=part), self.now),
                *[
                    cs.Treatment(target, wound.id, "medic", choose([0, 30]))
                    for wound in target.wounds
                    if wound.treatment
                ],
            ]
            yield self.build_shot() if self.random.random() < 0.6 else choose(other_actions)

    def run_action(self, action):
        resolution = cs.resolve(self.book, action, self.answer_question)
        self.target = self.target.after(resolution.outcome.impact)
        return resolution


class BiasedRandom(Random):
    """Rolls the highest face in 30% of draws, and uniformly otherwise."""

    def random(self):
        draw = super().random()
        return 0.999 if draw > 0.7 else draw / 0.7


def round_trip_json(value, value_type):
    return msgspec.json.decode(msgspec.json.encode(value), type=value_type)


def assert_has_english_text(outcome: cs.Outcome):
    """Assert that every step and wound of `outcome` has English text with no unfilled placeholder."""
    assert all(cs.english.step(step) for step in outcome.working)
    for wound in [wound for impact in outcome.impacts for wound in impact.inflicted]:
        texts = [wound.name, cs.english.describe_effects(wound), *map(cs.english.describe_cure, wound.cures)]
        assert all(texts)
        assert "{" not in "".join(texts) + cs.english.format_duration(wound)


@for_each_rulebook
@FAST_SETTINGS
@given(SEEDS)
def test_resolution_is_deterministic_in_its_answers(rulebook_id, seed):
    """This also holds when answers arrive one at a time, with a JSON round trip after each."""
    fight = RandomFight(rulebook_id, seed)
    for action in fight.generate_actions():
        complete = fight.run_action(action)
        assert complete.question is None
        assert len(complete.answers) < MAX_QUESTIONS
        assert cs.resolve(fight.book, action, answers=complete.answers) == complete

        decoded_action, answers, applied_damage = round_trip_json(action, cs.Action), {}, None
        while question := (step := cs.resolve(fight.book, decoded_action, answers=answers)).question:
            assert round_trip_json(question, Question) == question
            assert question.key not in answers
            if step.outcome.rolled_damage is not None:
                applied_damage = step.outcome.impact.damage
            answers[question.key] = round_trip_json(complete.answers[question.key], Answer)
            check_answer(question, answers[question.key])
        assert round_trip_json(step.outcome, cs.Outcome) == complete.outcome
        assert applied_damage in (None, complete.outcome.impact.damage), (
            "applied damage changed after a later answer"
        )


@for_each_rulebook
@FAST_SETTINGS
@given(SEEDS)
def test_pools_speeds_and_armour_stay_in_range(rulebook_id, seed):
    fight = RandomFight(rulebook_id, seed)
    for action in fight.generate_actions(20):
        assert_has_english_text(fight.run_action(action).outcome)
        target, stats = fight.target, fight.target.stats
        assert 0 <= stats.hp <= stats.full_hp
        assert 0 <= cs.speed(target) <= stats.speed
        assert 0 <= cs.speed(target, "fly") <= stats.fly
        assert -(stats.ac - 8 if stats.armour is None else stats.armour) <= cs.armour_change(target) <= 0
        assert all(0 <= pool.hp <= pool.max_hp for pool in fight.book.list_pools(target) + cs.pools(target))
        assert all(wound.drained > 0 for wound in target.wounds if wound.pool)
        assert len({wound.id for wound in target.wounds}) == len(target.wounds)


@for_each_rulebook
@FAST_SETTINGS
@given(SEEDS)
def test_curing_every_wound_restores_the_creature(rulebook_id, seed):
    fight = RandomFight(rulebook_id, seed)
    for action in fight.generate_actions():
        fight.run_action(action)
    while fight.target.wounds:
        fight.run_action(cs.Removal(fight.target, fight.random.choice(fight.target.wounds).id))
    cured, initial, book = fight.target, fight.initial_target, fight.book
    assert list_active_effects(cured) == []
    assert (cs.speed(cured), cs.speed(cured, "fly")) == (initial.stats.speed, initial.stats.fly)
    assert book.list_pools(cured) == book.list_pools(initial)
    assert book.aims(replace(cured, stats=initial.stats)) == book.aims(initial)


@for_each_rulebook
@FAST_SETTINGS
@given(SEEDS, st.sampled_from(list(RULEBOOK_CLASSES)))
def test_non_shot_actions_resolve_identically_under_any_rulebook(rulebook_id, seed, other_rulebook_id):
    fight = RandomFight(rulebook_id, seed)
    for action in fight.generate_actions():
        resolution = fight.run_action(action)
        if not isinstance(action, cs.Shot):
            assert (
                cs.resolve(cs.rulebook(other_rulebook_id), action, answers=resolution.answers) == resolution
            )


@for_each_rulebook
@FAST_SETTINGS
@given(SEEDS)
def test_only_death_is_lasting_when_lasting_maiming_is_off(rulebook_id, seed):
    fight = RandomFight(rulebook_id, seed, lasting_maiming=False)
    for action in fight.generate_actions():
        fight.run_action(action)
        target = fight.target
        assert {wound.name for wound in target.wounds if wound.lasting} <= {"Dead"}
        assert all(target.get_parts(kind) == target.body.get_parts(kind) for kind in target.body.counts)


@for_each_rulebook
def test_every_listed_aim_resolves_on_every_body(rulebook_id):
    for seed, body in enumerate(BODIES):
        fight = RandomFight(rulebook_id, seed, body)
        for part in [aim.part.id for aim in fight.book.aims(fight.target)] or [None]:
            shot = replace(fight.build_shot(), part=part, request=None)
            resolution = cs.resolve(fight.book, shot, fight.roller)
            assert_has_english_text(resolution.outcome)
            assert "no-such-part" not in [step.rule for step in resolution.outcome.working]
            assert "ruling" not in resolution.answers


@for_each_rulebook
def test_default_answers_to_time_and_healing_inflict_no_wound(rulebook_id):
    """Default answers apply when a prompt times out, so they must not kill a creature."""
    for seed in range(30):
        fight = RandomFight(rulebook_id, seed)
        for action in fight.generate_actions():
            if isinstance(action, cs.TimePasses | cs.Care):
                assert not cs.resolve(fight.book, action, fight.roller).outcome.impact.inflicted
            fight.run_action(action)

"""The `balanced` rulebook: its targets on a few seeded duels, its cures and its translation."""

from random import Random

import pytest
from msgspec.structs import replace

import called_shots as cs
from called_shots import lab
from called_shots.house_rules import apply_house_rules, build_handout, parse_house_file
from called_shots.rulebooks.translation import translated
from tests.benchmarks.balance import HEROES, MAX_GAIN, Sample, estimate_gain

RULES = cs.rulebook("balanced")


def build_giant(name, hp, ac, constitution, bonus, damage):
    stats = cs.Stats(hp, name, "giant", ac=ac, saves={"con": constitution})
    return lab.Fighter(cs.Creature.of(stats), cs.Weapon.of(damage, "bludgeoning", bonus), 2, lab.AIM_BEST)


SLUGGARD = build_giant("Sluggard", hp=75, ac=10, constitution=3, bonus=6, damage="2d6+3")
BRUISER = build_giant("Bruiser", hp=50, ac=16, constitution=0, bonus=7, damage="3d8+4")


def test_best_aim_depends_on_the_foe_and_rarely_maims():
    scenarios = [
        lab.Scenario(RULES, replace(lab.HERO, aim=lab.AIM_BEST), replace(foe, aim=lab.AIM_BEST))
        for foe in (lab.VETERAN, SLUGGARD, BRUISER)
    ]
    findings = lab.simulate(scenarios, 100, seed=1)
    assert [next(iter(result.picks)) for result in findings] == ["ordinary attack", "neck", "head"]
    assert max(result.hero_maimed.mean for result in findings) <= 0.05


@pytest.mark.parametrize(("rulebook_id", "is_within_target"), [("balanced", True), ("hit-locations", False)])
def test_aiming_at_the_head_or_neck_gains_at_most_15_points(rulebook_id, is_within_target):
    rules, hero, foe = cs.rulebook(rulebook_id), HEROES[2], replace(SLUGGARD, aim=lab.AIM_NEVER)
    baseline, *samples = (
        Sample(rules, hero, foe, aim, 1).run_duels(300) for aim in ("never", "head", "neck")
    )
    assert (max(estimate_gain(sample, baseline).mean for sample in samples) <= MAX_GAIN) is is_within_target


def test_only_the_eye_and_the_heart_can_be_maimed():
    target, maimed_kinds = lab.VETERAN.creature, set()
    for aim in RULES.aims(target):
        shot = cs.Shot(lab.HERO.creature, target, lab.HERO.weapon, aim.part.id)
        outcome = cs.resolve(RULES, shot, cs.Roller(Random(1), {"attack": [20], "save": [1]})).outcome
        assert outcome.impact.inflicted
        maimed_kinds |= {aim.part.kind for wound in outcome.impact.inflicted if wound.lasting}
    assert maimed_kinds == {"eye", "heart"}


def test_house_rule_over_balanced_keeps_its_german_text():
    house_rules = apply_house_rules((parse_house_file('extends = "balanced"', "ours.toml", "ours"),))
    for rules in (RULES, house_rules):
        german_rules = translated(rules, "de")
        assert "geistige Rettungswürfe" in german_rules.aims(lab.HERO.creature)[0].text
        assert "Nachteil" not in german_rules.describe_procedure()


def test_handout_lists_only_the_options_that_the_table_changed():
    paragraphs = build_handout(RULES.with_options({"fallback": True})).paragraphs
    [changed] = [text for text in paragraphs if text.startswith("At this table")]
    assert "fallback" in changed
    assert "10 plus 50% of the damage" in paragraphs[0]


@pytest.mark.parametrize("save_negates", [False, True])
@pytest.mark.parametrize("attack_face", [19, 20])
def test_save_dc_step_is_recorded_only_if_a_save_is_rolled(save_negates, attack_face):
    rules, target = RULES.with_options({"save_negates": save_negates}), lab.VETERAN.creature
    for aim in rules.aims(target):
        shot = cs.Shot(lab.HERO.creature, target, lab.HERO.weapon, aim.part.id)
        outcome = cs.resolve(rules, shot, cs.Roller(Random(1), {"attack": [attack_face]})).outcome
        assert outcome.hit
        assert any(step.rule == "save-dc" for step in outcome.working) == bool(outcome.saves), aim.part.id


def test_save_negates_text_names_the_parts_that_are_wounded_with_no_save():
    assert {kind for kind, location in RULES.parts.items() if location.hit} == {"ear", "neck", "leg"}
    assert "an ear, the neck and a leg" in RULES.option_text["save_negates"]
    assert "Ohr, Hals und Bein" in translated(RULES, "de").option_text["save_negates"]

"""The three triggers in the rules, the odds, the lab and the handout."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from called_shots import Creature, RefusedError, Roller, Shot, Stats, Weapon, lab, resolve, rulebook
from called_shots.house_rules.handout import build_handout
from called_shots.odds import odds

RULEBOOK_IDS = ("hit-locations", "limb-hp", "limb-percent")
ALL_TRIGGERS = {"wound_on_critical": True, "wound_on_zero_hp": True, "wound_on_massive_damage": True}


def build_shot(damage="10", **stats):
    target = Creature.of(Stats(**{"hp": 41, "max_hp": 41, "ac": 10, "type": "humanoid"} | stats), "target")
    return Shot(Creature.of(Stats(hp=1), "attacker"), target, Weapon.of(damage, "slashing"))


def resolve_shot(shot, rulebook_id="hit-locations", options=ALL_TRIGGERS, natural=15, **faces):
    roller = Roller(Random(1), {"attack": [natural] * 2, **faces})
    return resolve(rulebook(rulebook_id).with_options(options), shot, roller).outcome


@pytest.mark.parametrize("rulebook_id", RULEBOOK_IDS)
@pytest.mark.parametrize(
    ("option", "natural", "damage", "stats", "expected"),
    [
        ("critical", 20, "1", {}, "critical"),
        ("critical", 19, "41", {}, None),
        ("critical", 20, "9", {"immunities": ("slashing",)}, None),
        ("critical", 20, "9", {"conditions": ("dead",)}, None),
        ("massive_damage", 15, "21", {}, "massive-damage"),
        ("massive_damage", 20, "20", {}, None),
        ("massive_damage", 15, "20", {"hp": 40, "max_hp": 40}, "massive-damage"),
        ("massive_damage", 15, "21", {"temp_hp": 30}, "massive-damage"),
        ("massive_damage", 15, "41", {"resistances": ("slashing",)}, None),
        ("massive_damage", 2, "41", {}, None),
        ("zero_hp", 15, "5", {"hp": 5}, "zero-hp"),
        ("zero_hp", 20, "4", {"hp": 5}, None),
        ("zero_hp", 15, "7", {"hp": 5, "temp_hp": 3}, None),
        ("zero_hp", 15, "8", {"hp": 5, "temp_hp": 3}, "zero-hp"),
        ("zero_hp", 15, "8", {"hp": 0}, None),
    ],
)
def test_trigger_conditions(rulebook_id, option, natural, damage, stats, expected):
    outcome = resolve_shot(build_shot(damage, **stats), rulebook_id, {f"wound_on_{option}": True}, natural)
    assert (outcome.trigger, outcome.part is not None) == (expected, expected is not None)


@pytest.mark.parametrize("rulebook_id", RULEBOOK_IDS)
def test_each_part_has_one_face_and_leaves_the_damage_unchanged(rulebook_id):
    shot = build_shot("41", covered=("helmet",))
    part_ids = [aim.part.id for aim in rulebook(rulebook_id).aims(shot.target)]
    options = ALL_TRIGGERS | ({} if rulebook_id == "hit-locations" else {"coverage": True})
    for natural in (15, 20):
        outcomes = [
            resolve_shot(shot, rulebook_id, options, natural, location=[face])
            for face in range(1, len(part_ids) + 1)
        ]
        assert [outcome.part.id for outcome in outcomes] == part_ids
        assert {outcome.impact.damage for outcome in outcomes} == {41}
        assert {sum(step.rule == "location" for step in outcome.working) for outcome in outcomes} == {1}


def test_severed_arm_and_its_hand_are_not_struck():
    shot = build_shot("25", hp=400, max_hp=400)
    severing = resolve_shot(replace(shot, part="left-arm"), "limb-hp")
    shot = replace(shot, target=shot.target.after(severing.impact), id="second")
    rules, random = rulebook("limb-hp").with_options(ALL_TRIGGERS), Random(1)
    counts = Counter(
        resolve(rules, shot, Roller(random, {"attack": [20]})).outcome.part.id for _ in range(200)
    )
    assert counts.keys() >= {"right-arm", "right-hand"}
    assert not counts.keys() & {"left-arm", "left-hand"}


def test_void_called_shot_fires_no_trigger():
    outcome = resolve_shot(replace(build_shot("41"), part="head", disadvantage=True))
    assert (outcome.hit, outcome.trigger, outcome.impact.inflicted) == (True, None, [])


def test_trigger_part_overrides_the_roll():
    shot = build_shot("41")
    assert resolve_shot(replace(shot, trigger_part="left-leg")).part.id == "left-leg"
    assert resolve_shot(replace(shot, trigger_part="plain")).part is None
    with pytest.raises(RefusedError, match="has no tail"):
        resolve_shot(replace(shot, trigger_part="tail"))


def test_odds_of_an_unaimed_attack_include_the_trigger():
    shot, rules = build_shot("2d6", hp=7, max_hp=100), rulebook("hit-locations")
    before, after = (odds(book, shot) for book in (rules, rules.with_options({"wound_on_zero_hp": True})))
    kinds = [aim.part.kind for aim in rules.aims(shot.target)]
    # 10 faces hit for 2d6, which reaches 7 in 21 of 36 cases. A critical hit's 4d6 fails in 15 of 1296.
    trigger_probability = 0.5 * 21 / 36 + 0.05 * (1 - 15 / 1296)
    neck_wound = resolve_shot(replace(shot, part="neck")).impact.inflicted[0].name
    assert after.plain.wounds[neck_wound] == pytest.approx(trigger_probability / len(kinds))
    assert (before.plain.wound, after.plain.hit, after.parts) == (0, before.plain.hit, before.parts)


def test_lab_and_handout_use_the_triggers():
    rules = rulebook("limb-hp")
    fighters = [replace(fighter, aim="never") for fighter in (lab.HERO, lab.VETERAN)]
    scenarios = [lab.Scenario(rules, *fighters, options) for options in ({}, ALL_TRIGGERS)]
    without_triggers, with_triggers = lab.simulate(scenarios, 60, 1)
    assert without_triggers.hero_maimed.mean == 0 < with_triggers.hero_maimed.mean
    assert "random intact part" not in " ".join(build_handout(rules).paragraphs)
    assert (
        " ".join(build_handout(rules.with_options(ALL_TRIGGERS)).paragraphs).count("random intact part") == 3
    )

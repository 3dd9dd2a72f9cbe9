"""A GM's part settings under every rulebook."""

from random import Random

import pytest
from msgspec.structs import replace

from called_shots import Care, Creature, RefusedError, Remedy, Roller, Shot, Stats, Weapon, resolve, rulebook
from called_shots.dice import Rolled
from called_shots.errors import DataError
from called_shots.manual_edits import Infliction, PoolEdit
from called_shots.model.bodies import resolve_body, resolve_public_body
from called_shots.model.body import Correction, CustomPart, PartSettings
from called_shots.model.effects import Note
from called_shots.odds import odds
from called_shots.resolution.questions import Roll, check_answer
from called_shots.wording import english

D20_RULEBOOKS = ("hit-locations", "limb-hp", "limb-percent", "wound-tables", "freeform")
ALL_RULEBOOKS = (*D20_RULEBOOKS, "opposed-2d6")
DRAGON = Stats(hp=200, name="Red Dragon", type="dragon", ac=15, fly=80)
HERO = Creature.of(Stats(hp=40, name="Hero", ac=15))
HORN = CustomPart("horn", "other", "Horn", secret=False)


def build_dragon(custom=(HORN,), **parts):
    settings = {name.replace("_", "-"): value for name, value in parts.items()}
    return Creature("dragon", DRAGON, resolve_body(DRAGON, Correction(custom=custom, parts=settings)))


def resolve_attack(rules, target, part, damage, attack=None, **fields):
    """Resolve an attack for `damage` that rolls `attack`, or that hits if `attack` is None."""
    shot = Shot(HERO, target, Weapon.of(str(damage), "slashing"), part, id=f"shot-{len(target.wounds)}")
    shot = replace(shot, **({} if attack else {"hit": True, "critical": False}) | fields)
    answers = {"attack": Rolled(attack, 10)} if attack else {}
    return resolve(rules, shot, Roller(Random(1)), answers).outcome


def strike_part(rules, target, part, damage):
    return target.after(resolve_attack(rules, target, part, damage).impact)


def get_part_hp(rules, target, part_id):
    return next(pool.hp for pool in rules.list_pools(target) if pool.part.id == part_id)


@pytest.mark.parametrize("part_id", ["horn", "tail", "left-wing"])
@pytest.mark.parametrize("name", ALL_RULEBOOKS)
def test_part_breaks_once_at_0_hp(name, part_id):
    rules = rulebook(name)
    dragon = build_dragon(
        **{part_id: PartSettings(hp=3, wounds=("severed", "no-such-wound"), note="It roars")}
    )
    assert part_id in [aim.part.id for aim in rules.aims(dragon)]
    dragon = strike_part(rules, dragon, part_id, 2)
    assert (dragon.stats.hp, get_part_hp(rules, dragon, part_id)) == (198, 1)
    assert not dragon.effect_summary.destroyed_part_ids
    dragon = strike_part(rules, dragon, part_id, 2)
    assert [wound.key for wound in dragon.wounds if Note("It roars") in wound.effects] == [f"{name}.severed"]
    assert dragon.stats.hp == 196
    assert part_id not in [aim.part.id for aim in rules.aims(dragon)]


@pytest.mark.parametrize("name", ALL_RULEBOOKS)
def test_healing_restores_a_broken_part(name):
    rules = rulebook(name)
    dragon = strike_part(rules, build_dragon(horn=PartSettings(hp=5)), "horn", 6)
    assert "Broken Horn" in [wound.name for wound in dragon.wounds]
    assert not [
        w for w in resolve_attack(rules, dragon, "horn", 1).impact.inflicted if w.name == "Broken Horn"
    ]
    dragon = dragon.after(resolve(rules, Care(dragon, Remedy(3))).outcome.impact)
    assert get_part_hp(rules, dragon, "horn") == 3
    assert "horn" not in dragon.effect_summary.impaired_part_ids


@pytest.mark.parametrize("own_ac", [10, 22])
@pytest.mark.parametrize("part_id", ["horn", "left-wing"])
@pytest.mark.parametrize("name", D20_RULEBOOKS)
def test_own_ac_replaces_the_cost_of_aiming(name, part_id, own_ac):
    rules, dragon = rulebook(name), build_dragon(**{part_id: PartSettings(ac=own_ac)})
    assert next(aim.ac for aim in rules.aims(dragon) if aim.part.id == part_id) == own_ac - 15
    assert not resolve_attack(rules, dragon, part_id, 1, attack=own_ac - 1).hit
    assert resolve_attack(rules, dragon, part_id, 1, attack=own_ac).on_target


@pytest.mark.parametrize("part_id", ["horn", "left-wing"])
@pytest.mark.parametrize("name", ALL_RULEBOOKS)
def test_hit_below_the_threshold_does_nothing(name, part_id):
    rules, dragon = rulebook(name), build_dragon(**{part_id: PartSettings(hp=30, damage_threshold=5)})
    assert strike_part(rules, dragon, part_id, 4) == replace(dragon, stats=replace(DRAGON, max_hp=200))
    assert get_part_hp(rules, strike_part(rules, dragon, part_id, 5), part_id) == 25
    assert strike_part(rules, dragon, None, 4).stats.hp == 196


@pytest.mark.parametrize(("damage", "expected_hp"), [(4, 30), (5, 25)])
@pytest.mark.parametrize("name", ["hit-locations", "limb-percent"])
def test_trigger_uses_the_part_settings_and_keeps_its_damage(name, damage, expected_hp):
    rules = rulebook(name).with_options({"wound_on_critical": True})
    dragon = build_dragon(left_wing=PartSettings(hp=30, damage_threshold=5))
    outcome = resolve_attack(rules, dragon, None, damage, critical=True, trigger_part="left-wing")
    assert outcome.impact.damage == damage
    drained = sum(wound.drained for wound in outcome.impact.inflicted)
    assert 30 - drained == expected_hp


def test_part_without_rules_or_hp_breaks_on_a_critical_hit():
    rules, dragon = rulebook("hit-locations"), build_dragon()
    assert not resolve_attack(rules, dragon, "horn", 9).impact.inflicted
    outcome = resolve_attack(rules, dragon, "horn", 9, critical=True)
    assert [wound.name for wound in outcome.impact.inflicted] == ["Broken Horn"]
    assert "The Horn breaks" in english.format_steps(outcome.working, ())


@pytest.mark.parametrize("name", D20_RULEBOOKS)
def test_odds_include_breaking(name):
    dragon = build_dragon(horn=PartSettings(ac=11, hp=4))
    [row] = odds(rulebook(name), Shot(HERO, dragon, Weapon.of("1d4", "slashing")), only=["horn"]).parts
    assert row.hit == pytest.approx(0.5)
    assert row.wounds["Broken Horn"] == pytest.approx(0.45 * 1 / 4 + 0.05 * 13 / 16)


def test_setting_part_hp_to_0_breaks_it_and_raising_it_mends_it():
    rules, dragon = rulebook("hit-locations"), build_dragon(horn=PartSettings(hp=9))
    dragon = dragon.after(resolve(rules, PoolEdit(dragon, "horn", 0)).outcome.impact)
    assert dragon.effect_summary.impaired_part_ids == ["horn"]
    dragon = dragon.after(resolve(rules, PoolEdit(dragon, "horn", 4, id="second")).outcome.impact)
    assert (dragon.effect_summary.impaired_part_ids, get_part_hp(rules, dragon, "horn")) == ([], 4)


def test_removing_and_renaming_parts():
    dragon = build_dragon(
        (),
        tail=PartSettings(removed=True),
        front_left_leg=PartSettings(removed=True),
        left_wing=PartSettings(name="Torn sail"),
    )
    names = [english.format_part(aim.part) for aim in rulebook("limb-hp").aims(dragon)]
    assert {"Torn sail", "right wing", "front right foot"} <= set(names)
    assert not {"tail", "left wing", "front left leg", "front left foot"} & set(names)
    assert (dragon.body.count_parts("leg"), "tail" in dragon.body.counts) == (3, False)


@pytest.mark.parametrize("part_id", ["tail", "left-wing", "front-left-leg"])
def test_hidden_part_is_indistinguishable_from_a_removed_one(part_id):
    hidden, removed = (
        resolve_public_body(DRAGON, DRAGON.name, Correction(parts={part_id: settings}))
        for settings in (PartSettings(secret=True, name="Secret", hp=5), PartSettings(removed=True))
    )
    assert hidden == removed


@pytest.mark.parametrize(
    ("name", "wound", "part_id"),
    [
        ("hit-locations", "eye-destroyed", "front-left-leg"),
        ("hit-locations", "wing-hurt", "head"),
        ("limb-hp", "eye-lost", "head"),
    ],
)
def test_wound_of_another_kind_of_part_is_refused(name, wound, part_id):
    with pytest.raises(RefusedError, match="does not fit"):
        resolve(rulebook(name), Infliction(build_dragon(), wound, part_id))


def test_negative_duration_is_refused():
    with pytest.raises(DataError, match="negative"):
        resolve(rulebook("hit-locations"), Infliction(build_dragon(), "stunned", duration="-3 rounds"))
    with pytest.raises(DataError, match="at least 1"):
        check_answer(Roll("duration", "", "1d4"), Rolled(-3))


@pytest.mark.parametrize("name", ["hit-locations", "balanced", "limb-hp", "limb-percent"])
def test_trigger_strikes_a_part_that_only_the_gm_gave_rules(name):
    rules = rulebook(name).with_options({"wound_on_critical": True})
    dragon = build_dragon(horn=PartSettings(hp=20, wounds=("severed",)))
    for expected_hp in (8, 0):
        outcome = resolve_attack(rules, dragon, None, 12, critical=True, trigger_part="horn")
        dragon = dragon.after(outcome.impact)
        assert get_part_hp(rules, dragon, "horn") == expected_hp
    assert (dragon.stats.hp, dragon.effect_summary.destroyed_part_ids) == (176, ["horn"])

    target = build_dragon(horn=PartSettings(hp=20))
    shot, aims = Shot(HERO, target, Weapon.of("12"), hit=True, critical=True), rules.aims(target)
    struck_parts = [
        resolve(rules, shot, Roller(Random(1), {"location": [face]})).outcome.part
        for face in range(1, len(aims) + 1)
    ]
    assert struck_parts == [aim.part for aim in aims]


@pytest.mark.parametrize(("damage", "expected"), [(9, []), (10, ["horn"])])
def test_trigger_breaks_a_part_without_hp_only_at_its_threshold(damage, expected):
    rules = rulebook().with_options({"wound_on_critical": True})
    dragon = build_dragon(horn=PartSettings(damage_threshold=10))
    outcome = resolve_attack(rules, dragon, None, damage, critical=True, trigger_part="horn")
    assert dragon.after(outcome.impact).effect_summary.impaired_part_ids == expected

"""Exact odds, compared with independent icepool models and with Monte Carlo sampling."""

from collections import Counter
from random import Random

import pytest
from icepool import d20
from msgspec.structs import asdict, replace

import called_shots as cs
from called_shots.house_rules import apply_house_rules, parse_house_file
from called_shots.lab.findings import estimate_proportion
from called_shots.odds import odds
from called_shots.rulebooks import RULEBOOK_CLASSES
from tests.unit.rules import odds_models
from tests.unit.rules.odds_models import ADVANTAGE_D20, ATTACK_BONUS, DISADVANTAGE_D20, Foe

HERO = cs.Creature.of(cs.Stats(hp=30, name="Hero"))
LOCATIONS = ("head", "eye", "ear", "neck", "chest", "heart", "vitals", "arm", "hand", "leg")
for_each_foe = pytest.mark.parametrize(
    "foe", [Foe(), Foe(hp=14), Foe(hp=30, resists=True)], ids=["troll", "frail", "resists"]
)


def build_shot(foe, damage="2d6+4", bonus=ATTACK_BONUS, stats=None, **fields):
    saves = {"str": foe.strength, "dex": foe.dexterity, "con": foe.constitution}
    resistances = ("slashing",) if foe.resists else ()
    target_stats = cs.Stats(
        foe.hp, "Foe", "humanoid", ac=foe.ac, saves=saves, resistances=resistances, **stats or {}
    )
    return cs.Shot(HERO, cs.Creature.of(target_stats), cs.Weapon.of(damage, "slashing", bonus), **fields)


def compute_rows(rules, shot, **options):
    """Return the odds by the last segment of the part id. The first part wins, so `arm` is the left arm."""
    table = odds((cs.rulebook(rules) if isinstance(rules, str) else rules).with_options(options), shot)
    return {row.part.rpartition("-")[2]: row for row in (table.plain, *reversed(table.parts))}


def wound_target(rules, shot, part, **faces):
    """Return `shot` with a target that carries the wounds of an earlier hit on `part`."""
    earlier_shot = replace(shot, part=part, id="first")
    outcome = cs.resolve(cs.rulebook(rules), earlier_shot, cs.Roller(Random(0), faces)).outcome
    return replace(shot, target=replace(shot.target, wounds=tuple(outcome.impact.inflicted)))


def assert_matches_model(row, results, foe):
    expected = odds_models.compute_chances(results, foe)
    assert {name: asdict(row)[name] for name in expected} == pytest.approx(expected, abs=1e-11), row.part


@for_each_foe
@pytest.mark.parametrize("options", [{}, {"save_negates": True}, {"fallback": True}], ids=str)
def test_hit_locations_matches_model(foe, options):
    rows = compute_rows("hit-locations", build_shot(foe), **options)
    assert_matches_model(rows["plain"], odds_models.model_plain_attack(foe), foe)
    for kind in LOCATIONS:
        assert_matches_model(rows[kind], odds_models.model_hit_locations(foe, kind, **options), foe)


def test_advantage_cancels_aim_disadvantage_and_prior_disadvantage_voids_the_aim():
    foe = Foe()
    rows = compute_rows("hit-locations", build_shot(foe, advantage=True))
    assert_matches_model(rows["plain"], odds_models.model_plain_attack(foe, ADVANTAGE_D20), foe)
    assert_matches_model(rows["heart"], odds_models.model_hit_locations(foe, "heart", d20), foe)
    assert_matches_model(
        compute_rows("hit-locations", build_shot(foe, disadvantage=True))["head"],
        odds_models.model_plain_attack(foe, DISADVANTAGE_D20),
        foe,
    )


def test_feat_odds_match_model():
    foe = Foe()
    shot = replace(build_shot(foe), attacker=cs.rulebook("hit-locations").grant_feat(HERO))
    rows = compute_rows("hit-locations", shot)
    for kind in LOCATIONS:
        assert_matches_model(rows[kind], odds_models.model_hit_locations(foe, kind, feat=True), foe)


def test_stunned_target_grants_advantage_and_fails_dexterity_saves():
    foe = Foe()
    rows = compute_rows(
        "hit-locations", wound_target("hit-locations", build_shot(foe), "head", attack=[15, 15])
    )
    for kind in LOCATIONS:
        assert_matches_model(
            rows[kind], odds_models.model_hit_locations(foe, kind, d20, auto_fails_saves=True), foe
        )


def test_house_rule_odds_match_model():
    text = 'extends = "hit-locations"\n[options]\nsave_negates = true\n[parts.head]\nac = 5\n'
    rules, foe = apply_house_rules((parse_house_file(text, "gritty.toml", "gritty"),)), Foe()
    assert_matches_model(
        compute_rows(rules, build_shot(foe))["head"],
        odds_models.model_hit_locations(foe, "head", save_negates=True, ac_bonus=5),
        foe,
    )


@for_each_foe
def test_freeform_matches_model(foe):
    rows = compute_rows("freeform", build_shot(foe))
    assert_matches_model(rows["trip"], odds_models.model_freeform(foe, 4, foe.strength), foe)
    assert_matches_model(rows["distract"], odds_models.model_freeform(foe, 2, 0), foe)
    variant_rows = compute_rows("freeform", build_shot(foe), variant="disadvantage", dc_base=8)
    assert_matches_model(
        variant_rows["slow"],
        odds_models.model_freeform(foe, 0, foe.constitution, DISADVANTAGE_D20, dc_base=8),
        foe,
    )


def test_odds_use_the_default_defender_choice_and_omit_refused_shots():
    trip = compute_rows("freeform", build_shot(Foe()), variant="defenders-choice")["trip"]
    assert (trip.hit, trip.wound, trip.damage) == pytest.approx((0.65, 0.65, 0))
    assert list(compute_rows("freeform", build_shot(Foe(), disadvantage=True), variant="disadvantage")) == [
        "plain"
    ]


@for_each_foe
def test_limb_hp_matches_model(foe):
    rows = compute_rows("limb-hp", build_shot(foe))
    variant_rows = compute_rows(
        "limb-hp", build_shot(foe), tiers_by_margin=True, crit_severs=False, large_part_ac=2
    )
    for kind in ("head", "torso", "arm", "hand", "leg"):
        assert_matches_model(rows[kind], odds_models.model_limb_hp(foe, kind), foe)
        assert_matches_model(
            variant_rows[kind],
            odds_models.model_limb_hp(foe, kind, by_margin=True, crit_severs=False, large_ac=2),
            foe,
        )


def test_odds_use_the_remaining_hp_of_a_damaged_limb():
    shot = wound_target("limb-hp", build_shot(Foe()), "left-arm", attack=[15], damage=[2, 3])
    assert_matches_model(
        compute_rows("limb-hp", shot)["arm"], odds_models.model_limb_hp(Foe(), "arm", pool_hp=11), Foe()
    )


def test_fumble_does_not_count_as_a_wound():
    assert compute_rows("limb-hp", build_shot(Foe()), fumbles=True)["leg"].wound == pytest.approx(0.65)


@for_each_foe
def test_limb_percent_matches_model(foe):
    rows = compute_rows("limb-percent", build_shot(foe))
    for kind in ("head", "torso", "arm", "foot"):
        assert_matches_model(rows[kind], odds_models.model_limb_percent(foe, kind), foe)
    helmet_rows = compute_rows("limb-percent", build_shot(foe, stats={"covered": ("helmet",)}), coverage=True)
    assert_matches_model(helmet_rows["head"], odds_models.model_limb_percent(foe, "head", covered=True), foe)


@for_each_foe
@pytest.mark.parametrize("armour", [0, 5])
def test_wound_tables_matches_model(foe, armour):
    rows = compute_rows("wound-tables", build_shot(foe, stats={"armour": armour}))
    assert list(rows) == ["plain"]
    assert_matches_model(rows["plain"], odds_models.model_wound_tables(foe, armour), foe)


@pytest.mark.parametrize(("bonus", "open_ended"), [(7, False), (22, False), (14, True)])
def test_opposed_2d6_matches_model(bonus, open_ended):
    foe = Foe()
    rows = compute_rows(
        "opposed-2d6", build_shot(foe, bonus=bonus, stats={"endurance": 9}), open_dice=open_ended
    )
    for kind in ("head", "torso", "arm"):
        assert_matches_model(rows[kind], odds_models.model_opposed_2d6(foe, kind, bonus, 9, open_ended), foe)


def test_resistances_apply_per_damage_type():
    shot = build_shot(
        Foe(resists=True),
        "1d2+2[fire]+3[cold]",
        stats={"vulnerabilities": ("fire",), "immunities": ("cold",)},
    )
    assert compute_rows("hit-locations", shot)["plain"].damage == pytest.approx(
        0.6 * (0.5 + 4) + 0.05 * (1.25 + 4)
    )


def test_temporary_hp_counts_as_damage_and_prevents_a_kill():
    plain = compute_rows("hit-locations", build_shot(Foe(hp=3), "5", stats={"temp_hp": 3}))["plain"]
    assert (plain.damage, plain.kill) == pytest.approx((0.65 * 5, 0))


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_sampled_outcomes_converge_on_exact_odds(rulebook_id):
    rules, sample_count = cs.rulebook(rulebook_id), 6000
    shot = build_shot(Foe(hp=16), "2d6r<=2+1d4x[fire]", 12, {"holding": (cs.Held("club"),)})
    table, roller = odds(rules, shot), cs.Roller(Random(1))
    for row in (table.plain, *table.parts[::3]):
        aimed_shot = replace(shot, part=None if row is table.plain else row.part)
        hit_count, hp_loss, wound_counts = 0, 0, Counter()
        for _ in range(sample_count):
            outcome = cs.resolve(rules, aimed_shot, roller).outcome
            hit_count += outcome.hit
            hp_loss += shot.target.stats.hp - shot.target.after(outcome.impact).stats.hp
            wound_counts.update({wound.name for wound in outcome.impact.inflicted})
        for chance, occurrence_count in [
            (row.hit, hit_count),
            *((chance, wound_counts[name]) for name, chance in row.wounds.items()),
        ]:
            interval = estimate_proportion(occurrence_count, sample_count)
            assert abs(chance - interval.mean) < interval.high - interval.low  # about four standard errors
        assert hp_loss / sample_count == pytest.approx(row.damage, abs=0.3)


@pytest.mark.parametrize("damage", ["200d1000", "1d1000x>10"])
def test_oversized_formula_raises_an_error_naming_the_step_limit(damage):
    with pytest.raises(cs.TooLargeError, match="5,000,000 steps"):
        odds(cs.rulebook(), build_shot(Foe(), damage))

"""Monte Carlo duels: aim strategies, seeding, confidence intervals and size limits."""

from random import Random

import pytest
from msgspec.structs import replace

import called_shots as cs
from called_shots import lab
from called_shots.lab.aim_strategies import AimStrategy
from called_shots.lab.duel import MAX_ROUNDS, DuelSimulator
from called_shots.lab.findings import estimate_proportion
from called_shots.rulebooks import RULEBOOK_CLASSES


def build_fighter(damage, hp=10, bonus=100, aim="never", **stats):
    creature = cs.Creature.of(cs.Stats(hp, "Duellist", "humanoid", **{"ac": 10} | stats))
    return lab.Fighter(creature, cs.Weapon.of(damage, "slashing", bonus), 1, aim)


def simulate_duels(rulebook_id, hero, foe, duels=200, **options):
    return lab.simulate([lab.Scenario(cs.rulebook(rulebook_id), hero, foe, options)], duels, seed=1)[0]


def test_duel_estimates_contain_the_analytic_values():
    """Every hit is lethal, so the round count is geometric and the first hit decides the winner."""
    findings = simulate_duels(
        "hit-locations", build_fighter("10", bonus=-1), build_fighter("10", bonus=-6), duels=4000
    )
    hero_hit_chance, foe_hit_chance = 0.5, 0.25
    end_chance = 1 - (1 - hero_hit_chance) * (1 - foe_hit_chance)
    assert findings.rounds.low < 1 / end_chance < findings.rounds.high
    assert (
        findings.hero_wins.low
        < hero_hit_chance * (1 - foe_hit_chance / 2) / end_chance
        < findings.hero_wins.high
    )


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_seed_determines_findings_independently_of_other_scenarios(rulebook_id):
    scenario = lab.Scenario(
        cs.rulebook(rulebook_id), replace(lab.HERO, aim="best"), replace(lab.VETERAN, aim="arm")
    )
    other_scenario = lab.Scenario(cs.rulebook(), lab.HERO, lab.VETERAN)
    solo_findings = lab.simulate([scenario], 20, seed=5)
    assert (
        lab.simulate([other_scenario, scenario], 20, seed=5)[1:]
        == solo_findings
        != lab.simulate([scenario], 20, seed=6)
    )


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_cached_best_aim_equals_the_uncached_one(rulebook_id):
    rules, hero = cs.rulebook(rulebook_id), replace(lab.HERO, aim="best")
    foe = replace(lab.VETERAN, weapon=cs.Weapon.of("4d10", bonus=9))
    cached_strategy, random = AimStrategy(rules, hero, foe), Random(1)
    for _ in range(4):
        target = foe.creature
        for index in range(10):
            shot = cs.Shot(hero.creature, target, hero.weapon, id=str(index))
            assert cached_strategy.select_part(shot) == AimStrategy(rules, hero, foe).select_part(shot)
            part_id = random.choice([aim.part.id for aim in rules.aims(target)] or [None])
            outcome = cs.resolve(rules, replace(shot, part=part_id, hit=True), cs.Roller(random)).outcome
            target = replace(target.after(outcome.impact), stats=target.stats)


def test_stunned_fighter_skips_turns_until_the_stun_expires():
    simulator = DuelSimulator(cs.rulebook(), build_fighter("1", hp=99, aim="head"), build_fighter("1", hp=40))
    hp_losses = [99 - simulator.run_duel(Random(seed)).hero.stats.hp for seed in range(20)]
    assert 1 < sum(hp_losses) / 20 < 8


def test_bleeding_reduces_the_round_count():
    hero, foe = build_fighter("6", hp=500), build_fighter("0", hp=120)
    assert (
        simulate_duels("wound-tables", hero, foe).rounds.high
        < 0.7 * simulate_duels("hit-locations", hero, foe).rounds.low
    )


def test_fighter_with_no_functional_hand_cannot_attack():
    simulator = DuelSimulator(
        cs.rulebook("limb-hp"), build_fighter("20", hp=99, aim="arm"), build_fighter("1", hp=600)
    )
    assert simulator.run_duel(Random(1)).hero.stats.hp > 94


def test_maiming_and_death_are_counted_separately_from_losses():
    hero, foe = build_fighter("0", hp=50), build_fighter("20", aim="arm")
    plain, maiming, dying = (
        simulate_duels(rulebook_id, hero, foe) for rulebook_id in ("freeform", "limb-hp", "wound-tables")
    )
    assert (plain.hero_wins.mean, plain.hero_maimed.mean, plain.hero_killed.mean) == (0, 0, 0)
    assert (maiming.hero_maimed.mean, maiming.hero_killed.mean) == (1, 0)
    assert dying.hero_killed.mean > 0.9
    assert simulate_duels("limb-hp", hero, foe, lasting_maiming=False).hero_maimed.mean == 0


def test_dominant_aim_is_reported():
    hero, foe = build_fighter("1d8", hp=60, bonus=10, aim="best"), build_fighter("4d10", hp=20, bonus=10)
    assert next(iter(simulate_duels("hit-locations", hero, foe).picks)) == "head"
    harmless_foe = build_fighter("0", hp=6, condition_immunities=("prone",))
    assert simulate_duels("limb-hp", replace(hero, weapon=cs.Weapon.of("3")), harmless_foe).always == "leg"


def test_stalemate_ends_at_max_rounds():
    findings = simulate_duels("hit-locations", build_fighter("0"), build_fighter("0"), duels=10)
    assert (findings.rounds.mean, findings.unfinished) == (MAX_ROUNDS, 1)


def test_limits_admit_each_default_run_of_release_0_1():
    """`balanced` has the options of `hit-locations`, so it at most doubles the 24 rows and 200,000 duels."""
    lab.validate_size(48, 400_000 // 48)
    lab.validate_size(7, 200_000 // 6)
    with pytest.raises(cs.RulesError, match="1 to 48 trials"):
        lab.validate_size(49, 10)


def test_zero_count_has_a_positive_upper_bound():
    assert estimate_proportion(0, 100) == lab.Estimate(0, 0, pytest.approx(0.03699, abs=1e-5))


@pytest.mark.parametrize(
    ("hero", "duels", "expected_error"),
    [
        (build_fighter("1"), 400_001, "400,000 duels"),
        (build_fighter("1"), 1, "at least 10"),
        (replace(build_fighter("0"), attacks=10), 100_000, "20,000,000 attacks"),
        (replace(build_fighter("1"), attacks=11), 10, "1 to 10 attacks"),
        (build_fighter("1", aim="haed"), 10, "Did you mean 'head'"),
        (build_fighter("1", hp=0), 10, "down before"),
    ],
)
def test_invalid_simulation_is_rejected(hero, duels, expected_error):
    with pytest.raises(cs.RulesError, match=expected_error):
        simulate_duels("hit-locations", hero, build_fighter("0"), duels)

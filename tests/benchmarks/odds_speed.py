"""Time to compute an odds table, against icepool. Runs standalone or through `run.py`."""

import json
import sys
from math import isclose
from time import perf_counter, process_time
from typing import Any

import icepool

import called_shots as cs
from called_shots.dice import parse_formula
from called_shots.odds import odds

# Use CPU time, since under load wall time favours the faster implementation. On Windows it is too coarse.
CLOCK = perf_counter if sys.platform == "win32" else process_time
FORMULAS = {"2d6+4": (((2, 6),), 4), "8d6+2d8+5": (((8, 6), (2, 8)), 5)}
BONUS, AC, HP = 7, 15, 84
SAVES = {"str": 4, "dex": 1, "con": 5}
# The AC bonus and the save bonus of each of the ten locations of `hit-locations`.
LOCATIONS = {
    "head": (2, 5), "left-eye": (4, 1), "left-ear": (4, 5), "neck": (2, 5), "chest": (0, 5),
    "heart": (4, 5), "vitals": (2, 5), "left-arm": (2, 5), "left-hand": (2, 1), "left-leg": (2, 4),
}  # fmt: skip
LASTING_WOUND_PARTS = ("left-eye", "left-ear", "left-arm", "left-hand", "left-leg")

OddsTable = dict[str, tuple[float, ...]]
"""By part id: the probabilities of a hit, a wound, a severe wound and a kill, and the mean damage."""


def run_benchmark(quick: bool) -> dict[str, Any]:
    """Return times in milliseconds and the ratio of icepool's time to ours (higher is better)."""
    by_formula = {}
    for formula in FORMULAS:
        _assert_tables_equal(_compute_with_rules(formula), _compute_with_icepool(formula))
        our_ms, icepool_ms = _measure_minimum_times(formula, rounds=15 if quick else 100)
        by_formula[formula] = {
            "ratio": round(icepool_ms / our_ms, 2),
            "ms": round(our_ms, 2),
            "icepool_ms": round(icepool_ms, 2),
        }
    worst = min(by_formula.values(), key=lambda metrics: metrics["ratio"])
    return {
        "odds_vs_icepool": worst["ratio"],
        "odds_ms": worst["ms"],
        "odds_icepool_ms": worst["icepool_ms"],
        "odds_by_formula": by_formula,
    }


def _compute_with_rules(formula: str) -> OddsTable:
    """Compute the table with `odds`, which also computes an unaimed attack and per-wound probabilities."""
    parse_formula.cache_clear()
    hero = cs.Creature.of(cs.Stats(hp=30, name="Hero"))
    troll = cs.Creature.of(cs.Stats(hp=HP, name="Troll", type="giant", ac=AC, saves=SAVES))
    table = odds(cs.rulebook(), cs.Shot(hero, troll, cs.Weapon.of(formula, "slashing", BONUS)), LOCATIONS)
    return {row.part: (row.hit, row.wound, row.severe, row.kill, row.damage) for row in table.parts}


def _compute_with_icepool(formula: str) -> OddsTable:
    """Compute the table with tuned icepool code, which builds each die once and skips unused saves."""

    def build_die(sides: int) -> icepool.Die:
        return icepool.Die(range(1, sides + 1))  # `icepool.d` would cache sums between runs

    terms, damage_bonus = FORMULAS[formula]
    d20, dice = build_die(20), sum(count @ build_die(sides) for count, sides in terms)
    attack_die, normal, critical = d20.lowest(2), dice + damage_bonus, dice + dice + damage_bonus
    table = {}
    for part, (ac_bonus, save_bonus) in LOCATIONS.items():
        hit_kind = attack_die.map(_build_hit_classifier(AC + ac_bonus))
        on_hit, on_critical = critical if part == "neck" else normal, critical
        hit, crit = hit_kind.probability(1), hit_kind.probability(2)
        wound, severe = hit + crit, 0
        if part in ("chest", "left-arm"):
            wound = hit * (d20 + save_bonus < normal).probability(True) + crit * (
                d20 + save_bonus < critical
            ).probability(True)
        if part in LASTING_WOUND_PARTS:
            severe = crit * (d20 + save_bonus < critical).probability(True)
        if part == "heart":
            wound = severe = crit
            on_critical = icepool.map(_compute_heart_damage, critical * 2, d20 + save_bonus)
        hp_loss = hit_kind.map({1: on_hit, 2: on_critical}).clip(max_outcome=HP)
        table[part] = tuple(map(float, (hit + crit, wound, severe, hp_loss.probability(HP), hp_loss.mean())))
    return table


def _build_hit_classifier(ac: int):
    return lambda natural: 2 if natural == 20 else int(natural != 1 and natural + BONUS >= ac)


def _compute_heart_damage(damage: int, save: int) -> int:
    return damage + HP // 2 if save < damage else damage


def _assert_tables_equal(actual: OddsTable, expected: OddsTable) -> None:
    for part, expected_row in expected.items():
        pairs = zip(actual[part], expected_row, strict=True)
        assert all(isclose(*pair, abs_tol=1e-9) for pair in pairs), (part, actual[part], expected_row)


def _measure_minimum_times(formula: str, rounds: int) -> list[float]:
    """Alternate both implementations. Return the minimum milliseconds of each, to exclude noise."""
    best = [float("inf")] * 2
    for _ in range(rounds):
        for index, implementation in enumerate((_compute_with_rules, _compute_with_icepool)):
            start = CLOCK()
            implementation(formula)
            best[index] = min(best[index], (CLOCK() - start) * 1000)
    return best


if __name__ == "__main__":
    print(json.dumps(run_benchmark(quick="--quick" in sys.argv), indent=2))

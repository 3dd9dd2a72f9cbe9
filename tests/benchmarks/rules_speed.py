"""Time to roll dice and resolve a shot, against the `d20` package. Runs standalone or through `run.py`."""

import json
import sys
from collections.abc import Callable
from random import Random
from statistics import fmean
from time import perf_counter
from typing import Any

import d20
from msgspec.structs import replace

import called_shots as cs
from called_shots.dice import fair_die, roll
from called_shots.rulebooks import RULEBOOK_CLASSES

# Formulas with the same meaning in both notations.
FORMULAS = (
    "1d20+7",
    "2d20kl1+7",
    "2d20kh1+5",
    "1d8+4",
    "2d6+4",
    "8d6",
    "4d6kh3",
    "8d6+2d8+5",
    "1d4",
    "1d100",
)
WEAPONS = (("1d8+4", "slashing"), ("2d6+4", "bludgeoning"), ("1d4+3", "piercing"), ("3d10+6", "slashing"))
SWORD = (cs.Held("sword"),)
TARGETS = (
    cs.Stats(hp=11, name="Guard", ac=16, saves={"str": 1, "dex": 1, "con": 1}, holding=SWORD),
    cs.Stats(hp=84, name="Troll", type="giant", size="lg", ac=15, saves={"str": 4, "con": 5}),
    cs.Stats(hp=37, name="Dire Wolf", type="beast", size="lg", ac=14, speed=50, resistances=("piercing",)),
    cs.Stats(hp=178, name="Young Red Dragon", type="dragon", size="lg", ac=18, speed=40, fly=80),
)
TURN_ORDER = tuple(cs.Slot(name, name) for name in ("hero", "target"))
FIGHT_COUNT = 100


def run_benchmark(quick: bool) -> dict[str, Any]:
    """Return times in microseconds and the ratios of d20's time to ours (higher is better)."""
    rounds = 25 if quick else 100
    random = Random()
    die = fair_die(random)
    formulas = list(FORMULAS) * 100
    our_us, d20_us = _measure_mean_times(
        rounds,
        (lambda formula: roll(formula, die).total, formulas.copy),
        (lambda formula: d20.roll(formula).total, formulas.copy),
        random=random,
    )
    shots = {name: _measure_shot_times(cs.rulebook(name), rounds) for name in RULEBOOK_CLASSES}
    slowest = min(shots, key=lambda name: shots[name]["ratio"])
    return {
        "dice_vs_d20": round(d20_us / our_us, 2),
        "dice_us": round(our_us, 2),
        "dice_d20_us": round(d20_us, 2),
        "shot_vs_d20": shots[slowest]["ratio"],
        "shot_slowest_rulebook": slowest,
        "shot_us": shots[slowest]["us"],
        "shot_d20_us": shots[slowest]["d20_us"],
        "shot_by_rulebook": shots,
    }


def _measure_shot_times(book: cs.Rulebook, rounds: int) -> dict[str, float]:
    shots, random = _build_shots(book), Random()
    roller = cs.Roller(random)

    def resolve_hit(shot: cs.Shot) -> bool:
        return bool(cs.resolve(book, shot, roller).outcome.hit)

    def copy_shots() -> list[cs.Shot]:
        """Copy each target to drop its cached wound effects, as in real use, where each hit has a new one."""
        return [replace(shot, target=replace(shot.target)) for shot in shots]

    def roll_with_d20(formulas: tuple[str, str, str]) -> int:
        attack, damage, save = formulas
        return int(d20.roll(attack).total + d20.roll(damage).total + d20.roll(save).total)

    formulas = [(f"1d20+{shot.weapon.bonus}", shot.weapon.damage[0].formula, "1d20+2") for shot in shots]
    our_us, d20_us = _measure_mean_times(
        rounds, (resolve_hit, copy_shots), (roll_with_d20, formulas.copy), random=random
    )
    return {"ratio": round(d20_us / our_us, 2), "us": round(our_us, 1), "d20_us": round(d20_us, 1)}


def _build_shots(book: cs.Rulebook) -> list[cs.Shot]:
    """Build three shots per target at random parts. Wounds accumulate, so most targets have some."""
    random = Random(0)
    hero = cs.Creature.of(cs.Stats(hp=40, name="Hero"), "hero")
    shots = []
    for _ in range(FIGHT_COUNT):
        target = cs.Creature.of(random.choice(TARGETS), "target")
        for index in range(3):
            part = random.choice([aim.part.id for aim in book.aims(target)] or [None])
            weapon = cs.Weapon.of(*random.choice(WEAPONS), bonus=random.choice([5, 7, 11, 17]))
            shots.append(cs.Shot(hero, target, weapon, part, now=cs.Now(0, TURN_ORDER), id=str(index)))
            target = target.after(cs.resolve(book, shots[-1], cs.Roller(random)).outcome.impact)
    return shots


def _measure_mean_times(
    rounds: int, *candidates: tuple[Callable[[Any], object], Callable[[], list[Any]]], random: Random
) -> list[float]:
    """Return each candidate's mean microseconds per call, using the minimum per input to exclude noise.

    A candidate is a function and a factory of its inputs. `random` is reseeded in each round, so our dice
    repeat. Calls with a falsy result are excluded, because a miss is cheaper than a hit.
    """
    minimum_times: list[dict[int, float]] = [{} for _ in candidates]
    for _ in range(rounds):
        random.seed(1)
        for times, (function, build_inputs) in zip(minimum_times, candidates, strict=True):
            for index, argument in enumerate(build_inputs()):
                start = perf_counter()
                if function(argument):
                    elapsed = perf_counter() - start
                    times[index] = min(elapsed, times.get(index, elapsed))
    return [fmean(times.values()) * 1e6 for times in minimum_times]


if __name__ == "__main__":
    print(json.dumps(run_benchmark(quick="--quick" in sys.argv), indent=2))

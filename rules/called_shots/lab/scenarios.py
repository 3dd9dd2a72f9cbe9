"""Runs repeated duels for each of several scenarios."""

from collections.abc import Callable, Sequence
from random import Random

from called_shots.errors import DataError, TooLargeError, format_suggestion
from called_shots.lab.duel import DuelSimulator, is_down
from called_shots.lab.fighters import AIM_BEST, AIM_NEVER, MAX_ATTACKS, Fighter
from called_shots.lab.findings import Findings, ResultAccumulator
from called_shots.model.body import KINDS
from called_shots.rulebooks.base import OptionValue, Rulebook
from called_shots.values import FrozenStruct

MIN_DUELS = 10
MAX_DUELS = 400_000
MAX_SCENARIOS = 48
MAX_TOTAL_ATTACKS = 20_000_000
_PILOT_DUELS = 3


class Scenario(FrozenStruct, frozen=True):
    """A rulebook, its options and two fighters: one column of a comparison."""

    rules: Rulebook
    hero: Fighter
    foe: Fighter
    options: dict[str, OptionValue] = {}


def simulate(
    trials: Sequence[Scenario], duels: int, seed: int, progress: Callable[[int, int], object] | None = None
) -> list[Findings]:
    """Run `duels` duels for each scenario in `trials`, calling `progress(completed, total)` after each.

    Each scenario restarts from `seed`, so its findings are independent of the others. Raises `RulesError` for
    invalid or oversized input.
    """
    validate_size(len(trials), duels)
    _validate_fighters(trials)
    rulebooks = [scenario.rules.with_options(scenario.options) for scenario in trials]
    simulators = [
        DuelSimulator(rules, scenario.hero, scenario.foe)
        for rules, scenario in zip(rulebooks, trials, strict=True)
    ]
    _validate_attack_count(simulators, duels)
    findings = []
    for index, (scenario, rules, simulator) in enumerate(zip(trials, rulebooks, simulators, strict=True)):
        random, accumulator, aim_counts = (
            Random(seed),
            ResultAccumulator(),
            simulator.strategies[0].aim_counts,
        )
        aim_counts.clear()
        for completed in range(1, duels + 1):
            accumulator.add_result(simulator.run_duel(random))
            if progress:
                progress(index * duels + completed, len(trials) * duels)
        options = {name: getattr(rules.options, name) for name in scenario.options}
        findings.append(accumulator.build_findings(rules, options, scenario.hero.aim, aim_counts))
    return findings


def validate_size(scenario_count: int, duel_count: int) -> None:
    """Raise `RulesError` if `scenario_count` or `duel_count` is out of range."""
    if duel_count < MIN_DUELS:
        raise DataError(f"It takes at least {MIN_DUELS} duels to say anything.", "duels")
    if not 1 <= scenario_count <= MAX_SCENARIOS:
        raise TooLargeError(
            f"A run may compare 1 to {MAX_SCENARIOS} trials; this has {scenario_count}.", "trials"
        )
    if scenario_count * duel_count > MAX_DUELS:
        raise TooLargeError(
            f"A run may have {MAX_DUELS:,} duels in all; this has {scenario_count * duel_count:,}.", "duels"
        )


def _validate_attack_count(simulators: list[DuelSimulator], duel_count: int) -> None:
    """Estimate the total attacks from pilot duels, and raise `TooLargeError` above the limit.

    The pilot duels also raise any data error before the long run starts.
    """
    estimated_attacks, random = 0, Random(0)
    for simulator in simulators * _PILOT_DUELS:
        estimated_attacks += simulator.run_duel(random).attacks * duel_count // _PILOT_DUELS
        if estimated_attacks > MAX_TOTAL_ATTACKS:
            raise TooLargeError(
                f"A run may have {MAX_TOTAL_ATTACKS:,} attacks in all, and these fights are too long. "
                "Ask for fewer duels.",
                "duels",
            )


def _validate_fighters(scenarios: Sequence[Scenario]) -> None:
    """Raise `DataError` for an invalid fighter.

    An aim must be valid in at least one scenario. In the others, the attack is unaimed.
    """
    sides = [
        (scenario.rules, *pair)
        for scenario in scenarios
        for pair in ((scenario.hero, scenario.foe), (scenario.foe, scenario.hero))
    ]
    valid_aims = dict.fromkeys((AIM_NEVER, AIM_BEST))
    for rules, _, opponent in sides:
        target = opponent.creature
        valid_aims |= dict.fromkeys(kind for kind in KINDS if target.get_parts(kind))
        valid_aims |= dict.fromkeys(aim.part.id for aim in rules.aims(target))
    for _, fighter, _ in sides:
        name = fighter.creature.stats.name
        if fighter.aim not in valid_aims:
            raise DataError(
                f"{name} cannot aim at {fighter.aim!r}. {format_suggestion(fighter.aim, valid_aims)}", "aim"
            )
        if not 1 <= fighter.attacks <= MAX_ATTACKS:
            raise DataError(f"{name} may have 1 to {MAX_ATTACKS} attacks in a turn.", "attacks")
        if not fighter.weapon.damage:
            raise DataError(f"The weapon of {name} needs `damage`.", "weapon.damage")
        if is_down(fighter.creature):
            raise DataError(f"{name} is down before the fight begins.", "hp")

"""Builds the odds table for an unaimed attack and each available aim."""

from collections.abc import Collection

from msgspec.structs import replace

from called_shots.actions.aiming import PLAIN
from called_shots.actions.shot import Request, Shot
from called_shots.errors import DataError, RefusedError
from called_shots.model.body import Part
from called_shots.model.creature import MAX_EXHAUSTION, compute_hp_after
from called_shots.model.derived_stats import prevents_actions
from called_shots.model.stats import Stats
from called_shots.model.wound import Wound
from called_shots.odds.budget import Budget
from called_shots.odds.dice import Distribution
from called_shots.odds.enumeration import OutcomeEnumerator
from called_shots.rulebooks.base import Rulebook
from called_shots.values import FrozenStruct


class Chances(FrozenStruct, frozen=True):
    """The odds of one attack. Each probability is from 0 to 1, over all attacks including misses."""

    part: str
    """The value for `Shot.part`, or `plain` for an unaimed attack."""
    name: str
    hit: float
    """Probability of any hit, on the part or not."""
    wound: float
    """Probability of an effect other than damage. Loss of a part's own HP counts as damage."""
    severe: float
    """Probability of a wound that maims, kills or can worsen."""
    stop: float
    """Probability of a wound that prevents actions, such as a stun."""
    kill: float
    """Probability that the target drops to 0 HP or dies."""
    damage: float
    """Mean HP lost to the hit itself, including temporary HP, capped at the target's HP."""
    wounds: dict[str, float]
    """Probability of each wound, by name."""


class Odds(FrozenStruct, frozen=True):
    rules: str
    plain: Chances
    parts: tuple[Chances, ...]
    """In menu order. In `freeform`, these are the presets."""


def odds(rules: Rulebook, shot: Shot, only: Collection[str] | None = None) -> Odds:
    """Return the odds of `shot` unaimed and for each aim, ignoring `shot.part`.

    `only` restricts the aims to the given part ids. Raises `RulesError` for invalid or oversized input.
    """
    if not shot.weapon.damage:
        raise DataError("For its odds, a weapon needs `damage`.", "weapon.damage")
    calculator = OddsCalculator(rules, shot.target.stats)
    plain = calculator.compute_unaimed(shot)
    rows = [
        calculator.compute_aimed(shot, aim.part)
        for aim in rules.aims(shot.target, shot.attacker)
        if only is None or aim.part.id in only
    ]
    return Odds(rules.id, plain, tuple(row for row in rows if row))


class OddsCalculator:
    """Computes the `Chances` of shots at targets that have the defences of `stats`.

    Its shots share computed distributions and one step budget.
    """

    def __init__(self, rules: Rulebook, stats: Stats) -> None:
        self._rules = rules
        self._budget = Budget()
        self._enumerator = OutcomeEnumerator(stats, self._budget)

    def reset_budget(self) -> None:
        self._budget.reset_steps()

    def compute_unaimed(self, shot: Shot) -> Chances:
        name = self._rules.wording.format_message("menu.plain")
        return self._sum_outcomes(replace(shot, part=None, request=None), name)

    def compute_aimed(self, shot: Shot, part: Part) -> Chances | None:
        """Return the odds of `shot` aimed at `part`, or None if the rulebook refuses that aim."""
        request = replace(shot.request or Request(), ray_seen=True)
        try:
            return self._sum_outcomes(
                replace(shot, part=part.id, request=request), self._rules.wording.format_part(part)
            )
        except RefusedError:  # As with disadvantage in one `freeform` variant.
            return None

    def _sum_outcomes(self, shot: Shot, name: str) -> Chances:
        hit = wound = severe = stop = kill = damage = 0.0
        wounds: dict[str, float] = {}
        explorer, exhaustion = self._enumerator.explorer, shot.target.stats.exhaustion
        for outcome in self._enumerator.enumerate_outcomes(self._rules, shot):
            if not outcome.hit:
                continue
            impact, probability = outcome.impacts[0], explorer.probability
            mean_hp_loss, zero_hp_probability = _compute_hp_loss(
                shot.target.stats, explorer.get_distribution(impact.damage), impact.loss
            )
            names, is_severe, stops, kills = _classify_wounds(
                [*map(self._rules.wording.wound, impact.inflicted)]
            )
            dies_of_exhaustion = impact.exhaustion and exhaustion + impact.exhaustion >= MAX_EXHAUSTION
            hit += probability
            wound += probability * bool(names)
            severe += probability * is_severe
            stop += probability * stops
            kill += probability * (1 if kills or dies_of_exhaustion else zero_hp_probability)
            damage += probability * mean_hp_loss
            for wound_name in names:
                wounds[wound_name] = wounds.get(wound_name, 0) + probability
        hit, wound, severe, stop, kill, damage = map(
            _round_significant, (hit, wound, severe, stop, kill, damage)
        )
        wounds = {wound_name: _round_significant(probability) for wound_name, probability in wounds.items()}
        return Chances(shot.part or PLAIN, name, hit, wound, severe, stop, kill, damage, wounds)


def _compute_hp_loss(stats: Stats, damage_distribution: Distribution, loss: int) -> tuple[float, float]:
    """Return the mean HP lost and the probability of reaching 0 HP. `loss` bypasses temporary HP."""
    mean_loss = zero_hp_probability = 0.0
    for damage, probability in damage_distribution.items():
        hp, temp_hp = compute_hp_after(stats.hp, stats.temp_hp, damage, loss)
        mean_loss += probability * (stats.hp + stats.temp_hp - hp - temp_hp)
        zero_hp_probability += 0 if hp else probability
    return mean_loss, zero_hp_probability


def _classify_wounds(inflicted: list[Wound]) -> tuple[list[str], bool, bool, bool]:
    """Return `(names, any severe, any prevents actions, any kills)`. `names` omits pool damage."""
    names: list[str] = []
    severe = stops = kills = False
    for wound in inflicted:
        if not wound.drained and wound.name not in names:
            names.append(wound.name)
        stops = stops or prevents_actions(wound.effects)
        if wound.severe:
            severe, kills = True, kills or wound.kills
    return names, severe, stops, kills


def _round_significant(value: float) -> float:
    """Round `value` to 14 significant digits, so that float error does not make equal odds differ."""
    return value and float(f"{value:.14g}")

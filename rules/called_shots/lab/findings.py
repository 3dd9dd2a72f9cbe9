"""Aggregates duel results into estimates with confidence intervals."""

from collections import Counter
from math import sqrt

from called_shots.lab.duel import DuelResult, is_down, is_killed
from called_shots.rulebooks.base import Rulebook
from called_shots.values import FrozenStruct

Z_SCORE = 1.959964
"""The z-score for 95% confidence."""
DOMINANT_SHARE = 0.9
"""An aim that is best in at least this share of attacks is reported in `Findings.always`."""


class Estimate(FrozenStruct, frozen=True):
    """A mean and its 95% confidence interval."""

    mean: float
    low: float
    high: float


class Findings(FrozenStruct, frozen=True):
    """The results of one scenario. All metrics except `rounds` are proportions from 0 to 1."""

    rules: str
    options: dict[str, bool | int | str]
    """The options that the scenario set."""
    aim: str
    """The hero's aim."""
    duels: int
    rounds: Estimate
    hero_wins: Estimate
    hero_maimed: Estimate
    """Duels that leave the hero with a lasting wound other than death."""
    hero_killed: Estimate
    """Duels that leave the hero dead or dying of a wound. Dropping to 0 HP counts only as a loss."""
    unfinished: float
    """Duels in which both fighters were still up at the round limit."""
    picks: dict[str, float]
    """If the hero's aim is `best`: the share of attacks per aim, in descending order."""
    always: str | None
    """The called shot that was best in at least 90% of attacks, if any."""


class ResultAccumulator:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add_result(self, result: DuelResult) -> None:
        hero, hero_won = result.hero, is_down(result.foe)
        self._counts.update(
            duels=1,
            rounds=result.rounds,
            squares=result.rounds**2,
            wins=hero_won,
            unfinished=not hero_won and not is_down(hero),
            maimed=any(wound.lasting and not wound.kills for wound in hero.wounds),
            killed=is_killed(hero) or any(wound.worsens and wound.worsens.kills for wound in hero.wounds),
        )

    def build_findings(
        self, rules: Rulebook, options: dict[str, bool | int | str], aim: str, aim_counts: Counter[str]
    ) -> Findings:
        counts, duels = self._counts, self._counts["duels"]
        shares = {name: count / aim_counts.total() for name, count in aim_counts.most_common()}
        unaimed_label = rules.wording.format_message("menu.plain")
        return Findings(
            rules.id,
            options,
            aim,
            duels,
            _estimate_mean(counts["rounds"], counts["squares"], duels),
            estimate_proportion(counts["wins"], duels),
            estimate_proportion(counts["maimed"], duels),
            estimate_proportion(counts["killed"], duels),
            counts["unfinished"] / duels,
            shares,
            next(
                (name for name, share in shares.items() if share >= DOMINANT_SHARE and name != unaimed_label),
                None,
            ),
        )


def estimate_proportion(count: int, total: int) -> Estimate:
    """Return `count / total` with a Wilson score interval, which remains valid near 0 and 1."""
    share, adjustment = count / total, Z_SCORE * Z_SCORE / total
    centre = (share + adjustment / 2) / (1 + adjustment)
    margin = Z_SCORE * sqrt(share * (1 - share) / total + adjustment / total / 4) / (1 + adjustment)
    return Estimate(share, centre - margin if count else 0, centre + margin if count < total else 1)


def _estimate_mean(total: int, sum_of_squares: int, count: int) -> Estimate:
    mean = total / count
    margin = Z_SCORE * sqrt((sum_of_squares * count - total * total) / (count - 1)) / count
    return Estimate(mean, mean - margin, mean + margin)

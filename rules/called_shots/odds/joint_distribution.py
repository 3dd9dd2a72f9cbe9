"""Joint distributions of rolls, stored as a table with one row per combination of values."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import compress, repeat
from operator import not_

from called_shots.odds.budget import Budget
from called_shots.odds.dice import Distribution


class RandomVariable:
    """One roll, independent of all others."""

    __slots__ = ("prior",)

    def __init__(self, probabilities: Distribution, budget: Budget) -> None:
        self.prior = JointDistribution({self: list(probabilities)}, list(probabilities.values()), budget)
        """The unconditioned distribution."""


Expression = int | RandomVariable | tuple[Callable[[int, int], int], "Expression", "Expression"]


class JointDistribution:
    """An immutable table of weighted rows.

    It memoizes results, because most parts test the same conditions.
    """

    def __init__(
        self, columns: dict[RandomVariable, list[int]], weights: list[float], budget: Budget
    ) -> None:
        self.columns = columns
        self.probability = sum(weights)
        self.splits: dict[Expression, tuple[JointDistribution | None, JointDistribution | None]] = {}
        """Memoized results of `split_rows`."""
        self._weights = weights
        self._budget = budget
        self._joins: dict[JointDistribution, JointDistribution] = {}
        self._distributions: dict[Expression, Distribution] = {}

    def join(self, other: "JointDistribution") -> "JointDistribution":
        """Return the Cartesian product with `other`, which must cover different variables."""
        if other not in self._joins:
            own_weights, other_weights = self._weights, other._weights
            self._budget.spend_steps(len(own_weights) * len(other_weights))
            columns = {variable: column * len(other_weights) for variable, column in self.columns.items()}
            for variable, column in other.columns.items():
                columns[variable] = [value for value in column for _ in own_weights]
            self._joins[other] = JointDistribution(
                columns, [own * weight for weight in other_weights for own in own_weights], self._budget
            )
        return self._joins[other]

    def split_rows(
        self, condition: Expression
    ) -> tuple["JointDistribution | None", "JointDistribution | None"]:
        """Return the rows where `condition` is true and those where it is false. An empty side is None."""
        self._budget.spend_steps(len(self._weights))
        mask = list(self._evaluate_expression(condition))
        if all(mask) or not any(mask):
            self.splits[condition] = (self, None) if mask[0] else (None, self)
        else:
            self.splits[condition] = self._filter_rows(mask), self._filter_rows(list(map(not_, mask)))
        return self.splits[condition]

    def get_distribution(self, expression: Expression) -> Distribution:
        """Return the distribution of `expression`, conditioned on these rows."""
        if expression not in self._distributions:
            self._budget.spend_steps(len(self._weights))
            sums: Distribution = defaultdict(float)
            for value, weight in zip(self._evaluate_expression(expression), self._weights, strict=False):
                sums[value] += weight
            self._distributions[expression] = {
                value: weight / self.probability for value, weight in sums.items()
            }
        return self._distributions[expression]

    def _evaluate_expression(self, expression: Expression) -> Iterable[int]:
        if isinstance(expression, RandomVariable):
            return self.columns[expression]
        if isinstance(expression, tuple):
            operation, left, right = expression
            return map(operation, self._evaluate_expression(left), self._evaluate_expression(right))
        return repeat(expression)

    def _filter_rows(self, mask: list[int]) -> "JointDistribution | None":
        weights = list(compress(self._weights, mask))
        if not any(weights):  # All weights underflowed to 0.
            return None
        columns = {variable: list(compress(column, mask)) for variable, column in self.columns.items()}
        return JointDistribution(columns, weights, self._budget)

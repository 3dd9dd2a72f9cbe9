"""Runs a function once per execution path, using symbolic integers for rolls.

Arithmetic on a symbolic integer builds an expression. If a comparison can be both true and false, the current
run takes one branch and a later run takes the other. Rolls that the rules treat alike share one run, and a
roll that is never compared, such as a duration, adds none.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from called_shots.odds.budget import Budget
from called_shots.odds.dice import Distribution
from called_shots.odds.joint_distribution import Expression, JointDistribution, RandomVariable

T = TypeVar("T")

_STEPS_PER_RUN = 300


class BranchExplorer:
    """Tracks the current run's probability, and the distributions conditioned on its branches."""

    __slots__ = ("_branch_index", "_budget", "_conditioned", "_path", "_pending_paths", "probability")

    def __init__(self, budget: Budget) -> None:
        self._budget = budget

    def explore_paths(self, function: Callable[[], T]) -> Iterator[T]:
        """Yield the result of `function` for each path. The path probabilities sum to 1.

        `function` must be deterministic given the results of its comparisons.
        """
        self._pending_paths: list[list[bool]] = [[]]
        while self._pending_paths:
            self._budget.spend_steps(_STEPS_PER_RUN)
            self._path, self._branch_index, self.probability = self._pending_paths.pop(), 0, 1.0
            self._conditioned: dict[RandomVariable, JointDistribution] = {}
            yield function()

    def create_symbolic_int(self, variable: RandomVariable) -> int:
        """Wrap `variable` for code that expects an `int`. The result is valid in every run."""
        return cast("int", _SymbolicInt(self, variable, (variable,)))

    def get_distribution(self, number: "int | _SymbolicInt") -> Distribution:
        """Return the distribution of `number`, conditioned on the current path."""
        if isinstance(number, _SymbolicInt):
            return self._get_joint_distribution(number.variables).get_distribution(number.expression)
        return {number: 1.0}

    def evaluate_condition(self, condition: Expression, variables: tuple[RandomVariable, ...]) -> bool:
        """Return the value of `condition` on the current path, queuing the other branch if it is possible."""
        joint = (
            self._get_joint_distribution(variables)
            if len(variables) > 1
            else self._conditioned.get(variables[0]) or variables[0].prior
        )
        if_true, if_false = joint.splits.get(condition) or joint.split_rows(condition)
        if if_true is None or if_false is None:
            return if_false is None
        path = self._path
        if self._branch_index == len(path):
            self._pending_paths.append([*path, False])
            path.append(True)
        result = path[self._branch_index]
        self._branch_index += 1
        selected = if_true if result else if_false
        self.probability *= selected.probability / joint.probability
        for variable in selected.columns:
            self._conditioned[variable] = selected
        return result

    def _get_joint_distribution(self, variables: tuple[RandomVariable, ...]) -> JointDistribution:
        conditioned = self._conditioned
        joint = conditioned.get(variables[0]) or variables[0].prior
        for variable in variables:
            if variable not in joint.columns:
                joint = joint.join(conditioned.get(variable) or variable.prior)
        return joint


def _build_arithmetic_method(
    operation: Callable[[int, int], int], reflected: bool = False
) -> Callable[["_SymbolicInt", "int | _SymbolicInt"], "_SymbolicInt"]:
    def method(self: "_SymbolicInt", other: "int | _SymbolicInt") -> "_SymbolicInt":
        variables = self.variables + other.variables if isinstance(other, _SymbolicInt) else self.variables
        own_expression, other_expression = (
            self.expression,
            other.expression if isinstance(other, _SymbolicInt) else other,
        )
        return _SymbolicInt(
            self.explorer,
            (operation, other_expression, own_expression)
            if reflected
            else (operation, own_expression, other_expression),
            variables,
        )

    return method


def _build_comparison_method(
    operation: Callable[[int, int], int],
) -> Callable[["_SymbolicInt", object], bool]:
    def method(self: "_SymbolicInt", other: Any) -> bool:
        if type(other) is _SymbolicInt:
            return self.explorer.evaluate_condition(
                (operation, self.expression, other.expression), self.variables + other.variables
            )
        return self.explorer.evaluate_condition((operation, self.expression, other), self.variables)

    return method


class _SymbolicInt:
    """A symbolic integer.

    It does not subclass `int`, so unsupported operations raise instead of skewing odds.
    """

    __slots__ = ("explorer", "expression", "variables")

    def __init__(
        self, explorer: BranchExplorer, expression: Expression, variables: tuple[RandomVariable, ...]
    ) -> None:
        self.explorer = explorer
        self.expression = expression
        self.variables = variables

    __add__ = __radd__ = _build_arithmetic_method(operator.add)
    __mul__ = __rmul__ = _build_arithmetic_method(operator.mul)
    __sub__ = _build_arithmetic_method(operator.sub)
    __rsub__ = _build_arithmetic_method(operator.sub, reflected=True)
    __floordiv__ = _build_arithmetic_method(operator.floordiv)
    __lt__ = _build_comparison_method(operator.lt)
    __le__ = _build_comparison_method(operator.le)
    __gt__ = _build_comparison_method(operator.gt)
    __ge__ = _build_comparison_method(operator.ge)
    __eq__ = _build_comparison_method(operator.eq)
    __ne__ = _build_comparison_method(operator.ne)

    def __neg__(self) -> "_SymbolicInt":
        return self * -1

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> int:
        """Return a concrete value, branching once per possible value."""
        return next(value for value in self.explorer.get_distribution(self) if self == value)

    def __hash__(self) -> int:
        return hash(int(self))

    def __str__(self) -> str:
        return str(int(self))

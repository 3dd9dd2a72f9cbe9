"""Enumerates the outcomes of a shot by answering each roll with a symbolic integer."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, TypeVarTuple

from called_shots.actions.shot import Shot
from called_shots.dice import Rolled, parse_formula
from called_shots.model.creature import Creature
from called_shots.model.outcome import Outcome
from called_shots.model.stats import Stats
from called_shots.odds.branching import BranchExplorer
from called_shots.odds.budget import Budget
from called_shots.odds.dice import Distribution, convolve_distributions, distribution, map_distribution
from called_shots.odds.joint_distribution import RandomVariable
from called_shots.resolution import questions as q
from called_shots.resolution.defences import DamageGroup, DefenceCalculator, get_damage_group
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import Rulebook
from called_shots.rulebooks.prepared_parts import resolve_prepared_shot

Args = TypeVarTuple("Args")


class OutcomeEnumerator:
    """Enumerates shots at targets that have the defences of `stats`.

    The shots share random variables, and so reuse computed distributions.
    """

    def __init__(self, stats: Stats, budget: Budget) -> None:
        self._stats = stats
        self.explorer = BranchExplorer(budget)
        self._budget = budget
        self._answers: dict[Hashable, q.Answer] = {}
        self._symbolic_ints: dict[Hashable, int] = {}
        self._distributions: dict[str, Distribution] = {}

    def enumerate_outcomes(self, rules: Rulebook, shot: Shot) -> Iterator[Outcome]:
        """Yield one outcome per execution path of `shot`.

        `explorer` holds that outcome's probability and distributions only until the iterator advances.
        """

        def run_shot() -> Outcome:
            resolver = _SymbolicResolver(self, shot.target)
            resolve_prepared_shot(resolver, rules, shot)
            return resolver.outcome

        return self.explorer.explore_paths(run_shot)

    def answer_question(self, question: q.Question) -> q.Answer:
        """Return a symbolic answer to `question`. A repeated key returns the same random variable."""
        answers = self._answers
        if type(question) is q.Damage:
            self._last_damage_question = question
            return answers.get(question) or answers.setdefault(question, _build_placeholder_damage(question))
        if type(question) is q.Defences:
            damage_key = self._last_damage_question, question.multiplier
            return answers.get(damage_key) or answers.setdefault(
                damage_key,
                q.Figure(self._create_symbolic_int(self._compute_damage_distribution(*damage_key))),
            )
        if type(question) is q.Choice:
            return q.Picked(question.default)
        if type(question) is q.Proposal:
            return question.default
        if type(question) is q.Regeneration:
            return q.Figure(question.usual)
        roll_key = question.key, question.formula
        return answers.get(roll_key) or answers.setdefault(roll_key, self._create_symbolic_roll(*roll_key))

    def evaluate_subprocedure(
        self, procedure: Callable[[Resolver, *Args], int], target: Creature, args: tuple[*Args]
    ) -> int:
        """Reduce all rolls of `procedure` to one random variable, using a nested enumerator."""
        if (procedure, args) not in self._symbolic_ints:
            nested = OutcomeEnumerator(self._stats, self._budget)
            probabilities: Distribution = defaultdict(float)
            for number in nested.explorer.explore_paths(
                lambda: procedure(_SymbolicResolver(nested, target), *args)
            ):
                for value, probability in nested.explorer.get_distribution(number).items():
                    probabilities[value] += nested.explorer.probability * probability
            self._symbolic_ints[procedure, args] = self._create_symbolic_int(probabilities)
        return self._symbolic_ints[procedure, args]

    def _create_symbolic_roll(self, key: str, text: str) -> Rolled:
        formula = parse_formula(text)
        if not formula.dice:
            return Rolled(formula.constant)
        # Saves that differ only in their bonus share one variable.
        if (key, formula.dice_text) not in self._symbolic_ints:
            self._symbolic_ints[key, formula.dice_text] = self._create_symbolic_int(
                self._get_distribution(formula.dice_text)
            )
        # Only attacks read `natural`, and an attack has a single dice term.
        dice = self._symbolic_ints[key, formula.dice_text]
        return Rolled(dice + formula.constant if formula.constant else dice, dice)

    def _compute_damage_distribution(self, damage: q.Damage, multiplier: float) -> Distribution:
        """Return the distribution of the damage dealt after the target's defences."""
        rolled_by_group = self._compute_rolled_distributions(damage)
        calculator = DefenceCalculator(self._stats, rolled_by_group, multiplier)
        # The groups share the flat modifiers, so a state is the total so far and the remaining modifiers.
        states = {(0.0, calculator.initial_modifiers): 1.0}
        for group, rolled in rolled_by_group.items():
            self._budget.spend_steps(len(states) * len(rolled))
            outcomes_by_modifiers = {
                modifiers: [calculator.apply_to_group(group, value, modifiers) for value in rolled]
                for modifiers in {modifiers for _, modifiers in states}
            }
            previous_states, states = states, defaultdict(float)
            for (total, modifiers), probability in previous_states.items():
                outcomes = zip(outcomes_by_modifiers[modifiers], rolled.values(), strict=True)
                for (amount, remaining), roll_probability in outcomes:
                    states[total + amount, remaining] += probability * roll_probability
        dealt: Distribution = defaultdict(float)
        for (total, _), probability in states.items():
            dealt[calculator.apply_threshold(total)] += probability
        return dict(dealt)

    def _compute_rolled_distributions(self, damage: q.Damage) -> dict[DamageGroup, Distribution]:
        rolled_by_group: dict[DamageGroup, Distribution] = {}
        for part in damage.parts:
            formula, group = parse_formula(part.formula), get_damage_group(part)
            dice = self._get_distribution(formula.dice_text or "0")
            rolled = map_distribution(rolled_by_group.get(group, {0: 1.0}), formula.constant.__add__)
            for _ in range(2 if damage.critical else 1):
                rolled = convolve_distributions(rolled, dice, self._budget)
            rolled_by_group[group] = rolled
        return rolled_by_group

    def _create_symbolic_int(self, probabilities: Distribution) -> int:
        return self.explorer.create_symbolic_int(RandomVariable(probabilities, self._budget))

    def _get_distribution(self, formula: str) -> Distribution:
        if formula not in self._distributions:
            self._distributions[formula] = distribution(formula, self._budget)
        return self._distributions[formula]


def _build_placeholder_damage(question: q.Damage) -> q.Blow:
    """Return a damage roll of 0.

    Rules may display rolled damage, but branch only on the `Defences` answer.
    """
    return q.Blow(
        tuple(q.Harm(0, part.type, part.properties) for part in question.parts), critical=question.critical
    )


class _SymbolicResolver(Resolver):
    __slots__ = ("_enumerator",)

    records_steps = False

    def __init__(self, enumerator: OutcomeEnumerator, target: Creature) -> None:
        super().__init__(target, {}, None)
        self._enumerator = enumerator

    def ask(self, question: q.Question) -> Any:
        return self._enumerator.answer_question(question)

    def record_step(self, rule: str, roll_key: Rolled | None = None, /, **values: int | str) -> None:
        pass

    def evaluate_subprocedure(self, procedure: Callable[[Resolver, *Args], int], *args: *Args) -> int:
        return self._enumerator.evaluate_subprocedure(procedure, self.target, args)

"""Runs a procedure until it finishes or asks an unanswered question.

A procedure is a plain function that calls `Resolver.ask`. An unanswered question aborts it, and it is rerun
from the start with the new answer. Only the action and its answers need to be stored.
"""

from collections.abc import Callable, Mapping
from typing import TypeVarTuple, overload

from called_shots.dice import Rolled, parse_formula
from called_shots.model.creature import Creature
from called_shots.model.outcome import Impact, Outcome, Step
from called_shots.resolution.questions import (
    Answer,
    Attack,
    Blow,
    Check,
    Choice,
    Damage,
    Defences,
    Figure,
    Harm,
    Party,
    Picked,
    Proposal,
    Question,
    Regeneration,
    Roll,
    Ruling,
    Save,
)
from called_shots.values import FrozenStruct
from called_shots.wording import Wording, english

Args = TypeVarTuple("Args")
AnswerSource = Callable[[Question, Creature], Answer | None]
"""Returns the answer to a question about a creature, or None to leave the question open."""


class Resolution(FrozenStruct, frozen=True):
    """The result of running a procedure on the available answers."""

    outcome: Outcome
    question: Question | None
    """The open question, or None when the outcome is final."""
    answers: dict[str, Answer]
    """All supplied answers, used or not, plus those from the answer source."""


class _OpenQuestionSignal(Exception):  # noqa: N818 - control flow, not an error
    def __init__(self, question: Question) -> None:
        self.question = question


class Resolver:
    """The context of one procedure run. It supplies answers and accumulates the outcome."""

    __slots__ = ("_answers", "_source", "damage_parts", "outcome", "target", "wording")

    records_steps = True
    """If false, a procedure may skip comparisons that only select which step to record."""

    def __init__(
        self,
        target: Creature,
        answers: Mapping[str, Answer],
        source: AnswerSource | None,
        wording: Wording = english,
    ) -> None:
        self.target = target
        self.wording = wording
        self.outcome = Outcome([Impact(target.id)])
        self.damage_parts: tuple[Harm, ...] = ()
        """The hit's damage roll. Empty until it is rolled, and for an action without one."""
        self._answers = dict(answers)
        self._source = source

    def run_procedure(self, procedure: Callable[["Resolver", *Args], None], *args: *Args) -> Resolution:
        try:
            procedure(self, *args)
        except _OpenQuestionSignal as signal:
            return Resolution(self.outcome, signal.question, self._answers)
        return Resolution(self.outcome, None, self._answers)

    @overload
    def ask(self, question: Roll | Attack | Save | Check) -> Rolled: ...
    @overload
    def ask(self, question: Damage) -> Blow: ...
    @overload
    def ask(self, question: Defences | Regeneration) -> Figure: ...
    @overload
    def ask(self, question: Choice) -> Picked: ...
    @overload
    def ask(self, question: Proposal) -> Ruling: ...
    def ask(self, question: Question) -> Answer:
        """Return the stored answer to `question`, or the source's. Abort the procedure if neither exists."""
        key = question.key
        answer = self._answers.get(key)
        if answer is None:
            answer = self._source(question, self.target) if self._source else None
            if answer is None:
                raise _OpenQuestionSignal(question)
            self._answers[key] = answer
        return answer

    def choose_option(
        self,
        name: str,
        chooser: Party,
        options: dict[str, str],
        default: str | None = None,
        purpose: str = "",
    ) -> str:
        """Ask `chooser` for a key of `options`, unless there is only one.

        `default` falls back to the first.
        """
        default = default or next(iter(options))
        if len(options) == 1:
            return default
        question = Choice(name, chooser, options, default, purpose)
        stored_answer = self._answers.get(question.key)
        if isinstance(stored_answer, Picked) and stored_answer.option not in options:
            del self._answers[question.key]  # An amendment has removed that option.
        return self.ask(question).option

    def evaluate_subprocedure(self, procedure: Callable[["Resolver", *Args], int], *args: *Args) -> int:
        """Return the number that `procedure` computes. Its only side effect may be to record steps.

        The odds calculation overrides this to compute the number's distribution once, however many rolls it
        takes.
        """
        return procedure(self, *args)

    def record_step(self, rule: str, roll: Rolled | None = None, /, **values: int | str) -> None:
        """Append a step to the outcome. `rule` is its key under `[steps]` in the language file."""
        body = self.target.body
        if "part" in values and (body.settings or body.custom):
            part = body.index_parts().get(str(values["part"]))
            if part and (part.renamed or part in body.custom):
                values["part_name"] = part.name
        self.outcome.working.append(Step(rule, values, roll))

    def roll_amount(self, name: str, purpose: str, formula: str, /, **values: int | str) -> int:
        """Evaluate `formula`, clamped to at least 0.

        A constant formula asks no question and records no step.
        """
        parsed = parse_formula(formula)
        if not parsed.dice:
            return max(0, parsed.constant)
        rolled = self.ask(Roll(name, purpose, formula))
        self.outcome.working.append(Step(name, values, rolled))
        return max(0, rolled.total)

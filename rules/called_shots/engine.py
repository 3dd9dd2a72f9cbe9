"""Entry point that resolves an action to an outcome or to the next open question."""

from collections.abc import Mapping

from called_shots.actions.healing import Care, Removal, Treatment
from called_shots.actions.shot import Shot
from called_shots.actions.time_actions import Attempt, TimePasses, TurnStart
from called_shots.manual_edits import Infliction, PoolEdit, Retiming
from called_shots.resolution.questions import Answer
from called_shots.resolution.resolver import AnswerSource, Resolution, Resolver
from called_shots.rulebooks.base import Rulebook
from called_shots.rulebooks.prepared_parts import resolve_prepared_shot

Action = (
    Shot | Care | Treatment | Removal | TimePasses | TurnStart | Attempt | Infliction | Retiming | PoolEdit
)


def resolve(
    rules: Rulebook,
    action: Action,
    source: AnswerSource | None = None,
    answers: Mapping[str, Answer] | None = None,
) -> Resolution:
    """Resolve `action` under `rules`, stopping at the first unanswered question.

    Each question is looked up in `answers`, then passed to `source`. Raises `RulesError` for invalid input.
    """
    resolver = Resolver(action.target, answers or {}, source, rules.wording)
    if isinstance(action, Shot):
        return resolver.run_procedure(resolve_prepared_shot, rules, action)
    if isinstance(action, Infliction | PoolEdit):
        return resolver.run_procedure(action.resolve_action, rules)
    return resolver.run_procedure(action.resolve_action)

"""What a player is shown of a prompt."""

from called_shots.resolution.questions import Check, Choice, Question, Save
from called_shots_bridge.protocol.views import HpCheck


def filter_question(question: Question | HpCheck, *, is_private: bool) -> Save | Check | Choice | None:
    """Return the fields of `question` that a player needs to answer it, or None if no player can.

    A DC can equal the damage of a blind roll, so it is 0 if `is_private`.
    """
    match question:
        case Save():
            dc = 0 if is_private else question.dc
            return Save(
                question.purpose,
                question.creature,
                question.abilities,
                dc,
                question.formula,
                question.advantage,
            )
        case Check():
            return Check(
                question.creature, question.skill, 0 if is_private else question.dc, question.formula
            )
        case Choice():
            return Choice(question.name, question.by, question.options, question.default)
    return None

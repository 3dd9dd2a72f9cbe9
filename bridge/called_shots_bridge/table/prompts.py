"""Prompt routing and deadlines."""

from msgspec.structs import replace

from called_shots import Outcome, Shot, TurnStart
from called_shots.model.body import KINDS
from called_shots.resolution.questions import (
    Attack,
    Check,
    Choice,
    Damage,
    Defences,
    Picked,
    Proposal,
    Question,
    Regeneration,
    Roll,
    Save,
)
from called_shots_bridge.i18n import localizer
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident, PendingPrompt

LATE_DAMAGE_CHOICE = Choice("late", "gm", {}, "wound-only")
"""Asked for a late damage roll. The default deals no damage if the GM may have entered it manually."""
REFUND_CHOICE = Choice("refund", "gm", {}, "refund")
"""Asked if the damage tray applied a shot that missed."""
MISSED_TURNS_CHOICE = Choice("missed-turns", "gm", {}, "apply")
"""Asked before many skipped turns bleed at once."""

_KEYS_WITHOUT_TIMEOUT = (LATE_DAMAGE_CHOICE.key, REFUND_CHOICE.key, MISSED_TURNS_CHOICE.key, Proposal.key)


def build_refund_choice(amount: int) -> Choice:
    return _add_options(REFUND_CHOICE, ("refund", "keep"), amount=amount)


def is_refunded(incident: Incident) -> bool:
    return incident.answers.get(REFUND_CHOICE.key) == Picked("refund")


def find_confirmation(incident: Incident, outcome: Outcome) -> Choice | None:
    """Return the question that the GM must answer before the damage of `outcome` is applied, if any."""
    action = incident.action
    if incident.late and outcome.rolled_damage is not None:
        is_unchanged = incident.hp_at_roll is not None and incident.hp_at_roll == incident.hp_at_return
        choice = replace(LATE_DAMAGE_CHOICE, default="apply") if is_unchanged else LATE_DAMAGE_CHOICE
        if incident.is_damage_applied:  # only an extra roll is late
            return _add_options(choice, ("apply", "wound-only"))
        return _add_options(choice, ("apply", "wound-only", "drop"))
    is_missed_bleed = isinstance(action, TurnStart) and action.missed and outcome.impact.damage
    if is_missed_bleed and MISSED_TURNS_CHOICE.key not in incident.answers:
        return _add_options(MISSED_TURNS_CHOICE, ("apply", "drop"), amount=outcome.impact.damage)
    return None


def can_time_out(prompt: PendingPrompt) -> bool:
    """Return whether `prompt` gets a deadline: not if its default could discard damage or a ruling."""
    return prompt.to in ("owner", "gm") and prompt.question.key not in _KEYS_WITHOUT_TIMEOUT


def _add_options(choice: Choice, option_ids: tuple[str, ...], **values: int) -> Choice:
    options = {o: localizer.format_message(f"{choice.name}.{o}", **values) for o in option_ids}
    return replace(choice, options=options)


def route_question(context: CommandContext, incident: Incident, question: Question) -> PendingPrompt | None:
    """Return a prompt addressed to the recipient of `question`, or None if the server answers it."""
    action, records = incident.action, context.state.creatures
    target_id = action.target.id
    match question:
        case Roll() | Attack():
            return None
        case Damage():
            if not (isinstance(action, Shot) and action.rolled):
                return None
            if not question.extra:
                return PendingPrompt(question, "damage", action.attacker.id)
            return PendingPrompt(question, "host", action.attacker.id) if records[target_id].hosted else None
        case Defences() | Regeneration():
            to_host = isinstance(question, Defences)
            return (
                PendingPrompt(question, "host" if to_host else "gm", target_id)
                if records[target_id].hosted
                else None
            )
        case Save() | Check():
            roller = records[question.creature]
            if roller.sheet.player:
                return PendingPrompt(question, "owner", roller.id)
            return PendingPrompt(question, "host", roller.id) if roller.hosted else None
    recipient_id = action.attacker.id if question.by == "attacker" and isinstance(action, Shot) else target_id
    is_for_player = (
        question.by != "gm"
        and records[recipient_id].sheet.player
        and not _reveals_hidden_part(incident, question)
        and not _reveals_damage(incident, question)
    )
    return PendingPrompt(question, "owner" if is_for_player else "gm", recipient_id)


def _reveals_damage(incident: Incident, question: Choice | Proposal) -> bool:
    """Return whether asking a player `question` would disclose a private roll or the target's defences."""
    # A wound table offers one row for each point of damage dealt.
    is_by_damage = question.name == "row"
    if incident.private:
        return is_by_damage or question.by == "attacker"
    return (
        is_by_damage
        and question.by == "attacker"
        and any(step.rule == "defences" for step in incident.outcome.working)
    )


def _reveals_hidden_part(incident: Incident, question: Question) -> bool:
    """Return whether the options of `question` include a secret part or one that a disguise hides."""
    if not (isinstance(question, Choice) and question.name == "side"):
        return False
    body = incident.apparent_body or incident.action.target.body
    visible_part_ids = {part.id for kind in KINDS for part in body.get_parts(kind) if not part.secret}
    return not visible_part_ids.issuperset(question.options)


def create_prompt(context: CommandContext, incident: Incident, question: Question) -> PendingPrompt:
    """Return the prompt for `question` with its deadline. A prompt that is already pending is kept."""
    if incident.pending_prompt and incident.pending_prompt.question == question:
        return incident.pending_prompt
    # Only a dry run leaves a question pending that the server would answer itself.
    prompt = route_question(context, incident, question) or PendingPrompt(
        question, "host", incident.action.target.id
    )
    deadline = context.timestamp + context.settings.prompt_seconds if can_time_out(prompt) else None
    return PendingPrompt(question, prompt.to, prompt.creature, deadline)

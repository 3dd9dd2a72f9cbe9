"""Handlers that end a pending prompt: an answer, a timeout, or dropping the incident."""

from msgspec.structs import replace

from called_shots.resolution.questions import Blow, Check, Figure, Proposal, Ruling, Save, check_answer
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.table import extra_damage, incidents, prompts, settings, shots
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident


def handle_answer(context: CommandContext, command: c.AnswerPrompt) -> Incident:
    incident, answer = incidents.require_incident(context, command.incident), command.answer
    if incident.pending_prompt is None or incident.pending_prompt.question.key != command.key:
        raise ProtocolError("stale", "That question is no longer open.", "key")
    question = incident.pending_prompt.question
    if isinstance(question, HpCheck):
        if answer and not isinstance(answer, Figure):
            raise ProtocolError(
                "invalid", "The question 'hp-check' takes an answer of type 'figure'.", "answer"
            )
    elif answer:
        check_answer(question, answer)
    if command.keep_as and isinstance(answer, Ruling) and isinstance(question, Proposal):
        settings.save_preset(context, command.keep_as, replace(answer, text=answer.text or question.words))
    if incident.pending_prompt.to == "damage":
        if isinstance(answer, Blow):
            return incidents.advance_incident(context, shots.attach_damage_roll(context, incident, answer))
        if not getattr(question, "parts", None):
            raise ProtocolError("invalid", "The server has no damage dice for this weapon.", "answer")
        incident = shots.refresh_target(context, incident)
    return incidents.apply_answer(context, incident, answer, command.faces)


def handle_timeout(context: CommandContext, incident: Incident) -> Incident:
    """Apply the default answer to the expired prompt of `incident`.

    A Foundry creature's save or check is rerouted to Foundry instead, so that its bonuses apply.
    """
    prompt = incident.pending_prompt
    assert prompt
    if not prompts.can_time_out(prompt):  # release 0.1 stored a deadline for every prompt to the GM
        return _clear_deadline(context, incident)
    if isinstance(prompt.question, Save | Check) and context.state.creatures[prompt.creature].hosted:
        rerouted = replace(prompt, to="host", due=None)
        return context.state.incidents.update_fields(
            incident.id, pending_prompt=rerouted, revision=incident.revision + 1
        )
    return incidents.apply_answer(context, incident, None)


def handle_failed_timeout(context: CommandContext, incident: Incident, cause: str) -> Incident:
    """Leave the prompt of `incident` to the GM. Its deadline would otherwise block every later timeout."""
    context.notify_gm(localizer.format_message("notices.unresolved"), (cause,))
    return _clear_deadline(context, incident)


def _clear_deadline(context: CommandContext, incident: Incident) -> Incident:
    assert incident.pending_prompt
    return context.state.incidents.update_fields(
        incident.id, pending_prompt=replace(incident.pending_prompt, due=None), revision=incident.revision + 1
    )


def handle_drop(context: CommandContext, command: c.DropIncident) -> Incident:
    incident = incidents.require_incident(context, command.incident)
    if incident.status != "open":
        raise ProtocolError("stale", "That incident is closed already.", "incident")
    if incident.previous and not command.missing:
        incident = incidents.cancel_override(context, incident)
    else:
        incident = incidents.close_incident(context, incident, "missing" if command.missing else "dropped")
    if incident.status == "open":  # the override had interrupted its question
        return incidents.advance_incident(context, incident)
    if incident.status in ("held", "done") and not incident.finished:  # an extra roll joined meanwhile
        return extra_damage.resolve_joined_shot(context, incident)
    return incident

"""The handler for `run-action`, which selects a command's arguments and calls that command's handler."""

from collections.abc import Callable
from typing import NamedTuple

from called_shots_bridge.application import stream_commands
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.actions import ActionName, ActionResult
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.table import overrides, settings
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import ActionRun, Incident

DEBOUNCE_SECONDS = 2
DEBOUNCED_ACTIONS = ("mark", "undo-last", "approve-next")
"""The actions that are not idempotent."""
UNDO_SEARCH_LIMIT = 200
"""The number of latest shots among which `undo-last` searches."""


class _Outcome(NamedTuple):
    message_key: str
    incident: Incident | None = None


def handle_run_action(context: CommandContext, command: c.RunAction) -> Incident | None:
    """Run the action, or repeat its last result if that is under `DEBOUNCE_SECONDS` old.

    A repeat is journalled too, so that a later retry of its id has no effect either.
    """
    state = context.state
    run = state.action_runs.get(command.action)
    if run is None or abs(context.timestamp - run.at) >= DEBOUNCE_SECONDS:
        message_key, incident = _ACTIONS[command.action](context, command.id)
        prompt = incident and incident.pending_prompt
        if prompt:
            message_key = "hp-check" if isinstance(prompt.question, HpCheck) else "prompt"
        result = ActionResult(command.id, localizer.format_message(f"actions.{message_key}"), bool(prompt))
        run = ActionRun(command.action, context.timestamp, result, incident.id if incident else None)
        if command.action in DEBOUNCED_ACTIONS:
            state.action_runs.put(run)
    context.action_result = run.result
    return state.incidents[run.incident_id] if run.incident_id else None


def _set_blank(context: CommandContext, command_id: str, is_blank: bool) -> _Outcome:
    stream_commands.handle_blank(context, c.Blank(command_id, is_blank))
    return _Outcome("blank" if is_blank else "unblank")


def _set_paused(context: CommandContext, command_id: str, is_paused: bool) -> _Outcome:
    settings.handle_configure(context, c.Configure(command_id, paused=is_paused))
    return _Outcome("pause" if is_paused else "resume")


def _add_mark(context: CommandContext, command_id: str) -> _Outcome:
    stream_commands.handle_mark(context, c.Mark(command_id, highlight=True))
    return _Outcome("mark")


def _undo_last_shot(context: CommandContext, command_id: str) -> _Outcome:
    shots = map(context.state.incidents.__getitem__, context.list_incident_ids("shot", UNDO_SEARCH_LIMIT))
    shot = next((shot for shot in shots if shot.status in ("open", "held", "done")), None)
    if shot is None:
        raise ProtocolError("refused", localizer.format_message("actions.nothing-to-undo"), "action")
    if not shot.is_undo_pending:  # otherwise its HP check is open already
        shot = overrides.handle_undo(context, c.Undo(command_id, shot.id, shot.revision))
    return _Outcome("undo-last" if shot.applies_hp else "undo-ordinary", shot)


def _approve_next_incident(context: CommandContext, command_id: str) -> _Outcome:
    held = [incident for incident in context.state.incidents.list_active() if incident.status == "held"]
    if not held:
        raise ProtocolError("refused", localizer.format_message("actions.nothing-to-approve"), "action")
    oldest = min(held, key=lambda incident: incident.at)
    approved = overrides.handle_approve(context, c.Approve(command_id, oldest.id, oldest.revision))
    return _Outcome("approve-next", approved)


_ACTIONS: dict[ActionName, Callable[[CommandContext, str], _Outcome]] = {
    "blank": lambda context, command_id: _set_blank(context, command_id, True),
    "unblank": lambda context, command_id: _set_blank(context, command_id, False),
    "pause": lambda context, command_id: _set_paused(context, command_id, True),
    "resume": lambda context, command_id: _set_paused(context, command_id, False),
    "mark": _add_mark,
    "undo-last": _undo_last_shot,
    "approve-next": _approve_next_incident,
}

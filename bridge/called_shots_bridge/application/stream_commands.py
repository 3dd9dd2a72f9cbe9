"""Handlers for the GM's stream commands."""

from msgspec.structs import asdict, replace

from called_shots import Shot
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.stream import MAX_MARKS, RecordingMark
from called_shots_bridge.table import creatures, incidents, overrides, wounds
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.events import MilestoneEvent
from called_shots_bridge.table.records import Incident


def handle_configure_stream(context: CommandContext, command: c.ConfigureStream) -> None:
    _update_stream_settings(
        context,
        **{name: value for name, value in asdict(command).items() if name != "id" and value is not None},
    )


def handle_blank(context: CommandContext, command: c.Blank) -> None:
    _update_stream_settings(context, blank=command.on)


def _update_stream_settings(context: CommandContext, **fields: object) -> None:
    stream_state = context.state.stream_state
    context.state.stream_states.update_fields(
        stream_state.id, settings=replace(stream_state.settings, **fields)
    )


def handle_mark(context: CommandContext, command: c.Mark) -> None:
    if command.highlight:
        context.log_events.append(MilestoneEvent("mark", is_highlight=True))
        return
    stream_state, mark = context.state.stream_state, RecordingMark(context.generate_id(), context.timestamp)
    context.state.stream_states.update_fields(stream_state.id, marks=(*stream_state.marks, mark)[-MAX_MARKS:])
    context.log_events.append(MilestoneEvent("mark", key=mark.id))


def handle_remove_mark(context: CommandContext, command: c.RemoveMark) -> None:
    stream_state = context.state.stream_state
    marks = tuple(mark for mark in stream_state.marks if mark.id != command.mark)
    if marks == stream_state.marks:
        raise ProtocolError("not-found", f"None of the last {MAX_MARKS} marks has that id.", "mark")
    context.state.stream_states.update_fields(stream_state.id, marks=marks)
    context.log_events.append(MilestoneEvent("mark", key=command.mark, is_withdrawn=True))


def handle_reveal(context: CommandContext, command: c.Reveal) -> Incident:
    state = context.state
    shot = overrides.begin_override(context, command, "open", "held", "done", "dropped", "lapsed")
    if not (shot.private or (shot.conceal_result and not shot.is_damage_applied)):
        raise ProtocolError("stale", "That is no secret.", "incident")
    # A reveal changes no HP, so it does not make the shot's next operation an override.
    applied_count = shot.applied_override_count + 1
    shot = replace(shot, is_undo_pending=state.incidents[shot.id].is_undo_pending)  # its HP check stays open
    shot = state.incidents.put(
        replace(shot, private=False, conceal_result=False, applied_override_count=applied_count)
    )
    for impact in shot.applied_impacts:  # mark it modified, so that its effects are resent with their names
        state.creatures.put(state.creatures[impact.creature])
    for later in _list_follow_up_incidents(context, shot):
        if later.private and not incidents.involves_private_wound(context, later.outcome.impact):
            state.incidents.update_fields(later.id, private=False, revision=later.revision + 1)
    return shot


def _list_follow_up_incidents(context: CommandContext, shot: Incident) -> list[Incident]:
    """Return the incidents in which the wounds of `shot` bled, changed or ended, in order."""
    state, candidates = context.state, list[Incident]()
    for impact in shot.applied_impacts:
        start = shot.history_index or 0 if impact.creature == shot.action.target.id else 0
        indices = range(start, state.creatures[impact.creature].history_length)
        candidates += [
            state.incidents[later] for later in creatures.iter_history(state, impact.creature, indices)
        ]
    return [
        later
        for later in candidates
        if not isinstance(later.action, Shot)
        and shot.id in wounds.get_source_incident_ids(later.outcome.impact)
    ]

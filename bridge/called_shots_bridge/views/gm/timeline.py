"""The GM view of a creature's HP timeline, merged with the incidents that have no event on it."""

from bisect import bisect_left
from collections.abc import Iterator

from called_shots import Care
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol.timeline import HpEventView, HpValues, TimelineEntry
from called_shots_bridge.table import creatures, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import HpState, HpStep
from called_shots_bridge.table.records import CreatureRecord, Incident
from called_shots_bridge.table.state import TableState
from called_shots_bridge.views.gm.incidents import build_incident_view

ENTRIES_PER_REPLY = 32
MAX_REPORT_GAP_SECONDS = 10
"""The longest time between the `hp-changed` and the `care` that report one healing."""


def build_timeline_reply(context: CommandContext, query: c.GetTimeline) -> frames.Timeline:
    """Return the entries before `query.before`, newest first. The cost does not grow with the timeline."""
    state, record = context.state, creatures.require_creature(context, query.creature, "creature")
    segment_count = state.timelines[record.timeline_id].page_count if record.timeline_id else 0
    cursor = query.before or c.TimelineCursor(segment_count)
    segment, offset = min((cursor.segment, cursor.offset), (segment_count, 0))
    history_index = min(
        record.history_length,
        _find_history_index(state, record, segment, segment_count)
        if cursor.history_index is None
        else cursor.history_index,
    )
    steps = _iter_earlier_steps(state, record, segment, offset)
    next_step = next(steps, None)
    entries: list[TimelineEntry] = []
    while next_step or history_index:
        incident = _get_history_incident(state, record, history_index - 1) if history_index else None
        if next_step and incident and incident.at < next_step[2].event.at:
            incident = None
        if incident and any(key.timeline_id == record.timeline_id for key in incident.event_keys.values()):
            history_index -= 1  # it is listed with its event
        elif len(entries) == ENTRIES_PER_REPLY:
            next_cursor = c.TimelineCursor(segment, offset, history_index)
            return frames.Timeline(query.id, tuple(entries), segment_count, next_cursor)
        elif incident:
            history_index -= 1
            event = None
            if next_step and _is_reported_effect(incident, next_step[2]):
                segment, offset, step = next_step
                event, next_step = _build_event_view(step), next(steps, None)
            entries.append(TimelineEntry(incident.at, event, build_incident_view(state, incident)))
        elif next_step:
            segment, offset, step = next_step
            next_step = next(steps, None)
            view = (
                build_incident_view(state, state.incidents[step.event.id]) if step.event.is_incident else None
            )
            entries.append(TimelineEntry(step.event.at, _build_event_view(step), view))
    return frames.Timeline(query.id, tuple(entries), segment_count)


def _iter_earlier_steps(
    state: TableState, record: CreatureRecord, segment: int, offset: int
) -> Iterator[tuple[int, int, HpStep]]:
    """Yield the steps before `segment` and `offset`, newest first, each with its segment and offset."""
    if record.timeline_id is None:
        return
    for page_number in range(segment if offset else segment - 1, -1, -1):
        steps = timeline.list_steps(state, record.timeline_id, page_number)
        for index, step in reversed(list(enumerate(steps[:offset] if page_number == segment else steps))):
            yield page_number, index, step


def _get_history_incident(state: TableState, record: CreatureRecord, index: int) -> Incident:
    return state.incidents[next(creatures.iter_history(state, record.id, range(index, index + 1)))]


def _find_history_index(state: TableState, record: CreatureRecord, segment: int, segment_count: int) -> int:
    """Return the number of the creature's incidents that precede the first event of `segment`."""
    if record.timeline_id is None or segment == segment_count:
        return record.history_length
    steps = timeline.list_steps(state, record.timeline_id, segment)
    if not steps:
        return record.history_length
    return bisect_left(
        range(record.history_length),
        steps[0].event.at,
        key=lambda index: _get_history_incident(state, record, index).at,
    )


def _is_reported_effect(incident: Incident, step: HpStep) -> bool:
    """Return whether `step` is the HP gain that Foundry applied for the `care` of `incident`."""
    if not isinstance(incident.action, Care) or incident.applies_hp or step.event.is_incident:
        return False
    return (
        incident.action.target.stats.hp == step.before.hp < step.after.hp
        and incident.at - step.event.at < MAX_REPORT_GAP_SECONDS
    )


def _build_event_view(step: HpStep) -> HpEventView:
    return HpEventView(
        step.event.id,
        _describe_step(step),
        _build_hp_values(step.before),
        _build_hp_values(step.after),
        checkpoint=step.event.change.checkpoint is not None,
        secret=step.event.visibility == "secret",
    )


def _build_hp_values(state: HpState) -> HpValues:
    return HpValues(state.hp, state.temp, state.max_hp)


def _describe_step(step: HpStep) -> str:
    """Describe the full amounts of the event of `step`, in the order in which they apply."""
    change, checkpoint = step.event.change, step.event.change.checkpoint
    damage = max(change.damage, change.tray_damage)
    is_relative = bool(checkpoint and checkpoint.is_relative)
    clauses: list[tuple[object, str, int | None]] = [
        (change.revives, "revived", None),
        (change.max_hp is not None, "max-hp", change.max_hp),
        (change.max_hp_gain, "max-hp", step.after.max_hp),
        (change.restores_hp, "restored", None),
        (change.healing, "healing", change.healing),
        (damage, "tray-damage" if change.tray_damage > change.damage else "damage", damage),
        (change.loss, "loss", change.loss),
        (change.max_hp_loss, "max-hp", step.after.max_hp),
        (change.temp_value == 0, "temp-ended", None),
        (change.temp_value, "temp-set", change.temp_value),
        (change.temp_grant, "temp-granted", change.temp_grant),
        (checkpoint and not is_relative, "checkpoint-set", checkpoint.hp if checkpoint else None),
        (is_relative, "checkpoint-changed", checkpoint.change if checkpoint else None),
        (change.exhaustion, "exhaustion", change.exhaustion),
        (change.kills, "died", None),
    ]
    sentences = [
        localizer.format_message(f"timeline.{key}", amount=amount)
        for applies, key, amount in clauses
        if applies
    ]
    return " ".join(sentences) or localizer.format_message("timeline.unchanged")

"""What one command changed, in the form from which both logs are written."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from called_shots import TimePasses
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.public import Line
from called_shots_bridge.table import creatures, portraits, timeline_views
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.events import HpChangeEvent
from called_shots_bridge.table.hp_events import EventKey, HpStep
from called_shots_bridge.table.records import HpLine, Incident
from called_shots_bridge.table.state import SINGLETON_ID, TableState
from called_shots_bridge.table.timeline_views import ChangedEvent, RevisedStep, TimelineView
from called_shots_bridge.views import public
from called_shots_bridge.views.public import log_lines

NIGHT_GAP_SECONDS = 6 * 3600
MAX_HEALTH_CORRECTIONS = 20
"""How many lines about one creature a replay corrects for anything but a knockdown: the most recent ones."""


class LogChanges(NamedTuple):
    incidents: list[Incident]
    """The closed incidents that the command closed or changed."""
    entries: list[Line | HpLine]
    """Its other log events: milestones as unnumbered lines, and HP changes."""
    events: list[ChangedEvent]
    before: TimelineView
    after: TimelineView


def collect_changes(context: CommandContext) -> LogChanges:
    """Return the current command's changes, and store what later corrections of their lines need."""
    state, entries = context.state, list[Line | HpLine]()
    for event in context.log_events:
        if isinstance(event, HpChangeEvent):
            entries.append(_add_hp_line(context, event))
            continue
        message_key = "highlight" if event.is_highlight else event.kind
        text = localizer.format_message(f"news.{message_key}", round=event.round)
        line = Line(0, context.timestamp, event.kind, text, key=event.key, highlight=event.is_highlight)
        entries.append(replace(line, correction=True, withdrawn=True) if event.is_withdrawn else line)
        if event.kind in ("fight-start", "fight-end"):
            state.table_records.update_fields(
                SINGLETON_ID, fight_boundary_count=state.table_record.fight_boundary_count + 1
            )
    if fight_boundary_count := state.table_record.fight_boundary_count:
        for incident_id in [key for key, original in state.incidents.originals.items() if original is None]:
            state.incidents.update_fields(incident_id, fight_boundary_count=fight_boundary_count)
    events = timeline_views.list_changed_events(state)
    before = TimelineView(state, {event.key: event.previous_version for event in events})
    return LogChanges(_list_revised_incidents(state), entries, events, before, TimelineView(state))


def is_late(context: CommandContext, subject: Incident | HpLine) -> bool:
    """Return whether a fight has begun or ended, or a game night may have, since `subject` happened."""
    return (
        subject.fight_boundary_count != context.state.table_record.fight_boundary_count
        or context.timestamp - subject.at > NIGHT_GAP_SECONDS
    )


def select_corrections(
    steps: list[RevisedStep], describe: Callable[[HpStep], tuple[bool, object]]
) -> list[EventKey]:
    """Return the events in `steps` whose lines are corrected, in order.

    `describe` returns what a line says about a step: whether it is a knockdown, and all the rest.
    """
    keys, remaining_count = [], MAX_HEALTH_CORRECTIONS
    for key, old, new in reversed(steps):
        (was_knockdown, old_details), (is_knockdown, new_details) = describe(old), describe(new)
        if was_knockdown != is_knockdown:
            keys.append(key)
        elif remaining_count and old_details != new_details:
            keys.append(key)
            remaining_count -= 1
    return keys[::-1]


def find_subject(state: TableState, event_id: str) -> Incident | HpLine | None:
    """Return the record from which the line of a timeline event is built, if it has one."""
    return state.hp_lines.get(event_id) or state.incidents.get(event_id)


def is_line_about(incident: Incident, key: EventKey) -> bool:
    """Return whether the line of `incident` reports the event at `key`, and can be built again now.

    An incident that an amend has reopened gets its correction when it closes.
    """
    is_target_event = incident.event_keys.get(incident.action.target.id) == key
    return is_target_event and incident.status not in ("open", "held", "undone")


def _add_hp_line(context: CommandContext, event: HpChangeEvent) -> HpLine:
    state, record = context.state, context.state.creatures[event.creature_id]
    hp_line = HpLine(
        event.key.event_id,
        event.key,
        context.timestamp,
        record.id,
        creatures.get_display_name(record),
        event.damage,
        state.table_record.fight_boundary_count,
        # Outside combat, the GM may be preparing a monster that the players have not encountered.
        is_encountered=bool(record.sheet.player or record.combat),
        is_killed=any(wound.kills and log_lines.is_wound_published(state, wound) for wound in record.wounds),
        portrait_id=portraits.get_public_portrait_id(state, record),
    )
    return state.hp_lines.add(hp_line)


def _list_revised_incidents(state: TableState) -> list[Incident]:
    revised = []
    for incident_id, original in state.incidents.originals.items():
        incident = state.incidents[incident_id]
        is_changed = original is None or original.revision != incident.revision
        if is_changed and incident.status not in ("open", "held") and not _is_silent(incident):
            revised.append(incident)
    return revised


def _is_silent(incident: Incident) -> bool:
    """Return whether `incident` is a passage of time with no visible effect."""
    if not isinstance(incident.action, TimePasses):
        return False
    return not incident.outcome.impact.inflicted and not public.list_visible_endings(incident)

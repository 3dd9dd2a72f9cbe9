"""Withholds each change of HP or wounds from the public until the stream delay elapses.

A queue entry keeps the versions from before the change. Public health is read from a `TimelineView` with
those versions, so a line that is published meanwhile shows no later override or approval.
"""

from collections import defaultdict
from collections.abc import Iterable

from called_shots import Wound
from called_shots_bridge.application.log_changes import LogChanges
from called_shots_bridge.table import wounds
from called_shots_bridge.table.hp_events import EventKey, HpChange, HpEvent
from called_shots_bridge.table.records import Incident, WithheldChange, WithheldEvent
from called_shots_bridge.table.state import TableState


def list_withheld_changes(state: TableState, changes: LogChanges) -> list[WithheldChange]:
    """Return the previous versions of what the current command changed, grouped by incident."""
    events_by_incident: dict[str | None, list[WithheldEvent]] = defaultdict(list)
    # An override also edits the events of its shot's bleeding and of later checkpoints.
    overridden_ids = (
        key for key, old in state.incidents.originals.items() if old and state.incidents[key].overrides
    )
    overridden_id = next(overridden_ids, None)
    for changed in changes.events:
        old, new = changed.previous_version, changed.new
        if not old.change == new.change == HpChange():
            cause_id = (overridden_id if changed.old else None) or (new.id if new.is_incident else None)
            events_by_incident[cause_id].append(WithheldEvent(changed.key, old))
    wounds_by_incident = {
        incident_id: _collect_previous_wounds(state, original)
        for incident_id, original in state.incidents.originals.items()
        if original
        and original.is_published
        and original.applied_impacts != state.incidents[incident_id].applied_impacts
    }
    return [
        WithheldChange(
            incident_id,
            tuple(events_by_incident.get(incident_id, ())),
            wounds_by_incident.get(incident_id or "", {}),
        )
        for incident_id in dict.fromkeys([*events_by_incident, *wounds_by_incident])
    ]


def merge_events(withheld: Iterable[WithheldChange]) -> dict[EventKey, HpEvent]:
    """Return the earliest version of each event in `withheld`, which is in queue order."""
    events: dict[EventKey, HpEvent] = {}
    for change in withheld:
        for withheld_event in change.events:
            events.setdefault(withheld_event.key, withheld_event.event)
    return events


def merge_wounds(withheld: Iterable[WithheldChange], creature_id: str) -> dict[str, tuple[Wound, ...]]:
    """Return the earliest version of the creature's wounds in `withheld`, by source incident id."""
    wounds_by_source: dict[str, tuple[Wound, ...]] = {}
    for change in withheld:
        if change.incident_id and creature_id in change.wounds:
            wounds_by_source.setdefault(change.incident_id, change.wounds[creature_id])
    return wounds_by_source


def is_unfinished(incident: Incident) -> bool:
    """Return whether `incident` is open or held. An amend that has changed nothing yet does not count."""
    return (incident.previous or incident).status in ("open", "held")


def _collect_previous_wounds(state: TableState, incident: Incident) -> dict[str, tuple[Wound, ...]]:
    """Return the wounds of `incident` that the party view had before the current command."""
    records = (state.creatures.originals.get(key) or state.creatures[key] for key in incident.labels)
    return {
        record.id: tuple(w for w in record.wounds if wounds.get_source_incident_id(w.id) == incident.id)
        if not is_unfinished(incident)
        else ()
        for record in records
        if record.sheet.player and not incident.private
    }

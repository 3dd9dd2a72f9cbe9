"""Delays, numbers and publishes public log lines. Every public outlet receives only these lines.

Each event becomes a `PendingPublication` until the table's stream delay elapses. For an incident or an HP
change it holds only the id, and `log_lines` builds the text at publication. So an incident amended during the
delay is published as amended, and an undone one uses no line number. Changes of HP wait in the same queue
(`withholding.py`), and correct the published lines when they leave it. The queue consists of stored records,
so it survives a restart.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from called_shots_bridge.application import log_changes, party_view, withholding
from called_shots_bridge.application.log_changes import LogChanges
from called_shots_bridge.i18n import use_locale
from called_shots_bridge.protocol.public import Line, PublicCreature, Stage
from called_shots_bridge.table import follow_ups, timeline_views
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import HpChange, HpEvent, HpStep
from called_shots_bridge.table.records import (
    HpLine,
    Incident,
    PendingPublication,
    PublishedPortrait,
    WithheldChange,
)
from called_shots_bridge.table.state import SINGLETON_ID, TableState
from called_shots_bridge.table.timeline_views import TimelineView
from called_shots_bridge.views import public
from called_shots_bridge.views.public import health, log_lines


class PublicationResult(NamedTuple):
    lines: tuple[Line, ...]
    stage: Stage | None
    """None if it is unchanged."""


def publish_lines(context: CommandContext, changes: LogChanges, last_line_number: int) -> PublicationResult:
    """Queue the command's changes, and publish every due line, numbered after `last_line_number`."""
    state = context.state
    has_work = changes.incidents or changes.entries or changes.events
    lines = _process_queue(context, changes) if has_work or state.pending_publications.list_active() else []
    old_record = state.table_records.originals.get(SINGLETON_ID)
    is_language_changed = old_record is not None and old_record.settings.language != context.settings.language
    if is_language_changed:
        queue = sorted(state.pending_publications.list_active(), key=lambda pending: pending.order)
        withheld = [pending.withheld for pending in queue if pending.withheld]
        with use_locale(context.settings.language):
            party_view.translate_party_view(_create_view(changes, withheld), withheld)
    old, new = state.stream_states.originals.get(SINGLETON_ID), state.stream_state
    is_stage_changed = old is not None and (old.settings, old.party) != (new.settings, new.party)
    _mark_portraits_published(state, [line.creature for line in lines])
    if is_stage_changed:
        _mark_portraits_published(state, new.party.values())
    return PublicationResult(
        tuple(replace(line, n=number) for number, line in enumerate(lines, last_line_number + 1)),
        build_stage(state) if is_stage_changed or is_language_changed else None,
    )


def build_stage(state: TableState) -> Stage:
    language = state.table_record.settings.language
    with use_locale(language):
        return Stage(
            state.stream_state.settings, party_view.list_members(state.stream_state), language=language
        )


def get_next_publication_time(state: TableState) -> float | None:
    """Return the time on the delay clock at which the next line is due."""
    queue = state.pending_publications.list_active()
    return min(pending.queue_time for pending in queue) + state.stream_state.settings.delay if queue else None


def _mark_portraits_published(state: TableState, views: Iterable[PublicCreature | None]) -> None:
    for view in views:
        if view and view.portrait and state.published_portraits.get(view.portrait) is None:
            state.published_portraits.add(PublishedPortrait(view.portrait))


def _process_queue(context: CommandContext, changes: LogChanges) -> list[Line]:
    state, store = context.state, context.state.pending_publications
    queue = sorted(store.list_active(), key=lambda pending: pending.order)
    # An amended incident keeps its queue position.
    queue += [
        pending for pending in _build_queue_entries(context, changes) if not store.get_active(pending.id)
    ]
    due_ids = _select_due_ids(context, queue)
    for pending in queue:  # with no delay, nothing is stored
        if (pending.id in due_ids) == bool(store.get_active(pending.id)):
            store.put(PendingPublication(pending.id) if pending.id in due_ids else pending)
    if not due_ids:
        return []
    due = [pending for pending in queue if pending.id in due_ids]
    released = [pending.withheld for pending in due if pending.withheld]
    withheld = [pending.withheld for pending in queue if pending.withheld and pending.id not in due_ids]
    timelines = _create_view(changes, withheld)
    previous = _create_view(changes, [pending.withheld for pending in queue if pending.withheld])
    corrections = list(_iter_replay_corrections(context, previous, timelines, released, queue))
    published = [(pending, line) for pending in due if (line := _publish_entry(timelines, pending))]
    party_view.update_party_view(timelines, published, released, withheld, context.queue_time)
    return [*(line for _, line in published if log_lines.should_log(state, line)), *corrections]


def _create_view(changes: LogChanges, withheld: list[WithheldChange]) -> TimelineView:
    """Return the timelines without `withheld`. A view in `changes` is reused, since it has cached steps."""
    events = withholding.merge_events(withheld)
    cached = (view for view in (changes.after, changes.before) if view.replacements == events)
    return next(cached, None) or TimelineView(changes.after.state, events)


def _build_queue_entries(context: CommandContext, changes: LogChanges) -> list[PendingPublication]:
    state = context.state
    entries = [
        PendingPublication(context.generate_id(), withheld=change)
        for change in withholding.list_withheld_changes(state, changes)
    ]
    entries += [
        PendingPublication(context.generate_id(), line=entry)
        if isinstance(entry, Line)
        else PendingPublication(entry.id, is_hp_line=True)
        for entry in changes.entries
    ]
    subjects: list[Incident | HpLine] = [i for i in changes.incidents if i.is_published or not i.private]
    subjects += [
        hp_line
        for key, old, new in changes.events
        if old and old.visibility != new.visibility and (hp_line := state.hp_lines.get(key.event_id))
    ]
    entries += [
        PendingPublication(
            subject.id,
            is_hp_line=isinstance(subject, HpLine),
            is_late=not subject.is_published and log_changes.is_late(context, subject),
            is_reveal=bool((original := state.incidents.originals.get(subject.id)) and original.private),
        )
        for subject in subjects
    ]
    entries.sort(key=lambda pending: pending.line is not None and pending.line.kind == "fight-end")
    return [
        replace(pending, at=context.timestamp, clock=context.delay_time, order=(state.seq + 1, index))
        for index, pending in enumerate(entries)
    ]


def _select_due_ids(context: CommandContext, queue: list[PendingPublication]) -> set[str]:
    """Return the ids of the entries whose delay has elapsed, and of those that go out early.

    Taking something back reveals nothing, so a withdrawal is always due. An incident's line shows its current
    version, so it releases all withheld changes of that incident.
    """
    state = context.state
    now = context.queue_time
    due_ids = {p.id for p in queue if p.queue_time + state.stream_state.settings.delay <= now}
    if len(due_ids) == len(queue):
        return due_ids
    released_ids = set()
    for incident in (state.incidents[pending.id] for pending in queue if pending.is_incident):
        if incident.is_published and _is_taken_back(state, incident):
            due_ids.add(incident.id)
        if incident.id in due_ids and incident.status not in ("open", "held"):
            released_ids.add(incident.id)
    for pending in queue:
        incident_id = pending.withheld.incident_id if pending.withheld else None
        if incident_id and (
            incident_id in released_ids or _is_taken_back(state, state.incidents[incident_id])
        ):
            due_ids.add(pending.id)
    return due_ids


def _is_taken_back(state: TableState, incident: Incident) -> bool:
    """Return whether `incident` or the source of its wounds was undone, or was published and is now private.

    A follow-up of a shot that was amended to a miss is not, because that amend waits for the delay.
    """
    if incident.status == "undone" or (incident.is_published and incident.private):
        return True
    return follow_ups.is_returned(incident) and all(
        state.incidents[source_id].status == "undone" for source_id in follow_ups.list_source_ids(incident)
    )


def _publish_entry(timelines: TimelineView, pending: PendingPublication) -> Line | None:
    """Return the public line of `pending`, if any. If it is logged, set `is_published` on its record."""
    if pending.line or pending.withheld:
        return pending.line
    state = timelines.state
    store = state.hp_lines if pending.is_hp_line else state.incidents
    subject = store[pending.id]
    line = _filter_line(timelines, subject, subject.at if pending.is_late else pending.at)
    if line and log_lines.should_log(state, line):
        store.update_fields(subject.id, is_published=True)
    return replace(line, late=True) if line and pending.is_late else line


def _filter_line(timelines: TimelineView, subject: Incident | HpLine, timestamp: float) -> Line | None:
    if isinstance(subject, HpLine):
        return log_lines.filter_public_hp_line(timelines, subject, timestamp)
    if subject.status in ("open", "held"):
        return None  # an amend is in progress; the incident is queued again when it closes
    return log_lines.filter_public_line(timelines, subject, timestamp)


def _iter_replay_corrections(
    context: CommandContext,
    old: TimelineView,
    new: TimelineView,
    released: list[WithheldChange],
    queue: list[PendingPublication],
) -> Iterator[Line]:
    """Yield corrections for the published lines that `released` changes, unless they are in `queue`."""
    state, queued_ids = context.state, {pending.id for pending in queue}

    def has_line(event: HpEvent) -> bool:
        subject = state.incidents[event.id] if event.is_incident else state.hp_lines.get(event.id)
        return bool(subject and subject.is_published and subject.id not in queued_ids)

    keys = (withheld_event.key for change in released for withheld_event in change.events)
    for steps in timeline_views.iter_revised_timelines(old, new, keys, has_line):
        public_steps = [step for step in steps if _has_public_effect(step.new.event)]
        for key in log_changes.select_corrections(public_steps, _describe_step):
            subject = log_changes.find_subject(state, key.event_id)
            if subject is None or not subject.is_published or subject.id in queued_ids:
                continue
            if isinstance(subject, Incident) and (
                public.is_withdrawn(subject) or not log_changes.is_line_about(subject, key)
            ):
                continue
            if line := _filter_line(new, subject, context.timestamp):
                yield replace(line, replayed=True)


def _has_public_effect(event: HpEvent) -> bool:
    return event.visibility == "public" and event.change != HpChange()


def _describe_step(step: HpStep) -> tuple[bool, object]:
    report = health.report_step(step, "public")
    return report.is_knockdown, (report.health, 0 if step.event.is_incident else report.gain)

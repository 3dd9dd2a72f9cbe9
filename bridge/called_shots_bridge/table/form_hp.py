"""Gives a creature's new id or form the HP timeline that belongs to it.

Forms that share HP share a timeline. A form with its own HP has its own timeline, which ends with the form.
"""

from msgspec.structs import replace

from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.commands import Sheet
from called_shots_bridge.protocol.views import Operation
from called_shots_bridge.table import hp_sync, operations, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import HpState, HpStep
from called_shots_bridge.table.records import CreatureRecord, Incident, SuspendedTimeline
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.timeline import ReplayResult


def move_timeline(context: CommandContext, old: CreatureRecord, sheet: Sheet) -> None:
    """Move the timeline and the unapplied operations of `old` to the record of `sheet`, which has its HP."""
    state = context.state
    stored, projected = HpState.from_stats(old.sheet.stats), operations.project_hp_state(state, old)
    queued = tuple(q for q in old.operations if q.operation.id != old.sheet.last_operation)
    # The new id has no ledger of the old one's operations, so only its HP shows whether it includes them.
    if queued and sheet.stats.hp != stored.hp:
        if sheet.stats.hp != projected.hp:
            name = sheet.label or sheet.stats.name
            context.notify_gm(localizer.format_message("notices.moved-check-hp", name=name), ())
        stored, queued = projected, ()
    _detach_timeline(state, sheet.id)
    _detach_timeline(state, old.id)
    _attach_timeline(state, old.timeline_id, sheet, stored)
    state.creatures.update_fields(old.id, suspended_timeline=None)
    state.creatures.update_fields(sheet.id, operations=queued, suspended_timeline=old.suspended_timeline)


def switch_timeline(context: CommandContext, old: CreatureRecord, sheet: Sheet, *, is_revert: bool) -> None:
    """Leave the HP of `old` for the different HP of `sheet`, which may have the same id.

    `is_revert` tells that `old` is a form that has ended, for a client that does not send `Sheet.form`.
    """
    state, suspended = context.state, old.suspended_timeline
    if old.sheet.form or is_revert:
        _detach_timeline(state, old.id)
    elif old.id == sheet.id or sheet.replaces == old.id:  # no document has the original HP until it reverts
        values = HpState.from_stats(old.sheet.stats)
        suspended = SuspendedTimeline(old.timeline_id, values) if old.timeline_id else None
        _detach_timeline(state, old.id)
    state.creatures.update_fields(old.id, suspended_timeline=None)
    if old.id == sheet.id:
        _attach_timeline(state, None, sheet, HpState.from_stats(sheet.stats))
    if suspended and sheet.form is None:
        _resume_timeline(context, suspended, sheet)
    else:
        state.creatures.update_fields(sheet.id, suspended_timeline=suspended)


def notify_of_inactive_form(
    context: CommandContext, incident: Incident, current: CreatureRecord, replays: list[ReplayResult]
) -> None:
    """Tell the GM if an override edited a timeline that is not the HP of any form of `current` now."""
    state, target_id = context.state, incident.action.target.id
    key = incident.event_keys.get(target_id)
    if key is None or state.timelines[key.timeline_id].creature_id:
        return
    if all(replay.timeline_id != key.timeline_id for replay in replays):
        return
    name = incident.labels[target_id]
    if current.suspended_timeline and current.suspended_timeline.id == key.timeline_id:
        context.notify_gm(localizer.format_message("notices.form-suspended", name=name), ())
        return
    steps = [timeline.get_step(state, key), *(step for _, step in timeline.iter_later_steps(state, key))]
    overflow = sum(_compute_overflow(step) for step in steps)
    details = (localizer.format_message("notices.form-overflow", amount=overflow),) if overflow else ()
    context.notify_gm(localizer.format_message("notices.form-ended", name=name), details)


def _compute_overflow(step: HpStep) -> int:
    """Return the damage and loss of `step` beyond the last hit point."""
    change = step.event.change
    unabsorbed = max(0, max(change.damage, change.tray_damage) - step.before.temp)
    return max(0, unabsorbed + change.loss - step.before.hp)


def _resume_timeline(context: CommandContext, suspended: SuspendedTimeline, sheet: Sheet) -> None:
    """Attach `suspended` to the record of `sheet`, and queue the corrections of overrides made meanwhile."""
    state = context.state
    _detach_timeline(state, sheet.id)
    _attach_timeline(state, suspended.id, sheet, suspended.values)
    desired, _ = timeline.get_final_states(state, suspended.id)
    if desired == suspended.values:
        return
    incident_ids = (
        step.event.id
        for page_number in reversed(range(state.timelines[suspended.id].page_count))
        for step in reversed(timeline.list_steps(state, suspended.id, page_number))
        if step.event.is_incident
    )
    if incident_id := next(incident_ids, None):
        template = Operation(context.generate_id(), incident_id, override=True)
        operations.enqueue_operation(state, sheet.id, desired, template)


def _detach_timeline(state: TableState, creature_id: str) -> None:
    if timeline_id := state.creatures[creature_id].timeline_id:
        state.timelines.update_fields(timeline_id, creature_id=None)
    state.creatures.update_fields(creature_id, timeline_id=None, operations=())


def _attach_timeline(state: TableState, timeline_id: str | None, sheet: Sheet, values: HpState) -> None:
    """Store `sheet` with `values`, from which `store_sheet` records how the real sheet differs."""
    if timeline_id:
        state.timelines.update_fields(timeline_id, creature_id=sheet.id)
    state.creatures.update_fields(sheet.id, timeline_id=timeline_id, sheet=replace(sheet, trays={}))
    hp_sync.set_sheet_values(state, sheet.id, values)

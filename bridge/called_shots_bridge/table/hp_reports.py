"""Timeline events for the damage and healing that the host game applied itself."""

from msgspec.structs import replace

from called_shots.actions.healing import REST_SECONDS
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table import creatures, hp_sync, incident_hp, operations, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.events import HpChangeEvent
from called_shots_bridge.table.hp_events import EventKey, HpChange, HpState, apply_change, infer_change
from called_shots_bridge.table.records import CreatureRecord


def handle_hp_changed(context: CommandContext, command: c.HpChanged) -> None:
    sheet, stored = command.target, context.state.creatures.get(command.target.id)
    key = _merge_into_last_event(context, stored, command) if stored else None
    if key is None and not (stored and _is_report_superseded(context, stored, command)):
        key = _record_report(context, command)
    cause = command.cause or c.HpCause()
    if key and (command.change or cause.damage or cause.healing or cause.restores_hp):
        context.log_events.append(HpChangeEvent(sheet.id, key, cause.damage or max(0, -command.change)))


def _is_report_superseded(context: CommandContext, record: CreatureRecord, command: c.HpChanged) -> bool:
    """Return whether a sheet that was read after the change of `command` has already been stored."""
    if not (command.age and record.timeline_id):
        return False
    events = timeline.iter_recent_events(context.state, record.timeline_id)
    later_changes = [event.change for _, event in events if event.at > context.timestamp - command.age]
    operation_id = command.target.last_operation
    queued_ids = (queued.operation.id for queued in record.operations)
    if operation_id not in {record.sheet.last_operation, *record.confirmed_operation_ids, *queued_ids}:
        return bool(later_changes)  # it precedes a restore or the first operation
    is_consecutive = command.was == operations.predict_sheet_values(record, operation_id).hp
    return not is_consecutive and any(change.checkpoint for change in later_changes)


def _merge_into_last_event(
    context: CommandContext, record: CreatureRecord, command: c.HpChanged
) -> EventKey | None:
    """Give the last event its cause and return its key, if a sheet has shown the change of `command`."""
    state, stats = context.state, command.target.stats
    last = next(timeline.iter_recent_events(state, record.timeline_id), None) if record.timeline_id else None
    if last is None or record.operations or state.hp_lines.get(last[1].id):
        return None
    key, event = last
    step, inferred = timeline.get_step(state, key), event.change
    is_inferred = inferred == infer_change(step.before, step.after) and (
        inferred.checkpoint or inferred.temp_value is not None
    )
    reported_values = (command.was, stats.hp, stats.temp_hp)
    if not is_inferred or (step.before.hp, step.after.hp, step.after.temp) != reported_values:
        return None
    change = _infer_reported_change(command, step.before)
    if change is None:
        return None
    change = replace(change, revives=inferred.revives, max_hp=inferred.max_hp, kills=inferred.kills)
    if apply_change(step.before, change) != step.after:
        return None
    reported = hp_sync.build_event(context, record, change, is_private=command.private)
    merged = replace(event, change=change, visibility=reported.visibility, message=command.message)
    timeline.edit_events(state, {key: merged})
    creatures.upsert_creature(context, command.target, "target")
    return key


def _record_report(context: CommandContext, command: c.HpChanged) -> EventKey | None:
    """Append the events for `command`, and return the key of the one to log."""
    sheet = command.target
    after = HpState.from_stats(sheet.stats)
    before = _infer_previous_state(command, context.state.creatures.get(sheet.id))
    conditions = tuple(name for name in sheet.stats.conditions if name != "dead" or before.is_dead)
    previous_stats = replace(before.copy_into(sheet.stats), conditions=conditions)
    record = creatures.upsert_creature(context, replace(sheet, stats=previous_stats), "target")
    is_private = command.private
    hp_sync.ensure_timeline(context, record.id)
    key = None
    if change := _infer_reported_change(command, before):
        # A higher maximum makes room for the healing. A lower one clamps the HP only after the damage.
        change = replace(change, max_hp=after.max_hp if after.max_hp > before.max_hp else None)
        event = hp_sync.build_event(context, record, change, is_private=is_private, message=command.message)
        key = hp_sync.record_event(context, record.id, replace(event, at=event.at - command.age))
    if record.sheet.last_operation == sheet.last_operation:  # otherwise the sheet is outdated
        context.state.creatures.update_fields(record.id, sheet=sheet)
        remainder_key = hp_sync.record_difference(context, record.id, is_private=is_private, age=command.age)
        key = key or remainder_key
    return key


def upsert_healed_creature(
    context: CommandContext, command: c.GiveCare
) -> tuple[CreatureRecord, EventKey | None]:
    """Store the sheet of a `care` from Foundry, and record its healing unless the timeline has it already.

    Returns the record, and the key of the new event if there is one.
    """
    sheet = command.target
    assert isinstance(sheet, c.Sheet)
    change = incident_hp.describe_healing(sheet.stats, command.remedy)
    stored = context.state.creatures.get(sheet.id)
    if stored and (command.reported or _explain_last_event(context, stored, sheet, command)):
        current = HpState.from_stats(stored.sheet.stats).copy_into(sheet.stats)
        current_sheet = replace(
            sheet, stats=current, last_operation=stored.sheet.last_operation, trays=stored.sheet.trays
        )
        return creatures.upsert_creature(context, current_sheet, "target"), None
    record = creatures.upsert_creature(context, sheet, "target")
    key = record_healing(context, record, change, is_private=command.private)
    return context.state.creatures[record.id], key


def record_healing(
    context: CommandContext, record: CreatureRecord, change: HpChange, *, is_private: bool
) -> EventKey:
    return hp_sync.record_event(
        context, record.id, hp_sync.build_event(context, record, change, is_private=is_private)
    )


def _infer_previous_state(command: c.HpChanged, stored: CreatureRecord | None) -> HpState:
    """Return the state before the reported change. A revival precedes the change, and a death follows it."""
    after = HpState.from_stats(command.target.stats)
    known = operations.predict_sheet_values(stored, command.target.last_operation) if stored else after
    temp = command.was_temp
    if temp is None and command.change >= 0:
        temp = after.temp
    elif temp is None:
        temp = after.temp + max(0, -command.change - (command.was - after.hp))
        if stored and not (after.hp or after.temp):  # `change` may include damage beyond the last hit point
            temp = min(temp, known.temp)
    is_rest = command.cause is not None and command.cause.recovers_exhaustion > 0
    exhaustion = known.exhaustion if is_rest else after.exhaustion
    return HpState(command.was, temp, known.max_hp, exhaustion, known.is_dead and after.is_dead)


def _infer_reported_change(command: c.HpChanged, before: HpState) -> HpChange | None:
    """Return the change in its full amount, or None if `command` does not tell it."""
    stats = command.target.stats
    if cause := command.cause:
        if cause.manual:
            return None
        return HpChange(
            restores_hp=cause.restores_hp,
            healing=cause.healing,
            damage=cause.damage,
            temp_value=0 if cause.clears_temp else None,
            temp_grant=cause.temp,
            exhaustion=-cause.recovers_exhaustion,
        )
    if command.change < 0:
        is_full_amount = stats.hp + stats.temp_hp > 0 or -command.change > before.hp + before.temp
        return HpChange(damage=-command.change) if is_full_amount else None
    is_full_amount = stats.hp < stats.full_hp or command.change > stats.hp - before.hp
    return HpChange(healing=command.change) if is_full_amount and command.change else None


def _explain_last_event(
    context: CommandContext, record: CreatureRecord, sheet: c.Sheet, command: c.GiveCare
) -> bool:
    """Return whether the last event is the HP gain of `command`, and if so give it its amount and privacy.

    `sheet` has the HP before the remedy. Its gain can arrive first, in a sheet or as a rest's `hp-changed`.
    """
    state, remedy = context.state, command.remedy
    last = next(timeline.iter_recent_events(state, record.timeline_id), None) if record.timeline_id else None
    if last is None:
        return False
    key, event = last
    step, change = timeline.get_step(state, key), incident_hp.describe_healing(sheet.stats, remedy)
    is_candidate = event.change.checkpoint or (event.change.healing and remedy.source in REST_SECONDS)
    expected_hp = apply_change(HpState.from_stats(sheet.stats), change).hp
    if (
        event.is_incident
        or not is_candidate
        or expected_hp == sheet.stats.hp
        or (step.before.hp, step.after.hp) != (sheet.stats.hp, expected_hp)
    ):
        return False
    explained = replace(event.change, checkpoint=None, healing=change.healing, restores_hp=change.restores_hp)
    if event.change.checkpoint and apply_change(step.before, explained) == step.after:
        visibility = "secret" if command.private else event.visibility
        timeline.edit_events(state, {key: replace(event, change=explained, visibility=visibility)})
    return True

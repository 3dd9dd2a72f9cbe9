"""Records on the timeline what Foundry's damage tray has applied of a roll that a shot may also apply."""

from msgspec.structs import replace

from called_shots_bridge.protocol.commands import Sheet, TrayDamage
from called_shots_bridge.table import hp_sync, operations, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import EventKey, HpChange, HpEvent, HpState, apply_change
from called_shots_bridge.table.records import CreatureRecord
from called_shots_bridge.table.state import TableState


def find_roll_event(state: TableState, timeline_id: str, message: str) -> tuple[EventKey, HpEvent] | None:
    """Return the recent event that holds the shot or the tray damage of the roll `message`."""
    for key, event in timeline.iter_recent_events(state, timeline_id):
        if event.message == message and (event.is_incident or event.change.tray_damage):
            return key, event
    return None


def record_tray_damage(context: CommandContext, creature_id: str, sheet: Sheet) -> None:
    """Record the damage in `sheet.trays` that the stored sheet lacks, on the event of its roll if any."""
    state = context.state
    stored = state.creatures[creature_id].sheet
    additions = {
        message: replace(
            tray, amount=tray.amount - old.amount, hp=tray.hp - old.hp, temp=tray.temp - old.temp
        )
        for message, tray in sheet.trays.items()
        if tray.amount > (old := stored.trays.get(message) or TrayDamage(0)).amount
    }
    if not additions:
        return
    timeline_id = hp_sync.ensure_timeline(context, creature_id)
    before, after = _infer_states(state.creatures[creature_id], sheet, list(additions.values()))
    trays = get_remaining_trays(stored, sheet)
    state.creatures.update_fields(
        creature_id, sheet=replace(sheet, stats=before.copy_into(sheet.stats), trays=trays)
    )
    hp_sync.record_difference(context, creature_id)
    clamping_incident_id = None
    for message, tray in additions.items():
        if found := find_roll_event(state, timeline_id, message):
            key, event = _move_unapplied_event(context, *found)
            change = replace(event.change, tray_damage=event.change.tray_damage + tray.amount)
            timeline.edit_events(state, {key: replace(event, change=change)})
            if change.max_hp_loss:  # the lower maximum may already have taken some of this damage
                clamping_incident_id = event.id
        else:
            record, change = state.creatures[creature_id], HpChange(tray_damage=tray.amount)
            event = hp_sync.build_event(context, record, change, is_private=tray.private, message=message)
            timeline.append_event(state, timeline_id, event)
    state.creatures.update_fields(creature_id, sheet=replace(sheet, stats=after.copy_into(sheet.stats)))
    hp_sync.correct_race(context, creature_id, clamping_incident_id)


def get_remaining_trays(stored: Sheet, sheet: Sheet) -> dict[str, TrayDamage]:
    """Return `stored.trays` without those that the last operation of `sheet` has adopted."""
    return {message: tray for message, tray in stored.trays.items() if message in sheet.trays}


def _infer_states(record: CreatureRecord, sheet: Sheet, trays: list[TrayDamage]) -> tuple[HpState, HpState]:
    """Return the values of `sheet` without the damage in `trays`, and those that the damage explains."""
    stored, final = HpState.from_stats(record.sheet.stats), HpState.from_stats(sheet.stats)
    predicted = operations.predict_sheet_values(record, sheet.last_operation)
    damage = HpChange(damage=sum(tray.amount for tray in trays))
    if predicted != stored:  # Foundry has also applied an operation, before or after `trays`
        tray_first = operations.predict_sheet_values(
            record, sheet.last_operation, apply_change(stored, damage)
        )
        if final in (apply_change(predicted, damage), tray_first):
            return predicted, final
    previous_hp = final.hp - sum(tray.hp for tray in trays)
    if final.max_hp < previous_hp <= stored.hp:  # the maximum was lowered after the damage
        final = replace(final, max_hp=stored.max_hp)
    before = replace(
        final,
        hp=max(0, min(previous_hp, max(final.max_hp, stored.hp))),  # it may have been healed since
        temp=max(0, final.temp - sum(tray.temp for tray in trays)),
    )
    return before, apply_change(before, damage)


def _move_unapplied_event(context: CommandContext, key: EventKey, event: HpEvent) -> tuple[EventKey, HpEvent]:
    """Move a shot's `event` to the end if it is still empty, because the tray applies its roll only now."""
    state = context.state
    if not event.is_incident or event.change != HpChange() or not timeline.list_later_events(state, key):
        return key, event
    timeline.edit_events(state, {key: HpEvent(context.generate_id(), event.at)})
    moved = replace(event, at=context.timestamp)
    new_key = timeline.append_event(state, key.timeline_id, moved)
    event_keys = state.incidents[event.id].event_keys
    state.incidents.update_fields(
        event.id, event_keys={i: new_key if old == key else old for i, old in event_keys.items()}
    )
    return new_key, moved

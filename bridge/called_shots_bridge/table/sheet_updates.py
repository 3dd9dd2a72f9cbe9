"""Stores a creature's new sheet, and records on its timeline what must have happened since the last one."""

from msgspec.structs import replace

from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.commands import Sheet
from called_shots_bridge.protocol.views import Operation
from called_shots_bridge.table import hp_sync, operations, tray_damage
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import HpChange, HpState, infer_change
from called_shots_bridge.table.records import CreatureRecord


def store_sheet(context: CommandContext, creature_id: str, sheet: Sheet) -> None:
    """Make `sheet` the creature's sheet, and record on its timeline how the two differ."""
    state = context.state
    record = state.creatures[creature_id]
    if record.restore_count != state.table_record.restore_count:
        _cancel_outdated_operations(context, record, sheet)
    elif sheet.last_operation in record.confirmed_operation_ids[:-1]:  # read before a confirmed operation
        stats = HpState.from_stats(record.sheet.stats).copy_into(sheet.stats)
        sheet = replace(
            sheet, stats=stats, last_operation=record.sheet.last_operation, trays=record.sheet.trays
        )
    if sheet == record.sheet:
        return
    if sheet.player and HpState.from_stats(sheet.stats) != HpState.from_stats(record.sheet.stats):
        hp_sync.ensure_timeline(context, creature_id)  # the party view reads a player's health from it
    tray_damage.record_tray_damage(context, creature_id, sheet)
    if record.hosted and sheet.stats.hp != record.sheet.stats.hp:  # a waiting shot must see this change
        hp_sync.ensure_timeline(context, creature_id)
    _record_racing_change(context, creature_id, sheet)
    state.creatures.update_fields(creature_id, sheet=sheet)
    hp_sync.record_difference(context, creature_id)


def _record_racing_change(context: CommandContext, creature_id: str, sheet: Sheet) -> None:
    """Record new temporary HP, a new maximum or exhaustion in `sheet`, after the queued operations' events.

    Lost temporary HP is left to `record_difference`, because it may have expired or absorbed damage.
    """
    record = context.state.creatures[creature_id]
    if not record.operations or (
        record.operations[0].operation.id == record.sheet.last_operation != sheet.last_operation
    ):
        return
    predicted = operations.predict_sheet_values(record, sheet.last_operation)
    change = infer_change(predicted, HpState.from_stats(sheet.stats))
    change = replace(change, temp_value=None, checkpoint=None, kills=False, revives=False)
    if change != HpChange():
        stats, trays = (
            predicted.copy_into(record.sheet.stats),
            tray_damage.get_remaining_trays(record.sheet, sheet),
        )
        previous = replace(record.sheet, stats=stats, last_operation=sheet.last_operation, trays=trays)
        context.state.creatures.update_fields(creature_id, sheet=previous)
        hp_sync.record_event(
            context, creature_id, hp_sync.build_event(context, record, change, is_private=False)
        )


def _cancel_outdated_operations(context: CommandContext, record: CreatureRecord, sheet: Sheet) -> None:
    """Handle the first `sheet` after a restore: cancel overrides computed from HP that it contradicts."""
    queued_operations = record.operations
    override_ids = {queued.operation.id for queued in queued_operations if queued.operation.override}
    is_contradicted = HpState.from_stats(sheet.stats) != HpState.from_stats(record.sheet.stats)
    if override_ids and is_contradicted and sheet.last_operation not in override_ids:
        queued_operations = tuple(
            replace(queued, operation=Operation(operation.id, operation.incident, drop=operation.drop))
            if (operation := queued.operation).override
            else queued
            for queued in queued_operations
        )
        context.notify_gm(
            localizer.format_message("notices.override-after-restore", name=sheet.label or sheet.stats.name),
            (),
        )
    context.state.creatures.update_fields(
        record.id,
        operations=queued_operations,
        confirmed_operation_ids=(),  # the world may have been restored too, to before any of them
        restore_count=context.state.table_record.restore_count,
    )

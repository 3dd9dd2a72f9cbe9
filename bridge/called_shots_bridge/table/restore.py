"""Cleanup after restoring a backup."""

from msgspec.structs import replace

from called_shots_bridge.i18n import localizer
from called_shots_bridge.table import creatures, incidents, operations
from called_shots_bridge.table.context import CommandContext


def discard_pending_work(context: CommandContext) -> None:
    """Drop unfinished incidents and queued operations, which may have been applied since the backup."""
    state, hp_warnings = context.state, []
    for incident in state.incidents.list_active():
        while incident.status in ("open", "held"):  # closing an amend may leave it held
            incident = incidents.close_incident(context, incident, "dropped")
        state.incidents.update_fields(incident.id, card_revision=incident.revision)
    for record in state.creatures.list_active():
        if record.operations:
            hp_warnings.append(
                localizer.format_message("notices.check-hp", name=creatures.get_display_name(record))
            )
        # The timeline includes the operations. If Foundry did not apply them, its next sheet shows that.
        state.creatures.update_fields(
            record.id,
            sheet=replace(record.sheet, stats=operations.project_stats(state, record)),
            operations=(),
            last_turn_round=None if record.hosted else record.last_turn_round,
        )
    state.table_records.update_fields(
        state.table_record.id, restore_count=state.table_record.restore_count + 1
    )
    context.notify_gm(localizer.format_message("notices.restored"), tuple(hp_warnings))

"""Handlers for the host game's reports: sheets, applied operations, effects and chat cards."""

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.table import creatures, hp_sync, identity, incidents, operations
from called_shots_bridge.table.context import CommandContext


def handle_applied(context: CommandContext, command: c.Applied) -> None:
    record = context.state.creatures.get(command.creature)
    if not record or not record.operations or record.operations[0].operation.id != command.operation:
        raise ProtocolError("stale", "That is not the creature's next operation.", "operation")
    if command.receipt.missing:
        _mark_creature_deleted(context, record.id)
    else:
        operations.confirm_operation(context.state, record.id, command.receipt)
        hp_sync.record_difference(context, record.id)


def handle_dealt_elsewhere(context: CommandContext, command: c.DealtElsewhere) -> None:
    incident = incidents.require_incident(context, command.incident)
    if incident.status != "undone":
        raise ProtocolError("stale", "That shot has been redone meanwhile. Check the HP.", "incident")
    context.state.incidents.update_fields(
        incident.id, dealt_elsewhere=incident.dealt_elsewhere + command.amount
    )


def handle_synced(context: CommandContext, command: c.Synced) -> None:
    for creature_id, effect_ids in command.effects.items():
        if record := context.state.creatures.get(creature_id):
            retracted_ids = tuple(i for i in record.retracted_effect_ids if i in effect_ids)
            context.state.creatures.update_fields(
                creature_id, reported_effect_ids=effect_ids, retracted_effect_ids=retracted_ids
            )
    for incident_id, revision in command.cards.items():
        if context.state.incidents.get(incident_id):
            context.state.incidents.update_fields(incident_id, card_revision=revision)
    for sheet in command.sheets:
        creatures.upsert_creature(context, sheet, "sheets")


def handle_seen(context: CommandContext, command: c.Seen) -> None:
    for sheet in command.sheets:
        creatures.upsert_creature(context, sheet, "sheets")
    table_record = context.state.table_record
    if command.present is not None and command.present != table_record.present_ids:
        context.state.table_records.update_fields(table_record.id, present_ids=command.present)
    for creature_id in command.gone:
        if context.state.creatures.get(creature_id):
            _mark_creature_deleted(context, creature_id)


def _mark_creature_deleted(context: CommandContext, creature_id: str) -> None:
    """Set the creature's wounds aside. Unless it continues under another id, close its unfinished work."""
    state = context.state
    record = state.creatures[creature_id]
    state.creatures.update_fields(
        creature_id,
        wounds=(),
        wounds_at_deletion=record.wounds or record.wounds_at_deletion,
        reported_effect_ids=(),
        is_deleted=True,
    )
    # A form can be deleted just before its original takes the creature back.
    survivors = (
        identity.get_current_record(state, creature_id),
        state.creatures[record.original_id or record.id],
    )
    if not all(survivor.is_deleted for survivor in survivors):
        return
    unapplied_ids = {queued.operation.incident for queued in record.operations}
    state.creatures.update_fields(creature_id, operations=())
    hp_sync.record_difference(context, creature_id)
    unfinished_ids = {i.id for i in state.incidents.list_active() if i.status in ("open", "held")}
    for incident in map(state.incidents.__getitem__, sorted(unapplied_ids | unfinished_ids)):
        target = identity.get_current_record(state, incident.action.target.id)
        if target.id == creature_id:  # deleting a bystander does not close the shot
            # A final shot loses only its unfinished override, in case the deletion is undone.
            was_final = incident.previous and incident.previous.status in ("done", "undone")
            if was_final and incident.id not in unapplied_ids:
                incidents.cancel_override(context, incident)
            else:
                incidents.close_incident(context, incident, "missing")

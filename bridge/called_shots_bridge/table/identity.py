"""Finds the record of a creature whose id has changed, by a change of form or a move to another scene."""

from called_shots_bridge.protocol.commands import Sheet
from called_shots_bridge.table.records import CreatureRecord
from called_shots_bridge.table.state import TableState


def get_current_record(state: TableState, creature_id: str) -> CreatureRecord:
    """Return the record that now has the wounds of the creature that had `creature_id`."""
    record = state.creatures[creature_id]
    while record.successor_id:
        record = state.creatures[record.successor_id]
    return record


def get_acting_record(state: TableState, creature_id: str) -> CreatureRecord:
    """Return the record that rolls for `creature_id` and receives its new wounds.

    That is its successor, except after a `change-form` or for a former form in use as a separate creature.
    """
    record, current = state.creatures[creature_id], get_current_record(state, creature_id)
    is_dormant_form = current.original_id and record.sheet.original in (None, current.original_id)
    return current if record.is_deleted or is_dormant_form else record


def get_hp_record(state: TableState, creature_id: str) -> CreatureRecord:
    """Return the record that takes new damage to `creature_id`: its successor, if that has the same HP."""
    record, acting = state.creatures[creature_id], get_acting_record(state, creature_id)
    shares_hp = record.timeline_id is None and record.sheet.form == acting.sheet.form
    return acting if shares_hp else record


def find_predecessor(state: TableState, sheet: Sheet) -> CreatureRecord | None:
    """Return the record that `sheet` takes the creature over from, if it is not the sheet's own."""
    record = None
    if sheet.original and state.creatures.get(sheet.original):
        current = get_current_record(state, sheet.original)
        record = current if current.original_id in (None, sheet.original) else None
    elif sheet.replaces:
        record = state.creatures.get(sheet.replaces)
    # A deleted token can have several copies, and only the first continues it.
    return record if record and record.id != sheet.id and not record.successor_id else None

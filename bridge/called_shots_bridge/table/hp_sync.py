"""Keeps a creature's timeline and its sheet equal.

After every command, the timeline ends at the state that the sheet will have once its queued operations are
applied. A change of known cause is appended, and Foundry is corrected if it raced with an operation. Any
other difference is appended as inferred, so the sheet wins.
"""

from msgspec.structs import replace

from called_shots_bridge.protocol.views import Operation
from called_shots_bridge.table import operations, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import (
    EventKey,
    HpChange,
    HpEvent,
    HpState,
    Visibility,
    apply_change,
    infer_change,
)
from called_shots_bridge.table.records import CreatureRecord, Timeline
from called_shots_bridge.table.state import TableState


def ensure_timeline(context: CommandContext, creature_id: str) -> str:
    """Return the id of the creature's timeline, which is started at its current state if it has none."""
    record = context.state.creatures[creature_id]
    if record.timeline_id:
        return record.timeline_id
    start = operations.project_hp_state(context.state, record)
    created = timeline.create_timeline(context.state, Timeline(context.generate_id(), creature_id), start)
    context.state.creatures.update_fields(creature_id, timeline_id=created.id)
    return created.id


def record_difference(
    context: CommandContext, creature_id: str, *, is_private: bool = False, age: float = 0
) -> EventKey | None:
    """Append an event, `age` seconds ago, for any difference between the timeline and the projected sheet."""
    record = context.state.creatures[creature_id]
    if record.timeline_id is None:
        return None
    recorded, _ = timeline.get_final_states(context.state, record.timeline_id)
    projected = operations.project_hp_state(context.state, record)
    if projected == recorded:
        return None
    event = build_event(context, record, infer_change(recorded, projected), is_private=is_private)
    return timeline.append_event(context.state, record.timeline_id, replace(event, at=event.at - age))


def record_event(context: CommandContext, creature_id: str, event: HpEvent) -> EventKey:
    """Append `event`, which the host game has applied to the stored sheet's values, and update that sheet."""
    timeline_id, record = ensure_timeline(context, creature_id), context.state.creatures[creature_id]
    stats = record.sheet.stats
    queued_max_hp = operations.project_stats(context.state, record).full_hp - stats.full_hp
    key = timeline.append_event(context.state, timeline_id, timeline.shift_max_hp(event, queued_max_hp))
    set_sheet_values(context.state, creature_id, apply_change(HpState.from_stats(stats), event.change))
    correct_race(context, creature_id)
    return key


def build_event(
    context: CommandContext,
    record: CreatureRecord,
    change: HpChange,
    *,
    is_private: bool,
    message: str | None = None,
) -> HpEvent:
    """Return an event for a `change` that no incident made."""
    visibility: Visibility = "secret" if is_private or record.sheet.hidden else "public"
    is_manual_edit = change.checkpoint is not None or change.max_hp is not None
    if is_manual_edit and not (is_private or record.sheet.player or record.combat):
        visibility = "baseline"  # the GM is preparing a monster
    return HpEvent(context.generate_id(), context.timestamp, change, visibility, message)


def set_sheet_values(state: TableState, creature_id: str, values: HpState) -> None:
    sheet = state.creatures[creature_id].sheet
    state.creatures.update_fields(creature_id, sheet=replace(sheet, stats=values.copy_into(sheet.stats)))


def correct_race(context: CommandContext, creature_id: str, incident_id: str | None = None) -> None:
    """Queue a correction if the host's order of events gives another total than the timeline's.

    That can be so if operations are queued, or if the event of `incident_id` was applied in two parts.
    """
    record = context.state.creatures[creature_id]
    incident_id = record.operations[-1].operation.incident if record.operations else incident_id
    if incident_id and record.timeline_id:
        desired, _ = timeline.get_final_states(context.state, record.timeline_id)
        template = Operation(context.generate_id(), incident_id)
        operations.enqueue_operation(context.state, creature_id, desired, template)

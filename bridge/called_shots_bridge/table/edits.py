"""Handlers for manual wound edits. Each edit is an incident, so it is logged and can be undone."""

from called_shots import Action, Removal, Wound
from called_shots.manual_edits import Infliction, PoolEdit, Retiming
from called_shots.model.derived_stats import compute_part_hp
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.table import creatures, incidents
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.overrides import build_override_entry
from called_shots_bridge.table.records import CreatureRecord, Incident
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.wounds import get_source_incident_id


def handle_add_wound(context: CommandContext, command: c.AddWound) -> Incident | None:
    record = creatures.upsert_creature(context, command.creature, "creature")
    action = Infliction(
        creatures.project_creature(context.state, record),
        command.wound,
        command.part,
        command.duration,
        command.damage,
        command.dice,
        command.replaces,
        creatures.get_creature_time(context.state, record),
        context.generate_id(),
    )
    return _run_edit(context, command, record, action)


def handle_retime_wound(context: CommandContext, command: c.RetimeWound) -> Incident | None:
    record = _require_wound_bearer(context, command.creature, command.wound)
    target, now = (
        creatures.project_creature(context.state, record),
        creatures.get_creature_time(context.state, record),
    )
    return _run_edit(context, command, record, Retiming(target, command.wound, command.seconds, now))


def handle_remove_wound(context: CommandContext, command: c.RemoveWound) -> Incident | None:
    record = _require_wound_bearer(context, command.creature, command.wound)
    return _run_edit(
        context, command, record, Removal(creatures.project_creature(context.state, record), command.wound)
    )


def handle_set_part_hp(context: CommandContext, command: c.SetPartHp) -> Incident | None:
    record = creatures.require_creature(context, command.creature, "creature")
    target, now = (
        creatures.project_creature(context.state, record),
        creatures.get_creature_time(context.state, record),
    )
    return _run_edit(
        context, command, record, PoolEdit(target, command.part, command.hp, now, context.generate_id())
    )


def update_resized_parts(context: CommandContext) -> None:
    """Update the wounds of each part whose pool was emptied or refilled by a change of maximum HP.

    That includes an override of damage that the part took under another maximum.
    """
    state = context.state
    for creature_id, original in list(state.creatures.originals.items()):
        record = state.creatures[creature_id]
        is_resized = not original or original.sheet.stats.full_hp != record.sheet.stats.full_hp
        if original and not is_resized and _list_pool_wounds(original) == _list_pool_wounds(record):
            continue
        wounds = (*record.wounds, *(original.wounds if original else ()))
        for part in dict.fromkeys(w.part for w in wounds if w.part and w.pool and w.pool.percent):
            target = creatures.project_creature(state, state.creatures[creature_id])
            pool = context.rules.get_part_pool(part.kind)
            if not (pool and pool.percent and part in target.get_parts(part.kind)):
                continue
            part_wounds = [wound for wound in target.wounds if wound.part == part and wound.is_refillable]
            is_marked_empty = any(not wound.pool for wound in part_wounds)
            if is_marked_empty != (compute_part_hp(target, part, pool).hp == 0) and (
                is_resized or any(_is_affected_by_resize(state, record, wound) for wound in part_wounds)
            ):
                now = creatures.get_creature_time(state, record)
                incidents.run_action(
                    context, PoolEdit(target, part.id, None, now, context.generate_id()), [record]
                )


def _list_pool_wounds(record: CreatureRecord) -> list[Wound]:
    return [wound for wound in record.wounds if wound.drained]


def _is_affected_by_resize(state: TableState, record: CreatureRecord, wound: Wound) -> bool:
    """Return whether a change of maximum HP inflicted `wound`, or has happened since."""
    action = state.incidents[get_source_incident_id(wound.id)].action
    is_resize = isinstance(action, PoolEdit) and action.hp is None
    return is_resize or action.target.stats.full_hp != record.sheet.stats.full_hp


def _require_wound_bearer(context: CommandContext, creature_id: str, wound_id: str) -> CreatureRecord:
    record = creatures.require_creature(context, creature_id, "creature")
    if all(wound.id != wound_id for wound in record.wounds):
        raise ProtocolError("stale", "The creature does not have that wound.", "wound")
    return record


def _run_edit(
    context: CommandContext, command: c.Override, record: CreatureRecord, action: Action
) -> Incident | None:
    return incidents.run_action(
        context, action, [record], overrides=(build_override_entry(context, command),)
    )

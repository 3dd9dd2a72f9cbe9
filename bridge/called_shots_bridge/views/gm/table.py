"""The `state` and `update` frames: a table's active records, and one command's changes to them."""

from msgspec.structs import replace

from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol import public as pub
from called_shots_bridge.protocol import views as v
from called_shots_bridge.table import identity
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Combat, Incident
from called_shots_bridge.table.state import SINGLETON_ID, TableState
from called_shots_bridge.views import public
from called_shots_bridge.views.gm.creatures import build_creature_view
from called_shots_bridge.views.gm.incidents import build_incident_view


def build_state_frame(state: TableState, *, writer: bool, foundry_online: bool) -> frames.State:
    incidents = sorted(state.incidents.list_active(), key=lambda incident: incident.at)
    return frames.State(
        writer,
        state.table_record.settings,
        tuple(build_incident_view(state, incident) for incident in incidents),
        tuple(build_creature_view(state, record) for record in state.creatures.list_active()),
        tuple(map(_build_combat_view, state.combats.list_active())),
        foundry_online,
        state.stream_state.settings,
        marks=state.stream_state.marks,
    )


def build_update_frame(context: CommandContext, lines: tuple[pub.Line, ...]) -> frames.Update:
    state, incidents, creature_views, deleted_ids = context.state, [], [], []
    for incident_id, original in state.incidents.originals.items():
        if _has_view_changed(original, incident := state.incidents[incident_id]):
            incidents.append(build_incident_view(state, incident))
    incidents += [
        build_incident_view(state, state.incidents[line.incident.id])
        for line in lines
        if line.replayed and line.incident and line.kind != "shot"  # its `hp_healed` may have changed
    ]
    for creature_id in state.creatures.originals:
        creature_views.append(build_creature_view(state, record := state.creatures[creature_id]))
        if record.is_deleted:
            deleted_ids.append(creature_id)
    old_table_record, old_stream_state = (
        state.table_records.originals.get(SINGLETON_ID),
        state.stream_states.originals.get(SINGLETON_ID),
    )
    return frames.Update(
        tuple(incidents),
        tuple(creature_views),
        lines,
        context.settings if old_table_record and old_table_record.settings != context.settings else None,
        tuple(map(_build_combat_view, state.combats.get_modified())) if state.combats.originals else (),
        tuple(deleted_ids),
        stream=stream_settings
        if old_stream_state and old_stream_state.settings != (stream_settings := state.stream_state.settings)
        else None,
        marks=marks
        if old_stream_state and old_stream_state.marks != (marks := state.stream_state.marks)
        else None,
        menu=_build_menu_update(context),
        menu_outdated=bool(state.actor_settings.originals),
    )


def _build_menu_update(context: CommandContext) -> pub.PublicMenu | None:
    """Return the aim menu for the hosted creatures whose public wounds the command may have changed."""
    state = context.state
    records = {
        creature_id: record
        for creature_id, original in state.creatures.originals.items()
        if (record := state.creatures[creature_id]).wounds != (original.wounds if original else ())
    }
    for incident_id, old in state.incidents.originals.items():
        if old and old.private != (incident := state.incidents[incident_id]).private:
            records |= {i: identity.get_current_record(state, i) for i in incident.labels}
    # The module uses only the entries that it has already, which are those of visible tokens.
    sheets = tuple(replace(record.sheet, hidden=False) for record in records.values() if record.hosted)
    return public.build_aim_menu(state, context.rules, sheets) if sheets else None


def _build_combat_view(combat: Combat) -> v.CombatView:
    return v.CombatView(combat.id, combat.round, combat.order, combat.position, combat.running)


def _has_view_changed(original: Incident | None, incident: Incident) -> bool:
    if original is None or original.damage_message != incident.damage_message:
        return True
    return (original.revision, original.card_revision) != (incident.revision, incident.card_revision)

"""What open and held shots are expected to do, so that a later shot at the same creature accounts for it."""

from msgspec.structs import replace

from called_shots import Creature, Shot
from called_shots.model.outcome import Impact
from called_shots_bridge.table import incident_hp, reconciliation
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState


def list_pending_shots(state: TableState, timeline_id: str | None) -> list[Incident]:
    """Return the open and held shots that have a position on the timeline, under any id of their target."""
    return [
        incident
        for incident in state.incidents.list_active()
        if is_pending(incident) and targets_timeline(incident, timeline_id)
    ]


def targets_timeline(incident: Incident, timeline_id: str | None) -> bool:
    """Return whether the target of `incident`, and not a bystander, has its event on the timeline."""
    key = incident.event_keys.get(incident.action.target.id)
    return key is not None and key.timeline_id == timeline_id


def is_pending(incident: Incident) -> bool:
    is_unfinished = incident.status in ("open", "held") and not reconciliation.is_suspended(incident)
    return is_unfinished and isinstance(incident.action, Shot)


def get_expected_impact(incident: Incident) -> Impact:
    """Return the impact on its target that `incident` has or, if it is pending, will have as it stands."""
    impacts = incident.outcome.impacts if is_pending(incident) else incident.applied_impacts
    return incident_hp.get_impact(impacts, incident.action.target.id)


def add_unapplied_impact(total: Impact, incident: Incident) -> Impact:
    """Return `total` plus the damage, loss and wounds that `incident` is expected to add."""
    expected = get_expected_impact(incident)
    applied = incident_hp.get_impact(incident.applied_impacts, incident.action.target.id)
    applied_ids = {wound.id for wound in applied.inflicted}
    is_damage_pending = incident.applies_hp and not incident.late and not incident.dealt_elsewhere
    return replace(
        total,
        damage=total.damage + (max(0, expected.damage - applied.damage) if is_damage_pending else 0),
        loss=total.loss + max(0, expected.loss - applied.loss),
        inflicted=[*total.inflicted, *(wound for wound in expected.inflicted if wound.id not in applied_ids)],
    )


def project_pending_shots(state: TableState, target: Creature, excluded_id: str | None = None) -> Creature:
    """Return `target` as it will be after the pending shots at it, other than `excluded_id`."""
    total = Impact(target.id)
    for incident in list_pending_shots(state, state.creatures[target.id].timeline_id):
        if incident.id != excluded_id:
            total = add_unapplied_impact(total, incident)
    return target.after(total) if total != Impact(target.id) else target

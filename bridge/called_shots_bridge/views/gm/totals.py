"""The HP totals on an incident's card."""

from called_shots_bridge.table import incident_hp, timeline
from called_shots_bridge.table.hp_events import HpChange, apply_change
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState


def compute_hp_totals(state: TableState, incident: Incident) -> tuple[int, int]:
    """Return the HP that `incident` takes from its target in full, and the HP that it restores."""
    target_id = incident.action.target.id
    impact, key = (
        incident_hp.get_impact(incident.applied_impacts, target_id),
        incident.event_keys.get(target_id),
    )
    if key is None or not (incident.applies_hp and incident.applied_impacts):
        return impact.damage + impact.loss, impact.healed
    change = timeline.get_event(state, key).change
    lost = max(impact.damage, change.tray_damage) + change.loss
    if not (change.healing or change.restores_hp):
        return lost, 0
    before = timeline.get_step(state, key).before
    healing = HpChange(restores_hp=change.restores_hp, healing=change.healing)
    return lost, apply_change(before, healing).hp - before.hp

"""Follow-ups: the incidents in which the wounds of an earlier incident bleed, change, end or are treated.

When an override takes a wound back, its follow-ups record that, so that no public view mentions the wound.
"""

from called_shots import Care, Shot, Treatment, Wound
from called_shots_bridge.table import wounds
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState


def update_follow_ups(state: TableState) -> None:
    """Index the follow-ups that the current command closed, and update those whose source it changed."""
    for incident_id, original in list(state.incidents.originals.items()):
        incident = state.incidents[incident_id]
        if original is None or original.revision != incident.revision:
            index_follow_up(state, incident)
        if original and (original.applied_impacts, original.private) != (
            incident.applied_impacts,
            incident.private,
        ):
            for follow_up_id in (*incident.follow_up_ids, *incident.bleed_incident_ids):
                _update_follow_up(state, state.incidents[follow_up_id])


def index_follow_up(state: TableState, incident: Incident) -> None:
    """Add `incident` to the follow-ups of its sources, if it is a finished follow-up."""
    source_ids = list_source_ids(incident) if incident.status == "done" else []
    for source in map(state.incidents.__getitem__, source_ids):
        if incident.id not in (*source.follow_up_ids, *source.bleed_incident_ids):
            state.incidents.update_fields(source.id, follow_up_ids=(*source.follow_up_ids, incident.id))
    if source_ids:
        state.incidents.update_fields(
            incident.id, reverted_wound_ids=_list_reverted_wound_ids(state, incident)
        )


def list_source_ids(incident: Incident) -> list[str]:
    """Return the ids of the incidents of which `incident` is a follow-up."""
    return list(dict.fromkeys(map(wounds.get_source_incident_id, _list_wound_ids(incident))))


def is_returned(incident: Incident) -> bool:
    """Return whether `incident` is a follow-up with no effect left, because its wounds were taken back."""
    impact = incident.outcome.impact
    if incident.status != "done" or not (incident.reverted_wound_ids or impact.bled):
        return False
    if incident.applies_hp and (impact.healed or isinstance(incident.action, Care)):
        return False
    bled = incident.applied_impacts[0].bled if incident.applied_impacts else {}
    return all(
        wound_id in incident.reverted_wound_ids or (wound_id in impact.bled and wound_id not in bled)
        for wound_id in _list_wound_ids(incident)
    )


def is_wound_applied(state: TableState, wound: Wound) -> bool:
    """Return whether the source of `wound` still inflicts it, or the wound that turned into it."""
    source = state.incidents[wounds.get_source_incident_id(wound.id)]
    return any(
        wound.id.startswith(f"{inflicted.id}/") or (inflicted.id, inflicted.key) == (wound.id, wound.key)
        for impact in source.applied_impacts
        for inflicted in impact.inflicted
    )


def _update_follow_up(state: TableState, incident: Incident) -> None:
    reverted_ids = _list_reverted_wound_ids(state, incident)
    private = incident.private or any(state.incidents[source].private for source in list_source_ids(incident))
    if (reverted_ids, private) != (incident.reverted_wound_ids, incident.private):
        original = state.incidents.originals.get(incident.id) or incident
        state.incidents.update_fields(
            incident.id,
            reverted_wound_ids=reverted_ids,
            private=private,
            revision=max(incident.revision, original.revision + 1),
        )


def _list_reverted_wound_ids(state: TableState, incident: Incident) -> tuple[str, ...]:
    impact = incident.outcome.impact
    wounds_by_id = {wound.id: wound for wound in (*impact.inflicted, *incident.action.target.wounds)}
    return tuple(
        wound_id
        for wound_id in _list_wound_ids(incident)
        if wound_id in wounds_by_id and not is_wound_applied(state, wounds_by_id[wound_id])
    )


def _list_wound_ids(incident: Incident) -> list[str]:
    """Return the ids of the other incidents' wounds that `incident` is about. A shot is never a follow-up."""
    action, impact = incident.action, incident.outcome.impact
    if isinstance(action, Shot) or any(
        wounds.get_source_incident_id(wound.id) == incident.id for wound in impact.inflicted
    ):
        return []
    affected = (*impact.inflicted, *impact.changed, *(ending.wound for ending in impact.ended))
    treated_ids = [action.wound] if isinstance(action, Treatment) else []
    return list(dict.fromkeys([*impact.bled, *(wound.id for wound in affected), *treated_ids]))

"""Keeps each timeline event as secret as the incident that caused it.

The host game applies the HP of an ordinary attack or of healing itself, and reports it separately. Such an
event is linked to its private incident in `Incident.external_event_keys`, so that a reveal covers both.
"""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from called_shots import Care, Shot
from called_shots_bridge.table import creatures, timeline, timeline_views
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import EventKey, HpEvent, Visibility
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState

ATTRIBUTION_WINDOW_SECONDS = 300
"""How far apart an incident and an HP change may be for them to be linked without a chat message."""
MAX_INCIDENTS_SEARCHED = 20


def update_visibility(context: CommandContext) -> None:
    """Apply the current command's changes of privacy, and link its new events to private incidents."""
    state = context.state
    for incident_id, original in list(state.incidents.originals.items()):
        incident = state.incidents[incident_id]
        if original and original.private and not incident.private:
            _set_visibility(state, (*_list_own_keys(incident), *incident.external_event_keys), "public")
        elif incident.private and not (
            original and original.private and original.damage_message == incident.damage_message
        ):
            _set_visibility(state, _list_own_keys(incident), "secret")
            _link_earlier_event(state, incident)
    linked_timeline_ids = set()
    for key, old, event in timeline_views.list_changed_events(state):
        if old or event.is_incident:
            continue
        if cause := _find_private_cause(context, key, event):
            _link_event(state, cause, key)
            linked_timeline_ids.add(key.timeline_id)
        elif key.timeline_id in linked_timeline_ids and event.change.kills:  # the same blow
            _set_visibility(state, [key], "secret")


def _list_own_keys(incident: Incident) -> list[EventKey]:
    return [*incident.event_keys.values(), *(entry.key for entry in incident.max_hp_returns)]


def _link_earlier_event(state: TableState, incident: Incident) -> None:
    """Link the HP change of the private `incident`, if the host game reported it first."""
    timeline_id = state.creatures[incident.action.target.id].timeline_id
    for key, event in timeline.iter_recent_events(state, timeline_id) if timeline_id else ():
        if event.is_incident or key in incident.external_event_keys:
            continue
        if _has_same_roll(incident, event) or _is_healing_of(incident, event):
            _link_event(state, incident, key)
            return


def _find_private_cause(context: CommandContext, key: EventKey, event: HpEvent) -> Incident | None:
    """Return the private incident that caused the new `event`, if any.

    Damage with no chat message is attributed to the oldest recent private hit whose HP is unaccounted for.
    """
    state, creature_id = context.state, context.state.timelines[key.timeline_id].creature_id
    is_unexplained_damage = event.message is None and _is_damage(event)
    if creature_id is None or not (event.message or is_unexplained_damage or event.visibility == "secret"):
        return None
    indices = range(state.creatures[creature_id].history_length)[-MAX_INCIDENTS_SEARCHED:]
    for incident in map(state.incidents.__getitem__, creatures.iter_history(state, creature_id, indices)):
        if not incident.private or incident.action.target.id != creature_id:
            continue
        if _has_same_roll(incident, event) or _is_healing_of(incident, event):
            return incident
        # A sheet that arrives with an attack or a damage roll precedes that hit.
        is_candidate = is_unexplained_damage and incident.id not in state.incidents.originals
        if is_candidate and _is_hp_left_to_gm(incident) and _is_linkable_by_time(incident, event):
            return incident
    return None


def _has_same_roll(incident: Incident, event: HpEvent) -> bool:
    extra_rolls = incident.action.extra_damage if isinstance(incident.action, Shot) else ()
    messages = (incident.damage_message, incident.message, *(roll.message for roll in extra_rolls))
    return event.message is not None and event.message in messages


def _is_healing_of(incident: Incident, event: HpEvent) -> bool:
    """Return whether `event` is the secret HP gain of `incident`, a `care` that the host game applied."""
    action, change = incident.action, event.change
    if not isinstance(action, Care) or incident.applies_hp or event.visibility != "secret":
        return False
    is_same_amount = change.restores_hp or 0 < change.healing == action.remedy.amount
    return is_same_amount and _is_linkable_by_time(incident, event)


def _is_linkable_by_time(incident: Incident, event: HpEvent) -> bool:
    return not incident.external_event_keys and abs(event.at - incident.at) < ATTRIBUTION_WINDOW_SECONDS


def _is_hp_left_to_gm(incident: Incident) -> bool:
    """Return whether `incident` is a hit whose damage the server has not applied and will not apply."""
    if not (isinstance(incident.action, Shot) and incident.outcome.hit) or incident.status == "undone":
        return False
    is_abandoned = incident.status in ("dropped", "lapsed") and not incident.is_damage_applied
    return is_abandoned or not incident.applies_hp


def _is_damage(event: HpEvent) -> bool:
    change = event.change
    if change.checkpoint:
        return change.checkpoint.change < 0
    is_temp_hp_loss = change.temp_value is not None and not (change.healing or change.restores_hp)
    return bool(change.damage or change.tray_damage or is_temp_hp_loss)


def _link_event(state: TableState, incident: Incident, key: EventKey) -> None:
    keys = state.incidents[incident.id].external_event_keys
    if key not in keys:
        state.incidents.update_fields(incident.id, external_event_keys=(*keys, key))
    _set_visibility(state, [key], "secret")


def _set_visibility(state: TableState, keys: Iterable[EventKey], visibility: Visibility) -> None:
    edits: dict[str, dict[EventKey, HpEvent]] = defaultdict(dict)
    for key in keys:
        event = timeline.find_event(state, key)  # a linked tray event is absent if a shot has taken it over
        if event and event.visibility != visibility:
            edits[key.timeline_id][key] = replace(event, visibility=visibility)
    for timeline_edits in edits.values():
        timeline.edit_events(state, timeline_edits)

"""Returns the maximum HP that a wound took, when the wound ends.

The loss is part of the event of the incident that inflicted the wound. The return is a later event, which
is empty unless the wound is inflicted and has ended. So overrides can come in any order.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from called_shots import Care
from called_shots.actions.healing import is_full_rest
from called_shots_bridge.table import identity, timeline, wounds
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import EventKey, HpChange, HpEvent, MaxHpReturn
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState


def iter_event_edits(context: CommandContext, cause: Incident) -> Iterator[tuple[EventKey, HpEvent]]:
    """Yield the edited return events of the wounds that `cause` inflicts or ends, now or before."""
    state = context.state
    source_ids = {cause.id: None} | {
        wounds.get_source_incident_id(ending.wound.id): None
        for incident in filter(None, (cause, state.incidents.originals.get(cause.id)))
        for impact in incident.applied_impacts
        for ending in impact.ended
        if ending.wound.max_hp_loss
    }
    for source_id in source_ids:
        losses = _get_ended_losses(state, state.incidents[source_id])
        for creature_id, wound_id in losses:
            _ensure_return_event(context, state.incidents[source_id], creature_id, wound_id, cause)
        for entry in state.incidents[source_id].max_hp_returns:
            event = timeline.get_event(state, entry.key)
            amount = losses.get((entry.creature_id, entry.wound_id), 0)
            change = HpChange(max_hp_gain=amount, restores_hp=bool(amount) and entry.restores_hp)
            if change != event.change:
                yield entry.key, replace(event, change=change)


def _get_ended_losses(state: TableState, source: Incident) -> dict[tuple[str, str], int]:
    """Return the `max_hp_loss` of each wound of `source` that has ended, by creature id and wound id."""
    return {
        (impact.creature, wound.id): wound.max_hp_loss
        for impact in source.applied_impacts
        for wound in impact.inflicted
        if wound.max_hp_loss
        and impact.creature in source.event_keys
        and not _has_wound(state, source, impact.creature, wound.id)
    }


def _has_wound(state: TableState, source: Incident, creature_id: str, wound_id: str) -> bool:
    bearer = wounds.get_wound_bearer(state, source, creature_id)
    records = bearer, identity.get_current_record(state, bearer.id)
    return any(wound.id == wound_id for r in records for wound in (*r.wounds, *r.wounds_at_deletion))


def _ensure_return_event(
    context: CommandContext, source: Incident, creature_id: str, wound_id: str, cause: Incident
) -> None:
    """Append an empty return event for the wound, unless it has one in effect or one of `cause`."""
    state = context.state
    old = next(
        (e for e in source.max_hp_returns if (e.creature_id, e.wound_id) == (creature_id, wound_id)), None
    )
    if old and (
        cause.id in (source.id, old.cause_id) or timeline.get_event(state, old.key).change.max_hp_gain
    ):
        return
    event = HpEvent(
        context.generate_id(), context.timestamp, visibility="secret" if source.private else "public"
    )
    key = timeline.append_event(state, source.event_keys[creature_id].timeline_id, event)
    action = cause.action
    restores_hp = isinstance(action, Care) and is_full_rest(action.target.stats, action.remedy)
    others = (entry for entry in source.max_hp_returns if entry is not old)
    entry = MaxHpReturn(creature_id, wound_id, cause.id, key, restores_hp)
    state.incidents.update_fields(source.id, max_hp_returns=(*others, entry))

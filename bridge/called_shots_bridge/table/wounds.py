"""Applies and reverts the wounds and cures of an incident."""

from msgspec.structs import replace

from called_shots import TimePasses, Wound
from called_shots.model.outcome import Ending, Impact
from called_shots.model.wound import deduplicate_wounds
from called_shots_bridge.table import creatures, identity
from called_shots_bridge.table.context import derive_id
from called_shots_bridge.table.records import CreatureRecord, Incident
from called_shots_bridge.table.state import TableState

WoundsById = dict[str, Wound]


def get_source_incident_id(wound_id: str) -> str:
    """Return the id of the incident that inflicted the wound."""
    return wound_id.partition("/")[0]


def get_effect_id(creature_id: str, wound_id: str) -> str:
    """Return the id of the Foundry effect that represents the wound."""
    return derive_id(f"{creature_id}/{wound_id}")


def get_source_incident_ids(impact: Impact) -> set[str]:
    """Return the ids of the incidents whose wounds bleed, change or end in `impact`."""
    wound_ids = [*impact.bled, *(w.id for w in impact.changed), *(ending.wound.id for ending in impact.ended)]
    return set(map(get_source_incident_id, wound_ids))


def is_source_applied(state: TableState, wound_id: str) -> bool:
    """Return whether the impact that inflicted the wound is still applied, even if the wound is cured."""
    impacts = state.incidents[get_source_incident_id(wound_id)].applied_impacts
    return any(_is_derived_from(wound_id, wound.id) for impact in impacts for wound in impact.inflicted)


def is_cured(state: TableState, wound_id: str) -> bool:
    """Return whether the wound has been cured on any creature."""
    cured_keys = state.incidents[get_source_incident_id(wound_id)].cured_wound_keys
    return any(key.startswith(f"{wound_id} ") for key in cured_keys)


def get_wound_bearer(state: TableState, incident: Incident, creature_id: str) -> CreatureRecord:
    """Return the record on which `incident` changes the wounds of `creature_id`."""
    if key := incident.event_keys.get(creature_id):  # the id may have been restored as another creature
        creature_id = state.timelines[key.timeline_id].creature_id or creature_id
    record = identity.get_acting_record(state, creature_id)
    # After a `change-form` a client may still use the old id, which then keeps its own wounds.
    follows_form = incident.overrides and not record.wounds
    return identity.get_current_record(state, creature_id) if follows_form else record


def reconcile_wounds(state: TableState, incident: Incident, old: Impact, new: Impact) -> None:
    """Change a creature's wounds from the result of impact `old` to the result of impact `new`."""
    if (old.inflicted, old.changed, old.ended) == (new.inflicted, new.changed, new.ended):
        return
    record = get_wound_bearer(state, incident, new.creature)
    wounds_by_id = {wound.id: wound for wound in record.wounds}
    original_wounds = {wound.id: wound for wound in incident.action.target.wounds}
    for ending in old.ended:
        if ending not in new.ended:
            _revert_cure(state, record, wounds_by_id, _get_wound_to_restore(incident, ending))
    for wound in old.changed:
        if wound not in new.changed:
            _merge_wound_change(wounds_by_id, wound, original_wounds.get(wound.id, wound))
    for wound in new.changed:
        if wound not in old.changed:
            _merge_wound_change(wounds_by_id, original_wounds.get(wound.id, wound), wound)
    for ending in new.ended:
        if ending not in old.ended:
            _apply_cure(state, incident, record, wounds_by_id, ending)
    previous_ids = list(wounds_by_id)
    _reconcile_inflicted(state, incident, record, wounds_by_id, old.inflicted, new.inflicted)
    _store_wounds(state, record, wounds_by_id, previous_ids)


def store_replayed_wounds(
    state: TableState, record: CreatureRecord, wounds: tuple[Wound, ...], inflicted: list[Wound]
) -> None:
    """Give `record` the `wounds` of a replay. Each of `inflicted` that is not among them counts as cured."""
    wounds_by_id = {wound.id: wound for wound in wounds}
    for wound in inflicted:
        source, key = state.incidents[get_source_incident_id(wound.id)], _get_wound_key(record, wound.id)
        cured_keys = [other for other in source.cured_wound_keys if other != key]
        cured_keys += [] if wound.id in wounds_by_id else [key]
        if set(cured_keys) != set(source.cured_wound_keys):
            state.incidents.update_fields(source.id, cured_wound_keys=tuple(cured_keys))
    if wounds != record.wounds:
        _store_wounds(state, record, wounds_by_id, [wound.id for wound in record.wounds])


def _store_wounds(
    state: TableState, record: CreatureRecord, wounds_by_id: WoundsById, previous_ids: list[str]
) -> None:
    """Store `wounds_by_id`, and retract the effects of those of `previous_ids` that it lacks."""
    retracted_ids = [get_effect_id(record.id, i) for i in previous_ids if i not in wounds_by_id]
    last_turn_round = (
        record.last_turn_round if record.wounds else creatures.compute_last_turn_round(state, record)
    )
    effect_ids = _filter_reported_effects(record, wounds_by_id)
    state.creatures.update_fields(
        record.id,
        wounds=tuple(wounds_by_id.values()),
        last_turn_round=last_turn_round,
        reported_effect_ids=effect_ids,
        retracted_effect_ids=_list_retracted_effects(record, retracted_ids, wounds_by_id),
    )


def _list_retracted_effects(
    record: CreatureRecord, added_ids: list[str], wounds_by_id: WoundsById
) -> tuple[str, ...]:
    """Return the record's retracted effect ids and `added_ids`, without those of restored wounds."""
    effect_ids = (*record.retracted_effect_ids, *added_ids) if record.hosted else ()
    present_ids = {get_effect_id(record.id, wound_id) for wound_id in wounds_by_id} if effect_ids else set()
    return tuple(effect_id for effect_id in effect_ids if effect_id not in present_ids)


def _filter_reported_effects(record: CreatureRecord, wounds_by_id: WoundsById) -> tuple[str, ...]:
    """Return the reported effect ids, without those of wounds that are being restored.

    Foundry may have deleted such an effect, and its absence must not be read as a manual cure.
    """
    if not record.reported_effect_ids:
        return ()
    added_wound_ids = {w.id for w in deduplicate_wounds(wounds_by_id.values())} - {
        w.id for w in deduplicate_wounds(record.wounds)
    }
    stale_effect_ids = {get_effect_id(record.id, wound_id) for wound_id in added_wound_ids}
    return tuple(effect for effect in record.reported_effect_ids if effect not in stale_effect_ids)


def _reconcile_inflicted(
    state: TableState,
    incident: Incident,
    record: CreatureRecord,
    wounds_by_id: WoundsById,
    old: list[Wound],
    new: list[Wound],
) -> None:
    before, after = (
        {w.id: _convert_to_bearer_clock(state, incident, record, w) for w in wounds} for wounds in (old, new)
    )
    removed = [
        w for w in wounds_by_id.values() if any(_is_derived_from(w.id, i) for i in before if i not in after)
    ]
    for wound in removed:
        del wounds_by_id[wound.id]
    for wound_id, wound in after.items():
        if wound_id in before and wound_id in wounds_by_id:
            _merge_wound_change(wounds_by_id, before[wound_id], wound)
        elif not wound.instant and before.get(wound_id) != wound and is_source_applied(state, wound_id):
            _add_wound(state, incident, record, wounds_by_id, wound)
    if incident.status == "undone" and removed:
        suspended = (
            *state.incidents[incident.id].suspended_wounds,
            *(_replace_id_with_key(record, wound) for wound in removed),
        )
        state.incidents.update_fields(incident.id, suspended_wounds=suspended)


def _add_wound(
    state: TableState, incident: Incident, record: CreatureRecord, wounds_by_id: WoundsById, wound: Wound
) -> None:
    """Add `wound`, in its suspended state if an undo removed it. A cured wound is not added again."""
    suspended_by_key = {suspended.id: suspended for suspended in incident.suspended_wounds}
    was_cured = (
        _get_wound_key(record, wound.id) in state.incidents[get_source_incident_id(wound.id)].cured_wound_keys
    )
    for candidate in (wound.leaves, wound.worsens) if was_cured else (wound,):
        suspended = candidate and suspended_by_key.get(_get_wound_key(record, candidate.id))
        if candidate and (suspended or not was_cured):
            _restore_wound(
                state, record, wounds_by_id, replace(suspended, id=candidate.id) if suspended else candidate
            )


def _restore_wound(state: TableState, record: CreatureRecord, wounds_by_id: WoundsById, wound: Wound) -> None:
    if wound.worsens or not (
        wound.ends and wound.ends.is_reached(creatures.get_creature_time(state, record))
    ):
        wounds_by_id[wound.id] = _refresh_max_hp_loss(state, record, wound) if wound.max_hp_loss else wound


def _refresh_max_hp_loss(state: TableState, record: CreatureRecord, wound: Wound) -> Wound:
    """Return `wound` with the loss that its source now inflicts, which an amend may have changed."""
    source = state.incidents[get_source_incident_id(wound.id)]
    impacts = (
        i for i in source.applied_impacts if get_wound_bearer(state, source, i.creature).id == record.id
    )
    current = next((w for impact in impacts for w in impact.inflicted if w.id == wound.id), wound)
    return replace(wound, max_hp_loss=current.max_hp_loss)


def _apply_cure(
    state: TableState, incident: Incident, record: CreatureRecord, wounds_by_id: WoundsById, ending: Ending
) -> None:
    wound = ending.wound
    wounds_by_id.pop(wound.id, None)
    # An expired wound is not marked as cured, so an amend that extends it restores it.
    if not (isinstance(incident.action, TimePasses) and ending.reason == "time" and wound.ends):
        source = state.incidents[get_source_incident_id(wound.id)]
        state.incidents.update_fields(
            source.id, cured_wound_keys=(*source.cured_wound_keys, _get_wound_key(record, wound.id))
        )


def _get_wound_to_restore(incident: Incident, ending: Ending) -> Wound:
    """Return the wound of `ending`. If its expiry is undone, it lasts until cured, or it would end again."""
    is_expiry = isinstance(incident.action, TimePasses) and ending.reason == "time"
    return replace(ending.wound, ends=None, seconds=None, until=None) if is_expiry else ending.wound


def _revert_cure(state: TableState, record: CreatureRecord, wounds_by_id: WoundsById, wound: Wound) -> None:
    source, wound_key = state.incidents[get_source_incident_id(wound.id)], _get_wound_key(record, wound.id)
    cured_keys = list(source.cured_wound_keys)
    if wound_key in cured_keys:
        cured_keys.remove(wound_key)
    state.incidents.update_fields(source.id, cured_wound_keys=tuple(cured_keys))
    if wound_key not in cured_keys and is_source_applied(state, wound.id):
        _restore_wound(state, record, wounds_by_id, wound)


def _merge_wound_change(wounds_by_id: WoundsById, old: Wound, new: Wound) -> None:
    """Apply the difference from `old` to `new` to the current wound, preserving its other changes."""
    if current := wounds_by_id.get(old.id):
        fields = {f: getattr(new, f) for f in old.__struct_fields__ if getattr(old, f) != getattr(new, f)}
        for counter in ("mended", "drained", "short_rests", "long_rests"):
            fields[counter] = max(
                0, getattr(current, counter) + getattr(new, counter) - getattr(old, counter)
            )
        wounds_by_id[old.id] = replace(current, **fields)


def _convert_to_bearer_clock(
    state: TableState, incident: Incident, record: CreatureRecord, wound: Wound
) -> Wound:
    """Convert the expiry of `wound` from the target's clock to that of `record`, which may be a bystander."""
    if wound.ends is None or record.id == incident.action.target.id:
        return wound
    target = get_wound_bearer(state, incident, incident.action.target.id)
    clock_difference = (
        creatures.get_creature_time(state, record).seconds
        - creatures.get_creature_time(state, target).seconds
    )
    return replace(wound, ends=replace(wound.ends, seconds=wound.ends.seconds + clock_difference))


def _is_derived_from(wound_id: str, original_id: str) -> bool:
    """Return whether `wound_id` is `original_id` or a wound that it turned into."""
    return wound_id == original_id or wound_id.startswith(f"{original_id}/")


def _get_wound_key(record: CreatureRecord, wound_id: str) -> str:
    """Return a key that includes the creature, because one hit gives all its targets the same wound id."""
    return f"{wound_id} {record.first_id or record.id}"


def _replace_id_with_key(record: CreatureRecord, wound: Wound) -> Wound:
    return replace(wound, id=_get_wound_key(record, wound.id))

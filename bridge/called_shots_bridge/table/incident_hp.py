"""The timeline events that incidents own, and the operations that follow from editing them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from called_shots import Care, Remedy, Shot, Stats
from called_shots.actions.healing import is_full_rest
from called_shots.model.outcome import Impact
from called_shots_bridge.protocol.views import Operation
from called_shots_bridge.table import hp_sync, identity, max_hp, operations, prompts, timeline, tray_damage
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import EventKey, HpChange, HpEvent
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.timeline import ReplayResult


def get_impact(impacts: Iterable[Impact], creature_id: str) -> Impact:
    """Return the impact on `creature_id`, or an empty one."""
    return next((impact for impact in impacts if impact.creature == creature_id), None) or Impact(creature_id)


def describe_healing(stats: Stats, remedy: Remedy) -> HpChange:
    """Return the change for `remedy`, given to a creature with `stats`."""
    if is_full_rest(stats, remedy):
        return HpChange(restores_hp=True)
    return HpChange(healing=remedy.amount)


def reserve_event(context: CommandContext, incident: Incident, age: float = 0) -> Incident:
    """Return `incident` with an event on its target's timeline, `age` seconds ago, if its position is known.

    The event is empty until the incident is applied, so a held shot, or a miss that is amended to a hit, acts
    at the position of its roll.
    """
    target_id, impact = incident.action.target.id, incident.outcome.impact
    if isinstance(incident.action, Shot):
        is_position_known = incident.finished or "damage" in incident.answers
    else:
        is_position_known = incident.finished and bool(impact.damage or impact.healed)
    if target_id in incident.event_keys or not (incident.has_effects and is_position_known):
        return incident
    return _add_event(context, incident, target_id, age)


def reserve_roll_event(context: CommandContext, incident: Incident, age: float) -> Incident:
    """Like `reserve_event`, for a shot whose damage roll has just arrived.

    A miss has an empty event already. If the tray has applied the roll, the tray's event replaces that one.
    """
    state, target_id, message = context.state, incident.action.target.id, incident.damage_message
    key = incident.event_keys.get(target_id)
    if key and message:
        event = timeline.get_event(state, key)
        if not tray_damage.find_roll_event(state, key.timeline_id, message):
            timeline.edit_events(state, {key: replace(event, message=message)})  # for later tray damage
        elif event.change == HpChange():
            timeline.edit_events(state, {key: replace(event, id=context.generate_id(), is_incident=False)})
            return _add_event(context, incident, target_id, age)
    return reserve_event(context, incident, age)


def update_events(
    context: CommandContext,
    incident_ids: Iterable[str],
    *,
    is_override: bool,
    relative_checkpoints: bool | None,
) -> list[ReplayResult]:
    """Edit the events of `incident_ids` to match their applied impacts, and replay each timeline once."""
    state = context.state
    edits: dict[str, dict[EventKey, HpEvent]] = defaultdict(dict)
    for incident in map(state.incidents.__getitem__, incident_ids):
        for creature_id in incident.labels:
            key = incident.event_keys.get(creature_id)
            if key is None:
                if (
                    _build_change(incident, creature_id) == HpChange()
                    or identity.get_hp_record(state, creature_id).is_deleted
                ):
                    continue
                incident = state.incidents.put(_add_event(context, incident, creature_id))
                key = incident.event_keys[creature_id]
            old = timeline.get_event(state, key)
            # An override of applied damage replaces the whole amount, whoever dealt it.
            replaces_tray = (
                is_override
                and incident.applies_hp
                and (old.change.damage or incident.status == "undone" or prompts.is_refunded(incident))
            )
            new = replace(
                old,
                change=replace(
                    _build_change(incident, creature_id),
                    tray_damage=0 if replaces_tray else old.change.tray_damage,
                ),
                visibility="secret" if incident.private else "public",
                message=incident.damage_message,
            )
            if new != old:
                edits[key.timeline_id][key] = new
            if creature_id == incident.action.target.id:
                for tray_key, tray_event in _iter_joined_events(state, incident, key.timeline_id):
                    change = replace(tray_event.change, damage=0, tray_damage=0)
                    edits[key.timeline_id][tray_key] = replace(tray_event, change=change)
        for key, event in max_hp.iter_event_edits(context, state.incidents[incident.id]):
            edits[key.timeline_id][key] = event
    return [
        timeline.edit_events(state, events, relative_checkpoints=relative_checkpoints)
        for events in edits.values()
    ]


def _iter_joined_events(
    state: TableState, incident: Incident, timeline_id: str
) -> Iterator[tuple[EventKey, HpEvent]]:
    """Yield the events in which the tray applied an extra roll that the damage of `incident` now includes."""
    shot = incident.action
    if isinstance(shot, Shot) and shot.extra_damage and incident.applies_hp and incident.is_damage_applied:
        messages = {roll.message for roll in shot.extra_damage}.difference(incident.external_rolls)
        for key, event in timeline.iter_recent_events(state, timeline_id):
            has_damage = event.change.damage or event.change.tray_damage
            if event.message in messages and has_damage and not event.is_incident:
                yield key, event


def enqueue_operations(
    context: CommandContext, original: Incident, replays: list[ReplayResult], *, is_override: bool
) -> None:
    """Queue the operations for the change from `original` to the stored incident, one per creature."""
    state = context.state
    incident = state.incidents[original.id]
    impact_ids = [impact.creature for impact in (*original.applied_impacts, *incident.applied_impacts)]
    # A timeline that has moved to another form sends the operation there. One with no creature sends none.
    source_ids = {
        creature_id: creature_id for creature_id in impact_ids if creature_id not in incident.event_keys
    }
    holder_ids = [state.timelines[replay.timeline_id].creature_id for replay in replays]
    source_ids |= {holder_id: holder_id for holder_id in holder_ids if holder_id}
    for creature_id, key in incident.event_keys.items():
        if holder_id := state.timelines[key.timeline_id].creature_id:
            source_ids[holder_id] = creature_id
    for holder_id, creature_id in source_ids.items():
        record = state.creatures[holder_id]
        if record.is_deleted:
            continue
        old, new = (get_impact(version.applied_impacts, creature_id) for version in (original, incident))
        template = replace(
            _describe_cause(context, original, incident, creature_id, is_override),
            drop=tuple(operations.get_item_id(item) for item in new.dropped if item not in old.dropped),
            override=is_override,
        )
        if record.timeline_id:
            desired, _ = timeline.get_final_states(state, record.timeline_id)
        else:
            desired = operations.project_hp_state(state, record)
        equip = tuple(item for item in old.dropped if item not in new.dropped)
        operations.enqueue_operation(state, holder_id, desired, template, equip)


def _describe_cause(
    context: CommandContext, original: Incident, incident: Incident, creature_id: str, is_override: bool
) -> Operation:
    """Return an operation with the damage or healing that the host game should see as happening now.

    An override of an event that others have followed is a plain correction, and so has neither.
    """
    operation = Operation(context.generate_id(), incident.id)
    old, new = _build_change(original, creature_id), _build_change(incident, creature_id)
    if not (old.damage or old.healing or old.restores_hp):
        is_roll = isinstance(incident.action, Shot) and new.damage and not incident.dealt_elsewhere
        if is_override and incident.overrides[-1].kind != "approve":
            # Foundry deletes the tray record of a closed shot, so the operation must not rely on adopting it.
            trays = identity.get_hp_record(context.state, creature_id).sheet.trays
            is_roll = is_roll and incident.damage_message not in trays
        return replace(
            operation,
            heal=get_impact(incident.applied_impacts, creature_id).healed if incident.applies_hp else 0,
            damage=new.damage,
            loss=max(0, new.loss - old.loss),
            message=incident.damage_message if is_roll else None,
        )
    if new.damage == old.damage:
        return replace(operation, loss=max(0, new.loss - old.loss))
    key = incident.event_keys.get(creature_id)
    if not is_override or (
        key and next(timeline.iter_recent_events(context.state, key.timeline_id))[0] == key
    ):
        return replace(operation, damage=new.damage, loss=new.loss)
    return operation


def _build_change(incident: Incident, creature_id: str) -> HpChange:
    """Return what the applied impacts of `incident` do to the HP of `creature_id`."""
    impact, action = get_impact(incident.applied_impacts, creature_id), incident.action
    change = HpChange()
    if incident.applies_hp and incident.applied_impacts and creature_id == action.target.id:
        if isinstance(action, Care):
            change = describe_healing(action.target.stats, action.remedy)
        else:  # regeneration: `impact.healed` stops at the maximum, and the step has the full amount
            amounts = (
                int(step.values["amount"]) for step in incident.outcome.working if step.rule == "healing"
            )
            change = HpChange(healing=sum(amounts))
    damage = max(0, impact.damage - _sum_external_damage(incident)) if incident.applies_hp else 0
    return replace(
        change, damage=damage, loss=impact.loss, max_hp_loss=impact.max_hp_loss, exhaustion=impact.exhaustion
    )


def _sum_external_damage(incident: Incident) -> int:
    """Return the damage that another program applies. A detached roll counts until its amend is final."""
    actions = (incident.action, (incident.previous or incident).action)
    messages = {roll.message for shot in actions if isinstance(shot, Shot) for roll in shot.extra_damage}
    return incident.dealt_elsewhere + sum(incident.external_rolls.get(message, 0) for message in messages)


def _add_event(context: CommandContext, incident: Incident, creature_id: str, age: float = 0) -> Incident:
    """Return `incident` with a new event on the creature's timeline, or with its roll's tray event."""
    state, message = context.state, incident.damage_message
    timeline_id = hp_sync.ensure_timeline(context, identity.get_hp_record(state, creature_id).id)
    event = HpEvent(
        incident.id,
        context.timestamp - age,
        HpChange(),
        "secret" if incident.private else "public",
        message,
        True,
    )
    found = tray_damage.find_roll_event(state, timeline_id, message) if message else None
    if found and not found[1].is_incident:
        tray_key, tray_event = found
        timeline.edit_events(
            state, {tray_key: replace(event, at=min(event.at, tray_event.at), change=tray_event.change)}
        )
        key = replace(tray_key, event_id=event.id)
    elif age:
        key = timeline.insert_empty_event(state, timeline_id, event)
    else:
        key = timeline.append_event(state, timeline_id, event)
    return replace(incident, event_keys=incident.event_keys | {creature_id: key})

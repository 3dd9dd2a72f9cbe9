"""Replays the damage and healing of parts along a timeline, after an earlier shot or healing has changed."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from called_shots import Care, Creature, Part, Remedy, Shot, Wound, resolve
from called_shots.model.outcome import Impact
from called_shots.resolution.resolver import Resolver
from called_shots_bridge.table import creatures, identity, incident_hp, shot_order, timeline, wounds
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import EventKey, HpEvent
from called_shots_bridge.table.records import CreatureRecord, Incident
from called_shots_bridge.table.state import TableState


class ReplayEntry(NamedTuple):
    event: HpEvent
    incident: Incident | None
    """None for healing that changed no wound when it happened."""


class ReplayedCare(Care, frozen=True):
    """Healing whose `remedy.part` is not validated, because the target's body may have changed since."""

    def resolve_action(self, resolver: Resolver) -> None:
        self.apply_remedy(resolver)


def replay_changed_parts(context: CommandContext) -> None:
    """Replay part HP for each creature on which the command changed damage to a part, or its healing."""
    state = context.state
    for incident_id, original in list(state.incidents.originals.items()):
        incident = state.incidents[incident_id]
        if original is None or original.applied_impacts == incident.applied_impacts:
            continue
        impacts = (*original.applied_impacts, *incident.applied_impacts)
        key = incident.event_keys.get(incident.action.target.id) or incident.healing_event_key
        if key and any(wound.is_refillable for impact in impacts for wound in _list_wounds(impact)):
            _replay_timeline(context, key)


def _replay_timeline(context: CommandContext, key: EventKey) -> None:
    state = context.state
    holder_id = state.timelines[key.timeline_id].creature_id
    entries = _list_entries(state, key) if holder_id else []
    if not (holder_id and entries) or (record := identity.get_current_record(state, holder_id)).is_deleted:
        return
    excluded_parts = _find_excluded_parts(state, record, entries)
    creature = replace(creatures.project_creature(state, record), wounds=())
    inflicted: list[Wound] = []
    for event, incident in entries:
        impact = Impact(creature.id)
        if incident and isinstance(incident.action, Shot):
            impact = _replay_shot(context, incident, creature, excluded_parts)
            inflicted += (wound for wound in impact.inflicted if _is_replayed(wound, excluded_parts))
        elif incident is None or incident.applied_impacts:
            impact = _replay_healing(context, event, incident, creature, excluded_parts)
        creature = replace(creature, wounds=impact.apply_to_wounds(creature.wounds))
    final_wounds = _merge_wounds(record.wounds, creature.wounds, excluded_parts)
    wounds.store_replayed_wounds(state, state.creatures[record.id], final_wounds, inflicted)


def _list_entries(state: TableState, key: EventKey) -> list[ReplayEntry]:
    """Return the shots and healing since the last long rest before `key`, or none if no healing follows."""
    page_count = state.timelines[key.timeline_id].page_count
    if page_count - key.page_number > shot_order.MAX_PAGES_CHECKED:
        return []
    later = [timeline.get_event(state, key), *timeline.list_later_events(state, key)]
    if not any(map(_is_healing, later)):
        return []
    page_numbers = range(max(0, key.page_number - shot_order.MAX_PAGES_CHECKED), page_count)
    events = [e for number in page_numbers for e in timeline.get_page(state, key.timeline_id, number).events]
    earlier = list(takewhile(lambda event: not event.change.restores_hp, reversed(events[: -len(later)])))
    entries = []
    for event in (*reversed(earlier), *later):
        incident_id = event.id if event.is_incident else event.care_id
        incident = state.incidents[incident_id] if incident_id else None
        if incident and isinstance(incident.action, Shot):
            if incident.event_keys[incident.action.target.id].timeline_id == key.timeline_id:
                entries.append(ReplayEntry(event, incident))
        elif _is_healing(event) or (incident and isinstance(incident.action, Care)):
            entries.append(ReplayEntry(event, incident))
    return entries


def _is_healing(event: HpEvent) -> bool:
    return bool(event.change.healing or event.change.restores_hp)


def _find_excluded_parts(
    state: TableState, record: CreatureRecord, entries: list[ReplayEntry]
) -> set[Part | None]:
    """Return the parts that `entries` do not explain, such as one whose HP the GM has set."""
    incidents = {incident.id: incident for _, incident in entries if incident}
    excluded = [
        wound
        for creature_id in (record.id, *record.former_ids)
        for incident in _iter_incidents_since(state, creature_id, entries[0].event.at)
        if incident.id not in incidents
        for wound in _list_wounds(incident_hp.get_impact(incident.applied_impacts, creature_id))
    ]
    snapshots = (wound for incident in incidents.values() for wound in incident.action.target.wounds)
    for wound in (*record.wounds, *snapshots):
        source = incidents.get(wounds.get_source_incident_id(wound.id))
        if source is None or wound.ends or (not source.applied_impacts and source.status in ("open", "held")):
            excluded.append(wound)
    return {wound.part for wound in excluded if wound.is_refillable or wound.lasting}


def _iter_incidents_since(state: TableState, creature_id: str, timestamp: float) -> Iterator[Incident]:
    indices = range(state.creatures[creature_id].history_length)[::-1]
    history = map(state.incidents.__getitem__, creatures.iter_history(state, creature_id, indices))
    return takewhile(lambda incident: incident.at >= timestamp, history)


def _replay_shot(
    context: CommandContext, shot: Incident, creature: Creature, excluded_parts: set[Part | None]
) -> Impact:
    """Store `shot` with the damage that its part takes in the state of `creature`, and return its impact."""
    revised = _revise_target(shot, creature, excluded_parts)
    target_id = shot.action.target.id
    if shot.status == "done" and revised != shot:
        revised = shot_order.resolve_part_damage(context, revised)
        applied, *others = shot.applied_impacts
        applied = shot_order.replace_part_damage(applied, revised.outcome.impact)
        revised = context.state.incidents.put(replace(revised, applied_impacts=(applied, *others)))
    return incident_hp.get_impact(revised.applied_impacts, target_id)


def _replay_healing(
    context: CommandContext,
    event: HpEvent,
    incident: Incident | None,
    creature: Creature,
    excluded_parts: set[Part | None],
) -> Impact:
    """Return what the healing of `event` does to the parts of `creature`, and store that in `incident`."""
    change = event.change
    remedy = Remedy(change.healing, "long-rest" if change.restores_hp else "other", part=event.aimed_part_id)
    if incident and isinstance(incident.action, Care):
        remedy = replace(incident.action.remedy, spell=None, wound=None)
    outcome = resolve(context.rules, ReplayedCare(creature, remedy), None).outcome
    applied = incident.applied_impacts[0] if incident else Impact(creature.id)
    changed = [wound for wound in applied.changed if not _is_replayed(wound, excluded_parts)]
    ended = [e for e in applied.ended if e.reason != "healing" or not _is_replayed(e.wound, excluded_parts)]
    impact = replace(
        applied,
        changed=[*changed, *(w for w in outcome.impact.changed if _is_replayed(w, excluded_parts))],
        ended=[*ended, *(e for e in outcome.impact.ended if _is_replayed(e.wound, excluded_parts))],
    )
    if incident and incident.status == "done" and _sort_wounds(impact) != _sort_wounds(applied):
        steps = [step for step in incident.outcome.working if step.rule != "refill"]
        steps += (step for step in outcome.working if step.rule == "refill")
        source_ids = wounds.get_source_incident_ids(impact)
        context.state.incidents.put(
            replace(
                _revise_target(incident, creature, excluded_parts),
                outcome=replace(incident.outcome, impacts=[impact], working=steps),
                applied_impacts=(impact,),
                private=incident.private or any(context.state.incidents[i].private for i in source_ids),
                revision=incident.revision + 1,
            )
        )
    return impact


def _revise_target(incident: Incident, creature: Creature, excluded_parts: set[Part | None]) -> Incident:
    target = incident.action.target
    target = replace(target, wounds=_merge_wounds(target.wounds, creature.wounds, excluded_parts))
    return replace(incident, action=replace(incident.action, target=target))


def _merge_wounds(
    original: Iterable[Wound], replayed: Iterable[Wound], excluded_parts: set[Part | None]
) -> tuple[Wound, ...]:
    """Return `original` with the part damage of `replayed` in place of its own."""
    remaining = {wound.id: wound for wound in replayed if _is_replayed(wound, excluded_parts)}
    kept = [remaining.pop(w.id, None) if _is_replayed(w, excluded_parts) else w for w in original]
    return (*filter(None, kept), *remaining.values())


def _is_replayed(wound: Wound, excluded_parts: set[Part | None]) -> bool:
    return wound.is_refillable and wound.part not in excluded_parts


def _list_wounds(impact: Impact) -> Iterator[Wound]:
    yield from (*impact.inflicted, *impact.changed, *(ending.wound for ending in impact.ended))


def _sort_wounds(impact: Impact) -> list[Wound]:
    return sorted(_list_wounds(impact), key=lambda wound: wound.id)

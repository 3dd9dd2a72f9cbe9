"""The overlay's party view: the players' creatures, limited to what has left the stream delay."""

from msgspec.structs import replace

from called_shots import Wound
from called_shots.model.wound import deduplicate_wounds
from called_shots_bridge.application import withholding
from called_shots_bridge.protocol.public import Health, Line, PublicCreature
from called_shots_bridge.table import portraits, timeline, wounds
from called_shots_bridge.table.hp_events import HpState, get_health
from called_shots_bridge.table.records import (
    CreatureRecord,
    Incident,
    PendingPublication,
    StreamState,
    WithheldChange,
)
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.timeline_views import TimelineView
from called_shots_bridge.views import public
from called_shots_bridge.views.public import log_lines

MAX_MEMBERS = 24


def update_party_view(
    timelines: TimelineView,
    published: list[tuple[PendingPublication, Line]],
    released: list[WithheldChange],
    withheld: list[WithheldChange],
    now: float,
) -> None:
    """Update the party for the lines and HP changes that just left the queue. `withheld` is still in it."""
    state = timelines.state
    party, creature_ids = dict(state.stream_state.party), list[str]()
    for pending, line in published:
        if line.kind not in ("fight-start", "round"):
            creature_ids += _list_participant_ids(state, pending)
            continue
        combatant_ids = [slot.creature for combat in state.combats.list_active() for slot in combat.order]
        if line.kind == "fight-start" and any(_get_party_member(state, key) for key in combatant_ids):
            party, creature_ids = {}, []
        creature_ids += [*party, *combatant_ids]
    for creature_id, is_public in _collect_changed_creatures(state, released).items():
        record, view = _get_party_member(state, creature_id), party.get(creature_id)
        if record and view and not any(wound.kills for wound in _list_wounds(state, record, withheld)):
            party[creature_id] = replace(view, health=_get_public_health(timelines, record))
        elif record and is_public:
            creature_ids.append(creature_id)
    for creature_id in dict.fromkeys(creature_ids):
        if record := _get_party_member(state, creature_id):
            member = _build_member_view(timelines, record, withheld)
            party[creature_id] = replace(member, portrait=_get_delayed_portrait_id(state, record, now))
        elif creature_id in party and state.creatures[creature_id].is_deleted:
            del party[creature_id]
    if len(party) > MAX_MEMBERS:  # Drop the least hurt, and among equals the earliest added.
        newest_first = reversed(party)
        retained_ids = sorted(newest_first, key=lambda key: _get_sort_key(party[key]))[:MAX_MEMBERS]
        party = {key: view for key, view in party.items() if key in retained_ids}
    if party != state.stream_state.party:
        state.stream_states.update_fields(state.stream_state.id, party=party)


def translate_party_view(timelines: TimelineView, withheld: list[WithheldChange]) -> None:
    """Rebuild each member's wounds in the current language."""
    state, party = timelines.state, dict(timelines.state.stream_state.party)
    for creature_id, view in party.items():
        if record := _get_party_member(state, creature_id):
            party[creature_id] = replace(view, wounds=_build_member_view(timelines, record, withheld).wounds)
    state.stream_states.update_fields(state.stream_state.id, party=party)


def list_members(stream_state: StreamState) -> tuple[PublicCreature, ...]:
    """Return the party in the current tone, with the wounded members first."""
    return tuple(
        replace(view, wounds=log_lines.filter_by_tone(view.wounds, stream_state.settings.tone))
        for view in sorted(stream_state.party.values(), key=_get_sort_key)
    )


def _get_sort_key(view: PublicCreature) -> tuple[bool, bool]:
    return not view.wounds, view.health in (None, "unhurt")


def _list_participant_ids(state: TableState, pending: PendingPublication) -> list[str]:
    if pending.is_incident:
        return list(state.incidents[pending.id].labels)
    creature_id = state.hp_lines[pending.id].creature_id if pending.is_hp_line else pending.creature
    return [creature_id] if creature_id else []


def _collect_changed_creatures(state: TableState, released: list[WithheldChange]) -> dict[str, bool]:
    """Return the ids of the players' creatures whose HP is in `released`, and whether any of it is public.

    The damage of an unfinished shot is omitted, so that the party does not announce it before its line.
    """
    changed: dict[str, bool] = {}
    for change in released:
        if change.incident_id and state.incidents[change.incident_id].status in ("open", "held"):
            continue
        for key in (withheld_event.key for withheld_event in change.events):
            creature_id = state.timelines[key.timeline_id].creature_id
            if creature_id and _get_party_member(state, creature_id):
                event = timeline.find_event(state, key)
                changed[creature_id] = changed.get(creature_id) or bool(
                    event and event.visibility == "public"
                )
    return changed


def _get_party_member(state: TableState, creature_id: str) -> CreatureRecord | None:
    record = state.creatures.get(creature_id)
    return (
        record if record and record.sheet.player and not (record.sheet.hidden or record.is_deleted) else None
    )


def _get_delayed_portrait_id(state: TableState, record: CreatureRecord, now: float) -> str | None:
    """Return the creature's portrait, or the party's previous one if it changed within the stream delay."""
    changed_at, stream_state = record.portrait_changed_at, state.stream_state
    if changed_at is None or not changed_at <= now < changed_at + stream_state.settings.delay:
        return portraits.get_public_portrait_id(state, record)
    previous = stream_state.party.get(record.id)
    return previous.portrait if previous else None


def _get_public_health(timelines: TimelineView, record: CreatureRecord) -> Health:
    if record.timeline_id is None:
        return get_health(HpState.from_stats(record.sheet.stats))
    return get_health(timelines.get_public_state(record.timeline_id))


def _build_member_view(
    timelines: TimelineView, record: CreatureRecord, withheld: list[WithheldChange]
) -> PublicCreature:
    state = timelines.state
    published_wounds = _list_wounds(state, record, withheld)
    is_killed = any(wound.kills for wound in published_wounds)
    view = log_lines.build_public_creature(
        record, "down" if is_killed else _get_public_health(timelines, record)
    )
    views = (public.build_wound_view(wound, view.name, record.apparent_body) for wound in published_wounds)
    return replace(view, wounds=tuple(views))


def _list_wounds(state: TableState, record: CreatureRecord, withheld: list[WithheldChange]) -> list[Wound]:
    """Return the creature's wounds as the public log has reported them."""
    impacts = [
        impact
        for incident in _list_unpublished_incidents(state, withheld)
        for impact in incident.applied_impacts
        if impact.creature == record.id
    ]
    unpublished_wound_ids = {wound.id for impact in impacts for wound in impact.inflicted}
    wounds_before_override = withholding.merge_wounds(withheld, record.id)
    candidates = [*(ending.wound for impact in impacts for ending in impact.ended), *record.wounds]
    published = [
        wound
        for wound in candidates
        if wound.id not in unpublished_wound_ids
        and wounds.get_source_incident_id(wound.id) not in wounds_before_override
        and log_lines.is_wound_published(state, wound)
    ]
    published += [wound for versions in wounds_before_override.values() for wound in versions]
    published.sort(key=lambda wound: state.incidents[wounds.get_source_incident_id(wound.id)].at)
    return list(deduplicate_wounds(wound for wound in published if not wound.pool))


def _list_unpublished_incidents(state: TableState, withheld: list[WithheldChange]) -> list[Incident]:
    """Return the incidents that may be fully or partly applied, and are not yet published as they stand."""
    changed_ids = {change.incident_id for change in withheld}
    # A cure that is being revealed has left the party view already, and must not bring its wound back.
    queue = state.pending_publications.list_active()
    delayed = (state.incidents[entry.id] for entry in queue if entry.is_incident and not entry.is_reveal)
    return [
        *(incident for incident in delayed if not incident.is_published or incident.id in changed_ids),
        *filter(withholding.is_unfinished, state.incidents.list_active()),
    ]

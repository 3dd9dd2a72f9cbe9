"""The GM view of a creature."""

from called_shots import Shot, Wound, speed, statuses
from called_shots.model.effects import Bleed
from called_shots.model.wound import deduplicate_wounds
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import views as v
from called_shots_bridge.table import creatures, operations
from called_shots_bridge.table.records import CreatureRecord
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.wounds import get_effect_id, get_source_incident_id
from called_shots_bridge.views import public


def build_creature_view(state: TableState, record: CreatureRecord) -> v.CreatureView:
    creature = creatures.project_creature(state, record)
    stats = creature.stats
    secret_wound_ids = {wound.id for wound in record.wounds if _is_from_private_shot(state, wound)}
    effects = public.build_actor_effects(creature, record.apparent_body, secret_wound_ids)
    wounds = [
        _build_wound_view(state, record, wound)
        for wound in deduplicate_wounds(record.wounds)
        if not wound.pool
    ]
    return v.CreatureView(
        record.id,
        stats.name,
        creatures.get_display_name(record),
        record.body.id,
        stats.hp,
        stats.full_hp,
        stats.temp_hp,
        speed(creature),
        stats.exhaustion,
        tuple(statuses(creature)),
        tuple(wounds),
        effects,
        record.hosted,
        {effect.id for effect in effects} == set(record.reported_effect_ids),
        operations.get_next_operation(state, record),
        retracted_effects=record.retracted_effect_ids,
    )


def _is_from_private_shot(state: TableState, wound: Wound) -> bool:
    source = state.incidents[get_source_incident_id(wound.id)]
    return source.private and isinstance(source.action, Shot)


def _build_wound_view(state: TableState, record: CreatureRecord, wound: Wound) -> v.WoundView:
    wound_effect_id = get_effect_id(record.id, wound.id)
    seconds_left = (
        max(0, wound.ends.seconds - creatures.get_creature_time(state, record).seconds)
        if wound.ends
        else None
    )
    return v.WoundView(
        wound.id,
        wound_effect_id,
        localizer.wound(wound).name,
        localizer.describe_further_effects(wound),
        wound.part.id if wound.part else None,
        seconds_left=seconds_left,
        left="" if seconds_left is None else _format_time_left(seconds_left),
        cures=localizer.join_or(localizer.describe_remaining_cures(wound)),
        bleeds=any(isinstance(effect, Bleed) for effect in wound.effects),
        treatable=wound.treatment is not None,
        shown=wound_effect_id in record.reported_effect_ids,
        key=wound.key.rpartition(".")[2],
    )


def _format_time_left(seconds: int) -> str:
    return localizer.format_seconds(seconds) if seconds else localizer.format_message("wounds.this-round")

"""Handlers for healing and treatment."""

from msgspec.structs import replace

from called_shots import Care, Remedy, Treatment
from called_shots.actions.healing import REST_SECONDS
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table import creatures, hp_reports, incident_hp, incidents, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.events import HpChangeEvent
from called_shots_bridge.table.hp_events import EventKey
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState


def handle_care(context: CommandContext, command: c.GiveCare) -> Incident | None:
    if context.is_from_foundry and isinstance(command.target, c.Sheet):
        record, key = hp_reports.upsert_healed_creature(context, command)
        target = creatures.project_creature(context.state, record)
        target = replace(target, stats=replace(target.stats, hp=command.target.stats.hp))
        if key and command.remedy.source not in REST_SECONDS:  # `hp-changed` logs the HP of a rest
            context.log_events.append(HpChangeEvent(record.id, key, 0))
    else:
        record = creatures.upsert_creature(context, command.target, "target")
        target = creatures.project_creature(context.state, record)
    remedy, body = command.remedy, record.body
    if context.is_from_foundry and all(
        p.id != remedy.part for kind in body.counts for p in body.get_parts(kind)
    ):
        # Foundry has applied the HP, and the part may come from a disguise, so do not reject the command.
        remedy = replace(remedy, part=None)
    # A host game applies the rest of its own creatures, and an explicit amount is taken as given.
    is_own_long_rest = remedy.source == "long-rest" and not (
        remedy.amount or record.hosted or context.is_from_foundry
    )
    if is_own_long_rest:
        remedy = replace(remedy, amount=max(0, target.stats.full_hp - target.stats.hp))
    action = Care(target, remedy, creatures.get_creature_time(context.state, record), is_own_long_rest)
    incident = incidents.run_action(
        context,
        action,
        [record],
        applies_hp=not context.is_from_foundry,
        private=command.private,
        card=context.is_from_foundry and remedy.spell is not None,
    )
    if incident is None and not context.is_from_foundry:  # it changes nothing now, but may in a replay
        change = incident_hp.describe_healing(target.stats, remedy)
        hp_reports.record_healing(context, record, change, is_private=command.private)
    if incident and context.is_from_foundry and any(wound.is_refillable for wound in target.wounds):
        if key := _annotate_healing_event(context.state, record.id, remedy, incident.id):
            return context.state.incidents.update_fields(incident.id, healing_event_key=key)
    elif remedy.part and (incident is None or context.is_from_foundry):
        _annotate_healing_event(context.state, record.id, remedy, None)
    return incident


def _annotate_healing_event(
    state: TableState, creature_id: str, remedy: Remedy, care_id: str | None
) -> EventKey | None:
    """Store `care_id` and `remedy.part` in the latest event of `remedy`, for a replay of part HP."""
    timeline_id = state.creatures[creature_id].timeline_id
    for key, event in timeline.iter_recent_events(state, timeline_id) if timeline_id else ():
        change = event.change
        if (change.healing or change.restores_hp) and not event.is_incident:
            is_match = remedy.source == "long-rest" if change.restores_hp else change.healing == remedy.amount
            if is_match and not event.care_id:
                timeline.edit_events(state, {key: replace(event, care_id=care_id, aimed_part_id=remedy.part)})
                return key
            break
    return None


def handle_treat(context: CommandContext, command: c.Treat) -> Incident | None:
    target = creatures.upsert_creature(context, command.target, "target")
    helper = creatures.upsert_creature(context, command.helper, "helper")
    action = Treatment(
        creatures.project_creature(context.state, target), command.wound, helper.id, command.bonus
    )
    faces = {name: list(roll_faces) for name, roll_faces in command.faces.items()}
    return incidents.run_action(context, action, [target, helper], faces=faces, card=target.hosted)

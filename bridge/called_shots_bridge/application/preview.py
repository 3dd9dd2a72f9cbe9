"""Previews of GM overrides, computed by running the handler and rolling it back."""

from called_shots import Creature
from called_shots.model.wound import deduplicate_wounds
from called_shots_bridge.application.handlers import HANDLERS
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.table import creatures, hp_checks, incident_hp, incidents, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.derived_changes import apply_derived_changes
from called_shots_bridge.table.records import CreatureRecord, Incident
from called_shots_bridge.views import gm


def build_preview(context: CommandContext, query: c.GetPreview) -> frames.Preview:
    """Run the override in `query` in a rollback scope, and describe its effects."""
    state, before = context.state, incidents.require_incident(context, query.command.incident)
    participants = [state.creatures[creature_id] for creature_id in before.labels]
    old_creatures = [creatures.project_creature(state, record) for record in participants]
    bleed_damage = _sum_bleed_damage(context, before)
    with state.rollback_scope():
        HANDLERS[type(query.command)](context, query.command)
        apply_derived_changes(context)
        after = state.incidents[before.id]
        reverted_bleed_damage = bleed_damage - _sum_bleed_damage(context, after)
        changes = [
            line
            for record, old in zip(participants, old_creatures, strict=True)
            for line in _describe_changes(
                context, record, old, creatures.project_creature(state, state.creatures[record.id])
            )
        ]
        changes += _describe_unchanged_hp(context, before, after, old_creatures)
        view = gm.build_incident_view(state, after)
    changes += (
        [localizer.format_message("preview.bleeding", amount=reverted_bleed_damage)]
        if reverted_bleed_damage > 0
        else []
    )
    changes += [] if view.prompt else hp_checks.describe_replay_notes(after)
    changes += [localizer.format_message("preview.asks", question=view.prompt.text)] if view.prompt else []
    changes += [line for text, details in context.notices for line in (text, *details)]
    key = before.event_keys.get(before.action.target.id)
    return frames.Preview(
        query.id,
        gm.build_incident_view(state, before),
        view,
        tuple(changes),
        max(0, reverted_bleed_damage),
        has_later_events=bool(key and next(timeline.iter_later_steps(state, key), None)),
    )


def _describe_unchanged_hp(
    context: CommandContext, before: Incident, after: Incident, old_creatures: list[Creature]
) -> list[str]:
    """Return a line for each creature whose HP is the same although its damage or healing differs."""
    lines = []
    for old in old_creatures:
        record = context.state.creatures[old.id]
        impacts = (incident_hp.get_impact(version.applied_impacts, old.id) for version in (before, after))
        amounts = {(impact.damage, impact.loss, impact.healed) for impact in impacts}
        if len(amounts) > 1 and creatures.project_creature(context.state, record).stats.hp == old.stats.hp:
            name = creatures.get_display_name(record)
            lines.append(localizer.format_message("preview.hp-unchanged", name=name, hp=old.stats.hp))
    return lines


def _sum_bleed_damage(context: CommandContext, incident: Incident) -> int:
    return sum(
        impact.damage
        for bleed_id in incident.bleed_incident_ids
        for impact in context.state.incidents[bleed_id].applied_impacts
    )


def _describe_changes(
    context: CommandContext, record: CreatureRecord, old: Creature, new: Creature
) -> list[str]:
    name, now = creatures.get_display_name(record), creatures.get_creature_time(context.state, record)
    values = [
        {
            "hp": stats.hp,
            "temp": stats.temp_hp,
            "exhaustion": stats.exhaustion,
            "holding": ", ".join(item.name for item in stats.holding)
            or localizer.format_message("preview.nothing"),
        }
        for stats in (old.stats, new.stats)
    ]
    lines = [
        localizer.format_message(f"preview.{key}", name=name, before=value, after=values[1][key])
        for key, value in values[0].items()
        if value != values[1][key]
    ]
    old_wounds, new_wounds = (
        {w.id: w for w in deduplicate_wounds(creature.wounds) if not w.pool} for creature in (old, new)
    )
    lines += [
        localizer.format_message("preview.loses", name=name, wound=localizer.wound(w).name)
        for i, w in old_wounds.items()
        if i not in new_wounds
    ]
    for wound_id, wound in new_wounds.items():
        if wound_id not in old_wounds:
            lines.append(
                localizer.format_message("preview.gains", name=name, wound=localizer.wound(wound).name)
            )
        elif wound.ends and wound.ends != old_wounds[wound_id].ends:
            left = localizer.format_seconds(wound.ends.seconds - now.seconds)
            lines.append(
                localizer.format_message(
                    "preview.retimed", name=name, wound=localizer.wound(wound).name, left=left
                )
            )
    return lines

"""Replies to the GM's detail queries: a creature's body and history, and an incident's amendable facts."""

from msgspec.structs import replace

from called_shots import Creature, Part, Shot
from called_shots.actions.aiming import PLAIN
from called_shots.model.anatomy import get_impaired_part_ids, refresh_wound_parts
from called_shots.model.bodies import is_body_unsure
from called_shots.resolution.questions import Blow, Defences
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol import views as v
from called_shots_bridge.table import creatures, operations, overrides
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import CreatureRecord, Incident
from called_shots_bridge.views import gm, public

HISTORY_PAGE_SIZE = 20


def build_creature_detail(context: CommandContext, record: CreatureRecord) -> v.CreatureDetail:
    record = creatures.apply_correction(context, record)
    creature, actor_settings = (
        creatures.project_creature(context.state, record),
        creatures.get_actor_settings(context.state, record.sheet),
    )
    return v.CreatureDetail(
        gm.build_creature_view(context.state, record),
        replace(record.sheet, stats=operations.project_stats(context.state, record)),
        creature.body.counts,
        tuple(_build_part_views(context, creature)),
        tuple(map(public.build_aim_view, context.rules.aims(creature))),
        actor_settings.correction,
        actor_settings.no_called_shots,
        actor_settings.save_negates,
        len(record.operations),
        body_unsure=is_body_unsure(record.sheet.stats, actor_settings.correction, context.rules.bodies),
    )


def _build_part_views(context: CommandContext, creature: Creature) -> list[v.PartView]:
    body = creature.body
    body_parts = [part for kind in body.counts for part in body.get_parts(kind)]
    aimable_parts = [
        aim.part for aim in context.rules.aims(replace(creature, wounds=())) if aim.part in body_parts
    ]
    wounded_parts = [wound.part for wound in refresh_wound_parts(creature.wounds, body) if wound.part]
    pools = {pool.part.id: pool for pool in context.rules.list_pools(creature)}
    states = dict.fromkeys([part.id for part in wounded_parts], "hurt")
    states |= dict.fromkeys(get_impaired_part_ids(creature.wounds), "disabled")
    states |= dict.fromkeys(get_impaired_part_ids(creature.wounds, "destroyed"), "destroyed")
    # A rulebook may offer none of the body's parts, and the diagram still needs them.
    diagram_parts = aimable_parts or [
        part for part in body_parts if part.kind not in ("chest", "heart", "vitals", "finger")
    ]
    parts: dict[str, Part] = {part.id: part for part in (*diagram_parts, *body.custom, *wounded_parts)}
    return [
        v.PartView(
            part.id,
            part.kind,
            localizer.format_part(part),
            states.get(part.id, "whole"),  # type: ignore[arg-type]
            pools[part.id].hp if part.id in pools else None,
            pools[part.id].max_hp if part.id in pools else None,
            part.secret,
        )
        for part in parts.values()
    ]


def build_history_page(context: CommandContext, query: c.GetHistory) -> frames.History:
    count = creatures.require_creature(context, query.creature, "creature").history_length
    end = count if query.before is None else min(count, query.before)
    start = max(0, end - HISTORY_PAGE_SIZE)
    ids = creatures.iter_history(context.state, query.creature, range(end - 1, start - 1, -1))
    return frames.History(
        query.id,
        tuple(gm.build_incident_view(context.state, context.state.incidents[i]) for i in ids),
        start or None,
    )


def build_fact_sheet(context: CommandContext, incident: Incident) -> v.FactSheet:
    shot, name = incident.action, incident.labels[incident.action.target.id]
    answers = tuple(
        v.Fact(key, gm.format_question(question, name), question, answer)
        for key, (question, answer) in overrides.collect_answered_questions(context, incident).items()
        if key != "damage" and not isinstance(question, Defences)
    )
    if not isinstance(shot, Shot):
        return v.FactSheet(incident.id, incident.revision, answers)
    aims = context.rulebooks.get_rulebook(incident.settings).aims(shot.target)
    parts = {PLAIN: localizer.format_message("choices.plain")} | {
        aim.part.id: localizer.format_part(aim.part) for aim in aims
    }
    damage_roll = incident.answers.get("damage")
    extra_total = sum(roll.blow.total for roll in shot.extra_damage)
    damage = damage_roll.total + extra_total if isinstance(damage_roll, Blow) else None
    stats = shot.target.stats
    ac = stats.ac if stats.defence is None else stats.defence
    if ac is not None:
        ac += shot.ac_bonus
    return v.FactSheet(incident.id, incident.revision, answers, parts, ac, damage, shot.multiplier)

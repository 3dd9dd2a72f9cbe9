"""Builds picklable jobs from queries. A job holds no reference to the table."""

from functools import partial

from msgspec.structs import replace

from called_shots import Creature, Request, Rulebook, Shot, Stats, lab
from called_shots.model.bodies import resolve_body
from called_shots.model.part_settings import apply_stat_overrides
from called_shots_bridge.analysis.worker_main import Job, compute_odds
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.table import creatures, shots
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import CreatureRecord
from called_shots_bridge.views import public


def build_odds_job(context: CommandContext, query: c.GetOdds) -> Job:
    with context.state.rollback_scope():  # A sheet in a query must not be stored.
        record = creatures.upsert_creature(context, query.target, "target")
        target = (
            _build_player_view(context, record)
            if query.for_player
            else creatures.project_creature(context.state, record)
        )
        attacker = Creature.of(Stats(hp=1), "")
        if query.attacker:
            attacker = creatures.project_creature(
                context.state, creatures.upsert_creature(context, query.attacker, "attacker")
            )
        rules = context.rulebooks.get_rulebook(shots.get_settings_for_target(context, record))
        now = creatures.get_creature_time(context.state, record)
    request = query.request and Request(maneuver_dc=query.request.maneuver_dc)
    shot = Shot(
        attacker, target, query.weapon, None, query.advantage, query.disadvantage, now=now, request=request
    )
    return partial(compute_odds, rules, shot)


def _build_player_view(context: CommandContext, record: CreatureRecord) -> Creature:
    """Return the creature with its true stats, but only the body and wounds that players can see.

    Raises `ProtocolError` unless the GM lets players see odds and the creature is visible.
    """
    apparent = public.get_visible_target(context.state, context.rules, record.sheet)
    if not context.settings.players_see_odds or record.sheet.hidden or apparent is None:
        raise ProtocolError("forbidden", localizer.format_message("odds.forbidden"), "for_player")
    return replace(apparent, stats=creatures.project_creature(context.state, record).stats)


def build_simulation_job(context: CommandContext, query: c.Simulate) -> Job:
    lab.validate_size(len(query.variants), query.duels)
    scenarios = []
    for variant in query.variants:
        is_table_rulebook = variant.rules == context.settings.rules
        rules = context.rulebooks.get_rulebook(
            Settings(variant.rules, presets=context.settings.presets if is_table_rulebook else {})
        )
        hero = _build_fighter(context, rules, query.hero, lab.HERO, variant.aim)
        foe = _build_fighter(context, rules, query.foe, lab.VETERAN, variant.foe_aim or variant.aim)
        scenarios.append(lab.Scenario(rules, hero, foe, variant.options))
    return partial(lab.simulate, scenarios, query.duels, query.seed)


def _build_fighter(
    context: CommandContext, rules: Rulebook, requested: c.Duellist, default: lab.Fighter, aim: str
) -> lab.Fighter:
    creature = default.creature
    if requested.creature:
        reference = requested.creature
        sheet = (
            creatures.require_creature(context, reference, "creature").sheet
            if isinstance(reference, str)
            else reference
        )
        rested_stats = replace(sheet.stats, hp=sheet.stats.full_hp, temp_hp=0, exhaustion=0, conditions=())
        correction = creatures.get_body_correction(context.state, rules, sheet)
        body = resolve_body(rested_stats, correction, rules.bodies)
        creature = Creature(
            sheet.id, apply_stat_overrides(rested_stats, correction.stats if correction else None), body
        )
    return lab.Fighter(
        creature, requested.weapon or default.weapon, requested.attacks or default.attacks, aim
    )

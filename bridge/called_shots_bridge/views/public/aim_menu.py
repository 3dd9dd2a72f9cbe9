"""The aim menu, which every player's client receives."""

from msgspec import json
from msgspec.structs import replace

from called_shots import Creature, Held, Rulebook, Stats
from called_shots.model.anatomy import refresh_wound_parts
from called_shots.model.bodies import resolve_public_body
from called_shots.model.cures import AimedHealing
from called_shots.model.wound import deduplicate_wounds
from called_shots.rulebooks.base import Aim
from called_shots_bridge.i18n import cache_per_locale, localizer
from called_shots_bridge.protocol import public as v
from called_shots_bridge.protocol.commands import Sheet
from called_shots_bridge.table import creatures, wounds
from called_shots_bridge.table.context import derive_id
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.wounds import get_effect_id
from called_shots_bridge.views.public.wounds import build_wound_view

_RARE_PART_COUNTS = {"wing": 2, "tentacle": 2, "tail": 1}
_ARMED_STATS = Stats(hp=1, holding=(Held("weapon"),))
"""Used for every creature with hands, so the menu offers a disarm without revealing what it holds."""
_HANDLESS_STATS = Stats(hp=1)
_DEFAULT_CREATURE = Creature.of(_ARMED_STATS)

AimList = tuple[v.PublicAim, ...]


def build_aim_menu(state: TableState, rules: Rulebook, sheets: tuple[Sheet, ...]) -> v.PublicMenu:
    """Build the aim menu for `sheets`, omitting hidden creatures."""
    settings = state.table_record.settings
    default_aims = _list_aims(rules, _DEFAULT_CREATURE)
    aims_by_key: dict[str, AimList] = {}

    def add_aim_list(aims: AimList) -> str:
        key = derive_id(json.encode(aims).decode())
        aims_by_key[key] = aims
        return key

    default_key = add_aim_list(() if settings.paused else default_aims)
    keys, costs, aim_overrides, bodies = {}, {}, {}, {}
    for sheet in sheets:
        if sheet.hidden:
            continue
        creature = _redact_creature(state, rules, sheet)
        is_exempt = settings.paused or creatures.get_actor_settings(state, sheet).no_called_shots
        keys[sheet.id] = add_aim_list(() if is_exempt else _list_aims(rules, creature))
        bodies[sheet.id] = _build_body_view(creature)
        if sheet.player:
            attacker = Creature.of(replace(sheet.stats, hp=1, temp_hp=0))
            if attacker_aims := _list_attacker_aims(rules, attacker):
                costs[sheet.id] = {aim.part.kind: _format_cost(aim) for aim in attacker_aims}
                aim_overrides[sheet.id] = {
                    aim.part.kind: v.AimOverride(aim.ac, aim.fallback) for aim in attacker_aims
                }
    return v.PublicMenu(
        rules.id,
        aims_by_key,
        keys,
        default_key,
        costs,
        settings.who_may_aim,
        bodies,
        own_words=rules.accepts_requests,
        maneuvers=getattr(rules.options, "maneuver_dc", False),
        every_hit=rules.wounds_on_every_hit,
        aimed_healing=any(AimedHealing() in rule.cures for rule in rules.wounds.values()),
        players_see_odds=settings.players_see_odds,
        opposed=rules.uses_opposed_rolls,
        aim_overrides=aim_overrides,
        triggers=rules.options.has_triggers,
    )


def _list_aims(rules: Rulebook, target: Creature) -> AimList:
    return tuple(map(build_aim_view, rules.aims(target)))


def _list_attacker_aims(rules: Rulebook, attacker: Creature) -> list[Aim]:
    """Return the aims that differ for `attacker` from those of any other creature."""
    body = _DEFAULT_CREATURE.body
    target = replace(_DEFAULT_CREATURE, body=replace(body, counts=body.counts | _RARE_PART_COUNTS))
    default_aims = rules.aims(target)
    return [aim for aim in rules.aims(target, attacker) if aim not in default_aims]


def _build_body_view(creature: Creature) -> v.PublicBody:
    views = [
        (w, build_wound_view(w, "", creature.body)) for w in deduplicate_wounds(creature.wounds) if not w.pool
    ]
    marks = [
        v.PublicMark(
            get_effect_id(creature.id, w.id), view.name, view.part, view.site, w.treatment is not None
        )
        for w, view in views
    ]
    return v.PublicBody(creature.body.id, creature.body.counts, tuple(marks))


def get_visible_target(state: TableState, rules: Rulebook, sheet: Sheet) -> Creature | None:
    """Return the creature as players know it, or None if it is exempt from called shots."""
    return (
        None
        if creatures.get_actor_settings(state, sheet).no_called_shots
        else _redact_creature(state, rules, sheet)
    )


def _redact_creature(state: TableState, rules: Rulebook, sheet: Sheet) -> Creature:
    """Return the creature as players know it: with the body that its token implies and no private wounds."""
    record = state.creatures.get(sheet.id)
    public_wounds = (
        [w for w in record.wounds if not state.incidents[wounds.get_source_incident_id(w.id)].private]
        if record
        else []
    )
    body = resolve_public_body(
        sheet.stats, sheet.label, creatures.get_body_correction(state, rules, sheet), rules.bodies
    )
    stats = _ARMED_STATS if body.count_parts("hand") else _HANDLESS_STATS
    visible_wounds = refresh_wound_parts(tuple(public_wounds), record.body) if record else ()
    # The menu shows only the difference between this AC and a part's own.
    return Creature(sheet.id, replace(stats, ac=sheet.stats.ac), body, visible_wounds)


@cache_per_locale(maxsize=2048)
def build_aim_view(aim: Aim) -> v.PublicAim:
    part = aim.part
    return v.PublicAim(
        part.id,
        part.kind,
        localizer.format_part(part),
        aim.text,
        _format_cost(aim),
        aim.ac,
        aim.penalty,
        aim.mode,
        aim.fallback,
        fixed=aim.is_fixed,
    )


def _format_cost(aim: Aim) -> str:
    costs = [localizer.format_message("costs.ac", ac=aim.ac)] if aim.ac else []
    costs += [localizer.format_message("costs.penalty", penalty=aim.penalty)] if aim.penalty else []
    costs += [localizer.format_message("costs.disadvantage")] if aim.mode == "disadvantage" else []
    return ", ".join(costs) or localizer.format_message("costs.free")

"""Applies a GM's part settings on top of any rulebook: extra aims, a part's own HP, and breaking."""

from msgspec.structs import replace

from called_shots.actions.shot import Shot
from called_shots.model.anatomy import get_distal_part_ids, get_impaired_part_ids
from called_shots.model.body import Part
from called_shots.model.creature import Creature
from called_shots.model.cures import Refill
from called_shots.model.derived_stats import compute_part_hp
from called_shots.model.effects import Impair, Note, Pool
from called_shots.model.wound import WoundRule
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import POOL, Rulebook

BROKEN = "broken-part"
"""Key of the wound of a broken part that no other wound disables."""


def resolve_prepared_shot(resolver: Resolver, rules: Rulebook, shot: Shot) -> None:
    """Resolve `shot` under `rules`, and then apply the settings of the part that it struck."""
    target, outcome = shot.target, resolver.outcome
    if not (target.body.settings or target.body.custom):
        rules.resolve_shot(resolver, shot)
        return
    extra_aims = {aim.part.id: aim for aim in rules.list_extra_aims(target)}
    if extra_aim := extra_aims.get(shot.part or ""):
        outcome.part = extra_aim.part
        if extra_aim.ac:
            resolver.record_step(
                "own-ac", part=extra_aim.part.id, ac=target.body.get_settings(extra_aim.part).ac or 0
            )
        rules.resolve_shot(
            resolver, replace(shot, part=None, request=None, ac_bonus=shot.ac_bonus + extra_aim.ac)
        )
    else:
        rules.resolve_shot(resolver, shot)
    part = outcome.part
    if part and (outcome.on_target or outcome.trigger):
        settings, dealt = target.body.get_settings(part), outcome.impact.damage
        is_damaged = dealt >= max(1, settings.damage_threshold)
        is_extra = part.id in extra_aims
        is_drained_by_rules = rules.has_part_pools and not is_extra
        if settings.hp and not is_drained_by_rules and is_damaged:
            rules.drain_pool(resolver, shot, part, Pool(settings.hp), dealt)
        elif is_extra and not settings.hp and outcome.critical and is_damaged:
            _break_part(resolver, rules, shot, part)
            return
    break_parts(resolver, rules, shot)


def break_parts(resolver: Resolver, rules: Rulebook, shot: Shot) -> None:
    """Apply the results of breaking to each part that the wounds inflicted so far have broken.

    A part with its own HP breaks at 0 HP, and any other when a wound disables or destroys it.
    """
    target, inflicted = shot.target, resolver.outcome.impact.inflicted
    if not target.body.settings:
        return
    old_impaired_ids = target.effect_summary.impaired_part_ids
    for part in target.body.index_parts().values():
        settings = target.body.get_settings(part)
        if settings.hp:
            wounded = replace(target, wounds=(*target.wounds, *inflicted))
            was_broken = part.id in old_impaired_ids and not _has_hp(target, part)
            is_touched = any(w.part and part.id in get_distal_part_ids(w.part) for w in inflicted)
            is_touched = is_touched or (part == resolver.outcome.part and resolver.outcome.on_target)
            if is_touched and not was_broken and not _has_hp(wounded, part):
                _break_part(resolver, rules, shot, part)
        elif (
            (settings.wounds or settings.note)
            and part.id not in old_impaired_ids
            and part.id in get_impaired_part_ids(inflicted)
        ):
            _break_part(resolver, rules, shot, part)


def _has_hp(creature: Creature, part: Part) -> bool:
    return compute_part_hp(creature, part, Pool(creature.body.get_settings(part).hp)).hp > 0


def _break_part(resolver: Resolver, rules: Rulebook, shot: Shot, part: Part) -> None:
    """Inflict the wounds in the settings of `part`, disable it if they do not, and add its note."""
    settings, inflicted = shot.target.body.get_settings(part), resolver.outcome.impact.inflicted
    resolver.record_step("part-broken", part=part.id)
    rules.inflict_wounds(
        resolver, shot, [key for key in settings.wounds if key in rules.wounds and key != POOL], part
    )
    # At 0 HP, a wound that expires must not be the only one that disables the part.
    candidates = [w for w in reversed(inflicted) if not settings.hp or w.lasting or w.is_refillable]
    cause = next((wound for wound in candidates if part.id in get_impaired_part_ids((wound,))), None)
    if cause is None:
        name = resolver.wording.format_message("prepared.broken", part=resolver.wording.get_noun(part))
        rule = WoundRule(name[:200], (Impair("disabled"),), cures=(Refill(),), limb=True)
        rules.inflict_rule(resolver, shot, BROKEN, rule, part)
        cause = inflicted[-1]
    if settings.note:
        inflicted[inflicted.index(cause)] = replace(cause, effects=(*cause.effects, Note(settings.note)))

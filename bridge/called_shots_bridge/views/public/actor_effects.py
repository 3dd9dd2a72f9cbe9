"""The effects that are written to a Foundry actor, where players can read them."""

from collections.abc import Container

from msgspec.structs import replace

from called_shots import Body, Creature, Part, Wound, speed
from called_shots.model import effects as fx
from called_shots.model.anatomy import get_impaired_part_ids, refresh_wound_parts
from called_shots.model.derived_stats import (
    STATUSES,
    armour_change,
    expand_implied_effects,
    get_sense_loss_effects,
)
from called_shots.model.wound import deduplicate_wounds
from called_shots_bridge.i18n import cache_per_locale, localizer
from called_shots_bridge.protocol import public as v
from called_shots_bridge.table.wounds import get_effect_id
from called_shots_bridge.views.public.redaction import UNKNOWN, redact_wound
from called_shots_bridge.views.public.wounds import build_wound_view, strip_instance_data


def build_actor_effects(
    creature: Creature, apparent_body: Body | None, secret_wound_ids: Container[str]
) -> tuple[v.PublicEffect, ...]:
    """Return the effects of the creature's wounds. Those in `secret_wound_ids` work, but are not named."""
    if not creature.wounds:
        return ()
    wound_effects = [
        _build_effect(creature, wound, apparent_body, is_secret=wound.id in secret_wound_ids)
        for wound in deduplicate_wounds(refresh_wound_parts(creature.wounds, creature.body))
        if not wound.pool
    ]
    summary = _build_summary_effect(creature)
    return (*wound_effects, summary) if summary else tuple(wound_effects)


def _build_effect(
    creature: Creature, wound: Wound, apparent_body: Body | None, *, is_secret: bool
) -> v.PublicEffect:
    """Return the effect of `wound`, with the items that are disabled by the parts that it impairs."""
    public_wound = strip_instance_data(redact_wound(wound, apparent_body))
    view = (_build_secret_effect if is_secret else _build_wound_effect)(public_wound)
    view = replace(view, id=get_effect_id(creature.id, wound.id), max_hp_loss=wound.max_hp_loss)
    if not (settings := creature.body.settings):
        return view
    part_ids = sorted(get_impaired_part_ids((wound,)).intersection(settings))
    items = tuple(dict.fromkeys(item for part_id in part_ids for item in settings[part_id].disables))
    if not items or is_secret or public_wound.key == UNKNOWN:
        return replace(view, disables=items)
    text = localizer.format_message("wounds.disables", items=localizer.join_and(item.name for item in items))
    return replace(
        view, disables=items, description=f"{view.description} {text}.", reminders=(*view.reminders, text)
    )


@cache_per_locale(maxsize=4096)
def _build_wound_effect(wound: Wound) -> v.PublicEffect:
    view, wound = build_wound_view(wound, ""), localizer.wound(wound)
    name = (
        localizer.format_message("wounds.name", name=wound.name, part=view.part) if view.part else wound.name
    )
    description = (
        [localizer.format_message("wounds.effects", text=view.text[:1].upper() + view.text[1:])]
        if view.text
        else []
    )
    description += [localizer.format_message("wounds.lasts", duration=view.duration)] if view.duration else []
    description += [localizer.format_message("wounds.cured-by", cures=view.cures)] if view.cures else []
    base_view = v.PublicEffect(
        "",
        wound.key,
        name,
        " ".join(description),
        wound.part.kind if wound.part else None,
        condition=_get_sole_status(wound),
    )
    return _add_effect_fields(base_view, wound.name, wound.effects, wound.part)


def _get_sole_status(wound: Wound) -> str | None:
    """Return the status of `wound` if that is its only effect and it is not severe."""
    match wound.effects:
        case (fx.Status(status=status),) if not wound.severe:
            return status
    return None


def _build_secret_effect(wound: Wound) -> v.PublicEffect:
    name, wound = localizer.format_message("names.injury"), localizer.wound(wound)
    return _add_effect_fields(v.PublicEffect("", "secret", name, ""), name, wound.effects, wound.part)


def _build_summary_effect(creature: Creature) -> v.PublicEffect | None:
    """Return the effect that sums the speed, AC and whole-body changes of all wounds, or None."""
    base_speeds = {"walk": creature.stats.speed, "fly": creature.stats.fly}
    speed_changes = {
        mode: change
        for mode, base in base_speeds.items()
        if (change := round(speed(creature, mode) - base, 2))
    }
    derived = get_sense_loss_effects(creature)
    ac = armour_change(creature)
    if not (speed_changes or derived or ac):
        return None
    name, text = localizer.format_message("wounds.summary"), localizer.format_message("wounds.summary-text")
    base_view = v.PublicEffect(
        get_effect_id(creature.id, "summary"), "summary", name, text, speed=speed_changes, ac=ac
    )
    return _add_effect_fields(base_view, name, derived, None)


def _add_effect_fields(
    view: v.PublicEffect, name: str, effects: tuple[fx.Effect, ...], part: Part | None
) -> v.PublicEffect:
    all_effects = list(expand_implied_effects(effects))
    statuses = tuple(effect.status for effect in all_effects if isinstance(effect, fx.Status))
    return replace(
        view,
        statuses=statuses,
        modifiers=tuple(
            _build_modifier_view(e, name, part) for e in all_effects if isinstance(e, fx.RollModifier)
        ),
        fails_saves=tuple(
            ability for status in statuses if status in STATUSES for ability in STATUSES[status].fails_saves
        ),
        reminders=tuple(
            localizer.describe_effect(e, part) for e in all_effects if isinstance(e, fx.Forbid | fx.Note)
        ),
    )


def _build_modifier_view(rule: fx.RollModifier, name: str, part: Part | None) -> v.PublicModifier:
    if rule.tag is None:
        return v.PublicModifier(rule, name)
    label = localizer.format_message(
        "wounds.tick-box", name=name, circumstance=localizer.describe_circumstance(rule.tag, part)
    )
    return v.PublicModifier(rule, label, part.side if part and rule.tag == part.id else None)

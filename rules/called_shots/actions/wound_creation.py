"""Creates a `Wound` from a `WoundRule`, rolling its dice and applying its one-time effects."""

from msgspec.structs import replace

from called_shots.actions.shot import Shot
from called_shots.model import effects as fx
from called_shots.model import timing
from called_shots.model.body import Part
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import is_immune, is_unable_to_walk
from called_shots.model.outcome import Impact
from called_shots.model.stats import Held
from called_shots.model.wound import Wound, WoundRule
from called_shots.resolution.defences import list_effective_types
from called_shots.resolution.questions import Harm
from called_shots.resolution.resolver import Resolver

CREATION_EFFECTS = fx.ONE_TIME_EFFECTS | {fx.LowerMaxHp}
"""The effects that act when a hit creates the wound, and so not in a wound that another turns into."""

_NO_EXPIRY = frozenset((timing.OPEN, timing.INSTANT, timing.COMBAT))


def create_wound(
    resolver: Resolver, shot: Shot, key: str, rule: WoundRule, part: Part | None
) -> Wound | None:
    """Add the wound to the target's impact and return it, or return None if it has no effect.

    `key` has the form `<rulebook id>.<wound key>`.
    """
    impact = resolver.outcome.get_or_create_impact(shot.target.id)
    if rule.is_conditional and not _meets_conditions(rule, shot.target, impact, resolver.damage_parts):
        return None
    effects: list[fx.Effect] = []
    for effect in rule.effects:
        if type(effect) in fx.ONE_TIME_EFFECTS:
            effects += _apply_one_time_effect(resolver, shot, key, effect, part, impact)
        elif type(effect) is fx.Status and is_immune(shot.target, effect.status):
            resolver.record_step("immune", status=effect.status)
        elif type(effect) is fx.Bleed and effect.dice == fx.BASE_DICE:
            effects.append(fx.Bleed(shot.weapon.get_base_dice()))
        else:
            effects.append(effect)
    if not effects:
        return None
    wound = _build_wound(resolver, shot, key, rule, part, effects, impact.damage)
    if rule.replaces:
        replaced_wounds = _retract_wounds(impact, f"{key.rpartition('.')[0]}.{rule.replaces}")
        if replaced_wounds and rule.lasting:
            wound = replace(wound, milder=replaced_wounds[0])
    # One hit can produce the same wound twice, such as through a limb and its joint.
    for other in impact.inflicted:
        if other.id == wound.id:
            impact.inflicted.remove(other)
            break
    if fx.LowerMaxHp in map(type, effects) and not wound.instant:
        wound = replace(wound, stacking="add", max_hp_loss=_roll_max_hp_loss(resolver, shot, wound, impact))
    impact.inflicted.append(wound)
    return wound


def _roll_max_hp_loss(resolver: Resolver, shot: Shot, wound: Wound, impact: Impact) -> int:
    """Return the total of the `LowerMaxHp` effects of `wound`, limited so that the maximum stays above 0."""
    purpose, total = _build_roll_purpose(resolver, shot, wound.key), 0
    for effect in wound.effects:
        if type(effect) is fx.LowerMaxHp:
            is_dice = effect.amount != fx.HIT_DAMAGE
            total += resolver.roll_amount("max-hp", purpose, effect.amount) if is_dice else impact.damage
    total = min(total, max(0, shot.target.stats.full_hp - impact.max_hp_loss - 1))
    resolver.record_step("max-hp-lowered", amount=total)
    return total


def preview_wound(resolver: Resolver, shot: Shot, key: str, rule: WoundRule, part: Part | None) -> Wound:
    """Build the wound that another wound may turn into, omitting effects that act when it is created."""
    base_bleed = fx.Bleed(fx.BASE_DICE)
    ongoing_effects = [effect for effect in rule.effects if type(effect) not in CREATION_EFFECTS]
    effects = [
        fx.Bleed(shot.weapon.get_base_dice()) if effect == base_bleed else effect
        for effect in ongoing_effects
    ]
    return _build_wound(resolver, shot, key, rule, part, effects, 0)


def always_has_effect(rule: WoundRule) -> bool:
    """Return whether `would_have_effect` is true of `rule` for every creature."""
    return not rule.is_conditional and any(
        type(effect) not in (fx.Status, fx.Drop, fx.Exhaust) for effect in rule.effects
    )


def would_have_effect(
    rule: WoundRule, target: Creature, part: Part | None, impact: Impact, damage_parts: tuple[Harm, ...]
) -> bool:
    """Return whether `rule` would affect `target` beyond what `impact` already does."""
    if rule.is_conditional and not _meets_conditions(rule, target, impact, damage_parts):
        return False
    for effect in rule.effects:
        if type(effect) is fx.Status:
            is_duplicate = impact.inflicted and any(effect in wound.effects for wound in impact.inflicted)
            if not is_duplicate and not is_immune(target, effect.status):
                return True
        elif type(effect) is fx.Drop:
            if _list_droppable_items(target, effect, part, impact):
                return True
        elif not (type(effect) is fx.Exhaust and is_immune(target, "exhaustion")):
            return True
    return False


def matches_damage_types(rule: WoundRule, target: Creature, damage_parts: tuple[Harm, ...]) -> bool:
    """Return whether a hit with `damage_parts` can cause `rule`. With none, as in a GM's edit, it can."""
    if not rule.damage_types or not damage_parts:
        return True
    return not set(rule.damage_types).isdisjoint(list_effective_types(target.stats, damage_parts))


def _meets_conditions(
    rule: WoundRule, target: Creature, impact: Impact, damage_parts: tuple[Harm, ...]
) -> bool:
    if not matches_damage_types(rule, target, damage_parts):
        return False
    if (rule.fliers_only and not target.stats.fly) or (
        rule.needs and not target.body.count_parts(rule.needs)
    ):
        return False
    return not rule.lamed_only or is_unable_to_walk(target.body, (*target.wounds, *impact.inflicted))


def _build_wound(
    resolver: Resolver,
    shot: Shot,
    key: str,
    rule: WoundRule,
    part: Part | None,
    effects: list[fx.Effect],
    damage: int,
) -> Wound:
    duration = rule.duration
    ends, seconds = (None, None) if duration in _NO_EXPIRY else _roll_expiry(resolver, shot, key, rule)
    return Wound(
        f"{shot.id}/{key}@{part.id}" if part else f"{shot.id}/{key}",
        key,
        rule.name,
        None if rule.whole_body else part,
        tuple(effects),
        rule.cures,
        ends,
        seconds,
        duration == timing.INSTANT,
        rule.stacking,
        rule.lasting,
        damage,
        duration if duration in timing.EVENTS else None,
        rule.bodily,
    )


def _apply_one_time_effect(
    resolver: Resolver, shot: Shot, key: str, effect: fx.Effect, part: Part | None, impact: Impact
) -> list[fx.Effect]:
    """Apply `effect` to `impact`. Return it with its rolled values, or an empty list if it did nothing."""
    target = shot.target
    if type(effect) is fx.Drop:
        held_items = _list_droppable_items(target, effect, part, impact)
        if part is None and len(held_items) > 1:
            labels = {str(number): item.name for number, item in enumerate(held_items, 1)}
            held_items = [
                held_items[int(resolver.choose_option("item", "attacker", labels, purpose=target.id)) - 1]
            ]
        impact.dropped += held_items
        return [effect] if held_items else []
    if type(effect) is fx.Exhaust:
        if is_immune(target, "exhaustion"):
            resolver.record_step("immune", status="exhaustion")
            return []
        levels = resolver.roll_amount("exhaustion", _build_roll_purpose(resolver, shot, key), effect.levels)
        impact.exhaustion += levels
        return [fx.Exhaust(str(levels))]
    if type(effect) is fx.LoseHp:
        hp_loss = target.stats.full_hp * effect.percent // 100
        impact.loss += hp_loss
        resolver.record_step("lose-hp", percent=effect.percent, amount=hp_loss)
    return [effect]


def bind_effect_to_part(effect: fx.Effect, part: Part) -> fx.Effect:
    """Return `effect` with the values that depend only on `part` substituted."""
    if isinstance(effect, fx.RollModifier) and effect.tag == fx.THIS_PART:
        return replace(effect, tag=part.id)
    is_biped_leg = part.kind == "leg" and part.place in ("", "left", "right")
    if isinstance(effect, fx.Speed) and is_biped_leg and effect.legs_out <= 50:
        return replace(effect, legs_out=0)
    return effect


def _list_droppable_items(target: Creature, drop: fx.Drop, part: Part | None, impact: Impact) -> list[Held]:
    if not target.stats.holding:
        return []
    held_items = target.get_held_items(part, strapped=True) if part else target.stats.holding
    return [
        item
        for item in held_items
        if (drop.strapped or not item.strapped)
        and (item.weapon or not drop.weapons_only)
        and item not in impact.dropped
    ]


def _roll_expiry(
    resolver: Resolver, shot: Shot, key: str, rule: WoundRule
) -> tuple[timing.Expiry | None, int | None]:
    if rule.duration == timing.NEXT_TURN:
        return shot.now.get_next_turn_expiry(shot.target.id), None
    if rule.duration == timing.ATTACKERS_NEXT_TURN:
        return shot.now.get_next_turn_expiry(shot.attacker.id), None
    formula, unit = timing.parse_duration(rule.duration)
    # Translate the name now: a replaced wound is absent from the outcome when steps are rendered.
    name = resolver.wording.translate_rule(key, rule).name if resolver.wording.rulebook_catalog else rule.name
    count = resolver.roll_amount(
        "duration", _build_roll_purpose(resolver, shot, key), formula, wound=name, unit=unit
    )
    seconds = count * timing.SECONDS_PER_UNIT[unit]
    return shot.now.get_expiry_after(seconds), seconds


def _build_roll_purpose(resolver: Resolver, shot: Shot, key: str) -> str:
    """Return a question purpose that gives each bystander a separate roll."""
    return key if shot.target.id == resolver.target.id else f"{key}@{shot.target.id}"


def _retract_wounds(impact: Impact, key: str) -> list[Wound]:
    retracted = [wound for wound in impact.inflicted if wound.key == key]
    for wound in retracted:
        impact.inflicted.remove(wound)
        impact.exhaustion -= sum(
            int(effect.levels) for effect in wound.effects if isinstance(effect, fx.Exhaust)
        )
    return retracted

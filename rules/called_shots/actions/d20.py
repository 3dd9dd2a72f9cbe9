"""5e attack rolls, damage and saving throws, shared by the rulebooks that use them."""

from functools import lru_cache
from math import floor

from msgspec.structs import replace

from called_shots.actions.shot import Shot
from called_shots.dice import Rolled
from called_shots.errors import DataError
from called_shots.model.body import Part
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import armour_change, compute_roll_bonus, is_dead, roll_modes
from called_shots.model.outcome import SaveResult
from called_shots.resolution.questions import Attack, Blow, Damage, DamageDice, Defences, Harm, Save
from called_shots.resolution.resolver import Resolver
from called_shots.values import Ability, FrozenStruct

_DICE_BY_ADVANTAGE = {0: "1d20", 1: "2d20kh", -1: "2d20kl"}


class DamageResult(FrozenStruct, frozen=True):
    """Damage that is rolled but not yet applied."""

    rolled: int
    dealt: int
    """The amount after defences and before temporary HP."""
    parts: tuple[Harm, ...]

    @property
    def type(self) -> str:
        """The weapon's primary damage type, which precedes any rider."""
        return self.parts[0].type if self.parts else ""


@lru_cache(maxsize=1024)
def build_formula(bonus: int, advantage: bool = False, disadvantage: bool = False) -> str:
    return f"{_DICE_BY_ADVANTAGE[advantage - disadvantage]}{bonus:+d}"


def get_attack_modes(shot: Shot) -> tuple[bool, bool]:
    """Return `(advantage, disadvantage)` for `shot`, excluding any cost of aiming."""
    if shot.rolled:
        return shot.advantage, shot.disadvantage
    attacker, target = shot.attacker, shot.target
    modes: set[str] = set()
    if attacker.wounds or attacker.stats.conditions:
        modes = roll_modes(attacker, "attack", tags=_get_attacker_tags(shot))
    if (target.wounds or target.stats.conditions) and target.effect_summary.modifiers:
        modes |= roll_modes(target, "attack", tags=(_get_range_tag(shot),), against=True)
    return shot.advantage or "advantage" in modes, shot.disadvantage or "disadvantage" in modes


def compute_attack_bonus(shot: Shot) -> int:
    """Return the weapon's attack bonus, plus the `bonus` effects of both creatures' wounds."""
    bonus = shot.weapon.bonus
    if shot.attacker.wounds:
        bonus += compute_roll_bonus(shot.attacker, "attack", tags=_get_attacker_tags(shot))
    if shot.target.wounds:
        bonus += compute_roll_bonus(shot.target, "attack", tags=(_get_range_tag(shot),), against=True)
    return bonus


def build_damage_dice(shot: Shot) -> tuple[DamageDice, ...]:
    """Return the weapon's damage, with the `bonus` effects of the attacker's wounds on its first part."""
    parts = shot.weapon.damage
    bonus = shot.attacker.wounds and compute_roll_bonus(
        shot.attacker, "damage", tags=_get_attacker_tags(shot)
    )
    if parts and bonus:
        return (replace(parts[0], formula=f"{parts[0].formula}{bonus:+d}"), *parts[1:])
    return parts


def _get_attacker_tags(shot: Shot) -> tuple[str, ...]:
    turn, tags = shot.now.turn, (*shot.weapon.tags, _get_range_tag(shot))
    return (*tags, "own-turn") if not turn or turn.creature == shot.attacker.id else tags


def _get_range_tag(shot: Shot) -> str:
    return "ranged" if shot.weapon.ranged else "melee"


def compute_armour_class(shot: Shot) -> int:
    """Return the target's AC, including wounds and `shot.ac_bonus`. Raise `DataError` if it has none."""
    stats = shot.target.stats
    if stats.ac is None:
        raise DataError(f"These rules need the AC of {stats.name}: give `ac`.", "ac")
    return stats.ac + shot.ac_bonus + (armour_change(shot.target) if stats.armour is None else 0)


def compute_part_ac_cost(target: Creature, part: Part, default_cost: int) -> int:
    """Return what aiming at `part` adds to the AC of `target`: `default_cost`, unless it has its own AC."""
    own_ac = target.body.get_settings(part).ac
    return default_cost if own_ac is None or target.stats.ac is None else own_ac - target.stats.ac


def meets_part_threshold(resolver: Resolver, part: Part, dealt: int) -> bool:
    """Return whether `dealt` is at least the damage threshold of `part`, and record a step if it is not."""
    threshold = resolver.target.body.get_settings(part).damage_threshold
    if threshold and dealt < threshold:
        resolver.record_step("below-threshold", part=part.id, amount=dealt, threshold=threshold)
        return False
    return True


def meets_ac(attack: Rolled, ac: int) -> bool:
    """Return whether `attack` hits `ac`. A critical hit always hits, and a natural 1 otherwise misses."""
    return attack.critical or attack.natural == 20 or (attack.total >= ac and attack.natural != 1)


def roll_attack(
    resolver: Resolver, shot: Shot, formula: str, ac: int, fallback_ac: int | None = None
) -> Rolled:
    """Roll `formula` against `ac` and update the outcome. Meeting only `fallback_ac` is an unaimed hit."""
    outcome = resolver.outcome
    rolled = resolver.ask(Attack(formula))
    has_total_cover = "coverTotal" in shot.target.stats.conditions
    outcome.hit = outcome.on_target = (
        meets_ac(rolled, ac) and not has_total_cover if shot.hit is None else shot.hit
    )
    is_natural_critical = rolled.critical or rolled.natural == 20
    outcome.critical = outcome.hit and (is_natural_critical if shot.critical is None else shot.critical)
    if shot.hit is not None:
        resolver.record_step(
            "ruled-critical" if outcome.critical else "ruled-hit" if shot.hit else "ruled-miss", rolled, ac=ac
        )
    elif has_total_cover:
        resolver.record_step("attack-covered", rolled)
    elif outcome.hit:
        resolver.record_step("attack-critical" if outcome.critical else "attack-hit", rolled, ac=ac)
    elif fallback_ac is not None and meets_ac(rolled, fallback_ac):
        outcome.hit, outcome.critical = True, bool(shot.critical)
        resolver.record_step("attack-fallback", rolled, ac=ac, base=fallback_ac)
    elif resolver.records_steps:
        resolver.record_step("attack-fumble" if rolled.natural == 1 else "attack-miss", rolled, ac=ac)
    return rolled


def roll_unaimed_attack(resolver: Resolver, shot: Shot) -> None:
    formula = build_formula(compute_attack_bonus(shot), *get_attack_modes(shot))
    roll_attack(resolver, shot, formula, compute_armour_class(shot))
    if shot.part or not resolver.outcome.part:  # Otherwise it is aimed at a part that has no rules.
        resolver.outcome.on_target = False


def resolve_unaimed_shot(resolver: Resolver, shot: Shot) -> None:
    """Roll an unaimed attack, and deal its damage on a hit."""
    roll_unaimed_attack(resolver, shot)
    if resolver.outcome.hit:
        deal_damage(resolver, shot)


def deal_damage(resolver: Resolver, shot: Shot, *, critical_dice: bool = False, multiplier: float = 1) -> int:
    """Roll and apply damage. Return the amount after defences and before temporary HP."""
    return apply_damage(
        resolver, compute_damage(resolver, shot, critical_dice=critical_dice, multiplier=multiplier)
    )


def compute_damage(
    resolver: Resolver, shot: Shot, *, critical_dice: bool = False, multiplier: float = 1
) -> DamageResult:
    """Ask for the damage roll and the amount after defences, without changing the outcome's damage."""
    parts = resolver.damage_parts = _ask_damage_roll(
        resolver, shot, critical_dice or resolver.outcome.critical
    )
    multiplier *= shot.multiplier
    rolled = floor(_sum_damage(parts) * multiplier)
    if rolled < 0:
        rolled = 0
    if multiplier != 1:
        resolver.record_step("damage-multiplied", multiplier=f"{multiplier:g}", amount=rolled)
    dealt = resolver.ask(Defences(shot.target.id, parts, multiplier)).amount
    if resolver.records_steps and dealt != rolled:
        resolver.record_step("defences", amount=dealt)
    return DamageResult(rolled, dealt, parts)


def apply_damage(resolver: Resolver, damage: DamageResult, armour: int = 0) -> int:
    """Write `damage` minus `armour` to the outcome and return it.

    The amount is final from this point, so the host game may apply it while later questions are open. No HP
    changes here: the server does that in `apply_change`, in its `table/hp_events.py`.
    """
    dealt = damage.dealt
    if armour:
        dealt = max(0, dealt - armour)
        resolver.record_step("armour", armour=armour, amount=dealt)
    part = resolver.outcome.part
    if part and resolver.outcome.on_target and not meets_part_threshold(resolver, part, dealt):
        dealt = 0
    resolver.outcome.rolled_damage = damage.rolled
    resolver.outcome.impacts[0].damage = dealt
    return dealt


def can_wound(resolver: Resolver, shot: Shot) -> bool:
    """Return whether the applied damage is above 0 and the target is alive."""
    if not resolver.outcome.impacts[0].damage:
        resolver.record_step("no-damage")
        return False
    return not is_dead(shot.target)


def compute_remaining_hp(target: Creature, dealt: int) -> int:
    """Return the HP of `target` after `dealt` damage. A negative result is the overflow."""
    return target.stats.hp - max(0, dealt - target.stats.temp_hp)


def _ask_damage_roll(resolver: Resolver, shot: Shot, critical: bool) -> tuple[Harm, ...]:
    """Ask for the damage roll. Return it with the shot's extra rolls, each matching `critical`."""
    damage_roll = resolver.ask(Damage(build_damage_dice(shot), critical))
    if resolver.records_steps:
        _record_damage_step(resolver, "damage-critical" if damage_roll.critical else "damage", damage_roll)
    parts = _match_critical_dice(resolver, damage_roll, critical)
    for extra in shot.extra_damage:
        roll = _inherit_weapon_type(extra.blow, damage_roll.parts[0])
        _record_damage_step(resolver, "damage-extra" if extra.label else "damage", roll, name=extra.label)
        parts += _match_critical_dice(resolver, roll, critical, extra.message)
    return parts if parts is damage_roll.parts else _merge_parts(parts)


def _inherit_weapon_type(roll: Blow, weapon_part: Harm) -> Blow:
    """Return `roll` with the type and properties of `weapon_part` on each part of that type or of none."""
    parts = tuple(
        replace(
            part,
            type=weapon_part.type,
            properties=tuple(dict.fromkeys((*weapon_part.properties, *part.properties))),
        )
        if part.type in ("", weapon_part.type)
        else part
        for part in roll.parts
    )
    return replace(roll, parts=parts)


def _merge_parts(parts: tuple[Harm, ...]) -> tuple[Harm, ...]:
    """Sum the parts of equal type and properties, so that defences round and reduce each sum once."""
    merged: dict[tuple[str, frozenset[str]], Harm] = {}
    for part in parts:
        key = part.type, frozenset(part.properties)
        amount = part.amount + (merged[key].amount if key in merged else 0)
        merged[key] = Harm(amount, part.type, part.properties)
    return tuple(merged.values())


def _match_critical_dice(
    resolver: Resolver, damage_roll: Blow, critical: bool, source: str = ""
) -> tuple[Harm, ...]:
    """Return the parts of `damage_roll`, with critical dice added or removed to match `critical`."""
    if damage_roll.critical == critical:
        return damage_roll.parts
    if damage_roll.critical:
        resolver.record_step("critical-dice-ignored", amount=sum(part.critical for part in damage_roll.parts))
        return tuple(
            replace(part, amount=part.amount - part.critical, critical=0) for part in damage_roll.parts
        )
    dice = tuple(DamageDice(part.dice, part.type, part.properties) for part in damage_roll.parts if part.dice)
    if not dice:
        return damage_roll.parts
    critical_roll = resolver.ask(Damage(dice, extra=True, source=source))
    _record_damage_step(resolver, "critical-dice", critical_roll)
    return damage_roll.parts + critical_roll.parts


def _sum_damage(parts: tuple[Harm, ...]) -> int:
    return parts[0].amount if len(parts) == 1 else sum(part.amount for part in parts)


def _record_damage_step(resolver: Resolver, rule: str, damage_roll: Blow, **values: str) -> None:
    parts = damage_roll.parts
    types = parts[0].type if len(parts) == 1 else ", ".join({part.type: None for part in parts if part.type})
    resolver.record_step(
        rule, Rolled(_sum_damage(parts), 0, damage_roll.faces, damage_roll.formula), types=types, **values
    )


def roll_save(
    resolver: Resolver, purpose: str, abilities: tuple[Ability, ...], dc: int, advantage: bool = False
) -> SaveResult:
    """Roll the target's save with its choice of `abilities`. A total of at least `dc` passes."""
    target = resolver.target
    bonuses = target.stats.saves
    has_effects = target.wounds or target.stats.conditions
    auto_fail_abilities = target.effect_summary.fails_saves if has_effects else ()
    usable_abilities = (
        tuple([ability for ability in abilities if ability not in auto_fail_abilities])
        if auto_fail_abilities
        else abilities
    )
    if target.wounds:
        bonuses = {
            ability: bonuses.get(ability, 0) + compute_roll_bonus(target, "save", ability=ability)
            for ability in abilities
        }
    if len(usable_abilities) > 1:
        usable_abilities = tuple(sorted(usable_abilities, key=lambda ability: -bonuses.get(ability, 0)))
    if usable_abilities:
        modes = roll_modes(target, "save", ability=usable_abilities[0]) if has_effects else ()
        bonus = bonuses.get(usable_abilities[0], 0)
        formula = build_formula(bonus, advantage or "advantage" in modes, "disadvantage" in modes)
        question = Save(purpose, target.id, usable_abilities, dc, formula, advantage)
        rolled = resolver.ask(question)
        result = SaveResult(
            rolled.ability or usable_abilities[0],
            dc,
            rolled.passed or rolled.total >= dc,
            rolled.total,
            question.key,
        )
        rule = "save-granted" if rolled.passed else "save-passed" if result.passed else "save-failed"
        resolver.record_step(rule, rolled, ability=result.ability, dc=dc, purpose=purpose)
    else:
        result = SaveResult(abilities[0], dc, passed=False)
        resolver.record_step("save-hopeless", ability=result.ability, dc=dc, purpose=purpose)
    resolver.outcome.saves.append(result)
    return result

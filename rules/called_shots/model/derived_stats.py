"""Speed, AC, statuses and roll modes derived from wounds.

They are computed from the current wounds and never stored, so the order of cures cannot affect them.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from math import floor

from called_shots.model.anatomy import get_impaired_part_ids
from called_shots.model.body import Body, Part
from called_shots.model.creature import Creature
from called_shots.model.effect_summary import STATUSES as STATUSES
from called_shots.model.effects import Armour, Effect, Forbid, Pool, RollKind, RollModifier, Speed, Status
from called_shots.model.wound import Wound, deduplicate_wounds
from called_shots.values import FrozenStruct

_UNITS_PER_FOOT = {"ft": 1, "m": 0.3}  # 5e converts 5 ft to 1.5 m.

_UNARMOURED_AC = 10
_NO_ACTIONS = Forbid("act")
_INCAPACITATING_STATUSES = {status for status, rule in STATUSES.items() if _NO_ACTIONS in rule.effects}


class PartHp(FrozenStruct, frozen=True):
    part: Part
    hp: int
    max_hp: int


def get_sense_loss_effects(creature: Creature) -> tuple[Effect, ...]:
    """Return the blinded and deafened statuses that result from losing all eyes or all ears."""
    return tuple(Status(status) for status in creature.effect_summary.lost_senses)


def is_immune(creature: Creature, status: str) -> bool:
    is_steady = status == "prone" and "steady" in creature.body.traits
    return is_steady or status in creature.stats.condition_immunities


def is_dead(creature: Creature) -> bool:
    return "dead" in (creature.effect_summary.statuses if creature.wounds else creature.stats.conditions)


def expand_implied_effects(effects: Iterable[Effect]) -> Iterator[Effect]:
    """Yield each of `effects`, followed by the effects that its status implies."""
    for effect in effects:
        yield effect
        if isinstance(effect, Status) and effect.status in STATUSES:
            yield from STATUSES[effect.status].effects


def list_active_effects(creature: Creature) -> list[Effect]:
    """Return all effects on `creature`, from its wounds and from the host game's conditions."""
    if not creature.wounds and not creature.stats.conditions:
        return []
    direct_effects: list[Effect] = [Status(status) for status in creature.stats.conditions]
    for wound in deduplicate_wounds(creature.wounds):
        direct_effects += wound.effects
    return list(expand_implied_effects([*direct_effects, *get_sense_loss_effects(creature)]))


def prevents_actions(candidates: Iterable[Effect]) -> bool:
    """Return whether any of `candidates` forbids actions, directly or through a status."""
    for effect in candidates:
        if type(effect) is Status and effect.status in _INCAPACITATING_STATUSES:
            return True
        if type(effect) is Forbid and effect.what == _NO_ACTIONS.what:
            return True
    return False


def statuses(creature: Creature) -> list[str]:
    """Return the sorted status ids of `creature`, from its wounds and conditions."""
    return sorted(set(creature.effect_summary.statuses))


def speed(creature: Creature, movement: str = "walk") -> float:
    """Return the speed for `movement` in the creature's units.

    Each multiplier rounds down to a whole foot.
    """
    stats = creature.stats
    base = stats.speed if movement == "walk" else stats.fly
    changes = [
        effect
        for effect in list_active_effects(creature)
        if type(effect) is Speed and effect.movement == movement
    ]
    if not changes:
        return base
    changes = [effect for effect in changes if effect.stacks] + list(
        {effect for effect in changes if not effect.stacks}
    )
    changes = [
        effect for effect in changes if _is_speed_change_active(effect, creature.body, creature.wounds)
    ]
    if not changes:
        return base
    if any(change.multiply == 0 for change in changes):
        return 0
    feet = base_feet = round(base / _UNITS_PER_FOOT[stats.units], 6)
    for multiplier in sorted(change.multiply for change in changes if change.multiply != 1):
        feet = floor(feet * multiplier)
    minimum_feet = min(base_feet, max(change.floor for change in changes))
    return round(
        max(feet + sum(change.add for change in changes), minimum_feet) * _UNITS_PER_FOOT[stats.units], 2
    )


def is_unable_to_walk(body: Body, wounds: Sequence[Wound]) -> bool:
    """Return whether `wounds` reduce the walking speed of `body` to 0."""
    for wound in wounds:
        for effect in wound.effects:
            if (
                type(effect) is Speed
                and not effect.multiply
                and effect.movement == "walk"
                and _is_speed_change_active(effect, body, wounds)
            ):
                return True
    return False


def _is_speed_change_active(change: Speed, body: Body, wounds: Sequence[Wound]) -> bool:
    if not change.legs_out:
        return True
    legs, impaired_ids = body.get_parts("leg"), get_impaired_part_ids(wounds)
    return 100 * len([leg for leg in legs if leg.id in impaired_ids]) >= change.legs_out * len(legs) > 0


def armour_change(creature: Creature) -> int:
    """Return the change (0 or less) that wounds make to `stats.armour`, or to AC if that is None.

    Wounds cannot reduce AC below 10.
    """
    if not creature.wounds or not creature.effect_summary.has_armour_damage:
        return 0
    stats = creature.stats
    armour_points = max(0, (stats.ac or 0) - _UNARMOURED_AC) if stats.armour is None else stats.armour
    losses = [
        effect.lose
        for wound in deduplicate_wounds(creature.wounds)
        for effect in wound.effects
        if isinstance(effect, Armour)
    ]
    return -min(armour_points, sum(armour_points if lose == "all" else lose for lose in losses))


def compute_damage_reduction(creature: Creature) -> int:
    """Return the damage that armour subtracts from each hit, after armour wounds."""
    return creature.stats.armour + armour_change(creature) if creature.stats.armour else 0


def compute_part_hp(creature: Creature, part: Part, pool: Pool) -> PartHp:
    max_hp = pool.compute_max_hp(creature.stats.full_hp)
    hp = 0 if creature.wounds and part.id in creature.effect_summary.destroyed_part_ids else max_hp
    for wound in creature.wounds:
        if wound.drained and wound.part and wound.part.id == part.id:
            hp -= wound.drained
    return PartHp(part, max(0, hp), max_hp)


def pools(creature: Creature) -> list[PartHp]:
    """Return the HP of each damaged part. `Rulebook.list_pools` also includes undamaged parts."""
    drained_parts = {
        wound.part.id: (wound.part, pool) for wound in creature.wounds if wound.part and (pool := wound.pool)
    }
    return [compute_part_hp(creature, part, pool) for part, pool in drained_parts.values()]


def roll_modes(
    creature: Creature,
    roll: RollKind,
    *,
    ability: str | None = None,
    skill: str | None = None,
    tags: Collection[str] = (),
    against: bool = False,
) -> set[str]:
    """Return the modes of the modifiers that apply to a roll.

    `tags` lists the roll's circumstances and the parts it uses. `against` selects rolls that target
    `creature` instead of its own rolls.
    """
    modes: set[str] = set()
    for effect in creature.effect_summary.modifiers if creature.wounds or creature.stats.conditions else ():
        if _matches_roll(effect, roll, ability, skill, tags, against) and (mode := effect.effective_mode):
            modes.add(mode)
    return modes


def compute_roll_bonus(
    creature: Creature,
    roll: RollKind,
    *,
    ability: str | None = None,
    tags: Collection[str] = (),
    against: bool = False,
) -> int:
    """Return the sum of the `bonus` of the modifiers that apply to a roll. See `roll_modes`."""
    if not creature.wounds or not any(effect.bonus for effect in creature.effect_summary.modifiers):
        return 0
    return sum(
        effect.bonus
        for wound in deduplicate_wounds(creature.wounds)
        for effect in wound.effects
        if type(effect) is RollModifier and _matches_roll(effect, roll, ability, None, tags, against)
    )


def _matches_roll(
    effect: RollModifier,
    roll: RollKind,
    ability: str | None,
    skill: str | None,
    tags: Collection[str],
    against: bool,
) -> bool:
    return (
        effect.against == against
        and roll in effect.rolls
        and (not effect.abilities or ability in effect.abilities)
        and (not effect.skills or skill in effect.skills)
        and (effect.tag is None or effect.tag in tags)
    )

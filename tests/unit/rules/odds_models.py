"""Reference models of the six rulebooks in icepool, which share no code or data with the rules core.

Each is written from the rulebook's manual, and returns a die of `AttackResult`s for one attack.
The default attack is +7 to hit for 2d6+4.
"""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import icepool
from icepool import Die, d6, d20

ATTACK_BONUS = 7
DAMAGE_DICE, DAMAGE_BONUS = 2 @ d6, 4
ADVANTAGE_D20, DISADVANTAGE_D20 = icepool.highest(d20, d20), icepool.lowest(d20, d20)


class AttackResult(NamedTuple):
    hit: bool = False
    damage: int = 0
    wound: bool = False
    severe: bool = False
    stop: bool = False
    dead: bool = False


@dataclass
class Foe:
    hp: int = 84
    ac: int = 15
    strength: int = 4
    dexterity: int = 1
    constitution: int = 5
    resists: bool = False

    def model_damage(self, critical, multiplier=1):
        rolled = (DAMAGE_DICE + DAMAGE_DICE if critical else DAMAGE_DICE) + DAMAGE_BONUS
        return rolled.map(lambda amount: int(amount * multiplier) // (2 if self.resists else 1))


def compute_chances(results, foe):
    """Reduce the die `results` to the numeric fields of `Chances`."""
    getters = {
        "hit": lambda result: result.hit,
        "wound": lambda result: result.wound,
        "severe": lambda result: result.severe,
        "stop": lambda result: result.stop,
        "kill": lambda result: result.dead or result.damage >= foe.hp,
        "damage": lambda result: min(result.damage, foe.hp),
    }
    chances = [(AttackResult(*result), float(results.probability(result))) for result in results.outcomes()]
    return {
        name: sum(getter(result) * chance for result, chance in chances) for name, getter in getters.items()
    }


def flat_map(die, continuation):
    """Map each outcome of `die` through `continuation`, which returns a result or another die."""
    return Die([continuation(outcome) for outcome in die.outcomes()], times=die.quantities())


def is_hit(natural, ac):
    return natural == 20 or (natural != 1 and natural + ATTACK_BONUS >= ac)


def model_attack(die, ac, resolve_hit, resolve_miss=lambda natural: AttackResult()):
    return flat_map(
        die, lambda natural: resolve_hit(natural) if is_hit(natural, ac) else resolve_miss(natural)
    )


def model_damage_only(foe, critical):
    return flat_map(foe.model_damage(critical), lambda dealt: AttackResult(True, dealt))


def model_plain_attack(foe, die=d20):
    return model_attack(die, foe.ac, lambda natural: model_damage_only(foe, natural == 20))


def model_hit_locations(
    foe,
    kind,
    die=DISADVANTAGE_D20,
    feat=False,
    fallback=False,
    save_negates=False,
    ac_bonus=None,
    auto_fails_saves=False,
):
    """With `auto_fails_saves`, `foe` fails every Strength and Dexterity save."""
    if ac_bonus is None:
        ac_bonus = {"chest": 0, "ear": 4, "eye": 4, "heart": 4}.get(kind, 2)
    non_constitution_saves = {
        "eye": foe.dexterity,
        "hand": foe.dexterity,
        "leg": max(foe.strength, foe.dexterity),
    }

    def build_result(critical, dealt, save):
        failed = save + non_constitution_saves.get(kind, foe.constitution) < dealt or (
            auto_fails_saves and kind in non_constitution_saves
        )
        if kind == "heart":
            return AttackResult(True, dealt + (foe.hp // 2 if critical and failed else 0), critical, critical)
        wound = failed or not (kind in ("arm", "chest") or (save_negates and not critical))
        severe = critical and failed and kind in ("arm", "ear", "eye", "hand", "leg")
        return AttackResult(True, dealt, wound, severe, wound and kind in ("head", "vitals"))

    def resolve_hit(natural):
        critical = natural == 20
        dealt = foe.model_damage(critical or kind == "neck", 2 if critical and kind == "heart" else 1)
        return flat_map(
            dealt, lambda amount: flat_map(d20, lambda save: build_result(critical, amount, save))
        )

    def resolve_miss(natural):
        return (
            model_damage_only(foe, False)
            if (feat or fallback) and is_hit(natural, foe.ac)
            else AttackResult()
        )

    return model_attack(die, foe.ac + (max(0, ac_bonus - 2) if feat else ac_bonus), resolve_hit, resolve_miss)


def model_freeform(foe, penalty, save_bonus, die=d20, dc_base=5):
    def resolve_hit(natural):
        failed = d20 + save_bonus < dc_base + max(0, natural + ATTACK_BONUS - penalty - foe.ac)
        return flat_map(
            foe.model_damage(natural == 20),
            lambda dealt: flat_map(failed, lambda wound: AttackResult(True, dealt, wound)),
        )

    return model_attack(die, foe.ac + penalty, resolve_hit)


def model_limb_hp(foe, kind, by_margin=False, crit_severs=True, large_ac=0, pool_hp=20):
    def build_head_result(critical, dealt, total):
        if critical and dealt >= foe.hp:
            return AttackResult(True, dealt, True, True, dead=True)
        stopped = total <= 10 + dealt - (5 if by_margin else 1)
        return AttackResult(True, dealt, stopped or critical, critical, stopped)

    def build_result(critical, dealt, save):
        if kind == "head":
            return build_head_result(critical, dealt, save + foe.constitution)
        if kind == "torso":
            return AttackResult(True, dealt, critical or save + foe.constitution < 10 + dealt)
        severed = (critical and crit_severs) or dealt >= (10 if kind == "hand" else 20)
        return AttackResult(
            True, dealt, severed or kind != "arm" or dealt >= pool_hp, severed
        )  # the foe holds no item to drop

    def resolve_hit(natural):
        critical = natural == 20
        return flat_map(
            foe.model_damage(critical),
            lambda dealt: flat_map(d20, lambda save: build_result(critical, dealt, save)),
        )

    return model_attack(d20, foe.ac + (2 if kind in ("head", "hand") else large_ac), resolve_hit)


def model_limb_percent(foe, kind, covered=False):
    ac_bonus, pool_percent = {"head": (4, 15), "torso": (0, 40), "arm": (2, 15), "foot": (4, 10)}[kind]

    def build_result(critical, dealt, save):
        is_pool_empty = dealt >= ceil(foe.hp * pool_percent / 100)
        if kind == "head" and critical and dealt >= foe.hp:
            return AttackResult(True, dealt, True, True, dead=True)
        is_unconscious = (
            is_pool_empty and kind == "head" and (critical or save + foe.constitution < 10 + dealt)
        )
        return AttackResult(
            True, dealt, is_pool_empty, is_pool_empty and critical and kind in ("arm", "foot"), is_unconscious
        )

    def resolve_hit(natural):
        critical = natural == 20
        dealt = foe.model_damage(critical, 0.5 if covered and not critical else 1)
        return flat_map(
            dealt, lambda amount: flat_map(d20, lambda save: build_result(critical, amount, save))
        )

    return model_attack(d20, foe.ac + ac_bonus, resolve_hit)


def model_wound_tables(foe, armour=0):
    """Choose the highest row. `foe` holds no item, so minor row 3 falls back to row 2."""

    def build_result(rolled):
        dealt = max(0, rolled - armour)
        return AttackResult(True, dealt, dealt >= 2, dealt >= max(3, foe.hp))

    return model_attack(d20, foe.ac, lambda natural: flat_map(foe.model_damage(natural == 20), build_result))


def model_2d6(open_ended):
    if not open_ended:
        return 2 @ d6
    extra_steps = icepool.coin(1, 2).map({True: 1, False: 0}).explode([1], depth=49)
    return (2 @ d6).map({12: 12 + extra_steps, 2: 2 - extra_steps})


def model_opposed_2d6(foe, kind, bonus, endurance=6, open_ended=False):
    roll_difference = model_2d6(open_ended) - model_2d6(open_ended)
    attack_margin = roll_difference + bonus - {"head": 6, "torso": 2, "arm": 4}[kind] - (foe.ac - 10)
    endurance_failure = (roll_difference + endurance - (10 if kind == "torso" else 0)).map(
        lambda margin: (margin < 0) + (margin <= -10)
    )

    def build_result(tens, dealt, failed):
        if kind == "arm":
            crippled = dealt >= endurance or tens > 0
            return AttackResult(True, dealt, crippled, crippled)
        dead = kind == "torso" and tens == 2 and failed == 2
        eye, stopped = kind == "head" and tens == 2, tens > 0 and failed > 0 and not dead
        return AttackResult(True, dealt, eye or stopped or dead, eye or dead, stopped, dead)

    def resolve_margin(tens):
        if tens < 0:
            return AttackResult()
        return flat_map(
            foe.model_damage(False),
            lambda dealt: flat_map(endurance_failure, lambda failed: build_result(tens, dealt, failed)),
        )

    return flat_map((attack_margin // 10).clip(-1, 2), resolve_margin)

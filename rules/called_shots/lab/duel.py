"""Simulates one duel, turn by turn."""

from random import Random

from msgspec.structs import replace

from called_shots.actions.shot import Shot, Weapon
from called_shots.actions.time_actions import TimePasses, TurnStart
from called_shots.actions.wound_removal import is_expired
from called_shots.engine import Action, resolve
from called_shots.errors import RefusedError
from called_shots.lab.aim_strategies import AimStrategy
from called_shots.lab.fighters import Fighter, can_act
from called_shots.model.creature import MAX_EXHAUSTION, Creature
from called_shots.model.cures import Act
from called_shots.model.derived_stats import is_dead
from called_shots.model.outcome import Impact
from called_shots.model.timing import ROUND_SECONDS, Now, Slot
from called_shots.resolution.roller import Roller
from called_shots.rulebooks.base import Rulebook
from called_shots.values import FrozenStruct

MAX_ROUNDS = 50

_CREATURE_IDS = ("hero", "foe")
_STAND_UP_CURE = Act("stand")


class DuelResult(FrozenStruct, frozen=True):
    rounds: int
    attacks: int
    hero: Creature
    foe: Creature


def is_down(creature: Creature) -> bool:
    return not creature.stats.hp or is_killed(creature)


def is_killed(creature: Creature) -> bool:
    return is_dead(creature) or creature.stats.exhaustion >= MAX_EXHAUSTION


class DuelSimulator:
    """Runs duels between two fighters, resetting both before each duel. Side 0 is the hero."""

    def __init__(self, rules: Rulebook, hero: Fighter, foe: Fighter) -> None:
        self.strategies = AimStrategy(rules, hero, foe), AimStrategy(rules, foe, hero)
        self._rules = rules
        self._fighters = hero, foe
        self._initial_creatures = [
            replace(fighter.creature, id=name)
            for fighter, name in zip(self._fighters, _CREATURE_IDS, strict=True)
        ]

    def run_duel(self, random: Random) -> DuelResult:
        self._creatures, self._roller, self._attack_count = self._initial_creatures[:], Roller(random), 0
        self._is_finished = False
        sides = random.choice([(0, 1), (1, 0)])
        order = tuple(Slot(_CREATURE_IDS[side], _CREATURE_IDS[side]) for side in sides)
        for round_number in range(1, MAX_ROUNDS + 1):
            for position, side in enumerate(sides):
                self._run_turn(side, Now(round_number * ROUND_SECONDS, order, position))
                if self._is_finished:
                    return DuelResult(round_number, self._attack_count, *self._creatures)
        return DuelResult(MAX_ROUNDS, self._attack_count, *self._creatures)

    def _run_turn(self, side: int, now: Now) -> None:
        for index, creature in enumerate(self._creatures):
            if creature.wounds and any(
                is_expired(wound, now, combat_ended=False) for wound in creature.wounds
            ):
                self._apply_action(index, TimePasses(creature, now))
        if (turn_start := TurnStart(self._creatures[side])).can_change_hp:
            self._apply_action(side, turn_start)
        fighter, creature = self._fighters[side], self._creatures[side]
        if not can_act(creature):
            return
        if any(_STAND_UP_CURE in wound.cures for wound in creature.wounds):  # Standing up costs no action.
            remaining_wounds = tuple(wound for wound in creature.wounds if _STAND_UP_CURE not in wound.cures)
            creature = self._creatures[side] = replace(creature, wounds=remaining_wounds)
        weapon = _get_usable_weapon(creature, fighter.weapon)
        for _ in range(fighter.attacks):
            if weapon is None or self._is_finished:
                return
            self._run_attack(side, weapon, now)

    def _run_attack(self, side: int, weapon: Weapon, now: Now) -> None:
        self._attack_count += 1
        shot = Shot(
            self._creatures[side], self._creatures[1 - side], weapon, now=now, id=str(self._attack_count)
        )
        try:
            self._apply_action(1 - side, replace(shot, part=self.strategies[side].select_part(shot)))
        except RefusedError:  # The part is destroyed, or this rulebook does not define it.
            self._apply_action(1 - side, shot)

    def _apply_action(self, side: int, action: Action) -> None:
        impact = resolve(self._rules, action, self._roller).outcome.impact
        if impact != Impact(impact.creature):  # An unchanged creature keeps its cached effect summary.
            self._creatures[side] = self._creatures[side].after(impact)
            self._is_finished |= is_down(self._creatures[side])


def _get_usable_weapon(creature: Creature, weapon: Weapon) -> Weapon | None:
    """Return `weapon` tagged with a functional hand, preferring the right, or None if all hands are impaired.

    A body without hands always uses `weapon` unchanged.
    """
    if not creature.wounds or not creature.body.count_parts("hand"):
        return weapon
    hand_ids = [hand.id for hand in creature.get_functional_parts("hand")]
    if not hand_ids:
        return None
    return weapon if "right-hand" in hand_ids else replace(weapon, tags=(hand_ids[0], "sight"))

"""Selects the part that a simulated fighter aims at."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from msgspec.structs import replace

from called_shots.actions.d20 import build_damage_dice, compute_attack_bonus, get_attack_modes
from called_shots.actions.shot import Shot
from called_shots.lab.fighters import AIM_BEST, AIM_NEVER, Fighter, can_act
from called_shots.model.body import Part
from called_shots.model.derived_stats import armour_change, pools
from called_shots.odds import Chances, odds
from called_shots.odds.table import OddsCalculator
from called_shots.rulebooks.base import Rulebook


class _Choice(NamedTuple):
    part_id: str | None
    label: str


class AimStrategy:
    """One fighter's aiming policy against one opponent, shared across duels."""

    def __init__(self, rules: Rulebook, fighter: Fighter, opponent: Fighter) -> None:
        self.aim_counts: Counter[str] = Counter()
        """How often each part kind was the best aim, by display name."""
        self._rules = rules
        self._aim = fighter.aim
        self._calculator = OddsCalculator(rules, opponent.creature.stats)
        self._policy: dict[Hashable, _Choice] = {}
        self._chances: dict[Hashable, dict[Hashable, Chances | None]] = defaultdict(dict)
        """The odds of each aim, by `_get_roll_key`, then by the state of that part and of its kind."""
        self._last_wounds: Hashable = None
        self._opponent_turn_damage = 0.0
        if fighter.aim == AIM_BEST:
            opponent_odds = odds(rules, Shot(opponent.creature, fighter.creature, opponent.weapon), only=())
            self._opponent_turn_damage = opponent.attacks * opponent_odds.plain.damage

    def select_part(self, shot: Shot) -> str | None:
        """Return the value for `Shot.part`, or None for an unaimed attack."""
        if self._aim != AIM_BEST:
            return None if self._aim == AIM_NEVER else self._aim
        wounds = shot.attacker.wounds, shot.target.wounds
        if wounds != self._last_wounds:
            self._last_wounds, self._last_choice = wounds, self._get_best_aim(shot)
        self.aim_counts[self._last_choice.label] += 1
        return self._last_choice.part_id

    def _get_best_aim(self, shot: Shot) -> _Choice:
        """Return the best aim, cached by a state that omits HP, timers and wounds that change no roll."""
        target, roll_key = shot.target, _get_roll_key(shot)
        summary = target.effect_summary
        state = (
            roll_key,
            can_act(target),
            frozenset(summary.impaired_part_ids),
            frozenset(summary.destroyed_part_ids),
            frozenset(pools(target)),
        )
        if state not in self._policy:
            self._policy[state] = self._compute_best_aim(shot, self._chances[roll_key])
        return self._policy[state]

    def _compute_best_aim(self, shot: Shot, cached_chances: dict[Hashable, Chances | None]) -> _Choice:
        """Return the best aim at the target with full HP, adding missing odds to `cached_chances`.

        Denying the target a turn is valued at the mean damage that it deals in a turn.
        """
        target = replace(
            shot.target, stats=replace(shot.target.stats, hp=shot.target.stats.full_hp, temp_hp=0)
        )
        shot = replace(shot, target=target)
        stop_value = self._opponent_turn_damage if can_act(target) else 0
        hp_by_part_id = {pool.part.id: pool.hp for pool in self._rules.list_pools(target)}
        self._calculator.reset_budget()

        def score_aim(part: Part | None) -> tuple[float, ...]:
            part_hp = part and hp_by_part_id.get(part.id)
            key = part and (
                part,
                part_hp,
                target.get_parts(part.kind),
                target.get_functional_parts(part.kind),
            )
            if key not in cached_chances:
                cached_chances[key] = (
                    self._calculator.compute_aimed(shot, part)
                    if part
                    else self._calculator.compute_unaimed(shot)
                )
            row = cached_chances[key]
            if row is None:
                return ()
            return round(row.damage + row.stop * stop_value, 9), round(row.wound, 9), bool(part_hp)

        best = max((None, *(aim.part for aim in self._rules.aims(target, shot.attacker))), key=score_aim)
        wording = self._rules.wording
        if best is None:
            return _Choice(None, wording.format_message("menu.plain"))
        return _Choice(best.id, wording.format_part(replace(best, place="")))


def _get_roll_key(shot: Shot) -> Hashable:
    """Return a key for what changes the attacker's rolls, or the target's AC, maximum HP or saves."""
    target = shot.target
    summary = target.effect_summary
    return (
        get_attack_modes(shot),
        compute_attack_bonus(shot),
        build_damage_dice(shot),
        target.stats.full_hp,
        armour_change(target),
        tuple([modifier for modifier in summary.modifiers if "save" in modifier.rolls]),
        frozenset(summary.fails_saves),
    )

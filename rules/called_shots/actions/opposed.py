"""Opposed 2d6 rolls, used for attacks, shock and healing."""

from called_shots.resolution.questions import Roll
from called_shots.resolution.resolver import Resolver

MAX_EXTRA_DICE = 50
_OPEN_ENDED_TOTALS = {
    12: (1, 4, 6),
    2: (-1, 1, 3),
}  # 2d6 total -> (increment per extra d6, min face, max face)


def roll_contest(
    resolver: Resolver, roll_names: tuple[str, str], bonus: int, opposing_bonus: int, open_ended: bool
) -> int:
    """Roll both sides and return the difference. The first side wins if it is 0 or more."""
    purpose, opposing_name = roll_names
    total = bonus + resolver.evaluate_subprocedure(_roll_2d6, purpose, purpose, open_ended)
    opposing_total = opposing_bonus + resolver.evaluate_subprocedure(
        _roll_2d6, opposing_name, purpose, open_ended
    )
    resolver.record_step(
        "contest-won" if total >= opposing_total else "contest-lost",
        dice=purpose,
        bonus=bonus,
        total=total,
        against=opposing_bonus,
        other=opposing_total,
        difference=total - opposing_total,
    )
    return total - opposing_total


def _roll_2d6(resolver: Resolver, name: str, purpose: str, open_ended: bool) -> int:
    rolled = resolver.ask(Roll(name, purpose, "2d6"))
    resolver.record_step("contest-dice", rolled, dice=name)
    total = rolled.total
    if open_ended and total in _OPEN_ENDED_TOTALS:
        increment, min_face, max_face = _OPEN_ENDED_TOTALS[total]
        for index in range(MAX_EXTRA_DICE):
            extra_roll = resolver.ask(Roll(name, f"{purpose}-{index + 1}", "1d6"))
            if not min_face <= extra_roll.total <= max_face:
                resolver.record_step("open-dice-stop", extra_roll)
                break
            total += increment
            resolver.record_step("open-dice", extra_roll, total=total)
    return total

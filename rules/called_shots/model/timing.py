"""Game time.

A wound expires at an absolute time on its creature's clock, so replaying a turn is idempotent.
"""

import re
from functools import lru_cache

from called_shots.dice import parse_formula
from called_shots.errors import DataError
from called_shots.values import FrozenStruct, Id

ROUND_SECONDS = 6
SECONDS_PER_UNIT = {"round": ROUND_SECONDS, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}

INSTANT = "instant"
OPEN = "open"
NEXT_TURN = "next-turn"
"""Until the end of the wounded creature's next turn."""
ATTACKERS_NEXT_TURN = "attackers-next-turn"
COMBAT = "combat"
"""Until combat ends."""
EVENTS = (NEXT_TURN, ATTACKERS_NEXT_TURN, COMBAT)
UNTIMED = (INSTANT, OPEN, *EVENTS)

_DURATION_PATTERN = re.compile(rf"(.+) ({'|'.join(SECONDS_PER_UNIT)})s?")


class Slot(FrozenStruct, frozen=True):
    """An entry in the turn order."""

    id: Id
    creature: Id


class Now(FrozenStruct, frozen=True):
    """A time on a creature's clock. In combat, `seconds` increases by 6 at the start of each round."""

    seconds: int = 0
    order: tuple[Slot, ...] = ()
    """The turn order. Empty outside combat."""
    position: int = 0

    @property
    def turn(self) -> Slot | None:
        return self.order[self.position] if self.order else None

    @property
    def remaining_slots(self) -> tuple[Slot, ...]:
        """The slots after the current one in this round."""
        return self.order[self.position + 1 :]

    def get_expiry_after(self, seconds: int) -> "Expiry":
        """Return an expiry at the start of the current slot's turn, `seconds` from now."""
        return Expiry(self.seconds + seconds, self.order[self.position].id if self.order else None)

    def get_next_turn_expiry(self, creature_id: str) -> "Expiry":
        for slots, delay in ((self.remaining_slots, 0), (self.order, ROUND_SECONDS)):
            for slot in slots:
                if slot.creature == creature_id:
                    return Expiry(self.seconds + delay, slot.id, through=True)
        return self.get_expiry_after(ROUND_SECONDS)


class Expiry(FrozenStruct, frozen=True):
    """The start of the turn of `slot` in the round at `seconds`, or its end if `through` is true."""

    seconds: int
    slot: Id | None = None
    through: bool = False

    def is_reached(self, now: Now) -> bool:
        if now.seconds != self.seconds:
            return now.seconds > self.seconds
        if self.through and now.turn and now.turn.id == self.slot:
            return False
        return all(slot.id != self.slot for slot in now.remaining_slots)


@lru_cache(maxsize=256)
def parse_duration(duration: str) -> tuple[str, str]:
    """Split `duration`, such as "1d4 rounds", into formula and unit. Raise `RulesError` if it is invalid."""
    match = _DURATION_PATTERN.fullmatch(duration)
    if not match:
        raise DataError(
            f"{duration!r} is not a duration. Write a number or dice and a unit, such as '1d4 rounds', "
            f"or one of: {', '.join(UNTIMED)}."
        )
    formula = parse_formula(match[1])
    if not formula.dice and formula.constant < 0:
        raise DataError(f"{duration!r} is negative. A duration must be at least 1 round.")
    return formula.text, match[2]

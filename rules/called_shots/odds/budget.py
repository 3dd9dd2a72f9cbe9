"""Limits the work of one odds table. It counts steps instead of time, so the limit is machine-independent."""

from called_shots.errors import TooLargeError

MAX_STEPS = 5_000_000


class Budget:
    """A step counter, where one step is about one multiplication."""

    def __init__(self) -> None:
        self.reset_steps()

    def reset_steps(self) -> None:
        self._remaining_steps = MAX_STEPS

    def spend_steps(self, steps: int) -> None:
        """Deduct `steps`, or raise `TooLargeError`. Call it before the work, to fail early."""
        self._remaining_steps -= steps
        if self._remaining_steps < 0:
            raise TooLargeError(
                f"Exact odds may take {MAX_STEPS:,} steps, and these need more. Use fewer or smaller dice.",
                "damage",
            )

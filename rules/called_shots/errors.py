"""Exceptions raised by the rules. Their messages name the cause and can be shown to users."""

from collections.abc import Iterable
from difflib import get_close_matches


class RulesError(Exception):
    """Base class for invalid input. `field` names the offending field, if there is exactly one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class DiceError(RulesError):
    """A formula is malformed or exceeds a limit, or a face is out of range for its die."""


class RefusedError(RulesError):
    """The rules do not allow the action, such as aiming at a missing part."""


class DataError(RulesError):
    """A rulebook, option or creature has invalid data."""


class TooLargeError(RulesError):
    """An odds calculation or simulation exceeds a work limit, which the message states."""


def format_suggestion(name: str, valid_names: Iterable[str]) -> str:
    """Return a sentence that suggests the closest match for `name`, or lists all of `valid_names`."""
    names = list(valid_names)
    if matches := get_close_matches(name.casefold(), names, n=1):
        return f"Did you mean {matches[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."

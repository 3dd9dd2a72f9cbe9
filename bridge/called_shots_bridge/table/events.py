"""Log events other than incidents. Table logic queues them as data, and `application` renders them."""

from typing import Literal, NamedTuple

from called_shots_bridge.table.hp_events import EventKey


class MilestoneEvent(NamedTuple):
    """A combat's start, new round or end, or a `mark` for a recording's start or a highlight."""

    kind: Literal["fight-start", "round", "fight-end", "mark"]
    round: int | None = None
    key: str | None = None
    """The id of a mark."""
    is_withdrawn: bool = False
    """Whether it removes the mark with `key`."""
    is_highlight: bool = False


class HpChangeEvent(NamedTuple):
    """Damage or healing that the host game applied itself."""

    creature_id: str
    key: EventKey
    damage: int
    """0 for healing, whose amount is read from the timeline."""


LogEvent = MilestoneEvent | HpChangeEvent


class Notice(NamedTuple):
    """A localized message for the GM log only."""

    text: str
    details: tuple[str, ...]

"""An index of the game nights, fights and recording marks in a log."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from math import inf
from typing import Literal, NamedTuple

from called_shots.values import FrozenStruct
from called_shots_bridge.application.log_changes import NIGHT_GAP_SECONDS
from called_shots_bridge.storage.journal import LATE_KIND

LineHeaders = Iterable[tuple[int, float, str]]
"""The number, time and kind of each line that is not a correction."""


class Span(FrozenStruct, frozen=True):
    """A titled range of the log, from line `first` to line `last` inclusive."""

    kind: Literal["all", "night", "fight"]
    number: int
    title: str
    first: int
    last: int


class LineRange(NamedTuple):
    first: int
    at: float
    last: int
    until: float = 0
    """The latest time that belongs to it."""
    late_lines: tuple[tuple[float, int], ...] = ()
    """The time and number of each line that belongs to it and was logged later, in order of time."""
    after_time: float = -inf
    before_time: float = inf
    """Lines outside these times are excluded. They divide a range that two nights or fights share."""
    is_secret: bool = False
    """Whether the public log has no counterpart of it."""

    def includes_time(self, timestamp: float) -> bool:
        return self.after_time < timestamp <= self.before_time


class LogIndex(NamedTuple):
    """An immutable index, which threads can share. A log is append-only, so an index can be extended."""

    indexed_until: int = 0
    """The number of the last indexed line."""
    nights: tuple[LineRange, ...] = ()
    fights: tuple[LineRange, ...] = ()
    marks: tuple[int, ...] = ()
    latest_time: float = -inf
    is_in_fight: bool = False
    late_lines: tuple[tuple[float, int], ...] = ()
    """The time and number of each line with `late`, in order of time."""

    def extend_index(self, headers: LineHeaders, indexed_until: int) -> "LogIndex":
        """Return a copy extended by `headers`. A gap over `NIGHT_GAP_SECONDS` ends a night and a fight."""
        nights, fights, marks = list(self.nights), list(self.fights), list(self.marks)
        latest_time, is_in_fight, last = self.latest_time, self.is_in_fight, nights[-1].last if nights else 0

        late_lines = list(self.late_lines)

        def close_range(ranges: list[LineRange], is_open: bool, until: float) -> None:
            if is_open:
                ranges[-1] = ranges[-1]._replace(last=last, until=until)

        for number, at, kind in headers:
            if kind == LATE_KIND:
                late_lines.append((at, number))
                continue
            if at - latest_time > NIGHT_GAP_SECONDS:
                close_range(nights, bool(nights), latest_time + NIGHT_GAP_SECONDS)
                close_range(fights, is_in_fight, latest_time + NIGHT_GAP_SECONDS)
                nights.append(LineRange(number, at, number))
                is_in_fight = False
            if kind == "fight-start" or (kind == "round" and not is_in_fight):
                close_range(fights, is_in_fight, at)
                fights.append(LineRange(number, at, number))
                is_in_fight = True
            last = number
            if at > latest_time:
                latest_time = at
            if kind == "fight-end":
                close_range(fights, is_in_fight, at)
                is_in_fight = False
            elif kind == "mark":
                marks.append(number)
        close_range(nights, bool(nights), latest_time + NIGHT_GAP_SECONDS)
        close_range(fights, is_in_fight, latest_time + NIGHT_GAP_SECONDS)
        return LogIndex(
            indexed_until,
            tuple(nights),
            tuple(fights),
            tuple(marks),
            latest_time,
            is_in_fight,
            tuple(sorted(late_lines)),
        )

    def list_ranges(self, kind: Literal["night", "fight"]) -> list[LineRange]:
        """Return the nights or the fights, each with its late lines.

        A late line from a night that has no other line forms a night of its own.
        """
        ranges = list(self.nights if kind == "night" else self.fights)
        margin = NIGHT_GAP_SECONDS if kind == "night" else 0
        for at, number in self.late_lines:
            matches = [i for i, other in enumerate(ranges) if other.at - margin <= at <= other.until]
            if matches:
                index = min(reversed(matches), key=lambda i: ranges[i].at > at)
                ranges[index] = ranges[index]._replace(late_lines=(*ranges[index].late_lines, (at, number)))
            elif kind == "night":
                night = LineRange(number, at, number, at + NIGHT_GAP_SECONDS, ((at, number),))
                ranges.insert(sum(other.at < at for other in ranges), night)
        return ranges


def align_ranges(gm_ranges: list[LineRange], public_ranges: list[LineRange]) -> list[LineRange]:
    """Return the part of the GM log for each of `public_ranges`, followed by the unmatched `gm_ranges`.

    Secret lines can form a night of their own, or close the gap between two. The public log decides the
    numbers, so that a number selects the same night or fight for both audiences and reveals no secret.
    """
    gm_ranges = sorted(gm_ranges, key=lambda gm_range: gm_range.at)
    start_times = [gm_range.at for gm_range in gm_ranges]
    aligned, matched_indices, previous_indices = list[LineRange](), set[int](), list[int]()
    for public_range in public_ranges:
        start = max(0, bisect_right(start_times, public_range.at) - 1)
        stop = max(start + 1, bisect_left(start_times, public_range.until))
        indices = [
            index
            for index, gm_range in enumerate(gm_ranges[start:stop], start)
            if gm_range.at <= public_range.until and gm_range.until >= public_range.at
        ]
        merged = _merge_ranges([gm_ranges[index] for index in indices], public_range)
        if indices and indices[0] in previous_indices:
            aligned[-1] = aligned[-1]._replace(before_time=aligned[-1].until)
            merged = merged._replace(after_time=aligned[-1].until)
        aligned.append(merged)
        matched_indices.update(previous_indices := indices)
    unmatched = (gm_range for index, gm_range in enumerate(gm_ranges) if index not in matched_indices)
    return [*aligned, *(gm_range._replace(is_secret=True) for gm_range in unmatched)]


def _merge_ranges(gm_ranges: list[LineRange], public_range: LineRange) -> LineRange:
    """Return one range with the lines of `gm_ranges` and the times of `public_range`."""
    return public_range._replace(
        first=min((gm_range.first for gm_range in gm_ranges), default=1),
        last=max((gm_range.last for gm_range in gm_ranges), default=0),
        late_lines=tuple(late_line for gm_range in gm_ranges for late_line in gm_range.late_lines),
    )

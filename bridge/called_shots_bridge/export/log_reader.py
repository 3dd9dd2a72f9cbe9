"""Reads a table's log with all corrections applied, by game night or fight, one page at a time."""

import sqlite3
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property, partial
from random import Random
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import json

from called_shots_bridge.application.command_processor import CommandProcessor
from called_shots_bridge.application.delay_clock import DelayClock, resume_delay_clock
from called_shots_bridge.errors import UserError
from called_shots_bridge.export.log_index import LineHeaders, LineRange, LogIndex, Span, align_ranges
from called_shots_bridge.i18n import get_localizer
from called_shots_bridge.protocol.public import Line
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage.auth import TableInfo
from called_shots_bridge.storage.journal import Audience, Journal, apply_correction, get_stored_kind

PAGE_SIZE = 500

_decode_line = json.Decoder(Line).decode


LogIndexCache = dict[tuple[str, str, Audience], LogIndex]
"""Keyed by table id, epoch and audience. A server keeps one, so that it scans each line only once."""


class LogReader:
    def __init__(
        self,
        database: sqlite3.Connection,
        table: TableInfo,
        audience: Audience,
        index_cache: LogIndexCache | None = None,
        delay_clock: DelayClock | None = None,
        timezone: str | None = None,
    ) -> None:
        """Open the log. A running server passes its table's `delay_clock`.

        `timezone` is an IANA name, and defaults to this computer's zone.
        """
        self._timezone = _load_timezone(timezone) if timezone else None
        self.title, self.audience = table.title, audience
        self._journal = Journal(database, table.id)
        self._index_cache = {} if index_cache is None else index_cache
        self._open_public_log = partial(LogReader, database, table, "public", self._index_cache, delay_clock)
        self._cache_key = table.id, table.epoch, audience
        # Read the cache first, since another reader may later store an index beyond this one's last line.
        self._index = self._index_cache.get(self._cache_key, LogIndex())
        with _use_read_snapshot(database):
            processor = CommandProcessor(self._journal, RulebookRegistry(), Random())
            processor.delay_clock = delay_clock or resume_delay_clock(processor.state, time)
            self.localizer = get_localizer(processor.state.table_record.settings.language)
            self._stored_line_count = processor.last_line_numbers[audience]
            # A server that stopped during the stream delay left lines that are now due. This writes nothing.
            self._overdue_lines = (
                processor.publish_due_lines(time.time()).public if audience == "public" else ()
            )

    def select_span(self, night: str | None = None, fight: str | None = None) -> Span:
        """Return the span of `night` or `fight`, or the whole log. Raises `UserError` if there is no match.

        Each is a number or `last`, and `night` may also be a date.
        """
        if night and fight:
            raise UserError("Choose a night or a fight, not both.")
        kind: Literal["night", "fight"] = "night" if night else "fight"
        selector = night or fight
        if not selector:
            return Span("all", 0, "", 1, self._stored_line_count + len(self._overdue_lines))
        spans = self._build_spans(kind)
        matches = [
            span
            for span in spans
            if selector in ("last", str(span.number)) or (night and night in span.title.split())
        ]
        if not matches:
            raise UserError(f"There is no {kind} {selector!r} among the {len(spans)} in this log.")
        ranges = self.list_ranges(kind)
        return max(matches, key=lambda span: (not ranges[span.number - 1].is_secret, span.number))

    def list_spans(self) -> list[Span]:
        """Return the game nights, followed by the fights."""
        return self._build_spans("night") + self._build_spans("fight")

    def list_ranges(self, kind: Literal["night", "fight"]) -> list[LineRange]:
        """Return the nights or the fights, numbered alike for both audiences."""
        ranges = self.get_index().list_ranges(kind)
        return align_ranges(ranges, self._public_index.list_ranges(kind)) if self.audience == "gm" else ranges

    def find_mark(self, span: Span) -> Line | None:
        """Return the last recording mark, not removed, from the start of its night to the end of `span`."""
        if span.kind == "all":
            return None
        line_range = self.list_ranges(span.kind)[span.number - 1]
        nights = (night for night in self.list_ranges("night") if night.at <= line_range.at <= night.until)
        night = next(nights, line_range)
        numbers = [number for number in self.get_index().marks if night.first <= number <= span.last]
        marks = (line for number in reversed(numbers) for line in self._iter_range(number, number))
        corrected = self._apply_overdue_corrections(line for line in marks if not line.highlight)
        return next((line for line in corrected if night.includes_time(line.at) and not line.withdrawn), None)

    def get_local_time(self, timestamp: float) -> datetime:
        return datetime.fromtimestamp(timestamp, UTC).astimezone(self._timezone)

    def get_index(self) -> LogIndex:
        if self._index.indexed_until < self._stored_line_count:
            headers = self._journal.iter_line_headers(
                self.audience, self._index.indexed_until, self._stored_line_count
            )
            self._index = self._index.extend_index(headers, self._stored_line_count)
            self._index_cache[self._cache_key] = self._index
        return self._index.extend_index(
            _get_line_headers(self._overdue_lines), self._stored_line_count + len(self._overdue_lines)
        )

    def iter_lines(self, span: Span) -> Iterator[Line]:
        """Yield each event once, where it happened, as last corrected. Undone ones are GM-only."""
        lines = self._apply_overdue_corrections(self._iter_first_versions(span))
        return (line for line in lines if self.audience == "gm" or not is_undone(line))

    @cached_property
    def _public_index(self) -> LogIndex:
        return self._open_public_log().get_index()

    def _apply_overdue_corrections(self, lines: Iterable[Line]) -> Iterator[Line]:
        overdue_by_key = {line.correction_key: line for line in self._overdue_lines if line.correction_key}
        for line in lines:
            correction = overdue_by_key.get(line.correction_key or "")
            yield apply_correction(line, correction) if correction else line

    def _build_spans(self, kind: Literal["night", "fight"]) -> list[Span]:
        spans = []
        for number, line_range in enumerate(self.list_ranges(kind), 1):
            key = "export.secret-night" if line_range.is_secret and kind == "night" else f"export.{kind}"
            title = self.localizer.format_message(key, number=number, at=self.get_local_time(line_range.at))
            spans.append(Span(kind, number, title, line_range.first, line_range.last))
        return spans

    def _iter_first_versions(self, span: Span) -> Iterator[Line]:
        """Yield the lines of `span` that are not corrections, with its late lines merged in by time."""
        if span.kind == "all":
            return self._merge_late_lines(span, deque(self.get_index().late_lines))
        line_range = self.list_ranges(span.kind)[span.number - 1]
        lines = self._merge_late_lines(span, deque(line_range.late_lines))
        return (line for line in lines if line_range.includes_time(line.at))

    def _merge_late_lines(self, span: Span, late_lines: deque[tuple[float, int]]) -> Iterator[Line]:
        for line in self._iter_range(span.first, span.last):
            if not (line.correction or line.late):
                while late_lines and late_lines[0][0] < line.at:
                    _, number = late_lines.popleft()
                    yield from self._iter_range(number, number)
                yield line
        for _, number in late_lines:
            yield from self._iter_range(number, number)

    def _iter_range(self, first: int, last: int) -> Iterator[Line]:
        yield from self._read_stored_lines(first - 1, min(last, self._stored_line_count))
        yield from (line for line in self._overdue_lines if first <= line.n <= last)

    def _read_stored_lines(self, after: int, until: int) -> Iterator[Line]:
        for start in range(after, until, PAGE_SIZE):
            yield from map(
                _decode_line,
                self._journal.read_corrected_lines(self.audience, start, min(start + PAGE_SIZE, until)),
            )


def _load_timezone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise UserError(f"There is no time zone {name!r}. Give an IANA name, such as Asia/Tokyo.") from error


def _get_line_headers(lines: Iterable[Line]) -> LineHeaders:
    return ((line.n, line.at, get_stored_kind(line)) for line in lines if not line.correction)


@contextmanager
def _use_read_snapshot(database: sqlite3.Connection) -> Iterator[None]:
    """Read from one snapshot. Otherwise a line published between two reads is both stored and overdue."""
    database.execute("SAVEPOINT reading")
    try:
        yield
    finally:
        database.execute("RELEASE reading")


def is_undone(line: Line) -> bool:
    return line.withdrawn or (line.incident is not None and line.incident.status == "undone")

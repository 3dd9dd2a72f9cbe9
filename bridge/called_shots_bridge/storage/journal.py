"""A table's append-only journal, its log lines, and the snapshot from which replay starts."""

import sqlite3
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, Self

from msgspec import json
from msgspec.structs import replace

from called_shots_bridge.protocol.public import Line
from called_shots_bridge.storage.compression import compress_row, decompress_row

Audience = Literal["gm", "public"]

LATE_KIND = "late"
"""The `kind` column of a line with `late`, by which the log's index finds it without decoding."""

_SELECT_LINES_WITH_CORRECTIONS = """
SELECT body, (
    SELECT body FROM lines AS later INDEXED BY corrections
    WHERE (table_id, audience, incident) = (?1, ?2, lines.incident) AND correction AND n > lines.n
    ORDER BY n DESC LIMIT 1
) FROM lines WHERE table_id = ?1 AND audience = ?2 AND n > ?3 AND n <= ?4 ORDER BY n
"""


class JournalEntry(NamedTuple):
    """One executed command: its id, sender and time, and the record changes that it produced."""

    seq: int
    command: str
    fingerprint: bytes
    incident: str | None
    at: float
    device: str
    kind: str
    changes: bytes


class StoredLine(NamedTuple):
    audience: Audience
    n: int
    at: float
    kind: str
    correction_key: str | None
    correction: bool
    body: bytes

    @classmethod
    def from_line(cls, audience: Audience, line: Line) -> Self:
        kind, key = get_stored_kind(line), line.correction_key
        return cls(audience, line.n, line.at, kind, key, line.correction, json.encode(line))


class StoredRecord(NamedTuple):
    kind: str
    id: str
    live: bool
    body: bytes


class Commit(NamedTuple):
    """The rows that one command writes atomically."""

    entry: JournalEntry
    lines: list[StoredLine]
    snapshot: list[StoredRecord] | None
    """The records changed since the last snapshot, or None if this commit takes no snapshot."""


def write_commit(database: sqlite3.Connection, table_id: str, commit: Commit) -> None:
    """Write `commit` within the caller's transaction."""
    database.execute(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", _build_row(table_id, commit.entry)
    )
    if commit.lines:
        lines = [_build_row(table_id, line) for line in commit.lines]
        database.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?, ?, ?, ?)", lines)
    if commit.snapshot is not None:
        write_snapshot(database, table_id, commit.entry.seq, commit.snapshot)


def write_snapshot(
    database: sqlite3.Connection, table_id: str, seq: int, records: list[StoredRecord]
) -> None:
    """Write `records`, which include every entry up to `seq`, within the caller's transaction."""
    rows = [_build_row(table_id, record) for record in records]
    database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)", rows)
    database.execute("UPDATE tables SET snapshot = ? WHERE id = ?", (seq, table_id))


def _build_row(table_id: str, value: JournalEntry | StoredLine | StoredRecord) -> tuple[object, ...]:
    """Return the columns for `value`, whose last field is its JSON."""
    return (table_id, *value[:-1], compress_row(value[-1]))


def _parse_entry(row: tuple[Any, ...]) -> JournalEntry:
    return JournalEntry._make((*row[1:-1], decompress_row(row[-1])))


def get_stored_kind(line: Line) -> str:
    return LATE_KIND if line.late else line.kind


def apply_correction(line: Line, correction: Line) -> Line:
    """Return the content of `correction`, with the position of `line` in the log."""
    return replace(
        correction, n=line.n, at=line.at, correction=line.correction, replayed=line.replayed, late=line.late
    )


def _apply_stored_correction(body: bytes, correction: bytes) -> bytes:
    lines = (json.decode(decompress_row(row), type=Line) for row in (body, correction))
    return json.encode(apply_correction(*lines))


class Journal:
    """Reads one table's rows. Every query uses an index, so none slows as other tables grow."""

    def __init__(self, database: sqlite3.Connection, table_id: str) -> None:
        self._database = database
        self.table_id = table_id
        self._scanned_seqs: dict[str, int] = {}
        """For each kind, the entry up to which `has_client_entry` has found no match."""

    def get_snapshot_seq(self) -> int:
        return int(self._execute_query("SELECT snapshot FROM tables WHERE id = ?").fetchone()[0])

    def read_active_records(self, kind: str) -> list[bytes]:
        query = "SELECT body FROM records INDEXED BY live_records WHERE table_id = ? AND kind = ? AND live"
        return [decompress_row(body) for (body,) in self._execute_query(query, kind)]

    def read_record(self, kind: str, record_id: str) -> bytes | None:
        query = "SELECT body FROM records WHERE table_id = ? AND kind = ? AND id = ?"
        row = self._execute_query(query, kind, record_id).fetchone()
        return decompress_row(row[0]) if row else None

    def iter_entries(self, after: int = 0) -> Iterator[JournalEntry]:
        for row in self._execute_query(
            "SELECT * FROM entries WHERE table_id = ? AND seq > ? ORDER BY seq", after
        ):
            yield _parse_entry(row)

    def find_entry(self, command: str) -> JournalEntry | None:
        row = self._execute_query(
            "SELECT * FROM entries WHERE table_id = ? AND command = ?", command
        ).fetchone()
        return _parse_entry(row) if row else None

    def has_client_entry(self, kind: str) -> bool:
        """Return whether a client has sent a command of `kind`. A repeated call resumes the scan."""
        last_seq = self._execute_query("SELECT max(seq) FROM entries WHERE table_id = ?").fetchone()[0] or 0
        query = """
            SELECT seq FROM entries WHERE table_id = ? AND seq > ? AND kind = ?
            AND substr(command, 1, 1) != char(10) ORDER BY seq LIMIT 1
        """
        row = self._execute_query(query, self._scanned_seqs.get(kind, 0), kind).fetchone()
        self._scanned_seqs[kind] = row[0] - 1 if row else last_seq
        return row is not None

    def list_incident_ids(self, kind: str, limit: int) -> list[str]:
        """Return the incident ids of the last `limit` entries of `kind` that have one, newest first."""
        query = "SELECT incident FROM entries WHERE table_id = ? AND kind = ? AND incident IS NOT NULL"
        return [row[0] for row in self._execute_query(f"{query} ORDER BY seq DESC LIMIT ?", kind, limit)]

    def get_last_line_number(self, audience: Audience) -> int:
        query = "SELECT max(n) FROM lines WHERE table_id = ? AND audience = ?"
        return self._execute_query(query, audience).fetchone()[0] or 0

    def find_backlog_start(self, audience: Audience, line_count: int, minimum: int) -> int:
        """Return the number after which `line_count` lines are not corrections, or else `minimum`."""
        query = "SELECT n FROM lines WHERE table_id = ? AND audience = ? AND n > ? AND NOT correction"
        row = self._execute_query(
            f"{query} ORDER BY n DESC LIMIT 1 OFFSET ?", audience, minimum, line_count - 1
        ).fetchone()
        return row[0] - 1 if row else minimum

    def read_lines(self, audience: Audience, after: int, until: int) -> list[bytes]:
        """Return the encoded lines numbered `after + 1` to `until`: as written for the GM, else corrected."""
        if audience == "public":
            return self.read_corrected_lines(audience, after, until)
        query = "SELECT body FROM lines WHERE table_id = ? AND audience = ? AND n > ? AND n <= ? ORDER BY n"
        return [decompress_row(body) for (body,) in self._execute_query(query, audience, after, until)]

    def read_corrected_lines(self, audience: Audience, after: int, until: int) -> list[bytes]:
        """Return each line with its own number and time, but the content of its last correction."""
        rows = self._execute_query(_SELECT_LINES_WITH_CORRECTIONS, audience, after, until)
        return [
            _apply_stored_correction(body, correction) if correction else decompress_row(body)
            for body, correction in rows
        ]

    def iter_line_headers(
        self, audience: Audience, after: int, until: int
    ) -> Iterator[tuple[int, float, str]]:
        """Yield the number, time and kind of each line that is not a correction."""
        query = "SELECT n, at, kind FROM lines WHERE table_id = ? AND audience = ? AND n > ? AND n <= ?"
        return self._execute_query(f"{query} AND NOT correction ORDER BY n", audience, after, until)

    def iter_pages(
        self, audience: Audience, after: int, until: int, size: int = 100
    ) -> Iterator[list[bytes]]:
        """Yield the lines in pages of `size`, leaving no read transaction open between pages."""
        for start in range(after, until, size):
            yield self.read_lines(audience, start, min(start + size, until))

    def _execute_query(self, query: str, *values: str | int) -> sqlite3.Cursor:
        return self._database.execute(query, (self.table_id, *values))

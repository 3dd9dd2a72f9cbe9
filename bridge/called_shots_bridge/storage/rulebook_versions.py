"""Stores every valid version of every house rule, so that editing a file does not change past incidents."""

import sqlite3

from called_shots_bridge.storage.writer import GroupCommitWriter


class RulebookVersionStore:
    """Reads and writes the `editions` table synchronously."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get_latest_versions(self) -> dict[str, str]:
        """Return the id of each rulebook's latest stored version, by rulebook id."""
        return dict(self._database.execute("SELECT rules, id FROM editions ORDER BY rowid"))

    def add_version(self, version_id: str, rulebook_id: str, body: bytes) -> None:
        row = (version_id, rulebook_id, body)
        self._database.execute("INSERT OR REPLACE INTO editions VALUES (?, ?, ?)", row)

    def read_body(self, version_id: str) -> bytes:
        row = self._database.execute("SELECT body FROM editions WHERE id = ?", (version_id,)).fetchone()
        return bytes(row[0])


class QueuedRulebookVersionStore(RulebookVersionStore):
    """The store for use on the event loop: it writes through `writer`, and never blocks on a lock.

    A new version is readable at once, and is durable no later than the first commit that refers to it.
    """

    def __init__(self, reader: sqlite3.Connection, writer: GroupCommitWriter) -> None:
        super().__init__(reader)
        self._writer = writer
        self._added_bodies: dict[str, bytes] = {}

    def add_version(self, version_id: str, rulebook_id: str, body: bytes) -> None:
        self._added_bodies[version_id] = body
        self._writer.submit_prerequisite(
            lambda database: RulebookVersionStore(database).add_version(version_id, rulebook_id, body)
        )

    def read_body(self, version_id: str) -> bytes:
        return self._added_bodies.get(version_id) or super().read_body(version_id)

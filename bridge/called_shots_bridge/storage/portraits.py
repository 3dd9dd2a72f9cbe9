"""Stores portrait images by table and id. An image is never replaced, so a published one never changes."""

import sqlite3
from typing import NamedTuple

from called_shots_bridge.protocol.errors import ProtocolError

MAX_PORTRAITS_PER_TABLE = 2000


class Portrait(NamedTuple):
    media_type: str
    body: bytes


class PortraitStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def has_portrait(self, table_id: str, portrait_id: str) -> bool:
        query = "SELECT 1 FROM portraits WHERE table_id = ? AND id = ?"
        return self._database.execute(query, (table_id, portrait_id)).fetchone() is not None

    def find_portrait(self, table_id: str, portrait_id: str) -> Portrait | None:
        query = "SELECT media_type, body FROM portraits WHERE table_id = ? AND id = ?"
        row = self._database.execute(query, (table_id, portrait_id)).fetchone()
        return Portrait(*row) if row else None

    def add_portrait(self, table_id: str, portrait_id: str, portrait: Portrait) -> None:
        """Store `portrait` unless `portrait_id` is taken. Raises `ProtocolError` if the table is full."""
        if self.has_portrait(table_id, portrait_id):
            return
        query = "SELECT count(*) FROM portraits WHERE table_id = ?"
        if self._database.execute(query, (table_id,)).fetchone()[0] >= MAX_PORTRAITS_PER_TABLE:
            raise ProtocolError("refused", f"A table may keep {MAX_PORTRAITS_PER_TABLE} portraits.", "key")
        row = (table_id, portrait_id, *portrait)
        self._database.execute("INSERT INTO portraits VALUES (?, ?, ?, ?)", row)

"""Stores each table's Discord webhook and the lines posted to it.

They are in a separate database, so that a backup contains no webhook URL and no journal commit waits for
one of these writes. The file is created when the first webhook is set.
"""

import asyncio
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from called_shots_bridge.errors import UserError

FILE_NAME = "discord.db"

_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
PRAGMA wal_autocheckpoint = 1;  -- Writes are rare, so the main file can always be complete.
CREATE TABLE IF NOT EXISTS webhooks (
    table_id TEXT PRIMARY KEY, url TEXT NOT NULL, position INTEGER NOT NULL, stopped TEXT
);
CREATE TABLE IF NOT EXISTS posted (
    table_id TEXT NOT NULL, message TEXT NOT NULL, n INTEGER NOT NULL, incident TEXT, text TEXT NOT NULL,
    UNIQUE (table_id, message, n)
);
CREATE INDEX IF NOT EXISTS posted_incidents ON posted (table_id, incident);
"""

_Statement = tuple[str, Sequence[object]]


class WebhookRow(NamedTuple):
    table_id: str
    url: str
    position: int
    """The number of the last line that was posted or skipped."""
    stop_reason: str | None = None
    """The localized reason why publishing stopped, if it did."""


class PostedLineRow(NamedTuple):
    """One line of a posted message. It is stored because an edit must resend the whole message."""

    n: int
    correction_key: str | None
    text: str


def reset_positions(data_directory: Path, positions: dict[str, int]) -> None:
    """Lower each table's position to its value in `positions`, because a restore reuses line numbers."""
    if (data_directory / FILE_NAME).exists():
        with closing(sqlite3.connect(data_directory / FILE_NAME)) as database, database:
            query = "UPDATE webhooks SET position = min(position, ?2) WHERE table_id = ?1"
            database.executemany(query, positions.items())


class WebhookStore:
    def __init__(self, data_directory: Path) -> None:
        self._path = data_directory / FILE_NAME
        self._executor = ThreadPoolExecutor(1, "discord")

    async def list_webhooks(self) -> list[WebhookRow]:
        try:
            rows = (
                await self._execute_statements(("SELECT * FROM webhooks", ())) if self._path.exists() else []
            )
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot open {self._path}: {error}. Delete it to start afresh.") from error
        return [WebhookRow(*row) for row in rows]

    async def save_webhook(self, webhook: WebhookRow) -> None:
        """Save `webhook`. A new URL deletes the posted lines, since only their webhook can edit them."""
        delete_posted = """
            DELETE FROM posted WHERE table_id = ?1 AND ?2 != (SELECT url FROM webhooks WHERE table_id = ?1)
        """
        await self._execute_statements(
            (delete_posted, webhook[:2]), ("INSERT OR REPLACE INTO webhooks VALUES (?, ?, ?, ?)", webhook)
        )

    async def remove_webhook(self, table_id: str) -> None:
        await self._execute_statements(
            *((f"DELETE FROM {name} WHERE table_id = ?", [table_id]) for name in ("posted", "webhooks"))
        )

    async def record_progress(
        self, table_id: str, position: int, message_id: str = "", lines: Sequence[PostedLineRow] = ()
    ) -> None:
        await self._execute_statements(
            ("UPDATE webhooks SET position = ? WHERE table_id = ?", (position, table_id)),
            *(
                ("INSERT OR REPLACE INTO posted VALUES (?, ?, ?, ?, ?)", (table_id, message_id, *line))
                for line in lines
            ),
        )

    async def find_message(
        self, table_id: str, correction_key: str
    ) -> tuple[str, list[PostedLineRow]] | None:
        """Return the id and the lines of the message in which `correction_key` was posted, if any."""
        query = """
            SELECT message, n, incident, text FROM posted WHERE table_id = ?1
            AND message = (SELECT message FROM posted WHERE table_id = ?1 AND incident = ?2) ORDER BY n
        """
        rows = await self._execute_statements((query, (table_id, correction_key)))
        return (rows[0][0], [PostedLineRow(*row[1:]) for row in rows]) if rows else None

    def close(self) -> None:
        """Close the database. This blocks until pending statements finish."""
        self._executor.shutdown()
        if "_database" in vars(self):
            self._database.close()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        self._path.touch(mode=0o600)
        with ExitStack() as on_failure:
            database = sqlite3.connect(self._path, check_same_thread=False)
            on_failure.callback(database.close)
            database.executescript(_SCHEMA)
            on_failure.pop_all()
        return database

    async def _execute_statements(self, *statements: _Statement) -> list[Any]:
        """Execute `statements` as one transaction on the store's thread, and return all their rows."""

        def run_transaction() -> list[Any]:
            with self._database as database:
                return [row for statement in statements for row in database.execute(*statement)]

        return await asyncio.get_running_loop().run_in_executor(self._executor, run_transaction)

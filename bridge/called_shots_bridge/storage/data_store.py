"""A running server's handles on its data directory: the lock, the read connection and the writer."""

import asyncio
import sqlite3
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from called_shots_bridge.storage import database
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.storage.portraits import PortraitStore
from called_shots_bridge.storage.rulebook_versions import QueuedRulebookVersionStore
from called_shots_bridge.storage.writer import GroupCommitWriter

CHECKPOINT_INTERVAL_SECONDS = 10

T = TypeVar("T")


class DataStore:
    """Reads on the event loop, and writes on a thread. In WAL mode a write lock blocks no read."""

    def __init__(self, data_directory: Path) -> None:
        self.data_directory = data_directory
        with ExitStack() as on_failure:
            self._reader = database.connect(data_directory, create=True)
            on_failure.callback(self._reader.close)
            self._directory_lock = database.lock_data_directory(data_directory)
            on_failure.callback(self._directory_lock.close)
            self.writer = GroupCommitWriter(database.connect(data_directory))
            on_failure.pop_all()
        self.auth = AuthStore(self._reader)
        """For reads only. Write through `run_auth_write`."""
        self.portraits = PortraitStore(self._reader)
        """For reads only."""
        self.rulebook_versions = QueuedRulebookVersionStore(self._reader, self.writer)
        self._checkpoint_task = asyncio.create_task(self._checkpoint_periodically())

    def open_journal(self, table_id: str) -> Journal:
        return Journal(self._reader, table_id)

    async def run_auth_write(self, write: Callable[[AuthStore], T]) -> T:
        """Call `write` with an `AuthStore` on the writer thread, and return its result."""
        return await self.writer.run_write(lambda connection: write(AuthStore(connection)))

    async def close(self) -> None:
        self._checkpoint_task.cancel()
        await self.writer.close()
        self._reader.close()
        self._directory_lock.close()

    async def _checkpoint_periodically(self) -> None:
        """Move commits from the write-ahead log into the main file, so that a copy of that file has them.

        SQLite does so only after 1,000 pages. A timer also covers the commits of other processes.
        """
        while True:
            await asyncio.sleep(CHECKPOINT_INTERVAL_SECONDS)
            with suppress(sqlite3.Error):  # The commits are safe in the log, and the next attempt moves them.
                await self.writer.run_write(
                    lambda connection: connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                )

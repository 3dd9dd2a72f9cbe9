"""Writes a running server's backups, one at a time and off the event loop."""

import asyncio
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import structlog

from called_shots_bridge.errors import UserError
from called_shots_bridge.storage.backup_directory import BackupDirectory

POLL_INTERVAL_SECONDS = 60

log = structlog.get_logger()


class BackupScheduler:
    def __init__(self, data_directory: Path) -> None:
        self.directory = BackupDirectory(data_directory)
        self.problem = ""
        """Why the last automatic backup failed, or empty if it succeeded."""
        self._executor = ThreadPoolExecutor(1, "backup")
        self._poll_task = asyncio.create_task(self._poll_for_play())

    async def create_manual_backup(self) -> None:
        await asyncio.wrap_future(self._executor.submit(self.directory.create_manual_backup))

    async def update_automatic_backup(self) -> None:
        try:
            await asyncio.wrap_future(
                self._executor.submit(self.directory.update_automatic_backup, time.time())
            )
        except (UserError, OSError, sqlite3.Error) as error:
            if not self.problem:
                log.error("cannot write the automatic backup", cause=str(error))
            self.problem = str(error)
        else:
            self.problem = ""

    async def close(self) -> None:
        """Stop polling, and wait for a backup in progress, which has the database open."""
        self._poll_task.cancel()
        await asyncio.to_thread(self._executor.shutdown)

    async def _poll_for_play(self) -> None:
        while True:
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
            await self.update_automatic_backup()

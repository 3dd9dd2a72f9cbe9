"""A temporary table for one connection, on which the module's self-test plays."""

import asyncio
import sqlite3
from random import Random

from called_shots_bridge.application.command_processor import CommandProcessor
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.runtime.table_host import TableHost
from called_shots_bridge.storage import database, journal
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.writer import CommitCallback, CommitChain


class Sandbox:
    """An empty table with the default settings, in an in-memory database.

    No registry lists it, so no viewer, export or Discord publisher can read its logs.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", isolation_level=None)
        self._database.executescript(database.SCHEMA)
        info = AuthStore(self._database).add_table("Sandbox")
        processor = CommandProcessor(journal.Journal(self._database, info.id), RulebookRegistry(), Random())
        self.host = TableHost(info, processor, self, on_unload=lambda _: None, on_publish=lambda _: None)

    def submit_commit(self, chain: CommitChain, commit: journal.Commit, on_complete: CommitCallback) -> None:
        """Write `commit` on the event loop, since an in-memory database cannot block."""
        journal.write_commit(self._database, chain.table_id, commit)
        asyncio.get_running_loop().call_soon(on_complete, None)

    def close(self) -> None:
        self.host.cancel_timers()
        self._database.close()

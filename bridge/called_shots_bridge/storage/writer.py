"""The writer thread, which performs all of a running server's writes to the main database.

No write runs on the event loop, so a slow disk or another process's lock delays only the writes. Commits
that are submitted while a transaction is in progress share the next transaction (group commit).
"""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Protocol, TypeVar

import structlog

from called_shots_bridge.storage import journal
from called_shots_bridge.storage.journal import Commit

T = TypeVar("T")
CommitCallback = Callable[[sqlite3.Error | None], None]
Prerequisite = Callable[[sqlite3.Connection], None]

log = structlog.get_logger()


class CommitChain:
    """One loaded table's commits. Each depends on the previous one, so after a failure all others fail."""

    def __init__(self, table_id: str) -> None:
        self.table_id = table_id
        self.failure: sqlite3.Error | None = None


class CommitWriter(Protocol):
    def submit_commit(self, chain: CommitChain, commit: Commit, on_complete: CommitCallback) -> None: ...


class _PendingCommit(NamedTuple):
    chain: CommitChain
    commit: Commit
    on_complete: CommitCallback


class GroupCommitWriter:
    def __init__(self, database: sqlite3.Connection) -> None:
        """Take ownership of `database`, which only the writer thread uses from now on."""
        self._database = database
        self._loop = asyncio.get_running_loop()
        self._executor = ThreadPoolExecutor(1, "journal")
        self._pending_commits: list[_PendingCommit] = []
        self._prerequisites: list[Prerequisite] = []
        self._idle = asyncio.Event()
        self._idle.set()

    def submit_commit(self, chain: CommitChain, commit: Commit, on_complete: CommitCallback) -> None:
        """Queue `commit`. `on_complete` is called later on the event loop, in order of submission."""
        self._pending_commits.append(_PendingCommit(chain, commit, on_complete))
        self._schedule_batch()

    def submit_prerequisite(self, write: Prerequisite) -> None:
        """Queue `write`, and repeat it in each transaction until one succeeds.

        No commit that is submitted later can therefore become durable without it.
        """
        self._prerequisites.append(write)
        self._schedule_batch()

    async def run_write(self, write: Callable[[sqlite3.Connection], T]) -> T:
        """Run `write` on the writer thread, between two group commits, and return its result."""
        return await self._loop.run_in_executor(self._executor, write, self._database)

    async def close(self) -> None:
        """Wait for all queued writes, then close the connection."""
        await self._idle.wait()
        await self.run_write(sqlite3.Connection.close)
        self._executor.shutdown()

    def _schedule_batch(self) -> None:
        if self._idle.is_set():
            self._idle.clear()
            self._loop.call_soon(self._start_batch)

    def _start_batch(self) -> None:
        batch, self._pending_commits = self._pending_commits, []
        prerequisites, self._prerequisites = self._prerequisites, []
        future = self._loop.run_in_executor(self._executor, self._write_batch, prerequisites, batch)
        future.add_done_callback(lambda _: self._finish_batch(prerequisites, batch, future.exception()))

    def _write_batch(self, prerequisites: list[Prerequisite], batch: list[_PendingCommit]) -> None:
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            for write in prerequisites:
                write(self._database)
            for chain, commit, _ in batch:
                if not chain.failure:
                    journal.write_commit(self._database, chain.table_id, commit)

    def _finish_batch(
        self, prerequisites: list[Prerequisite], batch: list[_PendingCommit], error: BaseException | None
    ) -> None:
        # Only new work starts a transaction, so a failing prerequisite does not cause a busy loop.
        if self._pending_commits or self._prerequisites:
            self._loop.call_soon(self._start_batch)
        else:
            self._idle.set()
        if error:
            if not isinstance(error, sqlite3.Error):
                log.error("the writer thread raised an exception", exc_info=error)
                error = sqlite3.InternalError(type(error).__name__)
            self._prerequisites[:0] = prerequisites
            for pending in batch:
                pending.chain.failure = error
        for pending in batch:
            pending.on_complete(pending.chain.failure)

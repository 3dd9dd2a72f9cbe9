"""The real sessions, table hosts and journal, with fakes for the clock, the sockets and the writer thread."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from msgspec import json

from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.runtime.connection_registry import ConnectionRegistry
from called_shots_bridge.runtime.rulebook_watcher import RulebookWatcher
from called_shots_bridge.runtime.table_registry import TableRegistry
from called_shots_bridge.server.services import Services
from called_shots_bridge.server.session import Session
from called_shots_bridge.storage import journal
from called_shots_bridge.storage.auth import AuthStore

RULEBOOKS = RulebookRegistry()


@dataclass
class FakeTimer:
    deadline: float
    callback: Callable[[], None] | None

    def cancel(self):
        self.callback = None


class FakeClock:
    """Replaces both `time` and `asyncio` in the server's modules."""

    def __init__(self):
        self.now, self.timers = 0.0, []

    def time(self):
        return self.now

    monotonic = time

    def get_running_loop(self):
        return self

    def call_later(self, delay, callback, *arguments):
        self.timers.append(timer := FakeTimer(self.now + delay, lambda: callback(*arguments)))
        return timer

    def get_next_timer(self):
        self.timers = [timer for timer in self.timers if timer.callback]
        return min(self.timers, key=lambda timer: timer.deadline, default=None)

    def advance_to(self, now):
        """Set the time to `now`, and run every timer that is due."""
        self.now = now
        while (timer := self.get_next_timer()) and timer.deadline <= now:
            callback, timer.callback = timer.callback, None
            callback()


class FakeWriter:
    """Replaces `GroupCommitWriter`. Commits wait for `flush_commits`, and then succeed or fail together."""

    def __init__(self, database):
        self.database, self.pending_commits, self.fail_next_flush = database, [], False

    def submit_commit(self, chain, commit, on_complete):
        self.pending_commits.append((chain, commit, on_complete))

    def flush_commits(self, count, run_callbacks=True):
        batch, self.pending_commits = self.pending_commits[:count], self.pending_commits[count:]
        for chain, commit, _ in batch:
            if self.fail_next_flush:
                chain.failure = sqlite3.OperationalError("disk I/O error")
            if not chain.failure:
                journal.write_commit(self.database, chain.table_id, commit)
        self.fail_next_flush = False
        for chain, _, on_complete in batch if run_callbacks else ():
            on_complete(chain.failure)


class FakeDataStore:
    """Replaces `DataStore`, with one in-memory `database` for both reads and writes."""

    def __init__(self, database):
        self.database, self.writer, self.auth = database, FakeWriter(database), AuthStore(database)

    def open_journal(self, table_id):
        return journal.Journal(self.database, table_id)


class FakeConnection:
    """Replaces `Connection`. `on_frame` receives each outbound frame as text, or a close code."""

    def __init__(self, services, on_frame):
        self.on_frame, self.pending_reply_count = on_frame, 0
        self.session = Session(services, self, None)

    def send(self, frame):
        self.on_frame((frame if isinstance(frame, bytes) else json.encode(frame)).decode())

    def send_lazily(self, frames):
        for frame in frames:
            self.send(frame)

    def close(self, code):
        self.on_frame(int(code))

    def send_to_server(self, data):
        with suppress(StopIteration):
            self.session.handle_message(data).send(None)
            raise AssertionError("Session.handle_message awaited I/O that is not simulated.")


def create_services(database, random: Random):
    """Create the services of one server process. Pairing, analysis and Discord are not simulated."""
    store = FakeDataStore(database)
    tables = TableRegistry(store, RULEBOOKS, random)
    watcher = RulebookWatcher(RULEBOOKS, tables)
    return Services(
        store,
        tables,
        ConnectionRegistry(),
        pairing=None,
        rulebook_watcher=watcher,
        workers=None,
        discord=None,
        backups=None,
        rehearsals=None,
    )

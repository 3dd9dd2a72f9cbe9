"""`GroupCommitWriter` on a real database: ordering, prerequisites and failures."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from called_shots_bridge.storage.database import connect
from called_shots_bridge.storage.journal import Commit, JournalEntry
from called_shots_bridge.storage.writer import CommitChain, GroupCommitWriter


@pytest.fixture
def reader(tmp_path):
    with closing(connect(tmp_path, create=True)) as database:
        yield database


@pytest.fixture
async def writer(tmp_path, reader):
    writer = GroupCommitWriter(connect(tmp_path))
    yield writer
    await writer.close()


def submit_entry(writer, chain, seq):
    """Submit a commit numbered `seq`, and return a future of its failure, which is None on success."""
    future = asyncio.get_running_loop().create_future()
    entry = JournalEntry(seq, f"command-{seq}", b"", None, 0.0, "", "test", b"[]")
    writer.submit_commit(chain, Commit(entry, [], None), future.set_result)
    return future


def read_sequence_numbers(reader):
    return [seq for (seq,) in reader.execute("SELECT seq FROM entries ORDER BY rowid")]


async def test_close_waits_for_all_submitted_commits(tmp_path, reader):
    writer, chain = GroupCommitWriter(connect(tmp_path)), CommitChain("table")
    futures = []
    for seq in range(1, 21):
        futures.append(submit_entry(writer, chain, seq))
        await asyncio.sleep(0)
    await writer.close()
    assert [future.result() for future in futures] == [None] * 20
    assert read_sequence_numbers(reader) == list(range(1, 21))


async def test_no_commit_is_durable_until_an_earlier_prerequisite_succeeds(writer, reader):
    writer.submit_prerequisite(lambda database: database.execute("INSERT INTO created_later VALUES (1)"))
    assert isinstance(await submit_entry(writer, CommitChain("table"), 1), sqlite3.OperationalError)
    assert read_sequence_numbers(reader) == []

    reader.execute("CREATE TABLE created_later (value)")
    chain = CommitChain("table")
    assert [await submit_entry(writer, chain, seq) for seq in (1, 2)] == [None, None]
    assert reader.execute("SELECT value FROM created_later").fetchall() == [(1,)]


async def test_an_unexpected_exception_fails_the_commit_and_the_rest_of_its_chain(writer, reader):
    chain = CommitChain("table")
    assert isinstance(await submit_entry(writer, chain, 2**64), sqlite3.Error)  # Raises OverflowError.
    assert await submit_entry(writer, chain, 1) is chain.failure
    assert await submit_entry(writer, CommitChain("other-table"), 7) is None
    assert read_sequence_numbers(reader) == [7]

"""Opening the database."""

import sqlite3
from contextlib import closing

import pytest

from called_shots_bridge.errors import UserError
from called_shots_bridge.server.app import run_server
from called_shots_bridge.storage.database import FILE_NAME, FORMAT, connect


@pytest.fixture
def connections(monkeypatch):
    """The SQLite connections that the test opens. On Windows, an open one blocks renaming its file."""
    connections, open_connection = [], sqlite3.connect

    def record_connection(*args, **options):
        connections.append(open_connection(*args, **options))
        return connections[-1]

    monkeypatch.setattr(sqlite3, "connect", record_connection)
    return connections


def assert_all_closed(connections):
    assert connections
    for connection in connections:
        with pytest.raises(sqlite3.ProgrammingError, match="closed database"):
            connection.execute("SELECT 1")


@pytest.mark.parametrize("is_newer_format", [True, False])
def test_failed_connect_closes_its_connection(tmp_path, connections, is_newer_format):
    if is_newer_format:
        with closing(connect(tmp_path, create=True)) as database:
            database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    else:
        (tmp_path / FILE_NAME).write_bytes(b"not a database" * 100)
    with pytest.raises(UserError):
        connect(tmp_path)
    assert_all_closed(connections)


@pytest.mark.parametrize("file_name", [FILE_NAME, "discord.db", "server.lock"])
async def test_failed_start_names_the_damaged_file_and_closes_every_connection(
    tmp_path, connections, file_name
):
    (tmp_path / file_name).write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match=file_name):
        async with run_server(tmp_path, 0):
            pass
    assert_all_closed(connections)

"""A copy of the database file alone, taken from a running server, holds the campaign."""

import shutil
import sqlite3
from contextlib import closing

from called_shots_bridge.application.table_reset import reset_restored_tables
from called_shots_bridge.storage import data_store, webhooks
from called_shots_bridge.storage.backups import restore_backup
from called_shots_bridge.storage.database import FILE_NAME
from tests.support.assertions import wait_until
from tests.support.clients import build_ogre_sheet
from tests.support.server_fixtures import serve_in_process


def count_rows_in_copy(source_file, copy_file, table_name):
    shutil.copy(source_file, copy_file)
    with closing(sqlite3.connect(copy_file)) as copy:
        try:
            return copy.execute(f"SELECT count(*) FROM {table_name}").fetchone()[0]
        except sqlite3.DatabaseError:  # No checkpoint has finished yet.
            return 0


async def test_copy_of_an_idle_servers_database_can_be_restored(tmp_path, monkeypatch):
    monkeypatch.setattr(data_store, "CHECKPOINT_INTERVAL_SECONDS", 0.02)
    database_file, copy_file = tmp_path / "data" / FILE_NAME, tmp_path / "copy.db"
    async with serve_in_process(database_file.parent) as harness:
        gm = await harness.connect_gm()
        await gm.send_shot(build_ogre_sheet(), "leg", attack=(15, 15), damage=5)
        with closing(sqlite3.connect(database_file)) as database:
            [(entry_count,)] = database.execute("SELECT count(*) FROM entries")
        await wait_until(lambda: count_rows_in_copy(database_file, copy_file, "entries") >= entry_count)
    restore_backup(copy_file, tmp_path / "restored", reset_restored_tables)
    async with serve_in_process(tmp_path / "restored") as harness:
        assert (await harness.connect_client(gm.token)).creatures["ogre"].hp == 50


async def test_copy_of_the_discord_database_has_its_webhook(tmp_path):
    with closing(webhooks.WebhookStore(tmp_path)) as store:
        await store.save_webhook(webhooks.WebhookRow("table", "url", 0))
        assert count_rows_in_copy(tmp_path / webhooks.FILE_NAME, tmp_path / "copy.db", "webhooks") == 1

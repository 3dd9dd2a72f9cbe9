"""A write lock held by another process, such as a backup tool, delays writes and nothing else."""

import asyncio
import sqlite3
import threading
from contextlib import closing, contextmanager

import aiohttp
import pytest

from called_shots_bridge.client import pair
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage import webhooks
from called_shots_bridge.storage.database import FILE_NAME, connect
from called_shots_bridge.storage.journal import Journal
from tests.support.assertions import wait_until
from tests.support.clients import build_ogre_sheet

LOCK_SECONDS = 2


@contextmanager
def hold_write_lock(database_file):
    """Hold the write lock for `LOCK_SECONDS`, and yield an event that is set just before its release.

    A thread releases the lock, so that a blocked event loop fails the test instead of hanging it.
    """
    released = threading.Event()
    with closing(sqlite3.connect(database_file, isolation_level=None, check_same_thread=False)) as database:
        database.execute("BEGIN IMMEDIATE")

        def release_lock():
            released.set()
            database.execute("ROLLBACK")

        timer = threading.Timer(LOCK_SECONDS, release_lock)
        timer.start()
        try:
            yield released
        finally:
            timer.join()


async def fetch_text(server, path, token=""):
    headers = {"Authorization": f"Bearer {token}"}
    async with aiohttp.request(
        "GET", server.address + path, headers=headers, raise_for_status=True
    ) as response:
        return await response.text()


async def test_reads_are_answered_while_a_commit_waits_for_the_lock(harness, gm):
    server, table_id = harness.server, gm.welcome.table
    other_table = await harness.connect_foundry("other-world")
    viewer = await harness.connect_viewer(gm)
    state = server.tables.load_table(table_id).processor.state
    await fetch_text(server, "/api/spans", viewer.token)  # starts the log worker
    with hold_write_lock(server.data_directory / FILE_NAME) as released:
        shot = asyncio.create_task(gm.send_shot(build_ogre_sheet(), None, attack=15, damage=5))
        await wait_until(lambda: state.seq == 1)
        assert await fetch_text(server, "/healthz") == "ok"
        assert '"lines":[]' in await fetch_text(server, "/api/lines", viewer.token)
        assert await fetch_text(server, "/api/export?format=jsonl", viewer.token) == ""
        assert (await other_table.send_command(c.GetCreatures)).creatures == ()
        await harness.connect_client(other_table.token)
        assert not released.is_set(), "The reads were answered only after the lock was released."
        assert not shot.done(), "The command was acknowledged before it was durable."
        incident = await shot
    assert gm.creatures["ogre"].hp == 59 - 9
    assert (await viewer.read_lines(1))[0].incident.damage == 9
    with closing(connect(server.data_directory)) as database:
        assert [entry.incident for entry in Journal(database, table_id).iter_entries()] == [incident.id]


async def test_pairing_and_house_rule_writes_do_not_block_the_event_loop(harness, gm):
    server, code = harness.server, harness.create_pairing_code()
    rules_directory = server.data_directory / "rules"
    rules_directory.mkdir(exist_ok=True)
    with hold_write_lock(server.data_directory / FILE_NAME) as released:
        pairing = asyncio.create_task(pair(harness.url, code))
        (rules_directory / "custom.toml").write_text('extends = "hit-locations"\n')
        assert "custom" in [rulebook.id for rulebook in (await gm.send_command(c.GetRulebooks)).rulebooks]
        viewer_link = asyncio.create_task(gm.send_command(c.GetViewerLink))
        assert await fetch_text(server, "/healthz") == "ok"
        assert not released.is_set(), "The reads were answered only after the lock was released."
        tokens = [(await pairing).token, (await viewer_link).token]
    assert [(await harness.connect_client(token)).welcome.role for token in tokens] == ["gm", "viewer"]
    await gm.send_command(c.Configure, "custom")
    with closing(connect(server.data_directory)) as database:
        assert database.execute("SELECT rules FROM editions").fetchall() == [("custom",)]


class TestWebhookDatabase:
    @pytest.fixture
    def discord_origin(self, discord):
        return discord.origin

    async def test_a_webhook_write_does_not_block_the_event_loop(self, harness, gm, discord):
        other_gm = await harness.connect_gm()
        await gm.send_command(c.SetDiscord, discord.get_webhook_url())
        with hold_write_lock(harness.server.data_directory / webhooks.FILE_NAME) as released:
            removal = asyncio.create_task(gm.send_command(c.RemoveDiscord))
            await other_gm.send_command(c.Seen, (build_ogre_sheet(),))
            assert await fetch_text(harness.server, "/healthz") == "ok"
            assert not released.is_set(), "The reads were answered only after the lock was released."
            assert (await removal).status.state == "off"

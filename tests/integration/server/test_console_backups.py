"""Automatic and manual backups, and restoring one while the server runs."""

import asyncio
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import aiohttp
import pytest

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server import host_routes
from called_shots_bridge.storage import backup_directory, backups
from called_shots_bridge.storage.database import FILE_NAME, connect
from tests.support.clients import build_ogre_sheet

DAY_SECONDS = 86_400


@pytest.fixture
async def host(harness, foundry):
    return await harness.connect_host()


@pytest.fixture
async def http(harness, host):
    headers = {"Authorization": f"Bearer {host.token}"}
    async with aiohttp.ClientSession(harness.server.address, headers=headers) as session:
        yield session


async def create_backup(http, host):
    assert (await http.post("/api/backups")).status == 204
    return (await host.send_command(c.GetBackups)).backups[0].name


async def list_creature_ids(harness, token):
    client = await harness.connect_client(token)
    return [creature.view.id for creature in (await client.send_command(c.GetCreatures)).creatures]


async def test_restore_closes_connections_resumes_and_can_be_reversed(harness, foundry, host, http):
    name = await create_backup(http, host)
    await foundry.send_command(c.Seen, (build_ogre_sheet(),))
    later_token = await harness.create_token("world")
    async with harness.open_socket(later_token) as socket:
        responses = await asyncio.gather(*(http.post(f"/api/backups/{name}/restore") for _ in range(2)))
        assert sorted(response.status for response in responses) == [204, 503]
        await asyncio.wait_for(socket.wait_closed(), 30)
    assert await list_creature_ids(harness, later_token) == []

    host = await harness.connect_client(host.token)
    replaced = (await host.send_command(c.GetBackups)).backups[0]
    assert replaced.kind == "before-restore"
    content = await (await http.get(f"/api/backups/{replaced.name}")).read()
    assert (await http.post("/api/restore", data=content)).status == 204
    assert await list_creature_ids(harness, foundry.token) == ["ogre"]
    directory_names = {path.name for path in harness.server.data_directory.iterdir() if path.is_dir()}
    assert directory_names == {"backups", "rules"}


async def test_unusable_file_is_refused_and_disconnects_nobody(harness, host, http, monkeypatch):
    name = await create_backup(http, host)
    content = await (await http.get(f"/api/backups/{name}")).read()
    newer_format = content[:60] + (99).to_bytes(4) + content[64:]
    monkeypatch.setattr(host_routes, "MAX_UPLOAD_BYTES", len(content))
    for body, expected_status, expected_text in (
        (b"", 400, "That file is not a whole Called Shots backup"),
        (b"notes" * 100, 400, "That file is not a whole Called Shots backup"),
        (content[: len(content) // 2], 400, "That file is not a whole Called Shots backup"),
        (newer_format, 400, "newer release"),
        (content + b"\0", 413, "may have up to"),
    ):
        response = await http.post("/api/restore", data=body)
        assert response.status == expected_status
        assert expected_text in await response.text()
    assert (await http.post(f"/api/backups/..%2F{FILE_NAME}/restore")).status == 404
    assert (await host.send_command(c.GetSetup)).is_paired


@pytest.mark.parametrize("step", ["move", "discord"])
async def test_failed_restore_resumes_on_the_unchanged_data(harness, foundry, host, http, monkeypatch, step):
    name = await create_backup(http, host)
    await foundry.send_command(c.Seen, (build_ogre_sheet(),))
    data_directory, rename = harness.server.data_directory, Path.rename

    def refuse_staged_file(path, target):
        if path.parent.name.startswith("tmp") and target == data_directory / FILE_NAME:
            raise PermissionError("Sharing violation")
        return rename(path, target)

    def fail_write(*_):
        raise sqlite3.OperationalError("disk I/O error")

    if step == "move":
        monkeypatch.setattr(Path, "rename", refuse_staged_file)
    else:
        monkeypatch.setattr(backups.webhooks, "reset_positions", fail_write)
    response = await http.post(f"/api/backups/{name}/restore")
    assert response.status == 500
    assert "your data is unchanged" in await response.text()
    assert await list_creature_ids(harness, foundry.token) == ["ogre"]


async def test_table_token_cannot_use_a_host_route(harness, foundry, host, http):
    name, headers = await create_backup(http, host), {"Authorization": f"Bearer {foundry.token}"}
    assert (await http.get(f"/api/backups/{name}", headers=headers)).status == 403
    for route in ("doctor", "backups", f"backups/{name}/restore", "restore"):
        assert (await http.post(f"/api/{route}", headers=headers)).status == 403


async def test_one_automatic_backup_is_kept_for_each_recent_day_of_play(harness, gm, foundry, host, http):
    scheduler = harness.server.manager.services.backups
    directory = scheduler.directory

    def list_automatic_files():
        return sorted(directory.path.glob("automatic-*.db"))

    manual_file = directory.path / await create_backup(http, host)
    await gm.send_shot(build_ogre_sheet(), None)
    await foundry.send_command(c.Seen, (build_ogre_sheet(),))
    await scheduler.update_automatic_backup()
    assert list_automatic_files() == []  # Neither practice nor opening a world is play.

    await foundry.report_hit(build_ogre_sheet(), "chest", 9)
    await scheduler.update_automatic_backup()
    [file] = list_automatic_files()
    write_time = file.stat().st_mtime
    os.utime(file, (write_time - 60, write_time - 60))  # The play is now later than the backup.
    await scheduler.update_automatic_backup()
    assert file.stat().st_mtime < write_time
    directory.update_automatic_backup(write_time + backup_directory.REFRESH_INTERVAL_SECONDS)
    assert file.stat().st_mtime >= write_time

    os.utime(manual_file, (0, 0))
    for day in range(1, backup_directory.MAX_AUTOMATIC_BACKUPS + 1):
        assert file.exists()
        with closing(connect(harness.server.data_directory)) as database:
            database.execute("UPDATE entries SET at = at + ?", (DAY_SECONDS,))
        directory.update_automatic_backup(time.time() + day * DAY_SECONDS)
    assert len(list_automatic_files()) == backup_directory.MAX_AUTOMATIC_BACKUPS
    assert (file.exists(), manual_file.exists()) == (False, True)


async def test_failed_automatic_backup_is_reported_until_one_succeeds(harness, foundry, host):
    scheduler = harness.server.manager.services.backups
    scheduler.directory.path.touch()
    await foundry.report_hit(build_ogre_sheet(), "chest", 9)
    await scheduler.update_automatic_backup()
    assert (await host.send_command(c.GetBackups)).problem
    scheduler.directory.path.unlink()
    await scheduler.update_automatic_backup()
    reply = await host.send_command(c.GetBackups)
    assert (reply.problem, [backup.kind for backup in reply.backups]) == ("", ["automatic"])

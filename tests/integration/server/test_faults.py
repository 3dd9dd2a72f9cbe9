"""Disk, database and backup failures: each reports its cause and destroys no data."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import AsyncExitStack, closing

import pytest

from called_shots_bridge.client import ProtocolError
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.database import FILE_NAME, FORMAT
from called_shots_bridge.storage.webhooks import WebhookRow, WebhookStore
from tests.faults.kills import kill_under_load
from tests.support.clients import HERO, ServerHarness, build_ogre_sheet
from tests.support.server_fixtures import serve_in_process
from tests.support.server_process import ServerProcess, run_command

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="requires prlimit and setuid")


@pytest.fixture(scope="module")
async def template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("template") / "data"
    async with serve_in_process(directory) as harness:
        gm = await harness.connect_gm()
        for _ in range(30):
            await gm.send_shot(build_ogre_sheet(), "leg", attack=(15, 15), damage=1)
    return directory


@pytest.fixture
def data_directory(template_directory, tmp_path):
    """A copy of the data directory of a server that stopped cleanly after 30 shots."""
    return shutil.copytree(template_directory, tmp_path / "data")


async def test_acknowledged_commands_survive_kills(tmp_path):
    report = await kill_under_load(tmp_path / "data", kill_count=4)
    assert report["lost"] == report["repeated"] == 0
    assert report["acknowledged"] > 20


@linux_only
async def test_full_disk_rejects_commands_until_space_is_available(subprocess_harness):
    import resource

    gm, server = await subprocess_harness.connect_gm(), subprocess_harness.server
    await gm.send_shot(build_ogre_sheet(hp=9000, max_hp=9000), None, attack=15, damage=1)
    size = (server.data_directory / f"{FILE_NAME}-wal").stat().st_size
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    with pytest.raises(ProtocolError, match="The disk may be full"):
        await gm.send_shot("ogre", None, attack=15, damage=1)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    await gm.send_shot("ogre", None, attack=15, damage=1)
    assert gm.creatures["ogre"].hp == 9000 - 2 * 5


@linux_only
def test_read_only_directory_is_reported_and_unchanged(data_directory):
    before = (data_directory / FILE_NAME).read_bytes()
    (data_directory / FILE_NAME).chmod(0o444)
    data_directory.chmod(0o555)
    # Root ignores file modes, so the subprocess drops its privileges after its imports.
    program = (
        "import os, called_shots_bridge.cli.serve as s, called_shots_bridge.cli as cli, uvloop, resource;"
    )
    program += "from called_shots_bridge.errors import *; os.getuid() or os.setuid(65534);"
    program += "cli.main()"
    command = [sys.executable, "-c", program, "serve", "--port", "0", "--data", "."]
    result = subprocess.run(command, cwd=data_directory, capture_output=True, text=True, timeout=60)
    data_directory.chmod(0o700)
    assert (result.returncode, result.stderr[:25]) == (1, "called-shots: Cannot open"), result.stderr
    assert "The folder must be one that you can write to" in result.stderr
    assert (data_directory / FILE_NAME).read_bytes() == before


def set_newer_format(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (set_newer_format, "written by a newer release"),
        (lambda path: path.write_bytes(os.urandom(9000)), "The file is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "The file is damaged"),
    ],
    ids=["newer", "random bytes", "truncated"],
)
def test_unreadable_database_is_reported_and_unchanged(data_directory, corrupt, message):
    corrupt(data_directory / FILE_NAME)
    before = (data_directory / FILE_NAME).read_bytes()
    for command in (["serve", "--port", 0], ["log"]):
        result = run_command(*command, "--data", data_directory, timeout=60)
        assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (1, True, False)
    assert (data_directory / FILE_NAME).read_bytes() == before


async def test_corrupt_page_is_reported_and_restore_repairs_it(data_directory, tmp_path):
    run_command("backup", tmp_path / "copy.db", "--data", data_directory, check=True)
    content = (data_directory / FILE_NAME).read_bytes()
    (data_directory / FILE_NAME).write_bytes(content[:-60_000] + bytes(60_000))
    with ServerProcess(data_directory) as server:
        async with AsyncExitStack() as stack:
            with pytest.raises(ProtocolError, match="The file is damaged"):
                await ServerHarness(server.url, server.create_pairing_code, stack).connect_gm()
    assert "is damaged" in run_command("doctor", "--data", data_directory).stdout
    run_command("restore", tmp_path / "copy.db", "--data", data_directory, check=True)
    assert len(run_command("log", "--data", data_directory, "--format", "jsonl").stdout.splitlines()) == 30
    assert len(list(data_directory.glob(f"replaced-*/{FILE_NAME}"))) == 1


async def test_restore_does_not_reapply_operations_that_foundry_has_applied(subprocess_harness, tmp_path):
    server, foundry = subprocess_harness.server, await subprocess_harness.connect_foundry()
    viewer = await subprocess_harness.connect_viewer(foundry)
    await foundry.start_turn(1, 0)
    shot = await foundry.answer_prompt(await foundry.report_hit(build_ogre_sheet(), "heart", 4, natural=20))
    await foundry.answer_prompt(shot, c.Rolled(20))
    pending_shot = await foundry.report_hit(HERO, "chest", 5, attacker=build_ogre_sheet())
    run_command("backup", tmp_path / "copy.db", "--data", server.data_directory, check=True)
    assert (
        "Another server is using"
        in run_command("restore", tmp_path / "copy.db", "--data", server.data_directory).stderr
    )

    await foundry.confirm_operation("ogre")
    await foundry.start_turn(2, 1)
    [viewer_device] = [
        device for device in (await foundry.send_command(c.GetDevices)).devices if device.role == "viewer"
    ]
    await foundry.send_command(c.Revoke, viewer_device.id)
    epoch = foundry.welcome.epoch
    server.kill()
    webhooks = WebhookStore(server.data_directory)
    await webhooks.save_webhook(WebhookRow(foundry.welcome.table, "no address", position=1000))
    run_command("restore", tmp_path / "copy.db", "--data", server.data_directory, check=True)
    assert (await webhooks.list_webhooks())[0].position < 5
    webhooks.close()
    server.start()

    await foundry.start_turn(2, 1)  # the module resends this on reconnect; it must not bleed twice
    assert (foundry.welcome.epoch == epoch, foundry.welcome.resumed) == (False, False)
    assert (foundry.get_wound_names(), foundry.creatures["ogre"].operation) == (["Pierced heart"], None)
    assert (await foundry.incident(pending_shot.id)).status == "dropped"
    notices = [line for line in (await foundry.send_command(c.GetLines, 1000)).lines if line.kind == "notice"]
    assert "Check Ogre's HP" in " ".join(notices[-1].details)
    await foundry.start_turn(3, 1)
    assert foundry.creatures["ogre"].operation.damage > 0
    with pytest.raises(ProtocolError, match="revoked"):
        await subprocess_harness.connect_client(viewer.token)


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 100])
def test_invalid_backup_replaces_nothing(data_directory, tmp_path, content):
    before = (data_directory / FILE_NAME).read_bytes()
    if content is not None:
        (tmp_path / "bad.db").write_bytes(content)
    result = run_command("restore", tmp_path / "bad.db", "--data", data_directory)
    assert (result.returncode, "is not a whole Called Shots backup" in result.stderr) == (1, True)
    assert (data_directory / FILE_NAME).read_bytes() == before


def test_backup_does_not_overwrite_an_existing_file(data_directory):
    result = run_command("backup", data_directory / FILE_NAME, "--data", data_directory)
    assert (result.returncode, "exists already" in result.stderr) == (1, True)

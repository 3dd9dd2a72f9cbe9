"""State recovery after a killed server, a snapshot and a failed write."""

import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from called_shots.dice import Rolled
from called_shots_bridge.application import command_processor
from called_shots_bridge.client import ProtocolError
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.database import FILE_NAME, connect
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.table.state import TableState
from tests.support.assertions import TIMEOUT_SECONDS
from tests.support.clients import HERO, SWORD, build_ogre_sheet
from tests.support.server_process import run_command


async def test_wounds_prompts_and_operations_survive_a_kill(subprocess_harness):
    foundry = await subprocess_harness.connect_foundry()
    await foundry.start_turn(1, 0)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=2)
    pending_shot = await foundry.report_hit(HERO, "chest", 7, attacker=build_ogre_sheet())
    command = c.Shoot("once", HERO, build_ogre_sheet(), SWORD, "head", faces={"attack": (1, 1)})
    first = await foundry.send(command)
    before = foundry.creatures["ogre"], foundry.incidents[pending_shot.id]

    subprocess_harness.server.restart()
    repeated = await foundry.send(command)  # the client reconnects automatically
    assert (repeated.repeat, repeated.incident) == (True, first.incident)
    assert (foundry.creatures["ogre"], foundry.incidents[pending_shot.id]) == before
    assert (await foundry.answer_prompt(pending_shot, Rolled(20))).status == "done"
    await foundry.start_turn(3, 0)
    assert foundry.creatures["ogre"].speed == 40
    assert [line.n for line in await foundry.read_lines(4)] == [1, 2, 3, 4]


async def test_prompt_times_out_after_a_restart(subprocess_harness):
    gm = await subprocess_harness.connect_gm()
    await gm.send_command(c.Configure, prompt_seconds=0.5)
    shot = await gm.send_shot(HERO, "chest", build_ogre_sheet(), attack=(15, 15))
    subprocess_harness.server.restart()
    assert (await gm.read_lines(1))[0].incident.id == shot.id


async def test_server_log_has_one_line_per_shot_and_no_token(subprocess_harness):
    gm = await subprocess_harness.connect_gm()
    await gm.send_shot(build_ogre_sheet(), "leg", attack=(15, 15), damage=5)
    await gm.send_command(c.GetRulebooks)
    [line] = subprocess_harness.server.log_path.read_text().splitlines()
    assert gm.token not in line
    assert (
        json.loads(line).items()
        >= {"event": "shot", "target": "Ogre", "part": "left-leg", "damage": 9}.items()
    )


async def test_second_server_on_the_same_directory_or_port_exits_with_an_error(subprocess_harness, tmp_path):
    same_directory = run_command("serve", "--port", 0, "--data", subprocess_harness.server.data_directory)
    same_port = run_command("serve", "--port", subprocess_harness.server.port, "--data", tmp_path / "other")
    assert (same_directory.returncode, same_port.returncode) == (1, 1)
    assert same_directory.stderr.startswith("called-shots: Another server is using")
    assert same_port.stderr.startswith(
        f"called-shots: Cannot listen on port {subprocess_harness.server.port}"
    )


@pytest.mark.parametrize("snapshot_interval", [3, 10_000])
async def test_state_loaded_from_disk_equals_the_state_in_memory(
    harness, foundry, monkeypatch, snapshot_interval
):
    monkeypatch.setattr(command_processor, "SNAPSHOT_INTERVAL", snapshot_interval)
    for round, part in enumerate(["leg", "head", "eye", "hand", "ear", "vitals", "chest"], 1):
        await foundry.start_turn(round, 0)
        await foundry.report_hit(build_ogre_sheet(), part, 3)
        await foundry.confirm_operation("ogre")
    live = harness.server.tables.load_table(foundry.welcome.table).processor.state
    with closing(connect(harness.server.data_directory)) as database:
        loaded = TableState(Journal(database, foundry.welcome.table))
        for live_store, loaded_store in zip(live.stores, loaded.stores, strict=True):
            assert {record.id: record for record in live_store.list_active()} == {
                record.id: record for record in loaded_store.list_active()
            }
        assert all(
            loaded.incidents[incident_id] == live.incidents[incident_id] for incident_id in foundry.incidents
        )
    assert (loaded.seq, len(loaded.creatures.list_active())) == (28, 1)


async def test_failed_write_rejects_the_command_and_rolls_back(harness, gm):
    await gm.send_shot(build_ogre_sheet(), None, attack=15, damage=5)
    with closing(
        sqlite3.connect(harness.server.data_directory / FILE_NAME, isolation_level=None)
    ) as database:
        database.execute(
            "CREATE TRIGGER full BEFORE INSERT ON lines BEGIN SELECT RAISE(FAIL, 'disk full'); END"
        )
        with pytest.raises(ProtocolError, match="cannot write to its disk: disk full"):
            await gm.send_shot("ogre", None, attack=15, damage=5)
        database.execute("DROP TRIGGER full")
    async with asyncio.timeout(TIMEOUT_SECONDS):
        await gm.send_shot("ogre", None, attack=15, damage=1)
    assert gm.creatures["ogre"].hp == 59 - 9 - 5

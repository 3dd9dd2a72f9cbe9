"""Check that the database fixture of every released format opens with no data loss."""

import json
import shutil
from contextlib import AsyncExitStack, closing

import pytest

from called_shots_bridge.migration.upgrade import upgrade_data_directory
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.database import FILE_NAME, FORMAT, connect
from tests.release.campaign import FIXTURES, summarize_campaign
from tests.support.clients import ServerHarness
from tests.support.server_process import ServerProcess


@pytest.mark.parametrize("format_version", range(1, FORMAT + 1))
async def test_stored_campaign_opens_and_accepts_commands(tmp_path, format_version):
    expected, data_directory = (
        json.loads((FIXTURES / f"{format_version}.json").read_bytes()),
        tmp_path / "data",
    )
    data_directory.mkdir()
    shutil.copy(FIXTURES / f"{format_version}.db", data_directory / FILE_NAME)
    upgrade_data_directory(data_directory)
    with closing(connect(data_directory, check=True)) as database:
        assert summarize_campaign(database, expected["table"]) == expected
        shot_ids = {row[0] for row in database.execute("SELECT incident FROM entries WHERE kind = 'shot'")}
    with ServerProcess(data_directory) as server:
        async with AsyncExitStack() as stack:
            gm = await ServerHarness(server.url, server.create_pairing_code, stack).connect_gm()
            assert (await gm.answer_prompt(gm.incidents[expected["open"][0]])).status == "done"
            shots = [await gm.incident(shot_id) for shot_id in shot_ids]
            assert len(shots) > 10
            for shot in shots:
                assert (await gm.send_command(c.GetFacts, shot.id)).facts.incident == shot.id
                await gm.send_command(c.Redo if shot.status == "undone" else c.Undo, shot.id, shot.revision)
            new_shot = await gm.send_shot("knight", "head", "wolf", attack=(1, 1))
            assert new_shot.working[0].endswith("12 + 1 = 13")

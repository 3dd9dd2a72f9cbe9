"""`called-shots demo`."""

import os
import subprocess
from contextlib import closing

from playwright.async_api import expect

from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from called_shots_bridge.storage.journal import Journal
from tests.support.server_process import COMMAND, run_command


def test_demo_is_deterministic_and_uses_its_own_table(tmp_path):
    with closing(connect(tmp_path, create=True)) as database:
        existing_table = AuthStore(database).add_table("Demo", "a-world")
    result = run_command("demo", "--once", "--data", tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    expected_events = (
        "Brannoc hits",
        "recovers from: hurt leg",
        "Old Beggar's wounds cost",
        "Corrected: Toll Ogre",
    )
    for event in expected_events:
        assert event in result.stdout
    assert "Vampire" not in result.stdout
    assert run_command("demo", "--once").stdout == result.stdout
    assert "Old Beggar lands a critical hit" in run_command("log", "--data", tmp_path).stdout
    with closing(connect(tmp_path)) as database:
        assert Journal(database, existing_table.id).get_last_line_number("gm") == 0


async def test_demo_serves_a_console_that_shows_the_fight(tmp_path, open_page):
    environment = os.environ | {"BROWSER": "true"}
    command = [*COMMAND, "demo", "--data", str(tmp_path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment) as demo:  # noqa: ASYNC220
        try:
            console = await open_page(demo.stdout.readline().split()[-1])
            await expect(console.get_card("Isaude hits Marsh Drake")).to_be_visible()
            await expect(await console.open_creature("Old Beggar")).to_contain_text("Really Vampire Lord")
        finally:
            demo.terminate()
    assert demo.returncode == 0

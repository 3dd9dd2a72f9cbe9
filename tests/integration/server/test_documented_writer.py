"""The example writer in docs/writing-a-client.md, and the protocol facts that a writer depends on."""

import asyncio
import re
from pathlib import Path

import pytest
from websockets.sync.client import connect

from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.server.session import HEARTBEAT_INTERVAL_SECONDS

DOCS_DIRECTORY = Path(__file__).parents[3] / "docs"


def read_page(name):
    return (DOCS_DIRECTORY / name).read_text(encoding="utf-8")


def read_code_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", read_page("writing-a-client.md"), re.DOTALL)


@pytest.fixture
def example(monkeypatch):
    """The example's global names."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names = {"__name__": "example"}
    exec("\n".join(read_code_blocks("python")), names)
    return names


async def test_example_prints_the_documented_output(harness, example, capsys):
    await asyncio.to_thread(example["main"], harness.url, harness.create_pairing_code())
    lines = [line for line in capsys.readouterr().out.splitlines() if re.match("Ogre|Aria|Card", line)]
    assert lines == read_code_blocks("text")[0].splitlines()


async def test_example_applies_an_operation_once_and_agrees_with_the_server(harness, example):
    code, ogre = harness.create_pairing_code(), example["actors"]["ogre"]
    ogre["stats"]["temp_hp"] = 4

    def play_hits():
        with connect(harness.url) as socket:
            session = example["Session"](socket)
            example["sign_in"](session, code)
            example["report_hit"](session)
            receipt = example["apply_operation"](ogre, session.creatures["ogre"]["operation"])  # unconfirmed
            example["perform_all_tasks"](session)
            hp_after_retry = ogre["stats"]["hp"]
            # A shot with no rolls, at a part whose critical hit needs a save from the writer.
            weapon, faces = {"damage": [{"formula": "1d8"}]}, {"attack": [20, 20], "damage": [2, 2]}
            session.send_command(
                "shot", attacker="aria", target="ogre", weapon=weapon, part="head", faces=faces
            )
            assert any("prompt" in view for view in session.incidents.values())
            example["perform_all_tasks"](session)
            return receipt, hp_after_retry, session

    receipt, hp_after_retry, session = await asyncio.to_thread(play_hits)
    assert (receipt["hp"], receipt["temp"], hp_after_retry) == (-5, -4, 54)
    assert session.creatures["ogre"]["hp"] == ogre["stats"]["hp"] == 50
    assert {view["status"] for view in session.incidents.values()} == {"done"}


def test_docs_state_the_protocol_number_and_the_lease_timeout():
    page = " ".join(read_page("protocol.md").split())
    assert f"The current protocol number is **{PROTOCOL}**" in page
    # aiohttp waits for the pong for half of the interval.
    assert f"for {HEARTBEAT_INTERVAL_SECONDS} seconds, it sends a WebSocket ping" in page
    assert f"lease timeout is **{HEARTBEAT_INTERVAL_SECONDS * 3 // 2} seconds**" in page


def test_reference_distinguishes_integers_from_numbers():
    reference = read_page("protocol-reference.md")
    assert "| `protocol` | `integer` |" in reference
    assert "| `seconds` | `number` |" in reference

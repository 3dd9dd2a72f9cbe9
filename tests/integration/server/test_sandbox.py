"""The temporary table that `hello` opens with `sandbox`."""

import asyncio
import json

import msgspec

from called_shots import Weapon
from called_shots.dice import Rolled
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet
from tests.support.shots import send_miss


async def exchange_frames(socket, message, *reply_types):
    """Send `message`, and return the first frame that has one of `reply_types` or is an error."""
    await socket.send(msgspec.json.encode(message).decode())
    async with asyncio.timeout(10):
        while (frame := json.loads(await socket.recv()))["type"] not in (*reply_types, "error"):
            pass
    return frame


async def test_sandbox_shares_nothing_with_the_table_or_with_another_sandbox(harness, foundry):
    viewer = await harness.connect_viewer(foundry)
    hello = c.Hello(PROTOCOL, foundry.token, sandbox=True)
    sword = Weapon.of("1d8+4", "slashing", 7)
    shot = c.Shoot("shot", HERO, build_ogre_sheet(), sword, "leg", attack=Rolled(9, 2))
    for _ in range(2):
        async with harness.open_socket() as socket:
            state = await exchange_frames(socket, hello, "state")
            assert (state["writer"], state.get("creatures", [])) == (True, [])
            reply = await exchange_frames(socket, shot, "ok")
            assert reply["update"]["lines"][0]["n"] == 1
            for query in (c.GetViewerLink("link"), c.GetDevices("devices"), c.TryDiscord("discord")):
                assert (await exchange_frames(socket, query))["code"] == "forbidden"

    assert (await foundry.send_command(c.GetLines, 1000)).lines == ()
    await send_miss(foundry, "Goblin")
    [line] = await viewer.read_lines(1)
    assert (line.n, "Goblin" in line.text) == (1, True)


async def test_sandbox_requires_a_token_that_may_play(harness, gm):
    viewer = await harness.connect_viewer(gm)
    for token, code in [(viewer.token, "forbidden"), ("unknown", "unauthorised")]:
        async with harness.open_socket() as socket:
            assert (await exchange_frames(socket, c.Hello(PROTOCOL, token, sandbox=True)))["code"] == code

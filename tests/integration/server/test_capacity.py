"""Size and count limits, at their production values and one above, on a memory-limited server."""

import asyncio
import json
import sys
from contextlib import AsyncExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from called_shots import Weapon
from called_shots.resolution.questions import DamageDice
from called_shots_bridge.client import ProtocolError
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table import shots
from tests.support.clients import HERO, build_ogre_sheet, build_sheet, send_request
from tests.support.raw_websocket import IdleConnection

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="requires prlimit")
MEMORY_LIMIT_BYTES = 300 * 2**20
TIME_LIMIT_SECONDS = 120
KIB = 1024


@pytest.fixture
def limited_harness(subprocess_harness):
    import resource

    resource.prlimit(subprocess_harness.server.process.pid, resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES,) * 2)
    resource.prlimit(subprocess_harness.server.process.pid, resource.RLIMIT_CPU, (TIME_LIMIT_SECONDS,) * 2)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 10_000)), hard))
    return subprocess_harness


async def test_message_size_and_nesting_limits(limited_harness):
    query = json.dumps({"type": "get-incidents", "id": "x", "ids": []})
    async with limited_harness.open_socket(await limited_harness.create_token()) as socket:
        assert (await send_request(socket, query.ljust(64 * KIB)))["type"] == "incidents"
        assert (await send_request(socket, query.ljust(64 * KIB + 1)))["code"] == "too-large"
        nested_array = "[" * 32_000 + "]" * 32_000
        for message in (
            query.replace("[]", nested_array),
            f'{{"ids": {nested_array}, "type": "get-incidents"}}',
            nested_array,
        ):
            assert (await send_request(socket, message))["code"] == "malformed"
        assert (await send_request(socket, query))["type"] == "incidents"
        with pytest.raises(ConnectionClosed):
            await send_request(socket, query.ljust(KIB * KIB + 1))


@pytest.mark.parametrize(
    ("at_limit", "over_limit", "message"),
    [
        ("200d1000", "201d6", "200"),
        ("1d1000", "1d1001", "1,?000"),
        ("(" * 8 + "1d6" + ")" * 8, "(" * 9 + "1d6" + ")" * 9, "8"),
        ("1d6".ljust(500), "1d6".ljust(501), "500"),
    ],
)
async def test_dice_formula_limits(limited_harness, at_limit, over_limit, message):
    gm = await limited_harness.connect_gm()

    async def shoot_with_formula(formula):
        weapon = Weapon(damage=(DamageDice(formula),))
        return await gm.send_command(c.Shoot, HERO, build_ogre_sheet(), weapon, faces={"attack": (19,)})

    assert (await shoot_with_formula(at_limit)).update.incidents[0].outcome.rolled_damage > 0
    with pytest.raises(ProtocolError, match=message):
        await shoot_with_formula(over_limit)


async def test_name_length_limit(limited_harness):
    gm = await limited_harness.connect_gm()
    await gm.send_command(c.Seen, (build_sheet("a", name="x" * 200),))
    with pytest.raises(ProtocolError, match="at most 200 characters"):
        await gm.send_command(c.Seen, (build_sheet("a", name="x" * 201),))


async def test_unauthenticated_connection_limit(limited_harness):
    token = await limited_harness.create_token()
    async with AsyncExitStack() as stack:
        first, second, *_ = [
            await stack.enter_async_context(limited_harness.open_socket()) for _ in range(500)
        ]
        assert first.close_code is None
        await stack.enter_async_context(limited_harness.open_socket(token))
        await first.wait_closed()
        assert (first.close_code, second.close_code) == (1013, None)


async def test_connection_limit(limited_harness):
    gm = await limited_harness.connect_gm()
    viewer_token = (await gm.send_command(c.GetViewerLink)).token
    async with AsyncExitStack() as stack:

        async def open_idle_connection():
            transport, connection = await asyncio.get_running_loop().create_connection(
                lambda: IdleConnection(viewer_token), "127.0.0.1", limited_harness.server.port
            )
            stack.callback(transport.abort)
            await connection.welcomed.wait()

        # The GM and `last` make 5,000. Each batch is below the limit on unauthenticated connections.
        async with asyncio.timeout(TIME_LIMIT_SECONDS):
            for batch_size in [100] * 49 + [98]:
                await asyncio.gather(*(open_idle_connection() for _ in range(batch_size)))
        last = await stack.enter_async_context(limited_harness.open_socket(viewer_token))
        with pytest.raises(InvalidStatus, match="503"):
            await stack.enter_async_context(limited_harness.open_socket(viewer_token))
        await gm.send_shot(build_ogre_sheet(), "leg", attack=(15, 15))
        assert "Ogre" in await asyncio.wait_for(last.recv(), TIME_LIMIT_SECONDS)


async def test_wound_operation_and_open_incident_limits(limited_harness):
    gm, foundry = await limited_harness.connect_gm(), await limited_harness.connect_foundry()
    await gm.send_command(c.Configure, prompt_seconds=3600)
    limits = [
        ("wounds", shots.MAX_WOUNDS, lambda: gm.send_shot(build_ogre_sheet(), "leg", attack=(15, 15))),
        (
            "yet to apply",
            shots.MAX_QUEUED_OPERATIONS,
            lambda: foundry.report_hit(build_ogre_sheet(hp=500, max_hp=500), "heart", 1),
        ),
        ("unfinished", shots.MAX_ACTIVE_INCIDENTS, lambda: gm.send_shot(HERO, "chest", attack=(19, 19))),
    ]
    async with asyncio.timeout(TIME_LIMIT_SECONDS):
        for message, limit, add_item in limits:
            for _ in range(limit):
                await add_item()
            with pytest.raises(ProtocolError, match=message):
                await add_item()

"""The host credential: who gets one, and what it opens that a table's token does not."""

import aiohttp
import pytest

from called_shots_bridge.client import pair
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from tests.support.clients import send_request


async def send_handshake(harness, **message):
    async with harness.open_socket() as socket:
        return await send_request(socket, {"protocol": PROTOCOL} | message)


async def test_only_a_host_code_without_a_world_gives_the_credential(harness):
    auth = harness.server.auth
    assert (await pair(harness.url, auth.create_host_code(), "Console")).host
    assert not (await pair(harness.url, auth.create_code(), "Console")).host
    assert not (await pair(harness.url, auth.create_host_code(), "Foundry", c.World("w", "World"))).host


async def test_host_token_opens_any_table_and_a_table_token_only_its_own(harness, foundry):
    other, host = await harness.connect_foundry("other"), await harness.connect_host()
    for table_id in (foundry.welcome.table, other.welcome.table):
        welcome = await send_handshake(harness, type="hello", token=host.token, table=table_id)
        assert (welcome["table"], welcome["host"]) == (table_id, True)
    reply = await send_handshake(harness, type="hello", token=foundry.token, table=other.welcome.table)
    assert (reply["code"], reply["field"]) == ("unauthorised", "table")

    async with aiohttp.ClientSession(harness.server.address) as http:
        for token, table_id, expected_status in (
            (host.token, foundry.welcome.table, 200),
            (host.token, "unknown", 404),
            (foundry.token, other.welcome.table, 404),
        ):
            headers = {"Authorization": f"Bearer {token}"}
            response = await http.get("/api/spans", params={"table": table_id}, headers=headers)
            assert response.status == expected_status


async def test_host_code_reuses_a_held_host_token_and_never_promotes_another(harness, gm):
    host, auth = await harness.connect_host(), harness.server.auth
    reply = await send_handshake(harness, type="pair", code=auth.create_host_code(), token=host.token)
    assert reply["token"] == host.token
    reply = await send_handshake(harness, type="pair", code=auth.create_host_code(), token=gm.token)
    assert reply["token"] != gm.token
    assert not auth.find_device(gm.token).is_host
    assert not (await send_handshake(harness, type="pair", code=auth.create_code(), token=host.token)).get(
        "host"
    )


async def test_table_token_neither_lists_nor_revokes_a_host(harness, gm):
    host = await harness.connect_host()
    [host_device] = [device for device in (await host.send_command(c.GetDevices)).devices if device.you]
    assert host_device.id not in [device.id for device in (await gm.send_command(c.GetDevices)).devices]
    with pytest.raises(ProtocolError, match="no such device"):
        await gm.send_command(c.Revoke, host_device.id)

"""Pairing, roles, the writer lease, resumption and invalid messages."""

import asyncio
import io
import json
import zipfile

import aiohttp
import msgspec
import pytest
from websockets.exceptions import ConnectionClosed

from called_shots_bridge.client import pair
from called_shots_bridge.protocol import MAX_MESSAGE_BYTES, PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server import pairing, session
from called_shots_bridge.storage import auth
from tests.support.assertions import TIMEOUT_SECONDS, capture_error
from tests.support.clients import HERO, SWORD, ScriptedClient, build_ogre_sheet, send_request

SHOT = msgspec.to_builtins(c.Shoot("one", HERO, build_ogre_sheet(), SWORD, "leg", faces={"attack": (15, 15)}))
FOUNDRY_ORIGIN = "http://localhost:30000"


async def test_pairing_code_is_normalized_and_single_use(harness):
    code = harness.create_pairing_code()
    assert (await pair(harness.url, f" {code.lower().replace('-', ' ')}\n")).role == "gm"
    assert (await capture_error(pair(harness.url, code))).code == "wrong-code"


async def test_pairing_code_expires(harness, monkeypatch):
    monkeypatch.setattr(auth, "CODE_LIFETIME_SECONDS", -1)
    assert (await capture_error(pair(harness.url, harness.create_pairing_code()))).code == "wrong-code"


async def test_wrong_code_limit_is_per_origin(harness):
    request = {"type": "pair", "protocol": PROTOCOL, "code": "AAAA-AAAA"}
    async with harness.open_socket(origin="http://stray.test") as socket:
        codes = [(await send_request(socket, request))["code"] for _ in range(pairing.MAX_WRONG_CODES + 1)]
    assert codes == ["wrong-code"] * pairing.MAX_WRONG_CODES + ["too-many-attempts"]
    assert await harness.create_token()


async def test_world_keeps_its_table_and_bound_code_pairs_only_with_its_own(harness):
    first, repeated, other = [
        await pair(harness.url, harness.create_pairing_code(), world=c.World(world_id, "W"))
        for world_id in "aab"
    ]
    assert first.table == repeated.table != other.table
    bound_code = harness.create_pairing_code(other.table)
    assert (await capture_error(pair(harness.url, bound_code, world=c.World("a", "W")))).code == "wrong-code"
    assert (await pair(harness.url, bound_code)).table == other.table


@pytest.mark.parametrize("origin", [None, "http://localhost:30001", "http://localhost:30000.evil.test"])
async def test_token_is_valid_only_from_the_pairing_origin(harness, origin):
    async with harness.open_socket(origin=FOUNDRY_ORIGIN) as socket:
        paired = await send_request(
            socket, {"type": "pair", "protocol": PROTOCOL, "code": harness.create_pairing_code()}
        )
        hello = {"type": "hello", "protocol": PROTOCOL, "token": paired["token"]}
        assert (await send_request(socket, hello))["type"] == "welcome"
    async with harness.open_socket(origin=origin) as socket:
        assert (await send_request(socket, hello))["code"] == "unauthorised"


@pytest.mark.parametrize(
    ("message", "code", "field", "close_code"),
    [
        (SHOT, "unauthorised", "type", 4001),
        ({"type": "hello", "protocol": PROTOCOL, "token": "nope"}, "unauthorised", "token", 4001),
        ({"type": "hello", "protocol": PROTOCOL + 1, "novelty": 1}, "version", "protocol", 4002),
    ],
)
async def test_invalid_first_message_gets_an_error_and_a_close_code(
    harness, message, code, field, close_code
):
    async with harness.open_socket() as socket:
        error = await send_request(socket, message)
        await socket.wait_closed()
    assert (error["code"], error["field"], socket.close_code) == (code, field, close_code)


async def test_connection_without_hello_times_out(harness, monkeypatch):
    monkeypatch.setattr(session, "HELLO_TIMEOUT_SECONDS", 0.01)
    async with harness.open_socket() as socket, asyncio.timeout(TIMEOUT_SECONDS):
        await socket.wait_closed()
    assert socket.close_code == 1008


def build_shot_with_stats(**stats):
    return SHOT | {"target": SHOT["target"] | {"stats": SHOT["target"]["stats"] | stats}}


@pytest.mark.parametrize(
    ("message", "code", "field"),
    [
        ("{", "malformed", None),
        (b"\xff\xfe", "malformed", None),
        ("[" * 60_000, "malformed", None),
        ('{"x":' * 10_000, "malformed", None),
        ({"type": "dance", "id": "one"}, "malformed", "type"),
        ({"type": "shot", "id": "one"}, "malformed", "attacker"),
        (SHOT | {"role": "gm"}, "malformed", "role"),
        (build_shot_with_stats(hp="many"), "malformed", "target.stats.hp"),
        (build_shot_with_stats(hp=10**400), "malformed", "target.stats.hp"),
        (build_shot_with_stats(name="x" * 201), "malformed", "target.stats.name"),
        (build_shot_with_stats(body="blob"), "invalid", "body"),
        (SHOT | {"weapon": {"damage": [{"formula": "1d8cs>3"}]}}, "invalid", "weapon"),
        (SHOT | {"faces": {"attack": [21]}}, "invalid", "faces"),
        (SHOT | {"target": "nobody"}, "not-found", "target"),
        (SHOT | {"part": "x" * MAX_MESSAGE_BYTES}, "too-large", None),
        ({"type": "synced", "id": "one"}, "forbidden", "type"),
    ],
    ids=lambda value: str(value)[-30:],
)
async def test_invalid_message_is_rejected_and_changes_no_state(harness, gm, message, code, field):
    async with harness.open_socket(gm.token) as socket:
        error = await send_request(socket, message)
        assert (error["code"], error.get("field")) == (code, field)
        assert error.get("id") == ("one" if isinstance(message, dict) else None)
        assert (
            harness.server.tables.load_table(gm.welcome.table).processor.state.creatures.get("hero") is None
        )
        assert (await send_request(socket, SHOT))["type"] == "ok"
    assert (await gm.read_lines(1))[0].n == 1


async def test_size_limit_is_exact_and_oversized_frame_closes_only_its_socket(harness, gm):
    async with harness.open_socket(gm.token) as socket:
        assert (await send_request(socket, json.dumps(SHOT).ljust(MAX_MESSAGE_BYTES + 1)))[
            "code"
        ] == "too-large"
        assert (await send_request(socket, json.dumps(SHOT).ljust(MAX_MESSAGE_BYTES)))["type"] == "ok"
        with pytest.raises(ConnectionClosed):
            await send_request(socket, " " * (session.MAX_FRAME_BYTES + 1))
    assert (await gm.send_shot(build_ogre_sheet(), "leg")).status == "done"


async def test_duplicate_command_in_flight_is_applied_once(harness, gm):
    async with harness.open_socket(gm.token) as socket:
        await socket.send(json.dumps(SHOT))
        first, second = await send_request(socket, SHOT), json.loads(await socket.recv())
        third = await send_request(socket, SHOT)
        assert (await send_request(socket, SHOT | {"part": "head"}))["code"] == "id-reused"
    assert second == third == {"type": "ok", "id": "one", "incident": first["incident"], "repeat": True}
    assert harness.server.tables.load_table(gm.welcome.table).processor.last_line_numbers["gm"] == 1


async def test_pipelined_commands_are_answered_in_order(harness, gm):
    async with harness.open_socket(gm.token, max_queue=None) as socket:
        for n in range(500):
            await socket.send(json.dumps({"type": "time", "id": str(n), "seconds": n if n % 3 else "noon"}))
        assert [json.loads(await socket.recv())["id"] for _ in range(500)] == list(map(str, range(500)))


async def test_lease_transfers_on_disconnect_and_not_on_connect(harness):
    async with ScriptedClient(harness.url, await harness.create_token("world")) as first:
        second = await harness.connect_foundry()
        assert (first.writer, second.writer) == (True, False)
        assert (await capture_error(second.report_attack(build_ogre_sheet(), "leg"))).code == "not-writer"
        await first.report_hit(build_ogre_sheet(), "leg", 9)
        operation = first.creatures["ogre"].operation
    await second.wait_until(lambda: second.writer)
    assert await second.confirm_operation("ogre") == operation


async def test_bot_cannot_overwrite_a_foundry_managed_creature(harness, foundry):
    await foundry.send_command(c.Seen, (build_ogre_sheet(), HERO))
    bot = await harness.connect_gm()
    assert (await capture_error(bot.send_command(c.Seen, (build_ogre_sheet(hp=1),)))).code == "forbidden"
    shot = await bot.send_shot("ogre", "heart", "hero", attack=(15, 15), damage=5)
    assert shot.prompt.to == "host"


async def test_tables_are_isolated(harness):
    first, second = await harness.connect_foundry("ours"), await harness.connect_foundry("theirs")
    shot = await first.report_hit(build_ogre_sheet(), "chest", 9)
    assert second.writer
    assert (await capture_error(second.incident(shot.id))).code == "not-found"
    error = await capture_error(second.send_command(c.AnswerPrompt, shot.id, shot.prompt.key))
    assert error.code == "not-found"
    assert "This result no longer exists" in str(error)
    assert (await capture_error(second.send_shot("ogre", "leg"))).code == "not-found"
    assert (second.creatures, second.incidents) == ({}, {})
    async with harness.open_socket() as socket:
        hello = {"type": "hello", "protocol": PROTOCOL, "token": first.token, "world": "theirs"}
        assert (await send_request(socket, hello))["field"] == "world"


async def test_viewer_is_read_only(harness, gm):
    viewer = await harness.connect_viewer(gm)
    assert (await capture_error(viewer.send_shot(build_ogre_sheet(), "leg"))).code == "forbidden"
    assert (await capture_error(viewer.send_command(c.GetViewerLink))).code == "forbidden"


@pytest.mark.parametrize(
    ("same_epoch", "after", "resumed", "first_line"),
    [
        (True, 0, True, 1),
        (True, 7, True, 8),
        (True, 130, True, 131),
        (True, 131, False, 111),
        (False, 7, False, 111),
    ],
)
async def test_resumed_log_has_no_gap_or_duplicate(harness, gm, same_epoch, after, resumed, first_line):
    for _ in range(130):
        await gm.send_shot(build_ogre_sheet(), None, attack=1)
    viewer = await harness.connect_viewer(gm, epoch=gm.welcome.epoch if same_epoch else "other", after=after)
    await gm.send_shot(build_ogre_sheet(), None, attack=1)
    assert viewer.welcome.resumed == resumed
    assert [line.n for line in await viewer.read_lines(132 - first_line)] == list(range(first_line, 132))


async def test_manifest_links_to_the_module_archive(harness):
    async with aiohttp.ClientSession() as http:
        assert (await http.get(f"{harness.server.address}/healthz")).status == 200
        manifest = await (await http.get(f"{harness.server.address}/foundry/module.json")).json()
        archive = zipfile.ZipFile(io.BytesIO(await (await http.get(manifest["download"])).read()))
    assert manifest["id"] == "called-shots-bridge"
    assert json.loads(archive.read("module.json")) == manifest
    assert {*manifest["esmodules"], *(lang["path"] for lang in manifest["languages"])} <= set(
        archive.namelist()
    )


@pytest.mark.parametrize("host", ["evil.test", "localhost.evil.test:80", "[", ""])
async def test_unknown_host_header_is_rejected_on_every_route(harness, host):
    async with aiohttp.ClientSession() as http:
        for path in (
            "/",
            "/ws",
            "/healthz",
            "/foundry/module.json",
            "/foundry/module.zip",
            "/pages/index.html",
        ):
            assert (await http.get(harness.server.address + path, headers={"Host": host})).status in (
                400,
                403,
            )

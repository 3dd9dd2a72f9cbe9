"""`POST /api/commands` and `POST /api/actions/NAME`: credentials, limits, retries and double presses."""

import asyncio
import json
import sqlite3
import threading
from random import Random
from types import SimpleNamespace

import aiohttp
import pytest
from msgspec.structs import replace

from called_shots_bridge.application import actions
from called_shots_bridge.export.chapters import render_chapters
from called_shots_bridge.protocol import MAX_MESSAGE_BYTES, PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server import command_routes, dispatch
from called_shots_bridge.storage import journal
from tests.support.clients import build_ogre_sheet, send_request
from tests.support.publishing_table import PublishingTable
from tests.support.shots import HURT_LEG_FACES, deal_damage


@pytest.fixture
async def post(harness):
    """Yield a function that posts to `/api/<route>`, and returns the status and the reply."""
    async with aiohttp.ClientSession() as session:

        async def post(token, route, body=None, method="POST", **headers):
            url = f"{harness.server.address}/api/{route}"
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            data = json.dumps(body) if isinstance(body, dict) else body
            async with session.request(method, url, headers=headers, data=data) as response:
                is_json = response.content_type == "application/json"
                return response.status, await (response.json() if is_json else response.text())

        yield post


@pytest.fixture
async def control_token(gm):
    return (await gm.send_command(c.GetControlToken)).token


@pytest.fixture
def debounce_seconds(monkeypatch):
    """Make the debounce interval unlimited, and return a function that sets it."""
    monkeypatch.setattr(actions, "DEBOUNCE_SECONDS", 10**6)
    return lambda seconds: monkeypatch.setattr(actions, "DEBOUNCE_SECONDS", seconds)


async def get_statuses(gm, *shots):
    reply = await gm.send_command(c.GetIncidents, tuple(shot.id for shot in shots))
    return [incident.status for incident in reply.incidents]


async def test_command_acts_once_and_queries_are_answered_with_no_socket_open(harness, post):
    token, command = await harness.create_token(), {"type": "mark", "id": "one"}
    status, reply = await post(token, "commands", command)
    assert (status, reply["id"], reply["update"]["lines"][0]["kind"]) == (200, "one", "mark")
    assert await post(token, "commands", command) == (200, {"type": "ok", "id": "one", "repeat": True})
    status, reply = await post(token, "commands", {"type": "blank", "id": "one"})
    assert (status, reply["code"], reply["id"]) == (409, "id-reused", "one")
    _, reply = await post(token, "commands", {"type": "get-lines", "id": "two", "before": 99})
    assert [line["kind"] for line in reply["lines"]] == ["mark"]
    assert (await post(token, "commands", {"type": "get-devices", "id": "three"}))[1]["type"] == "devices"
    assert harness.server.tables.list_loaded_tables() == []


async def test_idempotent_actions_are_not_debounced(harness, gm, post, control_token):
    for name, expected in [
        ("blank", (True, False)),
        ("unblank", (False, False)),
        ("blank", (True, False)),
        ("pause", (True, True)),
        ("resume", (True, False)),
    ]:
        assert (await post(control_token, f"actions/{name}", b"{}"))[0] == 200
        host = harness.server.tables.load_table(gm.welcome.table)
        assert (host.processor.state.stream_state.settings.blank, host.settings.paused) == expected


async def test_concurrent_presses_undo_one_shot(gm, post, control_token, debounce_seconds):
    first = await deal_damage(gm, build_ogre_sheet(), 5, None)
    second = await deal_damage(gm, "ogre", 7, None)
    replies = await asyncio.gather(*(post(control_token, "actions/undo-last") for _ in range(5)))
    assert replies == [replies[0]] * 5
    assert replies[0][1]["action"]["message"] == "The last shot is undone."
    await gm.send(c.RunAction("key press", "undo-last"))
    assert await get_statuses(gm, first, second) == ["done", "undone"]

    debounce_seconds(0)
    assert (await gm.send(c.RunAction("key press", "undo-last"))).repeat
    assert gm.creatures["ogre"].hp == 54
    assert (await post(control_token, "actions/undo-last"))[0] == 200
    assert await get_statuses(gm, first, second) == ["undone", "undone"]
    assert (gm.creatures["ogre"].hp, gm.incidents[first.id].overrides[0].by) == (59, "Remote control")
    status, reply = await post(control_token, "actions/undo-last")
    assert (status, reply["message"]) == (409, "There is no shot to undo.")


async def test_undo_finds_a_shot_that_is_not_durable_yet(gm, debounce_seconds):
    earlier = await deal_damage(gm, build_ogre_sheet(), 5, None)
    latest, _ = await asyncio.gather(
        deal_damage(gm, "ogre", 7, None), gm.send_command(c.RunAction, "undo-last")
    )
    assert await get_statuses(gm, earlier, latest) == ["done", "undone"]


def test_mark_adds_a_chapter_without_restarting_the_chapters():
    table = PublishingTable()
    table.send_command(c.Mark)
    for _ in range(2):
        table.command_count += 59
        table.send_command(c.RunAction, "mark")
    reader = table.open_log()
    chapters = list(render_chapters(reader, reader.select_span()))
    assert chapters[1:] == ["1:00 Highlight\n", "2:00 Highlight\n"]
    assert len(table.state.stream_state.marks) == 1


@pytest.mark.parametrize(("gap_seconds", "expected_count"), [(1.99, 1), (2, 2)])
def test_debounce_interval_is_two_seconds(gap_seconds, expected_count):
    table = PublishingTable()
    table.send_command(c.RunAction, "mark")
    table.command_count += gap_seconds - 1
    table.send_command(c.RunAction, "mark")
    assert table.public_texts == ["Highlight"] * expected_count


async def test_double_press_survives_unloading_the_table(harness, post, debounce_seconds):
    token = await harness.create_token()
    first_reply = await post(token, "actions/mark")
    assert harness.server.tables.list_loaded_tables() == []
    assert await post(token, "actions/mark") == first_reply
    assert (await post(token, "lines?audience=gm", method="GET"))[1]["latest"] == 1


async def test_approve_takes_the_oldest_held_result(gm, post, control_token, debounce_seconds):
    status, reply = await post(control_token, "actions/approve-next")
    assert (status, reply["message"]) == (409, "No result is waiting for approval.")
    await gm.send_command(c.Configure, review="all")
    shots = [await deal_damage(gm, target, 5, None) for target in (build_ogre_sheet(), "ogre")]
    for _ in range(2):
        await post(control_token, "actions/approve-next")
    assert await get_statuses(gm, *shots) == ["done", "held"]


async def test_undo_that_opens_an_hp_check_goes_no_further(gm, post, control_token, debounce_seconds):
    debounce_seconds(0)
    first = await deal_damage(gm, build_ogre_sheet(), 5, None)
    second = await deal_damage(gm, "ogre", 20, None)
    await gm.send_command(c.Seen, (build_ogre_sheet(hp=44),))
    for _ in range(2):
        result = (await post(control_token, "actions/undo-last"))[1]["action"]
        assert (result["needs_answer"], "HP check" in result["message"]) == (True, True)
    assert await get_statuses(gm, first, second) == ["done", "open"]


async def test_undo_of_an_ordinary_attack_says_that_its_hp_stays(foundry):
    await foundry.report_hit(build_ogre_sheet(), None, 9)
    reply = await foundry.send_command(c.RunAction, "undo-last")
    assert "HP is unchanged" in reply.action.message
    assert not any(creature.operation for creature in foundry.creatures.values())


async def test_control_token_only_runs_actions(harness, gm, post, control_token, debounce_seconds):
    debounce_seconds(0)
    secret_sheet = replace(build_ogre_sheet(), label="Lurker", hidden=True)
    await gm.send_shot(secret_sheet, "leg", **HURT_LEG_FACES)
    await gm.send_shot("ogre", "leg", **HURT_LEG_FACES)
    _, reply = await post(control_token, "commands", {"type": "run-action", "id": "a", "action": "undo-last"})
    assert reply == {
        "type": "ok",
        "id": "a",
        "action": {"command": "a", "message": "The last shot is undone."},
    }
    await gm.send_command(c.Seen, gone=("ogre",))
    assert "Lurker" in (await post(gm.token, "actions/undo-last"))[1]["message"]
    status, reply = await post(control_token, "actions/undo-last")
    assert (status, "Lurker" in str(reply)) == (409, False)

    for message_type in ("mark", "get-creatures", "get-control-token", "get-viewer-link"):
        assert (await post(control_token, "commands", {"type": message_type, "id": "b"}))[0] == 403
    for route in ("lines", "export", "recap", "spans", "backups/a"):
        assert (await post(control_token, route, method="GET"))[0] == 403
    assert (await post(control_token, "rules/open"))[0] == 403
    async with harness.open_socket() as socket:
        reply = await send_request(socket, {"type": "hello", "protocol": PROTOCOL, "token": control_token})
        assert reply["code"] == "unauthorised"

    [device] = [d for d in (await gm.send_command(c.GetDevices)).devices if d.role == "control"]
    await gm.send_command(c.Revoke, device.id)
    assert (await post(control_token, "actions/blank"))[0] == 401


async def test_roles_origin_and_host_are_checked(harness, gm, post, control_token):
    address, auth = harness.server.address, harness.server.auth
    console_token, _ = auth.add_device(gm.welcome.table, "gm", "Console", address)
    viewer_token = (await gm.send_command(c.GetViewerLink)).token
    for expected_status, token, route, headers in [
        (401, None, f"actions/blank?token={gm.token}", {"Cookie": f"token={gm.token}"}),
        (401, None, "actions/blank", {"Authorization": gm.token}),
        (403, viewer_token, "actions/blank", {}),
        (401, gm.token, "actions/blank", {"Origin": "https://other.example"}),
        (401, control_token, "actions/blank", {"Origin": "https://other.example"}),
        (200, control_token, "actions/blank", {"Origin": "file://"}),
        (401, console_token, "actions/blank", {}),
        (200, console_token, "actions/blank", {"Origin": address}),
        (403, gm.token, "actions/blank", {"Host": "other.example"}),
        (404, gm.token, "actions/blank?table=other", {}),
        (404, gm.token, "actions/explode", {}),
    ]:
        assert (await post(token, route, **headers))[0] == expected_status, (route, headers)
    assert (await post(gm.token, "actions/blank", method="GET"))[0] == 405
    assert (await post(gm.token, "commands", {"type": "get-tables", "id": "a"}))[0] == 403
    hello = {"type": "hello", "protocol": PROTOCOL, "token": gm.token}
    assert (await post(gm.token, "commands", hello))[0] == 403
    _, reply = await post(await harness.create_token("world"), "commands", {"type": "seen", "id": "a"})
    assert reply["code"] == "not-writer"


async def test_size_and_rate_limits(gm, post, control_token, monkeypatch):
    body = b'{"type": "blank", "id": "a"}'
    assert (await post(gm.token, "commands", body.ljust(MAX_MESSAGE_BYTES)))[0] == 200
    for route in ("commands", "actions/blank"):
        status, reply = await post(gm.token, route, body.ljust(MAX_MESSAGE_BYTES + 1))
        assert (status, reply["code"]) == (413, "too-large")

    monkeypatch.setattr(dispatch, "time", SimpleNamespace(monotonic=lambda: 1))
    for token, status in (("wrong", 401), (control_token, 404)):
        assert [(await post(token, "actions/none"))[0] for _ in range(51)] == [status] * 50 + [429]
    assert (await post(gm.token, "actions/blank"))[0] == 200


async def test_incomplete_body_times_out(gm, post, monkeypatch):
    async def iter_chunks():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(command_routes, "BODY_TIMEOUT_SECONDS", 0.01)
    assert (await post(gm.token, "commands", iter_chunks()))[1]["code"] == "malformed"


@pytest.mark.parametrize("fails", [False, True])
async def test_reply_and_its_retry_wait_for_the_commit(harness, post, monkeypatch, fails):
    token, write_commit, may_write = await harness.create_token(), journal.write_commit, threading.Event()

    def write_when_released(*arguments):
        may_write.wait(10)
        if fails:
            raise sqlite3.OperationalError("disk I/O error")
        write_commit(*arguments)

    monkeypatch.setattr(journal, "write_commit", write_when_released)
    requests = [asyncio.create_task(post(token, "commands", {"type": "mark", "id": "a"})) for _ in range(2)]
    completed, _ = await asyncio.wait(requests, timeout=0.2)
    may_write.set()
    assert not completed
    assert [status for status, _ in await asyncio.gather(*requests)] == [503 if fails else 200] * 2


async def test_mutated_requests_never_cause_a_server_error(gm, post):
    random, shot = Random(1), await deal_damage(gm, build_ogre_sheet(), 5, None)
    templates = [
        {"type": "run-action", "id": "a", "action": "undo-last"},
        {"type": "amend", "id": "b", "incident": shot.id, "revision": shot.revision, "damage": 3},
        {"type": "configure-stream", "id": "c", "delay": 1},
        {"type": "get-history", "id": "d", "creature": "ogre"},
    ]
    values = [None, True, -1, 2**70, 1e308, "", "\n", "\ud800", "\0", "x" * 3000, [], {}, [[["mark"]]]]
    fragments = [b"", b"\xff", b"\xef\xbb\xbf", b"[" * 20_000, b'"', b"\0", b"}"]
    for index in range(200):
        message = dict(random.choice(templates), id=str(index))
        if index % 2:
            message[random.choice([*message, "token"])] = random.choice(values)
        body = bytearray(json.dumps(message).encode())
        if not index % 2:
            position = random.randrange(len(body))
            body[position : position + random.randrange(3)] = random.choice(fragments)
        name = "".join(random.choices(["mark", "%00", "%ff", "-", "%2F", "ü", "x" * 500], k=2))
        route = f"actions/{name}?table={name}"[: random.choice([30, 3000])] if index % 5 == 0 else "commands"
        headers = {"Content-Encoding": "identity", "Content-Type": random.choice(["a/b; charset=x", ";"])}
        status, reply = await post(gm.token, route, bytes(body), **headers)
        assert status < 500, (route, body)
        assert (reply["type"] == "error") == (status != 200)

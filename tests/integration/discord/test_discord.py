"""Publishing the log to Discord. Every request goes to a fake on loopback."""

import asyncio
import json
import re

import pytest
from aiohttp import web

from called_shots_bridge.client import ProtocolError
from called_shots_bridge.discord import webhook
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.webhooks import FILE_NAME
from tests.fakes.discord import (
    TOKEN,
    FakeDiscord,
    abort_connection,
    build_error_fault,
    build_rate_limit_fault,
    drop_response,
)
from tests.support.assertions import wait_until
from tests.support.clients import build_sheet, send_request
from tests.support.server_fixtures import serve_in_process
from tests.support.shots import deal_damage, send_miss

RETRACTED_TEXT = "The GM has taken this back."


@pytest.fixture
def discord_origin(discord):
    return discord.origin


@pytest.fixture
async def webhook_gm(gm, discord):
    """A GM client whose table has a webhook."""
    await gm.send_command(c.SetDiscord, discord.get_webhook_url())
    return gm


def build_miss_lines(*names):
    return [f"Hero misses {name}." for name in names]


async def wait_for_status(gm, **expected):
    """Poll the Discord status until its fields equal `expected`, and return it."""

    async def get_matching_status():
        status = (await gm.send_command(c.GetDiscord)).status
        return all(getattr(status, name) == value for name, value in expected.items()) and status

    return await wait_until(get_matching_status)


async def wait_until_posted(gm):
    return await wait_for_status(gm, state="posting", waiting=0)


async def send_batched_misses(gm, discord, *names):
    """Miss each of `names` during an outage, so that the lines are batched, and return the incidents."""
    discord.outage = build_error_fault(503)
    shots = [await send_miss(gm, name) for name in names]
    await wait_for_status(gm, state="retrying")
    request_count = len(discord.requests)
    await wait_until(
        lambda: len(discord.requests) > request_count
    )  # an attempt in flight may lack later lines
    discord.outage = None
    await wait_until_posted(gm)
    return shots


async def test_webhook_is_set_tested_and_removed(gm, discord):
    await send_miss(gm, "Before")
    assert (await gm.send_command(c.GetDiscord)).status.state == "off"
    with pytest.raises(ProtocolError, match="no Discord webhook"):
        await gm.send_command(c.TryDiscord)
    assert (await gm.send_command(c.SetDiscord, discord.get_webhook_url())).status.address.endswith(
        "/…1001/••••••"
    )
    await gm.send_command(c.TryDiscord)
    await wait_for_status(gm, test="posted")
    await gm.start_turn(1, 0)
    await send_miss(gm, "During")
    await wait_until_posted(gm)
    assert (await gm.send_command(c.RemoveDiscord)).status.state == "off"
    await send_miss(gm, "After")
    await gm.send_command(c.SetDiscord, discord.get_webhook_url())
    await send_miss(gm, "Again")
    await wait_until_posted(gm)
    assert discord.get_lines()[0].startswith("Called Shots is connected.")
    assert discord.get_lines()[1] == "**The fight begins.**"
    assert [line for line in discord.get_lines() if "Hero" in line] == build_miss_lines("During", "Again")


async def test_webhook_requires_the_gm_role_and_the_configured_origin(harness, gm, discord):
    viewer = await harness.connect_viewer(gm)
    for query in [
        (c.GetDiscord,),
        (c.SetDiscord, discord.get_webhook_url()),
        (c.TryDiscord,),
        (c.RemoveDiscord,),
    ]:
        with pytest.raises(ProtocolError, match="read-only"):
            await viewer.send_command(*query)
    async with FakeDiscord().serve() as other_discord:
        with pytest.raises(ProtocolError, match="not the address of a Discord webhook") as error_info:
            await gm.send_command(c.SetDiscord, other_discord.get_webhook_url())
    assert TOKEN not in str(error_info.value)
    assert not (harness.server.data_directory / FILE_NAME).exists()


async def test_default_origin_rejects_a_loopback_url(tmp_path, discord):
    async with serve_in_process(tmp_path) as harness:
        gm = await harness.connect_gm()
        with pytest.raises(ProtocolError, match="not the address"):
            await gm.send_command(c.SetDiscord, discord.get_webhook_url())


async def test_override_edits_only_its_line_of_the_message(webhook_gm, discord):
    _, shot, _ = await send_batched_misses(webhook_gm, discord, "A", "B", "C")
    await webhook_gm.send_override(c.Undo, shot)
    await wait_until_posted(webhook_gm)
    assert discord.get_lines() == [*build_miss_lines("A"), RETRACTED_TEXT, *build_miss_lines("C")]
    await webhook_gm.send_override(c.Redo, shot)
    await webhook_gm.send_override(c.Amend, shot, hit=True, reason="Hush")
    await wait_until_posted(webhook_gm)
    [message] = discord.messages.values()
    assert re.fullmatch(r"Hero misses A.\nHero hits B for \d+.*\nHero misses C.", message["content"])


async def test_override_of_an_unposted_line_is_posted_as_a_correction(gm, discord):
    amended, undone = await send_miss(gm, "A"), await send_miss(gm, "B")
    await gm.send_command(c.SetDiscord, discord.get_webhook_url())
    await gm.send_override(c.Undo, undone)
    await gm.send_override(c.Amend, amended, hit=True)
    await wait_until_posted(gm)
    [line] = discord.get_lines()
    assert line.startswith("Correction: Hero hits A")


async def test_replay_edits_later_knockdowns_once_per_message_and_posts_nothing(gm, discord):
    async def report_change(hp, previous_hp):
        sheet, change = build_sheet("hero", player=True, hp=hp, max_hp=20), hp - previous_hp
        cause = c.HpCause(damage=max(0, -change), healing=max(0, change))
        await gm.send_command(c.HpChanged, sheet, change, previous_hp, cause=cause)

    shot = await deal_damage(gm, build_sheet("hero", player=True, hp=20), 12, None)
    await report_change(7, 8)
    await gm.send_command(c.SetDiscord, discord.get_webhook_url())
    discord.outage = build_error_fault(503)
    for hp, previous_hp in ((0, 7), (3, 0), (0, 3)):
        await report_change(hp, previous_hp)
    await send_batched_misses(gm, discord, "A")
    request_count = len(discord.requests)
    await gm.send_override(c.Undo, shot)
    await wait_until_posted(gm)
    expected = ["Hero takes 7 damage.", "Hero regains 3 HP.", "Hero takes 3 damage.", "Hero misses A."]
    assert (discord.get_lines(), len(discord.requests) - request_count) == (expected, 1)


async def test_deleted_message_is_not_reposted(webhook_gm, discord):
    shot = await send_miss(webhook_gm, "A")
    await wait_until_posted(webhook_gm)
    discord.messages.clear()
    await webhook_gm.send_override(c.Amend, shot, hit=True)
    await send_miss(webhook_gm, "B")
    await wait_until_posted(webhook_gm)
    assert discord.get_lines() == build_miss_lines("B")


async def test_only_published_lines_are_posted(webhook_gm, discord):
    await webhook_gm.send_command(c.ConfigureStream, delay=3600)
    await webhook_gm.send_shot(build_sheet("Vampire Lord", "Old Beggar"), None, attack=1)
    await webhook_gm.send_shot(build_sheet("Lurker", hidden=True), None, attack=1)
    await webhook_gm.send_override(c.Undo, await send_miss(webhook_gm, "Mistake"))
    await webhook_gm.send_command(c.TryDiscord)
    await wait_for_status(webhook_gm, test="posted", waiting=0)
    assert len(discord.requests) == 1
    await webhook_gm.send_command(c.ConfigureStream, delay=0)
    await wait_until_posted(webhook_gm)
    assert discord.get_lines()[1:] == build_miss_lines("Old Beggar")


async def test_names_cause_no_mentions_or_embeds_in_posts_and_edits(webhook_gm, discord):
    shot = await send_miss(webhook_gm, "@everyone <@1> <@&2> [a](https://example.com)\n# b")
    for _ in ("post", "edit"):
        await wait_until_posted(webhook_gm)
        [message] = discord.messages.values()
        assert (message["mentions"], message["flags"]) == ([], 4)
        assert r"\@everyone \<\@1\> \<\@&2\> \[a\](https\:\/\/example\.com) \# b" in message["content"]
        await webhook_gm.send_override(c.Amend, shot, hit=True)


async def test_backlog_is_batched_within_the_size_limit(webhook_gm, discord):
    names = [*map(str, range(25)), *(f"{n}{'🐉' * 190}" for n in range(6))]
    await send_batched_misses(webhook_gm, discord, *names)
    assert discord.get_lines() == build_miss_lines(*names)
    assert len(discord.messages) <= 6


async def test_no_request_is_sent_while_the_rate_limit_bucket_is_empty(webhook_gm, discord):
    discord.rate_limit, discord.rate_window_seconds = 1, 0.1
    for name in "ABCD":
        await send_miss(webhook_gm, name)
        await wait_until_posted(webhook_gm)
    assert (discord.get_lines(), discord.rate_limited_count) == (build_miss_lines(*"ABCD"), 0)


@pytest.mark.parametrize("html", [False, True])
async def test_retry_after_is_respected_even_for_a_test_message(webhook_gm, discord, html):
    discord.faults.append(build_rate_limit_fault(0.2, html=html))
    await send_miss(webhook_gm, "A")
    await wait_until(lambda: discord.requests)
    await webhook_gm.send_command(c.TryDiscord)
    await wait_for_status(webhook_gm, test="posted", waiting=0)
    assert discord.requests[1][0] - discord.requests[0][0] >= 0.2
    assert build_miss_lines("A")[0] in discord.get_lines()


@pytest.mark.parametrize("is_global", [False, True])
async def test_only_a_global_rate_limit_delays_other_tables(harness, webhook_gm, discord, is_global):
    async def is_response_handled():
        status = await wait_for_status(webhook_gm)
        return status.state == "retrying" or not status.waiting

    other = await harness.connect_foundry()
    await other.send_command(c.SetDiscord, discord.get_webhook_url("1002"))
    discord.faults.append(build_rate_limit_fault(0.3 if is_global else 3600, is_global=is_global))
    await send_miss(webhook_gm, "A")
    await wait_until(lambda: discord.requests)
    await wait_until(is_response_handled)
    await send_miss(other, "B")
    await wait_until_posted(other)
    assert discord.get_lines("1002") == build_miss_lines("B")
    assert not is_global or discord.requests[1][0] - discord.requests[0][0] >= 0.3


async def test_outage_loses_no_line_and_skips_lines_undone_meanwhile(webhook_gm, discord):
    discord.faults.extend(
        [abort_connection, build_error_fault(500), build_error_fault(408), build_error_fault(400, 30046)]
    )
    discord.outage = build_error_fault(502)
    shots = [await send_miss(webhook_gm, name) for name in "ABC"]
    await webhook_gm.send_override(c.Undo, shots[0])
    await wait_for_status(webhook_gm, problem="Discord is having trouble (HTTP 502).", waiting=4)
    request_count = len(discord.requests)
    await wait_until(lambda: len(discord.requests) > request_count)
    discord.outage = None
    await wait_until_posted(webhook_gm)
    assert discord.get_lines() == build_miss_lines("B", "C")


async def test_commands_are_served_while_a_request_hangs(webhook_gm, discord):
    discord.faults.append(lambda *_: asyncio.Future())
    await send_miss(webhook_gm, "A")
    await wait_until(lambda: discord.requests)
    await send_miss(webhook_gm, "B")
    assert (await wait_for_status(webhook_gm)).waiting == 2
    assert (await webhook_gm.send_command(c.RemoveDiscord)).status.state == "off"


async def test_timed_out_request_is_retried(webhook_gm, discord, monkeypatch):
    monkeypatch.setattr(webhook, "REQUEST_TIMEOUT_SECONDS", 0.2)
    discord.faults.append(lambda *_: asyncio.Future())
    await send_miss(webhook_gm, "A")
    await wait_until_posted(webhook_gm)
    assert set(discord.get_lines()) == set(build_miss_lines("A"))


async def test_lost_response_duplicates_a_post_and_only_the_duplicate_is_edited(webhook_gm, discord):
    discord.faults.append(drop_response)
    shot = await send_miss(webhook_gm, "A")
    await wait_until_posted(webhook_gm)
    discord.faults.append(drop_response)
    await webhook_gm.send_override(c.Undo, shot)
    await wait_until_posted(webhook_gm)
    assert discord.get_lines() == [*build_miss_lines("A"), RETRACTED_TEXT]


@pytest.mark.parametrize(
    "fault",
    [
        build_error_fault(404, 10015),
        build_error_fault(404),
        build_error_fault(401, 50027),
        build_error_fault(403),
    ],
)
async def test_invalid_webhook_stops_notifies_the_gm_and_keeps_its_backlog(webhook_gm, discord, fault):
    discord.faults.append(fault)
    await send_miss(webhook_gm, "A")
    notice = (await webhook_gm.read_lines(2))[1]
    assert (notice.kind, notice.details) == (
        "notice",
        ((await wait_for_status(webhook_gm, state="stopped")).problem,),
    )
    await send_miss(webhook_gm, "B")
    await webhook_gm.send_command(c.SetDiscord, discord.get_webhook_url("1002"))
    await wait_until_posted(webhook_gm)
    assert (discord.get_lines("1002"), len(discord.requests)) == (build_miss_lines("A", "B"), 2)


async def test_new_webhook_does_not_edit_messages_of_the_previous_one(webhook_gm, discord):
    shot = await send_miss(webhook_gm, "A")
    await wait_until_posted(webhook_gm)
    await webhook_gm.send_command(c.SetDiscord, discord.get_webhook_url("1002"))
    await webhook_gm.send_override(c.Amend, shot, hit=True)
    await wait_until_posted(webhook_gm)
    assert discord.get_lines("1002")[0].startswith("Correction: ")


async def test_redirect_is_not_followed(webhook_gm, discord):
    async def redirect(*_):
        return web.Response(status=307, headers={"Location": f"{discord.origin}/elsewhere"})

    discord.faults.append(redirect)
    await send_miss(webhook_gm, "A")
    assert "HTTP 307" in (await wait_for_status(webhook_gm, state="stopped")).problem
    assert len(discord.requests) == 1


async def test_line_blocked_by_automod_is_replaced_by_a_notice(webhook_gm, discord):
    discord.banned_word = "Rude"
    await send_batched_misses(webhook_gm, discord, "A", "Rude", "C")
    assert discord.get_lines() == [
        *build_miss_lines("A"),
        "*Discord's filter blocked a line here.*",
        *build_miss_lines("C"),
    ]
    discord.banned_word = "e"
    await send_miss(webhook_gm, "D")
    await wait_for_status(webhook_gm, state="stopped", waiting=1)


async def test_forum_channel_requires_a_thread_id(webhook_gm, discord):
    discord.is_forum = True
    shot = await send_miss(webhook_gm, "A")
    assert "thread_id" in (await wait_for_status(webhook_gm, state="stopped")).problem
    await webhook_gm.send_command(c.SetDiscord, f"{discord.get_webhook_url()}?thread_id=77")
    await wait_until_posted(webhook_gm)
    await webhook_gm.send_override(c.Undo, shot)
    await wait_until_posted(webhook_gm)
    assert [(message["channel_id"], message["content"]) for message in discord.messages.values()] == [
        ("77", RETRACTED_TEXT)
    ]


async def test_posting_resumes_after_a_kill_with_no_clients(subprocess_harness, discord):
    token = await subprocess_harness.create_token()
    gm = await subprocess_harness.connect_client(token)
    await gm.send_command(c.SetDiscord, discord.get_webhook_url())
    first = await send_miss(gm, "A")
    await wait_until_posted(gm)
    discord.outage = build_error_fault(503)
    await send_miss(gm, "B")
    await gm.send_override(c.Undo, first)
    await gm.send_command(c.ConfigureStream, delay=0.5)
    await send_miss(gm, "C")
    await subprocess_harness.exit_stack.aclose()
    subprocess_harness.server.kill()
    await asyncio.to_thread(subprocess_harness.server.start)
    discord.outage = None
    await wait_until(lambda: discord.get_lines() == [RETRACTED_TEXT, *build_miss_lines("B", "C")])


async def test_stopped_state_survives_a_restart_and_the_token_is_only_in_the_webhook_database(
    subprocess_harness, discord
):
    gm, frames = await subprocess_harness.connect_gm(), []
    viewer = await subprocess_harness.connect_viewer(gm)
    async with subprocess_harness.open_socket(gm.token) as socket:
        frames.append(
            await send_request(
                socket, {"type": "set-discord", "id": "1", "address": discord.get_webhook_url()}
            )
        )
        frames.append(
            await send_request(socket, {"type": "set-discord", "address": discord.get_webhook_url() * 9})
        )
        discord.faults.extend([abort_connection, build_error_fault(404, 10015)])
        await send_miss(gm, "A")
        while frames[-1].get("discord", {}).get("state") != "stopped":
            frames.append(json.loads(await socket.recv()))
    await asyncio.to_thread(subprocess_harness.server.restart)
    await wait_for_status(gm, state="stopped", waiting=1)
    assert len(discord.requests) == 2
    await gm.send_command(c.TryDiscord)
    await wait_until_posted(gm)

    log = subprocess_harness.server.log_path.read_text()
    assert "discord has stopped" in log
    assert TOKEN not in log + repr(frames) + repr(await viewer.read_lines(1))
    files_with_token = [
        path.name
        for path in subprocess_harness.server.data_directory.glob("*.*")
        if TOKEN.encode() in path.read_bytes()
    ]
    assert files_with_token
    assert all(name.startswith(FILE_NAME) for name in files_with_token)


async def test_recording_mark_is_not_posted(webhook_gm, discord):
    mark = (await webhook_gm.send_command(c.Mark)).update.marks[0]
    await wait_until_posted(webhook_gm)
    await webhook_gm.send_command(c.RemoveMark, mark.id)
    await send_miss(webhook_gm, "A")
    await wait_until_posted(webhook_gm)
    assert discord.get_lines() == build_miss_lines("A")


async def test_override_in_an_archived_thread_is_posted_and_then_edited(gm, discord):
    await gm.send_command(c.SetDiscord, f"{discord.get_webhook_url()}?thread_id=77")
    amended, undone = await send_batched_misses(gm, discord, "A", "B")
    for command, shot, fields in [(c.Amend, amended, {"hit": True}), (c.Undo, undone, {})]:
        discord.archived_thread_ids.add("77")
        await gm.send_override(command, shot, **fields)
        await wait_until_posted(gm)
    amended_text, *other_lines = discord.get_lines()
    assert amended_text.startswith("Hero hits A")
    assert other_lines == [
        RETRACTED_TEXT,
        f"Correction: {amended_text}",
        "Correction: The GM has taken back an earlier line.",
    ]


async def test_locked_thread_stops_posting_until_it_is_unlocked(gm, discord):
    await gm.send_command(c.SetDiscord, f"{discord.get_webhook_url()}?thread_id=77")
    [shot] = await send_batched_misses(gm, discord, "A")
    discord.archived_thread_ids.add("77")
    discord.locked_thread_ids.add("77")
    await gm.send_override(c.Undo, shot)
    assert "thread is locked" in (await wait_for_status(gm, state="stopped")).problem
    discord.locked_thread_ids.clear()
    await gm.send_command(c.TryDiscord)
    await wait_until_posted(gm)
    assert discord.get_lines()[0] == RETRACTED_TEXT

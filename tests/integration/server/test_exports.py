"""`called-shots log` and `tail`, and the log over HTTP."""

import asyncio
import csv
import io
import json
import subprocess
import sys
import tracemalloc
from contextlib import closing
from functools import partial
from random import Random

import aiohttp
import pytest
from markdown_it import MarkdownIt

from called_shots import RulesError
from called_shots_bridge.errors import UserError
from called_shots_bridge.export import jobs
from called_shots_bridge.export.formats import FORMATS
from called_shots_bridge.export.log_index import NIGHT_GAP_SECONDS
from called_shots_bridge.export.log_reader import LogReader
from called_shots_bridge.export.recap import build_recap
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore
from tests.support.assertions import TIMEOUT_SECONDS
from tests.support.clients import TURN_ORDER, build_ogre_sheet, build_sheet
from tests.support.publishing_table import HURT_LEG_TEXT, PublishingTable
from tests.support.server_process import COMMAND, run_command
from tests.support.shots import CUT_ARTERY_FACES, HURT_LEG_FACES

UNSAFE_NAMES = [
    "<img src=x onerror=alert(1)> &lt;",
    "**bold** _it_ `code` [link](http://a.test) ![i](x) ~~gone~~ | # \\",
    "http://a.test www.a.test me@a.test @everyone",
    '=HYPERLINK("http://a.test","x")',
    " +1+1",
    "-1+1",
    "@SUM(A1)",
    "one\ntwo\r\n# three\u2028four\x85\x1b[2J\u202e",
    "1. first",
    'Großer "Ork", d\'Été',
]


def export_log(table, format, audience="public", **selection):
    log_reader = LogReader(table.database, AuthStore(table.database).get_table(table.id), audience)
    return "".join(FORMATS[format].render(log_reader, log_reader.select_span(**selection)))


def export_texts(table, audience="public", **selection):
    return [
        json.loads(line)["text"] for line in export_log(table, "jsonl", audience, **selection).splitlines()
    ]


def test_export_has_the_current_version_of_each_incident_once():
    table = PublishingTable()
    amended, undone = table.send_shot(), table.send_shot(part="head")
    table.send_shot(part="hand", private=True)
    table.send_override(c.Amend, amended, damage=3, reason="Cover")
    table.send_override(c.Undo, undone)
    assert export_texts(table) == [HURT_LEG_TEXT.replace("9", "3")]
    gm_export = export_log(table, "text", "gm")
    assert all(text in gm_export for text in ("Amended by GM: Cover", "Undone: Ogre hits", "hand"))
    assert len(export_texts(table, "gm")) == 3


def test_lines_that_became_due_while_the_server_was_stopped_are_exported():
    table = PublishingTable()
    shot = table.send_shot()
    table.send_command(c.ConfigureStream, delay=3600)
    table.send_override(c.Amend, shot, damage=3)
    table.send_command(c.Mark)
    assert export_texts(table) == [HURT_LEG_TEXT.replace("9", "3"), "The recording starts."]
    assert table.public_texts == [HURT_LEG_TEXT]


def test_overdue_lines_are_exported_under_house_rules(tmp_path):
    (tmp_path / "gritty.toml").write_text('extends = "hit-locations"')
    table = PublishingTable(delay=3600)
    table.processor.rulebooks = RulebookRegistry(tmp_path, RulebookVersionStore(table.database))
    table.processor.rulebooks.reload_if_changed()
    table.send_command(c.Configure, rules="gritty")
    table.send_shot()
    assert export_texts(table) == [HURT_LEG_TEXT]


def test_line_published_while_the_reader_opens_is_exported_once(tmp_path, monkeypatch):
    with closing(connect(tmp_path, create=True)) as database, closing(connect(tmp_path)) as reader:
        table, last_line = PublishingTable(database, delay=30), Journal.get_last_line_number
        table.send_shot()

        def publish_then_get_last_line(journal, audience):
            table.advance_clock(30)
            return last_line(journal, audience)

        monkeypatch.setattr(Journal, "get_last_line_number", publish_then_get_last_line)
        log_reader = LogReader(reader, AuthStore(reader).get_table(table.id), "public")
        assert (
            [line.text for line in log_reader.iter_lines(log_reader.select_span())]
            == table.public_texts
            == [HURT_LEG_TEXT]
        )


@pytest.mark.parametrize("audience", ["public", "gm"])
def test_cached_log_index_equals_a_rebuilt_one(audience):
    table, index_cache, random = PublishingTable(delay=5), {}, Random(1)
    table_info = AuthStore(table.database).get_table(table.id)
    steps = [
        lambda: table.send_command(c.Turn, "fight", table.command_count, TURN_ORDER, 0),
        lambda: table.send_command(c.EndCombat, "fight"),
        lambda: table.send_command(c.Mark),
        lambda: table.send_override(c.Undo, table.send_shot(part=None)),
        lambda: table.advance_clock(random.choice([10, NIGHT_GAP_SECONDS + 1])),
    ]
    for step in random.choices(steps, k=100):
        step()
        cached, fresh = (
            LogReader(table.database, table_info, audience, cache).get_index() for cache in (index_cache, {})
        )
        assert cached == fresh
    assert min(map(len, (cached.nights, cached.fights, cached.marks))) > 3


def test_export_filters_by_night_and_by_fight():
    table = PublishingTable()
    for fight, gap in enumerate([0, 60, NIGHT_GAP_SECONDS + 60]):
        table.advance_clock(gap)
        table.send_command(c.Turn, str(fight), 1, TURN_ORDER, 0)
        table.send_shot(build_sheet(f"foe-{fight}"), None, {"attack": (1,)})
        table.send_command(c.EndCombat, str(fight))
    assert export_texts(table, fight="2") == ["The fight begins.", "Ogre misses Foe-1.", "The fight is over."]
    assert (
        export_texts(table, night="last")
        == export_texts(table, fight="last")
        == export_texts(table, fight="3")
    )
    assert len(export_texts(table, night="1")) == 6
    with pytest.raises(UserError, match="no fight '4' among the 3"):
        export_texts(table, fight="4")


def test_chapters_are_timed_from_the_mark_and_omit_undone_shots():
    table = PublishingTable()
    table.send_shot("ogre", "neck", CUT_ARTERY_FACES, "hero")
    table.send_command(c.Mark)
    table.advance_clock(63)
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 2)
    table.send_shot("ogre", "neck", CUT_ARTERY_FACES, "hero")  # within the minimum chapter length
    table.advance_clock(600)
    table.send_override(c.Undo, table.send_shot("ogre", "neck", CUT_ARTERY_FACES, "hero"))
    table.advance_clock(3000)
    table.send_shot(build_sheet("rat", hp=1), None)
    assert export_log(table, "chapters").splitlines() == [
        "0:00 Start",
        "1:05 The fight begins.",
        "1:01:11 Ogre hits Rat for 9. Rat goes down!",
    ]


def test_recap_reflects_overrides():
    table = PublishingTable()
    table.send_override(c.Amend, table.send_shot(), damage=3)
    table.send_override(c.Undo, table.send_shot("ogre", "neck", CUT_ARTERY_FACES, "hero"))
    for audience in ("public", "gm"):
        log_reader = LogReader(table.database, AuthStore(table.database).get_table(table.id), audience)
        summary = build_recap(log_reader.iter_lines(log_reader.select_span()))
        assert summary.totals == {"attacks": 1, "called": 1, "criticals": 0, "wounds": 1, "downs": 0}
        assert (summary.dealt, summary.taken, summary.parts) == ([("Ogre", 3)], [("Hero", 3)], [("leg", 1)])
        assert [injury.wound.name for injury in summary.injuries] == ["Hurt leg"]


@pytest.mark.parametrize("audience", ["public", "gm"])
@pytest.mark.parametrize("name", UNSAFE_NAMES)
def test_unsafe_name_is_escaped_in_every_format(name, audience):
    table, plain_table = PublishingTable(), PublishingTable()
    for variant, label in ((table, name), (plain_table, "Foe")):
        variant.send_command(c.Mark)
        variant.advance_clock(60)
        shot = variant.send_shot(build_sheet("a", label, hp=1), attacker=build_sheet("b", label))
        variant.send_override(c.Amend, shot, damage=3, by=label, reason=label)
        variant.advance_clock(60)
        variant.send_shot()  # the third chapter
    for format_name in FORMATS:
        rows = export_log(table, format_name, audience).removeprefix("\ufeff").splitlines()
        assert len(rows) == len(export_log(plain_table, format_name, audience).splitlines())
        assert format_name == "jsonl" or all(row.isprintable() for row in rows)
    assert export_texts(table, audience)[1].startswith(name)

    def parse_markdown_structure(variant):
        blocks = (
            MarkdownIt("commonmark").enable("strikethrough").parse(export_log(variant, "markdown", audience))
        )
        return [(block.type, [child.type for child in block.children or ()]) for block in blocks]

    assert parse_markdown_structure(table) == parse_markdown_structure(plain_table)
    cells = [cell for row in csv.reader(io.StringIO(export_log(table, "csv", audience))) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_export_memory_is_independent_of_log_length():
    table, peaks = PublishingTable(), []
    table.send_shot()
    duplicate_lines_sql = (
        "INSERT INTO lines SELECT table_id, audience, n + ?, at, kind, incident, correction, body FROM lines"
    )
    for doubling in range(13):
        table.database.execute(duplicate_lines_sql, (2**doubling,))
        if doubling in (9, 12):
            log_reader = LogReader(table.database, AuthStore(table.database).get_table(table.id), "public")
            tracemalloc.start()
            assert sum(
                1 for _ in FORMATS["jsonl"].render(log_reader, log_reader.select_span(night="1"))
            ) == 2 ** (doubling + 1)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_log_command_neither_needs_nor_imports_the_server(tmp_path):
    with closing(connect(tmp_path, create=True)) as database:
        table = PublishingTable(connection=database)
        table.send_shot()
    probe_code = "import atexit, sys; atexit.register(lambda: print('aiohttp' in sys.modules)); "
    command = [sys.executable, "-c", probe_code + COMMAND[-1], "log", "--data", tmp_path]
    assert subprocess.check_output(command, encoding="utf-8").endswith(f"{HURT_LEG_TEXT}\nFalse\n")
    result = run_command("log", "--data", tmp_path, "--night", "9")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)


@pytest.fixture
async def fetch_api(harness):
    """Yield a function that GETs an API route, and returns the body, or the status of an error."""
    async with aiohttp.ClientSession(harness.server.address) as http:

        async def fetch_api(token, route, origin=None, **query):
            headers = {"Authorization": f"Bearer {token}"} | ({"Origin": origin} if origin else {})
            response = await http.get(f"/api/{route}", params=query, headers=headers)
            return await response.text() if response.ok else response.status

        yield fetch_api


async def test_lines_route_pages_in_both_directions(harness, gm, fetch_api):
    token = (await gm.send_command(c.GetViewerLink)).token
    for _ in range(7):
        await gm.send_command(c.Mark)

    async def get_line_numbers(**query):
        return [line["n"] for line in json.loads(await fetch_api(token, "lines", limit=3, **query))["lines"]]

    assert [await get_line_numbers(), await get_line_numbers(before=5), await get_line_numbers(before=2)] == [
        [5, 6, 7],
        [2, 3, 4],
        [1],
    ]
    assert [
        await get_line_numbers(after=0),
        await get_line_numbers(after=6),
        await get_line_numbers(after=99),
    ] == [[1, 2, 3], [7], []]


@pytest.mark.parametrize("route", ["lines", "export", "recap", "spans"])
async def test_every_route_checks_the_token_and_respects_the_delay(harness, gm, fetch_api, route):
    token = (await gm.send_command(c.GetViewerLink)).token
    await gm.send_command(c.ConfigureStream, delay=3600)
    before = await fetch_api(token, route)
    await gm.send_shot(build_ogre_sheet(), "leg", **HURT_LEG_FACES)
    assert await fetch_api(token, route) == await fetch_api(gm.token, route) == before
    assert await fetch_api(gm.token, route, audience="gm") != before
    assert await fetch_api(token, route, audience="gm") == 403
    assert await fetch_api(gm.token, route, "http://localhost:1") == await fetch_api("wrong", route) == 401
    assert await fetch_api(token, route, limit=0) == await fetch_api(token, route, night="x" * 999) == 400
    await gm.send_command(c.ConfigureStream, delay=0)
    assert await fetch_api(token, route) != before
    await gm.send_command(c.Revoke, (await gm.send_command(c.GetDevices)).devices[-1].id)
    assert await fetch_api(token, route) == 401


@pytest.mark.parametrize("by_link", [False, True])
async def test_tail_prints_recent_lines_and_then_follows(harness, gm, by_link):
    await gm.send_command(c.Mark)
    link = f"{harness.server.address}/{(await gm.send_command(c.GetViewerLink)).path}"
    arguments = [link] if by_link else ["--data", harness.server.data_directory]
    tail = await asyncio.create_subprocess_exec(*COMMAND, "tail", *arguments, stdout=subprocess.PIPE)
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            assert b"The recording starts." in await tail.stdout.readline()
            await gm.send_shot(build_ogre_sheet(), None, attack=1)
            assert b"Hero misses Ogre." in await tail.stdout.readline()
    finally:
        tail.kill()
        await tail.communicate()


async def test_command_line_and_http_give_the_same_csv_bytes(harness, gm, tmp_path):
    await gm.send_shot(build_ogre_sheet(label="Großer Ork d'Été"), None, attack=1)
    arguments = ["log", "--data", harness.server.data_directory, "--format=csv", "--timezone=Asia/Tokyo"]
    printed = await asyncio.to_thread(subprocess.check_output, [*COMMAND, *arguments])
    await asyncio.to_thread(run_command, *arguments, "--output", tmp_path / "log.csv")
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {gm.token}"}) as http:
        response = await http.get(f"{harness.server.address}/api/export?format=csv&timezone=Asia/Tokyo")
        assert printed == await response.read() == (tmp_path / "log.csv").read_bytes()
    assert printed.startswith(b"\xef\xbb\xbfn,time,")
    assert all(text in printed.decode() for text in ("+09:00", "Großer Ork d'Été"))


def test_export_job_reports_a_file_that_cannot_be_written(tmp_path):
    with closing(connect(tmp_path, create=True)) as database:
        table_info = AuthStore(database).get_table(PublishingTable(database).id)
    write = partial(jobs.write_export, "text", tmp_path / "missing" / "export")
    with pytest.raises(RulesError, match="cannot be read or exported"):
        jobs.LogJob(tmp_path, table_info, "public", 0, None, None, None, write)(None)

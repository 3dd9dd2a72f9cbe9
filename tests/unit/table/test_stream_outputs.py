"""Video chapters, recording marks, game nights, time zones, the recap's leaders and the party strip."""

import pytest

from called_shots_bridge.application.party_view import MAX_MEMBERS
from called_shots_bridge.application.publication import build_stage
from called_shots_bridge.cli.tail import TextPrinter
from called_shots_bridge.errors import UserError
from called_shots_bridge.export import chapters
from called_shots_bridge.export.formats import FORMATS
from called_shots_bridge.export.log_reader import LogReader
from called_shots_bridge.export.recap import build_recap
from called_shots_bridge.i18n import get_localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.stream import MAX_MARKS
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.views.gm.table import build_state_frame
from tests.support.clients import TURN_ORDER, build_sheet
from tests.support.publishing_table import HURT_LEG_TEXT, PublishingTable

HOUR = 3600
DAY = 24 * HOUR
both_audiences = pytest.mark.parametrize("audience", ["public", "gm"])


def export_rows(table, format_name, audience="public", timezone="UTC", **selection):
    table_info = AuthStore(table.database).get_table(table.id)
    reader = LogReader(table.database, table_info, audience, timezone=timezone)
    return "".join(FORMATS[format_name].render(reader, reader.select_span(**selection))).splitlines()


def send_miss(table, name, **fields):
    return table.send_shot(build_sheet(name.lower(), name), None, {"attack": (1,)}, **fields)


def play_short_fight(table):
    """Play a fight of about a minute that has no highlight."""
    table.send_command(c.Turn, str(table.command_count), 1, TURN_ORDER, 0)
    for name in ("A", "B"):
        table.advance_clock(18)
        send_miss(table, name)


def list_marks(table):
    return build_state_frame(table.state, writer=False, foundry_online=False).marks


@both_audiences
def test_short_fight_has_three_chapters(audience):
    table = PublishingTable()
    play_short_fight(table)
    expected = ["0:00 Start of the log", "0:20 Ogre misses A.", "0:40 Ogre misses B."]
    assert export_rows(table, "chapters", audience) == expected


@both_audiences
def test_chapters_ignore_the_mark_of_an_earlier_night(audience):
    table = PublishingTable()
    table.send_command(c.Mark)
    table.advance_clock(7 * DAY)
    play_short_fight(table)
    assert [row.split()[0] for row in export_rows(table, "chapters", audience)] == ["0:00", "0:20", "0:40"]


def test_too_few_chapters_are_explained():
    table = PublishingTable()
    for _ in range(2):
        [row] = export_rows(table, "chapters")
        assert row.startswith("There are no chapters. YouTube needs at least 3 that are 10 seconds apart")
        table.send_shot()


def test_chapters_fit_a_video_description():
    table = PublishingTable()
    for index in range(chapters.MAX_CHAPTER_COUNT + 1):
        table.advance_clock(60)
        table.send_shot(build_sheet(f"rat-{index}", "Rat" * 30, hp=1), None)
    rows = export_rows(table, "chapters")
    assert len(rows) == chapters.MAX_CHAPTER_COUNT
    assert len("\n".join(rows)) <= 5000


@both_audiences
@pytest.mark.parametrize("delay", [0, 3600])
def test_removing_a_second_mark_restores_the_chapters(audience, delay):
    table = PublishingTable(delay=delay)
    table.send_command(c.Mark)
    play_short_fight(table)
    expected = export_rows(table, "chapters", audience)
    assert expected[0] == "0:00 Start"
    table.send_command(c.Mark)
    assert "remove it in the console" in export_rows(table, "chapters", audience)[1]
    table.reload()
    first_mark, second_mark = list_marks(table)
    assert table.send_command(c.RemoveMark, second_mark.id).update.marks == (first_mark,)
    assert export_rows(table, "chapters", audience) == expected
    with pytest.raises(ProtocolError, match="None of the last 10 marks"):
        table.send_command(c.RemoveMark, second_mark.id)


def test_stored_marks_are_bounded():
    table = PublishingTable()
    for _ in range(MAX_MARKS + 1):
        table.send_command(c.Mark)
    assert [mark.id for mark in list_marks(table)] == [line.key for line in table.public_lines[1:]]


@pytest.mark.parametrize("gap", [3 * DAY, 5 * HOUR], ids=["a day of its own", "within six hours of both"])
@pytest.mark.parametrize("kind", ["night", "fight"])
def test_secret_event_does_not_change_what_a_number_selects(kind, gap):
    table = PublishingTable()
    for round_number, name in enumerate(("First", "Second"), 1):
        table.send_command(c.Turn, "fight", round_number, TURN_ORDER, 0)
        send_miss(table, name)
        table.advance_clock(gap)
        send_miss(table, "Secret", private=True)
        table.advance_clock(gap)
    for audience in ("public", "gm"):
        for selector, name in [("1", "First"), ("2", "Second"), ("last", "Second")]:
            rows = export_rows(table, "text", audience, **{kind: selector})
            shots = [row[10:] for row in rows if "Ogre misses" in row and "Secret" not in row]
            assert shots == [f"Ogre misses {name}."]
            assert (
                rows[0].split(": ")[-1] == export_rows(table, "text", **{kind: selector})[0].split(": ")[-1]
            )


def test_secret_day_is_listed_only_for_the_gm():
    table = PublishingTable()
    for is_private in (False, True, False):
        send_miss(table, "Foe", private=is_private)
        table.advance_clock(2 * DAY)
    public_titles, gm_titles = (
        [span.title.split(",")[0] for span in table.open_log(audience).list_spans()]
        for audience in ("public", "gm")
    )
    assert public_titles == ["Night 1", "Night 2"]
    assert gm_titles == [*public_titles, "Not in the public log"]
    assert "Ogre misses Foe." in export_rows(table, "text", "gm", night="1970-01-03")[3]


def test_exports_use_and_name_the_requested_time_zone():
    table = PublishingTable()
    table.advance_clock(20 * HOUR)
    send_miss(table, "Foe")
    assert export_rows(table, "text", timezone="Asia/Tokyo", night="1970-01-02") == [
        "Test: Night 1, 1970-01-02",
        "",
        "1970-01-02 (UTC+09:00)",
        "05:00:04  Ogre misses Foe.",
    ]
    assert "## 1970-01-01 (UTC-03:30)" in export_rows(table, "markdown", timezone="America/St_Johns")
    assert "1970-01-02T05:00:04+09:00" in export_rows(table, "csv", timezone="Asia/Tokyo")[1]


@pytest.mark.parametrize("timezone", ["Tokyo", "Asia", "../Tokyo", "zone.tab"])
def test_unknown_time_zone_is_rejected(timezone):
    with pytest.raises(UserError, match="There is no time zone"):
        export_rows(PublishingTable(), "text", timezone=timezone)


@both_audiences
def test_recap_ranks_creatures_that_share_a_name_separately(audience):
    table = PublishingTable()
    goblins = [build_sheet(f"goblin-{index}", "Goblin") for index in range(3)]
    for attacker, target, damage in [
        *zip(goblins, ["ogre"] * 3, (5, 7, 9), strict=True),
        ("hero", "goblin-1", 11),
    ]:
        table.send_override(c.Amend, table.send_shot(target, None, attacker=attacker), damage=damage)
    recap = build_recap(table.export_lines(audience))
    assert recap.dealt == [("Hero", 11), ("Goblin (3)", 9), ("Goblin (2)", 7), ("Goblin (1)", 5)]
    assert recap.taken == [("Ogre", 21), ("Goblin (2)", 11)]


@pytest.mark.parametrize("count", [9, MAX_MEMBERS + 1])
def test_party_lists_the_wounded_first_and_never_drops_them(count):
    table = PublishingTable()
    heroes = [build_sheet(f"hero-{index}", player=True) for index in range(count)]
    for index, hero in enumerate(heroes):
        table.send_shot(hero, *{0: (None,), 1: ("leg",)}.get(index, (None, {"attack": (1,)})))
    assert table.party[:2] == [("Hero-1", "hurt", ["Hurt leg"]), ("Hero-0", "hurt", [])]
    assert len(table.party) == min(count, MAX_MEMBERS)


def test_party_follows_a_change_of_tone_or_language():
    table = PublishingTable()
    table.send_shot()
    for command, fields, expected in [
        (c.ConfigureStream, {"tone": "mild"}, "Injury"),
        (c.Configure, {"language": "de"}, "Verletzung"),
        (c.ConfigureStream, {"tone": "plain"}, "Verletztes Bein"),
    ]:
        stage = table.send_command(command, **fields).stage
        assert [wound.name for wound in stage.party[0].wounds] == [expected]
        assert stage == build_stage(table.state)
    assert stage.language == "de"


@pytest.mark.parametrize(("language", "label"), [("en", "Undone"), ("de", "Zurückgenommen")])
def test_tail_quotes_the_line_that_was_undone(capsys, language, label):
    table, printer = PublishingTable(), TextPrinter("public")
    shot = table.send_shot()
    send_miss(table, "Foe")
    lines = table.public_lines
    table.send_override(c.Undo, shot)
    for line in [*lines, table.public_lines[-1]]:
        printer.print_line(line, get_localizer(language))
    assert capsys.readouterr().out.splitlines()[2][10:].startswith(f"{label}: {HURT_LEG_TEXT} (")

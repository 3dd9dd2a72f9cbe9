"""What the logs keep of a shot that is taken back, and the fight and night to which a late line belongs."""

import pytest

from called_shots import Remedy
from called_shots_bridge.application.log_changes import NIGHT_GAP_SECONDS
from called_shots_bridge.export.recap import build_recap
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.views import gm
from tests.support.clients import TURN_ORDER
from tests.support.publishing_table import PublishingTable
from tests.support.shots import CRITICAL_FACES, CUT_ARTERY_FACES

HEART_FACES = CRITICAL_FACES | {"damage": (1, 1), "save": (1,)}


def get_view(table, incident_id):
    return gm.build_incident_view(table.state, table.state.incidents[incident_id])


def list_incident_texts(table):
    return [line.text for line in table.export_lines() if line.incident]


def set_hit(table, shot, override, is_hit):
    if override == "undo":
        table.send_override(c.Redo if is_hit else c.Undo, shot)
    else:
        table.send_override(c.Amend, shot, hit=is_hit)


@pytest.mark.parametrize("cure", ["healing", "removal"])
@pytest.mark.parametrize("override", ["undo", "miss"])
def test_follow_ups_leave_no_trace_of_a_wound_that_is_taken_back(override, cure):
    table = PublishingTable()
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 1)
    shot = table.send_shot(part="neck", faces=CUT_ARTERY_FACES)
    for round in (2, 3):
        table.send_command(c.Turn, "fight", round, TURN_ORDER, 0)
    [wound] = table.get_creature("hero").wounds
    if cure == "healing":
        table.send_command(c.GiveCare, "hero", Remedy(5, "magic"))
    else:
        table.send_command(c.RemoveWound, "hero", wound.id)
    original_texts = list_incident_texts(table)
    assert sum("recovers from" in text for text in original_texts) == 2
    set_hit(table, shot, override, False)
    expected = ["Ogre aims at Hero's neck and misses."] * (override == "miss")
    assert list_incident_texts(table) == expected + ["Hero is on the mend."] * (cure == "healing")
    assert not any("recovers" in text or "bleeds" in text for text in table.public_texts)
    ticks = [get_view(table, tick) for tick in table.state.incidents[shot].bleed_incident_ids]
    assert [(tick.status, tick.returned, tick.hp_lost) for tick in ticks] == [("undone", True, 0)] * 2
    set_hit(table, shot, override, True)
    assert list_incident_texts(table) == original_texts
    assert {get_view(table, tick.id).status for tick in ticks} == {"done"}


def test_failed_treatment_leaves_with_its_wound():
    table = PublishingTable()
    edit = table.send_command(c.AddWound, "hero", "leg-maimed", "left-leg", damage=9).commit.entry.incident
    table.send_command(c.Treat, "hero", table.get_creature("hero").wounds[0].id, "ogre", -20)
    table.answer_all_prompts()
    assert [line.kind for line in table.export_lines()] == ["edit", "treatment"]
    table.send_override(c.Undo, edit)
    assert table.export_lines() == []


def test_follow_up_keeps_the_wounds_of_other_shots():
    table = PublishingTable()
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 1)
    leg = table.send_shot()
    table.send_command(c.AddWound, "hero", "arm-hurt", "left-arm", "3 rounds")
    table.send_command(c.EndCombat, "fight")
    table.send_command(c.SetTime, 0)
    table.send_command(c.SetTime, 600)
    assert list_incident_texts(table)[-1] == "Hero recovers from: hurt leg and hurt arm."
    table.send_override(c.Undo, leg)
    assert list_incident_texts(table)[1:] == ["Hero recovers from: hurt arm."]


def test_follow_ups_are_withdrawn_with_the_amend_and_not_before():
    table = PublishingTable()
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 1)
    shot = table.send_shot(part="neck", faces=CUT_ARTERY_FACES)
    table.send_command(c.Turn, "fight", 2, TURN_ORDER, 0)
    table.send_command(c.ConfigureStream, delay=30)
    published = table.public_texts, table.party
    table.send_override(c.Amend, shot, hit=False)
    assert (table.public_texts, table.party) == published
    table.advance_clock(30)
    assert (len(list_incident_texts(table)), table.party) == (1, [("Hero", "unhurt", [])])


def test_card_total_is_what_was_applied():
    table = PublishingTable()
    shot = table.send_shot(part="heart", faces=HEART_FACES)
    totals = [get_view(table, shot).hp_lost]
    for override in (c.Veto, c.Approve, c.Undo):
        table.send_override(override, shot)
        totals.append(get_view(table, shot).hp_lost)
    assert totals == [12, 12, 37, 0]


def test_card_total_of_healing_follows_a_replay():
    table = PublishingTable()
    shot = table.send_shot()
    care = table.send_command(c.GiveCare, "hero", Remedy(30, "magic")).commit.entry.incident
    assert get_view(table, care).hp_healed == 9
    result = table.send_command(c.Amend, shot, table.state.incidents[shot].revision, damage=4)
    assert [view.hp_healed for view in result.update.incidents if view.id == care] == [4]


def send_withheld_critical(table, override):
    return table.send_shot(part="heart", faces=HEART_FACES, private=override is c.Reveal)


def count_criticals(table, audience, kind):
    reader = table.open_log(audience)
    spans = [span for span in reader.list_spans() if span.kind == kind]
    return [build_recap(reader.iter_lines(span)).totals["criticals"] for span in spans]


@pytest.mark.parametrize("override", [c.Approve, c.Reveal])
@pytest.mark.parametrize("gap", [0, NIGHT_GAP_SECONDS + 60], ids=["same night", "next night"])
@pytest.mark.parametrize("is_in_next_fight", [False, True])
def test_line_belongs_to_the_fight_and_night_of_its_blow(override, gap, is_in_next_fight):
    table = PublishingTable(delay=5)
    table.send_command(c.Configure, review="none" if override is c.Reveal else "severe")
    table.send_command(c.Turn, "first", 1, TURN_ORDER, 1)
    shot = send_withheld_critical(table, override)
    table.send_shot("ogre", None, {"attack": (1,)}, "hero")
    table.send_command(c.EndCombat, "first")
    table.advance_clock(gap)
    table.send_command(*((c.Turn, "second", 1, TURN_ORDER, 1) if is_in_next_fight else (c.Mark,)))
    table.send_override(override, shot)
    for _ in range(2):  # first as overdue lines, then as stored ones
        for audience in ("public", "gm"):
            assert count_criticals(table, audience, "fight") == [1] + [0] * is_in_next_fight
            assert count_criticals(table, audience, "night") == [1] + [0] * bool(gap)
        reader = table.open_log()
        lines = list(reader.iter_lines(reader.select_span()))
        assert [line.incident and line.incident.result for line in lines[:4]] == [
            None,
            "critical",
            "miss",
            None,
        ]
        table.advance_clock(5)


def test_revealed_shot_from_a_night_with_no_public_line_forms_its_own_night():
    table = PublishingTable()
    table.send_command(c.Configure, review="none")
    shot = send_withheld_critical(table, c.Reveal)
    table.advance_clock(NIGHT_GAP_SECONDS + 60)
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 1)
    table.send_override(c.Reveal, shot)
    assert (count_criticals(table, "public", "night"), count_criticals(table, "public", "fight")) == (
        [1, 0],
        [0],
    )

"""Timing and content of public lines: the delay, corrections, reveals and `whole_fight`."""

import asyncio
import sys

import pytest
from msgspec import json

from called_shots import Remedy
from called_shots.model.body import Correction
from called_shots_bridge.client import ProtocolError
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.runtime.log_tail import tail_public_log
from tests.support.assertions import TIMEOUT_SECONDS
from tests.support.clients import HERO, TURN_ORDER, build_ogre_sheet, build_sheet
from tests.support.publishing_table import HURT_LEG_TEXT, PublishingTable
from tests.support.raw_websocket import RawWebSocketClient
from tests.support.server_fixtures import serve_in_process
from tests.support.shots import CUT_ARTERY_FACES, HURT_LEG_FACES


def test_delay_applies_to_lines_and_party_across_a_restart():
    table = PublishingTable(delay=30)
    table.send_shot()
    table.reload()
    table.advance_clock(28)
    assert (table.public_texts, table.party) == ([], [])
    table.advance_clock(0)
    assert (table.public_texts, table.party) == ([HURT_LEG_TEXT], [("Hero", "hurt", ["Hurt leg"])])


def test_override_within_the_delay_publishes_only_the_final_version_in_order():
    table = PublishingTable(delay=30)
    amended, undone = table.send_shot(), table.send_shot(part="head")
    table.send_shot("ogre", None, {"attack": (1,)}, "hero")
    table.send_override(c.Amend, amended, hit=False)
    table.send_override(c.Undo, undone)
    table.advance_clock(30)
    assert table.public_texts == ["Ogre aims at Hero's left leg and misses.", "Hero misses Ogre."]
    assert not any(line.correction for line in table.public_lines)
    assert table.party == [("Hero", "unhurt", [])]


def test_amend_with_a_pending_prompt_blocks_its_line():
    table = PublishingTable(delay=5)
    shot = table.send_shot()
    table.send_command(c.Amend, shot, table.state.incidents[shot].revision, part="arm")
    assert table.state.incidents[shot].pending_prompt
    table.advance_clock(60)
    assert table.public_texts == []
    table.answer_all_prompts()
    table.advance_clock(5)
    assert ["left arm" in text for text in table.public_texts] == [True]


def test_bleeding_and_cure_of_a_shot_undone_within_the_delay_are_not_published():
    table = PublishingTable(delay=30)
    shot = table.send_shot(part="neck", faces=CUT_ARTERY_FACES)
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 0)
    table.send_command(c.Turn, "fight", 2, TURN_ORDER, 0)
    table.send_command(c.GiveCare, "hero", Remedy(1, "magic"))
    table.send_override(c.Undo, shot)
    table.advance_clock(30)
    assert table.public_texts == ["The fight begins.", "Round 2.", "Hero is on the mend."]


def test_party_shows_a_wound_until_its_cure_is_published():
    table = PublishingTable(delay=30)
    table.send_shot(part="neck", faces=CUT_ARTERY_FACES)
    table.advance_clock(20)
    table.send_command(c.GiveCare, "hero", Remedy(20, "magic"))
    table.advance_clock(10)
    assert table.party == [("Hero", "hurt", ["Cut artery", "Bruised throat"])]
    table.advance_clock(20)
    assert table.party == [("Hero", "unhurt", ["Bruised throat"])]


def test_published_line_is_corrected_in_replays_and_retracted_without_delay():
    table = PublishingTable()
    shot = table.send_shot()
    table.send_override(c.Amend, shot, damage=3)
    assert table.public_texts == [HURT_LEG_TEXT.replace("9", "3")] * 2
    assert [line.correction for line in table.public_lines] == [False, True]
    table.send_command(c.ConfigureStream, delay=600)
    table.send_override(c.Undo, shot)
    assert (table.public_texts, table.party) == (
        ["The GM has taken this back."] * 3,
        [("Hero", "unhurt", [])],
    )


def test_reveal_publishes_the_shot_and_its_past_and_future_bleeding():
    table = PublishingTable()
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 1)
    shot = table.send_shot(part="neck", faces=CUT_ARTERY_FACES, private=True)
    table.send_command(c.Turn, "fight", 2, TURN_ORDER, 0)
    assert (table.public_texts, table.party) == (
        ["The fight begins.", "Round 2."],
        [("Hero", "unhurt", [])],
    )
    table.send_override(c.Reveal, shot)
    table.send_command(c.Turn, "fight", 3, TURN_ORDER, 0)
    kinds = [line.kind for line in table.public_lines[2:]]
    assert (kinds[0], kinds.count("turn"), kinds.count("time")) == ("shot", 2, 1)
    assert table.party[0][2] == ["Cut artery"]
    assert table.state.incidents[shot].overrides[-1].kind == "reveal"
    with pytest.raises(ProtocolError, match="no secret"):
        table.send_override(c.Reveal, shot)


@pytest.mark.parametrize(
    ("tone", "text"),
    [
        ("mild", "Ogre hits Hero in the left leg for 9: injury (3 rounds)."),
        ("graphic", "Ogre carves a red line across Hero's left leg for 9: hurt leg (3 rounds)."),
    ],
)
def test_tone_selects_the_wording(tone, text):
    table = PublishingTable(tone=tone)
    table.send_shot()
    assert table.public_texts == [text]
    assert (b"hurt leg" in json.encode([table.public_lines, table.party]).lower()) == (tone != "mild")


def test_disguised_creature_shows_only_its_apparent_body():
    table = PublishingTable()
    ettin = build_sheet("ettin", "Old Beggar", name="Ettin", type="giant", fly=30)
    table.send_command(c.CorrectBody, ettin, Correction(counts={"wing": 2}, appears_as="humanoid"))
    for part in ("head", "wing"):
        table.send_shot("ettin", part, HURT_LEG_FACES | {"attack": (19, 19), "save": (1,)}, "hero")
    head, wing = table.public_lines
    assert (head.incident.part, head.creature.counts["head"]) == ("head", 1)
    assert (wing.incident.part_name, wing.creature.body) == ("weak spot", "humanoid")
    assert b"wing" not in json.encode(wing)


def test_disguised_bystander_shows_only_its_apparent_body():
    table = PublishingTable()
    table.send_command(c.Configure, "wound-tables")
    beggar, dragon = build_sheet("beggar", hp=0), build_sheet("dragon", type="dragon")
    table.send_command(c.CorrectBody, beggar, Correction("quadruped", appears_as="humanoid"))
    faces, weapon = {"attack": (19,), "table": (1,)}, c.Weapon.of("5")
    table.send_command(
        c.Shoot, dragon, build_sheet("page"), weapon, bystanders=(beggar,), faces=faces, choices={"row": "3"}
    )
    table.answer_all_prompts()
    wounded_parts = [wound.part for wound in table.public_lines[-1].incident.wounds if wound.part]
    assert wounded_parts == ["left leg", "right leg"]


def test_edits_to_an_unseen_monster_are_unpublished_until_revealed():
    table = PublishingTable()
    table.send_command(c.Seen, (build_ogre_sheet(hp=5, max_hp=59),))
    table.send_command(c.GiveCare, "ogre", Remedy(30, "magic"))
    manual_wound = table.send_command(c.AddWound, "ogre", "eye-destroyed", "left-eye").commit.entry.incident
    assert table.public_texts == []
    table.send_override(c.Reveal, manual_wound)
    table.send_command(c.RemoveWound, "ogre", table.get_creature("ogre").wounds[0].id)
    assert table.public_texts == ["Ogre suffers: destroyed eye.", "Ogre recovers from: destroyed eye."]


def test_private_healing_publishes_neither_amount_nor_cure():
    table = PublishingTable()
    table.send_shot(part="neck", faces=CUT_ARTERY_FACES)
    before = list(table.public_texts)
    table.send_command(c.GiveCare, "hero", Remedy(30, "magic"), private=True)
    assert "Cut artery" not in [wound.name for wound in table.get_creature("hero").wounds]
    assert table.public_texts == before


def test_without_whole_fight_healing_is_published_only_if_it_cures_a_wound():
    table = PublishingTable(whole_fight=False)
    table.send_shot(part="neck", faces=CUT_ARTERY_FACES)
    table.send_command(c.GiveCare, "hero", Remedy(1, "magic"))
    healing = table.send_command(c.GiveCare, "hero", Remedy(30, "magic")).commit.entry.incident
    assert table.party == [("Hero", "unhurt", ["Bruised throat"])]
    table.send_override(c.Undo, healing)
    assert table.public_texts[1:] == ["Hero recovers from: cut artery."]


async def report_ordinary_fight(foundry):
    await foundry.send_command(c.Seen, (HERO,))
    await foundry.start_turn(1, 0)
    await foundry.report_hit(build_ogre_sheet(), None, 35)
    await foundry.send_command(c.HpChanged, build_ogre_sheet(hp=24), -35, 59)
    for round in (2, 1, 2):
        await foundry.start_turn(round, 0)
    wounded = build_sheet("hero", player=True, hp=10, max_hp=50)
    await foundry.send_command(c.HpChanged, wounded, -40, 50)
    await foundry.send_command(c.GiveCare, wounded, Remedy(20, "magic"))
    await foundry.send_command(c.HpChanged, build_ogre_sheet(hp=0), -24, 24)
    await foundry.send_command(c.EndCombat, "fight")
    await foundry.send_command(c.HpChanged, build_sheet("unmet", hp=1), -9, 10)
    await foundry.send_command(c.Mark)


async def test_whole_fight_is_logged_with_monster_health_as_a_category(harness, foundry):
    viewer = await harness.connect_viewer(foundry)
    await report_ordinary_fight(foundry)
    assert [line.text for line in await viewer.read_lines(9)] == [
        "The fight begins.",
        "Hero hits Ogre for 35.",
        "Ogre takes damage and is bloodied.",
        "Round 2.",
        "Hero takes 40 damage and is near death.",
        "Hero regains 20 HP.",
        "Ogre takes damage and goes down!",
        "The fight is over.",
        "The recording starts.",
    ]
    assert (await foundry.read_lines(3))[2].text == "Ogre takes 35 damage and is bloodied."


async def test_whole_fight_logging_can_be_disabled(harness, foundry):
    await foundry.send_command(c.ConfigureStream, whole_fight=False)
    viewer = await harness.connect_viewer(foundry)
    await report_ordinary_fight(foundry)
    assert [line.kind for line in await viewer.read_lines(3)] == ["fight-start", "fight-end", "mark"]
    assert [member.health for member in viewer.stage.party] == ["hurt"]


async def test_damage_of_a_private_ordinary_hit_is_private(harness, foundry):
    viewer = await harness.connect_viewer(foundry)
    await foundry.report_hit(HERO, None, 9, attacker=build_ogre_sheet(), private=True)
    await foundry.send_command(c.HpChanged, build_sheet("hero", player=True, hp=41, max_hp=50), -9, 50)
    await foundry.send_command(c.Mark)
    assert [line.kind for line in await viewer.read_lines(1)] == ["mark"]


async def test_settings_and_blank_reach_viewers_without_delay(harness, gm):
    viewer = await harness.connect_viewer(gm)
    await gm.send_command(c.ConfigureStream, delay=3600, theme="light")
    await gm.send_shot(build_ogre_sheet(), "leg", **HURT_LEG_FACES)
    await gm.send_command(c.Blank)
    await viewer.wait_until(lambda: viewer.stage.settings.blank)
    late_viewer = await harness.connect_viewer(gm)
    assert (late_viewer.stage, late_viewer.stage.settings.theme, late_viewer.welcome.latest) == (
        viewer.stage,
        "light",
        0,
    )


async def test_delayed_line_is_published_after_a_restart_with_no_clients(tmp_path):
    async with serve_in_process(tmp_path) as harness:
        gm = await harness.connect_gm()
        await gm.send_command(c.ConfigureStream, delay=0.3)
        await gm.send_command(c.Mark)
    async with serve_in_process(tmp_path) as harness, asyncio.timeout(TIMEOUT_SECONDS):
        assert (await anext(tail_public_log(harness.server.tables, gm.welcome.table, after=0))).kind == "mark"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot set TCP_MAXSEG")
async def test_stalled_viewer_is_disconnected_and_blocks_no_other_client(harness, gm, monkeypatch):
    monkeypatch.setattr("called_shots_bridge.runtime.connection.MAX_QUEUED_BYTES", 50_000)
    reader, host = await harness.connect_viewer(gm), harness.server.tables.load_table(gm.welcome.table)
    port = int(harness.server.address.rpartition(":")[2])
    with await asyncio.to_thread(RawWebSocketClient, port, small_buffers=True) as stalled:
        await asyncio.to_thread(stalled.authenticate, reader.token)
        sent_count = 0
        while len(host.subscribers) == 3:
            await gm.send_shot(
                build_ogre_sheet(label="O" * 200), None, build_sheet("foe", "F" * 200), attack=1
            )
            sent_count += 1
            assert sent_count < 5000
    assert [line.n for line in await reader.read_lines(sent_count)] == list(range(1, sent_count + 1))

"""Health words, knockdowns and the party view, as read from the HP timeline."""

import pytest

from called_shots import Remedy
from called_shots.dice import Rolled
from called_shots_bridge.application.log_changes import MAX_HEALTH_CORRECTIONS
from called_shots_bridge.export.recap import build_recap
from called_shots_bridge.protocol import commands as c
from tests.support.clients import SWORD, TURN_ORDER, build_damage_roll, build_ogre_sheet, build_sheet
from tests.support.health_table import HealthTable, HostedTable
from tests.support.publishing_table import PublishingTable
from tests.support.shots import CRITICAL_FACES, HURT_LEG_FACES

DELAY_SECONDS = 30


@pytest.mark.parametrize("is_published", [False, True], ids=["inside the delay", "after it"])
@pytest.mark.parametrize("is_incident", [False, True], ids=["reported damage", "shot"])
def test_undo_corrects_a_later_knockdown_everywhere(is_published, is_incident):
    table = HealthTable(delay=DELAY_SECONDS)
    first = table.deal_damage(12)
    second = table.deal_damage(10) if is_incident else table.report_change(-10)
    revision = second and table.state.incidents[second].revision
    table.advance_clock(DELAY_SECONDS if is_published else 0)
    table.send_override(c.Undo, first)
    table.advance_clock(0 if is_published else DELAY_SECONDS)
    assert (table.list_health(), table.party_health) == ([("bloodied", False)], "bloodied")
    assert [line.replayed for line in table.public_lines] == (
        [False] * 3 + [True] if is_published else [False]
    )
    for audience in ("public", "gm"):
        lines = [
            line for line in table.export_lines(audience) if not line.incident or line.incident.id != first
        ]
        assert ["goes down" in line.text for line in lines] == [False]
        assert build_recap(table.export_lines(audience)).totals["downs"] == 0
    assert revision == (second and table.state.incidents[second].revision)
    table.send_override(c.Redo, first)
    table.advance_clock(DELAY_SECONDS)
    assert (sorted(table.list_health()), table.party_health) == (
        [("bloodied", False), ("down", True)],
        "down",
    )


def test_knockdown_moves_to_damage_that_was_dealt_at_zero_hp():
    table = HealthTable(10)
    shot = table.deal_damage(10)
    table.report_change(-28)
    assert table.public_texts[-1] == "Tank takes 28 damage and is still down."
    table.send_override(c.Undo, shot)
    assert [line.text for line in table.export_lines()] == ["Tank takes 28 damage and goes down!"]


def test_replay_corrects_the_amounts_in_later_lines():
    table = HealthTable()
    shot = table.deal_damage(12)
    table.report_change(9)
    table.send_override(c.Amend, shot, damage=4)
    assert table.export_lines()[-1].text == "Tank regains 4 HP and is unhurt."
    assert table.export_lines("gm")[-1].details == ("20 of 20 HP",)


def test_replay_corrects_every_knockdown_and_only_recent_health_words():
    table = HealthTable(100)
    first = table.deal_damage(30)
    for change in (-70, 60, *(-1, 1) * 40):
        table.report_change(change)
    line_count = len(table.public_lines)
    table.send_override(c.Amend, first, damage=0)
    assert len(table.public_lines) - line_count <= 2 + MAX_HEALTH_CORRECTIONS
    assert not any(line.down for line in table.export_lines())
    table = HealthTable(100)
    first = table.deal_damage(55)
    for _ in range(40):
        table.report_change(-1)
    table.send_override(c.Undo, first)
    assert [health for health, _ in table.list_health()[-21:]] == ["near-death"] + ["hurt"] * 20


def test_amend_in_the_delay_is_shown_by_no_earlier_line_and_not_by_the_party():
    table = HealthTable(40, delay=DELAY_SECONDS)
    first = table.send_shot("tank")
    table.advance_clock(DELAY_SECONDS)
    table.deal_damage(5)
    table.advance_clock(10)
    table.send_override(c.Amend, first, part="plain", damage=35)
    table.reload()
    table.advance_clock(DELAY_SECONDS - 10)
    assert (table.list_health(), table.party) == ([("hurt", False)] * 2, [("Tank", "hurt", ["Hurt leg"])])
    table.advance_clock(10)
    assert (table.list_health(), table.party) == (
        [("near-death", False), ("down", True)],
        [("Tank", "down", [])],
    )


@pytest.mark.parametrize("review", ["all", "severe"])
def test_approval_in_the_delay_is_shown_by_no_earlier_line_and_not_by_the_party(review):
    table = HealthTable(80, delay=DELAY_SECONDS)
    table.send_command(c.Configure, review=review)
    held = table.send_shot("tank", "heart", CRITICAL_FACES | {"damage": (1, 1), "save": (1,)})
    table.report_change(-10)
    table.advance_clock(10)
    table.send_override(c.Approve, held)
    table.advance_clock(DELAY_SECONDS - 10)
    assert (table.list_health(), table.party) == ([("hurt", False)], [("Tank", "hurt", [])])
    table.advance_clock(10)
    assert (table.list_health(), table.party_health) == (
        [("near-death", False), ("bloodied", False)],
        "near-death",
    )


def test_amend_inside_the_delay_is_part_of_the_first_version_of_later_lines():
    table = HealthTable(delay=DELAY_SECONDS)
    first = table.deal_damage(12)
    table.deal_damage(10)
    table.advance_clock(10)
    table.send_override(c.Amend, first, hit=False)
    for _ in range(2 * DELAY_SECONDS):
        table.advance_clock(0)
    assert table.public_texts == ["Ogre misses Tank.", "Ogre hits Tank for 10."]


def test_blind_hit_shows_in_no_later_health_word_until_it_is_revealed():
    table = HealthTable(137)
    blind = table.deal_damage(110, private=True)
    table.deal_damage(1)
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 0)
    table.report_change(20)
    assert table.list_health() == [("hurt", False), ("unhurt", False)]
    assert table.public_texts[-1] == "Tank regains 1 HP and is unhurt."
    table.send_override(c.Reveal, blind)
    assert table.list_health() == [("near-death", False)] * 2 + [("bloodied", False)]
    assert table.public_texts[-1] == "Tank regains 20 HP and is bloodied."


@pytest.mark.parametrize("secret_damage", [0, 7])
def test_healing_of_no_public_hp_has_a_line_with_no_amount(secret_damage):
    table = HealthTable()
    table.report_change(-secret_damage, private=True)
    table.report_change(4)
    assert table.public_texts == ["Tank is healed and is unhurt."]


def test_creature_is_down_only_if_it_has_no_hp_left():
    table = HealthTable()
    table.deal_damage(15, private=True)
    table.deal_damage(5)
    assert (table.list_health(), table.party_health) == ([("down", True)], "down")
    table.report_change(20, private=True)
    table.deal_damage(5)
    assert (table.list_health()[-1], table.party_health) == (("near-death", False), "near-death")


@pytest.mark.parametrize("messages", [(None, None), ("hit", "fireball")], ids=["by time", "by message"])
def test_only_the_damage_of_a_hidden_hit_is_secret(messages):
    table = HostedTable()
    shot = table.report_hidden_hit(9, messages[0])
    table.report_change(-9, message=messages[0])
    assert (table.public_texts, table.party) == ([], [])
    table.report_change(-11, message=messages[1])
    assert (table.public_texts, table.party_health) == (["Tank takes 11 damage and goes down!"], "down")
    table.send_override(c.Reveal, shot)
    assert table.public_texts[1:] == ["Lurker hits Tank for 9.", "Tank takes 9 damage."]


def test_damage_of_another_roll_is_public_before_the_hidden_hit_is_applied():
    table = HostedTable()
    table.report_hidden_hit(9, "hit")
    table.report_change(-3, message="fireball")
    table.report_change(-9, message="hit")
    assert (table.public_texts, table.party_health) == (["Tank takes 3 damage."], "hurt")


def test_damage_after_a_hidden_called_shot_is_public():
    table = HealthTable()
    table.send_shot("tank", attacker=build_sheet("lurker", hidden=True))
    table.report_change(-11)
    assert (table.public_texts, table.party_health) == (["Tank takes 11 damage and goes down!"], "down")


@pytest.mark.parametrize("delay", [0, DELAY_SECONDS])
def test_damage_is_withdrawn_if_its_roll_turns_out_to_be_a_hidden_hit(delay):
    table = HostedTable(delay=delay)
    table.report_change(-15, message="hit")
    table.report_hidden_hit(15, "hit")
    table.advance_clock(DELAY_SECONDS)
    assert (table.export_lines(), table.party_health) == ([], None if delay else "unhurt")
    assert [line.withdrawn for line in table.public_lines] == ([] if delay else [True, True])


def test_shot_that_turns_private_leaves_the_public_health():
    table = HostedTable()
    table.send_command(
        c.Shoot, "ogre", "tank", SWORD, "leg", attack=Rolled(22, 15, (15,)), card="card", message="m"
    )
    table.send_command(c.RollDamage, "card", build_damage_roll(12))
    table.answer_all_prompts()
    assert table.party_health == "bloodied"
    table.send_command(c.RollDamage, "card", build_damage_roll(4), attack="m", extra=True, private=True)
    table.answer_all_prompts()
    assert (table.export_lines(), table.party) == ([], [("Tank", "unhurt", [])])


@pytest.mark.parametrize("report_index", [None, 0, 1], ids=["care alone", "report first", "care first"])
def test_reveal_of_blind_healing_publishes_its_hp(report_index):
    table = HostedTable()
    table.report_change(-12)
    table.send_command(c.AddWound, "tank", "neck-bleeding", "neck", dice="1d8")
    sheet = table.state.creatures["tank"].sheet
    if report_index == 0:
        table.report_change(12, private=True)
    care = table.send_command(
        c.GiveCare, sheet, Remedy(12, "magic"), private=True, reported=report_index is not None
    )
    if report_index == 1:
        table.report_change(12, private=True)
    assert (len(table.public_lines), table.party_health) == (2, "bloodied")
    table.send_override(c.Reveal, care.commit.entry.incident)
    assert (table.public_texts[-1], table.party_health) == ("Tank regains 12 HP and is unhurt.", "unhurt")


@pytest.mark.parametrize("source", ["report", "sheet", "tray"])
def test_party_follows_unlogged_damage_after_the_delay(source):
    table = HostedTable(whole_fight=False, delay=DELAY_SECONDS)
    if source == "report":
        table.report_change(-20)
    else:
        trays = {"roll": c.TrayDamage(25, -20)} if source == "tray" else {}
        table.send_command(c.Seen, (table.build_changed_sheet(-20, trays=trays),))
    table.advance_clock(DELAY_SECONDS - 2)
    assert table.party == []
    table.advance_clock(0)
    assert (table.public_texts, table.party_health) == ([], "down")


@pytest.mark.parametrize("source", ["blind tray", "tray of a hidden hit", "sheet after a hidden hit"])
def test_secret_damage_that_arrives_in_a_sheet_stays_secret(source):
    table = HostedTable()
    if "hidden" in source:
        table.report_hidden_hit(15, "roll")
    trays = {"roll": c.TrayDamage(15, -15, private="blind" in source)} if "tray" in source else {}
    table.send_command(c.Seen, (table.build_changed_sheet(-15, trays=trays),))
    assert table.party == []
    table.report_change(-1)
    assert (table.public_texts, table.party_health) == (["Tank takes 1 damage."], "hurt")


def test_preparing_a_monster_sets_its_public_health_silently():
    table = PublishingTable()
    table.send_shot("ogre", None, HURT_LEG_FACES, "hero", private=True)
    table.send_command(c.Seen, (build_ogre_sheet(hp=20),))
    table.send_shot("ogre", None, HURT_LEG_FACES, "hero")
    assert [line.creature.health for line in table.public_lines] == ["near-death"]

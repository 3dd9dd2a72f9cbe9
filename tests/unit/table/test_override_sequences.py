"""Overrides that interleave with other overrides, extra damage and reports, with a reload after each step."""

from functools import partial

import pytest
from msgspec.structs import replace

from called_shots import Remedy, Weapon
from called_shots.dice import Rolled
from called_shots.resolution.questions import Defences, Figure, Picked, Save
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.table import timeline
from called_shots_bridge.table.hp_events import HpChange
from tests.support.clients import build_damage_roll
from tests.support.foundry_table import FoundryTable
from tests.support.health_table import FOUNDRY_DEVICE

DOUBLE, HALF, UNDO = (c.Amend, {"multiplier": 2}), (c.Amend, {"multiplier": 0.5}), (c.Undo, {})


@pytest.mark.parametrize("cause", [None, c.HpCause(damage=6)])
def test_report_that_follows_its_sheet_replaces_the_checkpoint(cause):
    table = FoundryTable(50)
    shot_id = table.report_hit(10)
    table.edit_sheet(hp=34)
    table.run_command(c.HpChanged, table.build_hero_sheet(), -6, 40, cause=cause)
    table.override_shot(shot_id, *UNDO)
    assert (table.hp, table.get_question(shot_id)) == (44, None)


def test_extra_damage_lowers_a_total_that_the_gm_has_confirmed():
    table = FoundryTable(59)
    shot_id = table.report_hit(20)
    table.edit_sheet(hp=49)
    table.override_shot(shot_id, *HALF)
    table.run_command(c.AnswerPrompt, shot_id, table.get_question(shot_id).key)
    table.report_extra_roll(6)
    assert table.hp == 46


@pytest.mark.parametrize("override", [UNDO, HALF])
def test_cancelled_hp_check_keeps_extra_damage_that_joined_meanwhile(override):
    table = FoundryTable(59)
    shot_id = table.report_hit(20)
    table.edit_sheet(hp=49)
    table.override_shot(shot_id, *override)
    table.report_extra_roll(6)
    table.run_command(c.DropIncident, shot_id)
    assert (table.hp, table.state.incidents[shot_id].status) == (43, "done")


@pytest.mark.parametrize("override", [UNDO, DOUBLE])
def test_cancelled_hp_check_returns_an_open_shot_to_its_save(override):
    table = FoundryTable(50, "limb-hp")
    shot_id = table.report_hit(5, "left-leg", passes_save=False)
    save = table.get_question(shot_id)
    table.edit_sheet(hp=30)
    table.override_shot(shot_id, *override)
    assert isinstance(table.get_question(shot_id), HpCheck)
    table.run_command(c.DropIncident, shot_id)
    assert isinstance(save, Save)
    assert (table.hp, table.get_question(shot_id)) == (30, save)


def test_part_hp_includes_damage_that_had_stopped_at_an_empty_pool():
    table = FoundryTable(80, "limb-hp")
    first_id, _ = table.report_hit(12, "left-leg"), table.report_hit(12, "left-leg")
    table.override_shot(first_id, *UNDO)
    assert table.get_leg_state()[0] == 8
    table.override_shot(first_id, c.Redo)
    assert table.get_leg_state()[0] == 0


def test_amend_of_healed_part_damage_leaves_later_part_damage():
    table = FoundryTable(80, "limb-hp")
    first_id = table.report_hit(12, "left-leg")
    table.run_command(c.GiveCare, table.build_hero_sheet(), Remedy(12, "long-rest"))
    table.report_hit(12, "left-leg")
    table.override_shot(first_id, c.Amend, {"damage": 15})
    assert table.get_leg_state() == (8, False)


def test_amend_ignores_the_part_damage_of_an_undone_shot():
    table = FoundryTable(80, "limb-hp")
    first_id, second_id = table.report_hit(12, "left-leg"), table.report_hit(5, "left-leg")
    table.override_shot(first_id, *UNDO)
    table.override_shot(second_id, *DOUBLE)
    assert table.get_leg_state() == (10, False)


def test_amend_reads_the_replayed_hp():
    table = FoundryTable(30, "limb-hp")
    first_id, second_id = table.report_hit(19, "left-leg"), table.report_hit(2, "head", face=20)
    table.run_command(c.AnswerPrompt, second_id, table.get_question(second_id).key, build_damage_roll(1))
    table.answer_all_prompts()
    table.override_shot(first_id, *UNDO)
    table.override_shot(second_id, c.Amend, {"damage": 12})
    table.answer_all_prompts()
    assert not any(wound.kills for wound in table.get_creature("hero").wounds)


def test_crippling_from_a_lower_maximum_follows_overrides_of_the_damage():
    table = FoundryTable(50, "limb-percent")
    shot_id = table.report_hit(6, "left-leg")
    table.edit_sheet(hp=34, max_hp=40)
    assert table.get_leg_state() == (0, True)
    table.override_shot(shot_id, *UNDO)
    table.answer_all_prompts()
    assert table.get_leg_state() == (None, False)
    table.override_shot(shot_id, c.Redo)
    table.answer_all_prompts()
    assert table.get_leg_state() == (0, True)


def test_tray_damage_counts_once_for_a_held_miss_that_was_amended_to_a_hit():
    table = FoundryTable(50)
    table.run_command(c.Configure, review="all")
    weapon, attack = Weapon.of("1d8", "slashing", 0), Rolled(2, 2, (2, 2))
    shot_id = table.run_command(
        c.Shoot, "foe", "hero", weapon, "left-leg", attack=attack, card="card", message="card"
    )
    table.override_shot(shot_id, c.Amend, {"hit": True})
    reading = c.Reading(table.build_hero_sheet(), dealt=9)
    table.run_command(c.RollDamage, "card", build_damage_roll(9), message="roll", targets=(reading,))
    table.answer_all_prompts()
    table.run_command(
        c.Seen, (replace(table.build_hero_sheet(hp=32), trays={"roll": c.TrayDamage(18, -18)}),)
    )
    table.answer_all_prompts()
    table.send_override(c.Approve, shot_id)
    assert table.hp == 32


def test_tray_damage_before_a_queued_operation_adds_no_checkpoint():
    table = FoundryTable(50)
    table.edit_sheet(temp_hp=7)
    shot_id = table.report_hit(0)
    revision = table.state.incidents[shot_id].revision
    table.send_command(c.Amend, shot_id, revision, damage=10)
    if isinstance(question := table.get_question(shot_id), Defences):
        table.send_command(c.AnswerPrompt, shot_id, question.key, device=FOUNDRY_DEVICE)
    sheet = replace(
        table.build_hero_sheet(hp=35, temp_hp=0),
        last_operation=table.state.creatures["hero"].operations[0].operation.id,
        trays={"other roll": c.TrayDamage(12, -5, -7)},
    )
    table.run_command(c.Seen, (sheet,))
    table.override_shot(shot_id, *UNDO)
    assert (table.hp, table.get_question(shot_id)) == (45, None)


def test_report_from_before_a_checkpoint_with_an_unknown_operation_is_ignored():
    table = FoundryTable(50)
    table.report_hit(10)
    outdated_sheet = replace(table.build_hero_sheet(hp=45), last_operation="before the restore")
    table.edit_sheet(hp=20)
    table.run_command(c.HpChanged, outdated_sheet, 5, 40, cause=c.HpCause(healing=5), age=60)
    assert table.hp == 20


@pytest.mark.parametrize(
    ("stats", "trays", "expected_corrections"),
    [
        ({"hp": 39}, {"other roll": c.TrayDamage(4, -4)}, []),
        ({"hp": 43, "temp_hp": 5}, {}, [(-5, 5)]),  # the new temporary HP must not absorb the redo
    ],
)
def test_adopted_tray_damage_is_not_subtracted_from_a_queued_redo(stats, trays, expected_corrections):
    table = FoundryTable(50)
    weapon, attack = Weapon.of("1d8", "slashing", 7), Rolled(26, 19, (19, 19))
    shot_id = table.run_command(
        c.Shoot, "foe", "hero", weapon, "heart", attack=attack, card="card", message="card"
    )
    send_from_foundry = partial(table.send_command, device=FOUNDRY_DEVICE)
    reading = c.Reading(table.build_hero_sheet(), dealt=7)
    send_from_foundry(c.RollDamage, "card", build_damage_roll(7), message="roll", targets=(reading,))
    if isinstance(question := table.get_question(shot_id), Save):
        table.send_command(c.AnswerPrompt, shot_id, question.key, Rolled(40))
    send_from_foundry(c.Seen, (replace(table.build_hero_sheet(hp=47), trays={"roll": c.TrayDamage(3, -3)}),))
    table.send_override(c.Undo, shot_id)
    table.send_override(c.Redo, shot_id)
    queued = table.state.creatures["hero"].operations
    sheet = replace(table.build_hero_sheet(**stats), last_operation=queued[0].operation.id, trays=trays)
    send_from_foundry(c.Seen, (sheet,))
    corrections = [item.operation for item in table.state.creatures["hero"].operations[len(queued) :]]
    assert [(item.return_hp, item.return_temp) for item in corrections] == expected_corrections
    assert table.hp == stats["hp"]


def test_report_from_before_the_first_operation_does_not_revert_it():
    table = FoundryTable(50)
    outdated_sheet = table.build_hero_sheet()
    table.report_hit(8)
    table.run_command(c.HpChanged, outdated_sheet, 3, 47, cause=c.HpCause(healing=3), age=60)
    assert table.hp == 42


def test_report_that_a_sheet_with_tray_damage_has_overtaken_is_ignored():
    table = FoundryTable(50)
    table.report_hit(30)
    outdated_sheet = table.build_hero_sheet(hp=40)
    table.run_command(c.Seen, (replace(table.build_hero_sheet(hp=33), trays={"roll": c.TrayDamage(7, -7)}),))
    table.run_command(c.HpChanged, outdated_sheet, 20, 20, cause=c.HpCause(healing=20), age=60)
    assert table.hp == 33


def test_tray_damage_before_a_lower_maximum_adds_no_checkpoint():
    table = FoundryTable(50)
    sheet = replace(table.build_hero_sheet(hp=30, max_hp=45), trays={"roll": c.TrayDamage(20, -20)})
    table.run_command(c.Seen, (sheet,))
    events = timeline.get_page(table.state, table.state.creatures["hero"].timeline_id, 0).events
    assert [event.change for event in events] == [HpChange(tray_damage=20), HpChange(max_hp=45)]


def test_amend_of_a_miss_counts_tray_damage_once_after_foundry_deletes_its_record():
    table = FoundryTable(50)
    weapon, attack = Weapon.of("1d8", "slashing", 0), Rolled(2, 2, (2, 2))
    shot_id = table.run_command(
        c.Shoot, "foe", "hero", weapon, "left-leg", attack=attack, card="card", message="card"
    )
    reading = c.Reading(table.build_hero_sheet(), dealt=12)
    table.run_command(c.RollDamage, "card", build_damage_roll(12), message="roll", targets=(reading,))
    table.run_command(c.Seen, (replace(table.build_hero_sheet(hp=44), trays={"roll": c.TrayDamage(6, -6)}),))
    table.run_command(c.AnswerPrompt, shot_id, table.get_question(shot_id).key, Picked("keep"))
    table.send_override(c.Amend, shot_id, hit=True)
    table.send_command(c.Seen, (replace(table.build_hero_sheet(), trays={}),), device=FOUNDRY_DEVICE)
    assert table.hp == 38


def test_open_hp_check_follows_later_damage_and_refuses_an_answer_to_its_old_totals():
    table = FoundryTable(59)
    shot_id = table.report_hit(20)
    table.edit_sheet(hp=49)
    table.override_shot(shot_id, *HALF)
    old_check = table.get_question(shot_id)
    table.report_hit(10)
    check = table.get_question(shot_id)
    assert (check.hp, check.alternative, check.now) == (39, 49, 39)
    with pytest.raises(ProtocolError, match="no longer open"):
        table.run_command(c.AnswerPrompt, shot_id, old_check.key, Figure(49))
    table.run_command(c.AnswerPrompt, shot_id, check.key, Figure(45))
    assert table.hp == 45


def test_open_hp_check_closes_when_a_rest_makes_its_total_certain():
    table = FoundryTable(59)
    shot_id = table.report_hit(20)
    table.edit_sheet(hp=49)
    table.override_shot(shot_id, *UNDO)
    table.run_command(c.HpChanged, table.build_hero_sheet(hp=59), 10, 49, cause=c.HpCause(restores_hp=True))
    assert (table.hp, table.state.incidents[shot_id].status) == (59, "undone")


def test_shot_can_be_undone_after_its_target_was_deleted_during_an_hp_check_and_restored():
    table = FoundryTable(90)
    shot_id = table.report_hit(20)
    table.edit_sheet(hp=60)
    table.override_shot(shot_id, *UNDO)
    sheet = table.build_hero_sheet()
    table.run_command(c.Seen, gone=("hero",))
    table.run_command(c.Seen, (sheet,))
    table.override_shot(shot_id, *UNDO)
    check = table.get_question(shot_id)
    table.run_command(c.AnswerPrompt, shot_id, check.key, Figure(check.alternative))
    assert table.hp == 80

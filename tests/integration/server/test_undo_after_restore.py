"""An override after a restore never repeats an HP change that Foundry made after the backup."""

from contextlib import asynccontextmanager

import pytest

from called_shots_bridge.application.table_reset import reset_restored_tables
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.backups import create_backup, restore_backup
from tests.support.clients import build_sheet
from tests.support.server_fixtures import serve_in_process


def build_troll_sheet(hp, last_operation=None):
    return build_sheet("troll", hp=hp, max_hp=100, last_operation=last_operation)


@asynccontextmanager
async def restore_after_undo(tmp_path):
    """From 60 HP: hit for 20, back up, undo, restore. Yield a client, the shot and both operation ids."""
    data_directory, backup_file = tmp_path / "data", tmp_path / "backup.db"
    async with serve_in_process(data_directory) as harness:
        foundry = await harness.connect_foundry()
        shot = await foundry.report_hit(build_troll_sheet(60), "heart", 20)
        hit = await foundry.confirm_operation("troll")
        create_backup(data_directory, backup_file)
        await foundry.send_override(c.Undo, shot)
        undo = await foundry.confirm_operation("troll", hp=20)
        assert foundry.creatures["troll"].hp == 60
    restore_backup(backup_file, data_directory, reset_restored_tables)
    async with serve_in_process(data_directory) as harness:
        yield await harness.connect_client(foundry.token), shot, hit.id, undo.id


def get_hp_change(operation):
    return operation.return_hp + operation.heal - operation.damage - operation.loss if operation else 0


async def test_sheet_before_the_undo_makes_it_ask_with_foundrys_hp_preselected(tmp_path):
    async with restore_after_undo(tmp_path) as (foundry, shot, _, undo_id):
        await foundry.send_command(c.Seen, (build_troll_sheet(60, undo_id),))
        check = (await foundry.send_override(c.Undo, shot)).prompt.question
        assert (check.hp, check.alternative) == (60, 80)
        assert (await foundry.answer_prompt(shot)).status == "undone"
        troll = foundry.creatures["troll"]
        assert (troll.hp, get_hp_change(troll.operation)) == (60, 0)


async def test_sheet_after_the_undo_cancels_its_operation(tmp_path):
    async with restore_after_undo(tmp_path) as (foundry, shot, _, undo_id):
        assert (await foundry.send_override(c.Undo, shot)).status == "undone"
        assert get_hp_change(foundry.creatures["troll"].operation) == 20
        await foundry.send_command(c.Seen, (build_troll_sheet(60, undo_id),))
        assert get_hp_change(await foundry.confirm_operation("troll")) == 0
        assert foundry.creatures["troll"].hp == 60
        lines = (await foundry.send_command(c.GetLines, 1000)).lines
        assert lines[-1].text.startswith("Check Troll's HP: it changed in Foundry after the backup")
        assert (await foundry.send_override(c.Redo, shot)).prompt is None
        assert get_hp_change(foundry.creatures["troll"].operation) == -20


@pytest.mark.parametrize("is_sheet_first", [True, False])
async def test_undo_returns_the_hp_if_foundry_is_still_as_at_the_backup(tmp_path, is_sheet_first):
    async with restore_after_undo(tmp_path) as (foundry, shot, hit_id, _):
        sheets = (build_troll_sheet(40, hit_id),)
        await foundry.send_command(c.Seen, sheets if is_sheet_first else ())
        assert (await foundry.send_override(c.Undo, shot)).status == "undone"
        await foundry.send_command(c.Seen, sheets)
        troll = foundry.creatures["troll"]
        assert (troll.hp, get_hp_change(troll.operation)) == (60, 20)


async def test_sheet_of_a_world_that_is_older_than_the_backup_is_accepted(tmp_path):
    data_directory, backup_file = tmp_path / "data", tmp_path / "backup.db"
    async with serve_in_process(data_directory) as harness:
        foundry = await harness.connect_foundry()
        await foundry.report_hit(build_troll_sheet(60), "heart", 20)
        older_sheet = build_troll_sheet(40, (await foundry.confirm_operation("troll")).id)
        await foundry.report_hit(older_sheet, "heart", 5)
        await foundry.confirm_operation("troll")
        create_backup(data_directory, backup_file)
    restore_backup(backup_file, data_directory, reset_restored_tables)
    async with serve_in_process(data_directory) as harness:
        foundry = await harness.connect_client(foundry.token)
        await foundry.report_hit(older_sheet, "heart", 3)
        assert foundry.creatures["troll"].hp == 37

"""A campaign that release 0.1 wrote migrates whole. `release_0_1_campaign.py` has each creature's history."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from msgspec.structs import replace

from called_shots.dice import Rolled
from called_shots.resolution.questions import Figure, Picked
from called_shots_bridge.application.table_reset import reset_restored_tables
from called_shots_bridge.cli.log import log
from called_shots_bridge.errors import UserError
from called_shots_bridge.migration import format_2
from called_shots_bridge.migration.upgrade import upgrade_data_directory
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server.diagnostics import check_data_directory
from called_shots_bridge.storage.backups import create_backup, restore_backup
from called_shots_bridge.storage.compression import decompress_row
from called_shots_bridge.storage.database import FILE_NAME, FORMAT, connect, get_format, lock_data_directory
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.table import operations, timeline
from called_shots_bridge.table.creatures import project_creature
from called_shots_bridge.table.state import TableState
from tests.release.release_0_1_campaign import DATABASE_FILE, SUMMARY_FILE
from tests.support.clients import build_damage_roll, build_sheet
from tests.support.server_fixtures import serve_in_process
from tests.support.server_process import build_command

SUMMARY = json.loads(SUMMARY_FILE.read_bytes())
INCIDENT_IDS, TOKENS = SUMMARY["incidents"], SUMMARY["tokens"]
BACKUP_NAME = f"before-format-{FORMAT}.db"


@pytest.fixture
def data_directory(tmp_path):
    directory = tmp_path / "data"
    directory.mkdir()
    shutil.copy(DATABASE_FILE, directory / FILE_NAME)
    return directory


@pytest.fixture
async def harness(data_directory):
    async with serve_in_process(data_directory) as fixture:
        yield fixture


@pytest.fixture
async def foundry(harness):
    return await harness.connect_client(TOKENS["foundry"])


def read_tables(database_file):
    """Return the stored format and the rows of every SQL table."""
    with closing(sqlite3.connect(f"{database_file.as_uri()}?mode=ro", uri=True)) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        rows = {name: sorted(database.execute(f"SELECT * FROM {name}")) for name in names}
        for name in ("entries", "lines", "records") if get_format(database) >= 3 else ():
            rows[name] = [(*row[:-1], decompress_row(row[-1])) for row in rows[name]]
        return rows | {"format": get_format(database)}


def summarize_creatures(data_directory):
    """Return each creature's HP, temporary HP and wounds, after checking that its timeline ends there."""
    summary = {}
    with closing(connect(data_directory, check=True)) as database:
        state = TableState(Journal(database, SUMMARY["table"]))
        for creature_id in SUMMARY["creatures"]:
            record = state.creatures[creature_id]
            if record.timeline_id:
                final, _ = timeline.get_final_states(state, record.timeline_id)
                assert final == operations.project_hp_state(state, record)
            creature = project_creature(state, record)
            summary[creature_id] = [creature.stats.hp, creature.stats.temp_hp, len(creature.wounds)]
    return summary


EXPECTED_CREATURES = {
    key: [hp, temp, len(wounds)] for key, (hp, temp, wounds) in SUMMARY["creatures"].items()
}


async def send_override(client, command_type, incident_name, **fields):
    return await client.send_override(
        command_type, await client.incident(INCIDENT_IDS[incident_name]), **fields
    )


@pytest.mark.parametrize("batch_size", [3, format_2.BATCH_SIZE])
def test_upgrade_keeps_every_row_and_total_after_a_backup(data_directory, monkeypatch, batch_size):
    monkeypatch.setattr(format_2, "BATCH_SIZE", batch_size)
    upgrade_data_directory(data_directory)
    original, migrated = read_tables(DATABASE_FILE), read_tables(data_directory / FILE_NAME)
    assert read_tables(data_directory / BACKUP_NAME) == original
    assert (original["format"], migrated["format"]) == (1, FORMAT)
    for name in original.keys() - {"format", "records", "tables"}:
        assert migrated[name] == original[name]
    assert [row[:4] for row in migrated["tables"]] == [row[:4] for row in original["tables"]]
    journaled_keys = {(row[0], *change[:2]) for row in original["entries"] for change in json.loads(row[-1])}
    assert journaled_keys <= {row[:3] for row in migrated["records"]}
    assert summarize_creatures(data_directory) == EXPECTED_CREATURES
    upgrade_data_directory(data_directory)
    assert read_tables(data_directory / FILE_NAME) == migrated


def test_incidents_keep_their_position_among_the_fights(data_directory):
    upgrade_data_directory(data_directory)
    with closing(connect(data_directory)) as database:
        state = TableState(Journal(database, SUMMARY["table"]))
        records = [
            *(state.incidents[INCIDENT_IDS[name]] for name in ("bleeding", "held")),
            state.table_record,
        ]
    assert [record.fight_boundary_count for record in records] == [0, 2, 2]


def test_only_unexplained_differences_become_checkpoints_and_a_blind_roll_stays_secret(data_directory):
    upgrade_data_directory(data_directory)
    with closing(connect(data_directory)) as database:
        state = TableState(Journal(database, SUMMARY["table"]))
        timeline_ids = {key: state.creatures[key].timeline_id for key in SUMMARY["creatures"]}
        steps = {key: timeline.list_steps(state, value, 0) for key, value in timeline_ids.items() if value}
    checkpoints = [
        (key, step.before.hp, step.after.hp)
        for key in steps
        for step in steps[key]
        if step.event.change.checkpoint
    ]
    assert checkpoints == [("miscounted", 50, 30), ("typed", 30, 40)]
    assert [steps[key][-1].public_after.hp for key in ("blind", "delayed")] == [45, 40]


async def test_overrides_of_old_incidents_replay_the_timeline(foundry):
    cases = [
        ("plain-first", c.Undo, {}, 47),
        ("plain-second", c.Amend, {"multiplier": 2}, 41),
        ("overhealed", c.Amend, {"multiplier": 2}, 40),
        ("overridden-second", c.Redo, {}, 39),
        ("overridden-first", c.Undo, {}, 44),
        ("missed", c.Amend, {"hit": True}, 34),
        ("bleeding", c.Undo, {}, 50),
        ("reported", c.Undo, {}, 50),
        ("rested", c.Undo, {}, 45),
        ("blind", c.Undo, {}, 20),
        ("written", c.Undo, {}, 50),
    ]
    for name, command_type, fields, expected_hp in cases:
        incident = await send_override(foundry, command_type, name, **fields)
        creature = foundry.creatures[name.partition("-")[0]]
        assert (name, incident.prompt, creature.hp) == (name, None, expected_hp)
    assert foundry.get_wound_names("bleeding") == []

    check = (await send_override(foundry, c.Undo, "typed")).prompt.question
    assert (check.hp, check.alternative) == (40, 50)

    await send_override(foundry, c.Undo, "ogre")
    operation = foundry.creatures["ogre"].operation
    assert (operation.return_hp, operation.equip, foundry.get_wound_names()) == (8, ("club-id",), [])


async def test_unfinished_work_resumes(foundry):
    operation = await foundry.confirm_operation("unconfirmed", hp=-10)
    assert (operation.return_hp, operation.damage) == (10, 20)
    assert (await foundry.confirm_operation("unconfirmed")).damage == 4
    assert (await foundry.confirm_operation("written")).damage == 9
    assert [foundry.creatures[key].hp for key in ("unconfirmed", "written")] == [26, 41]
    await send_override(foundry, c.Undo, "unconfirmed-first")
    assert foundry.creatures["unconfirmed"].hp == 46

    await foundry.answer_prompt(foundry.incidents[INCIDENT_IDS["amending"]], Figure(20))
    operation = foundry.creatures["amending"].operation
    assert (operation.override, foundry.creatures["amending"].hp) == (True, 30)

    assert (await send_override(foundry, c.Approve, "held")).status == "done"
    assert foundry.get_hp_and_temp("held") == (38, 0)
    assert "Destroyed eye" in foundry.get_wound_names("held")

    saved = await foundry.answer_prompt(foundry.incidents[INCIDENT_IDS["saving"]], Rolled(20, 20))
    assert (saved.status, foundry.creatures["saving"].hp) == ("done", 41)

    await foundry.send_command(c.RollDamage, "awaiting", build_damage_roll(6))
    await foundry.answer_prompt(foundry.incidents[INCIDENT_IDS["awaiting"]], Figure(6))
    assert foundry.creatures["awaiting"].hp == 44


async def test_late_damage_keeps_waiting_for_the_gm(foundry):
    incident = foundry.incidents[INCIDENT_IDS["late"]]
    assert (incident.status, incident.prompt.due) == ("open", None)
    await foundry.answer_prompt(incident, Picked("apply"))
    assert foundry.creatures["late"].hp == 44


async def test_form_that_spans_the_upgrade_keeps_its_timeline(foundry):
    bear = replace(build_sheet("bear", player=True, hp=24, max_hp=34), form="form-1", original="druid")
    await foundry.send_command(c.Seen, (bear,))
    await send_override(foundry, c.Undo, "bear")
    assert (await foundry.confirm_operation("bear", hp=10)).return_hp == 10
    druid = replace(build_sheet("druid", player=True, hp=44, max_hp=50), original="druid")
    await foundry.send_command(c.Seen, (druid,))
    assert (await send_override(foundry, c.Undo, "druid")).status == "undone"
    assert (foundry.creatures["druid"].hp, foundry.get_wound_names("druid")) == (50, [])


@pytest.mark.parametrize(("answer", "expected_hp"), [(None, 45), (Figure(41), 41), (Figure(50), 50)])
async def test_old_hp_check_offers_the_replayed_total(foundry, data_directory, answer, expected_hp):
    incident = foundry.incidents[INCIDENT_IDS["asked"]]
    assert (incident.prompt.question.hp, incident.prompt.question.alternative) == (45, None)
    assert (
        incident.prompt.text == "Your change leaves Asked at 45 of 50 HP, and it has 45 now. Is that right?"
    )
    assert (await foundry.answer_prompt(incident, answer)).status == "done"
    assert summarize_creatures(data_directory)["asked"][0] == expected_hp


async def test_tokens_settings_and_delayed_lines_survive(harness, foundry):
    other = await harness.connect_client(TOKENS["other"])
    settings = other.settings
    assert (settings.rules, settings.language, settings.prompt_seconds) == ("limb-hp", "de", 45)
    original_rows = read_tables(DATABASE_FILE)["lines"]
    line_count = sum(row[:2] == (SUMMARY["table"], "public") for row in original_rows)
    viewer = await harness.connect_client(TOKENS["viewer"], epoch=foundry.welcome.epoch, after=line_count)
    assert (viewer.stage.settings.delay, viewer.stage.settings.tone) == (600, "mild")
    await foundry.send_command(c.ConfigureStream, delay=0)
    shot_line, damage_line = await viewer.read_lines(2)
    assert (shot_line.incident.id, damage_line.text) == (INCIDENT_IDS["delayed"], "Delayed takes 3 damage.")


@pytest.mark.parametrize(
    "function_name", ["backups.create_backup", "format_2._migrate_creature", "format_2.migrate_table"]
)
def test_kill_during_the_upgrade_leaves_format_1_and_the_next_start_migrates(data_directory, function_name):
    setup_code = (
        "import os; from called_shots_bridge.migration import format_2, upgrade; format_2.BATCH_SIZE = 3; "
        "from called_shots_bridge.storage import backups; "
        f"original = {function_name}; {function_name} = lambda *args: (original(*args), os._exit(9)); "
        # A small page cache makes the open transaction write to the write-ahead log.
        "connect = upgrade.connect; "
        "upgrade.connect = lambda path: connect(path).execute('PRAGMA cache_size = 1').connection"
    )
    arguments = [*build_command(setup_code), "serve", "--port", "0", "--data", str(data_directory)]
    assert subprocess.run(arguments, capture_output=True, timeout=60).returncode == 9
    is_in_transaction = function_name.startswith("format_2")
    assert bool((data_directory / f"{FILE_NAME}-wal").stat().st_size) == is_in_transaction
    assert (data_directory / BACKUP_NAME).exists() == is_in_transaction
    assert read_tables(data_directory / FILE_NAME) == read_tables(DATABASE_FILE)
    upgrade_data_directory(data_directory)
    assert summarize_creatures(data_directory) == EXPECTED_CREATURES
    assert [path.name for path in data_directory.glob("before-*")] == [BACKUP_NAME]


def test_data_that_another_server_uses_is_not_upgraded(data_directory):
    with closing(lock_data_directory(data_directory)), pytest.raises(UserError, match="Another server"):
        upgrade_data_directory(data_directory)
    assert read_tables(data_directory / FILE_NAME) == read_tables(DATABASE_FILE)


def test_damaged_entry_stops_the_upgrade_and_changes_nothing(data_directory):
    with closing(connect(data_directory)) as database:
        database.execute("UPDATE entries SET changes = '[' WHERE table_id != ?", (SUMMARY["table"],))
    original = read_tables(data_directory / FILE_NAME)
    with pytest.raises(UserError, match="Cannot upgrade the table 'Other'"):
        upgrade_data_directory(data_directory)
    assert read_tables(data_directory / FILE_NAME) == original


def test_log_doctor_and_backup_read_format_1_without_changing_it(data_directory, tmp_path, capsys):
    with closing(lock_data_directory(data_directory)):  # as while a release 0.1 server runs
        log(data=data_directory, table=SUMMARY["table"], audience="gm")
        findings = list(check_data_directory(data_directory, None))
        create_backup(data_directory, tmp_path / "backup.db")
    assert "Blind takes 30 damage" in capsys.readouterr().out
    assert [("older release" in text, remedy or None) for text, remedy in findings] == [
        (False, None),
        (True, None),
    ]
    for database_file in (data_directory / FILE_NAME, tmp_path / "backup.db"):
        assert read_tables(database_file) == read_tables(DATABASE_FILE)


async def test_restore_migrates_a_format_1_backup(tmp_path):
    data_directory, backup_file = tmp_path / "data", shutil.copy(DATABASE_FILE, tmp_path / "backup.db")
    restore_backup(backup_file, data_directory, reset_restored_tables)
    assert read_tables(backup_file) == read_tables(DATABASE_FILE)
    assert read_tables(data_directory / FILE_NAME)["format"] == FORMAT
    assert summarize_creatures(data_directory) == EXPECTED_CREATURES
    async with serve_in_process(data_directory) as harness:
        gm = await harness.connect_client(TOKENS["gm"])
        await send_override(gm, c.Undo, "plain-first")
        assert gm.creatures["plain"].hp == 47


def test_upgrade_frees_the_id_of_a_new_builtin_rulebook(data_directory):
    chain = [{"name": "balanced.toml", "id": "balanced", "extends": "limb-hp", "drop": [], "changes": {}}]
    with closing(connect(data_directory)) as database:
        database.execute("INSERT INTO editions VALUES ('1', 'balanced', ?)", (json.dumps(chain).encode(),))
    upgrade_data_directory(data_directory)
    with closing(connect(data_directory)) as database:
        rulebook_ids = {row[0] for row in database.execute("SELECT rules FROM editions")}
    assert rulebook_ids & {"balanced", "balanced-house"} == {"balanced-house"}

"""House-rule and target files that would otherwise be ignored or misread with no message."""

import sqlite3

import pytest

from called_shots import DataError, rulebook
from called_shots_bridge.cli.offline.creature_file import read_creature, read_stats
from called_shots_bridge.cli.offline.rules import check_rulebooks, list_rulebooks
from called_shots_bridge.errors import UserError
from called_shots_bridge.rulebooks.house_files import find_rulebook, load_house_rules
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage import database
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore

EXTENDS = 'extends = "hit-locations"\n'


@pytest.fixture
def registry(tmp_path):
    connection = sqlite3.connect(":memory:")
    connection.executescript(database.SCHEMA)
    yield RulebookRegistry(tmp_path, RulebookVersionStore(connection))
    connection.close()


@pytest.mark.parametrize(
    ("name", "encoding", "expected"),
    [
        ("rules/gritty.toml.txt", "utf-8", "Rename it to gritty.toml."),
        ("gritty.TOML.txt", "utf-8", "Rename it to gritty.toml."),
        ("rules/gritty.txt", "utf-16", "Rename it to gritty.toml."),
        ("rules/gritty.tmol", "utf-8-sig", "Rename it to gritty.toml."),
        ("rules/gritty", "utf-8", "Rename it to gritty.toml."),
        ("rules/gritty.docx", "utf-8", "word processor"),
        ("rules/download/gritty.toml", "utf-8", "subfolder"),
    ],
)
def test_file_that_is_not_read_is_reported_until_it_is_renamed(tmp_path, registry, name, encoding, expected):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(EXTENDS, encoding=encoding)
    assert registry.reload_if_changed()
    (problem,) = registry.list_problems("hit-locations")
    assert problem.startswith(str(path))
    assert expected in problem
    assert load_house_rules(tmp_path) == ([], [problem])
    with pytest.raises(DataError, match=expected):
        find_rulebook("gritty", tmp_path)
    path.rename(tmp_path / "rules/gritty.toml")
    assert registry.reload_if_changed()
    assert registry.list_problems("gritty") == []


def test_notes_and_backups_are_not_reported(tmp_path, registry):
    for name in ("gritty.toml.bak", "gritty.toml~", ".gritty.toml.swp"):
        (tmp_path / "rules" / name).write_text(EXTENDS, encoding="utf-8")
    (tmp_path / "rules/notes.txt").write_text("Ask the players.", encoding="utf-8")
    registry.reload_if_changed()
    assert registry.validation_errors == []


def test_path_without_the_hidden_extension_names_the_cause(tmp_path):
    (tmp_path / "gritty.toml.txt").write_text(EXTENDS, encoding="utf-8")
    with pytest.raises(DataError, match=r"does not end in \.toml"):
        find_rulebook(str(tmp_path / "gritty.toml"), tmp_path / "data")


@pytest.mark.parametrize("command", [list_rulebooks, check_rulebooks])
def test_directory_that_a_command_names_exists(tmp_path, command):
    command(data=tmp_path / "data")
    assert (tmp_path / "data/rules").is_dir()


def test_warning_is_printed_by_check_and_listed_for_the_table(tmp_path, registry, capsys):
    (tmp_path / "rules/gritty.toml").write_text(EXTENDS + "wounds.eye-hurt.effects = []", encoding="utf-8")
    warning = "wounds.eye-hurt.effects: a wound with no effects is never inflicted."
    check_rulebooks(data=tmp_path)
    assert capsys.readouterr().out == f"gritty: {warning}\n"
    registry.reload_if_changed()
    assert registry.list_problems("gritty") == [f"gritty.toml: {warning}"]
    assert registry.list_problems("hit-locations") == []


@pytest.mark.parametrize(("text", "expected"), [("Dargon", "dragon"), ("humaniod (elf)", "humanoid")])
def test_misspelled_creature_type_names_the_nearest(text, expected):
    with pytest.raises(DataError, match=f"Did you mean '{expected}'"):
        read_stats({"hp": 1, "type": text})


@pytest.mark.parametrize("text", ["", "Dragon", "humanoid (dragonborn)", "swarm of tiny beasts", "alien"])
def test_known_or_custom_creature_type_is_accepted(text):
    assert read_stats({"hp": 1, "type": text}).type == text


def test_misspelled_feat_names_the_nearest(tmp_path):
    path = tmp_path / "hero.toml"
    path.write_text('hp = 9\nfeats = ["alert", "Called Shot Mastery"]', encoding="utf-8")
    with pytest.raises(UserError, match="Did you mean 'called-shot-mastery'"):
        read_creature(path, "hero", rulebook())

"""The journal stores changed elements and shared wounds, and replays them exactly."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json

from called_shots import Remedy, Weapon
from called_shots_bridge.application import command_processor
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table.tuple_patches import apply_splices, diff_tuples
from tests.support.clients import build_sheet
from tests.support.in_memory_table import InMemoryTable

SMALL_TUPLES = st.lists(st.integers(0, 7), max_size=10).map(tuple)


@given(SMALL_TUPLES, SMALL_TUPLES)
def test_splices_turn_the_old_tuple_into_the_new_one(old, new):
    splices = diff_tuples(old, new)
    assert (splices is None) == set(old).isdisjoint(new)
    if splices is not None:
        assert tuple(apply_splices(old, json.decode(json.encode(splices)))) == new


@pytest.mark.parametrize(
    ("new", "expected_elements"),
    [("abcde", "e"), ("bcde", "e"), ("abd", ""), ("aXcY", "XY"), ("Xabcd", "X")],
)
def test_splices_hold_only_the_new_elements(new, expected_elements):
    splices = diff_tuples(tuple("abcd"), tuple(new))
    assert "".join(element for *_, inserted in splices for element in inserted) == expected_elements


def create_wounded_table(wound_count):
    """Return a table on which `ogre` has `wound_count` wounds, and the ids of the shots."""
    table = InMemoryTable()
    table.send_command(c.Seen, (build_sheet("archer"), build_sheet("ogre", hp=100_000)))
    return table, [send_leg_shot(table, "archer", "ogre") for _ in range(wound_count)]


def send_leg_shot(table, attacker, target):
    weapon = Weapon.of("1d8+4", "slashing", 9)
    result = table.send_command(c.Shoot, attacker, target, weapon, "leg", faces={"attack": (19, 19)})
    return result.commit.entry.incident


def measure_journal_bytes(wound_count):
    table, _ = create_wounded_table(wound_count)
    assert len(table.get_creature("ogre").wounds) == wound_count
    return sum(len(entry.changes) for entry in table.processor.journal.iter_entries())


def test_ten_times_the_wounds_take_under_fifteen_times_the_space():
    assert measure_journal_bytes(200) < 15 * measure_journal_bytes(20)


@pytest.mark.parametrize("snapshot_interval", [1, 7, 200])
def test_incidents_with_shared_wounds_reload_unchanged(monkeypatch, snapshot_interval):
    monkeypatch.setattr(command_processor, "SNAPSHOT_INTERVAL", snapshot_interval)
    table, incident_ids = create_wounded_table(10)
    incident_ids.append(send_leg_shot(table, "ogre", "archer"))
    incident_ids.append(table.send_command(c.GiveCare, "ogre", Remedy(3, "magic")).commit.entry.incident)
    table.send_override(c.Undo, incident_ids[2])
    table.send_override(c.Amend, incident_ids[8], multiplier=2)
    expected = [table.state.incidents[i] for i in incident_ids], table.state.creatures["ogre"]
    assert [len(incident.action.target.wounds) for incident in expected[0][:10]] == list(range(10))
    assert len(expected[0][10].action.attacker.wounds) == 10
    table.reload()
    assert ([table.state.incidents[i] for i in incident_ids], table.state.creatures["ogre"]) == expected

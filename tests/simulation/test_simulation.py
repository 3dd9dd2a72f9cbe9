"""A short run of the seeded simulation, and mutation tests that show that it detects a removed safeguard."""

import re

import pytest
from msgspec.structs import replace

from called_shots_bridge.storage import database
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.table import timeline
from called_shots_bridge.table.hp_events import HpEvent, apply_change, infer_change
from tests.simulation.run import iter_failures, start_simulation

SEEDS = (*range(60), 1277, 6517, 7449, 7621)
"""Seed 1277 applies tray damage, in an outage, to an actor that has had no operation."""
MUTATION_SEEDS = range(180)
"""A mutation test stops at the first seed that detects it."""
ENTRY_KINDS = ("shot", "damage", "answer", "time-out", "applied", "care", "turn", "end-combat", "air")
OVERRIDE_KINDS = ("amend", "undo", "redo", "approve", "veto", "add-wound", "remove-wound", "retime-wound")
OTHER_KINDS = ("hp-changed", "reveal", "set-part-hp", "restore")
HP_MODEL_SOURCES = ("reported", "tray", "copied", "override", "question")


def has_matching_failure(simulation, failure_pattern):
    return any(re.search(failure_pattern, failure) for failure in iter_failures(simulation, MUTATION_SEEDS))


def test_invariants_hold_under_fault_injection():
    with start_simulation() as simulation:
        failures = list(iter_failures(simulation, SEEDS))
    assert not failures, "\n".join(
        [*failures, "Replay one: python -m tests.simulation.run 1 --first SEED --trace"]
    )
    kinds = (*ENTRY_KINDS, *OVERRIDE_KINDS, *OTHER_KINDS)
    assert all(simulation.command_counts[kind] for kind in kinds), simulation.command_counts
    assert all(simulation.hp_statistics[source] for source in HP_MODEL_SOURCES), simulation.hp_statistics


def test_seed_is_deterministic_regardless_of_earlier_seeds():
    def read_journal(simulation, seed):
        simulation.run_seed(seed)
        return [(entry.command, entry.at, entry.changes) for entry in simulation.checker.entries]

    with start_simulation() as simulation:
        first, other, repeated = (read_journal(simulation, seed) for seed in (1, 7, 1))
    assert first == repeated != other


def test_detects_missing_command_deduplication(monkeypatch):
    monkeypatch.setattr(Journal, "find_entry", lambda *_: None)
    monkeypatch.setattr(database, "SCHEMA", database.SCHEMA.replace(", UNIQUE (table_id, command)", ""))
    with start_simulation() as simulation:
        assert has_matching_failure(simulation, r"was resolved 2 times")


def test_detects_override_that_ignores_later_events(monkeypatch):
    """Emulate an override that returns what its event took, and deals the new amount at the current HP."""
    edit_events = timeline.edit_events

    def apply_edits_at_end(state, edits, **options):
        if options.get("relative_checkpoints") is not False:  # not an override
            return edit_events(state, edits, **options)
        for key, event in edits.items():
            old, (current, _) = (
                timeline.get_step(state, key),
                timeline.get_final_states(state, key.timeline_id),
            )
            returned = replace(
                current,
                hp=min(current.max_hp, current.hp + old.before.hp - old.after.hp),
                temp=current.temp + old.before.temp - old.after.temp,
                exhaustion=max(0, current.exhaustion + old.before.exhaustion - old.after.exhaustion),
            )
            result = edit_events(state, {key: event}, **options)
            replayed, _ = timeline.get_final_states(state, key.timeline_id)
            change = infer_change(replayed, apply_change(returned, event.change))
            timeline.append_event(
                state, key.timeline_id, HpEvent(f"{state.seq} {event.id}", event.at, change)
            )
        return result

    monkeypatch.setattr(timeline, "edit_events", apply_edits_at_end)
    with start_simulation() as simulation:
        assert has_matching_failure(simulation, r"check_hp_model: .*\((undo|redo|amend) .*the server has")


@pytest.mark.parametrize(
    ("file", "replacements", "faults", "failure_pattern"),
    [
        ("core/operations.mjs", {"if (!findEntry()) await": "await"}, None, r"was applied \d+ times"),
        (
            "sync/creatures.mjs",
            # Sending a sheet is a round trip too.
            {
                "this.client.ping()": "null",
                "this.sheetReporter.sendChangedSheet(actor)": "null",
                "isModuleDeletion(options)": "false",
            },
            ["dropTabSilently"],
            "nobody removed",
        ),
        ("sync/hp-reports.mjs", {"damage: clampAmount(report.cause?.damage),": ""}, [], "check_hp_model"),
    ],
    ids=["repeats an operation", "trusts an old lease", "omits the amount of damage"],
)
def test_detects_missing_module_safeguard(file, replacements, faults, failure_pattern):
    with start_simulation({"file": file, "replacements": replacements}) as simulation:
        simulation.faults = faults
        assert has_matching_failure(simulation, failure_pattern)

"""Compares the HP timeline with the reference model, over random histories, with no socket."""

from collections import Counter

import pytest

from called_shots_bridge.application import command_processor
from called_shots_bridge.protocol.frames import Ok
from called_shots_bridge.storage.auth import Device
from called_shots_bridge.table import timeline
from tests.support.hp_histories import HOST_TYPES, HistoryPlayer
from tests.support.in_memory_table import InMemoryTable

SEEDS = range(30)
STEP_COUNT = 40
SITUATIONS = (
    *("zero", "maximum", "bleed", "loss", "exhaustion", "checkpoint question", "death question"),
    *("Amend", "Undo", "Redo", "Approve"),
)


class InMemoryClient:
    """The part of `ScriptedClient` that a history uses."""

    def __init__(self, role, seed):
        self.table, self.device = InMemoryTable(seed), Device(role, "table", role, role, None, 0)
        self.creatures, self.incidents = {}, {}

    async def send_command(self, command_type, *values, **fields):
        result = self.table.send_command(command_type, *values, device=self.device, **fields)
        self.creatures.update((view.id, view) for view in result.update.creatures)
        self.incidents.update((view.id, view) for view in result.update.incidents)
        return Ok(result.commit.entry.command, result.commit.entry.incident)


async def play_history(host_name, seed, statistics):
    host_type = HOST_TYPES[host_name]
    try:
        player = HistoryPlayer(InMemoryClient(host_type.role, seed), host_type, seed, statistics)
        await player.play_steps(STEP_COUNT)
    except Exception as error:
        error.add_note(f"The seed was {seed}.")
        raise


@pytest.fixture(autouse=True)
def shrink_pages(monkeypatch):
    """Make short histories span several pages, which are evicted from memory."""
    monkeypatch.setattr(timeline, "PAGE_SIZE", 4)
    monkeypatch.setattr(command_processor, "SNAPSHOT_INTERVAL", 30)


@pytest.mark.parametrize("host_name", HOST_TYPES)
async def test_totals_and_questions_match_the_model(host_name):
    statistics = Counter()
    for seed in SEEDS:
        await play_history(host_name, seed, statistics)
    assert all(statistics[name] >= 2 for name in SITUATIONS), statistics
    assert statistics["race"] or host_name == "server"

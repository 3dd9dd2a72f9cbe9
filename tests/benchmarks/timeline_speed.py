"""An undo of the first of 10,000 HP events on one creature, against the same on 100."""

import asyncio
from contextlib import closing
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from called_shots import Stats, Weapon
from called_shots_bridge.application.command_processor import SNAPSHOT_INTERVAL, CommandProcessor
from called_shots_bridge.client import Client, new_id
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage import journal
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from tests.support.server_process import ServerProcess

SMALL_EVENT_COUNT, LARGE_EVENT_COUNT = 100, 10_000
MAX_HP, FIRST_DAMAGE = 200, 30
ARCHER = c.Sheet("archer", Stats(20, "Archer"))
HISTORIES = {
    "timeline_undo": (*(c.HpCause(damage=9), c.HpCause(healing=5)) * 20, c.HpCause(restores_hp=True)),
    "timeline_undo_worst": (c.HpCause(damage=9), c.HpCause(healing=9)),
}
"""The events that repeat after the first. Only a rest lets the replay rejoin the recorded states."""


def build_sheet(hp):
    return c.Sheet("veteran", Stats(hp, "Veteran", "humanoid", ac=10, max_hp=MAX_HP), player=True)


def build_history(directory, causes, event_count):
    """Create a table with one shot and then `causes`, repeated. Return a GM token and the shot's id."""
    with closing(connect(directory, create=True)) as database, database:
        auth_store = AuthStore(database)
        table_id = auth_store.add_table("Campaign").id
        token, device = auth_store.add_device(table_id, "gm", "Bot", None)
        processor = CommandProcessor(journal.Journal(database, table_id), RulebookRegistry(), Random(1))
        timestamps = count(1.7e9, 5)
        database.execute("BEGIN")

        def execute_command(command):
            commit = processor.handle_command(command, device, next(timestamps)).commit
            journal.write_commit(database, table_id, commit)
            processor.mark_committed(commit)
            return commit.entry.incident

        weapon = Weapon.of(str(FIRST_DAMAGE), "slashing", 9)
        shot = c.Shoot(new_id(), ARCHER, build_sheet(MAX_HP), weapon, "heart", faces={"attack": (19, 19)})
        shot_id, hp = execute_command(shot), MAX_HP - FIRST_DAMAGE
        for cause in islice(cycle(causes), event_count - 1):
            previous_hp, hp = hp, MAX_HP if cause.restores_hp else hp + cause.healing - cause.damage
            execute_command(
                c.HpChanged(new_id(), build_sheet(hp), hp - previous_hp, previous_hp, cause=cause)
            )
    return token, shot_id


async def time_undo(server, token, shot_id):
    """Return the seconds for an undo on a new server process, which reads the timeline's pages from disk."""
    with server:
        async with Client(server.url, token) as client:
            for _ in range(SNAPSHOT_INTERVAL):  # a snapshot evicts the pages that the start loaded
                await client.send(c.Blank(new_id(), on=False))
            revision = (await client.incident(shot_id)).revision
            start = perf_counter()
            await client.send(c.Undo(new_id(), shot_id, revision))
            seconds = perf_counter() - start
            assert client.incidents[shot_id].status == "undone"
            await client.send(c.Redo(new_id(), shot_id, revision + 1))
    return seconds


def run_benchmark(quick):
    metrics = {}
    for name, causes in HISTORIES.items():
        medians = []
        for event_count in (SMALL_EVENT_COUNT, LARGE_EVENT_COUNT):
            with TemporaryDirectory() as temporary_path:
                directory = Path(temporary_path)
                arguments = ServerProcess(directory), *build_history(directory, causes, event_count)
                medians.append(median(asyncio.run(time_undo(*arguments)) for _ in range(1 if quick else 5)))
        small_seconds, large_seconds = medians
        metrics[f"{name}_large_vs_small"] = round(large_seconds / small_seconds, 2)
        metrics[f"{name}_small_ms"] = round(small_seconds * 1000, 2)
        metrics[f"{name}_large_ms"] = round(large_seconds * 1000, 2)
    return metrics

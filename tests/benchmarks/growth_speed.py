"""Latency on a large table against a small one. Both are built from real commands."""

import asyncio
from contextlib import AsyncExitStack, closing
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from msgspec import json

from called_shots import Weapon
from called_shots_bridge.application.command_processor import CommandProcessor
from called_shots_bridge.client import Client, new_id
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage import journal
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from tests.benchmarks.workload import FOE_STATS, Update, Workload, get_next_command
from tests.support.server_process import ServerProcess

SMALL_EVENT_COUNT = 1000
VETERAN = c.Sheet("veteran", FOE_STATS[3])
ARCHER = c.Sheet("archer", FOE_STATS[2])
FACES = {"attack": (19, 19)}


def build_veteran_shot():
    return c.Shoot(new_id(), ARCHER, VETERAN, Weapon.of("1d8+4", "slashing", 9), "leg", faces=FACES)


def build_campaign(directory, event_count):
    """Create a table with `event_count` events. Return a GM token and the id of the first incident.

    `VETERAN` is hit throughout, so that one creature has a history as long as the campaign.
    """
    with closing(connect(directory, create=True)) as database, database:
        auth_store = AuthStore(database)
        table_id = auth_store.add_table("Campaign").id
        token, gm_device = auth_store.add_device(table_id, "gm", "Bot", None)
        _, foundry_device = auth_store.add_device(table_id, "foundry", "Foundry", None)
        processor = CommandProcessor(journal.Journal(database, table_id), RulebookRegistry(), Random(1))
        database.execute("BEGIN")

        def execute_command(command, device):
            result = processor.handle_command(command, device, 1.8e9 + processor.state.seq * 5)
            journal.write_commit(database, table_id, result.commit)
            processor.mark_committed(result.commit)
            return result

        first_incident_id = execute_command(build_veteran_shot(), gm_device).commit.entry.incident
        workload = Workload("hit-locations", 1)
        while processor.state.seq < event_count:
            for commands in (workload.generate_turn_commands(), workload.generate_hit()):
                update = None
                while command := get_next_command(commands, update):
                    update = json.decode(
                        json.encode(execute_command(command, foundry_device).update), type=Update
                    )
            if workload.hit_count % 5 == 0:
                execute_command(c.SetTime(new_id(), workload.hit_count * 60), foundry_device)
                execute_command(build_veteran_shot(), gm_device)
    return token, first_incident_id


async def time_awaitable(awaitable):
    start = perf_counter()
    await awaitable
    return perf_counter() - start


async def start_and_shoot(server, token):
    server.start()
    try:
        async with Client(server.url, token) as client:
            await client.send(build_veteran_shot())
    finally:
        server.kill()


async def send_console_queries(url, token):
    """Send the queries that the console sends when it opens."""
    async with Client(url, token) as client:
        await client.send(c.GetCreatures(new_id()))
        await client.send(c.GetLines(new_id(), client.welcome.latest + 1))


async def compare_tables(tables, repeats):
    times = {name: ([], []) for name in ("start", "undo", "console")}
    for _ in range(repeats):
        for side, (server, token, _incident_id) in enumerate(tables):
            times["start"][side].append(await time_awaitable(start_and_shoot(server, token)))
    async with AsyncExitStack() as stack:
        clients = [
            await stack.enter_async_context(Client(stack.enter_context(server).url, token))
            for server, token, _ in tables
        ]
        for _ in range(repeats * 5):
            for side, (client, (server, token, first_incident_id)) in enumerate(
                zip(clients, tables, strict=True)
            ):
                revision = (await client.incident(first_incident_id)).revision
                times["undo"][side].append(
                    await time_awaitable(client.send(c.Undo(new_id(), first_incident_id, revision)))
                )
                await client.send(c.Redo(new_id(), first_incident_id, revision + 1))
                times["console"][side].append(await time_awaitable(send_console_queries(server.url, token)))
    metrics = {}
    for name, (small_times, large_times) in times.items():
        metrics[f"{name}_large_vs_small"] = round(median(large_times) / median(small_times), 2)
        metrics[f"{name}_small_ms"] = round(median(small_times) * 1000, 2)
        metrics[f"{name}_large_ms"] = round(median(large_times) * 1000, 2)
    return metrics


def run_benchmark(quick):
    large_event_count = 15_000 if quick else 100_000
    with TemporaryDirectory() as temporary_path:
        event_counts = {
            Path(temporary_path) / str(event_count): event_count
            for event_count in (SMALL_EVENT_COUNT, large_event_count)
        }
        tables = [
            (ServerProcess(directory), *build_campaign(directory, event_count))
            for directory, event_count in event_counts.items()
        ]
        return {"large_events": large_event_count} | asyncio.run(compare_tables(tables, 3 if quick else 9))

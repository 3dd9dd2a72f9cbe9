"""Soak test beside release 0.1, with a viewer per table: `python -m tests.faults.soak TABLES SECONDS`."""

import asyncio
import sys
import time
from contextlib import AsyncExitStack, closing
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from msgspec import json

from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server import process
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from called_shots_bridge.storage.journal import Journal
from tests.benchmarks.server_speed import get_rss_mb
from tests.benchmarks.socket_client import (
    exchange_frame,
    open_authenticated_socket,
    open_socket,
    play_hit,
)
from tests.benchmarks.workload import Workload
from tests.support import release_0_1
from tests.support.server_process import ServerProcess

SECONDS_BETWEEN_HITS = 5
SAMPLE_COUNT = 10


def add_tables(data_directory, table_count):
    """Return a Foundry and a viewer token for each new table, by table id."""
    with closing(connect(data_directory)) as database, database:
        database.execute("BEGIN")
        auth = AuthStore(database)
        tables = [auth.add_table(f"Table {n}").id for n in range(table_count)]
        return {
            table_id: [auth.add_device(table_id, role, role, None)[0] for role in ("foundry", "viewer")]
            for table_id in tables
        }


async def count_lines(socket, line_count):
    """Count the received lines in `line_count[0]`, and fail on a gap or a duplicate."""
    async for data in socket:
        for line in json.decode(data).get("lines", ()):
            assert line["n"] == line_count[0] + 1
            line_count[0] += 1


async def send_workload(socket, workload, start, end, latencies):
    for due_ms in range(int(start * 1000), int(end * 1000), SECONDS_BETWEEN_HITS * 1000):
        await asyncio.sleep(due_ms / 1000 - time.monotonic())
        latencies.append(await play_hit(socket, workload))


async def run_soak_test(server, table_count, seconds, is_release_0_1=False):
    line_counts, latencies, rss_samples = {}, [], []
    with server, closing(connect(server.data_directory)) as database:
        tokens = add_tables(server.data_directory, table_count)
        async with AsyncExitStack() as stack:
            tables, watchers = [], []
            for (table, (token, viewer_token)), rules in zip(tokens.items(), cycle(RULEBOOK_CLASSES)):
                socket, viewer = (
                    await open_authenticated_socket(stack, server.url, token),
                    await stack.enter_async_context(open_socket(server.url)),
                )
                await exchange_frame(socket, json.encode(c.Configure("rules", rules)))
                await viewer.send(json.encode(c.Hello(PROTOCOL, viewer_token)))
                watchers.append(asyncio.create_task(count_lines(viewer, line_counts.setdefault(table, [0]))))
                tables.append((socket, Workload(rules, len(tables), is_release_0_1)))
            now = time.monotonic()
            load = asyncio.gather(
                *(
                    send_workload(
                        *table, now + n * SECONDS_BETWEEN_HITS / table_count, now + seconds, latencies
                    )
                    for n, table in enumerate(tables)
                )
            )
            while not load.done():
                await asyncio.wait([load], timeout=seconds / SAMPLE_COUNT)
                rss_samples.append(get_rss_mb(server.process))
            await load
            await asyncio.sleep(2)
            assert not any(watcher.done() for watcher in watchers)
            written_count = sum(Journal(database, table).get_last_line_number("public") for table in tokens)
    return {
        "tables": table_count,
        "hits": len(latencies),
        "hit_median_ms": round(median(latencies) * 1000, 1),
        "hit_p99_ms": round(quantiles(latencies, n=100)[-1] * 1000, 1),
        "lines": written_count,
        "lines_lost": written_count - sum(lines for [lines] in line_counts.values()),
        "rss_mb": rss_samples,
    }


async def main(table_count, seconds):
    with TemporaryDirectory() as temporary_path:
        directory, load = Path(temporary_path), (int(table_count), int(seconds))
        print("current:", current := await run_soak_test(ServerProcess(directory / "data"), *load))
        old_server = release_0_1.create_server(directory)
        print("release 0.1:", old := await run_soak_test(old_server, *load, is_release_0_1=True))
        print("soak_p99_vs_baseline:", round(current["hit_p99_ms"] / old["hit_p99_ms"], 2))


if __name__ == "__main__":
    process.run_until_stopped(main(*sys.argv[1:]))

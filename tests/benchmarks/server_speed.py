"""Throughput and storage for each hit, beside a server of release 0.1, and idle memory."""

import asyncio
import subprocess
from contextlib import AsyncExitStack
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.storage.backups import replace_backup
from tests.benchmarks.socket_client import open_table, play_hit
from tests.benchmarks.workload import Workload
from tests.support import release_0_1
from tests.support.server_process import ServerProcess

TABLE_COUNT = 100


async def open_tables(stack, server, count, is_release_0_1):
    return [
        (await open_table(stack, server, f"table{index}", rules), Workload(rules, index, is_release_0_1))
        for index, rules in zip(range(count), cycle(RULEBOOK_CLASSES))
    ]


async def time_hits(tables, hits_per_table):
    async def play_hits(socket, workload):
        for _ in range(hits_per_table):
            await play_hit(socket, workload)

    start = perf_counter()
    await asyncio.gather(*(play_hits(*table) for table in tables))
    return perf_counter() - start


async def measure_throughput(sides, hits_per_table, round_count):
    """Measure hits per second, with the turns between them. The two servers take turns."""
    rounds = [[await time_hits(tables, hits_per_table) for tables in sides] for _ in range(round_count)]
    current, old = (TABLE_COUNT * hits_per_table / median(times) for times in zip(*rounds, strict=True))
    return {
        "throughput_vs_baseline": round(median(old_time / time for time, old_time in rounds), 2),
        "throughput_hits_per_s": round(current),
        "throughput_baseline_hits_per_s": round(old),
    }


async def measure_storage(server, tables, hits_per_table):
    """Return the growth of a backup in kB for each hit, with the turns between them and their snapshots."""

    def measure_backup():
        replace_backup(server.data_directory, backup_file := server.data_directory / "benchmark.db")
        return backup_file.stat().st_size

    await time_hits(tables, 30)
    size = measure_backup()
    await time_hits(tables, hits_per_table)
    return round((measure_backup() - size) / len(tables) / hits_per_table / 1000, 1)


def get_rss_mb(process):
    """Return the resident memory of `process` in MB. Requires `ps`, which Windows lacks."""
    return round(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) / 1024, 1)


async def compare_servers(server, old_server, quick):
    metrics = {"idle_rss_mb": get_rss_mb(server.process)}
    async with AsyncExitStack() as stack:
        sides = [
            await open_tables(stack, side, TABLE_COUNT, side is old_server) for side in (server, old_server)
        ]
        metrics |= await measure_throughput(sides, *((3, 2) if quick else (12, 5)))
        for key, side, tables in zip(
            ("kb_per_hit", "baseline_kb_per_hit"), (server, old_server), sides, strict=True
        ):
            metrics[key] = await measure_storage(side, tables[: len(RULEBOOK_CLASSES)], 50 if quick else 240)
    return metrics


def run_benchmark(quick):
    with TemporaryDirectory() as temporary_path:
        directory = Path(temporary_path)
        with ServerProcess(directory / "data") as server, release_0_1.create_server(directory) as old_server:
            return asyncio.run(compare_servers(server, old_server, quick))

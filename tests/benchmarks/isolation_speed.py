"""A small table's 99th percentile for a hit while a large table does a long read, over the same alone."""

import asyncio
from contextlib import AsyncExitStack, closing
from multiprocessing import get_context
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.request import Request, urlopen

from msgspec import json
from websockets.sync.client import connect as connect_socket

from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from tests.benchmarks.growth_speed import build_campaign
from tests.benchmarks.socket_client import open_table, play_hit
from tests.benchmarks.workload import FOE_STATS, Workload
from tests.support.in_memory_table import InMemoryTable
from tests.support.server_process import ServerProcess

SECONDS_BETWEEN_HITS = 0.005


def build_crowded_table(directory, creature_count):
    """Create a table with `creature_count` wounded creatures, and return a GM token for it."""
    with closing(connect(directory)) as database, database:
        database.execute("BEGIN")
        table = InMemoryTable(connection=database)
        for index in range(creature_count):
            table.send_command(c.AddWound, c.Sheet(f"ogre {index}", FOE_STATS[0]), "arm-hurt", "left-arm")
        return AuthStore(database).add_device(table.id, "gm", "Bot", None)[0]


def repeat_download(port, token, path, has_started):
    request = Request(f"http://127.0.0.1:{port}/api/{path}", headers={"Authorization": f"Bearer {token}"})
    while True:
        with urlopen(request) as response:
            response.read()
        has_started.set()


def repeat_listing(port, token, _path, has_started):
    with connect_socket(f"ws://127.0.0.1:{port}/ws", max_size=None, proxy=None, compression=None) as socket:
        socket.send(json.encode(c.Hello(PROTOCOL, token)).decode())
        while True:
            socket.send(json.encode(c.GetCreatures("list")).decode())
            while not socket.recv(decode=False).startswith(b'{"type":"creatures"'):
                pass
            has_started.set()


async def measure_p99(table, seconds):
    latencies, end = [], perf_counter() + seconds
    while perf_counter() < end:
        latencies.append(await play_hit(*table))
        await asyncio.sleep(SECONDS_BETWEEN_HITS)
    return quantiles(latencies, n=100, method="inclusive")[-1]


async def compare_loads(server, loads, seconds):
    spawn = get_context("spawn")
    async with AsyncExitStack() as stack:
        table = await open_table(stack, server, "small", "hit-locations"), Workload("hit-locations", 1)
        await play_hit(*table)
        alone = await measure_p99(table, seconds)
        metrics = {"isolation_alone_p99_ms": round(alone * 1000, 1)}
        for name, (function, *arguments) in loads.items():
            has_started = spawn.Event()
            process = spawn.Process(target=function, args=(server.port, *arguments, has_started), daemon=True)
            process.start()
            assert await asyncio.to_thread(has_started.wait, 120), f"the load {name} did not start"
            metrics[f"isolation_{name}_vs_alone"] = round(await measure_p99(table, seconds) / alone, 2)
            assert process.is_alive(), f"the load {name} failed"
            process.kill()
    return metrics


def run_benchmark(quick):
    with TemporaryDirectory() as temporary_path:
        directory = Path(temporary_path) / "data"
        token, _ = build_campaign(directory, 2000 if quick else 30_000)
        loads = {
            "export": (repeat_download, token, "export?format=csv&audience=gm"),
            "recap": (repeat_download, token, "recap"),
            "creatures": (repeat_listing, build_crowded_table(directory, 500 if quick else 5000), None),
        }
        with ServerProcess(directory) as server:
            return asyncio.run(compare_loads(server, loads, 0.8 if quick else 10))

"""Fan-out latency to 1,000 viewers, against the floor in `send_loop.py`, and the peak memory of an export."""

import resource
import subprocess
import sys
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from msgspec import json

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from tests.support.clients import HERO, SWORD, build_ogre_sheet
from tests.support.raw_websocket import RawWebSocketClient
from tests.support.server_process import ServerProcess

VIEWER_COUNT = 1000
EVENTS_TO_STALL = 500
"""Enough events to fill every buffer between the server and a socket with a small receive buffer."""
SMALL_EXPORT_EVENTS = 2_000

# Reads the peak memory from `VmHWM`, because `ru_maxrss` is inherited from the parent process.
EXPORT_SCRIPT = """
import re, sys
from called_shots_bridge.cli import main
try:
    main()
finally:
    print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr)
"""


def generate_shot_frames():
    for index in count():
        target = c.Sheet(f"ogre-{index}", build_ogre_sheet().stats, "Ogre")
        yield json.encode(c.Shoot(str(index), HERO, target, SWORD, "leg", faces={"attack": (15, 16)}))


def time_broadcast(source, frame, viewers):
    """Send `frame`. Return the seconds until all `viewers` have received the result, and that result."""
    start = perf_counter()
    source.send(frame)
    # Read the last subscriber first, so that this process wakes rarely and does not compete with the server.
    received = [viewer.receive() for viewer in reversed(viewers)]
    elapsed = perf_counter() - start
    assert len(set(received)) == 1
    return elapsed, received[0]


def open_table(stack, server):
    """Connect a GM, one stalled viewer and `VIEWER_COUNT` reading viewers to a new table."""
    with closing(connect(server.data_directory)) as database:
        auth_store = AuthStore(database)
        table_id = auth_store.add_table("Stream").id
        gm_token, viewer_token = (
            auth_store.add_device(table_id, role, "", None)[0] for role in ("gm", "viewer")
        )
    gm, stalled = (
        stack.enter_context(RawWebSocketClient(server.port, small_buffers=small_buffers))
        for small_buffers in (False, True)
    )
    gm.authenticate(gm_token)
    gm.receive()
    stalled.authenticate(viewer_token)
    shot_frames = generate_shot_frames()
    for _ in range(EVENTS_TO_STALL):
        gm.send(next(shot_frames))
        gm.receive()
    viewers = []
    for _ in range(VIEWER_COUNT):
        viewers.append(viewer := stack.enter_context(RawWebSocketClient(server.port)))
        viewer.authenticate(viewer_token)
        viewer.receive()  # the backlog
    return gm, shot_frames, viewers


def start_floor_server(stack):
    command = [sys.executable, Path(__file__).with_name("send_loop.py")]
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    stack.callback(process.kill)
    port = int(process.stdout.readline())
    viewers = [stack.enter_context(RawWebSocketClient(port)) for _ in range(VIEWER_COUNT)]
    for viewer in viewers:
        viewer.send(b"hello")
        viewer.receive()
    return stack.enter_context(RawWebSocketClient(port, "/source")), viewers


def measure_fan_out(directory, repeats):
    """Measure fan-out. Unlike the floor, the server also resolves, commits and has a stalled viewer."""
    with ExitStack() as stack:
        source, floor_viewers = start_floor_server(stack)
        gm, shot_frames, viewers = open_table(stack, stack.enter_context(ServerProcess(directory)))
        server_times, floor_times = [], []
        for _ in range(repeats):
            elapsed, frame = time_broadcast(gm, next(shot_frames), viewers)
            gm.receive()
            assert b"Hurt leg" in frame
            server_times.append(elapsed)
            floor_times.append(time_broadcast(source, frame, floor_viewers)[0])
    return {
        "fan_out_vs_floor": round(median(server_times) / median(floor_times), 2),
        "fan_out_ms": round(median(server_times) * 1000, 2),
        "fan_out_floor_ms": round(median(floor_times) * 1000, 2),
    }


def measure_export(directory, event_count):
    """Pad the public log to `event_count` lines and export it. Return the peak MB and the seconds."""
    copy_query = """INSERT INTO lines
        SELECT table_id, audience, n + ?1, at, kind, incident || ?1, correction, body
        FROM lines WHERE audience = 'public' AND n <= ?2"""
    with closing(connect(directory)) as database:
        count_query = "SELECT max(n) FROM lines WHERE audience = 'public'"
        while (line_count := database.execute(count_query).fetchone()[0]) < event_count:
            database.execute(copy_query, (line_count, event_count - line_count))
    command = [sys.executable, "-c", EXPORT_SCRIPT, "log", "--data", directory, "--format", "csv"]
    start = perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert sum(1 for _ in process.stdout) == event_count + 1
        return int(process.stderr.read()) / 1024, perf_counter() - start


def run_benchmark(quick: bool) -> dict:
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, 3 * VIEWER_COUNT), hard_limit))
    event_count = 20_000 if quick else 100_000
    with TemporaryDirectory() as temporary_path:
        directory = Path(temporary_path, "data")
        metrics = measure_fan_out(directory, 25 if quick else 80)
        (small_peak_mb, _), (large_peak_mb, seconds) = (
            measure_export(directory, SMALL_EXPORT_EVENTS),
            measure_export(directory, event_count),
        )
    return metrics | {
        "export_memory_large_vs_small": round(large_peak_mb / small_peak_mb, 2),
        "export_events": event_count,
        "export_peak_mb": round(large_peak_mb, 1),
        "export_small_peak_mb": round(small_peak_mb, 1),
        "export_seconds": round(seconds, 2),
    }

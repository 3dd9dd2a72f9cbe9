"""The frames that the module sends for a hit with a save, and the round trips that a player waits for."""

import asyncio
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.async_api import async_playwright

from tests.browser.foundry.hit_trace import start_tracing, trace_hit
from tests.browser.foundry.session import FoundrySession
from tests.fakes.foundry import ProfilePool, World, actors
from tests.fakes.foundry.browser import FLAGS, find_chromium
from tests.support.delay_proxy import DelayProxy
from tests.support.server_process import ServerProcess

DELAY_SECONDS = 0.1
SHOTS = (
    ("hit-locations", "left-arm", (18, 19)),
    ("limb-hp", "head", (18,)),
    ("balanced", "right-arm", (18,)),
)
"""The rulebook, part and attack dice of shots that call for a save."""


async def trace_hits(session, proxy, shots):
    """Return the traces of `shots` with no delay, and those with `DELAY_SECONDS`."""
    await session.start()
    await start_tracing(session)
    traces = {0: [], DELAY_SECONDS: []}
    for rules, part, faces in shots:
        await session.send_request(type="configure", rules=rules)
        for proxy.round_trip_seconds, results in traces.items():
            results.append(
                await trace_hit(session, session.world.place_token(actors.build_ogre()), part, faces)
            )
    return traces.values()


async def measure_frames(server, shots):
    async with (
        DelayProxy(server.port) as proxy,
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS) as browser,
        ProfilePool(browser, scale_factor=0.25) as pool,
        World(pool) as world,
    ):
        server.port = proxy.port
        direct, delayed = await trace_hits(FoundrySession(world, server), proxy, shots)
    traces = [*direct, *delayed]
    assert all("answer" in trace.frames for trace in traces), "a shot called for no save"

    def count_round_trips(field):
        added = (
            getattr(slow, field) - getattr(fast, field) for fast, slow in zip(direct, delayed, strict=True)
        )
        return round(median(added) / DELAY_SECONDS, 2)

    return {
        "frames_per_hit": max(len(trace.frames) for trace in traces),
        "commands_per_hit": max(
            sum(not frame.startswith("get-") for frame in trace.frames) for trace in traces
        ),
        "round_trips_to_hp": count_round_trips("seconds_to_hp"),
        "round_trips_to_wound": count_round_trips("seconds_to_wound"),
    }


def run_benchmark(quick):
    with TemporaryDirectory() as directory, ServerProcess(Path(directory) / "data") as server:
        return asyncio.run(measure_frames(server, SHOTS[:2] if quick else SHOTS * 3))

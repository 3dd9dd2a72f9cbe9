"""Latency of each terminating CLI command, HTTP route and page, on a small and a large campaign."""

import asyncio
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import aiohttp
from msgspec.structs import replace
from playwright.async_api import async_playwright

from called_shots_bridge.client import Client
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect
from tests.benchmarks.growth_speed import (
    SMALL_EVENT_COUNT,
    build_campaign,
    build_veteran_shot,
    time_awaitable,
)
from tests.fakes.foundry.browser import find_chromium, run_chromium
from tests.support.server_process import COMMAND, ServerProcess

LARGE_EVENT_COUNT = 100_000
NIGHT_SECONDS = 4500
TROLL = 'name = "Troll"\ntype = "giant"\nac = 15\nhp = 84\n'
# Allow bytecode caching, as in an installed copy.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

QUICK_COMMANDS = {"help": "--help", "shot": "shot --target troll.toml --at head --bonus 7 --damage 1d8+4"}
COMMANDS = QUICK_COMMANDS | {
    "shot_help": "shot --help",
    "odds": "odds --target troll.toml --bonus 7 --damage 1d8+4",
    "simulate": "simulate --duels 100",
    "body": "body Troll --type giant",
    "rules_list": "rules list --data .",
    "rules_show": "rules show",
    "rules_check": "rules check house.toml --data .",
    "rules_handout": "rules handout",
    "install": "install-module --zip module.zip --data .",
    "demo": "demo --once",
}
CAMPAIGN_COMMANDS = {
    "pair": "pair",
    "log": "log",
    "log_night": "log --night last",
    "log_fight": "log --fight last",
    "log_contents": "log --contents",
    "doctor": "doctor",
    "backup": "backup backup.db",
}
FIXED_ROUTES = {"manifest": "/foundry/module.json", "module_zip": "/foundry/module.zip"}
CAMPAIGN_ROUTES = {
    "lines": "/api/lines",
    "spans": "/api/spans",
    "recap": "/api/recap",
    "recap_night": "/api/recap?night=last",
    "export_night": "/api/export?night=last",
    "export_chapters": "/api/export?night=last&format=chapters",
    **{f"export_{name}": f"/api/export?format={name}" for name in ("text", "markdown", "jsonl", "csv")},
}
# The path of each page, and a selector that matches once its content is rendered.
PAGES = {
    "index": ("/", "main.door"),
    "console": ("/console#{code}", "main article"),
    "overlay": ("/overlay?layout=log#{viewer}", "main.log > *"),
    "watch": ("/watch#{viewer}", ".story > *"),
    "recap": ("/recap#{viewer}", ".totals"),
}


class Campaign:
    """A server with a generated table. Its continuous log is split into game nights one week apart."""

    def __init__(self, directory, event_count):
        self.directory = directory
        self.server = ServerProcess(directory, env=ENVIRONMENT)
        self.token, _ = build_campaign(directory, event_count)
        with closing(connect(directory)) as database:
            (end,) = database.execute("SELECT max(at) FROM lines").fetchone()
            database.execute(
                "UPDATE lines SET at = at - 604800 * CAST((? - at) / ? AS INT)", (end, NIGHT_SECONDS)
            )
            auth_store = AuthStore(database)
            self.viewer_token, _ = auth_store.add_device(
                auth_store.get_last_played_table().id, "viewer", "", None
            )


async def compare_timings(name, time_first, time_second, repeats, labels=("large", "small")):
    """Alternate `time_first` and `time_second`, which return seconds, after one warm-up run of each."""
    samples = [(await time_first(), await time_second()) for _ in range(repeats + 1)][1:]
    first, second = map(median, zip(*samples, strict=True))
    return {
        f"{name}_{labels[0]}_vs_{labels[1]}": round(first / second, 2),
        f"{name}_{labels[0]}_ms": round(first * 1000, 2),
        f"{name}_{labels[1]}_ms": round(second * 1000, 2),
    }


async def time_process(directory, *command):
    start = perf_counter()
    process = await asyncio.create_subprocess_exec(
        *command, cwd=directory, env=ENVIRONMENT, stdout=subprocess.DEVNULL
    )
    assert await process.wait() == 0, command
    return perf_counter() - start


async def measure_commands(directory, command_lines, repeats):
    (directory / "troll.toml").write_text(TROLL)
    (directory / "house.toml").write_text('extends = "hit-locations"\nparts.head.ac = 6\n')
    metrics, time_python = {}, partial(time_process, directory, sys.executable, "-c", "pass")
    for name, command_line in command_lines.items():
        time_command = partial(time_process, directory, *COMMAND, *command_line.split())
        metrics |= await compare_timings(name, time_command, time_python, repeats, ("command", "python"))
    return metrics


async def time_campaign_command(command_line, campaign):
    directory = campaign.directory
    if command_line.startswith("backup"):
        (directory / "backup.db").unlink(missing_ok=True)
    return await time_process(directory, *COMMAND, *command_line.split(), "--data", directory)


async def time_restore(campaign):
    directory = campaign.directory
    with TemporaryDirectory() as empty_directory:
        return await time_process(directory, *COMMAND, "restore", "backup.db", "--data", empty_directory)


async def time_request(http, path, campaign):
    start = perf_counter()
    headers = {"Authorization": f"Bearer {campaign.viewer_token}"}
    async with http.get(campaign.server.address + path, headers=headers) as response:
        await response.read()
    return perf_counter() - start


async def time_shots_during(client, background_job):
    """Send shots until `background_job` completes. Return their median latency in seconds."""
    background_task, times = asyncio.create_task(background_job()), []
    while not background_task.done():
        shot = build_veteran_shot()
        new_target = replace(shot.target, id=shot.id)  # avoids the per-creature wound limit
        times.append(await time_awaitable(client.send(replace(shot, target=new_target))))
        await asyncio.sleep(0.01)
    await background_task
    return median(times)


async def time_page_load(browser, path, selector, campaign):
    """Return the seconds until `selector` matches, loading `path` with an empty cache."""
    url = campaign.server.address + path.format(
        code=campaign.server.create_pairing_code(), viewer=campaign.viewer_token
    )
    # Record the time inside the page, because Playwright's polling interval is too coarse.
    observer_script = """window.contentRendered = new Promise((resolve) => new MutationObserver(() => {
        if (document.querySelector(%r)) resolve(performance.now());
    }).observe(document, { childList: true, subtree: true }))"""
    async with await browser.new_context() as context, asyncio.timeout(30):
        page = await context.new_page()
        await page.add_init_script(observer_script % selector)
        await page.goto(url)
        return await page.evaluate("contentRendered") / 1000


async def measure_campaigns(large, small, repeats):
    metrics = {}

    async def compare_sizes(name, action):
        metrics.update(await compare_timings(name, partial(action, large), partial(action, small), repeats))

    for name, command_line in CAMPAIGN_COMMANDS.items():
        await compare_sizes(name, partial(time_campaign_command, command_line))
    await compare_sizes("restore", time_restore)
    async with aiohttp.ClientSession(raise_for_status=True) as http:
        for name, path in FIXED_ROUTES.items():
            time_route, time_health = (
                partial(time_request, http, route_path, large) for route_path in (path, "/healthz")
            )
            metrics |= await compare_timings(name, time_route, time_health, repeats, ("route", "healthz"))
        for name, path in CAMPAIGN_ROUTES.items():
            await compare_sizes(name, partial(time_request, http, path))
        if chromium_path := find_chromium():
            with run_chromium(chromium_path) as address:
                async with async_playwright() as playwright:
                    browser = await playwright.chromium.connect_over_cdp(address)
                    for name, (path, selector) in PAGES.items():
                        await compare_sizes(f"{name}_page", partial(time_page_load, browser, path, selector))
        async with Client(large.server.url, large.token) as client:
            time_idle = partial(time_shots_during, client, partial(asyncio.sleep, 0.3))
            for name, route in {"recap": "recap", "export": "export_csv"}.items():
                time_busy = partial(
                    time_shots_during, client, partial(time_request, http, CAMPAIGN_ROUTES[route], large)
                )
                metrics |= await compare_timings(
                    f"shot_amid_{name}", time_busy, time_idle, repeats, ("busy", "idle")
                )
    return metrics


def run_benchmark(quick):
    with TemporaryDirectory() as temporary_path, ExitStack() as stack:
        directory = Path(temporary_path)
        if quick:
            return asyncio.run(measure_commands(directory, QUICK_COMMANDS, 2))
        metrics = asyncio.run(measure_commands(directory, COMMANDS, 5))
        large, small = (
            Campaign(directory / str(event_count), event_count)
            for event_count in (LARGE_EVENT_COUNT, SMALL_EVENT_COUNT)
        )
        for campaign in (large, small):
            stack.enter_context(campaign.server)
        return metrics | asyncio.run(measure_campaigns(large, small, 3))

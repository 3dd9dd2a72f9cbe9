"""Capture the overlay: `python -m tests.browser.pages.stream_screenshots [OUTPUT_DIRECTORY]`.

Without an argument, update the README's image. With one, capture every layout and theme at 720p and 1080p.
"""

import asyncio
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

from playwright.async_api import async_playwright

from called_shots_bridge.cli.demo import SEED
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server.demo_fight import WEAPONS, DemoFight
from tests.browser.pages.screenshots import IMAGE_DIRECTORY
from tests.fakes.foundry.browser import find_chromium, run_chromium
from tests.support.server_fixtures import serve_in_process

MAP_PATH = Path(__file__).with_name("battle-map.html")
PARTY_QUERY = "layout=party&position=top-left"
SCENES = {
    "overlay": (720, ["layout=popup", PARTY_QUERY]),
    "overlay-1080": (1080, ["layout=popup", PARTY_QUERY, "layout=log&position=bottom-right"]),
    "overlay-light": (720, ["theme=light&position=top", "theme=light&layout=log"]),
    "overlay-parchment": (720, ["theme=parchment&position=bottom-right", f"theme=parchment&{PARTY_QUERY}"]),
}


async def iterate_views(page, gm, address, token):
    """Navigate to each view, and yield its name while it is displayed."""
    await DemoFight(gm, 0, lambda _: None).play()
    [held] = [incident for incident in gm.incidents.values() if incident.status == "held"]
    await gm.send_command(c.Approve, held.id, held.revision)
    await gm.send_shot("pell", "left-leg", "beggar", attack=(18, 19), damage=8, duration=4)
    await page.route("**/map?*", lambda route: route.fulfill(path=MAP_PATH))
    for name, (height, sources) in SCENES.items():
        await page.set_viewport_size({"width": height * 16 // 9, "height": height})
        await page.goto(
            f"{address}/map?{urlencode([('source', f'overlay?{query}#{token}') for query in sources])}"
        )
        for frame in page.frames[1:]:
            await frame.locator("[data-status=up]").wait_for(state="attached")
        await gm.send_command(c.Blank)  # clears the pop-up of the previous shot
        await gm.send_command(c.Blank, on=False)
        faces = {"attack": (20, 20), "damage": (9, 8), "save": (18,), "duration": (2,)}
        reply = await gm.send_command(
            c.Shoot, "brannoc", "drake", WEAPONS["brannoc"], "right-wing", faces=faces
        )
        await page.frames[1].get_by_text("Brannoc lands").wait_for()
        yield name
        await gm.send_command(c.Undo, reply.incident, gm.incidents[reply.incident].revision)
    await page.set_viewport_size({"width": 900, "height": 1000})
    for name in ("watch", "recap"):
        await page.goto(f"{address}/{name}#{token}")
        await page.locator(".blow").first.wait_for()
        yield name


async def main(output_directory):
    async with AsyncExitStack() as stack:
        data_directory = Path(stack.enter_context(TemporaryDirectory()))
        harness = await stack.enter_async_context(serve_in_process(data_directory, random=Random(SEED)))
        harness.server.auth.add_table("Gallows Bridge")
        gm, address = await harness.connect_gm(), harness.server.address
        token = (await gm.send_command(c.GetViewerLink)).token
        chromium = stack.enter_context(run_chromium(find_chromium()))
        browser = await (await stack.enter_async_context(async_playwright())).chromium.connect_over_cdp(
            chromium
        )
        page = await browser.new_page(color_scheme="dark")
        async for name in iterate_views(page, gm, address, token):
            path = (output_directory or IMAGE_DIRECTORY) / f"{name}.png"
            await page.screenshot(path=path, animations="disabled", full_page=name == "recap")
            if not output_directory:
                break


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None))

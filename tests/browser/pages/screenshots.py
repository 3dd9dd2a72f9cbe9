"""Capture the console's screenshots: `python -m tests.browser.pages.screenshots [OUTPUT_DIRECTORY]`.

Without an argument, update docs/images. With one, capture every view in both themes and on small screens.
"""

import asyncio
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from playwright.async_api import async_playwright, expect

from called_shots import Remedy, Request, Weapon
from called_shots_bridge.cli.demo import SEED
from called_shots_bridge.client import pair
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server.demo_fight import DemoFight
from tests.browser.pages.console import ConsolePage
from tests.fakes.foundry.browser import find_chromium, run_chromium
from tests.support.clients import build_sheet
from tests.support.server_fixtures import serve_in_process
from tests.support.shots import HIT_FACES

IMAGE_DIRECTORY = Path(__file__).resolve().parents[3] / "docs/images"
DOCUMENTED_VIEWS = {
    "dark": {"fight", "creature", "timeline", "odds", "stream"},
    "light": {"amend", "practice", "lab"},
}
SCREENS = {
    "dark": {"color_scheme": "dark", "viewport": {"width": 1280, "height": 960}},
    "light": {"color_scheme": "light", "viewport": {"width": 1280, "height": 960}},
    "tablet": {"color_scheme": "dark", "viewport": {"width": 820, "height": 1180}, "has_touch": True},
    "phone": {"color_scheme": "light", "viewport": {"width": 375, "height": 812}, "has_touch": True},
}


async def play_timeline(gm):
    """Give a new creature each kind of HP event, and return the last shot before a manual edit."""

    async def edit_stats(**stats):
        sheet = (await gm.send_command(c.GetCreatures, ("troll",))).creatures[0].sheet
        await gm.send_command(c.Seen, (replace(sheet, stats=replace(sheet.stats, **stats)),))

    async def send_hit(amount, **fields):
        weapon = Weapon.of(str(amount), "slashing", 7)
        reply = await gm.send_command(c.Shoot, "brannoc", "troll", weapon, faces=HIT_FACES, **fields)
        return gm.incidents[reply.incident]

    await gm.send_command(c.Seen, (build_sheet("troll", name="Bog Troll", hp=84, max_hp=84),))
    for amount in (12, 17, 9):
        await send_hit(amount)
    await gm.send_command(c.GiveCare, "troll", Remedy(10, "regeneration"))
    await edit_stats(temp_hp=15)
    await send_hit(8)
    await send_hit(21, private=True)
    shot = await send_hit(14)
    await edit_stats(hp=35)
    await send_hit(16)
    await send_hit(23)
    await gm.send_command(c.GiveCare, "troll", Remedy(10, "magic"))
    return shot


async def iterate_views(console, gm, address, console_url):
    """Navigate to each view, and yield its name while it is displayed."""
    page = console.page
    for name, url in {"index": address, "sign-in": f"{address}/console", "home": console_url}.items():
        await page.goto("about:blank")
        await page.goto(url)
        await expect(page.get_by_role("heading").last).to_be_visible()
        yield name
    await console.open_tab("Fight")
    yield "empty"
    await DemoFight(gm, 0, lambda _: None).play()
    await expect(console.get_button("Approve")).to_be_visible()
    yield "fight"
    await console.get_button("Amend", console.get_card("Old Beggar lands")).click()
    await console.fill_fields({"Result": "hit"})
    await expect(console.dialog).to_contain_text("Before")
    yield "amend"
    await page.keyboard.press("Escape")
    await console.get_button("Undo", console.get_card("Old Beggar lands")).click()
    await expect(console.dialog).to_contain_text("Before")
    yield "undo"
    await page.keyboard.press("Escape")

    await console.open_creature("Toll Ogre")
    await expect(console.get_card("Pell hits")).to_be_visible()
    yield "creature"
    for name in ("Add wound", "Prepare creature"):
        await console.get_button(name).click()
        await expect(console.dialog).to_be_visible()
        yield name.lower().replace(" ", "-")
        await page.keyboard.press("Escape")
    await console.open_tab("Practice")
    await console.fill_fields({"Attacker": "Isaude", "Target": "Marsh Drake"})
    await page.get_by_role("radiogroup", name="Aim at").get_by_label("Neck").check()
    yield "practice"
    await console.get_button("Add a creature").click()
    await expect(console.dialog).to_be_visible()
    yield "add-creature"
    await page.keyboard.press("Escape")

    await console.open_tab("Odds")
    await console.fill_fields({"Target": "Toll Ogre"})
    await expect(page.locator(".odds:not(.stale)").get_by_label("Toll Ogre")).to_be_visible()
    yield "odds"
    await gm.send_shot("pell", "left-leg", "beggar", attack=(18, 19), damage=8, duration=4)
    await console.open_tab("Stream")
    await console.get_button("Make links").click()
    await page.frame_locator("iframe").locator(".slab").wait_for()
    yield "stream"
    await console.open_tab("Lab")
    await console.fill_fields({"Duels for each row": 100})
    await console.get_button("Run").click()
    await expect(page.get_by_role("region", name="Findings")).to_be_visible(timeout=120_000)
    yield "lab"

    shot = await play_timeline(gm)
    await console.open_creature("Bog Troll")
    history = page.get_by_role("region", name="History")
    await expect(history.get_by_role("img")).to_be_visible()
    yield "timeline"
    await gm.send_override(c.Undo, shot)
    await console.open_tab("Fight")
    await expect(console.get_button("Cancel my change")).to_be_visible()
    yield "hp-check"
    await console.get_button("Cancel my change").click()

    await gm.send_command(c.Configure, rules="limb-hp")
    await gm.send_shot("drake", "left-wing", "brannoc", attack=(19, 19), damage=8)
    await console.open_creature("Marsh Drake")
    await expect(page.get_by_text("HP of each part")).to_be_visible()
    yield "part-hp"
    await gm.send_command(c.Configure, rules="freeform")
    await gm.send_shot("ogre", None, "brannoc", request=Request(words="Chop the gatepost in two"))
    await gm.send_shot("pell", "trip", "beggar", attack=(19, 19), damage=1)
    await console.open_tab("Fight")
    await expect(console.get_button("Roll for me")).to_be_visible()
    yield "prompts"
    await console.open_tab("Settings")
    await expect(page.get_by_text("This browser")).to_be_visible()
    yield "settings"


async def capture_views(browser, screen, output_directory):
    async with AsyncExitStack() as stack:
        data_directory = Path(stack.enter_context(TemporaryDirectory()))
        harness = await stack.enter_async_context(serve_in_process(data_directory, random=Random(SEED)))
        table_id, address = harness.server.auth.add_table("Gallows Bridge").id, harness.server.address
        gm = await harness.connect_client(
            (await pair(harness.url, harness.create_pairing_code(table_id), "Demo GM")).token
        )
        context = await stack.enter_async_context(await browser.new_context(**SCREENS[screen]))
        console = ConsolePage(await context.new_page())
        async for name in iterate_views(
            console, gm, address, f"{address}/console#{harness.server.auth.create_host_code()}"
        ):
            if output_directory or name in DOCUMENTED_VIEWS[screen]:
                await console.page.evaluate(
                    "scrollTo(0, 0); document.documentElement.style.scrollbarWidth = 'none'"
                )
                if name == "timeline":
                    await console.page.locator("section:has(.hp-chart)").evaluate(
                        "section => scrollTo(0, section.offsetTop - 80)"
                    )
                await asyncio.sleep(0.3)  # let CSS transitions finish
                path = (
                    output_directory / f"{screen}-{name}.png"
                    if output_directory
                    else IMAGE_DIRECTORY / f"console-{name}.png"
                )
                await console.page.screenshot(path=path, full_page=name == "lab")
        assert not console.errors, console.errors


async def main(output_directory):
    with run_chromium(find_chromium()) as address:
        async with async_playwright() as playwright:
            browser = await playwright.chromium.connect_over_cdp(address)
            for screen in SCREENS if output_directory else DOCUMENTED_VIEWS:
                await capture_views(browser, screen, output_directory)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None))

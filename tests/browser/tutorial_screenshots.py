"""Follow docs/tutorial.md, and capture its screenshots: `python -m tests.browser.tutorial_screenshots`.

The server uses the default port, because the screenshots show its address.
"""

import asyncio
import os
import re
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.async_api import async_playwright, expect

from called_shots_bridge.protocol import DEFAULT_PORTS
from tests.browser.foundry.session import FoundrySession
from tests.browser.pages.console import ConsolePage
from tests.browser.pages.screenshots import IMAGE_DIRECTORY
from tests.fakes.foundry import ProfilePool, World, actors
from tests.fakes.foundry.browser import find_chromium, run_chromium
from tests.support.server_process import ServerProcess

EXAMPLE_FOUNDRY_DIRECTORY = "/home/gm/FoundryVTT"
"""Replaces the temporary directory's random path in the screenshot."""


async def save_screenshot(name, target, **options):
    await target.screenshot(path=IMAGE_DIRECTORY / f"tutorial-{name}.png", animations="disabled", **options)


async def follow_tutorial(session, console, overlay_page):
    world, page = session.world, console.page
    await page.goto(re.search(r"http\S+/console#\S+", session.server.banner)[0])
    await expect(page.locator(".pairing-code", has_text="-")).to_be_visible()
    await expect(console.get_button("Install into Foundry")).to_be_visible()
    await page.get_by_text(re.compile("/FoundryVTT$")).last.evaluate(
        "(element, path) => (element.textContent = path)", EXAMPLE_FOUNDRY_DIRECTORY
    )
    await page.evaluate("document.documentElement.style.scrollbarWidth = 'none'")
    await save_screenshot("home", page)
    await console.get_button("Install into Foundry").click()
    await expect(page.get_by_role("progressbar")).to_have_attribute("value", "1")

    hero = world.place_token(actors.build_hero("Brienne"), owner="Player")
    ogre = world.place_token(actors.build_ogre())
    gm = await world.open_tab("GM")
    await gm.click("#called-shots-status")
    window = gm.page.locator("#called-shots-pairing")
    await window.get_by_label("Pairing code").fill(
        await page.locator(".pairing-code", has_text="-").inner_text()
    )
    await save_screenshot("pairing", window)
    await window.get_by_role("button", name="Pair", exact=True).click()
    await session.wait_for_status(gm, "writer")

    await expect(page.get_by_role("heading", name=world.title)).to_be_visible()
    await page.get_by_label("Rulebook").select_option("balanced")
    await world.wait_until(lambda: (session.get_menu() or {}).get("rules") == "balanced")
    await console.get_button("Copy the overlay link").click()
    overlay_url = await page.get_by_role("link", name="Open it in this browser").get_attribute("href")
    await overlay_page.goto(overlay_url)
    await overlay_page.locator("[data-status=up]").wait_for(state="attached")

    await gm.select_token(hero)
    await gm.target_tokens(ogre)
    await gm.use_item("Longsword")
    await gm.roll_dialog.get_by_label("Called shot").select_option("left-leg")
    await gm.page.get_by_text("Ordinary", exact=True).wait_for()
    await save_screenshot("picker", gm.page.locator("dialog").last)
    await gm.submit_roll(faces=[15])
    await gm.roll_damage([6])
    await session.wait_until_idle()
    await overlay_page.get_by_text("Brienne").first.wait_for()
    await save_screenshot("overlay", overlay_page.locator(".slab"), omit_background=True)
    await save_screenshot("card", gm.page.locator(".chat-message:has(.cs-card)").last)

    await gm.page.get_by_role("button", name="Undo", exact=True).click()
    await gm.page.get_by_role("button", name="Redo", exact=True).wait_for()
    assert not console.errors, console.errors


async def main():
    async with AsyncExitStack() as stack:
        home_directory = Path(stack.enter_context(TemporaryDirectory()))
        (home_directory / "FoundryVTT/Data").mkdir(parents=True)
        environment = os.environ | {"HOME": str(home_directory)}
        server = stack.enter_context(
            ServerProcess(home_directory / "data", port=DEFAULT_PORTS[0], env=environment)
        )
        devtools_url = stack.enter_context(run_chromium(find_chromium()))
        playwright = await stack.enter_async_context(async_playwright())
        browser = await playwright.chromium.connect_over_cdp(devtools_url)
        world = await stack.enter_async_context(World(await stack.enter_async_context(ProfilePool(browser))))
        console_page = await browser.new_page(
            viewport={"width": 1320, "height": 640}, permissions=["clipboard-write"]
        )
        overlay_page = await browser.new_page(viewport={"width": 1280, "height": 720})
        await follow_tutorial(FoundrySession(world, server), ConsolePage(console_page), overlay_page)


if __name__ == "__main__":
    asyncio.run(main())

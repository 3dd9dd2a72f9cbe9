"""Captures the documentation's screenshots: `python -m tests.browser.foundry.screenshots [DIRECTORY]`."""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.async_api import async_playwright

from tests.browser.foundry.session import FoundrySession
from tests.fakes.foundry import ProfilePool, Tab, World, actors
from tests.fakes.foundry.browser import find_chromium, run_chromium
from tests.support.server_process import ServerProcess

IMAGES_DIRECTORY = Path(__file__).resolve().parents[3] / "docs/images"
DOCUMENTED_IMAGES = {"picker", "card-gm", "card-player", "amend", "wounds"}
"""The other screenshots are saved only if an output directory is given."""


async def capture_screenshots(session: FoundrySession, output_directory: Path) -> None:
    async def save_screenshot(name: str, tab: Tab, selector: str) -> None:
        if name in DOCUMENTED_IMAGES or output_directory != IMAGES_DIRECTORY:
            await tab.page.locator(selector).last.screenshot(path=output_directory / f"{name}.png")

    session.world.set_setting("dnd5e.attackRollVisibility", "hideAC")
    await session.start(actors.build_hero("Brienne"))
    gm, player, card = session.gm, session.player, ".chat-message:has(.cs-card)"
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")

    await player.target_tokens(session.enemy)
    await player.use_item("Longsword")
    await player.roll_dialog.get_by_label("Called shot").select_option("left-leg")
    await save_screenshot("picker", player, "dialog")
    await player.submit_roll(faces=[20, 20])
    await session.wait_until_idle()
    await save_screenshot("card-awaiting", gm, card)
    await gm.queue_dice(3)
    await player.roll_damage([6, 3])
    await session.wait_until_idle()
    await gm.page.get_by_text("Working").click()
    await save_screenshot("card-gm", gm, card)
    await save_screenshot("card-player", player, card)

    await gm.page.get_by_role("button", name="Amend…").click()
    await gm.page.locator("#called-shots-amend").get_by_label("Part").select_option("head")
    await gm.page.locator(".cs-compare").wait_for()
    await save_screenshot("amend", gm, "#called-shots-amend")
    await gm.page.locator("#called-shots-amend").get_by_label("Close Window").click()

    await session.play_shot_at_hero("right-hand")
    await save_screenshot("prompt-player", player, "body")
    await save_screenshot("prompt-gm", gm, "body")
    await player.click("#called-shots-asks .cs-primary")
    await session.wait_until_idle()
    await player.page.keyboard.press("j")
    await player.page.locator(
        '#called-shots-wounds [data-part="right-hand"]:not([data-state="whole"])'
    ).wait_for()
    await save_screenshot("wounds", player, "#called-shots-wounds")
    await player.page.locator("#called-shots-wounds").get_by_label("Close Window").click()
    await player.use_item("Longsword")
    await player.roll_dialog.get_by_label("Called shot").select_option("head")
    await save_screenshot("picker-void", player, "dialog")

    await gm.call_method(session.enemy.actor, "update", {"system.attributes.hp.value": 30})
    await session.wait_until_idle()
    await gm.page.get_by_role("button", name="Half").first.click()
    await gm.page.locator("#called-shots-hp-check").wait_for()
    await save_screenshot("hp-check", gm, "body")
    await gm.page.get_by_role("button", name="Cancel my change").click()

    await gm.click("#called-shots-status")
    await save_screenshot("pairing", gm, "#called-shots-pairing")
    await gm.page.get_by_role("button", name="Choose the rules").click()
    await save_screenshot("rules", gm, "#called-shots-rules")


async def main(output_directory: Path) -> None:
    with (
        TemporaryDirectory() as temporary_directory,
        ServerProcess(Path(temporary_directory, "data")) as server,
        run_chromium(find_chromium()) as devtools_url,
    ):
        async with (
            async_playwright() as playwright,
            ProfilePool(await playwright.chromium.connect_over_cdp(devtools_url)) as pool,
            World(pool) as world,
        ):
            await capture_screenshots(FoundrySession(world, server), output_directory)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else IMAGES_DIRECTORY))

from msgspec.structs import replace
from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet
from tests.support.images import build_png
from tests.support.shots import CUT_ARTERY_FACES


async def test_pages_show_a_portrait_or_else_the_body_diagram(harness, gm, open_page):
    token = (await gm.send_command(c.GetViewerLink)).token
    await gm.send_command(c.AddPortrait, "ogre", build_png())
    await gm.send_command(c.AddPortrait, "hero", build_png()[:30])  # it has a valid header, but no pixels
    page = (await open_page(f"{harness.server.address}/overlay#{token}")).page
    await page.locator("[data-status=up]").wait_for(state="attached")
    ogre, hero = replace(build_ogre_sheet(), portrait="ogre"), replace(HERO, portrait="hero")
    await gm.send_shot(ogre, "neck", hero, **CUT_ARTERY_FACES)
    await expect(page.locator(".blow .portrait")).to_be_visible()
    for name in ("recap", "watch"):
        await page.goto(f"{harness.server.address}/{name}#{token}")
        await expect(page.locator(".blow .portrait")).to_be_visible()
    await expect(page.locator(".member .cs-body")).to_be_visible()
    await expect(page.locator(".member .portrait")).to_be_hidden()

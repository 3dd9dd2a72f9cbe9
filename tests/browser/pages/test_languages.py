"""The log and a viewer's page use the table's language. The console and `?lang=` use the reader's."""

from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet


async def test_viewer_page_uses_the_table_language_unless_its_link_sets_one(harness, gm, console, open_page):
    await console.open_tab("Settings")
    await console.fill_fields({"Language of wounds, cards and the log": "de"})
    await expect(console.page.get_by_label("Rulebook")).to_contain_text("Trefferzonen")
    await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(15, 15))
    token = (await gm.send_command(c.GetViewerLink)).token
    for language, damage_type in (("", "Hieb"), ("en", "Slashing"), ("fr", "Hieb")):
        page = (await open_page(f"{harness.server.address}/watch?lang={language}#{token}")).page
        await expect(page.locator("body")).to_contain_text("Hero trifft Ogre am linken Bein")
        await expect(page.locator("body")).to_contain_text(damage_type)


async def test_viewer_language_survives_navigation_and_reload(harness, gm, open_page):
    await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(15, 15))
    token = (await gm.send_command(c.GetViewerLink)).token
    page = (await open_page(f"{harness.server.address}/watch?lang=de#{token}")).page
    await page.get_by_role("link").click()
    await expect(page.get_by_role("combobox")).to_be_visible()
    await page.reload()
    await expect(page.locator("html")).to_have_attribute("lang", "de")

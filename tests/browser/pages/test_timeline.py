"""The HP timeline on a creature's page."""

from playwright.async_api import expect

from called_shots import Remedy
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet
from tests.support.shots import deal_damage


async def test_timeline_updates_live_and_amends_an_event(gm, console):
    await deal_damage(gm, build_ogre_sheet(hp=20), 15, None)
    await console.open_creature("Ogre")
    history = console.page.get_by_role("region", name="History")
    await expect(history.get_by_role("img", name="from 20 to 5 of 59")).to_be_visible()
    await gm.send_command(c.GiveCare, "ogre", Remedy(8))
    await expect(history.get_by_role("article")).to_contain_text(["5 → 13 of 59 HP", "20 → 5 of 59 HP"])

    shot = console.get_card("Foe hits Ogre")
    await console.get_button("Amend", shot).click()
    await console.fill_fields({"Damage counts": "x2"}, console.dialog)
    await expect(console.dialog.get_by_text("would have dropped to 0")).to_have_count(1)
    await console.submit_dialog("Apply")
    await expect(shot.get_by_role("note")).to_contain_text("would have dropped to 0")
    await expect(history.get_by_role("img", name="from 20 to 8 of 59, and 0 at the lowest")).to_be_visible()
    await history.locator(".column:has([data-marker=knockdown])").click()
    await expect(shot).to_be_focused()
    await expect(shot).to_contain_text("Dropped to 0")


async def test_long_timeline_is_paged(gm, console):
    await deal_damage(gm, build_ogre_sheet(hp=200, max_hp=200), 1, None)
    for hp in range(198, 69, -1):
        await gm.send_command(c.Seen, (build_ogre_sheet(hp=hp, max_hp=200),))
    await console.open_creature("Ogre")
    history = console.page.get_by_role("region", name="History")
    await expect(history.get_by_role("article")).to_have_count(32)
    await console.get_button("Earlier").click()
    await expect(history.get_by_role("img", name="from 134 to 102")).to_be_visible()
    await history.get_by_role("slider").press("Home")
    await expect(history.get_by_role("img", name="from 200 to 168")).to_be_visible()
    await expect(console.get_button("Earlier")).to_be_disabled()
    await console.get_button("Later").click()
    await expect(history.get_by_role("img", name="from 168 to 136")).to_be_visible()
    await console.get_button("Latest").click()
    await expect(history.get_by_role("img", name="from 102 to 70")).to_be_visible()

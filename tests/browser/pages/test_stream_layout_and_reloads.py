"""The viewers' pages at their size limits and across reloads, and the console's recording mark."""

from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet, build_sheet
from tests.support.shots import HURT_LEG_FACES, send_miss

LONG_NAME = "Seraphina Thistlewood-Brandybuck of the Silver Marches"
LIST_CLIPPED_TEXTS = """() => [...document.querySelectorAll(".slab p")].filter((element) => {
    const { top, left, bottom, right } = element.getBoundingClientRect();
    const isOffScreen = top < 0 || left < 0 || bottom > innerHeight || right > innerWidth;
    const isCut = element.scrollWidth > element.clientWidth + 1;
    return getComputedStyle(element).visibility === "visible" && (isOffScreen || isCut);
}).map((element) => element.textContent)"""


async def test_every_layout_fits_nine_heroes_with_long_names_at_scale_2(gm, open_viewer_page):
    await gm.send_command(c.ConfigureStream, scale=2)
    for index in range(9):
        hero = build_sheet(f"hero-{index}", f"{LONG_NAME} {index}", player=True)
        await gm.send_shot(hero, "leg", build_ogre_sheet(label=LONG_NAME), **HURT_LEG_FACES)
    for layout, count in [("party", 9), ("log", 7), ("popup&preview", 1)]:
        page = await open_viewer_page(f"overlay?layout={layout}")
        await expect(page.locator(".slab")).to_have_count(count)
        await expect(page.locator(".slab").last).to_be_visible()
        assert await page.evaluate(LIST_CLIPPED_TEXTS) == []


async def test_reloaded_overlay_does_not_repeat_a_pop_up(gm, open_viewer_page):
    page = await open_viewer_page("overlay")
    await gm.send_shot(build_ogre_sheet(), "leg", **HURT_LEG_FACES)
    await expect(page.get_by_role("article")).to_contain_text("left leg")
    await page.reload()
    await page.locator("[data-status=up]").wait_for(state="attached")
    await send_miss(gm, "Next")
    assert "Next" in await page.get_by_role("article").inner_text()  # the first pop-up to appear


async def test_open_recap_follows_an_undo_and_a_revocation(gm, open_viewer_page):
    shot = await gm.send_shot(build_ogre_sheet(), "leg", **HURT_LEG_FACES)
    page = await open_viewer_page("recap")
    await expect(page.get_by_role("region", name="Injuries")).to_contain_text("Hurt leg")
    await gm.send_override(c.Undo, shot)
    await expect(page.get_by_role("main")).to_have_text("Nothing has happened yet.")
    await gm.send_command(c.Revoke, (await gm.send_command(c.GetDevices)).devices[-1].id)
    await expect(page.get_by_role("alert")).to_contain_text("revoked")


async def test_amended_old_shot_is_not_on_top_of_the_watch_page(gm, open_viewer_page):
    shot = await gm.send_shot(build_ogre_sheet(), "leg", **HURT_LEG_FACES)
    for index in range(30):
        await send_miss(gm, f"Foe {index}")
    await gm.send_override(c.Amend, shot, damage=3)
    page = await open_viewer_page("watch")
    await expect(page.get_by_role("log").get_by_role("article").first).to_contain_text("Foe 29")


async def test_recording_mark_survives_a_reload_and_can_be_removed(gm, console):
    page = console.page
    await console.open_tab("Stream")
    await console.get_button("Recording started").click()
    for index in range(30):
        await send_miss(gm, f"Foe {index}")
    await page.reload()
    await expect(page.get_by_text("The recording started at")).to_be_visible()
    await console.get_button("Remove this mark").click()
    await expect(page.get_by_text("Press it as you start to record")).to_be_visible()


async def test_chapters_dialog_offers_copy_only_for_a_valid_list(console):
    page, dialog = console.page, console.page.get_by_role("dialog")
    await console.open_tab("Stream")
    await console.fill_fields({"Format": "chapters"})
    await console.get_button("Show chapters").click()
    await expect(dialog).to_contain_text("There are no chapters.")
    await expect(dialog.get_by_role("button")).to_have_text(["Close"])
    await dialog.get_by_role("button").click()
    body = "0:00 Start\n0:20 The fight begins.\n0:40 Hero hits Ogre.\n"
    await page.route("**/api/export?*", lambda route: route.fulfill(body=body), times=1)
    await console.get_button("Show chapters").click()
    await expect(dialog).to_contain_text("0:40 Hero hits Ogre.")
    await expect(dialog.get_by_role("button")).to_have_text(["Copy", "Download", "Close"])
    await page.evaluate("Object.defineProperty(navigator, 'clipboard', { value: undefined })")
    await dialog.get_by_role("button", name="Copy").click()
    await expect(dialog.get_by_role("textbox")).to_have_value(body)

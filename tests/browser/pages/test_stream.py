"""The overlay, the spectator's page, the recap and the console's Stream tab."""

import pytest
from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, SWORD, build_ogre_sheet, build_sheet
from tests.support.shots import CUT_ARTERY_FACES, HURT_LEG_FACES, deal_damage, send_miss

MARKUP = "<img src=x id=injected> & <b id=injected>Großer</b>"


async def test_hit_pops_up_on_a_transparent_page_and_reflects_overrides(gm, open_viewer_page):
    page = await open_viewer_page("overlay")
    card = page.get_by_role("article")
    shot = await gm.send_shot(build_ogre_sheet(), "leg", **HURT_LEG_FACES)
    await expect(card).to_contain_text("Hero hits Ogre in the left leg for 9")
    await expect(card.locator(".die")).to_have_text(["15", "15"])
    await expect(card.locator("[data-state=struck]")).to_have_attribute("data-part", "left-leg")
    for element in ("html", "body", "main"):
        await expect(page.locator(element)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    await gm.send_command(c.Amend, shot.id, shot.revision, hit=False)
    await expect(card).to_contain_text("misses")
    await gm.send_command(c.Undo, shot.id, gm.incidents[shot.id].revision)
    await expect(card).to_have_count(0)


async def test_replay_corrects_later_lines_in_place_and_announces_nothing(gm, open_viewer_page):
    first = await deal_damage(gm, build_sheet("hero", player=True, hp=20), 12, None)
    await gm.send_command(c.Blank)
    overlay, watch = await open_viewer_page("overlay"), await open_viewer_page("watch")
    await deal_damage(gm, "hero", 3, None)
    sheet = build_sheet("hero", player=True, hp=0, max_hp=20)
    await gm.send_command(c.HpChanged, sheet, -5, 5, cause=c.HpCause(damage=7))
    lines = watch.get_by_role("log").get_by_role("article")
    await expect(lines.first).to_contain_text("goes down!")
    await gm.send_command(c.Blank, on=False)
    await gm.send_override(c.Undo, first)
    await expect(lines.locator(".sentence")).to_have_text(
        ["Hero takes 7 damage and is bloodied.", "Foe hits Hero for 3."]
    )
    await send_miss(gm, "Next")
    assert "Next" in await overlay.get_by_role("article").inner_text()  # the first pop-up to appear


async def test_blank_empties_every_layout(gm, open_viewer_page):
    pages = [await open_viewer_page(f"overlay?layout={layout}") for layout in ("popup", "log", "party")]
    await gm.send_shot(HERO, "leg", build_ogre_sheet(), **HURT_LEG_FACES)
    for page in pages:
        await expect(page.get_by_role("article")).to_contain_text("Hero")
    await gm.send_command(c.Blank)
    for page in pages:
        await expect(page.locator("main")).to_be_empty()


async def test_overlay_reconnects_and_its_element_count_is_bounded(harness, gm, open_viewer_page):
    page = await open_viewer_page("overlay?layout=log")
    element_counts = []
    for batch in range(2):
        for subscriber in harness.server.tables.load_table(gm.welcome.table).subscribers:
            if subscriber.device.role == "viewer":
                subscriber.connection.abort()
        for n in range(60):
            await gm.send_shot(build_ogre_sheet(label=f"Ogre {batch}.{n}"), "leg", attack=(1, 1))
        await expect(page.get_by_role("article").last).to_contain_text(f"Ogre {batch}.59")
        element_counts.append(await page.locator("*").count())
    await expect(page.get_by_role("article")).to_contain_text([f"Ogre 1.{n}" for n in range(53, 60)])
    assert element_counts[0] == element_counts[1]


async def test_revoked_link_shows_an_alert(gm, open_viewer_page):
    page = await open_viewer_page("overlay")
    await gm.send_command(c.Revoke, (await gm.send_command(c.GetDevices)).devices[-1].id)
    await expect(page.get_by_role("alert")).to_contain_text("revoked")


async def test_spectator_pages_back_to_a_corrected_line(gm, open_viewer_page):
    shot = await gm.send_shot(build_ogre_sheet(), "leg", **HURT_LEG_FACES)
    for _ in range(30):
        await gm.send_shot(build_ogre_sheet(), None, attack=1)
    await gm.send_command(c.Amend, shot.id, shot.revision, damage=3)
    page = await open_viewer_page("watch")
    await page.get_by_role("button", name="Show earlier").click()
    lines = page.get_by_role("log").get_by_role("article")
    await expect(lines).to_have_count(31)
    await expect(lines.last).to_contain_text("left leg for 3")


@pytest.mark.parametrize("name", ["overlay", "overlay?layout=log", "overlay?layout=party", "watch", "recap"])
async def test_markup_in_a_name_is_escaped(gm, open_viewer_page, name):
    page = await open_viewer_page(name)
    await gm.send_shot(
        build_sheet("hero", MARKUP, player=True), "leg", build_ogre_sheet(label=MARKUP), **HURT_LEG_FACES
    )
    if name == "recap":
        await expect(page.get_by_role("region", name="Parts hit").locator(".cs-heated")).to_have_count(2)
        await expect(page.get_by_role("region", name="Injuries")).to_contain_text("Hurt leg")
    await expect(page.get_by_role("article").first).to_contain_text(MARKUP)
    await expect(page.locator("#injected")).to_have_count(0)


async def test_stream_tab_previews_reveals_blanks_and_downloads(gm, console):
    page, requested_urls = console.page, []
    console.add_listener("request", lambda request: requested_urls.append(request.url))
    await console.open_tab("Stream")
    await console.get_button("Make links").click()
    preview = page.frame_locator("iframe").locator("html")
    await console.fill_fields({"Theme": "parchment", "Wording": "graphic"})
    await expect(preview).to_contain_text("carves a red line")
    await expect(preview).to_have_attribute("data-look", "parchment")

    await gm.send_command(
        c.Shoot, HERO, build_ogre_sheet(), SWORD, "neck", faces=CUT_ARTERY_FACES, private=True
    )
    await console.get_button("Recording started").click()
    await console.get_button("Reveal").click()
    await expect(preview).to_contain_text("Hero lays Ogre's neck open")
    await console.get_button("Blank the overlay").click()
    await expect(preview.locator("main")).to_be_empty()

    await console.fill_fields({"For": "gm", "Format": "csv"})
    async with page.expect_download() as download_info:
        await console.get_button("Download").click()
    download = await download_info.value
    assert download.suggested_filename == "gm-log.csv"
    assert "Revealed by" in (await download.path()).read_text(encoding="utf-8")
    tokens = [value for value in await page.evaluate("Object.values(localStorage)") if len(value) > 20]
    assert len(tokens) == 2
    assert not [url for url in requested_urls for token in tokens if token in url.partition("#")[0]]

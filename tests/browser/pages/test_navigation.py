"""The browser's history, the Help link, and the layout on a phone."""

from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.commands.play import HpCause
from tests.browser.pages.page_pool import VIEWPORT
from tests.support.clients import build_ogre_sheet, build_sheet

PHONE_VIEWPORT = {"width": 360, "height": 740}
TAB_NAMES = ["Home", "Fight", "Creatures", "Practice", "Odds", "Lab", "House rules", "Stream", "Settings"]
FIND_OVERFLOW = """() => [...document.querySelectorAll("main, main *, dialog[open], dialog[open] *")]
  .filter((element) => element.getBoundingClientRect().right > innerWidth + 1)
  .filter(() => [document.documentElement, ...document.querySelectorAll("dialog[open]")]
    .some(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth))
  .slice(0, 3).map((element) => element.outerHTML.slice(0, 80))"""


async def test_back_and_forward_return_to_the_previous_screen(gm, console):
    page = console.page
    await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(15, 15), damage=5, duration=3)
    await console.open_creature("Ogre")
    await console.open_tab("House rules")
    await console.open_tab("House rules")  # The same screen adds no entry.
    await expect(page.get_by_role("link", name="Help")).to_have_attribute("target", "_blank")
    help_url = await page.get_by_role("link", name="Help").evaluate("link => link.href")
    assert (await page.request.get(help_url)).ok
    await page.get_by_role("main").get_by_role("button", disabled=False).first.click()
    await expect(page.get_by_role("button", name="←")).to_be_visible()

    await page.go_back()
    await expect(page.get_by_role("button", name="←")).to_be_hidden()
    await expect(page.get_by_role("main", name="House rules")).to_be_visible()
    for name in ("Ogre", "Hero"):
        await page.go_back()
        await expect(page.get_by_role("region", name=name, exact=True)).to_be_visible()
    await console.get_button("Heal").click()
    await expect(console.dialog).to_be_visible()
    await page.go_back()
    await expect(console.pending_panel).to_be_visible()
    await expect(console.dialog).to_be_hidden()
    await page.go_forward()
    await expect(page.get_by_role("region", name="Hero", exact=True)).to_be_visible()


async def test_long_unbroken_name_wraps_on_a_phone(gm, console):
    name = "A" + "a" * 199
    await gm.send_shot(build_ogre_sheet(name=name), "left-leg", attack=(15, 15), damage=5, duration=3)
    hero = build_sheet("hero", name="B" * 200, player=True)
    await gm.send_shot(hero, "left-eye", "ogre", attack=(20, 20), damage=(1, 1))
    await console.page.set_viewport_size(PHONE_VIEWPORT)
    overflows = {}
    for tab_name in TAB_NAMES:
        await console.open_tab(tab_name)
        await console.page.wait_for_function("() => document.querySelector('main').childElementCount")
        if tab_name in ("Fight", "Creatures", "Practice", "Odds"):
            await expect(console.page.get_by_role("main")).to_contain_text(name)
        overflows[tab_name] = await console.page.evaluate(FIND_OVERFLOW)
    await console.open_creature(name)
    await console.get_card("left leg").get_by_role("button", name="Undo").click()
    await expect(console.dialog).to_contain_text(name)
    overflows["dialog"] = await console.page.evaluate(FIND_OVERFLOW)
    await console.page.set_viewport_size(VIEWPORT)
    assert {screen: elements for screen, elements in overflows.items() if elements} == {}


async def test_amended_card_stays_in_view_on_a_phone(gm, console):
    shot = await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(15, 15), damage=5, duration=3)
    for _ in range(12):
        await gm.send_shot("ogre", "left-leg", attack=(1, 1))
    # Typed HP is a checkpoint, so the amend opens an HP check, which moves the card to the top of the page.
    await gm.send_command(c.HpChanged, build_ogre_sheet(hp=54), 4, 50, cause=HpCause(manual=True))
    await console.page.set_viewport_size(PHONE_VIEWPORT)
    card = console.page.locator(f'[data-incident="{shot.id}"]')
    await card.get_by_role("button", name="Amend").click()
    await console.submit_dialog("Apply", {"Damage rolled": 3})
    await expect(console.pending_panel.locator(card)).to_be_visible()
    await expect(card).to_be_in_viewport(ratio=0.5)


async def test_rejected_value_is_reported_with_the_label_of_its_field(gm, console):
    shot = await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(15, 15), damage=5, duration=3)
    await console.get_card(shot.text).get_by_role("button", name="Undo").click()
    label = "Reason (optional, never shown to players)"
    # A script can exceed `maxlength`, so the server's limit applies.
    await console.dialog.get_by_label(label).evaluate("input => { input.value = 'x'.repeat(501); }")
    await console.get_button("Undo", console.dialog).click()
    await expect(console.dialog.get_by_role("alert")).to_have_text(
        f"{label}: the text may have at most 500 characters."
    )

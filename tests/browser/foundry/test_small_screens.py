"""Every window's controls can be reached on a small screen, although core clips a window's content."""

from playwright.async_api import Locator, expect

from tests.browser.foundry.session import locate_last_card
from tests.fakes.foundry import Tab


async def assert_reachable_by_wheel(tab: Tab, window: Locator, control: Locator) -> None:
    """Scroll as a user does. Playwright's own scrolling also moves content that is clipped."""
    bounds = await window.bounding_box()
    await tab.page.mouse.move(bounds["x"] + 6, bounds["y"] + 80)
    await tab.page.mouse.wheel(0, 5000)
    await expect(control).to_be_in_viewport(ratio=0.95)


async def test_windows_fit_or_scroll_after_late_content(session):
    await session.start()
    gm = session.gm
    await session.play_called_shot("left-leg")
    await locate_last_card(gm).get_by_role("button", name="Amend").click()
    await gm.page.set_viewport_size({"width": 1280, "height": 480})

    amend_window = gm.page.locator("#called-shots-amend")
    await amend_window.locator('[name="multiplier"]').select_option("x2")
    await amend_window.locator(".cs-preview").wait_for()
    await assert_reachable_by_wheel(gm, amend_window, amend_window.locator('[type="submit"]'))
    await amend_window.get_by_label("Close Window").click()

    await gm.select_token(session.enemy)
    await gm.target_tokens(session.hero)
    await gm.use_item("Greatclub")
    await gm.roll_dialog.get_by_label("Called shot").select_option("head")
    await gm.roll_dialog.locator(".cs-odds").wait_for()
    await assert_reachable_by_wheel(gm, gm.roll_dialog, gm.roll_dialog.locator('[data-action="normal"]'))
    await gm.roll_dialog.get_by_label("Close Window").click()

    await gm.run_script(
        "() => void new (game.settings.menus.get('called-shots-bridge.Rules').type)().render({ force: true })"
    )
    rules_window = gm.page.locator("#called-shots-rules")
    await assert_reachable_by_wheel(gm, rules_window, rules_window.locator('[type="submit"]'))
    await gm.close()

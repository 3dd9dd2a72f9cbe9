from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID

BIND_KEY_SCRIPT = f"""() => {{
  const action = game.keybindings.actions.get("{MODULE_ID}.undo-last");
  action.editable = [{{ key: "KeyU" }}];
  return [action.restricted, game.i18n.localize(action.name)];
}}"""


async def test_key_undoes_the_last_shot(session):
    await session.start()
    page = session.gm.page
    assert await page.evaluate(BIND_KEY_SCRIPT) == [True, "Undo the last shot"]
    await page.keyboard.press("u")
    await expect(page.get_by_text("There is no shot to undo.")).to_be_visible()
    await session.roll_called_attack("left-leg", (18, 19))
    await session.wait_until_idle()
    await page.keyboard.press("u")
    await expect(page.get_by_text("The last shot is undone.")).to_be_visible()

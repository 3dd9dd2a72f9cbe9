"""The picker's heatmap: shown to a GM, shown to players if enabled, and never stored."""

import json

from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID

# Records the id of every odds reply that this tab receives.
RECORD_ODDS_SCRIPT = f"""() => {{
  globalThis.answers = [];
  game.socket.on("module.{MODULE_ID}", (message) => message.type === "odds" && answers.push(message.id));
}}"""
EMIT_SCRIPT = f"""(message) => game.socket.emit("module.{MODULE_ID}", message)"""


async def open_picker(tab, item, target):
    await tab.target_tokens(target)
    await tab.use_item(item)
    await tab.roll_dialog.locator('select[name="calledShot"]').select_option("head")
    return tab.roll_dialog


async def enable_player_odds(session):
    await session.send_request(type="configure", players_see_odds=True)
    await session.world.wait_until(lambda: session.get_menu().get("players_see_odds"))


async def test_a_gm_sees_the_odds_and_a_player_does_not(session):
    await session.start()
    player_dialog = await open_picker(session.player, "Longsword", session.enemy)
    await session.gm.select_token(session.enemy)
    gm_dialog = await open_picker(session.gm, "Greatclub", session.hero)
    await expect(gm_dialog.get_by_role("row", name="Aimed")).to_have_text("Aimed20%20%2.7")
    await expect(gm_dialog.locator(".cs-heated[data-part=left-eye]")).to_have_text("Left eye: 12%")
    await session.wait_until_idle()
    await expect(player_dialog.locator(".cs-odds, .cs-heated")).to_have_count(0)


async def test_player_sees_odds_if_enabled_and_they_are_not_stored(session):
    await session.start()
    await enable_player_odds(session)
    dialog = await open_picker(session.player, "Longsword", session.enemy)
    await expect(dialog.get_by_role("row", name="Aimed")).to_have_text("Aimed56%56%4.8")
    await expect(dialog.get_by_role("row", name="Ordinary")).to_contain_text("85%")
    await session.player.submit_roll(None, (15, 16))
    await session.player.roll_damage((5,))
    await session.wait_until_idle()
    assert "0.5625" not in json.dumps(session.world.server.store.documents)


async def test_direct_odds_request_is_authorized_by_setting_and_ownership(session):
    session.world.add_user("Other")
    await session.start()
    player, other = session.player, await session.world.open_tab("Other")
    weapon = {"damage": [{"formula": "1d6"}]}
    shot = {"attacker": session.hero.actor, "target": session.enemy.uuid, "weapon": weapon}
    for tab in (player, other):
        await tab.run_script(RECORD_ODDS_SCRIPT)
    await player.run_script(EMIT_SCRIPT, {"type": "odds-wanted", "id": "not allowed", "shot": shot})
    await session.wait_until_idle()
    await enable_player_odds(session)
    await other.run_script(EMIT_SCRIPT, {"type": "odds-wanted", "id": "not the owner", "shot": shot})
    await player.run_script(EMIT_SCRIPT, {"type": "odds-wanted", "id": "allowed", "shot": shot})
    await player.page.wait_for_function("answers.length")
    await session.wait_until_idle()
    assert [await tab.page.evaluate("answers") for tab in (player, other)] == [["allowed"], []]

"""Pairing, the indicator and the table's settings."""

import json

from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, get_notification_text
from tests.fakes.foundry import actors
from tests.fakes.foundry.versions import any_version

pytestmark = any_version


async def test_unpaired_world_is_unaffected_and_pairing_errors_are_distinct(session):
    world = session.world
    world.place_token(actors.build_hero(), owner="Player")
    ogre = world.place_token(actors.build_ogre())
    gm, player = await world.open_tab("GM"), await world.open_tab("Player")
    await session.wait_for_status(gm, "unpaired")
    await expect(player.page.locator("#called-shots-status")).to_have_count(0)
    await player.target_tokens(ogre)
    await player.use_item("Longsword")
    await expect(player.roll_dialog).not_to_contain_text("Called shot")
    await player.submit_roll(faces=[15])
    await player.roll_damage([5])
    await gm.apply_tray()
    assert (await player.get_actor_state(ogre)).hp == 50
    assert MODULE_ID not in json.dumps(world.server.store.documents)

    await gm.click("#called-shots-status")
    await expect(gm.page.get_by_label("Pairing code")).to_be_focused()
    window = await session.submit_pairing_code(gm, "WRONG")
    await expect(window.get_by_role("alert")).to_contain_text("code is wrong")
    await session.submit_pairing_code(gm, "WRONG", "ftp://nowhere")
    await expect(window.get_by_role("alert")).to_contain_text("not an address")
    await session.submit_pairing_code(gm, "WRONG", f"{session.server.address}/not-the-socket")
    await expect(window.get_by_role("alert")).to_contain_text("No server answers")

    await session.submit_pairing_code(gm, session.server.create_pairing_code(), session.server.address)
    await session.wait_for_status(gm, "writer")
    await world.wait_until(session.get_menu)
    token = next(iter((await gm.run_script(f"() => game.settings.get('{MODULE_ID}', 'pairings')")).values()))[
        "token"
    ]
    assert token not in json.dumps(world.server.store.documents)

    await expect(window).to_have_count(0)
    await gm.click("#called-shots-status")
    await window.get_by_role("button", name="Unpair").click()
    await session.wait_for_status(gm, "unpaired")
    await world.wait_until(lambda: session.get_menu() is None)


async def test_invalid_token_or_protocol_version_sets_the_status(session):
    await session.start()
    gm = session.gm
    patch_hello_script = """(change) => {
      globalThis.send ??= WebSocket.prototype.send;
      WebSocket.prototype.send = function (text) {
        send.call(this, text.includes('"hello"') ? JSON.stringify({ ...JSON.parse(text), ...change }) : text);
      };
    }"""
    for change, status in [({"protocol": 999}, "version"), ({"token": "revoked"}, "unauthorised")]:
        await gm.page.evaluate(patch_hello_script, change)
        await session.submit_pairing_code(gm, session.server.create_pairing_code())
        await session.wait_for_status(gm, status)
    assert not await get_notification_text(gm)


async def test_rules_window_enables_save_negates(session):
    await session.start()
    gm = session.gm
    settings = await gm.open_settings()
    await settings.get_by_role("button", name="Choose the rules").click()
    window = gm.page.locator("#called-shots-rules")
    await window.get_by_label("Save negates").check()
    await window.get_by_role("button", name="Save", exact=True).click()
    await expect(window).to_have_count(0)

    await gm.queue_dice(20)
    await session.play_called_shot("head")
    assert (
        await session.get_hp(),
        session.get_wound_keys(),
        len(session.get_flagged_messages("answer")),
    ) == (50, [], 1)

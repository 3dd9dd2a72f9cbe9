"""Shield, Legendary Resistance, and reopening a prompt or a card."""

import json

from playwright.async_api import expect

from tests.browser.foundry.session import click_button, locate_last_card
from tests.fakes.foundry import actors
from tests.fakes.foundry.versions import all_versions

LEGENDARY_RESOURCES = {"legres": {"max": 3, "spent": 0}}


async def check_legendary_resistance(session):
    """Resist one failed save with dnd5e's button and one with the card's. The enemy must have three uses."""
    gm = session.gm
    system_buttons = gm.chat.locator("button:not(.cs-card button)", has_text="Legendary Resistance")

    def get_spent_count():
        return session.world.get_source(session.enemy.actor)["system"]["resources"]["legres"]["spent"]

    await gm.queue_dice(20)
    await session.play_called_shot("left-arm")
    for spent_count, button in enumerate(
        (system_buttons, locate_last_card(gm).get_by_role("button", name="Legendary Resistance")), 1
    ):
        await gm.queue_dice(1)
        await session.play_called_shot("left-arm")
        assert session.get_wound_keys() == ["arm-hurt"]
        await expect(system_buttons).to_have_count(1)
        await gm.click(button)
        await session.wait_until_idle()
        assert (session.get_wound_keys(), get_spent_count()) == ([], spent_count)
        await expect(system_buttons).to_have_count(0)

    await gm.reload()
    await session.wait_for_status(gm, "writer")
    await session.wait_until_idle()
    assert get_spent_count() == 2
    stored_rolls = [json.loads(message["rolls"][0]) for message in session.get_flagged_messages("answer")]
    assert [roll["options"].get("target") for roll in stored_rolls] == [None] * 3


@all_versions
async def test_legendary_resistance_spends_one_use_from_either_button(session):
    await session.start(enemy=actors.build_ogre(resources=LEGENDARY_RESOURCES))
    await check_legendary_resistance(session)


async def test_shield_is_offered_while_damage_is_awaited(session):
    await session.start()
    await session.roll_called_attack("left-leg", (9, 9))
    await session.wait_until_idle()
    await click_button(session, locate_last_card(session.gm), "Shield")
    await session.player.roll_damage([5])
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (59, [])


async def test_closed_save_window_and_deleted_held_card_come_back(session):
    await session.start()
    gm, player = session.gm, session.player
    window, reopen_button = (player.page.locator(f"#called-shots-{name}") for name in ("asks", "reopen"))
    await expect(reopen_button).to_be_hidden()
    await session.send_request(type="configure", review="all")
    await session.play_shot_at_hero("chest")
    await player.click(window.locator('[data-action="close"]'))
    await expect(window).to_have_count(0)
    await player.click(reopen_button)
    await player.queue_dice(20)
    await click_button(session, window, "Roll Constitution")
    await expect(reopen_button).to_be_hidden()

    [card] = session.get_flagged_messages("card")
    await gm.call_method(f"ChatMessage.{card['_id']}", "delete")
    await click_button(session, locate_last_card(gm), "Approve")
    assert await session.get_hp(session.hero) == 32
    await gm.call_method(f"ChatMessage.{card['_id']}", "delete")
    await session.wait_until_idle()
    assert session.get_flagged_messages("card") == []

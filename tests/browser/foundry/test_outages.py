"""Shots and turns that happen while the server is down or the GM's tab is closed."""

from playwright.async_api import expect

from tests.browser.foundry.session import (
    click_button,
    get_notification_text,
    locate_first_card,
    locate_last_card,
)
from tests.browser.foundry.test_expiry_and_healing import build_hero_with_pin
from tests.fakes.foundry import actors


async def apply_last_roll(session, multiplier):
    """Apply the last message's damage to the enemy from its context menu."""
    await session.gm.select_token(session.enemy)
    script = "(multiplier) => game.messages.contents.at(-1).applyChatCardDamage(null, multiplier)"
    await session.gm.run_script(script, multiplier)


async def test_shot_lands_by_itself_after_the_gms_tab_was_closed(session):
    await session.start(enemy=actors.build_ogre())
    await session.gm.close()
    await session.roll_called_attack("left-leg")
    await session.player.roll_damage([5])
    session.gm = await session.world.open_tab("GM")
    await session.wait_for_status(session.gm, "writer")
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (50, ["leg-hurt"])


async def test_waiting_shot_survives_a_long_chat_log(session):
    await session.start()
    await session.start_outage()
    await session.play_called_shot("left-leg")
    await session.gm.run_script("""async () => {
      ui.chat.postOne = () => {};
      const whisper = [game.user.id];
      await ChatMessage.createDocuments(Array.from({ length: 300 }, () => ({ content: "Chat", whisper })));
    }""")
    await session.end_outage()
    assert await session.get_hp() == 50


async def test_each_waiting_shot_is_decided_from_what_happened_since_its_roll(session):
    await session.start()
    gm = session.gm
    await session.start_outage()
    await session.play_called_shot("left-eye", [1])
    await gm.call_method(session.enemy.actor, "update", {"system.attributes.hp.value": 54})
    await session.play_called_shot("left-leg", faces=(2, 2))
    await apply_last_roll(session, 1)
    await session.play_called_shot("left-leg")
    await apply_last_roll(session, 0.5)
    await gm.reload()
    await session.end_outage()
    assert (await session.get_hp(), session.get_wound_keys()) == (41, ["leg-hurt"])

    await expect(locate_first_card(gm)).to_contain_text(
        "for 5 waited while the server was away. Ogre had 59 HP"
    )
    await click_button(session, gm.chat, "Wound only")
    await click_button(session, gm.chat, "Return 9 HP")
    assert (await session.get_hp(), session.get_wound_keys()) == (50, ["eye-hurt", "leg-hurt"])
    await gm.apply_tray()
    assert await session.get_hp() == 50
    assert "already applied" in await get_notification_text(gm)


async def test_wounds_count_from_their_rolls_in_a_combat_that_ended_during_the_outage(session):
    await session.start(build_hero_with_pin())
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await session.start_outage()
    await session.play_called_shot("head")
    await session.step_combat(*["nextRound"] * 5)
    await session.play_called_shot("neck", [1, 1], [20, 20], item="Pin")
    await session.step_combat(*["nextRound"] * 3)
    await session.gm.reload()
    await session.step_combat("endCombat")
    await session.gm.queue_dice(1)
    await session.end_outage()
    assert await session.get_hp() == 59 - 9 - 6 - 3
    assert "neck-bleeding" in session.get_wound_keys()
    assert "stunned" not in (await session.gm.get_actor_state(session.enemy)).statuses
    await expect(locate_last_card(session.gm)).to_contain_text("wounds cost 1 HP")

"""Behaviour that depends on APIs that changed in Foundry 14 and dnd5e 6."""

from playwright.async_api import expect

from tests.browser.foundry.session import BRIDGE_EXPRESSION, get_notification_text, locate_last_card
from tests.fakes.foundry import actors
from tests.fakes.foundry.versions import all_versions, only_on


@all_versions
async def test_messages_after_a_blind_roll_are_private_and_wound_icon_shows_once_revealed(session):
    await session.start()
    gm, world = session.gm, session.world
    await session.player.enable_blind_rolls()
    await session.roll_called_attack("head")
    await session.wait_until_idle()
    await gm.queue_dice(5)
    await locate_last_card(gm).get_by_role("button", name="Roll", exact=True).click()
    await world.wait_until(session.get_wound_keys)
    await session.wait_until_idle()
    assert await session.get_hp() == 50

    # The stunned ogre fails automatically, and the module's message replaces the roll.
    await gm.enable_blind_rolls()
    await gm.call_method(session.enemy.actor, "rollSavingThrow", {"ability": "dex"})
    assert "fails without a roll" in world.messages[-1]["content"]
    assert session.get_flagged_messages("damage")
    assert [message["whisper"] for message in world.messages] == [[world.users["GM"]]] * len(world.messages)

    shot = await gm.run_script(f"[...{BRIDGE_EXPRESSION}.table.incidents.values()].at(-1)")
    await session.send_request(type="reveal", incident=shot["id"], revision=shot["revision"])
    await expect(gm.locate_token(session.enemy).locator(".effects li")).to_have_count(1)


@only_on("14-6")
async def test_speed_is_halved_on_top_of_dnd5e_6s_multiplier(session):
    await session.start(enemy=actors.build_ogre(attributes={"movement": {"multiplier": 2}}))
    await session.play_called_shot("left-leg")
    assert (await session.gm.get_actor_state(session.enemy)).speed == 40


@only_on("14-6")
async def test_attacker_rule_of_dnd5e_6_1_ignores_resistance_in_the_hit_an_amend_and_the_odds(session):
    hero = actors.build_hero() | {
        "flags": {"fake": {"damageRules": {"ignore": {"resistance": ["slashing"]}}}}
    }
    await session.start(hero, actors.build_ogre(traits={"dr": {"value": ["slashing"]}}))
    gm = session.gm
    assert "6.1" not in await get_notification_text(gm)
    await gm.select_token(session.hero)
    await gm.target_tokens(session.enemy)
    await gm.use_item("Longsword")
    await gm.roll_dialog.get_by_label("Called shot").select_option("head")
    await expect(gm.roll_dialog.get_by_role("row", name="Aimed")).to_have_text("Aimed56%56%4.8")
    await gm.roll_dialog.get_by_label("Close Window").click()

    await session.play_called_shot("left-leg")
    assert await session.get_hp() == 50
    shot = await gm.run_script(f"[...{BRIDGE_EXPRESSION}.table.incidents.values()].at(-1)")
    await session.send_request(type="amend", incident=shot["id"], revision=shot["revision"], multiplier=2)
    await session.wait_until_idle()
    assert await session.get_hp() == 41

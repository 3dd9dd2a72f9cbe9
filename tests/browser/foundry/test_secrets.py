"""Information that players must not receive, and actions that they must not be able to take."""

from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, get_notification_text, locate_last_card
from tests.fakes.foundry import actors


async def test_a_disguised_monster_saves_in_private_under_its_tokens_name(session):
    await session.start(enemy=actors.build_ogre("Vampire Lord"), name="Old Beggar")
    await session.gm.view_scene(session.world.add_scene("Elsewhere"))
    await session.gm.queue_dice(1)
    await session.play_called_shot("left-arm")
    [save] = session.get_flagged_messages("answer")
    assert (save["speaker"]["alias"], save["whisper"]) == ("Old Beggar", [session.world.users["GM"]])
    assert session.get_wound_keys() == ["arm-hurt"]
    await locate_last_card(session.gm).get_by_text("Working").click()
    await expect(locate_last_card(session.gm)).to_contain_text("DC 9")
    for secret in ("Vampire", "DC 9", "AC 13", '\\"target\\"', "/arm-hurt"):
        assert secret not in session.get_module_data()


async def test_hidden_tokens_and_blind_rolls_store_no_public_data(session):
    await session.start()
    gm, hidden_token = (
        session.gm,
        session.world.place_token(actors.build_goblin("Lurker", hp=30), hidden=True),
    )
    visible_token = session.world.place_token(actors.build_goblin())
    await session.world.wait_until(lambda: visible_token.actor in session.get_menu()["creatures"])
    assert hidden_token.actor not in session.get_menu()["creatures"]

    await gm.select_token(session.enemy)
    await session.roll_called_attack("left-leg", target=hidden_token, item="Greatclub", tab=gm)
    await gm.roll_damage([2, 2])
    await session.player.enable_blind_rolls()
    await session.play_called_shot("left-leg")

    assert (await session.get_hp(hidden_token), await session.get_hp()) == (22, 50)
    await expect(locate_last_card(gm)).to_contain_text("Hero hits Ogre in the left leg")
    await expect(session.player.page.locator(".cs-card")).to_have_count(0)
    first, second = session.get_flagged_messages("card")
    assert first["content"] == second["content"]
    assert "Lurker" not in session.get_module_data()


async def test_a_player_cannot_shoot_or_roll_damage_for_another(session):
    session.world.add_user("Other")
    await session.start()
    other = await session.world.open_tab("Other")
    await session.player.roll_attack("Longsword", session.enemy, [15])
    await session.player.roll_damage([5])
    await session.roll_called_attack("left-leg")
    await session.wait_until_idle()
    goblin = session.world.place_token(actors.build_goblin(), owner="Other")

    # Copies of the hero's own messages, with the hero as speaker and then with a creature that Other owns.
    (_, attack), (damage,) = session.get_flagged_messages("attack"), session.get_flagged_messages("damage")
    damage = attack | {
        "rolls": damage["rolls"],
        "flags": attack["flags"] | {MODULE_ID: damage["flags"][MODULE_ID]},
    }
    as_goblin = {"speaker": {"actor": goblin.base_actor.removeprefix("Actor.")}}
    for message in (attack, damage, damage | as_goblin):
        forged = message | {"author": session.world.users["Other"], f"flags.{MODULE_ID}.sent": False}
        await other.run_script("(data) => ChatMessage.create(data).then(() => {})", forged)
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys(), len(session.get_flagged_messages("card"))) == (
        59,
        [],
        1,
    )


async def test_markup_in_a_name_is_escaped(session):
    name = "<b id=bold>Großer</b> Ork d'Été <img src=x>"
    await session.start(name=name)
    await session.play_called_shot("left-leg")
    await session.gm.apply_tray()
    for tab in (session.gm, session.player):
        await expect(locate_last_card(tab)).to_contain_text(name)
        await expect(tab.page.locator("#bold, img[src=x]")).to_have_count(0)
    assert name in await get_notification_text(session.gm)

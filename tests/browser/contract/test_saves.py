"""`rollSavingThrow` and `rollSkill`."""

from playwright.async_api import expect

from tests.browser.contract import actors
from tests.browser.contract.steps import read_last_roll


async def test_a_monster_saves_in_secret_with_its_own_bonuses(session):
    await session.start(actors.build_hero(), actors.build_ogre(bonuses={"abilities": {"save": "2"}}))
    await session.gm.queue_dice(4)
    await session.play_called_shot("left-arm")
    (message,) = session.get_flagged_messages("answer")
    save = await read_last_roll(session, "readD20")
    assert (save["ability"], save["natural"], save["total"]) == ("con", 4, 9)
    assert message["whisper"] == [session.world.users["GM"]]
    assert session.get_wound_keys() == []


async def test_a_player_fails_a_save_and_dnd5e_counts_the_exhaustion(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.play_shot_at_hero("chest")
    await session.player.queue_dice(2)
    await session.player.click("#called-shots-asks .cs-primary")
    await session.world.wait_until(lambda: session.get_flagged_messages("answer"))
    assert (await read_last_roll(session, "readD20"))["total"] == 7
    hero = await session.player.get_actor_state(session.hero)
    assert (hero.hp, hero.exhaustion, hero.speed) == (32, 1, 25)


async def test_a_stunned_creature_fails_a_dexterity_save_without_a_roll(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.play_called_shot("head")
    assert {"stunned", "incapacitated"} <= set((await session.gm.get_actor_state(session.enemy)).statuses)
    await session.gm.call_method(
        session.enemy.actor, "rollSavingThrow", {"ability": "dex"}, {"configure": False}
    )
    assert "fails without a roll" in session.world.messages[-1]["content"]


async def test_skill_dialog_checkbox_controls_a_wounds_disadvantage(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.play_shot_at_hero("left-leg")
    checkbox = session.player.roll_dialog.get_by_label("Hurt leg")
    for checked, faces in [(True, [17, 6]), (False, [17])]:
        await session.player.call_method(session.hero.actor, "rollSkill", {"skill": "ath"}, wait=False)
        await expect(checkbox).to_be_checked()
        await checkbox.set_checked(checked)
        await session.player.submit_roll("normal", faces)
        assert (await read_last_roll(session, "readD20"))["faces"] == faces

"""`AttackActivity.rollAttack`, its dialog and `D20Roll`."""

from playwright.async_api import expect

from tests.browser.contract import actors
from tests.browser.contract.steps import ACTIVITY, get_last_flags, open_attack, read_last_roll
from tests.browser.foundry.session import get_notification_text, locate_last_card
from tests.fakes.foundry.actors import build_weapon


async def test_a_leg_shot_from_the_dialog_to_the_wound(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.play_called_shot("left-leg")
    ogre = await session.player.get_actor_state(session.enemy)
    assert (ogre.hp, ogre.speed, session.get_wound_keys()) == (50, 20, ["leg-hurt"])
    await expect(locate_last_card(session.player)).to_contain_text("Hurt leg")


async def test_picker_survives_rerender_and_closed_dialog_rolls_nothing(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    dialog = session.player.roll_dialog
    await open_attack(session, "head")
    await dialog.locator('[name="roll.0.situational"]').fill("3")
    await dialog.locator('[name="attackMode"]').select_option("twoHanded")
    await expect(dialog.locator(".formula")).to_contain_text("1d20 + 3 + 4 + 3")
    await expect(dialog.get_by_label("Called shot")).to_have_value("head")
    await expect(dialog).to_contain_text("Stunned for 1 round")

    await session.player.click(dialog.get_by_label("Close Window"))
    await session.wait_until_idle()
    assert session.world.messages == []

    await session.player.queue_dice(12)
    await session.player.use_item("Longsword", "Shift")
    await session.world.wait_until(lambda: session.get_flagged_messages("attack"))
    assert (await read_last_roll(session, "readD20"))["faces"] == [12]
    assert get_last_flags(session, "attack")["part"] is None


async def test_the_aim_adds_its_disadvantage_to_whichever_button_is_pressed(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    for button, faces, natural in [
        ("normal", [17, 6], 6),
        ("disadvantage", [17, 6], 6),
        ("advantage", [17], 17),
    ]:
        await open_attack(session, "left-leg")
        await session.player.submit_roll(button, faces)
        roll = await read_last_roll(session, "readD20")
        assert (roll["faces"], roll["natural"], roll["total"]) == (faces, natural, natural + 7), button
        assert get_last_flags(session, "attack") == {
            "kind": "attack",
            "target": session.enemy.uuid,
            "part": "left-leg",
            "words": "",
            "others": [],
            "advantage": button == "advantage",
            "disadvantage": button == "disadvantage",
            "sent": True,
        }


async def test_disadvantage_from_elsewhere_is_seen_even_when_advantage_cancels_it(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    for config, faces in [
        ({"disadvantage": True}, [17, 6]),
        ({"advantage": True, "disadvantage": True}, [17]),
        ({"rolls": [{"options": {"advantage": True, "disadvantage": True}}]}, [17]),
    ]:
        await open_attack(session, "left-leg", config)
        await expect(session.player.roll_dialog).to_contain_text("void")
        await session.player.submit_roll(None, faces)
        assert (await read_last_roll(session, "readD20"))["faces"] == faces, config
        flags = get_last_flags(session, "attack")
        assert (flags["advantage"], flags["disadvantage"]) == (len(faces) == 1, True), config
    assert (await get_notification_text(session.player)).count("became an ordinary attack") == 3


async def test_the_kept_die_decides_a_critical_hit_at_the_actors_own_threshold(session):
    hero = actors.build_hero() | {"flags": {"dnd5e": {"weaponCriticalThreshold": 19, "halflingLucky": True}}}
    await session.start(hero, actors.build_ogre())
    for faces, natural, critical in [([20, 18], 18, False), ([20, 19], 19, True), ([1, 20, 19], 19, True)]:
        await open_attack(session, "head")
        await session.player.submit_roll("normal", faces)
        roll = await read_last_roll(session, "readD20")
        assert (roll["faces"], roll["natural"], roll["critical"]) == (faces, natural, critical)


async def test_a_thrown_weapon_is_ranged(session):
    await session.start(
        actors.build_hero(build_weapon("Spear", "1d6", "piercing", "thr", "ret")), actors.build_ogre()
    )
    for mode, ranged in [("oneHanded", False), ("thrown", True)]:
        await open_attack(session, "head", item="Spear")
        await session.player.roll_dialog.locator('[name="attackMode"]').select_option(mode)
        await session.player.submit_roll()
        assert await read_last_roll(session, "readWeapon") == {"name": "Spear", "ranged": ranged}


async def test_opposed_2d6_replaces_the_d20_dialog(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.send_request(type="configure", rules="opposed-2d6")
    await session.wait_until_idle()
    await session.player.target_tokens(session.enemy)
    await session.player.run_script(f"(item) => void ({ACTIVITY})(item).rollAttack()", "Longsword")
    await session.player.page.locator(".cs-attack").wait_for()
    assert await session.player.roll_dialog.count() == 0

"""A called shot from the picker to HP, wound and chat card."""

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, get_last_roll, get_notification_text, locate_last_card
from tests.fakes.foundry import actors


@pytest.mark.parametrize(
    "ogre", [actors.build_ogre, lambda: actors.load_srd_actor("Ogre")], ids=["fake", "srd"]
)
async def test_leg_shot_halves_speed_until_expiry_across_a_server_restart(session, ogre):
    await session.start(enemy=ogre())
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")

    await session.play_called_shot("left-leg")
    state = await session.player.get_actor_state(session.enemy)
    assert (state.hp, state.speed) == (50, 20)
    await expect(locate_last_card(session.player)).to_contain_text("Hero hits Ogre in the left leg for 9")

    await session.start_outage()
    await session.end_outage()
    assert (await session.player.get_actor_state(session.enemy)).speed == 20
    await session.step_combat(*["nextRound"] * 4)
    state = await session.player.get_actor_state(session.enemy)
    assert (state.hp, state.speed, state.effects) == (50, 40, [])
    assert len(session.get_flagged_messages("card")) == 1


async def test_the_picker_shows_costs_forces_disadvantage_and_resets(session):
    await session.start()
    player, picker = session.player, session.player.roll_dialog.get_by_label("Called shot")
    await player.target_tokens(session.enemy, session.hero)
    await player.use_item("Longsword")
    await expect(picker).to_be_disabled()
    await expect(player.roll_dialog).to_contain_text("exactly one token")
    await player.submit_roll()
    assert not session.get_flagged_messages("attack")

    await player.target_tokens(session.enemy)
    await player.use_item("Longsword")
    await picker.select_option(label="Left leg (+2 AC, disadvantage)")
    await expect(player.roll_dialog).to_contain_text("Speed halved")
    await player.submit_roll("normal", [19, 5])
    assert (get_last_roll(session.world)["formula"], get_last_roll(session.world)["total"]) == (
        "1d20dis + 4 + 3",
        12,
    )
    await session.wait_until_idle()
    await expect(locate_last_card(session.gm)).to_contain_text("misses")
    await expect(locate_last_card(player)).not_to_contain_text("miss", ignore_case=True)

    await player.use_item("Longsword")
    await expect(picker).to_have_value("")
    await picker.select_option("head")
    await player.submit_roll("advantage", [15])
    assert get_last_roll(session.world)["formula"] == "1d20 + 4 + 3"


async def test_ordinary_and_void_attacks_are_left_to_the_tray(session):
    await session.start()
    await session.player.roll_attack("Longsword", session.enemy, [15])
    await session.player.roll_damage([5])
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_flagged_messages("card")) == (59, [])
    await session.gm.apply_tray()
    await session.wait_until_idle()
    assert await session.get_hp() == 50
    assert list(session.world.get_source(session.enemy.actor)["flags"][MODULE_ID]) == ["lastReport"]

    await session.player.roll_attack(
        "Longsword", session.enemy, [15, 16], select_values={"calledShot": "head"}, button="disadvantage"
    )
    assert "became an ordinary attack" in await get_notification_text(session.player)
    await session.player.roll_damage([5])
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (41, [])


async def test_resistance_and_temporary_hp_apply_once_and_final_damage_stays_secret(session):
    enemy = actors.build_ogre(traits={"dr": {"value": ["slashing"]}}, attributes={"hp": {"temp": 3}})
    await session.start(enemy=enemy)
    await session.play_called_shot("left-leg", [7])
    state = await session.player.get_actor_state(session.enemy)
    assert (state.hp, state.temp) == (57, 0)
    await expect(locate_last_card(session.player)).to_contain_text("for 11")
    assert "receipt" not in session.get_module_data()

    # A critical hit on the heart: 8 + 3 + 4, doubled and then resisted.
    await session.gm.queue_dice(20)
    await session.play_called_shot("heart", [8, 3], [20, 20])
    state = await session.player.get_actor_state(session.enemy)
    assert (state.hp, state.exhaustion) == (42, 1)


async def test_neck_shot_rolls_its_critical_dice_publicly(session):
    await session.start()
    await session.gm.queue_dice(7)
    await session.play_called_shot("neck")
    [extra] = session.get_flagged_messages("answer")
    assert (await session.get_hp(), extra["whisper"], get_last_roll(session.world)["total"]) == (43, [], 7)
    await expect(session.gm.chat.locator("damage-application")).to_have_count(1)


async def test_the_gm_rolls_types_or_drops_missing_damage(session):
    await session.start(enemy=actors.build_ogre(traits={"dv": {"value": ["slashing"]}}))
    gm = session.gm

    await session.roll_called_attack("left-leg")
    await gm.queue_dice(1)
    await locate_last_card(gm).get_by_role("button", name="Roll").click()
    await session.world.wait_until(session.get_wound_keys)
    await session.wait_until_idle()
    assert await session.get_hp() == 49

    await session.roll_called_attack("left-eye")
    await session.wait_until_idle()
    await locate_last_card(gm).get_by_label("Damage").fill("3")
    await locate_last_card(gm).get_by_role("button", name="Type").click()
    await session.wait_until_idle()
    assert await session.get_hp() == 43

    await session.roll_called_attack("head")
    await session.wait_until_idle()
    await locate_last_card(gm).get_by_role("button", name="Drop").click()
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (43, ["eye-hurt", "leg-hurt"])
    await expect(session.player.page.locator(".cs-card button")).to_have_count(0)


async def test_only_the_targeted_token_is_wounded(session):
    await session.start()
    world = session.world
    goblin = world.add_actor(actors.build_goblin(hp=20))
    goblins = [world.place_token(goblin) for _ in range(3)]
    elsewhere = world.place_token(session.hero.actor, scene=world.add_scene("Cave"))
    await session.play_called_shot("left-leg", target=goblins[1])
    goblins.append(world.place_token(goblin))
    copy = world.duplicate_token(goblins[1])
    await session.play_shot_at_hero("left-leg")

    assert [await session.get_hp(token) for token in goblins] == [20, 11, 20, 20]
    assert [session.get_wound_keys(token) for token in goblins] == [[], ["leg-hurt"], [], []]
    assert not world.get_source(goblin).get("effects")
    assert (await session.player.get_actor_state(copy)).speed == 30
    assert session.get_wound_keys(session.hero) == session.get_wound_keys(elsewhere) == ["leg-hurt"]

    await session.gm.call_method(goblins[1].uuid, "delete")
    await session.wait_until_idle()
    await expect(session.gm.page.locator(".cs-standing")).to_have_count(1)


@pytest.mark.parametrize(("manual_damage", "expected_hp"), [(0, 18), (4, 14)])
async def test_concurrent_hits_both_apply(session, manual_damage, expected_hp):
    await session.start(enemy=actors.build_ogre(hp=30))
    gm, player = session.gm, session.player
    await session.roll_called_attack("left-leg")
    await session.roll_called_attack("right-leg")
    await session.wait_until_idle()
    # Both rolls reach the GM's tab in one burst, behind the GM's own edit.
    barrier = gm.block_reply("Actor")
    await gm.call_method(
        session.enemy.actor,
        "update",
        {"system.attributes.hp.value": 30 - manual_damage, "img": "a.svg"},
        wait=False,
    )
    await barrier.wait_until_reached()
    for index, face in enumerate([3, 1]):
        await player.click(player.chat.locator('[data-action="rollDamage"]').nth(index))
        await player.submit_roll(faces=[face])
    barrier.release()
    await session.wait_until_idle()
    assert await session.get_hp() == expected_hp


async def test_card_names_a_plain_condition_once(session):
    await session.start()
    await session.play_called_shot("head", faces=(18, 19))
    for tab in (session.gm, session.player):
        await expect(locate_last_card(tab)).to_contain_text("stunned (1 round)")
        assert (await locate_last_card(tab).inner_text()).lower().count("stunned") == 1
    await expect(locate_last_card(session.gm).get_by_role("button", name="Shield")).to_be_visible()

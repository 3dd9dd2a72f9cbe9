"""Bleeding, expiry and healing of wounds."""

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import get_notification_text, locate_last_card
from tests.fakes.foundry import actors
from tests.fakes.foundry.versions import all_versions


def build_hero_with_pin():
    """Build a hero with a 1d1 weapon, so that a bleed of the weapon's dice is always 1."""
    hero = actors.build_hero()
    hero["items"].append(actors.build_weapon("Pin", "1d1", "piercing"))
    return hero


async def inflict_neck_bleed(session):
    await session.gm.queue_dice(1)
    await session.play_called_shot("neck", [1, 1], [20, 20], item="Pin")


async def test_repeating_a_turn_neither_bleeds_nor_ages_wounds(session):
    await session.start(build_hero_with_pin(), actors.build_ogre(hp=26))
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat", "nextRound")
    await inflict_neck_bleed(session)
    assert await session.get_hp() == 20
    await session.step_combat("nextTurn")
    assert await session.get_hp() == 19
    assert "Bruised throat" in await get_notification_text(session.gm)
    assert "Bruised throat" not in await get_notification_text(session.player)

    wound_texts = await session.gm.page.locator(".cs-standing").all_inner_texts()
    await session.step_combat(*["previousTurn", "nextTurn"] * 3)
    assert await session.get_hp() == 19
    assert await session.gm.page.locator(".cs-standing").all_inner_texts() == wound_texts
    assert session.get_wound_keys() == ["neck-bleeding", "throat-hurt"]


@all_versions
async def test_world_time_expires_wounds_after_combat_and_bleeding_is_reported(session):
    await session.start(build_hero_with_pin())
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await session.play_called_shot("left-leg")
    await inflict_neck_bleed(session)
    await session.step_combat("endCombat")
    assert "Ogre is bleeding" in await get_notification_text(session.gm)
    assert "leg-hurt" in session.get_wound_keys()

    await session.gm.advance_time(60)
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    assert (session.get_wound_keys(), await session.get_hp()) == (["neck-bleeding"], 44)

    # Any healing ends the bleed, including a manual HP edit during an outage.
    await session.start_outage()
    await session.gm.call_method(session.enemy.actor, "update", {"system.attributes.hp.value": 45})
    await session.gm.reload()
    await session.end_outage()
    assert session.get_wound_keys() == []
    assert "remedy" not in session.get_module_data()


@pytest.mark.parametrize("is_targeted", [True, False])
async def test_short_rest_and_restoration_cure_only_matching_wounds(session, is_targeted):
    hero = actors.build_hero(hp=80)
    hero["items"].append(
        actors.build_item(
            "Rétablissement", "spell", {"type": "utility"}, identifier="lesser-restoration", level=2
        )
    )
    await session.start(hero)
    player = session.player
    session.world.add_combat(session.enemy, session.hero)
    await session.step_combat("startCombat")
    for part, damage, faces in [("left-eye", [2] * 4, [20, 20]), ("left-arm", [2, 2], [18, 19])]:
        await session.play_shot_at_hero(part, damage, faces)
        await player.queue_dice(1)
        await player.click("#called-shots-asks .cs-primary")
    await session.gm.page.get_by_role("button", name="Approve").click()
    await session.gm.call_method(session.hero.actor, "toggleStatusEffect", "poisoned")
    await session.step_combat("endCombat")
    assert {"arm-hurt", "eye-destroyed"} <= set(session.get_wound_keys(session.hero))

    await player.call_method(session.hero.actor, "shortRest", {"dialog": False})
    await session.wait_until_idle()
    assert session.get_wound_keys(session.hero) == ["eye-destroyed"]
    assert "poisoned" in (await player.get_actor_state(session.hero)).statuses

    await player.target_tokens(*[session.hero] if is_targeted else [])
    await player.use_item("Rétablissement")
    await session.wait_until_idle()
    await expect(player.page.locator("#chat .cs-card").last).to_contain_text("Ended: Destroyed eye")
    assert session.get_wound_keys(session.hero) == []


async def maim_leg(session):
    """Maim the enemy's leg with 10 damage, so that 10 HP of magical healing cures it."""
    await session.gm.queue_dice(1)
    await session.play_called_shot("left-leg", [3, 3], [20, 20])
    assert session.get_wound_keys() == ["leg-maimed"]


@all_versions
async def test_magical_healing_counts_in_full_even_at_full_hp(session):
    await session.start()
    await maim_leg(session)
    await session.gm.call_method(session.enemy.actor, "update", {"system.attributes.hp.value": 59})
    for item, faces, expected_wounds in [
        ("Potion of Healing", [2, 2], ["leg-maimed"]),
        ("Cure Wounds", [1, 1], []),
    ]:
        await session.player.use_item(item)
        await session.player.submit_roll(faces=faces)
        await session.gm.apply_tray()
        await session.wait_until_idle()
        assert session.get_wound_keys() == expected_wounds


async def test_regenerate_button_heals_on_the_creatures_turn(session):
    troll = actors.build_ogre("Troll")
    text = {"value": "<p>The troll regains 10 hit points at the start of its turn.</p>"}
    troll["items"].append(
        actors.build_item("Regeneration", "feat", identifier="regeneration", description=text)
    )
    await session.start(enemy=troll)
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await maim_leg(session)
    await session.step_combat("nextTurn")
    await locate_last_card(session.gm).get_by_role("button", name="Regenerate").click()
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (59, [])


async def test_treatment_uses_the_helpers_check(session):
    await session.start()
    await maim_leg(session)
    await session.gm.select_token(session.hero)
    roll_button = session.player.page.get_by_role("button", name="Roll Medicine")
    for _ in range(4):
        if not await roll_button.count():
            await session.gm.page.get_by_role("button", name="Treat").first.click()
            await session.wait_until_idle()
    await session.player.queue_dice(20)
    await session.player.click(roll_button)
    await session.wait_until_idle()
    assert session.get_wound_keys() == []
    await expect(locate_last_card(session.player)).to_contain_text("Ended: Maimed leg")


async def test_deleted_or_disabled_effect_is_not_recreated(session):
    await session.start()
    await session.play_called_shot("left-leg")
    await session.play_called_shot("left-eye")
    effects = session.world.get_source(session.enemy.actor)["effects"]
    leg, eye = (f"{session.enemy.actor}.ActiveEffect.{e['_id']}" for e in effects if "left" in e["name"])
    await session.gm.call_method(eye, "update", {"disabled": True})
    await session.wait_until_idle()
    assert session.get_wound_keys() == ["leg-hurt"]

    await session.start_outage()
    await session.gm.call_method(leg, "delete")
    await session.end_outage()
    state = await session.player.get_actor_state(session.enemy)
    assert (state.effects, state.speed) == ([], 40)

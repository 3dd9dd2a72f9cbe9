"""Triggers on unaimed attacks, from the click to the token."""

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import FoundrySession, click_button, locate_last_card
from tests.browser.foundry.test_integrations import FAKE_MODULES_DIRECTORY
from tests.fakes.foundry import actors


async def enable_triggers(session: FoundrySession, *triggers: str, **settings: object) -> None:
    """Use `limb-percent`, in which a hit on any part lowers that part's HP."""
    options = {f"wound_on_{name}": True for name in triggers}
    await session.send_request(type="configure", rules="limb-percent", options=options, **settings)
    await session.wait_until_idle()


async def get_part_damage(session: FoundrySession) -> list[int]:
    """Return the HP that each damaged part of the enemy has lost."""
    await session.wait_until_idle()
    reply = await session.send_request(type="get-creatures", ids=[session.enemy.actor])
    return [
        part["max_hp"] - part["hp"]
        for part in reply["creatures"][0]["parts"]
        if part.get("hp") != part.get("max_hp")
    ]


async def apply_last_tray(session: FoundrySession) -> None:
    await session.wait_until_idle()
    await session.gm.select_token(session.enemy)
    await session.gm.apply_tray()
    await session.wait_until_idle()


async def test_critical_hit_wounds_a_part_and_the_tray_deals_its_damage_once(session):
    await session.start(enemy=actors.build_ogre(hp=200))
    gm, player = session.gm, session.player
    await enable_triggers(session, "critical")
    await player.roll_attack("Longsword", session.enemy, [15])
    await player.roll_damage([5])
    await apply_last_tray(session)
    assert (await session.get_hp(), session.get_flagged_messages("card")) == (191, [])

    await player.roll_attack("Longsword", session.enemy, [20])
    await player.roll_damage([2, 3])
    assert (await get_part_damage(session), await session.get_hp()) == ([9], 191)
    await expect(locate_last_card(player)).to_contain_text("Hero lands a critical hit on Ogre's")
    await apply_last_tray(session)
    assert (await get_part_damage(session), await session.get_hp()) == ([9], 182)
    await click_button(session, locate_last_card(gm), "Undo")
    assert (await get_part_damage(session), await session.get_hp()) == ([], 182)

    await gm.open_settings()
    await gm.page.get_by_role("button", name="Choose the rules").click()
    window = gm.page.locator("#called-shots-rules")
    await window.get_by_label("Triggers wound").select_option("players")
    await click_button(session, window, "Save")
    await player.roll_attack("Longsword", session.enemy, [20])
    await player.roll_damage([2, 3])
    assert await get_part_damage(session) == []


async def start_with_wounded_enemy(session: FoundrySession, hp: int) -> None:
    """Start with `wound_on_zero_hp`, a hero with Sneak Attack, and an enemy at `hp` of 200 HP."""
    hero, enemy = actors.build_hero(), actors.build_ogre(hp=200)
    hero["items"].append(actors.build_extra_damage("Sneak Attack", "1d6"))
    enemy["system"]["attributes"]["hp"]["value"] = hp
    await session.start(hero, enemy)
    await enable_triggers(session, "zero_hp")


async def test_extra_damage_from_an_outage_takes_the_target_to_zero_hp(session):
    await start_with_wounded_enemy(session, 12)
    await session.start_outage()
    await session.player.roll_attack("Longsword", session.enemy, [15])
    await session.player.roll_damage([5])
    await apply_last_tray(session)
    await session.player.use_item("Sneak Attack")
    await session.player.submit_roll(faces=[4])
    await apply_last_tray(session)
    await session.end_outage()
    assert (await get_part_damage(session), await session.get_hp()) == ([13], 0)


@pytest.mark.parametrize(
    ("auto_apply", "hp", "has_extra_roll", "expected"),
    [("yesCard", 9, False, ([9], 0)), ("noCard", 9, False, ([9], 9)), ("yesCard", 12, True, ([13], 0))],
)
async def test_midi_qol_hit_fires_a_trigger_and_keeps_its_damage(
    session, auto_apply, hp, has_extra_roll, expected
):
    session.world.install_module(FAKE_MODULES_DIRECTORY / "midi-qol")
    session.world.set_setting(
        "midi-qol.ConfigSettings", {"autoCheckHit": "all", "autoApplyDamage": auto_apply}
    )
    await start_with_wounded_enemy(session, hp)
    await session.player.roll_attack("Longsword", session.enemy, [15, 5])
    if has_extra_roll:
        await session.world.wait_until(lambda: session.get_flagged_messages("midi"))
        assert await get_part_damage(session) == []
        await session.player.queue_dice(4)
        await session.player.use_item("Sneak Attack")
    await session.world.wait_until(lambda: session.get_flagged_messages("card"))
    assert (await get_part_damage(session), await session.get_hp()) == expected

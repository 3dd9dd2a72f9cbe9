"""Called shots through the fakes of Ready Set Roll and RSReforged."""

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, FoundrySession, get_notification_text, locate_last_card
from tests.browser.foundry.test_integrations import FAKE_MODULES_DIRECTORY
from tests.fakes.foundry import Tab, actors

both_modules = pytest.mark.parametrize("module", ["ready-set-roll-5e", "rsreforged"])


async def start_with_module(session: FoundrySession, module: str, mode: str = "quick") -> None:
    session.world.install_module(FAKE_MODULES_DIRECTORY / module)
    hero = actors.build_hero()
    sneak_attack = {
        "type": "damage",
        "activation": {"type": ""},
        "damage": {"parts": [actors.build_damage("2d6", "slashing")]},
    }
    hero["items"].append(actors.build_item("Sneak Attack", "feat", sneak_attack))
    await session.start(hero)
    await session.player.run_script("(mode) => { fakeFoundry.quickRolls.mode = mode; }", mode)
    for tab in (session.gm, session.player):
        await tab.target_tokens(session.enemy)


async def quick_roll(session: FoundrySession, item: str, faces: tuple[int, ...], part: str = "") -> None:
    if part:
        await session.player.run_script(f"(part) => game.modules.get('{MODULE_ID}').api.arm(part)", part)
    await session.player.queue_dice(*faces)
    await session.player.use_item(item)
    await session.wait_until_idle()


async def click_module_button(session: FoundrySession, tab: Tab, action: str, index: int = -1) -> None:
    await tab.click(tab.chat.locator(f'[data-action="{action}"]').nth(index))
    await session.wait_until_idle()


@both_modules
async def test_quick_rolled_shot_lands_once_and_takes_extra_damage(session, module):
    await start_with_module(session, module)
    await quick_roll(session, "Longsword", (15, 16, 5), "left-leg")
    await expect(locate_last_card(session.player)).to_contain_text("Hero hits Ogre in the left leg for 9")
    assert (await session.get_hp(), len(session.get_wound_keys())) == (50, 1)

    await quick_roll(session, "Sneak Attack", (3, 4))
    await expect(locate_last_card(session.player)).to_contain_text("left leg for 16")
    for index in (0, 1):
        await click_module_button(session, session.gm, "rsr-apply-damage", index)
    assert await session.get_hp() == 43

    await quick_roll(session, "Longsword", (2, 2, 5), "head")
    await click_module_button(session, session.gm, "rsr-apply-damage")
    assert await session.get_hp() == 43
    assert "missed" in await get_notification_text(session.gm)

    await quick_roll(session, "Longsword", (15, 1))
    assert await session.get_hp() == 43
    await click_module_button(session, session.gm, "rsr-apply-damage")
    assert await session.get_hp() == 38


async def test_manual_damage_belongs_to_the_attack_on_its_own_card(session):
    await start_with_module(session, "rsreforged", "manual")
    await quick_roll(session, "Longsword", (15, 16), "left-leg")
    await quick_roll(session, "Longsword", (20, 20), "head")
    await session.player.queue_dice(5)
    await click_module_button(session, session.player, "rsr-damage", 0)
    await expect(session.player.page.locator("#chat .cs-card").first).to_contain_text("left leg for 9")
    assert await session.get_hp() == 50


async def test_extra_damage_of_a_critical_hit_is_critical_and_a_spell_heals_as_magic(session):
    await start_with_module(session, "ready-set-roll-5e")
    await session.gm.queue_dice(1)
    await quick_roll(session, "Longsword", (20, 20, 1, 1), "left-leg")
    await quick_roll(session, "Sneak Attack", (1, 2, 3, 4))
    assert (await session.get_hp(), session.get_wound_keys()) == (59 - 6 - 10, ["leg-maimed"])

    await quick_roll(session, "Cure Wounds", (8, 8))
    await click_module_button(session, session.gm, "rsr-apply-damage")
    assert (await session.get_hp(), session.get_wound_keys()) == (59, [])


async def test_roll_whose_message_is_merged_into_the_card_counts_once(session):
    await start_with_module(session, "rsreforged", "vanilla")
    await session.play_called_shot("left-leg")
    assert not session.get_flagged_messages("attack") + session.get_flagged_messages("damage")
    await click_module_button(session, session.gm, "rsr-apply-damage")
    assert (await session.get_hp(), len(session.get_flagged_messages("card"))) == (50, 1)


async def test_damage_applied_in_an_outage_is_not_applied_again(session):
    await start_with_module(session, "ready-set-roll-5e")
    await session.start_outage()
    await quick_roll(session, "Longsword", (15, 16, 5), "left-leg")
    await click_module_button(session, session.gm, "rsr-apply-damage")
    await session.end_outage()
    assert (await session.get_hp(), len(session.get_wound_keys())) == (50, 1)

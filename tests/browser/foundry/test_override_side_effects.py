"""Statuses that an override must also change."""

from playwright.async_api import expect

from tests.browser.foundry.session import click_button, locate_last_card
from tests.fakes.foundry import actors


async def get_statuses(session):
    return set((await session.gm.get_actor_state(session.enemy)).statuses)


async def test_gm_is_offered_to_update_dead_when_an_override_crosses_zero_hp(session):
    await session.start(enemy=actors.build_ogre(hp=15))
    gm = session.gm
    combat = session.world.add_combat(session.enemy)
    offer = gm.page.locator(".cs-defeated-offer")
    await session.play_called_shot("left-leg")
    await click_button(session, locate_last_card(gm), "Double")
    await expect(offer).to_contain_text("Ogre now has 0 HP")
    await click_button(session, offer, "Mark as dead")
    assert "dead" in await get_statuses(session)
    assert session.world.get_source(combat)["combatants"][0]["defeated"]

    await click_button(session, locate_last_card(gm), "Undo")
    await click_button(session, gm.page.locator("#called-shots-confirm"), "Undo")
    await click_button(session, gm.page.locator("#called-shots-hp-check"), "Confirm")
    await click_button(session, offer, "Remove")
    assert (await session.get_hp(), await get_statuses(session)) == (15, set())
    assert not session.world.get_source(combat)["combatants"][0]["defeated"]


async def test_undoing_a_knockout_removes_only_the_prone_that_it_added(session):
    await session.start()
    await session.send_request(type="configure", rules="limb-hp")
    await session.gm.queue_dice(1)
    await session.play_called_shot("head", [8], [18])
    assert {"unconscious", "prone"} <= await get_statuses(session)
    await click_button(session, locate_last_card(session.gm), "Undo")
    assert await get_statuses(session) == set()

    await session.gm.call_method(session.enemy.actor, "toggleStatusEffect", "prone")
    await click_button(session, locate_last_card(session.gm), "Redo")
    assert "unconscious" in await get_statuses(session)
    await click_button(session, locate_last_card(session.gm), "Undo")
    assert await get_statuses(session) == {"prone"}

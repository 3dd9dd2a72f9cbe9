"""dnd5e's own rolls, made with `create: false` and stored on the usage card by the fake of RSReforged."""

from tests.browser.contract import actors
from tests.browser.foundry.test_integrations import FAKE_MODULES_DIRECTORY
from tests.browser.foundry.test_quick_rolls import click_module_button, quick_roll


async def test_quick_rolled_shot_lands_once(session):
    session.world.install_module(FAKE_MODULES_DIRECTORY / "rsreforged")
    await session.start(actors.build_hero(), actors.build_ogre())
    for tab in (session.gm, session.player):
        await tab.target_tokens(session.enemy)
    await quick_roll(session, "Longsword", (15, 16, 5), "left-leg")
    await session.world.wait_until(session.get_wound_keys)
    await click_module_button(session, session.gm, "rsr-apply-damage")
    assert await session.get_hp() == 50

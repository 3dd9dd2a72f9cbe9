"""`resistSave`, and the button that dnd5e adds to a failed save."""

from tests.browser.contract import actors
from tests.browser.foundry.test_reactions import LEGENDARY_RESOURCES, check_legendary_resistance


async def test_legendary_resistance_spends_one_use_from_either_button(session):
    await session.start(actors.build_hero(), actors.build_ogre(resources=LEGENDARY_RESOURCES))
    await check_legendary_resistance(session)

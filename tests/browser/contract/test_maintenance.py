"""The module's own checks must pass on a dnd5e that works."""

from tests.browser.contract import actors
from tests.browser.foundry.test_maintenance import check_broken_steps, check_self_test


async def test_the_self_test_passes_and_reports_broken_steps(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await check_self_test(session)
    await check_broken_steps(session)

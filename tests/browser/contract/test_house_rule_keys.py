"""Roll parts, `resources.legres`, `hp.tempmax` and rests, under a house rule."""

from tests.browser.contract import actors
from tests.browser.foundry import test_house_rule_keys as checks
from tests.browser.foundry.test_reactions import LEGENDARY_RESOURCES


async def test_flat_aim_and_a_legendary_save_against_half_the_damage(session):
    await session.start(actors.build_hero(), actors.build_ogre(resources=LEGENDARY_RESOURCES))
    await checks.check_aim_and_legendary_save(session)


async def test_bonus_changes_attack_damage_save_and_check(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await checks.check_bonus(session)


async def test_lowered_maximum_lasts_until_the_second_long_rest(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await checks.check_lowered_maximum(session)

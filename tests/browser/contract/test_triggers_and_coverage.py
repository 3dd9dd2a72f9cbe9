"""A trigger and the default coverage, with dnd5e's own rolls, tray and compendium items."""

import pytest

from tests.browser.contract import actors
from tests.browser.contract.compendium import load_item
from tests.browser.contract.steps import call_adapter, open_attack, read_stats, roll_damage
from tests.browser.foundry.test_rulebooks import configure_rulebook
from tests.browser.foundry.test_triggers import apply_last_tray, enable_triggers, get_part_damage


async def test_critical_hit_wounds_a_part_and_the_tray_deals_its_damage_once(session):
    await session.start(actors.build_hero(), actors.build_ogre(hp=200))
    await enable_triggers(session, "critical")
    await session.player.roll_attack("Longsword", session.enemy, [20])
    await session.player.roll_damage([2, 3])
    assert (await get_part_damage(session), await session.get_hp()) == ([9], 200)
    await apply_last_tray(session)
    assert (await get_part_damage(session), await session.get_hp()) == ([9], 191)
    script = "adapter.readManeuverDc(fromUuidSync(arg))"
    assert await call_adapter(session.gm, "sheets", script, session.hero.actor) == 15


@pytest.mark.parametrize(
    "paths",
    [
        ("items/armor/chain-mail", "items/equipment/helm-of-telepathy", "items/equipment/boots-of-speed"),
        (
            "equipment24/armor/heavy/chain-mail",
            "equipment24/equipment/helm-of-telepathy",
            "equipment24/equipment/boots-of-speed",
        ),
    ],
    ids=["2014", "2024"],
)
async def test_equipped_items_cover_their_parts(session, dnd5e, paths):
    enemy = actors.build_ogre()
    for path, is_equipped in zip(paths, (True, True, False), strict=True):
        item = load_item(dnd5e, path)
        item["system"]["equipped"] = is_equipped
        enemy["items"].append(item)
    await session.start(actors.build_hero(), enemy)
    stats = await read_stats(session.gm, session.enemy.actor)
    assert stats["covered"] == ["bracers", "breastplate", "gauntlets", "greaves", "helmet"]
    await configure_rulebook(session, "limb-percent", coverage=True)
    for part, expected_hp in (("left-arm", 55), ("left-foot", 47)):
        await open_attack(session, part)
        await session.player.submit_roll(faces=[19])
        await roll_damage(session, "Longsword", [4])
        assert await session.get_hp() == expected_hp

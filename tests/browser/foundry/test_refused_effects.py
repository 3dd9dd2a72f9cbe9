"""A game system or a module that refuses to create the module's effects."""

from tests.browser.foundry.session import BRIDGE_EXPRESSION, get_notification_text

WOUND_COUNT_SCRIPT = f"(uuid) => {BRIDGE_EXPRESSION}.table.creatures.get(uuid)?.wounds.length"


async def test_refused_effect_is_reported_once_and_does_not_cure_its_wound(session):
    await session.start()
    gm, uuid = session.gm, session.enemy.actor
    hook_id = await gm.run_script("Hooks.on('preCreateActiveEffect', () => false)")
    await session.roll_called_attack("left-leg")
    await session.player.roll_damage([5])
    await session.world.wait_until(lambda: get_notification_text(gm))
    await gm.call_method(uuid, "update", {"system.attributes.hp.temp": 1})
    await session.send_request(type="get-incidents", ids=[])
    assert await gm.run_script(WOUND_COUNT_SCRIPT, uuid) == 1

    await gm.run_script("(id) => Hooks.off('preCreateActiveEffect', id)", hook_id)
    await gm.call_method(uuid, "update", {"system.attributes.hp.temp": 2})
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (50, ["leg-hurt"])
    assert (await get_notification_text(gm)).count("refused to add these effects to Ogre") == 1

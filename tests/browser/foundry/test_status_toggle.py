"""Toggling a status that a wound supplies."""

from tests.browser.foundry.session import get_notification_text


async def toggle_status(session, status, *options):
    await session.gm.call_method(session.enemy.actor, "toggleStatusEffect", status, *options)
    await session.wait_until_idle()
    return (await session.gm.get_actor_state(session.enemy)).statuses


async def test_toggling_a_status_off_ends_the_wound_that_consists_of_it(session):
    await session.start()
    await session.send_request(type="configure", rules="freeform")
    await session.gm.queue_dice(1)
    await session.play_called_shot("trip", faces=(15,))
    await session.world.wait_until(session.get_wound_keys)
    assert await toggle_status(session, "prone", {"active": True}) == ["prone"]
    assert session.get_wound_keys()

    assert await toggle_status(session, "prone") == []
    assert session.world.get_source(session.enemy.actor)["effects"] == []
    assert await toggle_status(session, "prone") == ["prone"]


async def test_toggling_one_status_of_a_wound_with_more_effects_keeps_the_wound(session):
    await session.start()
    await session.play_called_shot("head")
    effects = (await session.gm.get_actor_state(session.enemy)).effects
    assert await toggle_status(session, "incapacitated") == ["incapacitated", "stunned"]
    assert (await session.gm.get_actor_state(session.enemy)).effects == effects
    assert "comes from the wound" in await get_notification_text(session.gm)

"""HP changes exactly once despite several GMs, closed tabs, dnd5e's tray and outages."""

from playwright.async_api import expect

from called_shots_bridge.client import Client
from tests.browser.foundry.session import get_notification_text, locate_last_card
from tests.fakes.foundry import Role, actors
from tests.fakes.foundry.versions import all_versions


async def test_shot_applies_once_with_five_connected_users(session):
    world = session.world
    for name, role in [("Assistant", Role.ASSISTANT), ("Ann", Role.PLAYER), ("Bob", Role.PLAYER)]:
        world.add_user(name, role)
    await session.start()
    assistant, *others = [await world.open_tab(name) for name in ("Assistant", "Ann", "Bob")]
    await session.pair_tab(assistant)
    await session.wait_for_status(assistant, "standby")

    await session.play_called_shot("left-leg")
    assert (await session.get_hp(), session.get_wound_keys(), len(session.get_flagged_messages("card"))) == (
        50,
        ["leg-hurt"],
        1,
    )
    await expect(locate_last_card(assistant)).to_contain_text("Working")
    await expect(locate_last_card(others[0])).not_to_contain_text("Working")
    link = await session.send_request(type="get-viewer-link")
    async with Client(session.server.url, link["token"]) as overlay:
        assert overlay.welcome.latest == 1


async def test_shot_applies_once_if_writer_closes_before_sending_the_receipt(session):
    await session.start()
    first, second = session.gm, await session.world.open_tab("GM")
    await session.wait_for_status(second, "standby")
    await session.roll_called_attack("left-leg")
    barrier = first.block_reply("Actor")
    await session.player.roll_damage([5])
    await barrier.wait_until_reached()
    await session.world.flush_tabs()
    assert await session.get_hp() == 50

    await first.close()
    barrier.release()
    await session.wait_for_status(second, "writer")
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys(), len(session.get_flagged_messages("card"))) == (
        50,
        ["leg-hurt"],
        1,
    )
    assert "receipt" not in session.get_module_data()


async def test_save_is_not_rerolled_after_writer_failover(session):
    await session.start()
    first, second = session.gm, await session.world.open_tab("GM")
    await session.wait_for_status(second, "standby")
    await session.roll_called_attack("left-arm")
    await session.wait_until_idle()
    await first.page.evaluate("""() => {
      const { client } = game.modules.get("called-shots-bridge").bridge;
      const request = client.request;
      client.request = (message) => (message.type === "answer" ? new Promise(() => {}) : request(message));
    }""")
    await first.queue_dice(1)
    await second.queue_dice(20)
    await session.player.roll_damage([5])
    await session.world.wait_until(lambda: session.get_flagged_messages("answer"))
    await first.close()
    await session.wait_for_status(second, "writer")
    await session.wait_until_idle()
    assert (len(session.get_flagged_messages("answer")), session.get_wound_keys()) == (1, ["arm-hurt"])


@all_versions
async def test_tray_does_not_reapply_a_called_shot(session):
    await session.start()
    await session.play_called_shot("left-leg")
    await session.gm.apply_tray()
    assert await session.get_hp() == 50
    assert "already applied this roll to Ogre" in await get_notification_text(session.gm)

    await session.start_outage()
    await session.gm.reload()
    await session.gm.apply_tray()
    assert await session.get_hp() == 50


async def test_earlier_tray_damage_from_another_tab_is_adopted(session):
    session.world.add_user("Assistant", Role.ASSISTANT)
    await session.start(enemy=actors.build_ogre(hp=25))
    assistant = await session.world.open_tab("Assistant")
    await session.pair_tab(assistant)

    # A neck shot deals more than the roll, and only the difference is added. Twice would reach 0 HP.
    for part, expected_hp in [("left-leg", 16), ("neck", 3)]:
        await session.roll_called_attack(part)
        await session.wait_until_idle()
        barrier = session.gm.block_reply("ChatMessage", "create")
        await session.player.roll_damage([5])
        await assistant.apply_tray()
        barrier.release()
        await session.wait_until_idle()
        assert await session.get_hp() == expected_hp
    assert session.get_wound_keys() == ["leg-hurt", "throat-hurt"]
    assert '"amount"' not in session.get_module_data()


async def test_shots_queued_in_an_outage_survive_reload_and_land_once(session):
    await session.start()
    gm = session.gm
    await session.start_outage()
    await session.play_called_shot("left-leg")
    await gm.apply_tray()
    await session.play_called_shot("left-eye", [1])
    assert await session.get_hp() == 50
    await gm.reload()
    await session.end_outage()

    assert (await session.get_hp(), session.get_wound_keys()) == (45, ["eye-hurt", "leg-hurt"])

    await gm.reload()
    await session.wait_for_status(gm, "writer")
    await session.wait_until_idle()
    assert (await session.get_hp(), len(session.get_flagged_messages("card"))) == (45, 2)
    await locate_last_card(gm).get_by_text("Working").click()
    await expect(locate_last_card(gm)).to_contain_text("AC 15")

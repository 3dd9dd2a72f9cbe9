"""Saves, choices and the GM's questions."""

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, get_last_roll, locate_last_card
from tests.fakes.foundry import actors


async def test_a_player_rolls_their_own_save_and_drops_their_sword(session):
    session.world.add_user("Other")
    await session.start()
    player, other = session.player, await session.world.open_tab("Other")
    await session.play_shot_at_hero("right-hand", [8, 8])
    prompt_window = player.page.locator("#called-shots-asks")
    await expect(prompt_window).to_contain_text("DC 20")
    await expect(other.page.locator("#called-shots-asks")).to_have_count(0)
    assert await session.get_hp(session.hero) == 20

    await player.reload()
    await expect(prompt_window.locator(".cs-buttons button")).to_have_text(
        ["Roll Strength", "Roll Dexterity"]
    )
    await player.queue_dice(2)
    await player.click(prompt_window.get_by_role("button", name="Roll Strength"))
    await session.wait_until_idle()
    await expect(prompt_window).to_have_count(0)
    assert get_last_roll(session.world)["total"] == 9
    assert session.get_wound_keys(session.hero) == ["hand-hurt"]
    sword, bow = session.world.get_source(session.hero.actor)["items"][:2]
    assert (sword["system"]["equipped"], bow["system"]["equipped"]) == (False, True)
    assert "DC 20" not in session.get_module_data()

    # An undo from the console reaches the sheet too.
    shot = session.get_flagged_messages("card")[0]["flags"][MODULE_ID]["incident"]
    [view] = (await session.send_request(type="get-incidents", ids=[shot]))["incidents"]
    await session.send_request(type="undo", incident=shot, revision=view["revision"])
    await session.wait_until_idle()
    assert (await session.get_hp(session.hero), session.get_wound_keys(session.hero)) == (40, [])
    assert session.world.get_source(session.hero.actor)["items"][0]["system"]["equipped"]


async def test_unanswered_save_blocks_nothing_and_is_rolled_on_timeout(session):
    await session.start()
    await session.play_shot_at_hero("chest")
    await session.play_shot_at_hero("left-leg", [1, 1])
    assert (await session.get_hp(session.hero), session.get_flagged_messages("answer")) == (26, [])

    # A pending prompt keeps its deadline, so only a third shot gets the short timeout.
    await session.send_request(type="configure", prompt_seconds=0.3)
    await session.play_shot_at_hero("left-arm", [5, 5, 8])
    await session.world.wait_until(lambda: "arm-hurt" in session.get_wound_keys(session.hero))
    [save] = session.get_flagged_messages("answer")
    assert (save["whisper"], get_last_roll(session.world)["total"]) == ([], 8 + 5)
    await expect(session.player.page.locator("#called-shots-asks .cs-question")).to_have_count(1)


async def test_only_an_owner_or_the_gm_can_answer(session):
    session.world.add_user("Other")
    await session.start()
    other = await session.world.open_tab("Other")
    await session.player.page.evaluate(
        f"() => void game.socket.on('module.{MODULE_ID}', (message) => (globalThis.asks = message.asks))"
    )
    await session.play_shot_at_hero("left-arm")
    [prompt] = await session.player.page.evaluate("asks")
    await other.run_script(
        f"""(prompt) => new Roll("30")
          .toMessage({{ flags: {{ "{MODULE_ID}": {{ kind: "answer", prompt }} }} }})
          .then(() => void game.socket.emit("module.{MODULE_ID}",
            {{ type: "pick", prompt, option: null }}))""",
        prompt["id"],
    )
    await session.wait_until_idle()

    await session.gm.queue_dice(1)
    await session.gm.click(locate_last_card(session.gm).get_by_role("button", name="Roll Constitution"))
    await session.wait_until_idle()
    assert session.get_wound_keys(session.hero) == ["arm-hurt"]


async def test_the_gm_picks_another_part_when_the_true_body_lacks_one(session):
    ooze = actors.build_ogre("Gray Ooze", details={"type": {"value": "ooze"}})
    await session.start(enemy=ooze)
    # Simulate a menu that is stale after a transformation.
    await session.player.run_script(f"""() => Hooks.on("preCreateChatMessage", (message) => {{
      const attack = message.flags["{MODULE_ID}"]?.kind === "attack";
      if (attack) message.updateSource({{ "flags.{MODULE_ID}.part": "left-wing" }});
    }})""")
    await session.player.roll_attack("Longsword", session.enemy, [15])
    await session.player.roll_damage([5])
    await expect(locate_last_card(session.gm)).to_contain_text("does not have that part")
    await locate_last_card(session.gm).locator(".cs-primary").click()
    await session.wait_until_idle()
    assert await session.get_hp() == 50


@pytest.mark.parametrize(("face", "wounds"), [(1, ["arm-hurt"]), (20, [])])
async def test_monster_save_counts_if_another_module_suppresses_its_message(session, face, wounds):
    await session.start()
    await session.gm.run_script("() => Hooks.on('preCreateChatMessage', (message) => !message.rolls.length)")
    await session.gm.queue_dice(face)
    await session.play_called_shot("left-arm")
    await expect(locate_last_card(session.player)).to_contain_text("Constitution")
    assert (await session.get_hp(), session.get_wound_keys()) == (50, wounds)


async def test_server_rolls_the_save_if_the_system_throws(session):
    await session.start()
    await session.gm.run_script("""() => {
      Actor.implementation.prototype.rollSavingThrow = () => Promise.reject(new Error("A broken sheet"));
    }""")
    await session.play_called_shot("left-arm")
    await expect(locate_last_card(session.player)).to_contain_text("Constitution")
    assert await session.get_hp() == 50

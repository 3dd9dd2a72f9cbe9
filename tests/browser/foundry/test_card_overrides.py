"""Overrides that the GM makes on the chat card."""

from playwright.async_api import expect

from tests.browser.foundry.session import (
    BRIDGE_EXPRESSION,
    FoundrySession,
    click_button,
    get_notification_text,
    locate_first_card,
    locate_last_card,
)
from tests.fakes.foundry import Tab, actors


async def get_hp_and_temp(session: FoundrySession) -> tuple[int, int]:
    state = await session.player.get_actor_state(session.enemy)
    return state.hp, state.temp


async def set_hp(session: FoundrySession, **hp: int) -> None:
    await session.gm.call_method(session.enemy.actor, "update", {"system.attributes.hp": hp})
    await session.wait_until_idle()


async def answer_hp_check(session: FoundrySession, tab: Tab, option: str) -> None:
    window = tab.page.locator("#called-shots-hp-check")
    await window.get_by_role("radio", name=option).check()
    await click_button(session, window, "Confirm")


async def test_undo_restores_the_applied_hp_change_also_after_reload(session):
    await session.start(enemy=actors.build_ogre(hp=40))
    gm = session.gm
    await set_hp(session, value=12, temp=8)
    await session.play_called_shot("left-leg", [1])
    await session.play_called_shot("left-arm", [5])
    assert await get_hp_and_temp(session) == (6, 0)
    await locate_last_card(gm).get_by_role("button", name="Undo").dblclick(delay=150)
    await session.wait_until_idle()
    assert await get_hp_and_temp(session) == (12, 3)
    await expect(locate_last_card(session.player).locator(".cs-badge")).to_have_text("Undone")

    await set_hp(session, value=7, temp=0)
    await session.play_called_shot("head", [8], [18, 18])
    assert await get_hp_and_temp(session) == (0, 0)
    await click_button(session, locate_last_card(gm), "Undo")
    assert (await get_hp_and_temp(session), session.get_wound_keys()) == ((7, 0), ["leg-hurt"])

    await click_button(session, locate_first_card(gm), "Undo")
    await set_hp(session, value=40, temp=0)
    await session.play_called_shot("left-leg", [6])
    await session.play_called_shot("left-eye", [2])
    await set_hp(session, value=27)
    await gm.reload()
    await session.wait_for_status(gm, "writer")
    await click_button(session, gm.page.locator("#chat .cs-card").nth(3), "Undo")
    await answer_hp_check(session, gm, "37 HP")
    assert (await session.get_hp(), session.get_wound_keys()) == (37, ["eye-hurt"])
    assert len(session.get_flagged_messages("card")) == 5


async def test_amend_from_standby_tab_asks_about_a_later_edit(session):
    session.world.add_user("Assistant", role=3)
    await session.start(enemy=actors.build_ogre(hp=40))
    other = await session.world.open_tab("Assistant")
    await session.pair_tab(other)
    await session.play_called_shot("left-leg", [6])
    await set_hp(session, value=35)
    await session.play_called_shot("left-eye", [2])

    await click_button(session, locate_first_card(session.gm), "Amend…")
    await click_button(session, locate_first_card(other), "Amend…")
    window = other.page.locator("#called-shots-amend")
    await window.get_by_label("Result").select_option("miss")
    await expect(window.locator(".cs-compare")).to_contain_text("misses")
    await window.get_by_label("Reason").fill("It had cover")
    await click_button(session, window, "Apply")
    await expect(locate_first_card(other)).to_contain_text("end at 29 or 34")
    await answer_hp_check(session, other, "29 HP")
    assert (await session.get_hp(), session.get_wound_keys()) == (29, ["eye-hurt"])
    await expect(locate_first_card(session.gm)).to_contain_text("It had cover")
    assert "It had cover" not in session.get_module_data()

    stale_window = session.gm.page.locator("#called-shots-amend")
    await stale_window.get_by_label("Damage", exact=True).fill("30")
    await click_button(session, stale_window, "Apply")
    assert "the last override was Assistant's amend" in await get_notification_text(session.gm)
    assert await session.get_hp() == 29

    # Returned HP is not healing, which would end this wound.
    await session.send_request(type="configure", rules="limb-hp")
    await session.wait_until_idle()
    await session.play_called_shot("left-foot", [1], [15])
    wound_keys = session.get_wound_keys()
    await session.play_called_shot("torso", [2], [15])
    await click_button(session, locate_last_card(other), "Undo")
    assert len(wound_keys) == 2
    assert (await session.get_hp(), session.get_wound_keys()) == (24, wound_keys)


async def test_replay_notes_are_shown_and_an_hp_check_needs_no_card(session):
    await session.start(enemy=actors.build_ogre(hp=15))
    gm = session.gm
    await session.play_called_shot("left-leg", [6])
    await session.play_called_shot("left-eye", [2])
    await click_button(session, locate_first_card(gm), "Undo")
    confirm = gm.page.locator("#called-shots-confirm")
    await expect(confirm.get_by_role("note")).to_contain_text("would not have dropped")
    await click_button(session, confirm, "Undo")
    await expect(locate_first_card(gm).get_by_role("note")).to_be_visible()
    assert "would not have dropped" not in session.get_module_data()

    await set_hp(session, value=12)
    await click_button(session, locate_first_card(gm), "Redo")
    await click_button(session, confirm, "Redo")
    await gm.call_method(f"ChatMessage.{session.get_flagged_messages('card')[0]['_id']}", "delete")
    window = gm.page.locator("#called-shots-hp-check")
    await window.get_by_label("Close Window").click()
    await expect(window).to_be_hidden()
    await gm.page.get_by_role("button", name="An HP total needs your answer").click()
    await window.get_by_role("spinbutton").fill("5")
    await click_button(session, window, "Confirm")
    assert await session.get_hp() == 5
    assert "would have dropped" in await get_notification_text(gm)
    await expect(window).to_be_hidden()


async def test_rules_window_keeps_settings_changed_while_it_was_open(session):
    await session.start()
    await session.gm.click("#called-shots-status")
    await session.gm.page.get_by_role("button", name="Choose the rules").click()
    window = session.gm.page.locator("#called-shots-rules")
    await window.locator("[name=seconds]").fill("30")
    await session.send_request(type="configure", rules="limb-hp")
    await click_button(session, window, "Save")
    settings = await session.gm.page.evaluate(f"{BRIDGE_EXPRESSION}.table.settings")
    assert (settings["rules"], settings["prompt_seconds"]) == ("limb-hp", 30)


async def test_quick_amends_interact_with_bleeding_and_the_tray(session):
    await session.start()
    gm = session.gm
    await session.play_called_shot("left-leg", [6], [8, 8])
    for name, hp in (("Double", 39), ("Half", 54), ("Shield", 59)):
        await click_button(session, locate_last_card(gm), name)
        assert await session.get_hp() == hp
    assert session.get_wound_keys() == []

    await session.play_called_shot("head", [6], [5, 5])
    await gm.apply_tray()
    assert (await session.get_hp(), "that attack missed Ogre" in await get_notification_text(gm)) == (
        59,
        True,
    )

    await session.play_called_shot("left-leg", [6])
    await click_button(session, locate_last_card(gm), "Undo")
    await gm.apply_tray()
    await session.wait_until_idle()
    assert await session.get_hp() == 49
    await click_button(session, locate_last_card(gm), "Redo")
    assert (await session.get_hp(), len(session.get_wound_keys())) == (49, 1)

    await session.send_request(type="configure", rules="limb-hp")
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await gm.queue_dice(1)
    await session.play_called_shot("torso", [1], [15])
    assert (await gm.get_actor_state(session.enemy)).exhaustion == 1
    await click_button(session, locate_last_card(gm), "Legendary Resistance")
    assert (await gm.get_actor_state(session.enemy)).exhaustion == 0

    await session.play_called_shot("torso", [1, 1], [20])
    shot = gm.page.locator("#chat .cs-card").nth(4)
    await session.step_combat("nextTurn")
    await click_button(session, shot, "Undo")
    confirm = gm.page.locator("#called-shots-confirm")
    await expect(confirm).to_contain_text("1 HP of bleeding")
    assert await session.get_hp() == 37
    await click_button(session, confirm, "Undo")
    assert await session.get_hp() == 44


async def test_held_shot_applies_from_another_scene_but_not_to_a_deleted_target(session):
    elsewhere = session.world.add_scene("Elsewhere")
    await session.start()
    gm = session.gm
    await session.send_request(type="configure", review="all")
    await gm.view_scene(elsewhere)
    await session.play_called_shot("left-leg")
    assert await session.get_hp() == 59
    await click_button(session, locate_last_card(gm), "Approve")
    assert await session.get_hp() == 50

    await session.play_called_shot("left-arm")
    await click_button(session, locate_last_card(gm), "Veto")
    await gm.apply_tray()
    assert await session.get_hp() == 41
    await session.play_called_shot("right-arm")
    await gm.call_method(session.enemy.uuid, "delete")
    await session.wait_until_idle()
    await expect(locate_last_card(gm)).to_contain_text("no longer exists")
    await expect(locate_last_card(gm).get_by_role("button", name="Approve")).to_have_count(0)
    assert session.world.get_source(session.enemy.base_actor)["system"]["attributes"]["hp"]["value"] == 59

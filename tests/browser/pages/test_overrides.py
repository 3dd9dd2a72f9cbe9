"""Review, amend, undo and redo."""

import pytest
from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet


async def send_leg_shot(gm, target=None):
    """Hit the left leg with an attack of 14 against AC 13, for 9 damage."""
    return await gm.send_shot(target or build_ogre_sheet(), "left-leg", attack=(7, 7), damage=5, duration=3)


async def send_maiming_shot(gm):
    return await gm.send_shot(HERO, "left-eye", build_ogre_sheet(), attack=(20, 20), damage=(1, 1), save=1)


async def test_shot_card_shows_its_resolution_steps(gm, console):
    await send_leg_shot(gm)
    await expect(console.get_card("Hero hits Ogre in the left leg for 9")).to_contain_text("against AC 13")
    await expect(console.page.get_by_role("region", name="Wounded")).to_contain_text("50 / 59 HP")


async def test_maiming_is_held_and_double_click_approves_it_once(gm, console):
    shot = await send_maiming_shot(gm)
    await expect(console.pending_panel).to_contain_text("Destroyed eye")
    await expect(console.page).to_have_title("(1) Practice · Called Shots")
    await console.get_button("Approve").dblclick()
    await expect(console.pending_panel).to_contain_text("Nothing waits")
    assert [override.kind for override in (await gm.incident(shot.id)).overrides] == ["approve"]
    assert "Destroyed eye" in gm.get_wound_names("hero")


async def test_vetoed_shot_can_be_approved(gm, console):
    await send_maiming_shot(gm)
    await console.get_button("Veto").click()
    await expect(console.get_button("Approve after all")).to_be_visible()
    assert "Destroyed eye" not in gm.get_wound_names("hero")
    await console.get_button("Approve after all").click()
    await gm.wait_until(lambda: "Destroyed eye" in gm.get_wound_names("hero"))


@pytest.mark.parametrize(
    ("button_name", "hp"), [("Shield (+5 AC)", 59), ("Half damage", 55), ("Double damage", 41)]
)
async def test_quick_amend_is_applied_once_on_double_click(gm, console, button_name, hp):
    shot = await send_leg_shot(gm)
    await console.get_button(button_name).dblclick()
    await expect(console.page.get_by_text("Amended by GM console")).to_be_visible()
    assert len((await gm.incident(shot.id)).overrides) == 1
    assert gm.creatures["ogre"].hp == hp


async def test_legendary_resistance_takes_one_click(gm, console):
    await gm.send_shot(build_ogre_sheet(), "left-arm", attack=(15, 15), damage=5, save=1)
    assert gm.get_wound_names() == ["Hurt arm"]
    await console.get_button("Legendary Resistance").click()
    await gm.wait_until(lambda: not gm.get_wound_names())


async def test_amend_dialog_previews_and_changes_nothing_until_applied(gm, console):
    await send_leg_shot(gm)
    await console.get_button("Amend").click()
    await expect(console.get_button("Apply")).to_be_disabled()
    await console.fill_fields({"Damage rolled": 20, "Duration": 1}, console.dialog)
    await expect(console.dialog).to_contain_text("for 20: hurt leg (1 round)")
    await expect(console.dialog).to_contain_text("Ogre: 50 → 39 HP")
    assert gm.creatures["ogre"].hp == 50
    await console.submit_dialog("Apply", {"Reason (optional, never shown to players)": "Misread the die"})
    await expect(console.get_card("for 20")).to_contain_text("Misread the die")
    await expect(console.page.get_by_role("article")).to_have_count(1)


async def test_undo_and_redo_work_from_the_keyboard_after_a_reload(gm, console):
    await send_leg_shot(gm)
    await console.page.reload()
    for button_name, before, after in (("Undo", 50, 59), ("Redo", 59, 50)):
        await console.get_button(button_name).press("Enter")
        await expect(console.dialog).to_contain_text(f"Ogre: {before} → {after} HP")
        await console.page.keyboard.press("Enter")
        await expect(console.dialog).to_be_hidden()
        await gm.wait_until(lambda after=after: gm.creatures["ogre"].hp == after)
    await expect(console.page.get_by_role("region", name="The fight")).to_be_focused()


async def test_concurrent_amends_of_one_shot_conflict(gm, console, open_console):
    await send_leg_shot(gm)
    await console.get_button("Amend").click()
    await console.fill_fields({"Result": "miss"}, console.dialog)
    await (await open_console(gm)).get_button("Double damage").click()
    await expect(console.dialog).to_contain_text("changed since you looked")
    await console.get_button("Apply").click()
    await expect(console.dialog.get_by_text("changed since you looked")).to_have_count(2)
    assert gm.creatures["ogre"].hp == 41
    await console.get_button("Start again").click()
    await expect(console.dialog.get_by_label("Damage counts")).to_have_value("x2")
    await console.submit_dialog("Apply", {"Result": "miss"})
    await gm.wait_until(lambda: gm.creatures["ogre"].hp == 59)


async def test_private_shot_is_revealed(foundry, open_console):
    console = await open_console(foundry)
    shot = await foundry.report_hit(build_ogre_sheet(), "left-leg", 9, private=True)
    await console.get_button("Reveal").click()
    await foundry.wait_until(lambda: not foundry.incidents[shot.id].private)


async def test_hp_check_is_cancelled_or_answered_with_either_total_or_another(gm, console):
    await send_leg_shot(gm)
    await gm.send_command(c.Seen, (build_ogre_sheet(hp=30),))
    panel = console.pending_panel

    async def submit_override(button_name):
        await console.get_button(button_name).click()
        await expect(console.dialog).to_contain_text("First it will ask")
        await console.submit_dialog(button_name)

    await submit_override("Undo")
    await expect(panel.get_by_role("radio", name="30 HP: the edit set the right total")).to_be_checked()
    await console.get_button("Cancel my change").click()
    await expect(console.get_card("left leg")).to_contain_text("Change cancelled")
    assert (gm.creatures["ogre"].hp, gm.get_wound_names()) == (30, ["Hurt leg"])

    await submit_override("Undo")
    await panel.get_by_role("radio", name="Another total").check()
    await console.get_button("Confirm").click()
    await expect(panel.locator("input:invalid")).to_have_count(1)
    await panel.get_by_role("radio", name="39 HP").check()
    await console.get_button("Confirm").click()
    await gm.wait_until(lambda: gm.creatures["ogre"].hp == 39)

    await gm.send_command(c.Seen, (build_ogre_sheet(hp=45),))
    await submit_override("Redo")
    await panel.get_by_role("spinbutton").fill("25")
    await console.get_button("Confirm").click()
    await gm.wait_until(lambda: gm.creatures["ogre"].hp == 25)

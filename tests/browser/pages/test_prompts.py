"""Answering each kind of prompt in the console."""

import pytest
from playwright.async_api import expect

from called_shots import Request
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_damage_roll, build_ogre_sheet


async def trigger_save_prompt(gm):
    return await gm.send_shot(HERO, "left-arm", build_ogre_sheet(), attack=(15, 15), damage=5)


async def wait_until_closed(client, incident):
    await client.wait_until(lambda: client.incidents[incident.id].status != "open")
    return client.incidents[incident.id]


@pytest.mark.parametrize("fields", [{"Dice showing (1d20+0)": 4}, {"Or the total": 4}])
async def test_save_is_entered_as_dice_or_as_a_total(gm, console, fields):
    shot = await trigger_save_prompt(gm)
    await console.get_button("Use what I typed").click()
    await expect(console.pending_panel).to_contain_text("Type the dice or the total first")
    await console.fill_fields(fields)
    await console.get_button("Use what I typed").click()
    assert (await wait_until_closed(gm, shot)).outcome.saves[0].total == 4


async def test_invalid_die_face_is_rejected_and_server_can_roll_instead(gm, console):
    shot = await trigger_save_prompt(gm)
    await console.fill_fields({"Dice showing (1d20+0)": 25})
    await console.page.keyboard.press("Enter")
    await expect(console.pending_panel).to_contain_text("cannot show 25")
    await console.get_button("Roll for me").click()
    assert (await wait_until_closed(gm, shot)).outcome.saves


async def test_updates_preserve_focus_and_typed_input(gm, console):
    older = await trigger_save_prompt(gm)
    await gm.send_shot("hero", "right-arm", "ogre", attack=(15, 15), damage=1)
    field = console.get_card("right arm").get_by_label("Or the total")
    await field.press("1")
    await gm.answer_prompt(older)
    await trigger_save_prompt(gm)
    await gm.send_shot("ogre", "head", "hero", attack=(15, 15))
    await expect(console.get_card("in the head")).to_be_visible()
    await console.page.keyboard.press("2")
    await expect(field).to_have_value("12")


async def test_damage_and_defences_are_entered_for_a_pending_hit(foundry, open_console):
    console = await open_console(foundry)
    shot = await foundry.report_attack(build_ogre_sheet(), "left-leg")
    await expect(console.pending_panel).to_contain_text("Awaiting damage")
    await expect(console.get_button("Roll for me")).to_be_hidden()
    await console.fill_fields({"Total": 12})
    await console.page.keyboard.press("Enter")
    await console.pending_panel.get_by_label("Damage taken from 12").fill("6")
    await console.get_button("Confirm").click()
    assert (await wait_until_closed(foundry, shot)).outcome.impact.damage == 6


async def test_pending_hit_is_dropped(foundry, open_console):
    console = await open_console(foundry)
    shot = await foundry.report_attack(build_ogre_sheet(), "left-leg")
    await console.get_button("Drop").click()
    assert (await wait_until_closed(foundry, shot)).status == "dropped"


async def test_option_is_picked(foundry, open_console):
    console = await open_console(foundry)
    shot = await foundry.report_attack(build_ogre_sheet(), "left-leg")
    await foundry.send_command(
        c.RollDamage, "card", build_damage_roll(9), (c.Reading(build_ogre_sheet(), 9),), late=True
    )
    await console.get_button("HP and wound").click()
    await wait_until_closed(foundry, shot)
    assert foundry.creatures["ogre"].hp == 50


async def test_freeform_ruling_is_saved_as_a_preset_and_amended(gm, console):
    await gm.send_command(c.Configure, rules="freeform")
    await gm.send_shot(build_ogre_sheet(), None, request=Request(words="Sand in its eyes"), attack=19, save=1)
    ruling = {
        "Effect": "blinded",
        "Attack penalty": -4,
        "Lasts": "2 rounds",
        "Name (optional)": "Pocket sand",
    }
    await console.fill_fields(ruling | {"Keep this as a preset": True})
    await console.get_button("Allow").click()
    await gm.wait_until(lambda: gm.settings.presets)
    assert gm.settings.presets["pocket-sand"].penalty == -4
    assert gm.creatures["ogre"].conditions == ("blinded",)

    await console.get_button("Amend").click()
    await console.submit_dialog("Apply", {"Make it an ordinary attack": True})
    await gm.wait_until(lambda: not gm.get_wound_names())
    await console.open_tab("Settings")
    await console.get_button("Remove").click()
    await gm.wait_until(lambda: not gm.settings.presets)


async def test_unnamed_preset_is_named_after_the_request_text(gm, console):
    await gm.send_command(c.Configure, rules="freeform")
    await gm.send_shot(build_ogre_sheet(), None, request=Request(words="Sand in its eyes"), attack=19, save=1)
    await console.fill_fields({"Keep this as a preset": True})
    await console.get_button("Allow").click()
    await gm.wait_until(lambda: gm.settings.presets)
    assert gm.settings.presets["sand-in-its-eyes"].name == "Sand in its eyes"

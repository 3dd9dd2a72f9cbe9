"""The console's creature form: parts, armour, files and copying. Also the wound dialogs' limits."""

import json

from playwright.async_api import expect

from called_shots.model.body import Correction, ItemReference, PartSettings, StatOverrides
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet, build_sheet

DRAGON = build_sheet("dragon", type="dragon", fly=80)


async def get_correction(gm, creature_id):
    return (await gm.send_command(c.GetPreparation, creature_id)).preparation.correction


async def import_file(console, content):
    file = {"name": "creature.json", "mimeType": "application/json", "buffer": content}
    await console.dialog.locator("input[type=file]").set_input_files(file)


async def test_preparation_is_saved_copied_exported_and_imported(gm, console):
    await gm.send_command(c.Configure, rules="opposed-2d6")
    await gm.send_command(c.Seen, (DRAGON, build_ogre_sheet(), build_sheet("zzyzx", type="monstrosity")))
    dialog, status = console.dialog, console.dialog.get_by_role("status")
    await console.open_creature("Dragon")
    await console.get_button("Prepare creature").click()
    await expect(dialog.get_by_text("This guess is unsure")).to_be_hidden()
    await console.fill_fields({"New part": "tail"})
    await console.get_button("Add").click()
    await expect(status).to_contain_text("already has a part called tail")
    await console.fill_fields({"Part": "left-wing"})
    await console.get_button("Remove this part").click()
    await expect(console.get_button("Restore this part")).to_be_visible()
    await console.fill_fields({"Part": "tail", "Name": "<b>Club</b>", "Armour here": 3, "Endurance": 14})
    await dialog.get_by_label("Disable an item or activity").fill("Tail Attack")
    await dialog.get_by_label("Disable an item or activity").press("Enter")
    await expect(dialog.get_by_role("listitem")).to_contain_text("Tail Attack")
    await dialog.get_by_label("Copy to another actor").select_option(label="Ogre")
    await console.get_button("Copy").click()
    await expect(status).to_have_text("Copied to Ogre.")
    async with console.page.expect_download() as download:
        await console.get_button("Export").click()
    text = (await (await download.value).path()).read_text(encoding="utf-8")
    await console.submit_dialog("Save")

    await console.open_creature("Zzyzx")
    await console.get_button("Prepare creature").click()
    await expect(dialog.get_by_text("This guess is unsure")).to_be_visible()
    await import_file(console, json.dumps(json.loads(text) | {"correction": {"plan": "dargon"}}).encode())
    await expect(status).to_contain_text("there is no body called 'dargon'")
    await import_file(console, text.replace("\n", "\r\n").encode("utf-16"))
    await expect(status).to_contain_text("The file is loaded")
    await console.submit_dialog("Save")
    expected = Correction(
        parts={
            "left-wing": PartSettings(removed=True),
            "tail": PartSettings("<b>Club</b>", disables=(ItemReference("Tail Attack"),)),
        },
        stats=StatOverrides(armour_at={"tail": 3}, endurance=14),
    )
    assert [await get_correction(gm, key) for key in ("dragon", "ogre", "zzyzx")] == [expected] * 3


async def test_coverage_starts_from_the_sheet(gm, console):
    await gm.send_command(c.Configure, rules="limb-percent")
    await gm.send_command(c.Seen, (build_ogre_sheet(covered=("bracers",)),))
    await console.open_creature("Ogre")
    await console.get_button("Prepare creature").click()
    await console.dialog.get_by_role("radio", name="Left arm").dispatch_event("click")
    await console.dialog.get_by_label("Covered by armour").uncheck()
    await console.submit_dialog("Save")
    assert (await get_correction(gm, "ogre")).stats.covered == ("right-arm",)


async def test_wound_dialogs_preselect_the_wound_and_explain_their_limits(gm, console):
    await gm.send_command(c.AddWound, build_ogre_sheet(), "eye-destroyed", "left-eye")
    await console.open_creature("Ogre")
    wound, alert = console.get_wound("Destroyed eye"), console.dialog.get_by_role("alert")
    await console.get_button("Change", wound).click()
    await expect(console.dialog.locator("[name=wound]")).to_have_value("eye-destroyed")
    await console.dialog.locator("[name=part]").select_option("left-leg")
    await console.dialog.locator("button.primary").click()
    await expect(alert).to_contain_text("does not fit the left leg")
    await console.get_button("Cancel").click()
    await console.get_button("Set time", wound).click()
    await console.dialog.locator("[name=count]").fill("999999999999")
    await console.get_button("Save").click()
    await expect(alert).to_contain_text("at most 10000 days")

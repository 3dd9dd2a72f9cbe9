"""A form that was opened before another change saves only the fields that the GM edited."""

from called_shots.model.body import Correction
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet
from tests.support.shots import deal_damage


async def get_ogre_detail(gm):
    return (await gm.send_command(c.GetCreatures, ("ogre",))).creatures[0]


async def test_creature_form_keeps_damage_dealt_while_it_was_open(gm, console):
    await gm.send_command(c.Seen, (build_ogre_sheet(hp=38),))
    await console.open_tab("Practice")
    await console.get_button("Ogre 38/59").click()
    await deal_damage(gm, "ogre", 10, None)
    await console.submit_dialog("Save", {"AC": 17})
    stats = (await get_ogre_detail(gm)).sheet.stats
    assert (stats.hp, stats.ac) == (28, 17)


async def test_part_hp_and_body_forms_keep_changes_made_while_they_were_open(gm, console):
    await gm.send_command(c.Configure, rules="limb-hp")
    await gm.send_command(c.Seen, (build_ogre_sheet(),))
    region = await console.open_creature("Ogre")
    await region.get_by_role("button", name="Left arm").click()
    await gm.send_command(c.SetPartHp, "ogre", "left-arm", 1)
    await console.submit_dialog("Save")
    assert [part.hp for part in (await get_ogre_detail(gm)).parts if part.id == "left-arm"] == [1]

    await console.get_button("Prepare creature").click()
    await console.dialog.get_by_text("Number of each part").click()
    await gm.send_command(c.CorrectBody, "ogre", Correction("dragon", {"eye": 3}))
    await console.dialog.get_by_role("spinbutton", name="Head").fill("2")
    await console.submit_dialog("Save")
    assert (await get_ogre_detail(gm)).correction == Correction("dragon", {"eye": 3, "head": 2})

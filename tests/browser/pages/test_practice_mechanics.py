"""The practice table's controls for the mechanics that only some rulebooks have."""

from playwright.async_api import expect

from called_shots import Stats
from called_shots_bridge.protocol import commands as c
from tests.browser.pages.test_practice import practice_console, select_aim  # noqa: F401


async def test_maneuver_eyestalk_thin_weapon_and_bystanders(gm, practice_console):  # noqa: F811
    console, page = practice_console, practice_console.page

    async def shoot(values, card_name, expected_text):
        await console.fill_fields(values)
        await console.get_button("Shoot").click()
        await expect(console.get_card(card_name).last).to_contain_text(expected_text)

    stats = Stats(hp=90, name="Beholder", ac=11)
    await gm.send_command(c.Seen, (c.Sheet("beholder", stats, label="Beholder"),))
    await gm.send_command(c.Configure, "freeform", {"maneuver_dc": True})
    await console.fill_fields({"Target": "beholder"})
    await select_aim(console, "Eyestalk 3")
    maneuver = {
        "Save DC, if it is a Battle Master maneuver": 17,
        "The attacker has seen this eyestalk's ray": True,
    }
    await shoot(
        maneuver | {"Attack dice": 4, "Damage dice": 5, "Save dice": 16}, "Beholder", "disabled eyestalk"
    )

    await gm.send_command(c.Configure, "opposed-2d6")
    await console.fill_fields({"Target": "Ogre"})
    await select_aim(console, "Head")
    dice = {"Attack bonus": 30, "Attack dice": "6 5", "Defence dice (2d6)": "1 2", "Damage dice": 5}
    await console.fill_fields({"Thin weapon": "yes"})
    await shoot(dice, "Knight hits Ogre", "Left eye")
    await console.get_button("Left eye", console.get_card("Knight hits Ogre")).click()
    await expect(console.get_card("Knight hits Ogre")).to_contain_text("A thin weapon passes")

    await gm.send_command(c.Configure, "wound-tables")
    await console.fill_fields({"Attacker": "Wyrm", "Target": "Knight"})
    await page.get_by_role("checkbox", name="Ogre").check()
    await shoot({"Attack dice": 19, "Damage dice": 5}, "Wyrm hits Knight", "Its breath")
    await console.get_card("Wyrm hits Knight").get_by_role("button", name="Its breath").click()
    await expect(console.get_card("Wyrm hits Knight")).to_contain_text("Ogre")


async def test_optional_stats_and_triggers(gm, practice_console):  # noqa: F811
    console = practice_console
    await console.open_tab("Settings")
    await console.fill_fields({"Wound on massive damage": True, "Triggers wound": "players"})
    await gm.wait_until(lambda: gm.settings.trigger_targets == "players")
    await console.open_tab("Practice")
    await console.get_button("Add a creature").click()
    await console.dialog.get_by_text("More stats").click()
    values = {"Name": "Mummy", "Maximum HP": 30, "Slashing": "vulnerabilities", "Temporary HP": 4}
    await console.dialog.get_by_label("A player's character").check()
    await console.submit_dialog("Add", values)
    await console.page.get_by_text("Type your own dice").click()
    await console.fill_fields({"Target": "Mummy", "Attack dice": 19, "Damage dice": 5, "Random part die": 1})
    await console.get_button("Shoot").click()
    await expect(console.get_card("Knight hits Mummy in the head")).to_contain_text("stunned")
    await expect(console.page.locator(".picker")).to_contain_text("16")

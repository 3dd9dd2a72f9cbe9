"""The practice table, with no Foundry."""

import pytest
from playwright.async_api import expect


@pytest.fixture
async def practice_console(console):
    """The console on its Practice tab, with the sample creatures and the dice fields open."""
    await console.get_button("Try the practice table").click()
    await console.get_button("Add a knight, an ogre and a wyrm").click()
    await console.page.get_by_text("Type your own dice").click()
    return console


async def select_aim(console, part):
    await console.page.get_by_role("radiogroup", name="Aim at").get_by_label(part, exact=True).check()


@pytest.mark.parametrize(
    ("rules", "part", "dice"),
    [
        ("hit-locations", "Left leg", {"Attack dice": "18 19"}),
        ("freeform", "Trip", {"Attack dice": "19"}),
        ("limb-hp", "Left arm", {"Attack dice": "19 19"}),
        ("limb-percent", "Left arm", {"Attack dice": "19 19"}),
        ("wound-tables", "Ordinary attack", {"Attack dice": "19"}),
        ("opposed-2d6", "Left arm", {"Attack dice": "6 5", "Defence dice (2d6)": "1 2"}),
    ],
)
async def test_shot_with_typed_dice_in_each_rulebook(gm, practice_console, rules, part, dice):
    await practice_console.fill_fields({"Rulebook": rules, "Damage dice": 5, **dice})
    await gm.wait_until(lambda: gm.settings.rules == rules)
    await select_aim(practice_console, part)
    await practice_console.get_button("Shoot").dblclick()
    await expect(practice_console.get_card("Knight hits Ogre")).to_contain_text("for 9")
    await expect(practice_console.page.get_by_label("Damage dice")).to_have_value("")
    await expect(practice_console.page.get_by_role("article")).to_have_count(1)


async def test_wound_expires_as_turns_advance(practice_console):
    page = practice_console.page
    await practice_console.get_button("Start a fight").click()
    await expect(page.get_by_text("Round 1: Knight's turn")).to_be_visible()
    await page.get_by_role("radiogroup", name="Ogre's body").get_by_role("radio", name="Left leg").click()
    await expect(page.get_by_text("+2 AC, disadvantage")).to_be_visible()
    await practice_console.fill_fields({"Attack dice": "18 19", "Duration dice": 1})
    await page.keyboard.press("Enter")
    await expect(practice_console.get_card("hurt leg (1 round)")).to_be_visible()
    await expect(page.get_by_label("Duration dice")).to_have_value("")
    for turn in ("Round 1: Ogre's", "Round 1: Wyrm's", "Round 2: Knight's"):
        await practice_console.get_button("Next turn").click()
        await expect(page.get_by_text(turn)).to_be_visible()
    await expect(practice_console.get_card("Ogre recovers")).to_be_visible()
    await practice_console.get_button("End the fight").click()
    await expect(practice_console.get_button("Start a fight")).to_be_visible()


async def test_creature_is_added_shot_edited_and_removed(practice_console):
    await practice_console.get_button("Add a creature").click()
    await practice_console.submit_dialog(
        "Add", {"Name": "Giant Spider", "Type": "beast", "Maximum HP": 26, "AC": 1}
    )
    await practice_console.fill_fields({"Target": "Giant Spider", "Damage": "1d"})
    await select_aim(practice_console, "Leg 8")
    await practice_console.get_button("Shoot").click()
    await expect(practice_console.page.get_by_role("main").get_by_role("alert")).to_be_visible()
    await practice_console.fill_fields({"Damage": "6", "Attack dice": "10 10"})
    await practice_console.get_button("Shoot").click()
    await practice_console.get_button("Giant Spider 20/26").click()
    await practice_console.submit_dialog("Save", {"HP now": 3})
    await practice_console.get_button("Giant Spider 3/26").click()
    await practice_console.submit_dialog("Remove from the table")
    await expect(practice_console.page.get_by_role("list", name="Turn order")).not_to_contain_text("Spider")


async def test_creature_form_gives_a_valid_creature_and_another_target(console):
    page = console.page
    await console.open_tab("Practice")
    await console.get_button("Add a creature").click()
    await console.fill_fields({"Name": "   "}, console.dialog)
    await console.get_button("Add", console.dialog).click()
    await expect(console.dialog.get_by_role("alert")).to_contain_text("visible character")
    await console.submit_dialog("Add", {"Name": "Ogre"})
    await expect(page.get_by_text("Add a second creature")).to_be_visible()
    await console.get_button("Add a creature").click()
    await console.submit_dialog("Add", {"Name": "Ogre"})
    await expect(page.get_by_label("Target", exact=True).get_by_role("option")).to_have_text(["Ogre 2"])
    await console.get_button("Ogre 2 40/40").click()
    await console.submit_dialog("Save", {"Maximum HP": 20, "HP now": 44})
    await expect(console.get_button("Ogre 2 20/20")).to_be_visible()

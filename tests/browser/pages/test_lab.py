"""The Odds and Lab tabs."""

import re

from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet

OTHER_RULEBOOKS = (
    "Freeform",
    "Limb HP",
    "Limb percentages",
    "Wound tables",
    "Opposed 2d6",
    "Balanced (our design)",
)


def get_row(console, name):
    return console.page.get_by_role("row", name=re.compile(f"^{name}"))


async def test_heat_map_updates_with_the_attack_and_the_table_settings(gm, console):
    await gm.send_command(c.Seen, (HERO, build_ogre_sheet()))
    await console.open_tab("Odds")
    head = console.page.locator(".cs-heated[data-part=head]")
    await expect(head).to_have_text("Head: 56%")
    await expect(get_row(console, "Head")).to_contain_text("Stunned 56.3%")
    await console.fill_fields({"Roll with": "advantage"})
    await expect(head).to_have_text("Head: 75%")
    await console.get_button("Kill").click()
    await expect(head).to_have_text("Head: 0%")
    await gm.send_command(c.Configure, rules="freeform")
    await expect(get_row(console, "Trip")).to_be_visible()
    await console.fill_fields({"Damage": "200d1000"})
    await expect(console.page.get_by_role("alert").filter(has_text="5,000,000 steps")).to_be_visible()


async def test_weapon_property_bypasses_an_immunity(gm, console):
    await gm.send_command(c.Seen, (build_ogre_sheet(immunities=("slashing",), immunity_bypasses=("sil",)),))
    await console.open_tab("Odds")
    head = console.page.locator(".cs-heated[data-part=head]")
    await expect(head).to_have_text("Head: 0%")
    await console.fill_fields({"Weapon": "sil"})
    await expect(head).to_have_text("Head: 56%")


async def test_gm_enables_player_odds(gm, console):
    await console.open_tab("Settings")
    await console.fill_fields({"Players see the odds in the part picker": True})
    await gm.wait_until(lambda: gm.settings.players_see_odds)


async def test_simulation_charts_each_value_of_an_option(console):
    await console.open_tab("Lab")
    await console.fill_fields(dict.fromkeys((*OTHER_RULEBOOKS, "By the odds"), False) | {"At the head": True})
    await console.fill_fields({"Compare an option": "save_negates", "Duels for each row": 20})
    await console.get_button("Run").click()
    await expect(get_row(console, "Hit locations")).to_contain_text(["Save negates: off", "Save negates: on"])
    await expect(console.page.locator(".estimate")).to_have_count(8)


async def test_simulation_shows_progress_and_can_be_cancelled_or_rejected(console):
    await console.open_tab("Lab")
    await console.fill_fields({"Duels for each row": 25_000})
    await console.get_button("Run").click()
    await expect(console.page.get_by_role("progressbar", name="of 175,000 duels")).to_be_visible()
    await console.get_button("Cancel").click()
    await console.fill_fields({"Duels for each row": 60_000})
    await console.get_button("Run").click()
    await expect(console.page.get_by_text("A run may have 400,000 duels in all")).to_be_visible()

"""The Settings tab, and the switches in the header."""

from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet


async def test_settings_sync_in_both_directions(gm, console):
    await console.open_tab("Settings")
    await console.fill_fields(
        {"Hold for my review": "all", "Who may call shots": "players", "Save negates": True}
    )
    await console.get_button("Pause").click()
    await gm.wait_until(lambda: gm.settings.paused)
    settings = gm.settings
    assert (settings.review, settings.who_may_aim, settings.options) == (
        "all",
        "players",
        {"save_negates": True},
    )
    await expect(console.page.get_by_text("Called shots are paused")).to_be_visible()

    await gm.send_command(c.Configure, rules="freeform")
    await expect(console.page.get_by_label("Rulebook")).to_have_value("freeform")
    await console.fill_fields({"Base DC": 99})
    await console.page.keyboard.press("Tab")
    await expect(console.get_button("Dismiss")).to_be_visible()
    await expect(console.page.get_by_label("Base DC")).to_have_value("5")


async def test_unapplied_foundry_operations_are_listed(foundry, open_console):
    console = await open_console(foundry)
    await foundry.report_hit(build_ogre_sheet(), "left-leg", 9)
    await console.open_tab("Settings")
    status = console.page.get_by_role("region", name="Foundry")
    await expect(status).to_contain_text("Ogre: changes to HP")
    await foundry.confirm_operation("ogre")
    await foundry.send_command(
        c.Synced, {"ogre": tuple(effect.id for effect in foundry.creatures["ogre"].effects)}
    )
    await expect(status).to_contain_text("Foundry has applied everything")


async def test_theme_choice_survives_a_reload(console):
    await console.get_button("Switch to the dark theme").click()
    await console.page.reload()
    await expect(console.page.locator("body")).to_have_css("background-color", "rgb(18, 20, 25)")


async def test_house_rule_validation_error_is_shown(harness, console):
    rules_directory = harness.server.data_directory / "rules"
    rules_directory.mkdir(exist_ok=True)
    (rules_directory / "grim.toml").write_text('extends = "hit-location"')
    await console.open_tab("Settings")
    await expect(console.page.get_by_role("region", name="Rules", exact=True)).to_contain_text("grim.toml")

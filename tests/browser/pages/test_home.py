"""The Home tab, from a first start to a restored backup."""

import pytest
from playwright.async_api import expect

from called_shots_bridge.client import pair
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server import rehearsal
from tests.support.clients import build_ogre_sheet


@pytest.fixture
def open_host_console(harness, open_page, foundry_directory):
    (foundry_directory / "Data").mkdir(parents=True)
    return lambda: open_page(f"{harness.server.address}/console#{harness.server.auth.create_host_code()}")


async def test_first_start_follows_the_paired_world_and_rehearses_elsewhere(
    harness, open_host_console, monkeypatch
):
    monkeypatch.setattr(rehearsal, "PAUSE_SECONDS", 0)
    console = await open_host_console()
    page, progress = console.page, console.page.get_by_role("progressbar")
    await console.get_button("Install into Foundry").click()
    await expect(progress).to_have_attribute("value", "1")
    code = await page.locator(".pairing-code", has_text="-").inner_text()
    paired = await pair(harness.url, code, "Foundry", c.World("world", "Barovia"))
    await expect(page.get_by_role("heading", name="Barovia")).to_be_visible()
    await expect(page.locator("option", has_text="recommended")).to_have_attribute("value", "balanced")
    await console.get_button("Use these rules").click()
    await expect(progress).to_have_attribute("value", "3")

    await console.open_tab("Practice")
    await expect(console.get_button("Open the practice table")).to_be_visible()
    await expect(console.get_button("Add a creature")).to_have_count(0)
    await console.open_tab("Home")
    await console.get_button("Play a demo fight").click()
    await expect(console.get_card("Marsh Drake").first).to_be_visible()
    await console.get_button("Back to Barovia").click()
    await expect(progress).to_have_attribute("value", "4")
    await console.get_button("Skip").click()
    await expect(page.get_by_role("heading", name="Your table is ready")).to_be_visible()
    assert harness.server.tables.open_journal(paired.table).get_last_line_number("gm") == 0


async def test_old_module_is_updated_and_a_backup_is_restored(foundry, open_host_console, foundry_directory):
    await foundry.report_hit(build_ogre_sheet(), "chest", 9)  # Like release 0.1, it sends no version.
    console = await open_host_console()
    page = console.page
    await expect(console.pending_panel).to_be_visible()
    await console.get_button("Update the module").click()
    await expect(page.get_by_text("Restart Foundry to finish")).to_be_visible()
    assert (foundry_directory / "Data/modules/called-shots-bridge/module.json").exists()

    await console.open_tab("Home")
    await console.get_button("Back up now").click()
    await expect(console.get_button("Restore")).to_be_visible()
    await console.get_button("Rename", page.get_by_role("group", name="World")).click()
    await console.submit_dialog("Save", {"Name": "Barovia"})
    await expect(page.get_by_role("heading", name="Barovia")).to_be_visible()
    await console.get_button("Restore").click()
    await console.submit_dialog("Restore")
    await expect(page.get_by_role("heading", name="Called Shots World")).to_be_visible()

"""The House rules tab."""

import re
import tomllib

import pytest
from playwright.async_api import expect

from called_shots.rulebooks import RULEBOOK_CLASSES


@pytest.fixture
async def editor(harness, gm, open_page):
    """A console that has the host credential, on the House rules tab."""
    code = harness.server.auth.create_host_code()
    return await open_page(f"{harness.server.address}/console?tab=rules&table={gm.welcome.table}#{code}")


def get_group(console, name):
    return console.page.get_by_role("group", name=name, exact=True)


async def test_gm_edits_saves_and_uses_a_house_rule(harness, gm, editor):
    page = editor.page
    await editor.get_button("Make a house rule", editor.get_card("Hit locations").first).click()
    await editor.fill_fields({"Name": "Gritty", "Save negates": True})

    await page.get_by_label("Legendary saves", exact=True).uncheck()
    await expect(page.get_by_text("“Save negates” gives every creature the save")).to_be_visible()
    await page.get_by_label("Legendary saves", exact=True).check()

    await editor.get_button("Wounds").click()
    await page.get_by_label("Name of a new wound").fill("Off balance")
    await page.keyboard.press("Enter")
    wound = get_group(editor, "Off balance")
    await editor.fill_fields({"Add an effect": "bleed", "Add a cure": "rest", "Duration": "a while"}, wound)
    await expect(wound.get_by_label("Duration")).to_have_accessible_description(re.compile("not a duration"))
    await expect(editor.get_button("Save")).to_be_disabled()
    await editor.get_button("Options").click()
    await editor.get_button("Show me").click()
    await expect(wound.get_by_label("Duration")).to_be_focused()
    await expect(wound.get_by_label("Duration")).to_be_in_viewport()
    await editor.fill_fields({"Duration": "2 rounds", "Kind of rest": "short"}, wound)
    await expect(wound.get_by_text("turn on “The GM gives it”")).to_be_visible()

    await editor.get_button("Parts").click()
    head = get_group(editor, "Head")
    await head.get_by_role("button").click()
    await editor.fill_fields({"Added to AC": 4, "Wounds on any hit": "off-balance"}, head)
    await editor.open_tab("Settings")
    await page.reload()
    await editor.open_tab("House rules")
    await expect(page.get_by_role("row", name="Head").get_by_role("cell").first).to_have_text("30% 20%")

    await editor.get_button("Save").click()
    await editor.get_button("Use at this table").click()
    await gm.wait_until(lambda: gm.settings.rules == "gritty")
    text = (harness.server.data_directory / "rules/gritty.toml").read_text()
    assert tomllib.loads(text) == {
        "extends": "hit-locations",
        "name": "Gritty",
        "options": {"save_negates": True},
        "parts": {"head": {"ac": 4, "hit": ["stunned", "off-balance"]}},
        "wounds": {
            "off-balance": {
                "name": "Off balance",
                "duration": "2 rounds",
                "effects": [{"kind": "bleed", "dice": "1d4"}],
                "cures": [{"by": "rest", "rest": "short"}],
            }
        },
    }
    async with page.expect_download() as download:
        await editor.get_button("Export").click()
    assert (await (await download.value).path()).read_text() == text


async def test_imported_rule_that_changes_on_disk_is_saved_as_a_copy(harness, editor):
    page, rules_directory = editor.page, harness.server.data_directory / "rules"
    content = '# From a friend.\nextends = "freeform"\n'.encode("utf-16")
    async with page.expect_file_chooser() as chooser:
        await editor.get_button("Import").click()
    await (await chooser.value).set_files(
        {"name": "theirs.toml", "mimeType": "text/plain", "buffer": content}
    )
    await editor.fill_fields({"Base DC": 8})
    (rules_directory / "theirs.toml").write_text('extends = "limb-hp"')
    await editor.get_button("Save").click()
    await expect(page.get_by_text("theirs.toml has changed since you opened it")).to_be_visible()
    await editor.get_button("Save as a copy").last.click()
    await expect(page.get_by_text("All changes are saved.")).to_be_visible()
    assert (rules_directory / "theirs.toml").read_text() == 'extends = "limb-hp"'
    assert re.match(r"(?s)# From a friend.*dc_base = 8", (rules_directory / "theirs-2.toml").read_text())


async def test_every_rulebook_renders_without_the_host_credential(console):
    page = console.page
    await console.open_tab("House rules")
    await expect(console.get_button("Import")).to_be_disabled()
    for index in range(len(RULEBOOK_CLASSES)):
        await console.get_button("Make a house rule").nth(index).click()
        await expect(page.get_by_role("row").nth(1)).to_be_visible()
        await expect(console.get_button("Save")).to_be_disabled()
        await console.get_button("Other").click()
        await expect(page.get_by_label("Description for players")).not_to_be_empty()
        await console.get_button("← All rules").click()

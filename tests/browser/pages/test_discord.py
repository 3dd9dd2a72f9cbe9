"""The console's Discord section."""

import pytest
from playwright.async_api import expect

from tests.fakes.discord import TOKEN
from tests.support.shots import send_miss


@pytest.fixture
def discord_origin(discord):
    return discord.origin


async def test_webhook_is_added_tested_reported_as_failed_and_removed(console, gm, discord):
    await console.open_tab("Settings")
    section = console.page.get_by_role("region", name="Discord")
    await console.get_button("Add a webhook").click()
    await console.fill_fields({"Webhook URL": "my channel"})
    await console.get_button("Save").click()
    await expect(console.dialog).to_contain_text("not the address of a Discord webhook")
    await console.submit_dialog("Save", {"Webhook URL": discord.get_webhook_url()})
    await console.get_button("Send a test").click()
    await expect(section).to_contain_text("The test was posted.")
    assert TOKEN not in await console.page.content()

    discord.webhook_ids.clear()
    await send_miss(gm, "Ogre")
    await expect(section.get_by_role("alert")).to_contain_text("no longer knows this webhook")
    await expect(section).to_contain_text("Lines waiting: 1.")

    await console.get_button("Remove", section).click()
    await console.submit_dialog("Remove")
    await expect(console.get_button("Add a webhook")).to_be_visible()

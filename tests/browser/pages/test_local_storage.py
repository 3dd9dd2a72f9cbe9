"""The released localStorage keys. Changing one signs users out or discards their viewer links and theme."""

import pytest
from playwright.async_api import expect

from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from tests.support.clients import send_request

THEME_KEY = "called-shots.theme"
LAST_TABLE_KEY = "called-shots /console"
GM_TOKEN_KEY = "called-shots /console {table_id}"
VIEWER_TOKEN_KEY = "called-shots /console {table_id} viewer"


@pytest.fixture
async def browser_token(harness, gm):
    """A GM token paired from the pages' origin. A token is valid only from the origin that paired it."""
    code = harness.create_pairing_code(gm.welcome.table)
    async with harness.open_socket(origin=harness.server.address) as socket:
        return (await send_request(socket, {"type": "pair", "protocol": PROTOCOL, "code": code}))["token"]


@pytest.fixture
def open_with_storage(harness, open_page):
    """Return a function that writes `items` to localStorage, and then opens the console with no code."""

    async def open_with_storage(items, query=""):
        console = await open_page(harness.server.address)
        await console.page.evaluate("items => void Object.assign(localStorage, items)", items)
        await console.page.goto(f"{harness.server.address}/console{query}")
        return console

    return open_with_storage


async def test_stored_last_table_tokens_and_theme_are_used(harness, gm, browser_token, open_with_storage):
    table_id, viewer_token = gm.welcome.table, (await gm.send_command(c.GetViewerLink)).token
    console = await open_with_storage(
        {
            THEME_KEY: "dark",
            LAST_TABLE_KEY: table_id,
            GM_TOKEN_KEY.format(table_id=table_id): browser_token,
            VIEWER_TOKEN_KEY.format(table_id=table_id): viewer_token,
        }
    )
    await expect(console.pending_panel).to_be_visible()
    await expect(console.get_button("Switch to the light theme")).to_be_visible()
    await console.open_tab("Stream")
    overlay_url = f"{harness.server.address}/overlay#{viewer_token}"
    await expect(console.page.locator(f'a[href="{overlay_url}"]')).to_be_visible()


async def test_table_in_the_url_takes_precedence_over_the_last_table(gm, browser_token, open_with_storage):
    items = {LAST_TABLE_KEY: "other", GM_TOKEN_KEY.format(table_id=gm.welcome.table): browser_token}
    console = await open_with_storage(items, f"?table={gm.welcome.table}")
    await expect(console.pending_panel).to_be_visible()


async def test_console_writes_only_the_released_keys(gm, console):
    await console.get_button("Switch to the dark theme").click()
    await console.open_tab("Stream")
    await console.get_button("Make links").click()
    await expect(console.page.locator('a[href*="/overlay#"]')).to_be_visible()
    items = await console.page.evaluate("({ ...localStorage })")
    token_keys = {key.format(table_id=gm.welcome.table) for key in (GM_TOKEN_KEY, VIEWER_TOKEN_KEY)}
    assert set(items) == {THEME_KEY, LAST_TABLE_KEY, *token_keys}
    assert (items[THEME_KEY], items[LAST_TABLE_KEY]) == ("dark", gm.welcome.table)

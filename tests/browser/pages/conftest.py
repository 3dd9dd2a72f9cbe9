"""Fixtures that open the server's pages in Chromium."""

import pytest

from called_shots_bridge.protocol import commands as c
from tests.browser.pages.console import ConsolePage
from tests.browser.pages.page_pool import PagePool


@pytest.fixture(scope="session")
async def page_pool(browser):
    pool = PagePool(browser)
    yield pool
    await pool.close()


@pytest.fixture
async def open_page(page_pool):
    """Yield a function that opens a URL in a page with empty storage. Any page error fails the test."""
    consoles = []

    async def open_page(url):
        console = ConsolePage(await page_pool.acquire())
        consoles.append(console)
        await console.page.goto(url)
        return console

    yield open_page
    for console in consoles:
        console.remove_listeners()
        await page_pool.release(console.page)
    assert not [error for console in consoles for error in console.errors]


@pytest.fixture
def open_console(harness, open_page):
    """Return a function that opens and pairs a console for the table of `client`."""

    async def open_console(client):
        console = await open_page(
            f"{harness.server.address}/console#{harness.create_pairing_code(client.welcome.table)}"
        )
        await console.pending_panel.wait_for()
        return console

    return open_console


@pytest.fixture
async def console(gm, open_console):
    return await open_console(gm)


@pytest.fixture
async def open_viewer_page(harness, gm, open_page):
    token = (await gm.send_command(c.GetViewerLink)).token

    async def open_viewer_page(name):
        page = (await open_page(f"{harness.server.address}/{name}#{token}")).page
        if not name.startswith("recap"):
            await page.locator("[data-status=up]").wait_for(state="attached")
        return page

    return open_viewer_page

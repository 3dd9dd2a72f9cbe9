"""The Chromium process that a worker's browser tests share."""

from collections.abc import AsyncIterator

import pytest
from playwright.async_api import Browser, async_playwright

from tests.fakes.foundry.browser import FLAGS, find_chromium

pytest.register_assert_rewrite("tests.browser.foundry.scenarios")


@pytest.fixture(scope="session")
async def browser() -> AsyncIterator[Browser]:
    """Yield the shared browser. A test must close every context that it creates."""
    executable = find_chromium()
    if executable is None:
        pytest.fail("Browser tests need Chromium: put it on PATH, or name it in CHROMIUM", pytrace=False)
    # `launch` connects through a pipe, which avoids the compression of the DevTools websocket.
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=executable, args=FLAGS) as browser,
    ):
        yield browser

"""Reuse of browser pages between tests, since a new context costs more CPU than most tests."""

VIEWPORT = {"width": 1280, "height": 900}


class PagePool:
    """Idle pages, each in its own context, so that pages in use at the same time share no storage."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self._idle_pages = []

    async def acquire(self):
        if self._idle_pages:
            return self._idle_pages.pop()
        self._contexts.append(await self._browser.new_context(viewport=VIEWPORT))
        return await self._contexts[-1].new_page()

    async def release(self, page):
        """Reset `page` for reuse. Clears only its current origin, so a test must keep a page on one."""
        await page.unroute_all(behavior="ignoreErrors")
        if page.url.startswith("http"):
            await page.evaluate("localStorage.clear(); sessionStorage.clear()")
        await page.goto("about:blank")
        self._idle_pages.append(page)

    async def close(self):
        for context in self._contexts:
            await context.close()

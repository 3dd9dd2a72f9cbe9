"""A page object for the GM console, which locates elements by role, label and text."""

import re

from playwright.async_api import expect

from tests.support.assertions import TIMEOUT_SECONDS

TIMEOUT_MS = TIMEOUT_SECONDS * 1000

expect.set_options(timeout=TIMEOUT_MS)


class ConsolePage:
    def __init__(self, page):
        self.page = page
        self.dialog = page.get_by_role("dialog")
        self.pending_panel = page.get_by_role("region", name="Waiting for you")
        self.errors = []
        self._listeners = []
        page.set_default_timeout(TIMEOUT_MS)
        self.add_listener("pageerror", lambda error: self.errors.append(str(error)))
        self.add_listener("console", self._record_console_error)

    def add_listener(self, event, listener):
        """Listen for a page event until `remove_listeners()`. The page outlives the test."""
        self._listeners.append((event, listener))
        self.page.on(event, listener)

    def remove_listeners(self):
        while self._listeners:
            self.page.remove_listener(*self._listeners.pop())

    def _record_console_error(self, message):
        if message.type == "error" and "WebSocket connection" not in message.text:
            self.errors.append(message.text)

    def get_button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def get_card(self, text):
        return self.page.get_by_role("article", name=text)

    def get_wound(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    async def open_tab(self, name):
        await self.page.get_by_role("navigation", name="Sections").get_by_role("button", name=name).click()
        await expect(self.page.get_by_role("main", name=name)).to_be_attached()

    async def open_creature(self, name):
        """Open the page of the creature `name`, and return its region."""
        await self.open_tab("Creatures")
        tiles = self.page.get_by_role("navigation", name="Creatures")
        await tiles.get_by_role("button", name=re.compile(f"^{re.escape(name)}")).click()
        region = self.page.get_by_role("region", name=name, exact=True)
        await expect(region).to_be_visible()
        return region

    async def fill_fields(self, values, within=None):
        """Set form fields from `values`, which is keyed by label."""
        for label, value in values.items():
            field = (within or self.page).get_by_label(label, exact=True).last
            if isinstance(value, bool):
                await field.set_checked(value)
            elif await field.evaluate("field => field.tagName") == "SELECT":
                await field.select_option(value)
            else:
                await field.fill(str(value))

    async def submit_dialog(self, button_name, values=None):
        """Fill in the dialog, click `button_name`, and wait for the dialog to close."""
        await self.fill_fields(values or {}, self.dialog)
        await self.get_button(button_name, self.dialog).click()
        await expect(self.dialog).to_be_hidden()

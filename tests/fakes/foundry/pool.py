"""Reuses browser contexts and pages across worlds.

A new context starts a window and a renderer process, and fetches and compiles some 200 ES modules. That costs
more CPU time than most tests. A reused page loads a new document, so no JavaScript state carries over.
"""

import asyncio
import socket
from dataclasses import dataclass, field
from typing import Self

from playwright.async_api import Browser, BrowserContext, Page

TIMEOUT_SECONDS = 60
"""Only ends a test that would hang, so it is far above what a loaded machine needs."""


@dataclass(eq=False)
class BrowserProfile:
    """A browser context. Its pages share `localStorage`, and therefore client settings."""

    context: BrowserContext
    idle_pages: list[Page] = field(default_factory=list)

    async def acquire_page(self) -> Page:
        return self.idle_pages.pop(0) if self.idle_pages else await self.context.new_page()


class ProfilePool:
    """Lends profiles to one world at a time. All worlds use one origin, so the HTTP cache stays valid."""

    def __init__(self, browser: Browser, scale_factor: float = 1) -> None:
        """A `scale_factor` below 1 rasterizes fewer pixels for the same viewport."""
        self.scale_factor = scale_factor
        self.browser = browser
        self._idle_profiles: list[BrowserProfile] = []

    async def __aenter__(self) -> Self:
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self.listener.close()
        await asyncio.gather(*(profile.context.close() for profile in self._idle_profiles))

    async def acquire_profile(self) -> BrowserProfile:
        if self._idle_profiles:
            return self._idle_profiles.pop(0)
        context = await self.browser.new_context(
            viewport={"width": 1280, "height": 800}, device_scale_factor=self.scale_factor
        )
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        return BrowserProfile(context)

    async def release_profiles(self, profiles: list[BrowserProfile]) -> None:
        """Reset `profiles` and make them available. The world's server must still be running."""
        await asyncio.gather(*map(self._reset_profile, profiles))
        self._idle_profiles[:0] = [profile for profile in profiles if profile.idle_pages]

    async def _reset_profile(self, profile: BrowserProfile) -> None:
        pages = profile.context.pages
        used_pages = [page for page in pages if page not in profile.idle_pages]
        if not used_pages:
            profile.idle_pages = []
            await profile.context.close()
            return
        # Navigating within the origin keeps the renderer process. That document clears `localStorage`.
        await asyncio.gather(*(page.goto(f"{self.origin}/reset") for page in used_pages))
        profile.idle_pages = pages

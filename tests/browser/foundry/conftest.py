from collections.abc import AsyncIterator, Iterator

import pytest
from playwright.async_api import Browser

from tests.browser.foundry.session import FoundrySession
from tests.fakes.foundry import ProfilePool, World
from tests.fakes.foundry.versions import DEFAULT_VERSIONS, VERSIONS
from tests.support.server_process import ServerProcess


@pytest.fixture(params=DEFAULT_VERSIONS)
def versions(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="session")
async def profile_pool(browser: Browser) -> AsyncIterator[ProfilePool]:
    async with ProfilePool(browser, scale_factor=0.25) as pool:
        yield pool


@pytest.fixture
async def world(profile_pool: ProfilePool, versions: str) -> AsyncIterator[World]:
    """An empty world with no module. An error on any of its pages, or in a hook, fails the test."""
    async with World(profile_pool) as world:
        world.server.versions = VERSIONS[versions]
        yield world
        errors = world.take_errors()
    assert not errors, "\n".join(errors)


@pytest.fixture(scope="session")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ServerProcess]:
    """One server per worker. Each world that pairs gets its own table."""
    with ServerProcess(tmp_path_factory.mktemp("server") / "data") as server:
        yield server


@pytest.fixture
async def session(world: World, server: ServerProcess) -> AsyncIterator[FoundrySession]:
    """A session that is not started yet. An error notification in any tab fails the test."""
    if server.process.poll() is not None:
        server.start()
    yield FoundrySession(world, server)
    notifications = [notification for tab in world.tabs for notification in await tab.get_notifications()]
    assert not [notification for notification in notifications if notification["type"] == "error"]

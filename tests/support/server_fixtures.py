"""Pytest fixtures for a running server, its connected clients and a fake Discord."""

from contextlib import AsyncExitStack, asynccontextmanager
from random import Random

import pytest

from called_shots_bridge.discord import publisher
from called_shots_bridge.foundry import data_directory as foundry_data
from called_shots_bridge.server.app import run_server
from tests.fakes.discord import FakeDiscord
from tests.support.clients import ServerHarness
from tests.support.server_process import ServerProcess, build_command

SHORT_DISCORD_DELAYS = {
    "MIN_RETRY_DELAY_SECONDS": 0.005,
    "MAX_RETRY_DELAY_SECONDS": 0.02,
    "STOP_TIMEOUT_SECONDS": 0.05,
}
"""Overrides for the constants of `discord.publisher`."""


@asynccontextmanager
async def serve_in_process(data_directory, **options):
    """Run a server on a free port in this event loop, and yield its `ServerHarness`."""
    async with run_server(data_directory, 0, **options) as server, AsyncExitStack() as stack:
        url = server.address.replace("http", "ws") + "/ws"
        yield ServerHarness(url, server.auth.create_code, stack, server)


@pytest.fixture
def discord_origin():
    """The origin that the server accepts for webhooks, or None for its default. Override it to use a fake."""


@pytest.fixture
async def harness(tmp_path, discord_origin):
    """A server in this process, on a loopback port, with seeded dice."""
    options = {"discord_origin": discord_origin} if discord_origin else {}
    async with serve_in_process(tmp_path / "data", random=Random(1), **options) as fixture:
        yield fixture


@pytest.fixture
async def subprocess_harness(tmp_path, discord_origin):
    """A server in a subprocess, for tests that kill it or set its resource limits."""
    arguments, setup_code = (), ""
    if discord_origin:
        arguments = ("--discord-origin", discord_origin)
        setup_code = f"import {publisher.__name__} as p; vars(p).update({SHORT_DISCORD_DELAYS})"
    with ServerProcess(tmp_path / "data", *arguments, command=build_command(setup_code)) as server:
        async with AsyncExitStack() as stack:
            yield ServerHarness(server.url, server.create_pairing_code, stack, server)


@pytest.fixture
async def foundry(harness):
    return await harness.connect_foundry()


@pytest.fixture
def foundry_directory(tmp_path, monkeypatch):
    """The only path at which a server in this process searches for Foundry's data. It does not exist yet."""
    monkeypatch.setattr(foundry_data, "get_default_directories", lambda: [tmp_path / "FoundryVTT"])
    return tmp_path / "FoundryVTT"


@pytest.fixture
async def gm(harness):
    return await harness.connect_gm()


@pytest.fixture
async def discord(monkeypatch):
    """A fake Discord on loopback. Also shortens the retry and shutdown delays of an in-process server."""
    for name, seconds in SHORT_DISCORD_DELAYS.items():
        monkeypatch.setattr(publisher, name, seconds)
    async with FakeDiscord().serve() as fake:
        yield fake

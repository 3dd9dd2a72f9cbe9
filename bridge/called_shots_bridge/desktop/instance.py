"""Starts a server on a data directory, or finds the one that already runs there."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from pathlib import Path
from typing import NamedTuple

import aiohttp

from called_shots_bridge.server.app import SERVER_IDENTITY, run_server
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import DirectoryLockedError, connect
from called_shots_bridge.tls import get_client_context

LOCK_TIMEOUT_SECONDS = 60
"""How long to wait for a server that holds the lock while it starts, upgrades its data or stops."""
_RETRY_DELAY_SECONDS = 0.25
_PROBE_TIMEOUT = aiohttp.ClientTimeout(total=3)


class Instance(NamedTuple):
    address: str
    previous_address: str | None
    is_own: bool
    """False if another process runs the server."""


@asynccontextmanager
async def start_or_find_server(
    data_directory: Path, port: int | None, discord_origin: str, is_cancelled: Callable[[], bool]
) -> AsyncIterator[Instance]:
    """Yield the server of `data_directory`. One that this call started stops when the context exits.

    Raises `DirectoryLockedError` if the lock's holder has not answered by the timeout or by `is_cancelled()`.
    """
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    async with AsyncExitStack() as stack:
        while True:
            last_address = _read_last_address(data_directory)
            try:
                server = run_server(data_directory, port, discord_origin=discord_origin)
                instance = Instance((await stack.enter_async_context(server)).address, last_address, True)
                break
            except DirectoryLockedError:
                if last_address and await _is_server_answering(last_address):
                    instance = Instance(last_address, last_address, False)
                    break
                if is_cancelled() or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(_RETRY_DELAY_SECONDS)
        yield instance


def create_console_url(data_directory: Path, address: str) -> str:
    """Return a single-use link that signs a browser in with the host credential."""
    with closing(connect(data_directory)) as database:
        return f"{address}/console#{AuthStore(database).create_host_code()}"


def _read_last_address(data_directory: Path) -> str | None:
    with closing(connect(data_directory, create=True)) as database:
        return AuthStore(database).get_server_address()


async def _is_server_answering(address: str) -> bool:
    try:
        async with (
            aiohttp.ClientSession(timeout=_PROBE_TIMEOUT) as session,
            session.get(f"{address}/api/identity", ssl=get_client_context()) as response,
        ):
            return await response.read() == SERVER_IDENTITY.encode()
    except (aiohttp.ClientError, OSError):
        return False

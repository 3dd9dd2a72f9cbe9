"""Assertions on asynchronous results: expected protocol errors and polled conditions."""

import asyncio

import pytest

from called_shots_bridge.client import ProtocolError

TIMEOUT_SECONDS = 60
"""Only ends a test that would hang, so it is far above what a loaded machine needs."""
POLL_SECONDS = 0.005


async def capture_error(request):
    """Await `request`, and return the `ProtocolError` that it must raise."""
    with pytest.raises(ProtocolError) as error_info:
        await request
    return error_info.value


async def wait_until(predicate):
    """Poll `predicate`, which may be asynchronous, and return its first truthy result."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while True:
            result = predicate()
            if asyncio.iscoroutine(result):
                result = await result
            if result:
                return result
            await asyncio.sleep(POLL_SECONDS)

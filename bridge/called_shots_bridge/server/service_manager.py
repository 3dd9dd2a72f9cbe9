"""Keeps the services open, and closes and reopens them around a restore while the port stays open."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from pathlib import Path
from typing import Any, Self

from aiohttp import web
from aiohttp.typedefs import Handler

from called_shots_bridge.application.table_reset import reset_restored_tables
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.backups import restore_backup, verify_backup

DRAIN_TIMEOUT_SECONDS = 5

ServiceHandler = Callable[[Services, web.Request], Awaitable[web.StreamResponse]]


class ServiceManager:
    services: Services
    """A restore replaces it."""

    def __init__(self, open_services: Callable[[], AbstractAsyncContextManager[Services]]) -> None:
        self._open_services = open_services
        self._exit_stack = AsyncExitStack()
        self._request_tasks: set[asyncio.Task[Any] | None] = set()
        self._restore_task: asyncio.Task[None] | None = None

    async def __aenter__(self) -> Self:
        await self._start_services()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._restore_task:
            await asyncio.wait([self._restore_task])
        await self._exit_stack.aclose()

    def bind_handler(self, handler: ServiceHandler) -> Handler:
        """Return a route handler that passes the current services to `handler`, or fails during a restore."""

        async def handle_request(request: web.Request) -> web.StreamResponse:
            self._check_available()
            task = asyncio.current_task()
            self._request_tasks.add(task)
            try:
                return await handler(self.services, request)
            finally:
                self._request_tasks.discard(task)

        return handle_request

    async def restore_backup(self, backup_file: Path) -> None:
        """Close all connections, replace the database with `backup_file`, and resume.

        Raises `UserError` or `OSError` on failure, after resuming on the unchanged database.
        """
        await asyncio.to_thread(verify_backup, backup_file)  # so that a wrong file disconnects nobody
        self._check_available()
        self._request_tasks.discard(asyncio.current_task())
        self._restore_task = asyncio.create_task(self._replace_database(backup_file))
        await asyncio.shield(self._restore_task)

    def _check_available(self) -> None:
        if self._restore_task and not self._restore_task.done():
            raise web.HTTPServiceUnavailable(text="A backup is being restored.", headers={"Retry-After": "2"})

    async def _start_services(self) -> None:
        self.services = await self._exit_stack.enter_async_context(self._open_services())

    async def _replace_database(self, backup_file: Path) -> None:
        data_directory, backups = self.services.store.data_directory, self.services.backups.directory
        await self.services.connections.close_connections()
        await self._end_requests()
        try:
            await self._exit_stack.aclose()
            archive_directory = await asyncio.to_thread(
                restore_backup, backup_file, data_directory, reset_restored_tables
            )
        finally:
            await self._start_services()
        if archive_directory:
            await asyncio.to_thread(backups.adopt_replaced_database, archive_directory)

    async def _end_requests(self) -> None:
        """Wait up to `DRAIN_TIMEOUT_SECONDS` for the requests in progress, and then cancel them."""
        if tasks := set(filter(None, self._request_tasks)):
            _, pending_tasks = await asyncio.wait(tasks, timeout=DRAIN_TIMEOUT_SECONDS)
            for task in pending_tasks:
                task.cancel()
            await asyncio.gather(*pending_tasks, return_exceptions=True)

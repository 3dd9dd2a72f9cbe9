"""The aiohttp application: its routes, which share one port, and its startup and shutdown."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from aiohttp import web
from aiohttp.typedefs import Handler

from called_shots_bridge.analysis.job_manager import WorkerPool
from called_shots_bridge.discord.webhook_url import ORIGIN
from called_shots_bridge.errors import UserError
from called_shots_bridge.foundry import package
from called_shots_bridge.protocol import DEFAULT_PORTS
from called_shots_bridge.runtime.table_registry import TableRegistry
from called_shots_bridge.server import (
    command_routes,
    editor_routes,
    host_routes,
    log_routes,
    manual_routes,
    portraits,
)
from called_shots_bridge.server.network_config import LOOPBACK_CONFIG, NetworkConfig
from called_shots_bridge.server.ports import select_port
from called_shots_bridge.server.service_manager import ServiceManager
from called_shots_bridge.server.services import open_services
from called_shots_bridge.server.session import handle_websocket
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.data_store import DataStore

PAGES_DIRECTORY = Path(__file__).parent.parent / "pages"
SERVER_IDENTITY = "called-shots"
RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@dataclass(frozen=True)
class RunningServer:
    address: str
    """The base URL, with no trailing slash."""
    app: web.Application
    manager: ServiceManager
    """A restore replaces its services, so do not keep the values of the properties below."""

    @property
    def store(self) -> DataStore:
        return self.manager.services.store

    @property
    def tables(self) -> TableRegistry:
        return self.manager.services.tables

    @property
    def workers(self) -> WorkerPool:
        return self.manager.services.workers

    @property
    def auth(self) -> AuthStore:
        return self.store.auth

    @property
    def data_directory(self) -> Path:
        return self.store.data_directory


def create_app(manager: ServiceManager, network: NetworkConfig) -> web.Application:
    allowed_hosts = network.get_allowed_hosts()

    @web.middleware
    async def check_host(request: web.Request, handler: Handler) -> web.StreamResponse:
        """Reject an unknown Host header, which prevents DNS rebinding."""
        if _get_host_name(request) not in allowed_hosts:
            raise web.HTTPForbidden(
                text="This server does not answer to that name. Start it with --allow-host or --public-url."
            )
        return await handler(request)

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(RESPONSE_HEADERS)

    async def close_connections(_: web.Application) -> None:
        await manager.services.connections.close_connections()

    app = web.Application(middlewares=[check_host, _reject_invalid_static_path])
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(close_connections)
    app.router.add_get("/ws", manager.bind_handler(handle_websocket))
    app.router.add_get("/healthz", _handle_health)
    app.router.add_get("/api/identity", _handle_identity)
    app.router.add_get("/foundry/module.json", partial(_handle_manifest, network))
    app.router.add_get("/foundry/module.zip", partial(_handle_module_zip, network))
    for routes in (command_routes, editor_routes, host_routes, log_routes, portraits):
        routes.add_routes(app, manager)
    manual_routes.add_routes(app)
    for page in PAGES_DIRECTORY.glob("*.html"):
        app.router.add_get("/" if page.stem == "index" else f"/{page.stem}", partial(_handle_page, page))
    app.router.add_static("/pages", PAGES_DIRECTORY)
    app.router.add_static("/shared", package.MODULE_DIRECTORY / "shared")
    return app


@web.middleware
async def _reject_invalid_static_path(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Answer 404 for a static file's path that the file system rejects, such as one that is too long."""
    try:
        return await handler(request)
    except OSError as error:
        if isinstance(request.match_info.route.resource, web.StaticResource):
            raise web.HTTPNotFound from error
        raise


def _get_host_name(request: web.Request) -> str | None:
    try:
        return request.url.host
    except ValueError:
        return None


async def _handle_health(_: web.Request) -> web.Response:
    return web.Response(text="ok")


async def _handle_identity(_: web.Request) -> web.Response:
    """Name this program to any origin, so that the module can tell which default port is ours."""
    return web.Response(text=SERVER_IDENTITY, headers={"Access-Control-Allow-Origin": "*"})


async def _handle_page(path: Path, _: web.Request) -> web.FileResponse:
    return web.FileResponse(path)


def _get_base_url(network: NetworkConfig, request: web.Request) -> str:
    return network.public_url or str(request.url.origin())


async def _handle_manifest(network: NetworkConfig, request: web.Request) -> web.Response:
    return web.json_response(package.build_manifest(_get_base_url(network, request)))


async def _handle_module_zip(network: NetworkConfig, request: web.Request) -> web.Response:
    body = await asyncio.to_thread(package.build_archive, _get_base_url(network, request))
    return web.Response(body=body, content_type="application/zip")


@asynccontextmanager
async def run_server(
    data_directory: Path,
    port: int | None,
    network: NetworkConfig = LOOPBACK_CONFIG,
    random: Random | None = None,
    discord_origin: str = ORIGIN,
) -> AsyncIterator[RunningServer]:
    """Serve `data_directory` on `port` until the context exits.

    Port 0 selects any free port. None selects a free default port or, if `network` is not the default, the
    first one, since a proxy or another computer cannot follow a change.
    """
    ssl_context = network.create_ssl_context()
    async with ServiceManager(
        partial(open_services, data_directory, random or Random(), discord_origin)
    ) as manager:
        if port is None:
            is_local = network == LOOPBACK_CONFIG
            port = (
                select_port(manager.services.store.auth.get_server_address())
                if is_local
                else DEFAULT_PORTS[0]
            )
        app = create_app(manager, network)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, network.host, port, ssl_context=ssl_context, backlog=2048).start()
            except OSError as error:
                raise UserError(
                    f"Cannot listen on port {port}: {error.strerror}. Pass another --port."
                ) from error
            address = network.get_base_url(runner.addresses[0][1])
            await manager.services.store.run_auth_write(lambda auth: auth.set_server_address(address))
            yield RunningServer(address, app, manager)
        finally:
            await runner.cleanup()

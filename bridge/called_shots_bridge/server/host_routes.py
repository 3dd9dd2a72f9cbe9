"""HTTP routes for the host's slow operations, which would stall a WebSocket: diagnostics and backups."""

import asyncio
import sqlite3
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web

from called_shots.wording import ENGLISH, LANGUAGES
from called_shots_bridge.errors import UserError
from called_shots_bridge.i18n import localizer, use_locale
from called_shots_bridge.server.addresses import parse_base_url
from called_shots_bridge.server.authentication import HOST_REQUIRED_MESSAGE, authenticate_request
from called_shots_bridge.server.service_manager import ServiceHandler, ServiceManager
from called_shots_bridge.server.services import Services

MAX_UPLOAD_BYTES = 4 * 1024**3
_CHUNK_BYTES = 1024**2


def add_routes(app: web.Application, manager: ServiceManager) -> None:
    routes: list[tuple[str, str, ServiceHandler]] = [
        ("POST", "doctor", _handle_doctor),
        ("POST", "backups", _handle_backup),
        ("GET", "backups/{name}", _handle_download),
        ("POST", "backups/{name}/restore", partial(_handle_stored_restore, manager)),
        ("POST", "restore", partial(_handle_uploaded_restore, manager)),
    ]
    for method, path, route in routes:
        app.router.add_route(method, f"/api/{path}", manager.bind_handler(partial(_dispatch_request, route)))


async def _dispatch_request(
    route: ServiceHandler, services: Services, request: web.Request
) -> web.StreamResponse:
    """Require the host credential, and call `route` in the language of the query parameter `lang`."""
    if not authenticate_request(services.store.auth, request).is_host:
        raise web.HTTPForbidden(text=HOST_REQUIRED_MESSAGE)
    language = request.query.get("lang", ENGLISH)
    with use_locale(language if language in LANGUAGES else ENGLISH):
        try:
            return await route(services, request)
        except UserError as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        except (OSError, sqlite3.Error) as error:
            text = localizer.format_message("management.disk", cause=error)
            raise web.HTTPInternalServerError(text=text) from error


async def _handle_doctor(services: Services, request: web.Request) -> web.Response:
    from called_shots_bridge.server.diagnostics import run_diagnostics  # it loads a WebSocket client

    page = request.query.get("page")
    page_url = parse_base_url(page, localizer.format_message("management.page")) if page else None
    address = services.store.auth.get_server_address() or str(request.url.origin())
    findings = await asyncio.to_thread(run_diagnostics, services.store.data_directory, address, page=page_url)
    return web.json_response([finding._asdict() for finding in findings])


async def _handle_backup(services: Services, _: web.Request) -> web.Response:
    await services.backups.create_manual_backup()
    return web.Response(status=204)


async def _require_backup_file(services: Services, request: web.Request) -> Path:
    file = await asyncio.to_thread(services.backups.directory.find_file, request.match_info["name"])
    if file is None:
        raise web.HTTPNotFound(text=localizer.format_message("management.no-backup"))
    return file


async def _handle_download(services: Services, request: web.Request) -> web.FileResponse:
    return web.FileResponse(await _require_backup_file(services, request))


async def _handle_stored_restore(
    manager: ServiceManager, services: Services, request: web.Request
) -> web.Response:
    await manager.restore_backup(await _require_backup_file(services, request))
    return web.Response(status=204)


async def _handle_uploaded_restore(
    manager: ServiceManager, services: Services, request: web.Request
) -> web.Response:
    """Restore the backup in the request body."""
    with TemporaryDirectory(prefix="upload-", dir=services.store.data_directory) as directory:
        file = Path(directory, "upload.db")
        await _save_body(request, file)
        try:
            await manager.restore_backup(file)
        except UserError as error:
            label = localizer.format_message("management.upload")
            raise UserError(str(error).replace(str(file), label)) from error
    return web.Response(status=204)


async def _save_body(request: web.Request, file: Path) -> None:
    """Write the body of `request` to `file`, or raise an HTTP error if it exceeds `MAX_UPLOAD_BYTES`."""
    with file.open("wb") as output:
        async for chunk in request.content.iter_chunked(_CHUNK_BYTES):
            size = max(request.content_length or 0, output.tell() + len(chunk))
            if size > MAX_UPLOAD_BYTES:
                text = localizer.format_message("management.too-large", limit=MAX_UPLOAD_BYTES // 1024**2)
                raise web.HTTPRequestEntityTooLarge(MAX_UPLOAD_BYTES, size, text=text)
            await asyncio.to_thread(output.write, chunk)

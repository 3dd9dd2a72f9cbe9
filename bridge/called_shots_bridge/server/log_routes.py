"""HTTP routes for log pages, exports and the recap. The token is sent in a header, never in the URL."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, TypeVar, cast

from aiohttp import web
from msgspec import Meta, ValidationError, convert, json

from called_shots.values import FrozenStruct, Id
from called_shots.wording import english
from called_shots.wording.validation import describe_validation_error
from called_shots_bridge.errors import UserError
from called_shots_bridge.export import jobs
from called_shots_bridge.export.formats import FORMATS, FormatName
from called_shots_bridge.export.log_index import Span
from called_shots_bridge.export.log_reader import PAGE_SIZE, LogReader
from called_shots_bridge.protocol.commands import Count
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.server.authentication import authenticate_request
from called_shots_bridge.server.service_manager import ServiceManager
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.auth import TableInfo
from called_shots_bridge.storage.journal import Audience

EXPORT_CHUNK_BYTES = 2**16

T = TypeVar("T")


class LogQuery(FrozenStruct, frozen=True):
    audience: Audience = "public"
    after: Count | None = None
    before: Count | None = None
    limit: Annotated[int, Meta(ge=1, le=PAGE_SIZE)] = 100
    format: FormatName = "text"
    night: Id | None = None
    fight: Id | None = None
    timezone: Id | None = None
    table: Id | None = None
    """Read by `authenticate_request`."""


Route = Callable[[Services, web.Request, TableInfo, LogQuery], Awaitable[web.StreamResponse]]


def add_routes(app: web.Application, manager: ServiceManager) -> None:
    routes = {
        "lines": _handle_lines,
        "export": _handle_export,
        "recap": _handle_recap,
        "spans": _handle_spans,
    }
    for name, route in routes.items():
        app.router.add_get(
            f"/api/{name}", manager.bind_handler(partial(_dispatch_request, route)), allow_head=False
        )


async def _dispatch_request(route: Route, services: Services, request: web.Request) -> web.StreamResponse:
    """Authenticate `request`, validate its query string, and call `route`."""
    device = authenticate_request(services.store.auth, request)
    try:
        query = convert(dict(request.query), LogQuery, strict=False)
        if query.audience == "gm" and device.role == "viewer":
            raise web.HTTPForbidden(text="A viewer's token reads only the public log.")
        services.tables.start_timers(device.table)
        return await route(services, request, services.store.auth.get_table(device.table), query)
    except ValidationError as error:
        raise web.HTTPBadRequest(text=describe_validation_error(error, english)) from error
    except UserError as error:
        raise web.HTTPBadRequest(text=str(error)) from error


async def _handle_lines(
    services: Services, _: web.Request, table: TableInfo, query: LogQuery
) -> web.Response:
    """Return the page after `query.after`, or else the page before `query.before`, or else the last page."""
    journal = services.store.open_journal(table.id)
    latest = journal.get_last_line_number(query.audience)
    until = latest if query.before is None else min(latest, query.before - 1)
    after = max(0, until - query.limit) if query.after is None else query.after
    lines = b",".join(journal.read_lines(query.audience, after, min(until, after + query.limit)))
    body = b'{"epoch":%b,"latest":%d,"lines":[%b]}' % (json.encode(table.epoch), latest, lines)
    return web.Response(body=body, content_type="application/json")


async def _read_log(
    services: Services, table: TableInfo, query: LogQuery, read: Callable[[LogReader, Span], T]
) -> T:
    """Run `read` in the log worker, on the night or fight that `query` selects."""
    host = services.tables.load_table(table.id)
    host.unload_if_idle()
    job = jobs.LogJob(
        services.store.data_directory,
        table,
        query.audience,
        host.delay_clock(),
        query.night,
        query.fight,
        query.timezone,
        read,
    )
    try:
        return cast(T, await services.workers.logs.run_job(job))
    except ProtocolError as error:
        response_type = web.HTTPServiceUnavailable if error.code == "busy" else web.HTTPBadRequest
        raise response_type(text=str(error)) from error


async def _handle_export(
    services: Services, request: web.Request, table: TableInfo, query: LogQuery
) -> web.StreamResponse:
    _, suffix, media_type = FORMATS[query.format]
    # On Windows, the worker of a cancelled export may still have the file open.
    with TemporaryDirectory(prefix="called-shots-", ignore_cleanup_errors=True) as directory:
        path = Path(directory) / "export"
        span = await _read_log(services, table, query, partial(jobs.write_export, query.format, path))
        subject = "chapters" if query.format == "chapters" else "log"
        file_name = (
            f"{query.audience}-{subject}{f'-{span.kind}-{span.number}' if span.number else ''}.{suffix}"
        )
        response = web.StreamResponse(headers={"Content-Disposition": f'attachment; filename="{file_name}"'})
        response.content_type, response.charset = media_type, "utf-8"
        await response.prepare(request)
        with suppress(ConnectionError), path.open("rb") as file:
            while chunk := await asyncio.to_thread(file.read, EXPORT_CHUNK_BYTES):
                await response.write(chunk)
    return response


async def _handle_recap(
    services: Services, _: web.Request, table: TableInfo, query: LogQuery
) -> web.Response:
    body = await _read_log(services, table, query, jobs.encode_recap)
    return web.Response(body=body, content_type="application/json")


async def _handle_spans(
    services: Services, _: web.Request, table: TableInfo, query: LogQuery
) -> web.Response:
    body = await _read_log(services, table, query, jobs.encode_spans)
    return web.Response(body=body, content_type="application/json")

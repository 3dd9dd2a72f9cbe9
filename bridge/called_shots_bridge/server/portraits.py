"""Accepts portraits from a GM, and serves those that the public log or the party view has published."""

from aiohttp import web

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.server.authentication import authenticate_request
from called_shots_bridge.server.image_headers import parse_image_header
from called_shots_bridge.server.service_manager import ServiceManager
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.portraits import Portrait, PortraitStore
from called_shots_bridge.table.portraits import derive_portrait_id

MAX_PORTRAIT_BYTES = 32 * 1024
MAX_PORTRAIT_SIDE_PIXELS = 256


async def answer_portrait_query(services: Services, table_id: str, query: c.PortraitQuery) -> frames.Reply:
    store = services.store
    if isinstance(query, c.GetPortraits):
        keys = [key for key in query.keys if store.portraits.has_portrait(table_id, derive_portrait_id(key))]
        return frames.Portraits(query.id, tuple(keys))
    portrait_id, portrait = derive_portrait_id(query.key), _validate_image(query.image)
    await store.writer.run_write(
        lambda database: PortraitStore(database).add_portrait(table_id, portrait_id, portrait)
    )
    return frames.Ok(query.id)


def _validate_image(data: bytes) -> Portrait:
    """Return `data` with its media type. Raises `ProtocolError` unless it is a small raster image."""
    if len(data) > MAX_PORTRAIT_BYTES:
        message = f"A portrait may have {MAX_PORTRAIT_BYTES} bytes; this has {len(data)}."
        raise ProtocolError("too-large", message, "image")
    header = parse_image_header(data)
    if header is None or not (header.width and header.height):
        raise ProtocolError("invalid", "A portrait must be a PNG, WebP or JPEG image.", "image")
    if max(header.width, header.height) > MAX_PORTRAIT_SIDE_PIXELS:
        message = (
            f"A portrait may have {MAX_PORTRAIT_SIDE_PIXELS} pixels on each side; "
            f"this has {header.width} by {header.height}."
        )
        raise ProtocolError("too-large", message, "image")
    return Portrait(header.media_type, data)


def add_routes(app: web.Application, manager: ServiceManager) -> None:
    app.router.add_get("/api/portraits/{id}", manager.bind_handler(_handle_download))


async def _handle_download(services: Services, request: web.Request) -> web.Response:
    """Return a published portrait. An unpublished one gets the same response as an unknown one."""
    table_id, portrait_id = authenticate_request(services.store.auth, request).table, request.match_info["id"]
    host = services.tables.load_table(table_id)
    host.unload_if_idle()
    is_published = portrait_id.isalnum() and host.processor.state.published_portraits.get(portrait_id)
    portrait = is_published and services.store.portraits.find_portrait(table_id, portrait_id)
    if not portrait:
        raise web.HTTPNotFound(text="There is no such portrait.")
    headers = {"Cross-Origin-Resource-Policy": "same-origin"}
    return web.Response(body=portrait.body, content_type=portrait.media_type, headers=headers)

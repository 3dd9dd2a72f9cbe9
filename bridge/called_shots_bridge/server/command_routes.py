"""HTTP routes that send one protocol message each, through the same dispatcher as a WebSocket's."""

import asyncio
import secrets
from collections.abc import Iterator
from functools import partial
from typing import get_args

from aiohttp import web
from msgspec import Struct

from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import MAX_MESSAGE_BYTES
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.actions import ActionName
from called_shots_bridge.protocol.decoding import decode_message
from called_shots_bridge.protocol.errors import ErrorCode, ProtocolError
from called_shots_bridge.protocol.frames import Error, Ok, Progress
from called_shots_bridge.runtime.connection import encode_frame
from called_shots_bridge.runtime.table_host import Subscriber, TableHost
from called_shots_bridge.server.authentication import find_request_device
from called_shots_bridge.server.dispatch import Dispatcher, RateLimiter, build_error_frame
from called_shots_bridge.server.service_manager import ServiceManager
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.auth import Device

BODY_TIMEOUT_SECONDS = 10
ACTION_NAMES: dict[str, ActionName] = {name: name for name in get_args(ActionName)}
STATUS_BY_ERROR_CODE: dict[ErrorCode, int] = {
    "unauthorised": 401,
    "forbidden": 403,
    "not-found": 404,
    "not-writer": 409,
    "id-reused": 409,
    "stale": 409,
    "conflict": 409,
    "refused": 409,
    "too-large": 413,
    "too-fast": 429,
    "internal": 500,
    "busy": 503,
    "storage": 503,
}
"""Any other code has status 400."""

_GAME_ERROR_CODES = ("not-found", "stale", "conflict", "refused", "invalid")
"""The codes whose message can name a creature."""


class ReplyChannel:
    """A `Channel` that keeps the reply to one message."""

    def __init__(self) -> None:
        self.reply: asyncio.Future[Struct | bytes] = asyncio.get_running_loop().create_future()
        self.pending_reply_count = 0

    def send(self, frame: Struct | bytes) -> None:
        if not (self.reply.done() or isinstance(frame, Progress)):
            self.reply.set_result(frame)

    def send_lazily(self, frames: Iterator[bytes]) -> None:
        for frame in frames:
            self.send(frame)

    def close(self, code: int) -> None:
        self.send(Error("storage", "The server cannot write to its disk. Send the message again."))


def add_routes(app: web.Application, manager: ServiceManager) -> None:
    handler = manager.bind_handler(partial(_handle_request, RateLimiter()))
    app.router.add_post("/api/commands", handler)
    app.router.add_post("/api/actions/{action}", handler)


async def _handle_request(limiter: RateLimiter, services: Services, request: web.Request) -> web.Response:
    data = b""
    try:
        data = await _read_body(request)
        device = _authenticate_within_rate_limit(limiter, services, request)
        action = request.match_info.get("action")
        host = services.tables.load_table(device.table)
        reply = await _dispatch_and_wait(services, host, device, action, data)
        if device.role == "control":
            reply = _redact_reply(host, reply)
        if action and isinstance(reply, Ok) and reply.action:
            reply = Ok(reply.action.command, reply.incident, action=reply.action)  # equal for a double press
    except Exception as error:
        reply = build_error_frame(error, data)
    return _build_response(reply)


async def _read_body(request: web.Request) -> bytes:
    """Return the body of `request`. Raises `ProtocolError` if it is too large, too slow or undecodable."""
    data = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
            async for chunk in request.content.iter_chunked(MAX_MESSAGE_BYTES):
                data += chunk
                if len(data) > MAX_MESSAGE_BYTES:
                    raise ProtocolError("too-large", f"A message may have {MAX_MESSAGE_BYTES} bytes.")
    except (TimeoutError, ConnectionError, web.RequestPayloadError) as error:
        text = f"The request body is damaged, or did not arrive within {BODY_TIMEOUT_SECONDS} seconds."
        raise ProtocolError("malformed", text) from error
    return bytes(data)


def _authenticate_within_rate_limit(limiter: RateLimiter, services: Services, request: web.Request) -> Device:
    """Return the device of `request`. Failures count by address, so they never limit a valid token."""
    try:
        device = find_request_device(services.store.auth, request)
    except ProtocolError:
        limiter.count_message("unauthenticated", request.remote)
        raise
    limiter.count_message(device.role, device.id)
    return device


def _build_action_command(name: str) -> c.RunAction:
    if name not in ACTION_NAMES:
        text = f"There is no such action. The actions are: {', '.join(ACTION_NAMES)}."
        raise ProtocolError("not-found", text, "action")
    return c.RunAction(secrets.token_hex(8), ACTION_NAMES[name])


async def _dispatch_and_wait(
    services: Services, host: TableHost, device: Device, action: str | None, data: bytes
) -> Struct | bytes:
    """Dispatch `action`, or else the message in `data`, and return the reply once it is durable."""
    channel, dispatcher = ReplyChannel(), Dispatcher(services)
    with host.track_request(channel):
        try:
            with host.processor.use_table_locale():
                message = decode_message(data) if action is None else _build_action_command(action)
            await dispatcher.dispatch_message(message, host, Subscriber(channel, device))
        except Exception as error:
            host.send_reply(channel, build_error_frame(error, data))
        try:
            return await channel.reply
        finally:
            dispatcher.cancel_jobs()


def _redact_reply(host: TableHost, reply: Struct | bytes) -> Ok | Error:
    """Return the fields of `reply` that a control token may read."""
    if isinstance(reply, Ok):
        return Ok(reply.id, repeat=reply.repeat, action=reply.action)
    assert isinstance(reply, Error)
    if reply.code not in _GAME_ERROR_CODES or reply.field == "action":
        return reply
    with host.processor.use_table_locale():
        return Error("refused", localizer.format_message("actions.failed"), reply.id, "action")


def _build_response(reply: Struct | bytes) -> web.Response:
    status = STATUS_BY_ERROR_CODE.get(reply.code, 400) if isinstance(reply, Error) else 200
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status)
    body = reply if isinstance(reply, bytes) else encode_frame(reply)
    return web.Response(status=status, headers=headers, body=body, content_type="application/json")

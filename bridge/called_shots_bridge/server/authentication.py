"""Authentication of WebSocket connections and HTTP requests by token, and authorization of messages by role.

`pairing.py` issues the tokens, and `storage/auth.py` stores their hashes.
"""

import structlog
from aiohttp import web
from msgspec.structs import replace

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.storage.auth import AuthStore, Device

HOST_REQUIRED_MESSAGE = (
    "This affects the whole server, so it needs the host credential. Open the console from the app, "
    "or with the link that `called-shots pair` prints."
)
CONTROL_ONLY_MESSAGE = "This token may only run actions, with `POST /api/actions/NAME`."
_NON_WEB_ORIGINS = (None, "null", "file://")
"""The Origin of a program, and that of a Stream Deck plugin, which is a local HTML file."""
log = structlog.get_logger()


def authenticate_connection(auth: AuthStore, hello: c.Hello, origin: str | None) -> Device:
    """Return the device that holds `hello.token`, or raise `ProtocolError`.

    A GM or Foundry token is valid only from the `origin` that paired it. A viewer token is valid from any.
    """
    device = auth.find_device(hello.token)
    if device is None:
        raise ProtocolError("unauthorised", "That token is unknown or revoked. Pair again.", "token")
    if device.role == "control":
        raise ProtocolError("unauthorised", CONTROL_ONLY_MESSAGE, "token")
    if device.role != "viewer" and device.origin != origin:
        log.warning("token used from another origin", paired=device.origin, used=origin)
        raise ProtocolError("unauthorised", "That token was paired at another address. Pair again.", "token")
    if device.is_host:
        device = _open_table_as_host(auth, device, hello.table)
    elif hello.table not in (None, device.table):
        raise ProtocolError("unauthorised", "That token is for another table.", "table")
    if hello.world is not None and hello.world != auth.get_table(device.table).world:
        raise ProtocolError("unauthorised", "That token is for another world. Pair again.", "world")
    return device


def find_request_device(auth: AuthStore, request: web.Request) -> Device:
    """Return the device that holds the bearer token of `request`, or raise `ProtocolError`.

    A host token opens the table in the query parameter `table`, or else the last one played.
    """
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    device = auth.find_device(token.strip()) if scheme.lower() == "bearer" and token.isascii() else None
    if device is None:
        raise ProtocolError("unauthorised", "Send a valid token, as `Authorization: Bearer TOKEN`.", "token")
    if not _is_origin_allowed(device, request):
        raise ProtocolError("unauthorised", "That token is not valid from this Origin.", "token")
    table_id = request.query.get("table")
    if device.is_host:
        device = _open_table_as_host(auth, device, table_id)
    if table_id not in (None, device.table):
        raise ProtocolError("not-found", "This token opens no table with that id.", "table")
    return device


def authenticate_request(auth: AuthStore, request: web.Request) -> Device:
    """Like `find_request_device`, but raise an HTTP error, and refuse a control token."""
    try:
        device = find_request_device(auth, request)
    except ProtocolError as error:
        if error.code == "not-found":
            raise web.HTTPNotFound(text=str(error)) from error
        raise web.HTTPUnauthorized(text=str(error), headers={"WWW-Authenticate": "Bearer"}) from error
    if device.role == "control":
        raise web.HTTPForbidden(text=CONTROL_ONLY_MESSAGE)
    return device


def authorize_message(device: Device, message: c.Inbound) -> None:
    """Raise `ProtocolError` if the role of `device` may not send `message`."""
    if device.role == "control" and not isinstance(message, c.RunAction):
        raise ProtocolError("forbidden", CONTROL_ONLY_MESSAGE, "type")
    if device.role == "viewer":
        raise ProtocolError("forbidden", "A viewer's token is read-only.", "type")
    if isinstance(message, c.Message) and message.requires_host and not device.is_host:
        raise ProtocolError("forbidden", HOST_REQUIRED_MESSAGE, "type")
    if device.role != "foundry" and isinstance(message, c.Applied | c.Synced):
        raise ProtocolError("forbidden", "Only Foundry reports what it has applied.", "type")


def _open_table_as_host(auth: AuthStore, device: Device, table_id: str | None) -> Device:
    """Return `device` bound to `table_id`, or to the last table played if there is no such table."""
    return replace(
        device, table=table_id if table_id and auth.has_table(table_id) else auth.find_table(None).id
    )


def _is_origin_allowed(device: Device, request: web.Request) -> bool:
    """Compare the request's Origin with the one that paired. Browsers omit it from a same-origin GET."""
    origin = request.headers.get("Origin")
    if device.role == "control":
        return origin in _NON_WEB_ORIGINS
    paired_host = (device.origin or "").partition("://")[2]
    is_same_origin = origin is None and request.method == "GET" and paired_host == request.host
    return device.role == "viewer" or device.origin == origin or is_same_origin

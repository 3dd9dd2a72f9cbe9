"""The inbound side of one WebSocket: the authentication handshake, after which `dispatch.py` takes over."""

import asyncio

from aiohttp import WSCloseCode, WSMsgType, web

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.decoding import decode_message
from called_shots_bridge.protocol.errors import CloseCode, ProtocolError
from called_shots_bridge.protocol.frames import Error
from called_shots_bridge.runtime.connection import Connection
from called_shots_bridge.runtime.connection_registry import MAX_CONNECTIONS
from called_shots_bridge.runtime.sandbox import Sandbox
from called_shots_bridge.runtime.table_host import Subscriber, TableHost
from called_shots_bridge.server.authentication import authenticate_connection
from called_shots_bridge.server.dispatch import Dispatcher, RateLimiter, build_error_frame
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.auth import AuthStore

HELLO_TIMEOUT_SECONDS = 10
HEARTBEAT_INTERVAL_SECONDS = 20
MAX_FRAME_BYTES = 1024 * 1024
"""An oversized message up to this size gets an error reply. A larger one closes the socket unread."""

_CLOSE_CODES_BY_ERROR = {"unauthorised": CloseCode.UNAUTHORISED, "version": CloseCode.VERSION}
_STORED_TABLE_QUERIES = c.DeviceQuery | c.ManagementQuery | c.DiscordQuery | c.PortraitQuery | c.HostQuery


async def handle_websocket(services: Services, request: web.Request) -> web.WebSocketResponse:
    """Accept a WebSocket, and pass its messages to a `Session` until it closes."""
    if services.connections.is_full:
        raise web.HTTPServiceUnavailable(text=f"The server has its limit of {MAX_CONNECTIONS} connections.")
    socket = web.WebSocketResponse(
        compress=False, heartbeat=HEARTBEAT_INTERVAL_SECONDS, max_msg_size=MAX_FRAME_BYTES, decode_text=False
    )
    await socket.prepare(request)
    connection = Connection(socket, request.transport)
    session = Session(
        services, connection, request.headers.get("Origin"), request.headers.get("User-Agent", "")
    )
    services.connections.add_connection(connection)
    try:
        async for frame in socket:
            if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                await session.handle_message(frame.data)
                if session.close_code != WSCloseCode.OK:
                    break
                await connection.wait_for_capacity()
    finally:
        services.connections.remove_connection(connection)
        session.close()
        await connection.close_and_drain(session.close_code)
    return socket


class Session:
    def __init__(
        self, services: Services, connection: Connection, origin: str | None, user_agent: str = ""
    ) -> None:
        self.close_code: int = WSCloseCode.OK
        """Any other value means that the caller must close the socket with it."""
        self._services = services
        self._connection = connection
        self._origin = origin
        self._is_obs = " OBS/" in user_agent
        self._dispatcher = Dispatcher(services)
        self._subscription: tuple[TableHost, Subscriber] | None = None
        """None until the connection is authenticated."""
        self._sandbox: Sandbox | None = None
        self._rate_limiter = RateLimiter()
        self._hello_timer = asyncio.get_running_loop().call_later(
            HELLO_TIMEOUT_SECONDS, connection.close, WSCloseCode.POLICY_VIOLATION
        )

    async def handle_message(self, data: bytes) -> None:
        """Decode and handle `data`. Any failure is sent to the client as an error frame."""
        try:
            role = self._subscription[1].device.role if self._subscription else "unauthenticated"
            self._rate_limiter.count_message(role)
            message = self._decode_message(data)
            if self._subscription is None:
                await self._handle_handshake(message)
            else:
                await self._dispatch_message(message, *self._subscription)
        except Exception as error:
            self._send_error(build_error_frame(error, data))

    def close(self) -> None:
        self._hello_timer.cancel()
        self._dispatcher.cancel_jobs()
        if self._subscription:
            host, subscriber = self._subscription
            host.remove_subscriber(subscriber)
        if self._sandbox:
            self._sandbox.close()

    def _decode_message(self, data: bytes) -> c.Inbound:
        """Decode `data`, and report an error in the table's language."""
        if self._subscription is None:
            return decode_message(data)
        with self._subscription[0].processor.use_table_locale():
            return decode_message(data)

    def _send_error(self, error: Error) -> None:
        if self._subscription:
            self._subscription[0].send_reply(self._connection, error)
        else:
            self._connection.send(error)
            self.close_code = _CLOSE_CODES_BY_ERROR.get(error.code, WSCloseCode.OK)

    async def _handle_handshake(self, message: c.Inbound) -> None:
        """Handle a message from an unauthenticated connection, which may only pair or authenticate."""
        services = self._services
        if isinstance(message, c.Pair):
            self._connection.send(await services.pairing.pair_device(message, self._origin))
            return
        if not isinstance(message, c.Hello):
            raise ProtocolError("unauthorised", "Send `hello` with a token first.", "type")
        device = authenticate_connection(services.store.auth, message, self._origin)
        if message.sandbox and device.role == "viewer":
            raise ProtocolError("forbidden", "A viewer's token cannot open a sandbox.", "sandbox")
        self._hello_timer.cancel()
        services.connections.mark_authenticated(self._connection)
        self._sandbox = Sandbox() if message.sandbox else None
        host = self._sandbox.host if self._sandbox else services.tables.load_table(device.table)
        subscriber = Subscriber(self._connection, device, message.version)
        self._subscription = host, subscriber
        host.add_subscriber(subscriber, message)
        if self._is_obs and device.role == "viewer":
            services.store.writer.submit_prerequisite(
                lambda database: AuthStore(database).mark_obs_device(device.id)
            )

    async def _dispatch_message(self, message: c.Inbound, host: TableHost, subscriber: Subscriber) -> None:
        if subscriber not in host.subscribers:
            raise ProtocolError("unauthorised", "That token has been revoked.", "token")
        if self._sandbox and isinstance(message, _STORED_TABLE_QUERIES):
            raise ProtocolError(
                "forbidden", "A sandbox has no devices, portraits, setup or Discord webhook.", "type"
            )
        await self._dispatcher.dispatch_message(message, host, subscriber)

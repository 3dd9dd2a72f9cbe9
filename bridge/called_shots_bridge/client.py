"""A Python client for bots and scripts. See docs/protocol.md."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import suppress
from types import TracebackType
from typing import Self, TypeVar, overload

from msgspec import json
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from called_shots_bridge.protocol import MAX_MESSAGE_BYTES, PROTOCOL, frames
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.public import Line, Stage
from called_shots_bridge.protocol.views import CreatureView, IncidentView, Settings
from called_shots_bridge.tls import select_websocket_context

__all__ = ["Client", "ProtocolError", "new_id", "pair"]

MAX_CACHED_INCIDENTS = 1000
MAX_BUFFERED_LINES = 10_000

T = TypeVar("T")
_decode_frame = json.Decoder(frames.Outbound).decode


def new_id() -> str:
    """Return a random message id. Resending a command with the same id is idempotent."""
    return secrets.token_hex(12)


def _open_socket(url: str) -> connect:
    return connect(url, ssl=select_websocket_context(url), compression=None, max_size=None, proxy=None)


def _build_protocol_error(error: frames.Error) -> ProtocolError:
    return ProtocolError(error.code, error.message, error.field)


async def _receive_frame(socket: ClientConnection, expected_type: type[T]) -> T:
    frame = _decode_frame(await socket.recv(decode=False))
    if isinstance(frame, frames.Error):
        raise _build_protocol_error(frame)
    assert isinstance(frame, expected_type)
    return frame


async def pair(url: str, code: str, device: str = "Bot", world: c.World | None = None) -> frames.Paired:
    """Exchange the pairing `code` for a token."""
    async with _open_socket(url) as socket:
        await socket.send(json.encode(c.Pair(PROTOCOL, code, device, world)), text=True)
        return await _receive_frame(socket, frames.Paired)


class Client:
    """A connection to one table, used with `async with`.

    After a disconnection it reconnects, resumes the log and resends pending messages. An error reply
    raises `ProtocolError`. `creatures` and `incidents` hold the latest view received for each id.
    """

    welcome: frames.Welcome

    def __init__(self, url: str, token: str, *, epoch: str | None = None, after: int | None = None) -> None:
        """Pass `epoch` and `after` to resume the log after a line that an earlier run received."""
        self.creatures: dict[str, CreatureView] = {}
        self.incidents: dict[str, IncidentView] = {}
        self.settings: Settings | None = None
        self.stage: Stage | None = None
        """Set only for a viewer token."""
        self.progress: frames.Progress | None = None
        """The latest progress report of a simulation."""
        self.writer = False
        self._url, self._token, self._epoch, self._after = url, token, epoch, after
        self._socket: ClientConnection | None = None
        self._pending_requests: dict[str, tuple[bytes, asyncio.Future[frames.Reply]]] = {}
        self._line_queue: asyncio.Queue[Line | None] = asyncio.Queue()
        self._has_line_consumer = False
        self._change_event = asyncio.Event()

    async def __aenter__(self) -> Self:
        socket = await _open_socket(self._url)
        try:
            await self._authenticate_socket(socket)
        except BaseException:
            await socket.close()
            raise
        self._task = asyncio.create_task(self._maintain_connection(socket))
        self._task.add_done_callback(self._handle_task_done)
        return self

    async def __aexit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        socket = self._socket
        self._task.cancel()
        await asyncio.wait([self._task])
        if socket:
            await socket.close()

    @overload
    async def send(self, message: c.Command) -> frames.Ok: ...
    @overload
    async def send(self, message: c.Query) -> frames.Reply: ...
    async def send(self, message: c.Command | c.Query) -> frames.Reply:
        """Send `message` and return its reply, waiting through any outage. It has no timeout."""
        data = json.encode(message)
        if len(data) > MAX_MESSAGE_BYTES:
            raise ProtocolError(
                "too-large", f"A message may have {MAX_MESSAGE_BYTES} bytes, not {len(data)}."
            )
        if self._task.done():
            raise self._get_close_error()
        if message.id in self._pending_requests:
            raise ProtocolError("id-reused", "A message with this id is still unanswered.", "id")
        reply_future: asyncio.Future[frames.Reply] = asyncio.get_running_loop().create_future()
        self._pending_requests[message.id] = data, reply_future
        try:
            if self._socket:
                with suppress(ConnectionClosed):
                    await self._socket.send(data, text=True)
            return await reply_future
        finally:
            del self._pending_requests[message.id]

    async def incident(self, incident_id: str) -> IncidentView:
        """Fetch the current view of `incident_id`, however old the incident is."""
        reply = await self.send(c.GetIncidents(new_id(), (incident_id,)))
        if not isinstance(reply, frames.Incidents) or not reply.incidents:
            raise ProtocolError("not-found", f"This table has no incident {incident_id!r}.", "incident")
        return reply.incidents[0]

    async def changed(self) -> None:
        """Wait until `creatures`, `incidents`, `settings`, `stage`, `progress` or `writer` is updated."""
        if self._task.done():
            raise self._get_close_error()
        await self._change_event.wait()

    async def lines(self) -> AsyncIterator[Line]:
        """Yield log lines until the client closes: the GM log or the public log, by the token's role."""
        self._has_line_consumer = True
        while line := await self._line_queue.get():
            yield line
        raise self._get_close_error()

    async def _authenticate_socket(self, socket: ClientConnection) -> None:
        await socket.send(
            json.encode(c.Hello(PROTOCOL, self._token, None, self._epoch, self._after)), text=True
        )
        welcome = self.welcome = await _receive_frame(socket, frames.Welcome)
        self.stage = welcome.stage
        if not welcome.resumed:
            self._epoch, self._after = welcome.epoch, None if welcome.latest else 0
        frame = None
        while welcome.role != "viewer" and not isinstance(frame, frames.State):
            self._handle_frame(frame := _decode_frame(await socket.recv(decode=False)))
        self._socket = socket
        for data, _ in list(self._pending_requests.values()):
            await socket.send(data, text=True)

    async def _maintain_connection(self, socket: ClientConnection) -> None:
        await self._read_frames(socket)
        async for socket in _open_socket(self._url):  # websockets retries with exponential backoff.
            with suppress(ConnectionClosed):
                await self._authenticate_socket(socket)
                await self._read_frames(socket)
            await asyncio.sleep(0.5)

    async def _read_frames(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            while True:
                self._handle_frame(_decode_frame(await socket.recv(decode=False)))
        self._socket, self.writer = None, False

    def _handle_frame(self, frame: frames.Outbound) -> None:
        if isinstance(frame, frames.Lines):
            self.stage = frame.stage or self.stage
            self._apply_update(frames.Update(lines=frame.lines))
        elif isinstance(frame, frames.Update):
            self._apply_update(frame)
        elif isinstance(frame, frames.State):
            self.writer, self.creatures, self.incidents = frame.writer, {}, {}
            self._apply_update(frames.Update(frame.incidents, frame.creatures, (), frame.settings))
        elif isinstance(frame, frames.Progress):
            self.progress = frame
            self._apply_update(frames.Update())
        elif not isinstance(frame, frames.Paired | frames.Welcome):
            self._handle_reply(frame)

    def _handle_reply(self, frame: frames.Reply | frames.Error) -> None:
        if isinstance(frame, frames.Ok) and frame.update:
            self._apply_update(frame.update)
        _, reply_future = self._pending_requests.get(frame.id or "", (b"", None))
        if reply_future is None or reply_future.done():
            return
        if isinstance(frame, frames.Error):
            reply_future.set_exception(_build_protocol_error(frame))
        else:
            reply_future.set_result(frame)

    def _apply_update(self, update: frames.Update) -> None:
        self.creatures.update((view.id, view) for view in update.creatures)
        self.incidents.update((view.id, view) for view in update.incidents)
        while len(self.incidents) > MAX_CACHED_INCIDENTS:
            del self.incidents[next(iter(self.incidents))]
        self.settings = update.settings or self.settings
        for line in update.lines:
            self._after = line.n
            if not self._has_line_consumer and self._line_queue.qsize() >= MAX_BUFFERED_LINES:
                self._line_queue.get_nowait()  # Bound the queue if `lines` is never called.
            self._line_queue.put_nowait(line)
        self._change_event.set()
        self._change_event.clear()

    def _get_close_error(self) -> BaseException:
        return (not self._task.cancelled() and self._task.exception()) or ConnectionError(
            "The client is closed."
        )

    def _handle_task_done(self, _: asyncio.Task[None]) -> None:
        failure = self._get_close_error()
        for _data, reply_future in self._pending_requests.values():
            if not reply_future.done():
                reply_future.set_exception(failure)
        self._line_queue.put_nowait(None)
        self._change_event.set()

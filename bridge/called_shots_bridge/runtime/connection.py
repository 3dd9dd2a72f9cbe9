"""The outbound side of one WebSocket: a bounded queue and its send task, so a slow client delays no other."""

import asyncio
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from struct import pack
from typing import Protocol

from aiohttp import WSMsgType, web
from msgspec import Struct, json

MAX_QUEUED_BYTES = 4 * 1024 * 1024
MAX_PENDING_REPLIES = 64
DRAIN_TIMEOUT_SECONDS = 2

encode_frame = json.Encoder().encode


def _build_text_frame(data: bytes) -> bytes:
    """Frame `data` as in RFC 6455, section 5.2, because aiohttp has no synchronous send."""
    size = len(data)
    if size < 126:
        return pack("!BB", 0x81, size) + data
    return (pack("!BBH", 0x81, 126, size) if size < 2**16 else pack("!BBQ", 0x81, 127, size)) + data


class Channel(Protocol):
    """A destination for frames: a `Connection`, or the response to an HTTP request."""

    pending_reply_count: int

    def send(self, frame: Struct | bytes) -> None: ...

    def send_lazily(self, frames: Iterator[bytes]) -> None: ...

    def close(self, code: int) -> None: ...


class Connection:
    def __init__(self, socket: web.WebSocketResponse, transport: asyncio.Transport | None) -> None:
        self._socket = socket
        self._transport = transport
        self._queue: deque[bytes | Iterator[bytes] | int] = deque()
        """Each item is a frame, an iterator of frames or a close code."""
        self._queued_bytes = 0
        self._is_idle = False
        """True if no frame is queued or partly sent, so that one may be written directly to the transport."""
        self._item_queued = asyncio.Event()
        self._item_sent = asyncio.Event()
        self._send_task = asyncio.create_task(self._drain_queue())
        self.pending_reply_count = 0

    def send(self, frame: Struct | bytes) -> None:
        """Send or queue `frame`. Abort the connection if its queue is full; the client can then resume."""
        data = frame if isinstance(frame, bytes) else encode_frame(frame)
        # Waking one task for each recipient would double the time for which a broadcast blocks the loop.
        if self._is_idle and self._try_direct_write(data):
            self._item_sent.set()
            return
        if self._queued_bytes > MAX_QUEUED_BYTES:
            self.abort()
            return
        self._queued_bytes += len(data)
        self._enqueue_item(data)

    def send_lazily(self, frames: Iterator[bytes]) -> None:
        """Queue `frames`, which is iterated as the client reads, so that a long replay uses little memory."""
        self._enqueue_item(frames)

    def close(self, code: int) -> None:
        """Close the socket with `code` after all queued frames are sent."""
        self._enqueue_item(code)

    def abort(self) -> None:
        self._send_task.cancel()
        self._queue.clear()
        self._item_sent.set()
        if self._transport:
            self._transport.abort()

    async def wait_for_capacity(self) -> None:
        """Apply backpressure: wait until fewer than `MAX_PENDING_REPLIES` replies and frames are pending."""
        while (
            self.pending_reply_count + len(self._queue) >= MAX_PENDING_REPLIES and not self._send_task.done()
        ):
            self._item_sent.clear()
            await self._item_sent.wait()

    async def close_and_drain(self, code: int) -> None:
        """Close the socket with `code`, waiting up to `DRAIN_TIMEOUT_SECONDS` for queued frames."""
        self.close(code)
        await asyncio.wait([self._send_task], timeout=DRAIN_TIMEOUT_SECONDS)
        self._send_task.cancel()

    def _try_direct_write(self, data: bytes) -> bool:
        transport = self._transport
        if (
            not transport
            or transport.is_closing()
            or self._socket.closed
            or transport.get_write_buffer_size()
        ):
            return False
        transport.write(_build_text_frame(data))
        return True

    def _enqueue_item(self, item: bytes | Iterator[bytes] | int) -> None:
        self._is_idle = False
        if not self._send_task.done():
            self._queue.append(item)
            self._item_queued.set()

    async def _drain_queue(self) -> None:
        try:
            with suppress(ConnectionError):
                while await self._send_next_item():
                    self._item_sent.set()
        finally:
            self._item_sent.set()

    async def _send_next_item(self) -> bool:
        """Wait for the next queue item and send it. Return False if it closed the socket."""
        if not self._queue:
            self._item_queued.clear()
            self._is_idle = True
            await self._item_queued.wait()
        item = self._queue.popleft()
        if isinstance(item, int):
            await self._socket.close(code=item)
            return False
        if isinstance(item, bytes):
            self._queued_bytes -= len(item)
            await self._socket.send_frame(item, WSMsgType.TEXT)
            return True
        for frame in item:
            await self._socket.send_frame(frame, WSMsgType.TEXT)
            await asyncio.sleep(0)
        return True

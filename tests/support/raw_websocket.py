"""Minimal websocket clients, for tests in which a full client would dominate the CPU time."""

import asyncio
import socket
import struct

from msgspec import json

from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol.commands import Hello

TEXT, PING, PONG = 0x81, 0x89, 0x8A
UPGRADE_REQUEST = (
    "GET {path} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def encode_frame(payload, first_byte=TEXT):
    size = len(payload)
    header = struct.pack("!BH", 0x80 | 126, size) if size > 125 else bytes([0x80 | size])
    return bytes([first_byte]) + header + bytes(4) + payload  # an all-zero mask needs no XOR


class IdleConnection(asyncio.Protocol):
    """Authenticates with `token`, and then only answers pings."""

    def __init__(self, token):
        self.welcomed = asyncio.Event()
        self._hello = encode_frame(json.encode(Hello(PROTOCOL, token)))

    def connection_made(self, transport):
        self._transport = transport
        transport.write(UPGRADE_REQUEST.format(path="/ws").encode())

    def data_received(self, data):
        if data.startswith(b"HTTP/1.1 101"):
            self._transport.write(self._hello)
        elif b'"welcome"' in data:
            self.welcomed.set()
        elif bytes([PING, 0]) in data:
            self._transport.write(encode_frame(b"", PONG))


class RawWebSocketClient:
    """A blocking client that reads only on `receive()`."""

    def __init__(self, port, path="/ws", *, small_buffers=False):
        """`small_buffers` shrinks the TCP buffers, so that an unread socket soon blocks its sender."""
        self.socket = socket.socket()
        self.socket.settimeout(30)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if small_buffers:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        self.socket.connect(("127.0.0.1", port))
        self.socket.sendall(UPGRADE_REQUEST.format(path=path).encode())
        self.reader = self.socket.makefile("rb")
        while self.reader.readline().strip():
            pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reader.close()
        self.socket.close()

    def authenticate(self, token):
        self.send(json.encode(Hello(PROTOCOL, token)))
        return json.decode(self.receive())

    def send(self, payload, first_byte=TEXT):
        self.socket.sendall(encode_frame(payload, first_byte))

    def receive(self):
        """Return the payload of the next data frame, answering any pings before it."""
        first_byte, size = self.reader.read(2)
        if size > 125:
            size = int.from_bytes(self.reader.read(2 if size == 126 else 8))
        payload = self.reader.read(size)
        if first_byte != PING:
            return payload
        self.send(payload, PONG)
        return self.receive()

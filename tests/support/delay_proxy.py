"""A TCP proxy on loopback that delays all data, as a distant server would."""

import asyncio
from contextlib import suppress


class DelayProxy:
    """An async context manager that forwards `port` to `target_port`."""

    def __init__(self, target_port):
        self.target_port = target_port
        self.round_trip_seconds = 0

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._handle_connection, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()

    async def _handle_connection(self, client_reader, client_writer):
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", self.target_port)
        with suppress(ConnectionError, asyncio.CancelledError):
            await asyncio.gather(
                self._forward_data(client_reader, server_writer),
                self._forward_data(server_reader, client_writer),
            )

    async def _forward_data(self, reader, writer):
        call_later = asyncio.get_running_loop().call_later
        while data := await reader.read(2**16):
            call_later(self.round_trip_seconds / 2, writer.write, data)
        call_later(self.round_trip_seconds / 2, writer.close)

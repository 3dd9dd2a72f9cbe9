"""The open WebSocket connections, and the limits on their number."""

import asyncio

from aiohttp import WSCloseCode

from called_shots_bridge.runtime.connection import Connection

MAX_CONNECTIONS = 5000
MAX_UNAUTHENTICATED_CONNECTIONS = 500


class ConnectionRegistry:
    def __init__(self) -> None:
        self._connections: set[Connection] = set()
        self._unauthenticated_connections: dict[Connection, None] = {}
        """An ordered set, oldest first."""

    @property
    def is_full(self) -> bool:
        return len(self._connections) >= MAX_CONNECTIONS

    def add_connection(self, connection: Connection) -> None:
        """Register `connection` as unauthenticated.

        Above the limit, the oldest unauthenticated connection is closed, so idle ones cannot lock out a GM.
        """
        self._connections.add(connection)
        self._unauthenticated_connections[connection] = None
        if len(self._unauthenticated_connections) > MAX_UNAUTHENTICATED_CONNECTIONS:
            oldest = next(iter(self._unauthenticated_connections))
            del self._unauthenticated_connections[oldest]
            oldest.close(WSCloseCode.TRY_AGAIN_LATER)

    def mark_authenticated(self, connection: Connection) -> None:
        self._unauthenticated_connections.pop(connection, None)

    def remove_connection(self, connection: Connection) -> None:
        self._connections.discard(connection)
        self._unauthenticated_connections.pop(connection, None)

    async def close_connections(self) -> None:
        await asyncio.gather(
            *(connection.close_and_drain(WSCloseCode.GOING_AWAY) for connection in self._connections)
        )

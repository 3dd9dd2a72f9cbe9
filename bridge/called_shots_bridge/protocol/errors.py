"""Error codes and websocket close codes."""

from enum import IntEnum
from typing import Literal

ErrorCode = Literal[
    "malformed",
    "too-large",
    "too-fast",
    "version",
    "unauthorised",
    "wrong-code",
    "too-many-attempts",
    "forbidden",
    "not-writer",
    "id-reused",
    "not-found",
    "stale",
    "conflict",
    "refused",
    "invalid",
    "busy",
    "cancelled",
    "storage",
    "internal",
]


class CloseCode(IntEnum):
    """Websocket close codes after which a client must not reconnect. It reconnects after any other."""

    UNAUTHORISED = 4001
    VERSION = 4002


class ProtocolError(Exception):
    """A rejected message. The message has changed no state."""

    def __init__(self, code: ErrorCode, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.field = field

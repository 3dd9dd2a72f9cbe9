"""Selects a port when the user names none, since other programs also default to ours."""

import errno
import socket
import sys
from urllib.parse import urlsplit

from called_shots_bridge.errors import UserError
from called_shots_bridge.protocol import DEFAULT_PORTS

_LOCALHOST_ADDRESSES = [
    (socket.AF_INET, "127.0.0.1"),
    (socket.AF_INET, "0.0.0.0"),
    (socket.AF_INET6, "::1"),
    (socket.AF_INET6, "::"),
]


class NoFreePortError(UserError):
    """Every default port is in use."""


def select_port(last_address: str | None) -> int:
    """Return a free default port. The port of `last_address` is preferred, so that saved links stay valid."""
    last_port = urlsplit(last_address or "").port
    for port in sorted(DEFAULT_PORTS, key=lambda port: port != last_port):
        if not any(_is_bound(family, host, port) for family, host in _LOCALHOST_ADDRESSES):
            return port
    raise NoFreePortError(
        f"Other programs use all of the ports {', '.join(map(str, DEFAULT_PORTS))}. "
        "Close one of them, or pass another --port."
    )


def _is_bound(family: socket.AddressFamily, host: str, port: int) -> bool:
    """Return whether another socket holds `host` and `port`, without connecting to it or listening.

    Each address needs its own check: Windows and macOS let us bind 127.0.0.1 while another program has the
    wildcard address, and we would then receive its connections.
    """
    try:
        with socket.socket(family) as probe:
            if sys.platform != "win32":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # Ignore TIME_WAIT sockets.
            probe.bind((host, port))
    except OSError as error:
        # Windows denies access to a reserved or exclusive port. Any other error means that IPv6 is off.
        return error.errno == errno.EADDRINUSE or isinstance(error, PermissionError)
    return False

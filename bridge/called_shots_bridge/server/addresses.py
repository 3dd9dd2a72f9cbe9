"""Normalizes and classifies server addresses."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from called_shots_bridge.errors import UserError

_HTTP_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}
_LOCAL_SUFFIXES = (".local", ".lan", ".internal", ".home.arpa")


def parse_base_url(text: str, flag: str) -> str:
    """Convert an HTTP or WebSocket address to a base URL with no trailing slash. Errors name `flag`."""
    try:
        url = urlsplit(text.strip() if "://" in text else f"http://{text.strip()}")
        is_valid = url.scheme in _HTTP_SCHEMES and url.hostname and url.port != 0 and not url.query
    except ValueError:
        is_valid = False
    if not is_valid:
        raise UserError(f"{flag} takes an address such as https://example.org/shots, not {text!r}.")
    return f"{_HTTP_SCHEMES[url.scheme]}://{url.netloc}{url.path.rstrip('/').removesuffix('/ws')}"


def build_websocket_url(address: str) -> str:
    return f"{address.replace('http', 'ws', 1)}/ws"


def get_address_space(address: str) -> str:
    """Classify `address` as `loopback`, `local` or `public`, without a DNS lookup."""
    host = urlsplit(address).hostname or ""
    try:
        ip = ip_address(host)
    except ValueError:
        if host == "localhost" or host.endswith(".localhost"):
            return "loopback"
        return "local" if "." not in host or host.endswith(_LOCAL_SUFFIXES) else "public"
    # `is_private` would exclude 100.64.0.0/10, which VPNs use and browsers count as local.
    return "loopback" if ip.is_loopback else "public" if ip.is_global else "local"

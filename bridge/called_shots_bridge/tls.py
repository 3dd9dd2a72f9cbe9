"""The TLS configuration of outgoing connections."""

import ssl
import sys
from functools import cache


@cache
def get_client_context() -> ssl.SSLContext:
    """Return a context that verifies against the operating system's trust store and `SSL_CERT_FILE`.

    OpenSSL's own store is empty in python.org's macOS build, and may be missing in a frozen app.
    """
    # On Linux, `truststore` finds the same files, but blocks for 30 ms to reload them for each connection.
    if sys.platform == "linux" and (default_context := ssl.create_default_context()).get_ca_certs():
        return default_context
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_default_verify_paths()
    return context


def select_websocket_context(url: str) -> ssl.SSLContext | None:
    """Return the context for a `wss:` URL, or None for a `ws:` URL, with which `websockets` accepts none."""
    return get_client_context() if url.lower().startswith("wss:") else None

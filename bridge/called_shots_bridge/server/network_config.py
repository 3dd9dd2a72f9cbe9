"""The server's network configuration: bind address, allowed Host names, public URL and TLS."""

import ssl
from pathlib import Path
from urllib.parse import urlsplit

from called_shots.values import FrozenStruct
from called_shots_bridge.errors import UserError

LOOPBACK_HOSTS = frozenset({"localhost", "127.0.0.1", "::1"})


class NetworkConfig(FrozenStruct, frozen=True):
    host: str = "127.0.0.1"
    allowed_hosts: tuple[str, ...] = ()
    public_url: str | None = None
    """The URL that browsers use, if the server is behind a reverse proxy."""
    certificate: Path | None = None
    key: Path | None = None

    def get_allowed_hosts(self) -> frozenset[str]:
        public_hosts = [urlsplit(self.public_url).hostname or ""] if self.public_url else []
        return LOOPBACK_HOSTS | {name.lower() for name in (self.host, *self.allowed_hosts, *public_hosts)}

    def get_base_url(self, port: int) -> str:
        """Return the URL that clients should use, with no trailing slash."""
        if self.public_url:
            return self.public_url.rstrip("/")
        name = next(iter(self.allowed_hosts), "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host)
        return f"{'https' if self.certificate else 'http'}://{f'[{name}]' if ':' in name else name}:{port}"

    def create_ssl_context(self) -> ssl.SSLContext | None:
        """Load the certificate and key, or return None if there is no certificate. Raises `UserError`."""
        if self.certificate is None:
            if self.key:
                raise UserError("--key needs --cert.")
            return None
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, self.key, password=b"")
        except ssl.SSLError as error:
            reason = "they must be a PEM certificate and its own key, with no password"
            raise UserError(f"Cannot use {self._format_file_names()}: {reason}.") from error
        except OSError as error:
            raise UserError(f"Cannot read {self._format_file_names()}: {error.strerror}.") from error
        return context

    def _format_file_names(self) -> str:
        return " and ".join(str(path) for path in (self.certificate, self.key) if path)


LOOPBACK_CONFIG = NetworkConfig()

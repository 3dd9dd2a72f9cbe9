"""Certificate verification, against a fake Discord that serves TLS on loopback."""

import ssl
import sys

import pytest
import trustme

from called_shots_bridge.discord.rate_limiter import RateLimiter
from called_shots_bridge.discord.webhook import DiscordError, WebhookClient
from called_shots_bridge.discord.webhook_url import parse_webhook_url
from called_shots_bridge.tls import get_client_context
from tests.fakes.discord import FakeDiscord

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="substitutes Linux's trust store")


@pytest.fixture
def system_authority(tmp_path, monkeypatch):
    """A CA that the system trusts, while OpenSSL's default paths have no certificates."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "system.pem")
    monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [str(tmp_path / "system.pem")])
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "missing"))
    get_client_context.cache_clear()
    yield authority
    get_client_context.cache_clear()


async def post_message(certificate):
    """Post to a fake that presents `certificate`, and return the lines that it has received."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    async with FakeDiscord().serve(context) as discord:
        url = parse_webhook_url(discord.get_webhook_url(), discord.origin)
        await WebhookClient(url, RateLimiter()).post_message("Hello")
        return discord.get_lines()


async def test_system_trust_store_is_used_if_python_has_no_certificates(system_authority):
    assert await post_message(system_authority.issue_cert("127.0.0.1")) == ["Hello"]


async def test_unknown_authority_and_wrong_name_are_reported_as_untrusted(system_authority):
    for certificate in (trustme.CA().issue_cert("127.0.0.1"), system_authority.issue_cert("other.test")):
        with pytest.raises(DiscordError, match="does not trust") as error:
            await post_message(certificate)
        assert error.value.is_retryable

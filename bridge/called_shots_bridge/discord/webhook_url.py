"""Parses and formats a webhook URL. The URL is a secret, since it is sufficient to post."""

import re
from dataclasses import dataclass, field

ORIGIN = "https://discord.com"

_DISCORD_ORIGIN_PATTERN = r"https://(?:canary\.|ptb\.)?discord(?:app)?\.com"
_PATH_PATTERN = r"/api(?:/v\d+)?/webhooks/(\d{1,20})/([\w-]{1,200})/?(?:\?thread_id=(\d{1,20}))?"


@dataclass(frozen=True)
class WebhookUrl:
    origin: str
    id: str
    token: str = field(repr=False)
    thread_id: str | None

    def build_url(self, path: str = "") -> str:
        query = f"?thread_id={self.thread_id}" if self.thread_id else ""
        return f"{self.origin}/api/v10/webhooks/{self.id}/{self.token}{path}{query}"

    @property
    def masked(self) -> str:
        """The URL without its token, and with enough of its id to distinguish two webhooks."""
        return f"{self.origin.partition('//')[2]}/api/webhooks/…{self.id[-4:]}/••••••"


def parse_webhook_url(text: str, origin: str) -> WebhookUrl | None:
    """Parse `text`, or return None. The host always comes from `origin`, never from `text`."""
    origin_pattern = _DISCORD_ORIGIN_PATTERN if origin == ORIGIN else re.escape(origin)
    match = re.fullmatch(origin_pattern + _PATH_PATTERN, text.strip(), re.ASCII)
    return WebhookUrl(origin, match[1], match[2], match[3]) if match else None

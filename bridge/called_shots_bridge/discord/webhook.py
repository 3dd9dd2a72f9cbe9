"""Sends requests to a Discord webhook, and classifies the responses."""

import math
from collections.abc import Mapping
from importlib.metadata import version
from typing import Literal

import aiohttp
from msgspec import DecodeError, Struct, field, json

from called_shots_bridge.discord.rate_limiter import RateLimiter
from called_shots_bridge.discord.webhook_url import WebhookUrl
from called_shots_bridge.i18n import localizer
from called_shots_bridge.tls import get_client_context

REQUEST_TIMEOUT_SECONDS = 30
USER_AGENT = f"DiscordBot (called-shots, {version('called-shots')})"
SUPPRESS_EMBEDS = 1 << 2

FailureCause = Literal[
    "unreachable",
    "untrusted",
    "outage",
    "limited",
    "blocked",
    "deleted",
    "gone",
    "forum",
    "archived",
    "refused",
]

_CAUSES_BY_ERROR_CODE: dict[int | None, FailureCause] = {
    10008: "deleted",  # The message was deleted, not the webhook.
    30046: "limited",  # Too many edits of old messages.
    50027: "gone",
    50083: "archived",  # A post unarchives the thread unless it is locked. An edit does not.
    160005: "archived",  # The thread is locked.
    200000: "blocked",  # Blocked by AutoMod.
    220001: "forum",
    240000: "blocked",  # Blocked as a harmful link.
}


class DiscordError(Exception):
    """A failed request. It omits the HTTP client's error text, which would contain the webhook URL."""

    def __init__(self, cause: FailureCause, status: int = 0, code: int | None = None) -> None:
        numbers = localizer.format_message(
            "discord.code" if code else "discord.status", status=status, code=code
        )
        super().__init__(localizer.format_message(f"discord.{cause}", numbers=numbers))
        self.cause = cause

    @property
    def is_retryable(self) -> bool:
        return self.cause in ("unreachable", "untrusted", "outage", "limited")


class _ResponseBody(Struct):
    """The fields that are read from a message, an error or a rate-limit response."""

    id: str | None = None
    code: int | None = None
    retry_after: float | None = None
    is_global: bool = field(default=False, name="global")


class WebhookClient:
    def __init__(self, url: WebhookUrl, rate_limiter: RateLimiter) -> None:
        self._url = url
        self._rate_limiter = rate_limiter

    async def wait_for_rate_limit(self) -> None:
        """Wait until a request is allowed. Build each request afterwards, so that its content is current."""
        await self._rate_limiter.acquire_slot(self._url.id)

    async def post_message(self, content: str) -> str:
        """Post `content` and return the message id. `wait` makes Discord report a failure to save it."""
        return await self._send_request("POST", "", {"wait": "true"}, content)

    async def edit_message(self, message_id: str, content: str) -> None:
        await self._send_request("PATCH", f"/messages/{message_id}", {}, content)

    async def _send_request(self, method: str, path: str, query: dict[str, str], content: str) -> str:
        # An edit without `allowed_mentions` would re-enable mentions.
        payload = {"content": content, "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS}
        try:
            async with (
                aiohttp.ClientSession(
                    timeout=aiohttp.ClientTimeout(total=REQUEST_TIMEOUT_SECONDS)
                ) as session,
                session.request(
                    method,
                    self._url.build_url(path),
                    params=query,
                    json=payload,
                    headers={"User-Agent": USER_AGENT},
                    allow_redirects=False,
                    ssl=get_client_context(),
                ) as response,
            ):
                body = _decode_response_body(await response.read())
        except aiohttp.ClientConnectorCertificateError:
            raise DiscordError("untrusted") from None
        except (aiohttp.ClientError, OSError):
            raise DiscordError("unreachable") from None
        self._apply_rate_limit_headers(response.status, response.headers, body)
        if response.status == 200 and body.id and body.id.isdecimal():
            return body.id
        raise DiscordError(_classify_failure(response.status, body.code), response.status, body.code)

    def _apply_rate_limit_headers(self, status: int, headers: Mapping[str, str], body: _ResponseBody) -> None:
        if headers.get("X-RateLimit-Remaining") == "0":
            self._rate_limiter.delay_webhook(
                self._url.id, _parse_seconds(headers.get("X-RateLimit-Reset-After"))
            )
        delay = body.retry_after or _parse_seconds(headers.get("Retry-After"))
        if status == 429 and (body.is_global or "X-RateLimit-Global" in headers):
            self._rate_limiter.delay_all(delay)
        else:
            self._rate_limiter.delay_webhook(self._url.id, delay)


def _decode_response_body(body: bytes) -> _ResponseBody:
    """Decode `body`, or return empty fields if it is not JSON, such as a proxy's HTML error page."""
    try:
        return json.decode(body, type=_ResponseBody)
    except (DecodeError, UnicodeDecodeError):
        return _ResponseBody()


def _parse_seconds(header: str | None) -> float:
    try:
        seconds = float(header or 0)
    except ValueError:
        return 0
    return seconds if math.isfinite(seconds) else 0


def _classify_failure(status: int, code: int | None) -> FailureCause:
    if status == 429:
        return "limited"
    if status >= 500 or status == 408:
        return "outage"
    return _CAUSES_BY_ERROR_CODE.get(code) or ("gone" if status in (401, 404) else "refused")

"""The background task that posts one table's public log. It retries, or else stops and notifies the GM."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import suppress

import structlog

from called_shots.wording import Wording
from called_shots_bridge.discord.rate_limiter import RateLimiter
from called_shots_bridge.discord.sender import BatchSender
from called_shots_bridge.discord.webhook import DiscordError, WebhookClient
from called_shots_bridge.discord.webhook_url import WebhookUrl
from called_shots_bridge.i18n import get_localizer, localizer, use_locale
from called_shots_bridge.protocol.discord import DiscordStatus, TestMessageStatus
from called_shots_bridge.protocol.frames import Update
from called_shots_bridge.runtime.log_tail import get_last_line_number, tail_public_log
from called_shots_bridge.runtime.table_registry import TableRegistry
from called_shots_bridge.storage.webhooks import WebhookRow, WebhookStore

MIN_RETRY_DELAY_SECONDS = 1.0
MAX_RETRY_DELAY_SECONDS = 60.0
STOP_TIMEOUT_SECONDS = 2
"""How long `stop` waits for a request in flight, which would otherwise be sent again."""

log = structlog.get_logger()


class DiscordPublisher:
    def __init__(
        self,
        tables: TableRegistry,
        store: WebhookStore,
        rate_limiter: RateLimiter,
        url: WebhookUrl,
        row: WebhookRow,
    ) -> None:
        self._tables = tables
        self._store = store
        self._url = url
        self._table_id = row.table_id
        self._client = WebhookClient(url, rate_limiter)
        # A journal that was restored from a backup may end before the stored position.
        position = min(row.position, get_last_line_number(tables, row.table_id))
        self._sender = BatchSender(self._client, tables.open_journal(row.table_id), store, position)
        self._stop_reason = row.stop_reason
        self._retry_reason: str | None = None
        self._test_status: TestMessageStatus = "none"
        self._request_lock = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None

    def build_row(self) -> WebhookRow:
        return WebhookRow(self._table_id, self._url.build_url(), self._sender.position, self._stop_reason)

    def get_status(self) -> DiscordStatus:
        return DiscordStatus(
            "stopped" if self._stop_reason else "retrying" if self._retry_reason else "posting",
            self._url.masked,
            self._stop_reason or self._retry_reason,
            get_last_line_number(self._tables, self._table_id) - self._sender.position,
            self._test_status,
        )

    def start(self, *, send_test: bool = False) -> None:
        """Start the task, unless an error has stopped it. `send_test` posts a test message first."""
        if not self._stop_reason:
            self._test_status = "waiting" if send_test else "none"
            self._task = asyncio.create_task(self._publish_log())

    async def stop(self) -> None:
        if not self._task:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(STOP_TIMEOUT_SECONDS), self._request_lock:
                self._task.cancel()
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _publish_log(self) -> None:
        try:
            if self._test_status == "waiting":
                await self._retry_with_backoff(self._post_test_message)
            async for line in tail_public_log(self._tables, self._table_id, self._sender.position):
                while self._sender.position < line.n:
                    await self._retry_with_backoff(self._sender.send_next_batch)
        except DiscordError as error:
            await self._stop_with_error(str(error))
        except Exception as error:  # Report only its type, since its message may contain the webhook URL.
            await self._stop_with_error(
                self._get_localizer().format_message("discord.failed", cause=type(error).__name__)
            )

    async def _post_test_message(self) -> None:
        await self._client.post_message(localizer.format_message("discord.test"))
        self._test_status = "posted"
        self._broadcast_status()

    async def _retry_with_backoff(self, send_request: Callable[[], Awaitable[None]]) -> None:
        """Call `send_request` until it succeeds or raises an error that is not retryable."""
        delay = MIN_RETRY_DELAY_SECONDS
        while True:
            await self._client.wait_for_rate_limit()
            try:
                async with self._request_lock:
                    with use_locale(self._tables.get_language(self._table_id)):
                        await send_request()
            except DiscordError as error:
                if not error.is_retryable:
                    raise
                self._set_retry_reason(str(error))
            else:
                self._set_retry_reason(None)
                return
            await asyncio.sleep(delay)
            delay = min(2 * delay, MAX_RETRY_DELAY_SECONDS)

    def _set_retry_reason(self, reason: str | None) -> None:
        if reason != self._retry_reason:
            self._retry_reason = reason
            log.info(
                "discord is delayed" if reason else "discord is back", table=self._table_id, problem=reason
            )
            self._broadcast_status()

    async def _stop_with_error(self, reason: str) -> None:
        with suppress(sqlite3.Error):  # The GM must be notified even if the disk is the cause.
            await self._store.save_webhook(self.build_row()._replace(stop_reason=reason))
        self._stop_reason, self._test_status = reason, "none"
        log.warning("discord has stopped", table=self._table_id, problem=reason)
        notice = self._get_localizer().format_message("discord.stopped")
        self._tables.load_table(self._table_id).log_notice(notice, reason)
        self._broadcast_status()

    def _broadcast_status(self) -> None:
        if host := self._tables.get_loaded_table(self._table_id):
            host.broadcast_to_gms(Update(discord=self.get_status()))

    def _get_localizer(self) -> Wording:
        return get_localizer(self._tables.get_language(self._table_id))

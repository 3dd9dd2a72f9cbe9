"""Owns every table's publisher, and handles the GM's messages that set, test and remove a webhook."""

import asyncio
import sqlite3
from collections import defaultdict

from called_shots_bridge.discord.publisher import DiscordPublisher
from called_shots_bridge.discord.rate_limiter import RateLimiter
from called_shots_bridge.discord.webhook_url import WebhookUrl, parse_webhook_url
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.discord import DiscordStatus
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.frames import Discord, Update
from called_shots_bridge.runtime.log_tail import get_last_line_number
from called_shots_bridge.runtime.table_host import TableHost
from called_shots_bridge.runtime.table_registry import TableRegistry
from called_shots_bridge.storage.data_store import DataStore
from called_shots_bridge.storage.webhooks import WebhookRow, WebhookStore


class DiscordService:
    def __init__(self, store: DataStore, tables: TableRegistry, origin: str) -> None:
        """`origin` is the only origin to which requests are sent."""
        self._auth = store.auth
        self._tables = tables
        self._origin = origin
        self._webhooks = WebhookStore(store.data_directory)
        self._rate_limiter = RateLimiter()
        self._publishers: dict[str, DiscordPublisher] = {}
        self._table_locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def start_publishers(self) -> None:
        """Start a publisher for each stored webhook whose table exists and whose URL is valid."""
        table_ids = {table.id for table in self._auth.list_tables()}
        for row in await self._webhooks.list_webhooks():
            if row.table_id in table_ids and (url := parse_webhook_url(row.url, self._origin)):
                self._start_publisher(url, row)

    async def close(self) -> None:
        await asyncio.gather(*(publisher.stop() for publisher in self._publishers.values()))
        await asyncio.to_thread(self._webhooks.close)

    async def answer_query(self, host: TableHost, query: c.DiscordQuery) -> Discord:
        """Apply the change that `query` requests, if any, and return the table's Discord status."""
        table_id = host.info.id
        if not isinstance(query, c.GetDiscord):
            async with self._table_locks[table_id]:
                try:
                    await self._apply_change(table_id, query)
                except (OSError, sqlite3.Error) as error:
                    if previous := self._publishers.get(table_id):
                        previous.start()
                    raise ProtocolError("storage", f"The server cannot write to its disk: {error}") from error
            host.broadcast_to_gms(Update(discord=self._get_status(table_id)))
        return Discord(query.id, self._get_status(table_id))

    def _get_status(self, table_id: str) -> DiscordStatus:
        publisher = self._publishers.get(table_id)
        return publisher.get_status() if publisher else DiscordStatus("off")

    async def _apply_change(
        self, table_id: str, query: c.SetDiscord | c.TryDiscord | c.RemoveDiscord
    ) -> None:
        publisher = self._publishers.get(table_id)
        if isinstance(query, c.SetDiscord):
            await self._set_webhook(table_id, query.address, send_test=False)
        elif isinstance(query, c.TryDiscord):
            if not publisher:
                raise ProtocolError("not-found", localizer.format_message("discord.none"))
            await self._set_webhook(table_id, publisher.build_row().url, send_test=True)
        elif publisher:
            await publisher.stop()
            await self._webhooks.remove_webhook(table_id)
            del self._publishers[table_id]

    async def _set_webhook(self, table_id: str, url_text: str, *, send_test: bool) -> None:
        """Store and start the webhook. If it replaces another, it continues from that one's position."""
        if not (url := parse_webhook_url(url_text, self._origin)):
            raise ProtocolError("invalid", localizer.format_message("discord.invalid"), "address")
        if previous := self._publishers.get(table_id):
            await previous.stop()
        position = previous.build_row().position if previous else get_last_line_number(self._tables, table_id)
        row = WebhookRow(table_id, url.build_url(), position)
        await self._webhooks.save_webhook(row)
        self._start_publisher(url, row, send_test=send_test)

    def _start_publisher(self, url: WebhookUrl, row: WebhookRow, *, send_test: bool = False) -> None:
        publisher = DiscordPublisher(self._tables, self._webhooks, self._rate_limiter, url, row)
        self._publishers[row.table_id] = publisher
        publisher.start(send_test=send_test)

"""What WebSocket and HTTP messages share: rate limits, authorization, dispatch and error frames."""

import sqlite3
import time
from collections import Counter
from functools import partial

import structlog

from called_shots_bridge.analysis.job_manager import JobManager
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.decoding import decode_envelope
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.frames import Error
from called_shots_bridge.runtime.table_host import Subscriber, TableHost
from called_shots_bridge.server.authentication import authorize_message
from called_shots_bridge.server.device_queries import answer_device_query
from called_shots_bridge.server.management_queries import answer_management_query
from called_shots_bridge.server.portraits import answer_portrait_query
from called_shots_bridge.server.queries import answer_query, list_creatures
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.database import describe_error

MAX_MESSAGES_PER_SECOND = {"unauthenticated": 50, "viewer": 50, "control": 50, "gm": 5000, "foundry": 5000}

log = structlog.get_logger()


class RateLimiter:
    def __init__(self) -> None:
        self._current_second = 0
        self._message_counts: Counter[str | None] = Counter()

    def count_message(self, role: str, sender: str | None = None) -> None:
        """Count one message, and raise `ProtocolError` if `sender` has exceeded the limit of `role`."""
        if (second := int(time.monotonic())) != self._current_second:
            self._current_second = second
            self._message_counts.clear()
        self._message_counts[sender] += 1
        if self._message_counts[sender] > (limit := MAX_MESSAGES_PER_SECOND[role]):
            raise ProtocolError("too-fast", f"This connection may send {limit} messages a second.")


def build_error_frame(error: Exception, data: bytes) -> Error:
    """Return the reply to the message `data`, which raised `error`. An unexpected `error` is logged."""
    message_id = decode_envelope(data).id
    if isinstance(error, ProtocolError):
        return Error(error.code, str(error), message_id, error.field)
    if isinstance(error, sqlite3.Error):
        log.error("cannot use the database", cause=describe_error(error))
        return Error("storage", f"The server cannot use its database: {describe_error(error)}", message_id)
    log.exception("a message could not be handled")
    return Error("internal", "The server failed on this message. See its log.", message_id)


class Dispatcher:
    """Passes the messages of one authenticated connection or HTTP request to their handlers."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._jobs = JobManager(services.workers)

    def cancel_jobs(self) -> None:
        self._jobs.cancel_jobs()

    async def dispatch_message(self, message: c.Inbound, host: TableHost, subscriber: Subscriber) -> None:
        """Authorize and handle `message`, or raise `ProtocolError`. The reply goes to `subscriber`."""
        if not isinstance(message, c.Message):
            raise ProtocolError("forbidden", "This connection is signed in already.", "type")
        authorize_message(subscriber.device, message)
        if isinstance(message, c.Configure | c.GetRulebooks):
            self._services.rulebook_watcher.reload_house_rules()
        if isinstance(message, c.Command):
            host.handle_command(subscriber, message)
        elif isinstance(message, c.PortraitQuery):
            reply = await answer_portrait_query(self._services, host.info.id, message)
            host.send_reply(subscriber.connection, reply)
        else:
            with host.processor.use_table_locale():
                await self._dispatch_query(message, host, subscriber)

    async def _dispatch_query(
        self,
        query: c.AnyQuery | c.AnalysisQuery | c.DiscordQuery | c.DeviceQuery | c.ManagementQuery,
        host: TableHost,
        subscriber: Subscriber,
    ) -> None:
        send_reply = partial(host.send_reply, subscriber.connection)
        if isinstance(query, c.AnalysisQuery):
            context = host.processor.create_dry_run_context(subscriber.device, time.time())
            self._jobs.submit_query(context, query, send_reply)
        elif isinstance(query, c.DiscordQuery):
            send_reply(await self._services.discord.answer_query(host, query))
        elif isinstance(query, c.DeviceQuery):
            send_reply(await answer_device_query(self._services, host, subscriber, query))
        elif isinstance(query, c.ManagementQuery):
            send_reply(await answer_management_query(self._services, host, subscriber, query))
        elif isinstance(query, c.GetCreatures):
            send_reply(await list_creatures(host, subscriber.device, query))
        else:
            send_reply(answer_query(host, subscriber.device, query))

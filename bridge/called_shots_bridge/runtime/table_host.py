"""One loaded table at run time: its subscribers, lease and timers, and the sends that follow a commit."""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

import structlog
from aiohttp import WSCloseCode
from msgspec import Struct
from msgspec.structs import replace

from called_shots.wording import ENGLISH, LANGUAGES
from called_shots_bridge.application import publication
from called_shots_bridge.application.command_processor import CommandProcessor, CommandResult
from called_shots_bridge.application.delay_clock import resume_delay_clock
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol.commands import Command, Configure, Hello
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.frames import Error, Lines, Ok, State, Update, Welcome
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.runtime.connection import Channel, encode_frame
from called_shots_bridge.storage.auth import Device, TableInfo
from called_shots_bridge.storage.database import describe_error
from called_shots_bridge.storage.journal import Audience
from called_shots_bridge.storage.writer import CommitChain, CommitWriter
from called_shots_bridge.views import gm

BACKLOG_LINE_COUNT = 20
MAX_BACKLOG_LINE_COUNT = 200
"""The limit including corrections, of which one override can add many."""
"""The number of past lines sent to a client that does not resume."""
RESTART_GRACE_SECONDS = 10
"""The minimum time before a reloaded prompt times out, so that an answer queued in a client can arrive."""

SERVER_VERSION = version("called-shots")
_EMPTY_UPDATE = Update()
log = structlog.get_logger()


@dataclass(eq=False, slots=True)
class Subscriber:
    """An authenticated connection or HTTP request. Only a connection is added to `subscribers`."""

    connection: Channel
    device: Device
    module_version: str | None = None


class TableHost:
    """Runs a table's commands, and sends no frame until the state that it reflects is durable."""

    def __init__(
        self,
        info: TableInfo,
        processor: CommandProcessor,
        writer: CommitWriter,
        on_unload: Callable[["TableHost"], None],
        on_publish: Callable[[str], None],
    ) -> None:
        self.info = info
        self.processor = processor
        self.delay_clock = processor.delay_clock = resume_delay_clock(processor.state, time)
        self.subscribers: list[Subscriber] = []
        """In order of arrival."""
        self._recipients: dict[Audience, set[Channel]] = {"gm": set(), "public": set()}
        """The connections that have been sent their initial frames, and so receive broadcasts."""
        self._request_channels: set[Channel] = set()
        self._writer = writer
        self._commit_chain = CommitChain(info.id)
        self._on_unload = on_unload
        self._on_publish = on_publish
        self._post_commit_callbacks: deque[list[Callable[[], None]]] = deque()
        """One list for each pending commit, oldest first."""
        self._publication_timer: asyncio.TimerHandle | None = None
        self._prompt_timer: asyncio.TimerHandle | None = None
        self._next_prompt_timeout: tuple[float, str] | None = None
        """The deadline and incident id for which `_prompt_timer` is set."""
        self._grace_deadline = time.time() + min(RESTART_GRACE_SECONDS, self.settings.prompt_seconds)
        self._reloaded_prompt_deadlines = {
            incident.pending_prompt.due
            for incident in processor.state.incidents.list_active()
            if incident.pending_prompt
        }
        self._schedule_prompt_timeout()
        self._schedule_publication()

    @property
    def settings(self) -> Settings:
        return self.processor.state.table_record.settings

    @property
    def lease_holder(self) -> Subscriber | None:
        """The earliest Foundry subscriber, which alone may write to the world."""
        for subscriber in self.subscribers:
            if subscriber.device.role == "foundry":
                return subscriber
        return None

    def add_subscriber(self, subscriber: Subscriber, hello: Hello) -> None:
        """Subscribe, and send the welcome, the log backlog and the state.

        The state is read now and sent once it is durable, so no update is missed or repeated.
        """
        self.subscribers.append(subscriber)
        info, connection, role = self.info, subscriber.connection, subscriber.device.role
        audience: Audience = "public" if role == "viewer" else "gm"
        latest = self.processor.last_line_numbers[audience]
        resumed = hello.epoch == info.epoch and hello.after is not None and hello.after <= latest
        stage = publication.build_stage(self.processor.state) if audience == "public" else None
        welcome = Welcome(
            PROTOCOL,
            SERVER_VERSION,
            info.id,
            info.title,
            role,
            info.epoch,
            latest,
            resumed,
            stage,
            subscriber.device.is_host,
        )
        state_frame = self._build_state_frame(subscriber) if audience == "gm" else None

        def send_initial_frames() -> None:
            connection.send(welcome)
            journal, minimum = self.processor.journal, max(0, latest - MAX_BACKLOG_LINE_COUNT)
            after = (
                hello.after or 0
                if resumed
                else journal.find_backlog_start(audience, BACKLOG_LINE_COUNT, minimum)
            )
            pages = journal.iter_pages(audience, after, latest)
            connection.send_lazily(b'{"type":"lines","lines":[%b]}' % b",".join(page) for page in pages)
            if state_frame:
                connection.send(state_frame)
            if subscriber in self.subscribers:
                self._recipients[audience].add(connection)

        if subscriber is self.lease_holder:
            self.broadcast_to_gms(Update(foundry_online=True))
        self._run_after_commit(send_initial_frames)

    def remove_subscriber(self, subscriber: Subscriber) -> None:
        """Unsubscribe, and transfer the lease if `subscriber` held it."""
        if subscriber not in self.subscribers:
            return
        held_lease = subscriber is self.lease_holder
        self.subscribers.remove(subscriber)
        for connections in self._recipients.values():
            connections.discard(subscriber.connection)
        if held_lease and (next_lease_holder := self.lease_holder):
            self.send_reply(next_lease_holder.connection, self._build_state_frame(next_lease_holder))
        elif held_lease:
            self.broadcast_to_gms(Update(foundry_online=False))
        self.unload_if_idle()

    @contextmanager
    def track_request(self, channel: Channel) -> Iterator[None]:
        """Keep the table loaded during an HTTP request, and close `channel` if a commit fails meanwhile."""
        self._request_channels.add(channel)
        try:
            yield
        finally:
            self._request_channels.remove(channel)
            self.unload_if_idle()

    def handle_command(self, subscriber: Subscriber, command: Command) -> None:
        """Run `command`, and reply once its commit is durable. Raises `ProtocolError` if it is rejected."""
        if failure := self._commit_chain.failure:
            raise ProtocolError("storage", _describe_write_failure(failure))
        if command.forwarded and subscriber.device.role == "foundry" and subscriber is not self.lease_holder:
            raise ProtocolError(
                "not-writer", "Another tab holds the lease, and forwards the game's events.", "type"
            )
        result = self.processor.handle_command(command, subscriber.device, time.time())
        if isinstance(result, Ok):
            self.send_reply(subscriber.connection, result)
        else:
            self._submit_commit(result, subscriber.connection)

    def send_reply(self, connection: Channel, frame: Struct) -> None:
        """Send `frame` to `connection` after all pending commits are durable."""
        connection.pending_reply_count += 1
        self._run_after_commit(partial(self._deliver_reply, connection, frame))

    def broadcast_to_gms(self, update: Update) -> None:
        """Send `update` to the GM and Foundry subscribers after all pending commits are durable."""
        self._run_after_commit(partial(self._broadcast_frame, "gm", update))

    def set_initial_language(self, language: str, device: Device) -> None:
        """Configure `language` if it is supported and the table's journal is empty."""
        if language in LANGUAGES and language != ENGLISH and not self.processor.state.seq:
            self.run_local_command(Configure("\nlanguage", language=language), device)
        self.unload_if_idle()

    def run_local_command(self, command: Command, device: Device) -> Ok:
        """Run a `command` that the server itself issues. Its commit may still be pending on return."""
        result = self.processor.handle_command(command, device, time.time())
        assert isinstance(result, CommandResult)
        self._submit_commit(result, None)
        return Ok(command.id, result.commit.entry.incident)

    def set_title(self, title: str) -> None:
        self.info = replace(self.info, title=title)
        self.broadcast_to_gms(Update(title=title))

    def notify_rules_changed(self) -> None:
        """Resend the settings, which makes GM clients refetch their aim menus and validation errors."""
        self.broadcast_to_gms(Update(settings=self.settings))

    def log_notice(self, text: str, *details: str) -> None:
        """Append a notice to the GM log, where a GM who is offline can read it later."""
        self._submit_commit(self.processor.log_notice(text, details, time.time()), None)

    def cancel_timers(self) -> None:
        for timer in filter(None, (self._prompt_timer, self._publication_timer)):
            timer.cancel()

    def unload_if_idle(self) -> None:
        """Unload the table if it has no subscriber, request, pending commit or timer."""
        has_timer = self._next_prompt_timeout or self._publication_timer
        if not (self.subscribers or self._request_channels or self._post_commit_callbacks or has_timer):
            self._on_unload(self)

    def _build_state_frame(self, subscriber: Subscriber) -> State:
        holder = self.lease_holder
        with self.processor.use_table_locale():
            return gm.build_state_frame(
                self.processor.state, writer=subscriber is holder, foundry_online=holder is not None
            )

    def _deliver_reply(self, connection: Channel, frame: Struct) -> None:
        connection.pending_reply_count -= 1
        connection.send(frame)

    def _broadcast_frame(self, audience: Audience, frame: Struct, exclude: Channel | None = None) -> None:
        if recipients := self._recipients[audience] - {exclude}:
            data = encode_frame(frame)
            for connection in recipients:
                connection.send(data)

    def _run_after_commit(self, callback: Callable[[], None]) -> None:
        """Call `callback` after the last pending commit, or now if there is none."""
        if self._post_commit_callbacks:
            self._post_commit_callbacks[-1].append(callback)
        else:
            callback()

    def _submit_commit(self, result: CommandResult, sender: Channel | None) -> None:
        if sender:
            sender.pending_reply_count += 1
        self._post_commit_callbacks.append([])
        on_complete = partial(self._finish_commit, result, sender)
        self._writer.submit_commit(self._commit_chain, result.commit, on_complete)
        if result.update.incidents:
            self._schedule_prompt_timeout()
        self._schedule_publication()

    def _finish_commit(
        self, result: CommandResult, sender: Channel | None, failure: sqlite3.Error | None
    ) -> None:
        callbacks, entry = self._post_commit_callbacks.popleft(), result.commit.entry
        if failure:
            self._handle_commit_failure(failure, sender, entry.command)
            return
        self.processor.mark_committed(result.commit)
        if sender:
            self._deliver_reply(
                sender, Ok(entry.command, entry.incident, result.update, action=result.action)
            )
        if result.update != _EMPTY_UPDATE:
            self._broadcast_frame("gm", result.update, exclude=sender)
        if result.public or result.stage:
            self._broadcast_frame("public", Lines(result.public, result.stage))
            self._on_publish(self.info.id)
        for callback in callbacks:
            callback()
        self._log_shots(result)
        self.unload_if_idle()

    def _handle_commit_failure(self, failure: sqlite3.Error, sender: Channel | None, command_id: str) -> None:
        """Unload the table and close its connections, because its state in memory is ahead of the disk."""
        log.error("cannot write to the database", table=self.info.id, cause=describe_error(failure))
        if sender:
            self._deliver_reply(sender, Error("storage", _describe_write_failure(failure), command_id))
        self.cancel_timers()
        self._on_unload(self)
        for channel in (*self._request_channels, *(subscriber.connection for subscriber in self.subscribers)):
            channel.close(WSCloseCode.INTERNAL_ERROR)

    def _log_shots(self, result: CommandResult) -> None:
        for line in result.update.lines:
            if line.kind == "shot" and not line.replayed and (shot := line.incident):
                log.info(
                    "shot",
                    table=self.info.id,
                    incident=shot.id,
                    attacker=shot.attacker,
                    target=shot.target,
                    part=shot.part,
                    result=shot.result,
                    damage=shot.damage,
                    wounds=[wound.key for wound in shot.wounds],
                    status=shot.status,
                )

    def _schedule_prompt_timeout(self) -> None:
        next_timeout = self.processor.get_next_timeout()
        if next_timeout == self._next_prompt_timeout:
            return
        if self._prompt_timer:
            self._prompt_timer.cancel()
        self._next_prompt_timeout = next_timeout
        if next_timeout:
            deadline, incident_id = next_timeout
            if deadline in self._reloaded_prompt_deadlines:
                deadline = max(deadline, self._grace_deadline)
            loop = asyncio.get_running_loop()
            self._prompt_timer = loop.call_later(deadline - time.time(), self._expire_prompt, incident_id)

    def _expire_prompt(self, incident_id: str) -> None:
        self._next_prompt_timeout = None
        self._submit_commit(self.processor.handle_timeout(incident_id, time.time()), None)

    def _schedule_publication(self) -> None:
        if self._publication_timer:
            self._publication_timer.cancel()
        due_time, loop = (
            publication.get_next_publication_time(self.processor.state),
            asyncio.get_running_loop(),
        )
        self._publication_timer = (
            None
            if due_time is None
            else loop.call_later(due_time - self.delay_clock(), self._publish_due_lines)
        )

    def _publish_due_lines(self) -> None:
        due_time = publication.get_next_publication_time(self.processor.state)
        if due_time is not None and due_time <= self.delay_clock():
            self._submit_commit(self.processor.publish_due_lines(time.time()), None)
        else:
            self._schedule_publication()  # A timer can fire early by the resolution of the loop's clock.


def _describe_write_failure(failure: sqlite3.Error) -> str:
    return f"The server cannot write to its disk: {describe_error(failure)}"

"""Synchronous command processing for one table: a command in, a commit and outgoing updates out."""

from collections.abc import Callable
from hashlib import blake2b
from random import Random
from typing import NamedTuple
from zlib import crc32

from msgspec import ValidationError, json

from called_shots import RefusedError, RulesError
from called_shots.wording import english
from called_shots.wording.validation import describe_validation_error
from called_shots_bridge.application import gm_log, log_changes, publication
from called_shots_bridge.application.delay_clock import DelayClock
from called_shots_bridge.application.handlers import HANDLERS
from called_shots_bridge.i18n import use_locale
from called_shots_bridge.protocol.actions import ActionResult
from called_shots_bridge.protocol.commands import Command
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.frames import Ok, Update
from called_shots_bridge.protocol.public import Line, Stage
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage.auth import Device
from called_shots_bridge.storage.journal import Audience, Commit, Journal, JournalEntry, StoredLine
from called_shots_bridge.table import (
    answers,
)
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.derived_changes import apply_derived_changes
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.restore import discard_pending_work
from called_shots_bridge.table.state import TableState
from called_shots_bridge.views import gm

SNAPSHOT_INTERVAL = 200
"""The maximum number of journal entries between snapshots."""

Handler = Callable[[CommandContext], Incident | None]

_encode = json.Encoder().encode


class CommandResult(NamedTuple):
    commit: Commit
    update: Update
    public: tuple[Line, ...]
    stage: Stage | None
    action: ActionResult | None


class CommandProcessor:
    def __init__(self, journal: Journal, rulebooks: RulebookRegistry, random: Random) -> None:
        self.journal = journal
        self.rulebooks = rulebooks
        self.state = TableState(journal)
        self.last_line_numbers: dict[Audience, int] = {
            a: journal.get_last_line_number(a) for a in ("gm", "public")
        }
        self.delay_clock: DelayClock | None = None
        """The clock of the stream delay. If it is None, the commands' timestamps are used."""
        self._random = random
        self._uncommitted: dict[str, JournalEntry] = {}

    def handle_command(self, command: Command, device: Device, timestamp: float) -> CommandResult | Ok:
        """Run `command`, or return `Ok` if it was already processed.

        Raises `ProtocolError`, with the state unchanged, if the command is rejected.
        """
        fingerprint = blake2b(_encode(command), digest_size=8).digest()
        if existing_entry := self._uncommitted.get(command.id) or self.journal.find_entry(command.id):
            if existing_entry.fingerprint != fingerprint:
                raise ProtocolError("id-reused", "Another command has had this id.", "id")
            return Ok(command.id, existing_entry.incident, repeat=True)
        handler, kind = HANDLERS[type(command)], str(command.__struct_config__.tag)
        return self._run_handler(
            lambda context: handler(context, command), command.id, fingerprint, kind, device, timestamp
        )

    def use_table_locale(self) -> use_locale:
        """Return a context manager that switches `localizer` to the table's language."""
        return use_locale(self.state.table_record.settings.language)

    def create_dry_run_context(self, device: Device, timestamp: float) -> CommandContext:
        """Return a context for a query. Make any state change inside `state.rollback_scope()`."""
        context = CommandContext(self.state, self.rulebooks, self._random, device, "rehearsal", timestamp)
        context.is_dry_run = True
        return context

    def get_next_timeout(self) -> tuple[float, str] | None:
        """Return the earliest prompt deadline and its incident id, or None."""
        incidents = self.state.incidents.list_active()
        return min(
            ((i.pending_prompt.due, i.id) for i in incidents if i.pending_prompt and i.pending_prompt.due),
            default=None,
        )

    def handle_timeout(self, incident_id: str, timestamp: float) -> CommandResult:
        incident = self.state.incidents[incident_id]
        command_id = f"\ntime-out {incident.id} {self.state.seq}"

        def run_handler(handler: Handler) -> CommandResult:
            return self._run_handler(handler, command_id, b"", "time-out", None, timestamp)

        try:
            return run_handler(lambda context: answers.handle_timeout(context, incident))
        except ProtocolError as error:
            cause = str(error)
        return run_handler(lambda context: answers.handle_failed_timeout(context, incident, cause))

    def publish_due_lines(self, timestamp: float) -> CommandResult:
        """Publish the pending lines whose stream delay has elapsed."""
        return self._run_server_command(lambda _: None, "air", timestamp)

    def log_notice(self, text: str, details: tuple[str, ...], timestamp: float) -> CommandResult:
        """Add a line to the GM log about an event outside the game."""
        return self._run_server_command(lambda context: context.notify_gm(text, details), "notice", timestamp)

    def handle_restore(self, timestamp: float) -> CommandResult:
        return self._run_server_command(discard_pending_work, "restore", timestamp)

    def mark_committed(self, commit: Commit) -> None:
        """Release the memory that was needed only until `commit` became durable."""
        del self._uncommitted[commit.entry.command]
        if commit.snapshot is not None and commit.entry.seq == self.state.snapshot_seq:
            for store in self.state.stores:
                store.evict_inactive()

    def _list_incident_ids(self, kind: str, limit: int) -> list[str]:
        """Return the incident ids of the last `limit` commands of `kind`, newest first, durable or not."""
        entries = reversed(self._uncommitted.values())
        pending_ids = [entry.incident for entry in entries if entry.kind == kind and entry.incident]
        return list(dict.fromkeys([*pending_ids, *self.journal.list_incident_ids(kind, limit)]))[:limit]

    def _run_server_command(self, handler: Handler, kind: str, timestamp: float) -> CommandResult:
        # Client command ids cannot start with a newline, so this id never collides with one.
        return self._run_handler(handler, f"\n{kind} {self.state.seq}", b"", kind, None, timestamp)

    def _run_handler(
        self,
        handler: Handler,
        command_id: str,
        fingerprint: bytes,
        kind: str,
        device: Device | None,
        timestamp: float,
    ) -> CommandResult:
        state = self.state
        context = CommandContext(
            state, self.rulebooks, self._random, device, f"{self.journal.table_id}/{command_id}", timestamp
        )
        context.list_incident_ids = self._list_incident_ids
        context.delay_time = self.delay_clock() if self.delay_clock else None
        try:
            with self.use_table_locale():
                incident = handler(context)
                apply_derived_changes(context)
            with self.use_table_locale():  # the command may have changed the language
                logged = log_changes.collect_changes(context)
                gm_lines = gm_log.build_lines(context, logged, self.last_line_numbers["gm"])
                public_lines, stage = publication.publish_lines(
                    context, logged, self.last_line_numbers["public"]
                )
                update = gm.build_update_frame(context, gm_lines)
            changes = state.commit()
        except BaseException as error:
            state.roll_back()
            if protocol_error := _to_protocol_error(error):
                raise protocol_error from error
            raise
        device_id = device.id if device else ""
        entry = JournalEntry(
            state.seq,
            command_id,
            fingerprint,
            incident.id if incident else None,
            timestamp,
            device_id,
            kind,
            changes,
        )
        self._uncommitted[command_id] = entry
        stored_lines: list[StoredLine] = []
        if gm_lines or public_lines:
            stored_lines = self._record_lines("gm", gm_lines) + self._record_lines("public", public_lines)
        snapshot = None
        if state.seq - state.snapshot_seq >= _get_snapshot_interval(self.journal.table_id):
            state.snapshot_seq = state.seq
            snapshot = [record for store in state.stores for record in store.take_snapshot()]
        return CommandResult(
            Commit(entry, stored_lines, snapshot), update, public_lines, stage, context.action_result
        )

    def _record_lines(self, audience: Audience, lines: tuple[Line, ...]) -> list[StoredLine]:
        """Advance the last line number of `audience`, and return `lines` in their stored form."""
        self.last_line_numbers[audience] += len(lines)
        return [StoredLine.from_line(audience, line) for line in lines]


def _get_snapshot_interval(table_id: str) -> int:
    """Return an interval that differs between tables, so that they do not all write a snapshot at once."""
    return SNAPSHOT_INTERVAL - crc32(table_id.encode()) % (SNAPSHOT_INTERVAL // 2 + 1)


def _to_protocol_error(error: BaseException) -> ProtocolError | None:
    if isinstance(error, RulesError):
        return ProtocolError(
            "refused" if isinstance(error, RefusedError) else "invalid", str(error), error.field
        )
    if isinstance(error, ValidationError):
        reason = describe_validation_error(error, english)
        return ProtocolError("invalid", f"The result would be out of bounds. {reason}")
    return None

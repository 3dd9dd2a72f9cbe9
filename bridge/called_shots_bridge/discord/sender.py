"""Sends a table's published lines to Discord: a batch as a new message, or a correction as an edit."""

from itertools import takewhile

from msgspec import json

from called_shots_bridge.discord import markup
from called_shots_bridge.discord.webhook import DiscordError, WebhookClient
from called_shots_bridge.export.log_reader import is_undone
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.public import Line
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.storage.webhooks import PostedLineRow, WebhookStore

MAX_BATCH_LINES = 10


class BatchSender:
    def __init__(self, client: WebhookClient, journal: Journal, store: WebhookStore, position: int) -> None:
        self.position = position
        """The number of the last line that was posted or skipped."""
        self._client = client
        self._journal = journal
        self._store = store
        self._unbatched_until = 0
        """The last line of a batch that a content filter blocked. Sending lines singly isolates the cause."""
        self._blocked_line_number = 0
        """The line that the filter blocks, for which a placeholder is posted."""
        self._archived_line_number = 0
        """The correction whose edit failed because the thread is archived. It is posted, then edited."""
        self._announced_line_number = 0
        """The last such correction that was posted."""

    async def send_next_batch(self) -> None:
        """Send at most one request. Each call rereads the log, so a retry omits lines undone since."""
        line_count = 1 if self.position < self._unbatched_until else MAX_BATCH_LINES
        bodies = self._journal.read_lines("public", self.position, self.position + line_count)
        first, *rest = (json.decode(body, type=Line) for body in bodies)
        corrected_key = first.correction_key if first.correction else None
        message = (
            await self._store.find_message(self._journal.table_id, corrected_key) if corrected_key else None
        )
        batch = _build_edit_batch(first, rest, message[1]) if message else _build_batch(first, rest)
        try:
            if message is None:
                await self._post_batch(batch)
            elif self._archived_line_number == first.n != self._announced_line_number:
                await self._announce_correction(first)
            else:
                await self._edit_message(batch, *message)
        except DiscordError as error:
            if error.cause != "blocked" or self._blocked_line_number == first.n:
                raise
            self._unbatched_until = max(self._unbatched_until, batch[-1].n)
            if len(batch) == 1:
                self._blocked_line_number = first.n

    async def _post_batch(self, batch: list[Line]) -> None:
        rows = [
            self._build_row(line, label_correction=line.correction)
            for line in batch
            if not (is_undone(line) or line.replayed or line.kind == "mark")
        ]
        message_id = await self._client.post_message(_build_content(rows)) if rows else ""
        await self._advance_position(batch[-1], message_id, rows)

    async def _announce_correction(self, line: Line) -> None:
        """Post `line` as a new message, which unarchives the thread so that the edit can succeed."""
        if is_undone(line):
            text = markup.escape_markup(localizer.format_message("discord.withdrawal"))
        else:
            text = self._build_row(line, label_correction=True).text
        await self._client.post_message(markup.build_content([text]))
        self._announced_line_number = line.n

    async def _edit_message(
        self, corrections: list[Line], message_id: str, old_rows: list[PostedLineRow]
    ) -> None:
        texts = {line.correction_key: self._build_row(line).text for line in corrections}
        rows = [row._replace(text=texts.get(row.correction_key, row.text)) for row in old_rows]
        try:
            if rows != old_rows or not all(line.replayed for line in corrections):
                await self._client.edit_message(message_id, _build_content(rows))
        except DiscordError as error:
            if error.cause == "archived" and self._announced_line_number != corrections[0].n:
                self._archived_line_number = corrections[0].n
                return
            if error.cause not in ("deleted", "archived"):  # A deleted message is not posted again.
                raise
        await self._advance_position(corrections[-1], message_id, rows)

    def _build_row(self, line: Line, *, label_correction: bool = False) -> PostedLineRow:
        if line.n == self._blocked_line_number:
            text = localizer.format_message("discord.left-out")
        else:
            text = markup.render_line(line, label_correction=label_correction)
        return PostedLineRow(line.n, line.correction_key, text)

    async def _advance_position(self, last_line: Line, message_id: str, rows: list[PostedLineRow]) -> None:
        await self._store.record_progress(self._journal.table_id, last_line.n, message_id, rows)
        self.position = last_line.n


def _build_batch(first: Line, rest: list[Line]) -> list[Line]:
    """Return `first` and the following lines, up to the next correction or the length limit."""
    batch = [first]
    for line in rest:
        if (
            line.correction
            or markup.measure_length([*map(markup.render_line, [*batch, line])]) > markup.MAX_BATCH_LENGTH
        ):
            break
        batch.append(line)
    return batch


def _build_edit_batch(first: Line, rest: list[Line], rows: list[PostedLineRow]) -> list[Line]:
    """Return `first` and the replay corrections that follow it and belong to the message with `rows`."""
    keys = {row.correction_key for row in rows}
    return [first, *takewhile(lambda line: line.replayed and line.correction_key in keys, rest)]


def _build_content(rows: list[PostedLineRow]) -> str:
    return markup.build_content([row.text for row in rows])

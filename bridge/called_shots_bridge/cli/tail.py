"""`called-shots tail`."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Literal
from urllib.parse import urljoin

from msgspec import json
from msgspec.structs import replace
from websockets.exceptions import WebSocketException

from called_shots.wording import ENGLISH, LANGUAGES, Wording
from called_shots_bridge.cli.options import Data, TableName
from called_shots_bridge.client import Client, ProtocolError
from called_shots_bridge.errors import UserError
from called_shots_bridge.export.formats import format_json_line, format_text_line
from called_shots_bridge.export.log_reader import LogReader, is_undone
from called_shots_bridge.i18n import get_localizer
from called_shots_bridge.protocol.public import Line
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect, get_data_directory
from called_shots_bridge.storage.journal import Audience, Journal

BACKLOG_LINE_COUNT = 20
POLL_INTERVAL_SECONDS = 0.2
MAX_CACHED_LINES = 10_000

PrintLine = Callable[[Line, Wording], None]


def tail(
    link: str | None = None,
    /,
    *,
    data: Data = None,
    table: TableName = None,
    audience: Audience = "public",
    format: Literal["text", "jsonl"] = "text",
) -> None:
    """Follow a table's log as it is written. Ctrl+C stops.

    Parameters
    ----------
    link
        A viewer link, to follow a server on any computer. Without it, the data folder is read.
    audience
        The GM's log has the secrets and the working, and no delay.
    """
    print_line = TextPrinter(audience).print_line if format == "text" else _print_json_line
    if link and (data or table or audience == "gm"):
        raise UserError("A link gives one table's public log, so it takes no --data, --table or --audience.")
    if link:
        asyncio.run(_tail_viewer_link(link, print_line))
    else:
        _tail_database(get_data_directory(data), table, audience, print_line)


class TextPrinter:
    """Prints lines as text. A public withdrawal omits what it withdraws, so the printed version is quoted."""

    def __init__(self, audience: Audience) -> None:
        self._audience = audience
        self._printed_lines: dict[str, Line] = {}

    def print_line(self, line: Line, localizer: Wording) -> None:
        key = line.correction_key
        if self._audience == "public" and is_undone(line):
            original = self._printed_lines.pop(key or "", None)
            if original is None:
                return  # It was never printed, so there is nothing to take back.
            at = datetime.fromtimestamp(original.at)
            line = replace(line, text=localizer.format_message("export.quoted", text=original.text, at=at))
        elif key:
            self._printed_lines[key] = line
            if len(self._printed_lines) > MAX_CACHED_LINES:
                del self._printed_lines[next(iter(self._printed_lines))]
        print(format_text_line(line, datetime.fromtimestamp(line.at), localizer), end="", flush=True)


def _print_json_line(line: Line, _: Wording) -> None:
    print(format_json_line(line), end="", flush=True)


def _tail_database(
    data_directory: Path, table: str | None, audience: Audience, print_line: PrintLine
) -> None:
    with closing(connect(data_directory)) as database:
        table_info = AuthStore(database).find_table(table)
        journal = Journal(database, table_info.id)
        position = max(0, journal.get_last_line_number(audience) - BACKLOG_LINE_COUNT)
        while True:
            for page in journal.iter_pages(audience, position, journal.get_last_line_number(audience)):
                position += len(page)
                localizer = LogReader(database, table_info, "gm").localizer
                for body in page:
                    print_line(json.decode(body, type=Line), localizer)
            time.sleep(POLL_INTERVAL_SECONDS)


async def _tail_viewer_link(link: str, print_line: PrintLine) -> None:
    page, _, token = link.partition("#")
    if not (token and page.startswith(("http://", "https://"))):
        raise UserError("That is no viewer link. `called-shots pair --viewer` prints one.")
    try:
        async with Client(urljoin(page, "ws").replace("http", "ws", 1), token) as client:
            async for line in client.lines():
                language = client.stage.language if client.stage else ENGLISH
                print_line(line, get_localizer(language if language in LANGUAGES else ENGLISH))
    except BrokenPipeError:
        raise
    except (OSError, ValueError, WebSocketException, ProtocolError) as error:
        raise UserError(f"Cannot follow {page}: {error}") from error

"""Reads of a whole log, which run in a worker process so that they delay no table."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec import json

from called_shots import RulesError
from called_shots_bridge.errors import UserError
from called_shots_bridge.export.formats import FORMATS, FormatName
from called_shots_bridge.export.log_index import Span
from called_shots_bridge.export.log_reader import LogIndexCache, LogReader
from called_shots_bridge.export.recap import build_recap
from called_shots_bridge.storage import database
from called_shots_bridge.storage.auth import TableInfo
from called_shots_bridge.storage.journal import Audience

_index_cache: LogIndexCache = {}


@dataclass(frozen=True)
class LogJob:
    """Opens a log, and returns what `read` makes of the selected night or fight."""

    data_directory: Path
    table: TableInfo
    audience: Audience
    delay_time: float
    """The time on the table's delay clock. A line that is due later stays unpublished."""
    night: str | None
    fight: str | None
    timezone: str | None
    read: Callable[[LogReader, Span], object]

    def __call__(self, _progress: object, /) -> object:
        try:
            with closing(database.connect(self.data_directory)) as connection:
                reader = LogReader(
                    connection,
                    self.table,
                    self.audience,
                    _index_cache,
                    lambda: self.delay_time,
                    self.timezone,
                )
                return self.read(reader, reader.select_span(self.night, self.fight))
        except UserError as error:
            raise RulesError(str(error)) from error  # the type that a worker reports as invalid input
        except (OSError, sqlite3.Error) as error:
            raise RulesError(f"The log cannot be read or exported: {error}.") from error


def write_export(format_name: FormatName, path: Path, reader: LogReader, span: Span) -> Span:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(FORMATS[format_name].render(reader, span))
    return span


def encode_recap(reader: LogReader, span: Span) -> bytes:
    return json.encode(build_recap(reader.iter_lines(span)))


def encode_spans(reader: LogReader, _span: Span) -> bytes:
    return json.encode({"title": reader.title, "spans": reader.list_spans()})

"""`called-shots log`."""

import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from called_shots_bridge.cli.options import Data, TableName
from called_shots_bridge.export.formats import FORMATS, FormatName
from called_shots_bridge.export.log_reader import LogReader
from called_shots_bridge.migration.upgrade import open_current_format
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import get_data_directory
from called_shots_bridge.storage.journal import Audience


def log(
    *,
    data: Data = None,
    table: TableName = None,
    audience: Audience = "public",
    format: FormatName = "text",
    night: str | None = None,
    fight: str | None = None,
    timezone: str | None = None,
    output: Path | None = None,
    contents: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Print a table's log, as it stands after all overrides. It needs no running server.

    Parameters
    ----------
    audience
        The GM's log has the secrets and the working.
    format
        `chapters` gives the times of the highlights, for a video's description.
    night
        Only this game night: its number, its date, or `last`.
    fight
        Only this fight: its number, or `last`.
    timezone
        The time zone of dates and times, such as Asia/Tokyo. The default is this computer's.
    output
        Write this file instead of printing. A shell's `>` may change the encoding.
    contents
        List the game nights and the fights instead.
    """
    with open_current_format(get_data_directory(data)) as database:
        reader = LogReader(database, AuthStore(database).find_table(table), audience, timezone=timezone)
        if contents:
            _write_fragments((f"{span.title}\n" for span in reader.list_spans()), output)
        else:
            _write_fragments(FORMATS[format].render(reader, reader.select_span(night, fight)), output)


def _write_fragments(fragments: Iterable[str], output: Path | None) -> None:
    """Write `fragments` with untranslated line endings, so that the bytes equal the console's download."""
    if output:
        with output.open("w", encoding="utf-8", newline="") as file:
            file.writelines(fragments)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    sys.stdout.writelines(fragments)

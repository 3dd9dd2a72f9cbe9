"""Renders a log in each export format, as a stream of text fragments."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec import json

from called_shots.wording import Wording
from called_shots_bridge.export import escaping
from called_shots_bridge.export.chapters import render_chapters
from called_shots_bridge.export.log_index import Span
from called_shots_bridge.export.log_reader import LogReader, is_undone
from called_shots_bridge.protocol.public import Line

FormatName = Literal["text", "markdown", "jsonl", "csv", "chapters"]

_BYTE_ORDER_MARK = "\ufeff"  # Excel needs it to decode a CSV file as UTF-8.
_UNICODE_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")  # Some parsers treat these as line breaks.
_COLUMNS = ("n", "time", "kind", "status", "attacker", "target", "part", "result", "attack", "damage")
_TEXT_COLUMNS = ("wounds", "text", "details")


def format_text_line(line: Line, local_time: datetime, localizer: Wording) -> str:
    rows = [
        f"{local_time:%H:%M:%S}  {_format_line_text(line, localizer)}",
        *(f"{'':12}{detail}" for detail in line.details),
    ]
    return "".join(f"{escaping.strip_controls(row)}\n" for row in rows)


def format_json_line(line: Line) -> str:
    text = json.encode(line).decode()
    return (
        text if text.isascii() else _UNICODE_LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    ) + "\n"


def _render_text(reader: LogReader, span: Span) -> Iterator[str]:
    yield f"{escaping.strip_controls(_format_title(reader, span))}\n"
    for day, lines in _group_by_day(reader, span):
        yield f"\n{day}\n"
        yield from (
            format_text_line(line, reader.get_local_time(line.at), reader.localizer) for line in lines
        )


def _render_markdown(reader: LogReader, span: Span) -> Iterator[str]:
    yield f"# {escaping.escape_markdown(_format_title(reader, span))}\n"
    for day, lines in _group_by_day(reader, span):
        yield f"\n## {day}\n\n"
        for line in lines:
            text = escaping.escape_markdown(_format_line_text(line, reader.localizer))
            is_heading = line.kind in ("fight-start", "round", "fight-end")
            yield f"- {reader.get_local_time(line.at):%H:%M} {f'**{text}**' if is_heading else text}\n"
            yield from (f"  - {escaping.escape_markdown(detail)}\n" for detail in line.details)


def _render_jsonl(reader: LogReader, span: Span) -> Iterator[str]:
    return map(format_json_line, reader.iter_lines(span))


def _render_csv(reader: LogReader, span: Span) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + ",".join((*_COLUMNS, *_TEXT_COLUMNS)) + "\n"
    row = io.StringIO()
    writer = csv.writer(row, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for line in reader.iter_lines(span):
        cells = [
            escaping.escape_csv_cell(value) if isinstance(value, str) else value
            for value in _build_csv_cells(line, reader.get_local_time(line.at))
        ]
        writer.writerow(cells)
        yield row.getvalue()
        row.truncate(row.seek(0))


def _build_csv_cells(line: Line, local_time: datetime) -> list[str | int | None]:
    cells: list[str | int | None] = [line.n, local_time.isoformat(timespec="seconds"), line.kind]
    if incident := line.incident:
        attack, wounds = (
            incident.attack.total if incident.attack else None,
            "; ".join(wound.name for wound in incident.wounds),
        )
        cells += [
            incident.status,
            incident.attacker,
            incident.target,
            incident.part_name,
            incident.result,
            attack,
            incident.damage,
            wounds,
        ]
    else:
        cells += [None, None, line.creature.name if line.creature else None, *[None] * 5]
    return [*cells, line.text, "; ".join(line.details)]


def _format_title(reader: LogReader, span: Span) -> str:
    title = reader.localizer.format_message(f"export.title-{reader.audience}", table=reader.title)
    return (
        reader.localizer.format_message("export.part", title=title, part=span.title) if span.title else title
    )


def _group_by_day(reader: LogReader, span: Span) -> Iterator[tuple[str, Iterator[Line]]]:
    """Group the lines under headings such as `2027-01-08 (UTC+09:00)`."""

    def format_heading(line: Line) -> str:
        local_time = reader.get_local_time(line.at)
        offset = f"{local_time:%z}"
        return f"{local_time.date()} (UTC{offset[:3]}:{offset[3:5]})"

    return groupby(reader.iter_lines(span), key=format_heading)


def _format_line_text(line: Line, localizer: Wording) -> str:
    key = "undone" if is_undone(line) else "corrected" if line.correction else None
    return localizer.format_message(f"export.{key}", text=line.text) if key else line.text


class ExportFormat(NamedTuple):
    render: Callable[[LogReader, Span], Iterator[str]]
    suffix: str
    media_type: str


FORMATS: dict[FormatName, ExportFormat] = {
    "text": ExportFormat(_render_text, "txt", "text/plain"),
    "markdown": ExportFormat(_render_markdown, "md", "text/markdown"),
    "jsonl": ExportFormat(_render_jsonl, "jsonl", "application/jsonl"),
    "csv": ExportFormat(_render_csv, "csv", "text/csv"),
    "chapters": ExportFormat(render_chapters, "txt", "text/plain"),
}

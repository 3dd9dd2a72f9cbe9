"""Renders a game night's highlights as a chapter list that YouTube accepts."""

from collections.abc import Iterator
from typing import NamedTuple

from called_shots_bridge.export import escaping
from called_shots_bridge.export.log_index import Span
from called_shots_bridge.export.log_reader import LogReader, is_undone
from called_shots_bridge.export.recap import get_highlight_score
from called_shots_bridge.protocol.public import Line

MIN_CHAPTER_COUNT = 3
MIN_CHAPTER_SECONDS = 10
"""YouTube ignores the whole list if it has fewer chapters, or if any is shorter."""
MAX_VIDEO_SECONDS = 12 * 3600
MAX_CHAPTER_COUNT = 40
MAX_TITLE_LENGTH = 100
"""With `MAX_CHAPTER_COUNT`, this keeps the list within a description's 5,000 characters."""

_FIGHT_START_PRIORITY = 100
_MARKED_HIGHLIGHT_PRIORITY = 200


class Chapter(NamedTuple):
    seconds: int
    title: str
    priority: int = 0
    """Positive for a highlight. Other chapters are used only to reach `MIN_CHAPTER_COUNT`."""


def render_chapters(reader: LogReader, span: Span) -> Iterator[str]:
    """Yield the chapters of `span`, or a sentence that explains why there are too few.

    Times count from the night's last mark, or else from the first line. The whole log gives its last night.
    """
    if span.kind == "all" and reader.list_ranges("night"):
        span = reader.select_span(night="last")
    mark = reader.find_mark(span)
    start = Chapter(0, reader.localizer.format_message("export.start" if mark else "export.no-mark"))
    chapters = _select_chapters(start, list(_iter_candidates(reader.iter_lines(span), mark)))
    if len(chapters) >= MIN_CHAPTER_COUNT:
        yield from map(_format_chapter, chapters)
        return
    reason = reader.localizer.format_message(
        "export.too-few-chapters", count=MIN_CHAPTER_COUNT, seconds=MIN_CHAPTER_SECONDS
    )
    yield f"{reason}\n"
    if mark:
        yield reader.localizer.format_message("export.before-mark", at=reader.get_local_time(mark.at)) + "\n"


def _iter_candidates(lines: Iterator[Line], mark: Line | None) -> Iterator[Chapter]:
    start_time = mark.at if mark else None
    for line in lines:
        start_time = line.at if start_time is None else start_time
        seconds = int(line.at - start_time)
        is_event = line.highlight or line.kind not in ("mark", "notice")
        if 0 < seconds < MAX_VIDEO_SECONDS and is_event and not is_undone(line):
            yield Chapter(seconds, line.text, _get_priority(line))


def _get_priority(line: Line) -> int:
    if line.highlight:
        return _MARKED_HIGHLIGHT_PRIORITY
    if line.kind == "fight-start":
        return _FIGHT_START_PRIORITY
    is_notable = line.kind == "fight-end" or (line.incident and (line.incident.part or line.incident.wounds))
    return get_highlight_score(line) or (0 if is_notable else -1)


def _select_chapters(start: Chapter, candidates: list[Chapter]) -> list[Chapter]:
    """Return `start` and the highest-priority `candidates` that are far enough apart, in order of time."""
    chapters = [start]
    for candidate in sorted(candidates, key=lambda chapter: -chapter.priority):
        if len(chapters) >= (MAX_CHAPTER_COUNT if candidate.priority > 0 else MIN_CHAPTER_COUNT):
            break
        if all(abs(candidate.seconds - chapter.seconds) >= MIN_CHAPTER_SECONDS for chapter in chapters):
            chapters.append(candidate)
    return sorted(chapters)


def _format_chapter(chapter: Chapter) -> str:
    minutes, second = divmod(chapter.seconds, 60)
    timestamp_prefix = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    # YouTube rejects angle brackets.
    title = escaping.strip_controls(chapter.title).replace("<", "(").replace(">", ")")
    if len(title) > MAX_TITLE_LENGTH:
        title = f"{title[: MAX_TITLE_LENGTH - 1]}…"
    return f"{timestamp_prefix}:{second:02} {title}\n"

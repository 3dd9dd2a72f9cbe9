"""Renders log lines as Discord message content, with all markup in names escaped."""

import re
from collections.abc import Sequence

from called_shots_bridge.export.escaping import strip_controls
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.public import Line

MAX_CONTENT_LENGTH = 2000
MAX_BATCH_LENGTH = MAX_CONTENT_LENGTH // 2
"""The limit for a new message of several lines, which leaves space for edits that lengthen them."""

_HEADING_KINDS = ("fight-start", "round", "fight-end")
_MARKUP_PATTERN = re.compile(
    r"""[\\*_~`|<>\[\]#@/]  # styles, quotes, headings, masked links, mentions
    | [:.](?=\S)            # emoji and bare links
    | ^[-+] | (?<=\d)\.(?=\ )  # lists""",
    re.VERBOSE,
)


def escape_markup(text: str) -> str:
    return _MARKUP_PATTERN.sub(r"\\\g<0>", " ".join(strip_controls(text).split()))


def render_line(line: Line, *, label_correction: bool = False) -> str:
    """Render `line`. Set `label_correction` for a correction that has no posted message to edit."""
    text = escape_markup(
        localizer.format_message("discord.correction", text=line.text) if label_correction else line.text
    )
    return f"**{text}**" if line.kind in _HEADING_KINDS else text


def measure_length(texts: Sequence[str]) -> int:
    """Return the joined length in UTF-16 code units, the higher count, since Discord documents no unit."""
    return len("\n".join(texts).encode("utf-16-le")) // 2


def build_content(texts: Sequence[str]) -> str:
    """Join `texts`. If the result would be too long, truncate each to an equal share of the limit."""
    if measure_length(texts) > MAX_CONTENT_LENGTH:
        texts = [_truncate_text(text, MAX_CONTENT_LENGTH // len(texts) - 1) for text in texts]
    return "\n".join(texts)


def _truncate_text(text: str, max_length: int) -> str:
    if measure_length([text]) <= max_length:
        return text
    prefix = text.encode("utf-16-le")[: 2 * (max_length - 1)].decode("utf-16-le", "ignore")
    return prefix.rstrip("\\") + "…"

"""Escapes untrusted text for terminals, Markdown and spreadsheets."""

import re

# Line breaks, terminal control characters and bidirectional overrides.
_CONTROL_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
# Markup characters, the triggers of autolinks and emoji, and list markers.
_MARKUP_PATTERN = re.compile(r"[\\`*_\[\]<>#|~&$@]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", re.IGNORECASE)


def strip_controls(text: str) -> str:
    """Replace each run of control characters with a space, so that `text` prints as one line."""
    return text if text.isprintable() else _CONTROL_PATTERN.sub(" ", text)


def escape_markdown(text: str) -> str:
    return _MARKUP_PATTERN.sub(r"\\\g<0>", strip_controls(text).strip())


def escape_csv_cell(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would evaluate `text` as a formula."""
    text = strip_controls(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

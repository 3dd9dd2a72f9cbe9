"""Updates the text of a house-rule file, keeping its comments and layout."""

import re
import tomllib
from collections import Counter
from collections.abc import MutableMapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from called_shots.house_rules.editing import Data

_TOKEN = re.compile(
    r"""(?P<heading>(?:^\#.*\n){0,20})(?P<header>^[ \t]*\[[^\n#=,]*\])|(?P<comment>\#.*)"""
    r"""|"{3}(?:\\[\s\S]|[^\\])*?"{3,5}|'{3}[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'""",
    re.MULTILINE,
)
"""Matches a table header with up to 20 comment lines above it, any other comment, or a string to skip."""


def update_text(source: str, changes: Data, values: Data) -> str:
    """Return the TOML text `source`, updated to state `changes`.

    `values` is the complete edited data. Any other key of `source` stays only if it has that value.
    """
    old_data = tomllib.loads(source)
    new_data = _retain_unchanged_values(old_data, changes, values)
    if new_data == old_data:
        return source
    old_text = source.replace("\r\n", "\n")
    old_text += "\n" if old_text and not old_text.endswith("\n") else ""
    # tomlkit attaches a heading to the previous table, so a key added there would separate it from its own.
    text = _TOKEN.sub(lambda token: token["header"] or token[0], old_text)
    text = _restore_comments(old_text, _render_data(text, old_data, new_data))
    return text.replace("\n", "\r\n") if "\r\n" in source else text


def _retain_unchanged_values(old_data: Data, changes: Data, values: Data) -> Data:
    """Return `changes` plus each value of `old_data` that `values` also has."""
    data = dict(changes)
    for key, old in old_data.items():
        if old == values.get(key):
            data[key] = old
        elif isinstance(old, dict) and isinstance(values.get(key), dict):
            table = _retain_unchanged_values(old, changes.get(key, {}), values[key])
            if table:
                data[key] = table
    return data


def _render_data(text: str, old_data: Data, new_data: Data) -> str:
    """Return `text`, which states `old_data`, edited to state `new_data`.

    tomlkit mishandles some mixes of dotted keys and table headers. Such a file gets a new layout.
    """
    with suppress(TOMLKitError, tomllib.TOMLDecodeError, LookupError):
        document = tomlkit.parse(text)
        _update_table(document, old_data, new_data, is_inline=False)
        if tomllib.loads(new_text := tomlkit.dumps(document)) == new_data:
            return new_text
    return tomlkit.dumps({key: _build_item(value, is_inline=False) for key, value in new_data.items()})


def _update_table(table: MutableMapping[str, Any], old_data: Data, new_data: Data, is_inline: bool) -> None:
    for key in old_data.keys() - new_data.keys():
        del table[key]
    for key, new in new_data.items():
        old = old_data.get(key)
        if old == new:
            continue
        if isinstance(old, dict) and isinstance(new, dict):
            _update_table(table[key], old, new, is_inline or isinstance(table[key], InlineTable))
        else:
            table[key] = _build_item(new, is_inline)


def _build_item(value: Any, is_inline: bool) -> Any:
    """Convert `value` in the style of the built-in files: a table has a header unless it is in a list."""
    if isinstance(value, dict):
        table = tomlkit.inline_table() if is_inline else tomlkit.table()
        table.update({key: _build_item(item, is_inline) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_build_item(item, is_inline=True) for item in value)
        return array
    return value


def _restore_comments(old_text: str, new_text: str) -> str:
    """Insert each comment of `old_text` that `new_text` lacks, before the next surviving header."""
    new_tokens = list(_TOKEN.finditer(new_text))
    remaining_comments = Counter(token["comment"] for token in new_tokens)
    header_offsets = {token["header"]: token.start() for token in reversed(new_tokens) if token["header"]}
    insertions: dict[int, list[str]] = {}
    offset = len(new_text)
    for token in reversed(list(_TOKEN.finditer(old_text))):
        offset = header_offsets.get(token["header"], offset)
        if token["heading"]:
            insertions.setdefault(offset, []).append(token["heading"])
        if comment := token["comment"]:
            remaining_comments[comment] -= 1
            if remaining_comments[comment] < 0:
                insertions.setdefault(offset, []).append(comment + "\n")
    offsets = sorted({0, *insertions})
    return "".join(
        "".join(reversed(insertions.get(start, []))) + new_text[start:end]
        for start, end in pairwise([*offsets, len(new_text)])
    )

"""Names and writes files in the rules directory."""

import os
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path
from uuid import uuid4

from called_shots import DataError
from called_shots_bridge.i18n import localizer
from called_shots_bridge.rulebooks import house_files

MAX_FILES = 200
MAX_STEM_LENGTH = 40
_WINDOWS_DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


class FileChangedError(DataError):
    """The file no longer has the text that the edit started from."""


def build_stem(name: str) -> str:
    """Return a lower-case file stem for `name` that is valid on every platform and as a rulebook id."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold())
    stem = "-".join(words)[:MAX_STEM_LENGTH].strip("-") or "house-rule"
    return f"{stem}-rules" if _WINDOWS_DEVICE_NAME.fullmatch(stem) else stem


def choose_new_path(data_directory: Path, name: str, used_ids: Collection[str]) -> Path:
    """Return an unused path for `name`. Its stem differs by more than case from `used_ids` and every file."""
    paths = house_files.list_rule_files(data_directory)
    if len(paths) >= MAX_FILES:
        raise DataError(localizer.format_message("editor.too-many-files", limit=MAX_FILES))
    used_stems = {build_stem(path.stem) for path in paths} | {path.stem.casefold() for path in paths}
    stem = build_stem(name)
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    stem = next(stem for stem in candidates if stem not in used_stems and stem not in used_ids)
    return data_directory / "rules" / f"{stem}.toml"


def is_writable(data_directory: Path, path: Path) -> bool:
    """Return whether `path` is directly in the rules directory and is not a link."""
    return path.parent == data_directory / "rules" and not path.is_symlink()


def write_file(path: Path, text: str, expected_text: str | None) -> None:
    """Write `text` atomically. Raise `FileChangedError` if `path` exists and lacks `expected_text`."""
    temporary_path = path.with_name(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(exist_ok=True)
        with temporary_path.open("xb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        if os.path.lexists(path) and house_files.read_text(path) != expected_text:
            raise FileChangedError(localizer.format_message("editor.file-changed", file=path.name))
        temporary_path.replace(path)
    except OSError as error:
        message = localizer.format_message("editor.cannot-write", file=path.name, cause=error.strerror)
        raise DataError(message) from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()

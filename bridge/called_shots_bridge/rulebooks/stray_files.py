"""Finds the files that look like house rules, but that are not loaded because of their name or location."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from called_shots_bridge.i18n import localizer

_BACKUP_SUFFIXES = (".bak", ".old", ".orig", ".swp", ".tmp", ".zip")
_DOCUMENT_SUFFIXES = (".doc", ".docx", ".odt", ".pages", ".rtf")
_EXTENDS_LINE = re.compile(rb"^\W*extends\s*=", re.MULTILINE)
_SNIFFED_BYTES = 8192


def list_candidates(data_directory: Path) -> list[Path]:
    """Return the files near the house rules that are neither loaded nor backups. It reads none of them."""
    rules_directory = data_directory / "rules"
    paths = {
        *data_directory.glob("*.[tT][oO][mM][lL].*"),
        *(path for path in rules_directory.glob("*") if path.suffix.lower() != ".toml"),
        *rules_directory.glob("*/*.[tT][oO][mM][lL]"),
    }
    return sorted(
        path
        for path in paths
        if not any(name.startswith((".", "~")) for name in path.relative_to(data_directory).parts)
        and not path.name.lower().endswith(("~", *_BACKUP_SUFFIXES))
    )


def describe_files(data_directory: Path, candidates: Iterable[Path]) -> list[str]:
    """Return a message for each of `candidates` that appears to be meant as a house rule."""
    messages = []
    for path in filter(Path.is_file, candidates):
        if path.suffix.lower() == ".toml":
            key = "subdirectory"
        elif path.suffix.lower() in _DOCUMENT_SUFFIXES:
            key = "document"
        elif ".toml." in path.name.lower() or _has_extends_line(path):
            key = "extension"
        else:
            continue
        name = f"{re.split(r'[.]toml', path.stem, flags=re.IGNORECASE)[0]}.toml"
        messages.append(
            localizer.format_message(
                f"stray-files.{key}", path=path, name=name, directory=data_directory / "rules"
            )
        )
    return messages


def _has_extends_line(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(_EXTENDS_LINE.search(file.read(_SNIFFED_BYTES).replace(b"\0", b"")))  # also in UTF-16
    return False

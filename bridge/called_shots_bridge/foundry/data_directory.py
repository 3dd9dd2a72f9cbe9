"""Locates Foundry's user data directory, and installs the module there."""

import io
import json
import os
import shutil
import sys
from pathlib import Path
from zipfile import ZipFile

from called_shots_bridge.errors import UserError
from called_shots_bridge.foundry import package

MODULE_ID = "called-shots-bridge"


def get_default_directories() -> list[Path]:
    home = Path.home()
    parents_by_platform = {
        "win32": [Path(os.environ.get("LOCALAPPDATA", home / "AppData/Local"))],
        "darwin": [home / "Library/Application Support"],
    }
    parents = parents_by_platform.get(sys.platform, [home / ".local/share", home, Path("/local")])
    return [parent / "FoundryVTT" for parent in parents]


def find_data_directory(hint: Path | None = None) -> Path | None:
    """Return the directory that contains `Data`, following any `dataPath` in Foundry's options.

    Searches `hint` and its two parents, or else the platform's default directories.
    """
    for candidate in [hint, hint.parent, hint.parent.parent] if hint else get_default_directories():
        directory = _read_data_path(candidate) or candidate
        if (directory / "Data").is_dir():
            return directory
    return None


def _read_data_path(directory: Path) -> Path | None:
    options_file = directory / "Config/options.json"
    try:
        data_path = json.loads(options_file.read_bytes()).get("dataPath") if options_file.is_file() else None
    except (OSError, ValueError, AttributeError) as error:
        raise UserError(f"Cannot read Foundry's options in {options_file}: {error}") from error
    return Path(data_path) if isinstance(data_path, str) and Path(data_path, "Data").is_dir() else None


def get_module_directory(foundry_directory: Path) -> Path:
    return foundry_directory / "Data/modules" / MODULE_ID


def get_installed_version(foundry_directory: Path) -> str | None:
    try:
        return str(
            json.loads((get_module_directory(foundry_directory) / "module.json").read_bytes())["version"]
        )
    except (OSError, ValueError, KeyError, TypeError):
        return None


def install_package(foundry_directory: Path, base_url: str) -> Path:
    """Install the module and return its directory. On failure, an old copy stays complete."""
    target = get_module_directory(foundry_directory)
    if target.is_symlink():
        raise UserError(f"{target} is a link. Remove it first, if you want a copy in its place.")
    staging_directory = target.with_name(f".{MODULE_ID}.new")
    old_directory = target.with_name(f".{MODULE_ID}.old")
    for directory in (staging_directory, old_directory):
        shutil.rmtree(directory, ignore_errors=True)
    ZipFile(io.BytesIO(package.build_archive(base_url))).extractall(staging_directory)
    if target.exists():
        # On Windows an open file would stop a deletion midway, whereas a rename is atomic.
        target.rename(old_directory)
    staging_directory.rename(target)
    shutil.rmtree(old_directory, ignore_errors=True)
    return target

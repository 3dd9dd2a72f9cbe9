"""Builds the module's manifest, and the zip archive that the manifest refers to."""

import io
import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from called_shots_bridge.protocol.management import VersionStatus

_BUNDLED_DIRECTORY = Path(__file__).parents[1] / "foundry_module"
# An editable install has no bundled copy, and uses the directory in the repository.
MODULE_DIRECTORY = (
    _BUNDLED_DIRECTORY if _BUNDLED_DIRECTORY.is_dir() else Path(__file__).parents[3] / "foundry-module"
)


def build_manifest(base_url: str) -> dict[str, Any]:
    """Return the manifest with its URLs under `base_url`, which has no trailing slash."""
    template: dict[str, Any] = json.loads((MODULE_DIRECTORY / "module.json").read_bytes())
    return template | {
        "manifest": f"{base_url}/foundry/module.json",
        "download": f"{base_url}/foundry/module.zip",
    }


def build_archive(base_url: str) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, strict_timestamps=False) as zip_file:
        zip_file.writestr("module.json", json.dumps(build_manifest(base_url), indent=2))
        for path in sorted(MODULE_DIRECTORY.rglob("*")):
            name = path.relative_to(MODULE_DIRECTORY).as_posix()
            if path.is_file() and name != "module.json" and not name.startswith("types/"):
                zip_file.write(path, name)
    return buffer.getvalue()


def compare_version(module_version: str | None) -> VersionStatus:
    """Compare `module_version` with the server's. Release 0.1 reports no version, so None is older."""
    module_numbers, server_numbers = (
        [int(number) for number in re.findall(r"[0-9]{1,9}", text)[:3]]
        for text in (module_version or "", version("called-shots"))
    )
    if module_numbers == server_numbers:
        return "current"
    return "older" if module_numbers < server_numbers else "newer"

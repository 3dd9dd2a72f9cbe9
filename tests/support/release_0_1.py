"""Exports release 0.1 from the git history, for upgrade tests and side-by-side benchmarks."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.server_process import ServerProcess

COMMIT = "37344c1"
REPOSITORY = Path(__file__).resolve().parents[2]


def export_release(output_directory: Path) -> None:
    archive_path = output_directory / "release.zip"
    subprocess.run(["git", "archive", "--output", archive_path, COMMIT], cwd=REPOSITORY, check=True)
    shutil.unpack_archive(archive_path, output_directory)


def export_release_or_skip(output_directory: Path) -> None:
    if subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=REPOSITORY, capture_output=True).returncode:
        pytest.skip("This checkout lacks the history that has release 0.1.")
    export_release(output_directory)


def build_environment(source_directory: Path) -> dict[str, str]:
    """Return an environment that imports the packages in `source_directory`, with bytecode caching."""
    paths = os.pathsep.join(str(source_directory / name) for name in ("rules", "bridge"))
    return os.environ | {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": ""}


def create_server(directory: Path) -> ServerProcess:
    """Export the release into `directory`, and return a server of it that is not started yet."""
    source_directory = directory / "release"
    source_directory.mkdir()
    export_release(source_directory)
    return ServerProcess(directory / "release-data", env=build_environment(source_directory))

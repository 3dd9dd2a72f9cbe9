"""Build the self-contained app for this operating system into `dist/`."""

import argparse
import os
import platform
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

from environment import BIN, ROOT

APP_NAME = "Called Shots"


def install_build_environment(directory: Path) -> Path:
    """Install the project's wheel and PyInstaller into a venv in `directory`, and return its interpreter.

    The install is not editable, so the app contains exactly the files of the wheel.
    """
    python = directory / BIN.name / "python"
    if not python.parent.exists():
        venv.create(directory, with_pip=True, symlinks=os.name != "nt")
    pip_arguments = ["install", "--quiet", "--no-compile", "-c", "constraints.txt", ".[app]"]
    subprocess.run([python, "-m", "pip", *pip_arguments], cwd=ROOT, check=True)
    return python


def create_download(output_directory: Path) -> Path:
    """Return the file to publish. On macOS and Linux it is an archive, which keeps the executable bit."""
    if sys.platform == "win32":
        return output_directory / "called-shots.exe"
    if sys.platform == "darwin":
        archive = output_directory / f"called-shots-macos-{platform.machine()}.zip"
        bundle = output_directory / f"{APP_NAME}.app"
        # Unlike `zipfile`, `ditto` keeps the symbolic links that the bundle's signature covers.
        subprocess.run(["ditto", "-c", "-k", "--keepParent", bundle, archive], check=True)
        return archive
    archive = output_directory / f"called-shots-linux-{platform.machine()}.tar.gz"
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar_file:
        tar_file.add(output_directory / "called-shots", "called-shots")
    return archive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-directory", type=Path, default=ROOT / "build" / sys.platform)
    parser.add_argument("--output-directory", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)  # It would take precedence over the installed wheel.
    python = install_build_environment(options.build_directory.resolve() / "venv")
    arguments = ["--noconfirm", "--log-level=WARN", "--distpath", options.output_directory]
    arguments += ["--workpath", options.build_directory / "work", ROOT / "scripts/app/called-shots.spec"]
    subprocess.run([python, "-m", "PyInstaller", *arguments], check=True)
    print(f"Built {create_download(options.output_directory)}")


if __name__ == "__main__":
    main()

"""Build the Windows app under Wine, smoke-test it, and run the server, storage and CLI tests there.

It needs Linux on x86-64, with `wine`, `xvfb-run` and `micromamba` on the path. Unrecognized arguments
replace the default arguments of pytest.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from environment import ROOT

STEPS = ["build", "smoke", "tests"]
TEST_PATHS = ["tests/unit/server", "tests/integration/server", "tests/integration/cli"]
TEST_PATHS += ["tests/release/test_formats.py", "tests/release/test_migration.py"]
TEST_PACKAGES = ["hypothesis", "pytest", "pytest-asyncio", "trustme"]


def to_windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


class WineEnvironment:
    """A Wine prefix, a Windows Python and the build's files, all in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.python_directory = directory / "python"
        self.build_directory = directory / "build"
        self.venv_python = self.build_directory / "venv/Scripts/python.exe"
        self.variables = os.environ | {
            "WINEPREFIX": str(directory / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # No installers, no menu entries.
            "WINEPATH": to_windows_path(self.python_directory / "Library/bin"),
        }
        for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
            self.variables.pop(name, None)

    def run_command(self, *command: object, **variables: str) -> None:
        """Run `command` with a virtual display, and exit if it fails."""
        print("$", *command, flush=True)
        arguments = ["xvfb-run", "--auto-servernum", *map(str, command)]
        # Python under Wine cannot start if a standard stream is a regular file, so both are pipes.
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(arguments, cwd=ROOT, env=self.variables | variables, **streams) as process:
            while output := process.stdout.read1():
                sys.stdout.buffer.write(output)
                sys.stdout.flush()
        # The prefix's background processes would otherwise outlive their display.
        subprocess.run(["wineserver", "--kill"], env=self.variables)
        if process.returncode:
            sys.exit(f"Failed: {' '.join(map(str, command))}")

    def install_python(self) -> None:
        if self.python_directory.exists():
            return
        options = ["--yes", "--quiet", "--platform=win-64", "--override-channels", "--channel=conda-forge"]
        self.run_command("micromamba", "create", *options, "--prefix", self.python_directory, "python=3.11")
        # micromamba puts pip in the Linux layout, and Wine would confuse that `lib` with `Lib`.
        shutil.rmtree(self.python_directory / "lib", ignore_errors=True)
        self.run_command("wine", "winecfg", "-v", "win10")

    def build_app(self) -> None:
        python, build_directory = self.python_directory / "python.exe", to_windows_path(self.build_directory)
        self.run_command("wine", python, "scripts/build_app.py", "--build-directory", build_directory)

    def run_smoke_test(self) -> None:
        self.run_command(sys.executable, "-m", "tests.release.app", "wine", ROOT / "dist/called-shots.exe")

    def run_tests(self, pytest_arguments: list[str]) -> None:
        python = ["wine", self.venv_python, "-m"]
        self.run_command(*python, "pip", "install", "--quiet", "-c", "constraints.txt", ".", *TEST_PACKAGES)
        source_path = ";".join(to_windows_path(ROOT / name) for name in ("rules", "bridge"))
        self.run_command(*python, "pytest", "-q", *(pytest_arguments or TEST_PATHS), PYTHONPATH=source_path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--directory", type=Path, default=Path.home() / ".cache/called-shots-wine")
    parser.add_argument("--step", action="append", choices=STEPS, help="Run only this step. Repeatable.")
    options, pytest_arguments = parser.parse_known_args()
    if missing_programs := [name for name in ("wine", "xvfb-run", "micromamba") if not shutil.which(name)]:
        sys.exit(f"Not on the path: {', '.join(missing_programs)}. See docs/app.md.")
    options.directory.mkdir(parents=True, exist_ok=True)
    wine = WineEnvironment(options.directory.resolve())
    wine.install_python()
    actions = [wine.build_app, wine.run_smoke_test, lambda: wine.run_tests(pytest_arguments)]
    for step, action in zip(STEPS, actions, strict=True):
        if step in (options.step or STEPS):
            start_time = time.monotonic()
            action()
            print(f"Step {step} took {time.monotonic() - start_time:.0f} s.", flush=True)


if __name__ == "__main__":
    main()

"""Behaviour common to all CLI commands that needs a real process: imports, exit status and pipes."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.server_process import COMMAND, run_command

SERVER_MODULES = (
    "aiohttp",
    "asyncio",
    "websockets",
    "called_shots_bridge.server",
    "called_shots_bridge.table",
)


def run_and_list_modules(command_line, directory):
    """Run `command_line` in a subprocess. Return the completed process and its imported module names."""
    (directory / "troll.toml").write_text("hp = 84\nac = 15")
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {COMMAND[-1]}"
    result = subprocess.run(
        [sys.executable, "-c", script, *command_line.split()],
        cwd=directory,
        capture_output=True,
        encoding="utf-8",
    )
    return result, set(result.stdout.splitlines()[-1].split())


def test_version_flag_prints_the_package_version():
    assert run_command("--version").stdout.strip() == version("called-shots")


@pytest.mark.parametrize(
    ("command_line", "forbidden_modules"),
    [
        ("--help", (*SERVER_MODULES, "called_shots", "msgspec", "sqlite3", "markdown_it")),
        ("shot --target troll.toml", (*SERVER_MODULES, "rich")),
        ("rules list", SERVER_MODULES),
        ("odds --target troll.toml --data .", SERVER_MODULES),
        ("simulate --foe.file troll.toml --duels 10 --aim never --data .", SERVER_MODULES),
    ],
)
def test_command_imports_no_unneeded_module(tmp_path, command_line, forbidden_modules):
    result, imported_modules = run_and_list_modules(command_line, tmp_path)
    assert result.returncode == 0, result.stderr
    assert not imported_modules & set(forbidden_modules)


@pytest.mark.parametrize(
    "command_line", ["odds --target troll.toml --damage 200d1000", "simulate --duels 1000000"]
)
def test_rejected_command_exits_with_status_1_and_imports_no_server(tmp_path, command_line):
    result, imported_modules = run_and_list_modules(f"{command_line} --data .", tmp_path)
    assert (result.returncode, result.stderr.startswith("called-shots: ")) == (1, True)
    assert "Traceback" not in result.stderr
    assert not imported_modules & set(SERVER_MODULES)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
@pytest.mark.parametrize("command_line", ["rules show", "body Troll", "demo --once"])
def test_closed_stdout_pipe_is_not_an_error(command_line):
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    with os.fdopen(write_fd, "wb") as pipe:
        result = subprocess.run([*COMMAND, *command_line.split()], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, b"")

"""Runs the CLI in process, which avoids the cost of starting an interpreter for each test."""

import gc
import shlex
import sys
import warnings

import pytest

from called_shots_bridge.cli import main


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command line in `tmp_path` and returns its stdout.

    A failing command raises `SystemExit`, whose `code` is the error message.
    """
    monkeypatch.chdir(tmp_path)

    def run_command_line(command_line):
        monkeypatch.setattr(sys, "argv", ["called-shots", *shlex.split(command_line)])
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Cyclopts application invoked without tokens")
                main()
        except SystemExit as system_exit:
            if system_exit.code:
                raise
        return capsys.readouterr().out

    gc_thresholds = gc.get_threshold()
    yield run_command_line
    gc.set_threshold(*gc_thresholds)  # `main` changes them for the whole process

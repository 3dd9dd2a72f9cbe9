"""The `called-shots` command. Subcommands are imported lazily, so `shot` never imports the server."""

import atexit
import gc
import io
import os
import sys

COMMANDS = {
    "serve": "Run the server.",
    "app": "Run the server in a small window, and open the console.",
    "demo": "Serve, and play a fight with no Foundry.",
    "pair": "Print a fresh pairing code and console link.",
    "log": "Print a table's log.",
    "tail": "Follow a table's log as it is written.",
    "offline.shot": "Resolve one shot, with no server.",
    "offline.odds": "Show the exact odds of every shot at a target, with no server.",
    "offline.simulate": "Play many duels under several rules, and compare them.",
    "offline.rules": "List, show and check rulebooks, and print a handout.",
    "offline.body": "Show the body that a creature would get.",
    "install_module": "Install the module into Foundry, or write it as a zip.",
    "doctor": "Find out why Foundry cannot reach the server.",
    "backup": "Copy every table into one file.",
    "restore": "Put a backup in place of the present data.",
}
"""Help summaries by module name. Each module defines a command function of the same name."""


def main() -> None:
    # Garbage collection during imports and at exit frees nothing, and costs a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Names may contain any Unicode character, regardless of the console's code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            _run_command()
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # A reader such as `head` may close the pipe early, which is not an error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The flush at exit would also fail.
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if message := _describe_user_error(error):
            sys.exit(f"called-shots: {message}")
        raise


def _run_command() -> None:
    from cyclopts import App

    app = App(
        name="called-shots",
        help="Called shots and lasting wounds for Foundry VTT.",
        help_format="plaintext",  # Markdown would import a parser and a highlighter.
        version=_get_version,
    )
    for order, (module, summary) in enumerate(COMMANDS.items()):
        name = module.rpartition(".")[2]
        app.command(f"{__name__}.{module}:{name}", name=name.replace("_", "-"), help=summary, sort_key=order)
    app()


def _get_version() -> str:
    from importlib.metadata import version

    return version("called-shots")


def _describe_user_error(error: Exception) -> str | None:
    """Return a message for the user, or None if `error` is a bug and should print its traceback."""
    import sqlite3

    from called_shots import RulesError
    from called_shots_bridge.errors import UserError

    if isinstance(error, UserError | RulesError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'The system refuses'}: {error.strerror or error}"
    if isinstance(error, sqlite3.Error):
        return f"The database cannot be used: {error}. `called-shots doctor` checks it."
    return None

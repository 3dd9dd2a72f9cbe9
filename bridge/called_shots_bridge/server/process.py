"""Process setup for a server: logging, resource limits, the event loop and signal handling."""

import asyncio
import gc
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import structlog


def run_until_stopped(main: Coroutine[Any, Any, None]) -> None:
    """Run `main` until it returns, or until the process receives SIGINT or SIGTERM."""
    configure_process()
    with suppress(KeyboardInterrupt, asyncio.CancelledError), create_runner() as runner:
        runner.run(_run_until_terminated(main))


def configure_process() -> None:
    _configure_logging()
    _raise_open_file_limit()
    # Commands create no reference cycles, so full collections, which pause every table, can be rare.
    gc.freeze()
    gc.set_threshold(2000, 10, 100)


def create_runner() -> asyncio.Runner:
    return asyncio.Runner(
        loop_factory=import_module("uvloop").new_event_loop if find_spec("uvloop") else None
    )


async def _run_until_terminated(main: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(main)
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    await task


def _configure_logging() -> None:
    """Log in colour to a terminal, or else as JSON. Tracebacks omit locals, which may hold a token."""
    renderer = structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            structlog.processors.format_exc_info,
            renderer,
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )


def _raise_open_file_limit() -> None:
    """Raise the soft limit on open files, whose default of 256 or 1,024 is below `MAX_CONNECTIONS`."""
    if sys.platform != "win32":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, min(hard_limit, 10_000)), hard_limit))

"""The entry point of a worker process, which reads jobs from stdin and writes reports to stdout.

It cannot outlive the server: an idle worker reads EOF, and a busy one exits when its next report fails.
"""

import os
import pickle
import signal
import struct
import sys
import time
from collections.abc import Callable
from typing import Literal

from called_shots import Rulebook, RulesError, Shot, TooLargeError
from called_shots.odds import Odds, odds

Job = Callable[[Callable[[int, int], None]], object]
"""A picklable callable that takes a progress callback."""
ReportKind = Literal["progress", "done", "too-large", "invalid"]

LENGTH_PREFIX = struct.Struct("!I")
_REPORT_INTERVAL_SECONDS = 0.1


def pack_message(value: object) -> bytes:
    """Pickle `value` with a length prefix. Only the server and its own workers exchange these messages."""
    body = pickle.dumps(value)
    return LENGTH_PREFIX.pack(len(body)) + body


def compute_odds(rules: Rulebook, shot: Shot, _progress: object) -> Odds:
    """Compute the odds. It is defined here so that unpickling the job does not import the server."""
    return odds(rules, shot)


def _send_report(kind: ReportKind, value: object) -> None:
    try:
        sys.stdout.buffer.write(pack_message((kind, value)))
        sys.stdout.buffer.flush()
    except OSError:
        os._exit(0)


def _run_job(job: Job) -> None:
    next_report_time = 0.0

    def report_progress(done: int, total: int) -> None:
        nonlocal next_report_time
        if time.monotonic() >= next_report_time:
            next_report_time = time.monotonic() + _REPORT_INTERVAL_SECONDS
            _send_report("progress", (done, total))

    try:
        _send_report("done", job(report_progress))
    except RulesError as error:
        _send_report(
            "too-large" if isinstance(error, TooLargeError) else "invalid", (str(error), error.field)
        )


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server handles Ctrl+C, and then kills this process.
    if sys.platform != "win32":
        os.nice(5)
    while prefix := sys.stdin.buffer.read(LENGTH_PREFIX.size):
        _run_job(pickle.loads(sys.stdin.buffer.read(*LENGTH_PREFIX.unpack(prefix))))


if __name__ == "__main__":
    main()

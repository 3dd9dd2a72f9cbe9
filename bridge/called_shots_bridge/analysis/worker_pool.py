"""Starts worker processes, and exchanges jobs and reports with them."""

import asyncio
import pickle
import subprocess
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from called_shots_bridge.analysis import worker_main
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.errors import ProtocolError

IDLE_TIMEOUT_SECONDS = 300
_LOW_PRIORITY = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)  # Windows; others use `os.nice`.


class Worker:
    """Runs one job at a time, in a process that starts on demand and stops when it has been idle.

    The process is a new interpreter on every platform, and shares no socket or lock with the server.
    """

    def __init__(self, max_jobs: int) -> None:
        self.process: Process | None = None
        self._max_jobs = max_jobs
        self._job_count = 0
        self._job_lock = asyncio.Lock()
        self._idle_timer: asyncio.TimerHandle | None = None

    async def run_job(
        self, job: worker_main.Job, on_progress: Callable[[int, int], object] | None = None
    ) -> Any:
        """Run `job` and return its result. Cancellation kills the process. Raises `ProtocolError`."""
        if self._job_count >= self._max_jobs:
            raise ProtocolError("busy", localizer.format_message("odds.busy", limit=self._max_jobs))
        self._job_count += 1
        try:
            async with self._job_lock:
                kind, value = await self._execute_in_process(job, on_progress)
        finally:
            self._job_count -= 1
        if kind != "done":
            raise ProtocolError(kind, *value)
        return value

    async def close(self) -> None:
        process = self.process
        self._kill_process()
        if process:
            await process.wait()

    async def _execute_in_process(
        self, job: worker_main.Job, on_progress: Callable[[int, int], object] | None
    ) -> Any:
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            if self.process is None or self.process.returncode is not None:
                # -P keeps the working directory off `sys.path`.
                self.process = await asyncio.create_subprocess_exec(
                    sys.executable,
                    "-P",
                    "-m",
                    worker_main.__name__,
                    stdin=PIPE,
                    stdout=PIPE,
                    **_get_spawn_options(),
                )
            assert self.process.stdin is not None
            self.process.stdin.write(worker_main.pack_message(job))
            while (report := await _read_report(self.process))[0] == "progress":
                if on_progress:
                    on_progress(*report[1])
        except BaseException:
            self._kill_process()
            raise
        self._idle_timer = asyncio.get_running_loop().call_later(IDLE_TIMEOUT_SECONDS, self._kill_process)
        return report

    def _kill_process(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self.process:
            with suppress(ProcessLookupError):
                self.process.kill()
        self.process = None


def _get_spawn_options() -> dict[str, Any]:
    return {"creationflags": _LOW_PRIORITY} if _LOW_PRIORITY else {}


async def _read_report(process: Process) -> Any:
    assert process.stdout is not None
    (size,) = worker_main.LENGTH_PREFIX.unpack(
        await process.stdout.readexactly(worker_main.LENGTH_PREFIX.size)
    )
    return pickle.loads(await process.stdout.readexactly(size))

"""Runs one connection's odds and simulation queries as tasks, so they do not delay its other messages."""

import asyncio
from collections.abc import Callable

import structlog
from msgspec import Struct

from called_shots import RulesError, TooLargeError
from called_shots_bridge.analysis import jobs
from called_shots_bridge.analysis.worker_main import Job
from called_shots_bridge.analysis.worker_pool import Worker
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol.errors import ErrorCode, ProtocolError
from called_shots_bridge.table.context import CommandContext

MAX_ODDS_JOBS = 32
MAX_SIMULATION_JOBS = 4
MAX_LOG_JOBS = 256
PROGRESS_INTERVAL_SECONDS = 0.25

ReplySender = Callable[[Struct], None]
log = structlog.get_logger()


class WorkerPool:
    """The server's workers. They are separate so that no long job delays an odds query."""

    def __init__(self) -> None:
        self.odds = Worker(MAX_ODDS_JOBS)
        self.lab = Worker(MAX_SIMULATION_JOBS)
        self.logs = Worker(MAX_LOG_JOBS)

    async def close(self) -> None:
        await asyncio.gather(self.odds.close(), self.lab.close(), self.logs.close())


class JobManager:
    def __init__(self, workers: WorkerPool) -> None:
        self._workers = workers
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def submit_query(self, context: CommandContext, query: c.AnalysisQuery, send_reply: ReplySender) -> None:
        """Start or cancel a job, and return immediately. Replies are passed to `send_reply`."""
        if isinstance(query, c.Cancel):
            if task := self._tasks.pop(query.query, None):
                task.cancel()
                send_reply(frames.Error("cancelled", localizer.format_message("odds.cancelled"), query.query))
            send_reply(frames.Ok(query.id))
            return
        if query.id in self._tasks:
            raise ProtocolError("id-reused", "A query with this id is still under way.", "id")
        try:
            if isinstance(query, c.GetOdds):
                job = jobs.build_odds_job(context, query)
            else:
                job = jobs.build_simulation_job(context, query)
        except RulesError as error:
            code: ErrorCode = "too-large" if isinstance(error, TooLargeError) else "invalid"
            raise ProtocolError(code, str(error), error.field) from error
        self._tasks[query.id] = asyncio.create_task(self._run_query(query, job, send_reply))

    def cancel_jobs(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def _run_query(self, query: c.GetOdds | c.Simulate, job: Job, send_reply: ReplySender) -> None:
        reply: Struct
        try:
            if isinstance(query, c.GetOdds):
                reply = frames.OddsTable(query.id, await self._workers.odds.run_job(job))
            else:
                reply = await self._run_simulation(query, job, send_reply)
        except ProtocolError as error:
            reply = frames.Error(error.code, str(error), query.id, error.field)
        except Exception:
            log.exception("a worker process failed")
            reply = frames.Error("internal", "The server failed on this message. See its log.", query.id)
        del self._tasks[query.id]
        send_reply(reply)

    async def _run_simulation(self, query: c.Simulate, job: Job, send_reply: ReplySender) -> frames.LabReport:
        progress = frames.Progress(query.id, 0, query.duels * len(query.variants))

        def update_progress(done: int, total: int) -> None:
            nonlocal progress
            progress = frames.Progress(query.id, done, total)

        async def send_progress() -> None:
            """Send progress even while the job is queued, or the client's request times out."""
            while True:
                send_reply(progress)
                await asyncio.sleep(PROGRESS_INTERVAL_SECONDS)

        progress_task = asyncio.create_task(send_progress())
        try:
            return frames.LabReport(
                query.id, query.seed, tuple(await self._workers.lab.run_job(job, update_progress))
            )
        finally:
            progress_task.cancel()

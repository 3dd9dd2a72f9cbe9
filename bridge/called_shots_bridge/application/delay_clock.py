"""The clock on which the stream delay runs. It is monotonic, so a step of the wall clock does not move it."""

from collections.abc import Callable
from typing import Protocol

from called_shots_bridge.table.state import TableState

DelayClock = Callable[[], float]


class SystemClocks(Protocol):
    """The functions of the `time` module that a delay clock reads."""

    def time(self) -> float: ...

    def monotonic(self) -> float: ...


def resume_delay_clock(state: TableState, clocks: SystemClocks) -> DelayClock:
    """Return a clock that continues the one under which the pending publications of `state` were queued.

    The monotonic clock counts from boot, so it spans a restart of the server. It is lower after a reboot,
    and only then is the downtime taken from the wall clock.
    """
    offset, queue = 0.0, state.pending_publications.list_active()
    if queue:
        last = max(queue, key=lambda pending: pending.queue_time)
        if last.clock is None or clocks.monotonic() < last.clock:
            offset = last.queue_time + max(0, clocks.time() - last.at) - clocks.monotonic()
    return lambda: clocks.monotonic() + offset

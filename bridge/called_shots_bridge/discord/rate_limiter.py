"""Delays requests according to the rate limits that Discord reports."""

import asyncio
from time import monotonic

MAX_REQUESTS_PER_SECOND = 50
"""The limit for one IP address, which is the only one that no response header reports."""


class RateLimiter:
    """Shared by all tables. Posts and edits share one delay, which is safe for any bucketing by Discord."""

    def __init__(self) -> None:
        self._global_deadline = 0.0
        self._webhook_deadlines: dict[str, float] = {}

    async def acquire_slot(self, webhook_id: str) -> None:
        """Wait until a request to `webhook_id` is allowed, and count it against the global limit."""
        # Check again after each sleep, because another table's response may have extended the delay.
        while (delay := self._get_remaining_delay(webhook_id)) > 0:  # noqa: ASYNC110
            await asyncio.sleep(delay)
        self.delay_all(1 / MAX_REQUESTS_PER_SECOND)

    def delay_webhook(self, webhook_id: str, seconds: float) -> None:
        self._webhook_deadlines[webhook_id] = max(
            self._webhook_deadlines.get(webhook_id, 0), monotonic() + seconds
        )

    def delay_all(self, seconds: float) -> None:
        self._global_deadline = max(self._global_deadline, monotonic() + seconds)

    def _get_remaining_delay(self, webhook_id: str) -> float:
        return max(self._global_deadline, self._webhook_deadlines.get(webhook_id, 0)) - monotonic()

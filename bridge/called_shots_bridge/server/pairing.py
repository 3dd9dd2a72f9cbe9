"""Exchanges pairing codes for tokens, with a rate limit on wrong codes."""

import time
from collections import deque

from called_shots_bridge.protocol.commands import Pair
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.frames import Paired
from called_shots_bridge.runtime.table_registry import TableRegistry
from called_shots_bridge.storage.data_store import DataStore

RATE_LIMIT_WINDOW_SECONDS = 60
MAX_WRONG_CODES = 10
"""For each Origin. It is below the total, so that one unrelated page cannot lock out Foundry."""
MAX_WRONG_CODES_TOTAL = 100


class PairingService:
    def __init__(self, store: DataStore, tables: TableRegistry) -> None:
        self._store = store
        self._tables = tables
        self._attempts: deque[tuple[float, str | None]] = deque()
        """The time and Origin of each recent attempt that failed or is in progress, oldest first."""
        self.has_refused_world = False
        """Whether the latest code from a Foundry world was refused."""

    async def pair_device(self, request: Pair, origin: str | None) -> Paired:
        """Redeem `request.code` for a token that is bound to `origin`. Raises `ProtocolError`."""
        # The attempt counts as wrong until it succeeds, so that concurrent attempts cannot exceed the limit.
        attempt = self._record_attempt(origin)
        try:
            token, device = await self._store.run_auth_write(
                lambda auth: auth.redeem_code(
                    request.code, request.world, request.device, origin, request.token
                )
            )
        except ProtocolError:
            self.has_refused_world |= request.world is not None
            raise
        self.has_refused_world &= request.world is None
        if attempt in self._attempts:
            self._attempts.remove(attempt)
        if request.language:
            self._tables.load_table(device.table).set_initial_language(request.language, device)
        return Paired(token, device.role, device.table, device.is_host)

    def _record_attempt(self, origin: str | None) -> tuple[float, str | None]:
        """Record and return an attempt from `origin`, or raise `ProtocolError` if a limit is reached."""
        now, attempts = time.monotonic(), self._attempts
        while attempts and attempts[0][0] < now - RATE_LIMIT_WINDOW_SECONDS:
            attempts.popleft()
        origin_count = sum(attempt_origin == origin for _, attempt_origin in attempts)
        if len(attempts) >= MAX_WRONG_CODES_TOTAL or origin_count >= MAX_WRONG_CODES:
            raise ProtocolError("too-many-attempts", "Too many wrong codes. Try again in a minute.", "code")
        attempts.append((now, origin))
        return now, origin

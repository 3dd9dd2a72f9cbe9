"""Polls the house-rule files, and notifies the loaded tables when one changes."""

import asyncio

import structlog

from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.runtime.table_registry import TableRegistry

POLL_INTERVAL_SECONDS = 2

log = structlog.get_logger()


class RulebookWatcher:
    def __init__(self, rulebooks: RulebookRegistry, tables: TableRegistry) -> None:
        self._rulebooks = rulebooks
        self._tables = tables
        self._timer: asyncio.TimerHandle | None = None

    def start_polling(self) -> None:
        """Reload the house rules now, and then every `POLL_INTERVAL_SECONDS`."""
        self._timer = asyncio.get_running_loop().call_later(POLL_INTERVAL_SECONDS, self.start_polling)
        self.reload_house_rules()

    def stop_polling(self) -> None:
        if self._timer:
            self._timer.cancel()

    def reload_house_rules(self) -> None:
        """Reload the files if any has changed since the last call."""
        if self._rulebooks.reload_if_changed():
            for problem in self._rulebooks.validation_errors:
                log.warning("a house rule is refused", problem=problem)
            for host in self._tables.list_loaded_tables():
                host.notify_rules_changed()

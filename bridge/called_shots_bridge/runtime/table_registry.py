"""The loaded tables. A table is loaded on first use, and unloaded when it is idle."""

import asyncio
from random import Random

from called_shots_bridge.application.command_processor import CommandProcessor
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.runtime.table_host import TableHost
from called_shots_bridge.storage.data_store import DataStore
from called_shots_bridge.storage.journal import Journal


class TableRegistry:
    def __init__(self, store: DataStore, rulebooks: RulebookRegistry, random: Random) -> None:
        self._store = store
        self._rulebooks = rulebooks
        self._random = random
        self._hosts: dict[str, TableHost] = {}
        self._publication_events: dict[str, asyncio.Event] = {}

    def load_table(self, table_id: str) -> TableHost:
        """Return the host of `table_id`, loading the table from its journal if necessary."""
        if table_id not in self._hosts:
            processor = CommandProcessor(self.open_journal(table_id), self._rulebooks, self._random)
            info = self._store.auth.get_table(table_id)
            self._hosts[table_id] = TableHost(
                info, processor, self._store.writer, self._unload_table, self._notify_publication
            )
        return self._hosts[table_id]

    def get_loaded_table(self, table_id: str) -> TableHost | None:
        return self._hosts.get(table_id)

    def list_loaded_tables(self) -> list[TableHost]:
        return list(self._hosts.values())

    def open_journal(self, table_id: str) -> Journal:
        """Return a reader of the table's journal, without loading the table."""
        return self._store.open_journal(table_id)

    def get_language(self, table_id: str) -> str:
        host = self.load_table(table_id)
        host.unload_if_idle()
        return host.settings.language

    def start_timers(self, table_id: str) -> None:
        """Load the table if it has pending timers, such as for lines left unpublished by a restart."""
        self.load_table(table_id).unload_if_idle()

    def cancel_timers(self) -> None:
        for host in self._hosts.values():
            host.cancel_timers()

    async def wait_for_publication(self, table_id: str) -> None:
        """Wait until the table next publishes public lines or a stage."""
        await self._publication_events.setdefault(table_id, asyncio.Event()).wait()

    def _notify_publication(self, table_id: str) -> None:
        if event := self._publication_events.pop(table_id, None):
            event.set()

    def _unload_table(self, host: TableHost) -> None:
        if self._hosts.get(host.info.id) is host:
            del self._hosts[host.info.id]

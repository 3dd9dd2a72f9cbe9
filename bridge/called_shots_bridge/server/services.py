"""Creates and closes the objects that all sessions and routes share."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random

from called_shots_bridge.analysis.job_manager import WorkerPool
from called_shots_bridge.discord.service import DiscordService
from called_shots_bridge.migration.upgrade import upgrade_data_directory
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.runtime.backup_scheduler import BackupScheduler
from called_shots_bridge.runtime.connection_registry import ConnectionRegistry
from called_shots_bridge.runtime.rulebook_watcher import RulebookWatcher
from called_shots_bridge.runtime.table_registry import TableRegistry
from called_shots_bridge.server.pairing import PairingService
from called_shots_bridge.server.rehearsal import RehearsalRunner
from called_shots_bridge.storage.data_store import DataStore


@dataclass(frozen=True)
class Services:
    store: DataStore
    tables: TableRegistry
    connections: ConnectionRegistry
    pairing: PairingService
    rulebook_watcher: RulebookWatcher
    workers: WorkerPool
    discord: DiscordService
    backups: BackupScheduler
    rehearsals: RehearsalRunner


@asynccontextmanager
async def open_services(data_directory: Path, random: Random, discord_origin: str) -> AsyncIterator[Services]:
    """Start the services on `data_directory`, and close them in reverse order on exit."""
    upgrade_data_directory(data_directory)
    async with AsyncExitStack() as stack:
        store = DataStore(data_directory)
        stack.push_async_callback(store.close)
        workers = WorkerPool()
        stack.push_async_callback(workers.close)
        rulebooks = RulebookRegistry(data_directory, store.rulebook_versions)
        tables = TableRegistry(store, rulebooks, random)
        stack.callback(tables.cancel_timers)
        watcher = RulebookWatcher(rulebooks, tables)
        stack.callback(watcher.stop_polling)
        watcher.start_polling()
        discord = DiscordService(store, tables, discord_origin)
        stack.push_async_callback(discord.close)
        await discord.start_publishers()
        backups = BackupScheduler(data_directory)
        stack.push_async_callback(backups.close)
        rehearsals = RehearsalRunner(tables)
        stack.callback(rehearsals.stop_rehearsal)
        yield Services(
            store,
            tables,
            ConnectionRegistry(),
            PairingService(store, tables),
            watcher,
            workers,
            discord,
            backups,
            rehearsals,
        )

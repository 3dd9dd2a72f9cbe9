"""Answers the requests that set up a table or manage the server."""

import asyncio

from called_shots_bridge.errors import UserError
from called_shots_bridge.foundry import data_directory as foundry_data
from called_shots_bridge.foundry import package
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import management as m
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.runtime.table_host import Subscriber, TableHost
from called_shots_bridge.server.device_queries import normalize_name
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.auth import CODE_LIFETIME_SECONDS, PRACTICE_TITLE, AuthStore
from called_shots_bridge.storage.backup_directory import MAX_AUTOMATIC_BACKUPS

MAX_CODES_PER_TABLE = 100


async def answer_management_query(
    services: Services, host: TableHost, subscriber: Subscriber, query: c.ManagementQuery
) -> m.ManagementReply:
    store = services.store
    match query:
        case c.GetSetup():
            return _build_setup(services, host, subscriber, query)
        case c.GetPairingCode():
            return await _create_pairing_code(services, host, subscriber, query)
        case c.GetTables():
            tables = tuple(
                m.TableView(table.id, table.title, table.is_practice, table.world is not None)
                for table in store.auth.list_tables()
            )
            return m.Tables(query.id, tables, store.auth.find_table(None).id)
        case c.CreateTable():
            title = _check_title(store.auth, query.title)
            table = await store.run_auth_write(lambda auth: auth.add_table(title))
            return m.TableChosen(query.id, table.id)
        case c.RenameTable():
            await _rename_table(services, query)
            return m.TableChosen(query.id, query.table)
        case c.OpenPractice():
            table = await store.run_auth_write(AuthStore.ensure_practice_table)
            if query.rehearse:
                await services.rehearsals.start_rehearsal(table.id, host.settings)
            return m.TableChosen(query.id, table.id)
        case c.GetInstallation():
            return await asyncio.to_thread(_inspect_installation, query.id)
        case c.InstallModule():
            return await asyncio.to_thread(_install_module, query.id, store.auth.get_server_address() or "")
        case c.GetBackups():
            directory = services.backups.directory
            backups = tuple(await asyncio.to_thread(directory.list_backups))
            return m.Backups(
                query.id, backups, str(directory.path), MAX_AUTOMATIC_BACKUPS, services.backups.problem
            )


def _build_setup(services: Services, host: TableHost, subscriber: Subscriber, query: c.GetSetup) -> m.Setup:
    auth, journal = services.store.auth, host.processor.journal
    table, practice_table = auth.get_table(host.info.id), auth.find_practice_table()
    has_shots = journal.has_client_entry("shot")
    statuses = {
        package.compare_version(other.module_version)
        for other in host.subscribers
        if other.device.role == "foundry"
    }
    return m.Setup(
        query.id,
        is_practice=table.is_practice,
        has_world=table.world is not None,
        is_paired=any(device.role == "foundry" for device in auth.list_devices(table.id)),
        has_failed_pairing=subscriber.device.is_host and services.pairing.has_refused_world,
        module_status=max(statuses, key=("current", "newer", "older").index, default=None),
        has_chosen_rules=(has_shots and not table.is_practice) or journal.has_client_entry("configure"),
        has_shots=has_shots,
        has_rehearsed=has_shots
        or bool(practice_table and services.store.open_journal(practice_table.id).has_client_entry("shot")),
        has_overlay=auth.has_obs_device(table.id),
    )


async def _create_pairing_code(
    services: Services, host: TableHost, subscriber: Subscriber, query: c.GetPairingCode
) -> m.PairingCode:
    table = services.store.auth.get_table(host.info.id)
    holds_practice = table.is_practice or (
        table.world is None and any(map(host.processor.journal.has_client_entry, ("seen", "shot")))
    )
    table_id = None if query.for_foundry and holds_practice and subscriber.device.is_host else table.id

    def create_code(auth: AuthStore) -> str:
        auth.discard_old_codes(table_id, MAX_CODES_PER_TABLE - 1)
        return auth.create_code(table_id)

    return m.PairingCode(query.id, await services.store.run_auth_write(create_code), CODE_LIFETIME_SECONDS)


def _check_title(auth: AuthStore, text: str, table_id: str | None = None) -> str:
    """Return `text` as a title. Raises `ProtocolError` if a table other than `table_id` has that title."""
    title = normalize_name(text, "title")
    used_titles = [PRACTICE_TITLE, *(table.title for table in auth.list_tables() if table.id != table_id)]
    if title.casefold() in map(str.casefold, used_titles):
        raise ProtocolError(
            "conflict", localizer.format_message("management.title-used", title=title), "title"
        )
    return title


async def _rename_table(services: Services, query: c.RenameTable) -> None:
    auth = services.store.auth
    if not auth.has_table(query.table) or auth.get_table(query.table).is_practice:
        raise ProtocolError("not-found", localizer.format_message("management.no-table"), "table")
    title = _check_title(auth, query.title, query.table)
    await services.store.run_auth_write(lambda auth: auth.rename_table(query.table, title))
    if host := services.tables.get_loaded_table(query.table):
        host.set_title(title)


def _inspect_installation(query_id: str) -> m.Installation:
    try:
        directory = foundry_data.find_data_directory()
    except (UserError, OSError) as error:
        return m.Installation(query_id, problem=str(error))
    if directory is None:
        return m.Installation(query_id)
    version = foundry_data.get_installed_version(directory)
    return m.Installation(query_id, str(directory), package.compare_version(version) if version else None)


def _install_module(query_id: str, address: str) -> m.Installation:
    try:
        directory = foundry_data.find_data_directory()
        if directory is None:
            raise ProtocolError("not-found", localizer.format_message("management.no-foundry"))
        foundry_data.install_package(directory, address)
    except (UserError, OSError) as error:
        message = localizer.format_message("management.install-failed", cause=error)
        raise ProtocolError("refused", message) from error
    return _inspect_installation(query_id)

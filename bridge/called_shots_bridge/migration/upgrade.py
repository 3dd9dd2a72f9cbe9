"""The entry points that upgrade a database: in place, within a restore, or as a temporary copy."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import structlog
from msgspec import DecodeError

from called_shots_bridge.errors import UserError
from called_shots_bridge.migration import format_2, format_3, rulebook_ids
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.backups import create_backup, replace_backup
from called_shots_bridge.storage.database import (
    FILE_NAME,
    FORMAT,
    connect,
    describe_error,
    get_format,
    lock_data_directory,
)

log = structlog.get_logger()


def upgrade_data_directory(data_directory: Path) -> None:
    """Back up and migrate the database in `data_directory`, if it has an older format.

    Raises `UserError`, with the database unchanged, if that fails or if another server uses the directory.
    """
    if not (data_directory / FILE_NAME).exists():
        return
    with closing(connect(data_directory)) as database:
        if get_format(database) == FORMAT:
            return
        with closing(lock_data_directory(data_directory)):
            if get_format(database) == FORMAT:  # another process migrated it before the lock was acquired
                return
            backup_file = data_directory / f"before-format-{FORMAT}.db"
            log.info("upgrading the data", backup=str(backup_file))
            replace_backup(data_directory, backup_file)
            _migrate_in_transaction(database)
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def open_current_format(data_directory: Path) -> Iterator[sqlite3.Connection]:
    """Yield the database for reading or, if it has an older format, a migrated temporary copy of it."""
    with closing(connect(data_directory)) as database:
        if get_format(database) == FORMAT:
            yield database
            return
    with TemporaryDirectory() as directory:
        create_backup(data_directory, Path(directory) / FILE_NAME)
        with closing(connect(Path(directory))) as copy:
            _migrate_in_transaction(copy)
            yield copy


def migrate_database(database: sqlite3.Connection) -> None:
    """Migrate `database` to `FORMAT` within the caller's transaction. Raises `UserError`."""
    stored_format = get_format(database)
    if stored_format < 3:  # first, because the journal reads and writes only compressed rows
        format_3.migrate_storage(database)
    if stored_format < 2:
        _add_timelines(database)
    if stored_format < 3:
        rulebook_ids.rename_house_rules(database)
    database.execute(f"PRAGMA user_version = {FORMAT}")


def _add_timelines(database: sqlite3.Connection) -> None:
    for table in AuthStore(database).list_tables():
        try:
            format_2.migrate_table(database, table.id)
        except DecodeError as error:
            raise UserError(
                f"Cannot upgrade the table {table.title!r}, which has a damaged record: {error}. "
                "Nothing has been changed."
            ) from error


def _migrate_in_transaction(database: sqlite3.Connection) -> None:
    try:
        with database:
            database.execute("BEGIN IMMEDIATE")
            migrate_database(database)
    except sqlite3.Error as error:
        raise UserError(
            f"Cannot upgrade the data: {describe_error(error)} Nothing has been changed."
        ) from error

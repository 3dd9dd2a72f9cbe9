"""Copies the database to a backup file, and replaces the database with a backup file."""

import secrets
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from called_shots_bridge.errors import UserError
from called_shots_bridge.storage import webhooks
from called_shots_bridge.storage.auth import ALL_TABLES
from called_shots_bridge.storage.database import FILE_NAME, check_integrity, connect, lock_data_directory


def create_backup(data_directory: Path, backup_file: Path) -> None:
    """Write a consistent copy of the database to `backup_file`. The server may be running."""
    if backup_file.exists():
        raise UserError(f"{backup_file} exists already. Give another name.")
    with closing(connect(data_directory)) as database:
        backup_file.touch(0o600)  # It contains the GM log.
        try:
            database.execute("VACUUM INTO ?", (str(backup_file),))
        except sqlite3.Error as error:
            backup_file.unlink()
            raise UserError(f"Cannot write {backup_file}: {error}") from error


def replace_backup(data_directory: Path, backup_file: Path) -> None:
    """Write `backup_file` atomically, so that a kill never leaves a partial file under its name."""
    partial_file = backup_file.with_suffix(".partial")
    for path in (partial_file, partial_file.with_suffix(".partial-journal")):
        path.unlink(missing_ok=True)
    create_backup(data_directory, partial_file)
    partial_file.replace(backup_file)


def verify_backup(backup_file: Path) -> None:
    """Raise `UserError` unless `backup_file` is an undamaged Called Shots database."""
    with _open_backup(backup_file) as backup:
        check_integrity(backup, str(backup_file))


def restore_backup(
    backup_file: Path, data_directory: Path, reset_tables: Callable[[sqlite3.Connection], dict[str, int]]
) -> Path | None:
    """Replace the database with `backup_file`, and return the directory that holds the old one, if any.

    `reset_tables` runs on the copy before it is moved into place, and returns the number of each table's
    last public line. On failure, the database is unchanged.
    """
    data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(lock_data_directory(data_directory)), TemporaryDirectory(dir=data_directory) as temporary:
        staging_directory = Path(temporary)
        with _open_backup(backup_file) as backup:
            backup.execute("VACUUM INTO ?", (str(staging_directory / FILE_NAME),))
        with closing(connect(staging_directory, check=True, name=str(backup_file))) as database, database:
            database.execute("BEGIN")
            _copy_current_devices(data_directory, database)
            last_line_numbers = reset_tables(database)
        with ExitStack() as on_failure:
            archive_directory = _archive_database(data_directory, on_failure)
            _move_file(staging_directory / FILE_NAME, data_directory, on_failure)
            webhooks.reset_positions(data_directory, last_line_numbers)
            on_failure.pop_all()
    return archive_directory


@contextmanager
def _open_backup(backup_file: Path) -> Iterator[sqlite3.Connection]:
    """Open `backup_file` read-only. A database error, also within the context, becomes a `UserError`."""
    try:
        with closing(sqlite3.connect(f"{backup_file.resolve().as_uri()}?mode=ro", uri=True)) as backup:
            backup.execute("SELECT 1 FROM tables, entries LIMIT 1")
            yield backup
    except sqlite3.Error as error:
        raise UserError(f"{backup_file} is not a whole Called Shots backup: {error}") from error


def _copy_current_devices(data_directory: Path, restored: sqlite3.Connection) -> None:
    """Copy the current devices and `meta` into `restored`, so that pairings and revocations persist."""
    restored.execute("DELETE FROM codes")
    # The current database may be corrupt, in which case the backup's devices apply.
    with suppress(UserError, sqlite3.Error), closing(connect(data_directory)) as current:
        table_ids = current.execute("SELECT id FROM tables").fetchall()
        devices = current.execute("SELECT * FROM devices").fetchall()
        restored.executemany(
            "INSERT OR REPLACE INTO meta VALUES (?, ?)", current.execute("SELECT * FROM meta")
        )
        restored.executemany("DELETE FROM devices WHERE table_id = ?", [*table_ids, (ALL_TABLES,)])
        restored.executemany("INSERT OR REPLACE INTO devices VALUES (?, ?, ?, ?, ?, ?, ?)", devices)
        restored.execute(
            "DELETE FROM devices WHERE table_id NOT IN (SELECT id FROM tables UNION SELECT ?)", (ALL_TABLES,)
        )


def _archive_database(data_directory: Path, on_failure: ExitStack) -> Path | None:
    """Move the database files into a new subdirectory and return it, or return None if there are none."""
    paths = [
        path for suffix in ("", "-wal", "-shm") if (path := data_directory / (FILE_NAME + suffix)).exists()
    ]
    if not paths:
        return None
    archive_directory = data_directory / f"replaced-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    archive_directory.mkdir()
    on_failure.callback(archive_directory.rmdir)
    for path in paths:
        _move_file(path, archive_directory, on_failure)
    return archive_directory


def _move_file(path: Path, directory: Path, on_failure: ExitStack) -> None:
    """Move `path` into `directory`, and register the reverse move with `on_failure`."""
    on_failure.callback(path.rename(directory / path.name).rename, path)

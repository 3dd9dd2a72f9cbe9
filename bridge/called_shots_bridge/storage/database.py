"""The main SQLite database: its location, its schema, and how it is opened and locked."""

import sqlite3
from contextlib import ExitStack
from pathlib import Path

from platformdirs import user_data_path

from called_shots_bridge.errors import UserError

FORMAT = 3
FILE_NAME = "called-shots.db"

PORTRAITS_SCHEMA = """CREATE TABLE IF NOT EXISTS portraits (
    table_id TEXT NOT NULL, id TEXT NOT NULL, media_type TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (table_id, id)
)"""
SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tables (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, world TEXT UNIQUE, epoch TEXT NOT NULL,
    snapshot INTEGER NOT NULL DEFAULT 0  -- the last entry that `records` includes
);
CREATE TABLE IF NOT EXISTS codes (hash TEXT PRIMARY KEY, table_id TEXT, expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS devices (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, table_id TEXT NOT NULL, role TEXT NOT NULL,
    name TEXT NOT NULL, origin TEXT, paired REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS editions (id TEXT PRIMARY KEY, rules TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS entries (
    table_id TEXT NOT NULL, seq INTEGER NOT NULL, command TEXT NOT NULL, fingerprint BLOB NOT NULL,
    incident TEXT, at REAL NOT NULL, device TEXT NOT NULL, kind TEXT NOT NULL, changes BLOB NOT NULL,
    UNIQUE (table_id, seq), UNIQUE (table_id, command)
);
CREATE TABLE IF NOT EXISTS lines (
    table_id TEXT NOT NULL, audience TEXT NOT NULL, n INTEGER NOT NULL, at REAL NOT NULL, kind TEXT NOT NULL,
    incident TEXT, correction INTEGER NOT NULL, body BLOB NOT NULL, UNIQUE (table_id, audience, n)
);
CREATE INDEX IF NOT EXISTS corrections ON lines (table_id, audience, incident, n) WHERE correction;
CREATE TABLE IF NOT EXISTS records (
    table_id TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, live INTEGER NOT NULL, body BLOB NOT NULL,
    UNIQUE (table_id, kind, id)
);
CREATE INDEX IF NOT EXISTS live_records ON records (table_id, kind) WHERE live;
{PORTRAITS_SCHEMA};
PRAGMA user_version = {FORMAT};
COMMIT;
"""

_CORRUPTION_ERROR_NAMES = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_LIKELY_CAUSES = {
    **dict.fromkeys(("SQLITE_FULL", "SQLITE_IOERR"), "The disk may be full."),
    **dict.fromkeys(("SQLITE_READONLY", "SQLITE_CANTOPEN"), "The folder must be one that you can write to."),
    **dict.fromkeys(
        _CORRUPTION_ERROR_NAMES,
        "The file is damaged: `called-shots restore` puts a backup in its place.",
    ),
}


class DirectoryLockedError(UserError):
    """Another process holds the data directory's lock."""


def get_data_directory(requested: Path | None) -> Path:
    """Return `requested`, or the platform's default data directory if it is None."""
    return requested or user_data_path("called-shots", appauthor=False)


def connect(
    data_directory: Path, *, create: bool = False, check: bool = False, name: str = ""
) -> sqlite3.Connection:
    """Open the database in autocommit mode, with every commit synced to disk. Raises `UserError`.

    `create` creates a missing database, `check` scans the whole file for corruption, and `name` replaces
    the file's path in error messages. An older format is not migrated here (see `migration/upgrade.py`).
    """
    path = data_directory / FILE_NAME
    name = name or str(path)
    if not create and not path.exists():
        raise UserError(f"There is no Called Shots data in {data_directory}. Run `called-shots serve` first.")
    try:
        with ExitStack() as on_failure:
            data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            on_failure.callback(database.close)
            _check_format(database, name)
            if check:
                check_integrity(database, name)
            database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            if get_format(database) == 0:
                database.executescript(SCHEMA)
            on_failure.pop_all()
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"Cannot open {name}: {describe_error(error)}") from error
    return database


def check_integrity(database: sqlite3.Connection, name: str) -> None:
    """Scan the whole file. Raises `sqlite3.Error` if it is damaged, and `UserError` if it is too new."""
    _check_format(database, name)
    if (check_result := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(f"it is damaged ({check_result.splitlines()[-1]})")


def _check_format(database: sqlite3.Connection, name: str) -> None:
    if get_format(database) > FORMAT:
        raise UserError(f"{name} was written by a newer release of Called Shots. Upgrade to open it.")


def get_format(database: sqlite3.Connection) -> int:
    """Return the stored format, or 0 if `database` has no schema."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def describe_error(error: Exception) -> str:
    """Return the message of `error`, followed by its most likely cause if one is known."""
    return f"{error}. {_LIKELY_CAUSES.get(_get_primary_error_name(error), '')}".strip()


def is_corruption_error(error: BaseException) -> bool:
    return _get_primary_error_name(error) in _CORRUPTION_ERROR_NAMES


def _get_primary_error_name(error: BaseException) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


def lock_data_directory(data_directory: Path) -> sqlite3.Connection:
    """Lock out other servers until the returned connection closes or the process exits.

    SQLite's file locking is used because it works on every platform.
    """
    path = data_directory / "server.lock"
    lock_connection = sqlite3.connect(path, isolation_level=None, timeout=0)
    try:
        lock_connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock_connection.close()
        if _get_primary_error_name(error) != "SQLITE_BUSY":
            raise UserError(f"Cannot lock {path}: {error}. Delete that file, which holds no data.") from None
        raise DirectoryLockedError(
            f"Another server is using {data_directory}. Stop it, or pass a different --data."
        ) from error
    return lock_connection

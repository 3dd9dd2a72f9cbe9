"""Migrates a database to format 3, which compresses the JSON in its rows and stores portraits."""

import sqlite3

from called_shots_bridge.storage.compression import compress_row
from called_shots_bridge.storage.database import PORTRAITS_SCHEMA


def migrate_storage(database: sqlite3.Connection) -> None:
    database.execute(PORTRAITS_SCHEMA)
    database.create_function("compress_row", 1, compress_row)
    for table, column in (("entries", "changes"), ("lines", "body"), ("records", "body")):
        database.execute(f"UPDATE {table} SET {column} = compress_row(CAST({column} AS BLOB))")

"""Resets the tables of a database that is being restored from a backup."""

import secrets
import sqlite3
import time
from random import Random

from called_shots_bridge.application.command_processor import CommandProcessor
from called_shots_bridge.application.delay_clock import resume_delay_clock
from called_shots_bridge.migration.upgrade import migrate_database
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage import journal
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore


def reset_restored_tables(database: sqlite3.Connection) -> dict[str, int]:
    """Discard each table's pending work, and return its last public line number from before the reset.

    An older format is migrated first. Each table also gets a new epoch, which tells clients that later line
    numbers will be reused.
    """
    migrate_database(database)
    if not AuthStore(database).list_tables():
        AuthStore(database).ensure_practice_table()  # a host token needs a table to open
    last_line_numbers = {}
    rulebooks = RulebookRegistry(None, RulebookVersionStore(database))
    for info in AuthStore(database).list_tables():
        database.execute("UPDATE tables SET epoch = ? WHERE id = ?", (secrets.token_hex(8), info.id))
        processor = CommandProcessor(journal.Journal(database, info.id), rulebooks, Random())
        processor.delay_clock = resume_delay_clock(processor.state, time)
        last_line_numbers[info.id] = processor.last_line_numbers["public"]
        journal.write_commit(database, info.id, processor.handle_restore(time.time()).commit)
    return last_line_numbers

"""Renames the house rules of release 0.1 whose ids built-in rulebooks have since taken."""

import sqlite3

from msgspec import json
from msgspec.structs import replace

from called_shots.house_rules.loading import RENAMED_IDS
from called_shots_bridge.rulebooks.house_files import ExtendsChain
from called_shots_bridge.storage import journal
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore
from called_shots_bridge.table.state import SINGLETON_ID, TableState


def rename_house_rules(database: sqlite3.Connection) -> None:
    """Apply `RENAMED_IDS` to the stored versions and to each table. Old incidents keep their versions."""
    store = RulebookVersionStore(database)
    for old_id, new_id in RENAMED_IDS.items():
        if version := store.get_latest_versions().get(old_id):
            *parents, file = json.decode(store.read_body(version), type=ExtendsChain)
            database.execute("UPDATE editions SET rules = ? WHERE rules = ?", (new_id, old_id))
            store.add_version(f"{version}-renamed", new_id, json.encode([*parents, replace(file, id=new_id)]))
            for table in AuthStore(database).list_tables():
                _update_table(database, table.id, old_id, new_id)


def _update_table(database: sqlite3.Connection, table_id: str, old_id: str, new_id: str) -> None:
    state = TableState(journal.Journal(database, table_id))
    settings, saved_options = state.table_record.settings, state.table_record.saved_options
    state.table_records.update_fields(
        SINGLETON_ID,
        settings=replace(settings, rules=new_id) if settings.rules == old_id else settings,
        saved_options={new_id if key == old_id else key: value for key, value in saved_options.items()},
    )
    for store in state.stores:
        store.commit()
        journal.write_snapshot(database, table_id, state.seq, store.take_snapshot())

"""Renaming a record's attribute must not change the journal, as long as its encoded name stays."""

import json
import sqlite3

import pytest
from msgspec import field

from called_shots_bridge.storage.database import SCHEMA
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.table.records import Record
from called_shots_bridge.table.state import RecordStore


class OriginalRecord(Record, frozen=True):
    total: int = 0


class RenamedRecord(Record, frozen=True):
    hit_count: int = field(default=0, name="total")


@pytest.mark.parametrize(
    ("write_type", "write_attribute"), [(OriginalRecord, "total"), (RenamedRecord, "hit_count")]
)
@pytest.mark.parametrize("read_type", [OriginalRecord, RenamedRecord])
def test_entries_replay_across_an_attribute_rename(write_type, write_attribute, read_type):
    database = sqlite3.connect(":memory:")
    database.executescript(SCHEMA)
    journal = Journal(database, "table")
    write_store = RecordStore("counter", write_type, journal)
    write_store.apply_change("a", {"id": "a"})
    write_store.update_fields("a", **{write_attribute: 7})
    ((_, record_id, values),) = json.loads(json.dumps(write_store.collect_changes()))
    assert values == {"total": 7}

    read_store = RecordStore("counter", read_type, journal)
    read_store.apply_change("a", {"id": "a"})
    read_store.apply_change(record_id, values)
    assert read_store["a"] == read_type("a", 7)

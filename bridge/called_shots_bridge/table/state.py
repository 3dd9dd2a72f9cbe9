"""A table's state: stores of immutable records, with change tracking and journal replay."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from msgspec import convert, json, to_builtins
from msgspec.structs import astuple, replace

from called_shots_bridge.storage.journal import Journal, StoredRecord
from called_shots_bridge.table.records import (
    ActionRun,
    ActorSettings,
    AttackGroup,
    Combat,
    CreatureRecord,
    HistoryPage,
    HpLine,
    Incident,
    PendingPublication,
    PublishedPortrait,
    Record,
    SharedWound,
    StreamState,
    TableRecord,
    Timeline,
    TimelinePage,
)
from called_shots_bridge.table.shared_wounds import extract_wounds, inline_wounds
from called_shots_bridge.table.tuple_patches import apply_splices, diff_tuples

R = TypeVar("R", bound=Record)

SINGLETON_ID = "table"
"""The id of a record type that has one instance per table."""

Change = tuple[str, str, Any]
"""A record's kind, its id, and its changed fields."""

_PATCH_SUFFIX = "[]"
"""Follows the name of a changed tuple field whose value is a list of splices."""

_encode = json.Encoder().encode
_CHANGES_DECODER = json.Decoder(list[tuple[str, str, dict[str, Any]]])


class RecordStore(dict[str, R]):
    """The records of one kind, loaded from disk on demand.

    Modify them only through `put`, `add` and `update_fields`, which save each record's value from before the
    current command in `originals`.
    """

    def __init__(self, kind: str, record_type: type[R], journal: Journal) -> None:
        self.kind = kind
        self._type = record_type
        self._journal = journal
        self._decoder = json.Decoder(record_type)
        self._checks = tuple(record_type.round_trip_checks.items())
        self._active = {
            record.id: record for record in map(self._decode_record, journal.read_active_records(kind))
        }
        super().__init__(self._active)
        self._unsaved_ids: set[str] = set()
        self.originals: dict[str, R | None] = {}
        self.get_active = self._active.get

    def __missing__(self, record_id: str) -> R:
        if (record := self.get(record_id)) is None:
            raise KeyError(record_id)
        return record

    def get(self, record_id: str) -> R | None:  # type: ignore[override]
        if record_id not in self:
            if (body := self._journal.read_record(self.kind, record_id)) is None:
                return None
            self[record_id] = self._decode_record(body)
        return self[record_id]

    def list_active(self) -> list[R]:
        return list(self._active.values())

    def put(self, record: R) -> R:
        if record.id not in self.originals:
            self.originals[record.id] = self.get(record.id)
        return self._store_record(record)

    def add(self, record: R) -> R:
        """Like `put`, without the disk lookup. `record.id` must be new."""
        self.originals.setdefault(record.id, None)
        return self._store_record(record)

    def update_fields(self, record_id: str, **values: Any) -> R:
        old = self[record_id]
        self.originals.setdefault(record_id, old)
        return self._store_record(replace(old, **values))

    def get_modified(self) -> list[R]:
        return list(map(self.__getitem__, self.originals))

    def collect_changes(self) -> list[Change]:
        """Return the current command's changes.

        Raises `ValidationError` for a record that could not be decoded again, such as one that exceeds a
        bound.
        """
        changes: list[Change] = []
        for record_id, old in self.originals.items():
            new = self[record_id]
            if old is new:
                continue
            for field, check in self._checks:
                value = getattr(new, field)
                if value and value is not getattr(old, field, None):
                    check(value)
            if changed_fields := self._build_change(old, new):
                changes.append((self.kind, record_id, changed_fields))
        return changes

    def commit(self) -> None:
        self._unsaved_ids.update(self.originals)
        self.originals = {}

    def roll_back(self) -> None:
        for record_id, old in self.originals.items():
            if old:
                self._store_record(old)
            else:
                del self[record_id]
                self._active.pop(record_id, None)
        self.originals = {}

    def apply_change(self, record_id: str, values: dict[str, Any]) -> None:
        """Merge the journaled `values`, keyed by encoded field name, into a record."""
        old = self.get(record_id)
        stored = convert(_merge_fields(old, values) if old else values, self._type)
        self._store_record(self._from_stored_form(stored))
        self._unsaved_ids.add(record_id)

    def take_snapshot(self) -> list[StoredRecord]:
        """Return the records changed since the previous snapshot, and mark them as saved."""
        records = [self[record_id] for record_id in self._unsaved_ids]
        self._unsaved_ids = set()
        return [
            StoredRecord(self.kind, record.id, record.is_active, json.encode(self._to_stored_form(record)))
            for record in records
        ]

    def evict_inactive(self) -> None:
        """Drop inactive records from memory. Call it only when every snapshot taken is on disk."""
        for record_id in self.keys() - self._active.keys() - self._unsaved_ids:
            del self[record_id]

    def _build_change(self, old: R | None, new: R) -> R | dict[str, Any]:
        return _diff_fields(old, new) if old else self._to_stored_form(new)

    def _to_stored_form(self, record: R) -> R:
        return record

    def _from_stored_form(self, stored: R) -> R:
        return stored

    def _decode_record(self, body: bytes) -> R:
        return self._from_stored_form(self._decoder.decode(body))

    def _store_record(self, record: R) -> R:
        self[record.id] = record
        if record.is_active:
            self._active[record.id] = record
        else:
            self._active.pop(record.id, None)
        return record


class IncidentStore(RecordStore[Incident]):
    """Stores the wounds of each incident's participants in `shared_wounds`, once for all incidents."""

    def __init__(self, kind: str, shared_wounds: RecordStore[SharedWound], journal: Journal) -> None:
        self._shared_wounds = shared_wounds
        super().__init__(kind, Incident, journal)

    def take_snapshot(self) -> list[StoredRecord]:
        records = super().take_snapshot()
        self._shared_wounds.commit()  # a reloaded wound can encode differently, and so get a new id
        return records

    def _build_change(self, old: Incident | None, new: Incident) -> Incident | dict[str, Any]:
        if old and old.action is not new.action and old.action != new.action:
            new = self._to_stored_form(new)
            return _diff_fields(old, new) | {"action": new.action}
        return super()._build_change(old, new)

    def _to_stored_form(self, record: Incident) -> Incident:
        stored, shared_wounds = extract_wounds(record)
        for shared in shared_wounds:
            if self._shared_wounds.get(shared.id) is None:
                self._shared_wounds.add(shared)
        return stored

    def _from_stored_form(self, stored: Incident) -> Incident:
        return inline_wounds(stored, self._shared_wounds.__getitem__)


def _diff_fields(old: Record, new: Record) -> dict[str, Any]:
    changed_fields = {}
    pairs = zip(new.__struct_encode_fields__, astuple(old), astuple(new), strict=True)
    for name, old_value, new_value in pairs:
        if new_value is not old_value and new_value != old_value:
            if type(old_value) is type(new_value) is tuple and (splices := diff_tuples(old_value, new_value)):
                changed_fields[name + _PATCH_SUFFIX] = splices
            else:
                changed_fields[name] = new_value
    return changed_fields


def _merge_fields(old: Record, changed_fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of `old` as built-in types, updated with the result of `_diff_fields`."""
    fields: dict[str, Any] = to_builtins(old)
    for key, value in changed_fields.items():
        name = key.removesuffix(_PATCH_SUFFIX)
        if name == key:
            fields[name] = value
        else:
            old_value = astuple(old)[old.__struct_encode_fields__.index(name)]
            fields[name] = apply_splices(to_builtins(old_value), value)
    return fields


class TableState:
    """All records of a table: the last snapshot, plus the journal entries after it."""

    def __init__(self, journal: Journal) -> None:
        self.table_records = RecordStore("standing", TableRecord, journal)
        self.combats = RecordStore("combat", Combat, journal)
        self.creatures = RecordStore("creature", CreatureRecord, journal)
        self.attack_groups = RecordStore("card", AttackGroup, journal)
        self.shared_wounds = RecordStore("shared-wound", SharedWound, journal)
        self.incidents = IncidentStore("incident", self.shared_wounds, journal)
        self.actor_settings = RecordStore("quirks", ActorSettings, journal)
        self.histories = RecordStore("history", HistoryPage, journal)
        self.stream_states = RecordStore("broadcast", StreamState, journal)
        self.pending_publications = RecordStore("cue", PendingPublication, journal)
        self.timelines = RecordStore("timeline", Timeline, journal)
        self.timeline_pages = RecordStore("timeline-page", TimelinePage, journal)
        self.hp_lines = RecordStore("hp-line", HpLine, journal)
        self.action_runs = RecordStore("action-run", ActionRun, journal)
        self.published_portraits = RecordStore("published-portrait", PublishedPortrait, journal)
        self.stores: tuple[RecordStore[Any], ...] = (
            self.table_records,
            self.combats,
            self.creatures,
            self.attack_groups,
            self.incidents,
            self.shared_wounds,  # after `incidents`, which adds to it while it is stored
            self.actor_settings,
            self.histories,
            self.stream_states,
            self.pending_publications,
            self.timelines,
            self.timeline_pages,
            self.hp_lines,
            self.action_runs,
            self.published_portraits,
        )
        for singleton_store in (self.table_records, self.stream_states):
            if not singleton_store.list_active():
                singleton_store.apply_change(SINGLETON_ID, {"id": SINGLETON_ID})
        stores_by_kind = {store.kind: store for store in self.stores}
        self.seq = self.snapshot_seq = journal.get_snapshot_seq()
        for entry in journal.iter_entries(after=self.seq):
            self.seq = entry.seq
            for kind, record_id, values in _CHANGES_DECODER.decode(entry.changes):
                stores_by_kind[kind].apply_change(record_id, values)

    @property
    def table_record(self) -> TableRecord:
        return self.table_records[SINGLETON_ID]

    @property
    def stream_state(self) -> StreamState:
        return self.stream_states[SINGLETON_ID]

    def commit(self) -> bytes:
        """Commit the current command in memory, and return its changes in the journal's encoding."""
        modified_stores, changes = [store for store in self.stores if store.originals], []
        for store in modified_stores:
            changes += store.collect_changes()
        if self.shared_wounds.originals:  # first, because a replayed incident reads them
            changes[:0] = self.shared_wounds.collect_changes()
            modified_stores.append(self.shared_wounds)
        encoded = _encode(changes)
        for store in modified_stores:
            store.commit()
        self.seq += 1
        return encoded

    def roll_back(self) -> None:
        for store in self.stores:
            store.roll_back()

    @contextmanager
    def rollback_scope(self) -> Iterator[None]:
        """Roll back every change made inside the `with` block when it exits."""
        outer_originals = [store.originals for store in self.stores]
        for store in self.stores:
            store.originals = {}
        try:
            yield
        finally:
            for store, originals in zip(self.stores, outer_originals, strict=True):
                store.roll_back()
                store.originals = originals

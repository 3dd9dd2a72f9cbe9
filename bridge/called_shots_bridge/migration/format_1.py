"""Reads format 1: the fields that determined HP, its operation arithmetic, and its logged HP reports."""

import re
import sqlite3
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, field, json, structs
from msgspec.structs import replace

from called_shots import Held, Remedy
from called_shots.model.creature import MAX_EXHAUSTION
from called_shots_bridge.protocol.commands import Receipt
from called_shots_bridge.protocol.views import Operation
from called_shots_bridge.storage.compression import decompress_row
from called_shots_bridge.storage.journal import Journal, JournalEntry
from called_shots_bridge.table.hp_events import HpChange, HpState, apply_change

Fields = dict[str, Raw]
"""A record or its changed fields, by stored name, with the values still encoded."""

Change = tuple[str, str, Fields]
"""A record's kind, its id, and its changed fields."""

decode_changes = json.Decoder(list[Change]).decode
_decode_fields = json.Decoder(Fields).decode

_REMOVED_FIELDS = {"creature": ("tally", "operations"), "incident": ("tally", "took")}


class PartialRecord(Struct, gc=False):
    """Some of the fields of a stored type. Decoding ignores the others."""


class Stats(PartialRecord):
    hp: int = 0
    max_hp: int | None = None
    temp_hp: int = 0
    exhaustion: int = 0
    conditions: tuple[str, ...] = ()

    def get_hp_state(self) -> HpState:
        max_hp = self.hp if self.max_hp is None else self.max_hp
        return HpState(self.hp, self.temp_hp, max_hp, self.exhaustion, "dead" in self.conditions)


class Sheet(PartialRecord):
    stats: Stats = field(default_factory=Stats)
    player: bool = False
    hidden: bool = False
    last_operation: str | None = None


class QueuedOperation(PartialRecord):
    """An operation, and whether it first reverts what its incident has taken so far."""

    operation: Operation
    returns_hp: bool = False
    returns_exhaustion: bool = False
    equip: tuple[Held, ...] = ()
    is_manual: bool = field(default=False, name="by_hand")


class HpCounters(PartialRecord):
    healed: int = 0


class Creature(PartialRecord):
    sheet: Sheet = field(default_factory=Sheet)
    hosted: bool = False
    operations: tuple[QueuedOperation, ...] = ()
    combat: str | None = None
    hp_counters: HpCounters = field(default_factory=HpCounters, name="tally")
    is_deleted: bool = field(default=False, name="gone")


class Target(PartialRecord):
    id: str
    stats: Stats


class Action(PartialRecord):
    type: str
    target: Target
    remedy: Remedy | None = None


class Impact(PartialRecord):
    creature: str
    healed: int = 0
    damage: int = 0
    loss: int = 0
    exhaustion: int = 0


class Step(PartialRecord):
    rule: str
    values: dict[str, int | str] = {}


class Outcome(PartialRecord):
    impacts: tuple[Impact, ...]
    working: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        self.working = tuple(step for step in self.working if step.rule == "healing")  # to save memory


class Answers(PartialRecord):
    damage: PartialRecord | None = None


class Incident(PartialRecord):
    action: Action
    outcome: Outcome
    answers: Answers | None = None
    applies_hp: bool = True
    finished: bool = False
    applied_impacts: tuple[Impact, ...] = field(default=(), name="landed")
    receipts: dict[str, Receipt] = field(default_factory=dict, name="took")
    private: bool = False
    damage_message: str | None = None
    dealt_elsewhere: int = 0


_FIELD_DECODERS = {
    record_type: {
        info.encode_name: (info.name, json.Decoder(info.type).decode) for info in structs.fields(record_type)
    }
    for record_type in (Creature, Incident)
}


def decode_fields(record_type: type[Creature] | type[Incident], fields: Fields) -> dict[str, Any]:
    """Return those of `fields` that `record_type` declares, decoded, by attribute name."""
    decoders = _FIELD_DECODERS[record_type]
    return {
        attribute: decode(fields[name]) for name, (attribute, decode) in decoders.items() if name in fields
    }


def resolve_operations(
    creature_id: str, creature: Creature, incidents: dict[str, Incident]
) -> tuple[list[Operation], HpState]:
    """Return the creature's queued operations with explicit amounts, and its state after them."""
    state, resolved = creature.sheet.stats.get_hp_state(), []
    totals: dict[str, Receipt] = {}
    for queued in creature.operations:
        operation = replace(queued.operation, override=queued.returns_hp or queued.is_manual)
        total = totals.get(operation.incident) or incidents[operation.incident].receipts.get(creature_id)
        total = total or Receipt()
        if queued.returns_hp:
            operation = replace(operation, return_hp=-total.hp, return_temp=-total.temp)
        if queued.returns_exhaustion:
            operation = replace(operation, exhaustion=operation.exhaustion - total.exhaustion)
        if operation.id == creature.sheet.last_operation:
            receipt = Receipt(operation.return_hp + operation.heal - operation.damage - operation.loss)
        else:
            before, state = state, _apply_operation(state, operation)
            receipt = Receipt(
                state.hp - before.hp, state.temp - before.temp, state.exhaustion - before.exhaustion
            )
            operation = replace(operation, exhaustion=receipt.exhaustion)
        totals[operation.incident] = _add_receipt(total, receipt, queued)
        resolved.append(operation)
    return resolved, state


def _apply_operation(before: HpState, operation: Operation) -> HpState:
    reverted = replace(
        before,
        hp=before.hp + operation.return_hp,
        temp=max(0, before.temp + operation.return_temp),
        is_dead=False,
    )
    change = HpChange(
        healing=operation.heal,
        damage=operation.damage,
        loss=operation.loss,
        exhaustion=operation.exhaustion,
        max_exhaustion=MAX_EXHAUSTION,
    )
    after = apply_change(reverted, change)
    return replace(after, hp=min(after.hp, max(before.hp, before.max_hp)), is_dead=before.is_dead)


def _add_receipt(total: Receipt, receipt: Receipt, queued: QueuedOperation) -> Receipt:
    if queued.is_manual:
        return total
    operation = queued.operation
    hp, temp = total.hp + receipt.hp, total.temp + receipt.temp
    exhaustion = total.exhaustion + receipt.exhaustion
    if queued.returns_hp:
        hp = min(operation.heal, max(hp, -(operation.damage + operation.loss + temp)))
    if queued.returns_exhaustion:
        exhaustion = min(exhaustion, operation.exhaustion)
    return Receipt(hp, temp, exhaustion)


class HpReportLog:
    """The `damage` and `healing` log lines: the only record of a report's amount and of its privacy."""

    def __init__(self, database: sqlite3.Connection, table_id: str) -> None:
        self.changes: dict[float, int | None] = {}
        """The signed amount in the GM log, by timestamp. None if several lines share the timestamp."""
        self.published_times: set[float] = set()
        query = (
            "SELECT audience, at, kind, body FROM lines WHERE table_id = ? AND kind IN ('damage', 'healing')"
        )
        for audience, timestamp, kind, body in database.execute(query, (table_id,)):
            if audience == "public":
                self.published_times.add(timestamp)
            elif timestamp in self.changes:
                self.changes[timestamp] = None
            else:  # in every language of format 1, the amount is the last number in the text
                numbers = re.findall(r"[0-9]+", json.decode(decompress_row(body))["text"])
                sign = -1 if kind == "damage" else 1
                self.changes[timestamp] = sign * int(numbers[-1]) if numbers else None

    def is_withheld(self, timestamp: float) -> bool:
        """Return whether the report at `timestamp` is in the GM log only."""
        return timestamp in self.changes and timestamp not in self.published_times


class FightCounter:
    """Counts how many times a fight has begun or ended."""

    def __init__(self) -> None:
        self.count = 0
        self.incident_counts: dict[str, int] = {}
        """The value of `count` at each incident's creation, by incident id."""

    def add_changes(self, changes: list[Change]) -> None:
        for kind, _, fields in changes:
            self.count += kind == "combat" and ("id" in fields or "running" in fields)
        for kind, record_id, _ in changes:
            if kind == "incident":
                self.incident_counts.setdefault(record_id, self.count)


class CompatibleJournal(Journal):
    """Reads format 1 records and entries without the fields that the current record types reject."""

    def read_active_records(self, kind: str) -> list[bytes]:
        return [_strip_record(kind, body) for body in super().read_active_records(kind)]

    def read_record(self, kind: str, record_id: str) -> bytes | None:
        body = super().read_record(kind, record_id)
        return body and _strip_record(kind, body)

    def iter_entries(self, after: int = 0) -> Iterator[JournalEntry]:
        for entry in super().iter_entries(after):
            changes = [
                (kind, record_id, _strip_fields(kind, fields))
                for kind, record_id, fields in decode_changes(entry.changes)
            ]
            yield entry._replace(changes=json.encode(changes))


def _strip_record(kind: str, body: bytes) -> bytes:
    return json.encode(_strip_fields(kind, _decode_fields(body))) if kind in _REMOVED_FIELDS else body


def _strip_fields(kind: str, fields: Fields) -> Fields:
    removed_names = _REMOVED_FIELDS.get(kind, ())
    return {name: value for name, value in fields.items() if name not in removed_names}

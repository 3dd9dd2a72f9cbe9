"""Migrates one table from format 1 to format 2, which adds HP timelines.

Journal entries and log lines stay as they are. Every creature and incident is rewritten, and the snapshot
moves to the last entry, so that no format 1 entry is replayed again.
"""

import sqlite3
from random import Random

from msgspec.structs import replace

from called_shots_bridge.migration import format_1
from called_shots_bridge.migration.timeline_builder import CreatureHistory, TimelineBuilder
from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage import journal
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore
from called_shots_bridge.table import follow_ups, incidents, operations, prompts
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident, PendingPrompt, QueuedOperation
from called_shots_bridge.table.state import SINGLETON_ID, TableState

BATCH_SIZE = 1000
"""The number of entries or incidents after which the changed records are written and leave memory."""


def migrate_table(database: sqlite3.Connection, table_id: str) -> None:
    """Migrate the table `table_id` within the caller's transaction."""
    state = TableState(format_1.CompatibleJournal(database, table_id))
    builder = TimelineBuilder(state, table_id, format_1.HpReportLog(database, table_id))
    fights = format_1.FightCounter()
    for entry in journal.Journal(database, table_id).iter_entries():
        changes = format_1.decode_changes(entry.changes)
        builder.add_entry(entry, changes)
        fights.add_changes(changes)
        if entry.seq % BATCH_SIZE == 0:
            _write_records(database, table_id, state)
    for index, incident_id in enumerate(builder.incidents, 1):
        _migrate_incident(state, builder, incident_id, fights.incident_counts[incident_id])
        if index % BATCH_SIZE == 0:
            _write_records(database, table_id, state)
    state.table_records.update_fields(SINGLETON_ID, fight_boundary_count=fights.count)
    # No record is evicted from here on, because `CompatibleJournal` would read it without its operations.
    for creature in builder.creatures.values():
        _migrate_creature(state, builder, creature)
    rulebooks = RulebookRegistry(None, RulebookVersionStore(database))
    for incident in state.incidents.list_active():
        _update_hp_check(CommandContext(state, rulebooks, Random(0), None, table_id, incident.at), incident)
    _write_records(database, table_id, state)


def _migrate_incident(
    state: TableState, builder: TimelineBuilder, incident_id: str, fight_boundary_count: int
) -> None:
    incident, receipts = state.incidents[incident_id], builder.incidents[incident_id].receipts
    prompt = incident.pending_prompt
    state.incidents.update_fields(
        incident_id,
        pending_prompt=replace(prompt, due=None) if prompt and not prompts.can_time_out(prompt) else prompt,
        fight_boundary_count=fight_boundary_count,
        event_keys=builder.event_keys.get(incident_id, {}),
        dropped_item_ids={key: receipt.dropped for key, receipt in receipts.items() if receipt.dropped},
        applied_override_count=len(incident.overrides) - (incident.previous is not None),
    )
    follow_ups.index_follow_up(state, incident)


def _migrate_creature(state: TableState, builder: TimelineBuilder, creature: CreatureHistory) -> None:
    if creature.timeline_id:
        builder.record_difference(creature, creature.values, creature.changed_at)
    # Each operation keeps its id, because Foundry may have applied it already.
    resolved, _ = format_1.resolve_operations(creature.id, creature.record, builder.incidents)
    pairs = zip(resolved, creature.record.operations, strict=True)
    last_id = creature.record.sheet.last_operation
    is_confirmed = last_id and all(operation.id != last_id for operation in resolved)
    state.creatures.update_fields(
        creature.id,
        timeline_id=creature.timeline_id,
        operations=tuple(QueuedOperation(operation, queued.equip) for operation, queued in pairs),
        confirmed_operation_ids=(last_id,) if is_confirmed else (),
    )


def _update_hp_check(context: CommandContext, incident: Incident) -> None:
    """Give an open HP check the totals of the timeline, to which its answer is now relative."""
    prompt = incident.pending_prompt
    if not (prompt and isinstance(prompt.question, HpCheck)):
        return
    state, totals = context.state, []
    for context.relative_checkpoints in (False, True):
        with state.rollback_scope():
            incidents.finalize_incident(context, incident)
            totals.append(operations.project_stats(state, state.creatures[prompt.creature]).hp)
    hp, relative_hp = totals
    check = replace(
        prompt.question,
        hp=hp,
        now=operations.project_stats(state, state.creatures[prompt.creature]).hp,
        alternative=relative_hp if relative_hp != hp else None,
    )
    state.incidents.update_fields(incident.id, pending_prompt=PendingPrompt(check, "gm", prompt.creature))


def _write_records(database: sqlite3.Connection, table_id: str, state: TableState) -> None:
    """Write the changed records as the table's snapshot, and evict the inactive ones."""
    for store in state.stores:
        store.commit()
        journal.write_snapshot(database, table_id, state.seq, store.take_snapshot())
        store.evict_inactive()

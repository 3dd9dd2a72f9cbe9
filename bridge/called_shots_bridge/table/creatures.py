"""Creature records: creation and lookup, bodies, clocks and incident histories."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from called_shots import Body, Creature, Now, Rulebook, Stats, Wound
from called_shots.model.bodies import BODIES, resolve_body, resolve_public_body
from called_shots.model.body import Correction, StatOverrides
from called_shots.model.part_settings import apply_stat_overrides
from called_shots.model.timing import ROUND_SECONDS
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.commands import Sheet, TrayDamage, Who
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.table import form_hp, hp_sync, identity, operations, sheet_updates
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import ActorSettings, CreatureRecord, HistoryPage
from called_shots_bridge.table.state import TableState

ROSTER_SIZE = 50
_HISTORY_PAGE_SIZE = 16
_MAX_FORMER_IDS = 16


def require_creature(context: CommandContext, creature_id: str, field: str) -> CreatureRecord:
    """Return a creature's record. Raises `ProtocolError` on `field` if it is unknown or deleted."""
    record = context.state.creatures.get(creature_id)
    if record is None:
        raise ProtocolError("not-found", f"This table has no creature {creature_id!r}.", field)
    if record.is_deleted:
        raise ProtocolError("not-found", f"{get_display_name(record)} no longer exists.", field)
    return record


def upsert_creature(
    context: CommandContext, sheet_or_id: Who, field: str, *, predecessor: CreatureRecord | None = None
) -> CreatureRecord:
    """Create or update the record for `sheet_or_id`, add it to the roster, and return it.

    The record takes the creature over from `predecessor`, or from the record that the sheet names.
    """
    state = context.state
    if isinstance(sheet_or_id, str):
        record = require_creature(context, sheet_or_id, field)
        is_foundry_managed = record.hosted
    else:
        is_foundry_managed = context.is_from_foundry
        record = state.creatures.get(sheet_or_id.id) or _create_record(context, sheet_or_id)
        if record.hosted and not is_foundry_managed:
            raise ProtocolError("forbidden", "Foundry keeps this creature's sheet. Name it by its id.", field)
        _store_identity_and_sheet(context, sheet_or_id, predecessor)
    table_record = state.table_record
    if record.id not in table_record.roster:
        state.table_records.update_fields(
            table_record.id, roster=(*table_record.roster, record.id)[-ROSTER_SIZE:]
        )
    stored = state.creatures[record.id]
    updated = replace(apply_correction(context, stored), hosted=is_foundry_managed, is_deleted=False)
    if record.sheet.portrait != stored.sheet.portrait:
        updated = replace(updated, portrait_changed_at=context.queue_time)
    if record.sheet == stored.sheet and _get_derived_fields(record) == _get_derived_fields(updated):
        return stored
    return state.creatures.put(updated)


def _get_derived_fields(record: CreatureRecord) -> tuple[object, ...]:
    return record.body, record.apparent_body, record.stat_overrides, record.hosted, record.is_deleted


def _store_identity_and_sheet(
    context: CommandContext, sheet: Sheet, predecessor: CreatureRecord | None
) -> None:
    """Give the record of `sheet` the wounds and the timeline that belong to it, and then store `sheet`."""
    state = context.state
    record = state.creatures[sheet.id]
    if record.is_deleted:
        last = identity.get_current_record(state, record.id)
        if last.is_deleted and last.id != record.id:  # both halves of a move were undone
            predecessor = last
        record = state.creatures.update_fields(
            record.id,
            is_deleted=False,
            wounds=record.wounds_at_deletion,
            wounds_at_deletion=(),
            last_turn_round=compute_last_turn_round(state, record),
            successor_id=None,  # if a copy has continued it, this is now a separate creature
        )
    if sheet.original and not state.creatures.get(sheet.original):
        _create_record(context, replace(sheet, id=sheet.original, form=None))  # its later forms find it here
    old = predecessor or identity.find_predecessor(state, sheet)
    # An id other than the original's is one form throughout, even if an earlier sheet omitted `form`.
    is_linked_form = record.sheet.form is None and sheet.original not in (None, sheet.id)
    if old and (context.is_from_foundry or not old.hosted):
        _take_over_creature(context, old, sheet)
    elif sheet.form != record.sheet.form and not is_linked_form:
        form_hp.switch_timeline(context, record, sheet, is_revert=False)
    else:
        sheet_updates.store_sheet(context, sheet.id, sheet)
        return
    sheet_updates.store_sheet(context, sheet.id, sheet)
    hp_sync.record_difference(context, sheet.id)


def _take_over_creature(context: CommandContext, old: CreatureRecord, sheet: Sheet) -> None:
    """Move the wounds of `old` to the record of `sheet`, and its timeline if they have the same HP."""
    state = context.state
    new = state.creatures[sheet.id]
    if sheet.original or sheet.replaces:
        shares_hp = sheet.form == old.sheet.form
    else:
        stats = operations.project_stats(state, old)
        shares_hp = (sheet.stats.hp, sheet.stats.full_hp) == (stats.hp, stats.full_hp)
    if shares_hp:
        form_hp.move_timeline(context, old, sheet)
    else:
        is_revert = bool(new.successor_id) and not sheet.original
        form_hp.switch_timeline(context, old, sheet, is_revert=is_revert)
    # Keep the clock and the turn order slot, so that no wound ages or bleeds twice.
    clock_difference = get_creature_time(state, old).seconds - get_creature_time(state, new).seconds
    own_wounds = (_shift_expiry(wound, clock_difference) for wound in new.wounds)
    wounds = {wound.id: wound for wound in (*own_wounds, *old.wounds, *old.wounds_at_deletion)}
    state.creatures.update_fields(
        new.id,
        wounds=tuple(wounds.values()),
        reported_effect_ids=(),
        combat=old.combat,
        clock_offset=old.clock_offset,
        last_turn_round=old.last_turn_round,
        successor_id=None,
        first_id=old.first_id or old.id,
        original_id=sheet.original,
        former_ids=tuple(i for i in (*old.former_ids, old.id) if i != new.id)[-_MAX_FORMER_IDS:],
    )
    state.creatures.update_fields(
        old.id,
        wounds=(),
        wounds_at_deletion=(),
        combat=None,
        successor_id=new.id,
        is_deleted=old.is_deleted or old.id == sheet.replaces,
    )
    for incident in state.incidents.list_active():
        if incident.pending_prompt and incident.pending_prompt.creature == old.id:
            state.incidents.update_fields(incident.id, revision=incident.revision + 1)  # its view names `new`
    if old.combat:
        order = state.combats[old.combat].order
        slots = tuple(replace(slot, creature=new.id) if slot.creature == old.id else slot for slot in order)
        state.combats.update_fields(old.combat, order=slots)
    elif new.combat:  # only the new id has been in the turn order
        _rejoin_combat(state, new.id, new.combat)


def _rejoin_combat(state: TableState, creature_id: str, combat_id: str) -> None:
    """Attach the creature to the clock of `combat_id`, preserving its own time."""
    seconds = get_creature_time(state, state.creatures[creature_id]).seconds
    record = state.creatures.update_fields(creature_id, combat=combat_id, clock_offset=0)
    state.creatures.update_fields(
        creature_id,
        clock_offset=seconds - get_creature_time(state, record).seconds,
        last_turn_round=compute_last_turn_round(state, record),
    )


def _shift_expiry(wound: Wound, seconds: int) -> Wound:
    if wound.ends is None:
        return wound
    return replace(wound, ends=replace(wound.ends, seconds=wound.ends.seconds + seconds))


def _create_record(context: CommandContext, sheet: Sheet) -> CreatureRecord:
    combats = sorted(context.state.combats.list_active(), key=lambda combat: combat.sequence, reverse=True)
    combat_ids = (combat.id for combat in combats if sheet.id in combat.creature_ids)
    # `store_sheet` then records the tray damage on the timeline, and the portrait counts as a change.
    sheet = replace(
        sheet, stats=exclude_tray_damage(sheet.stats, sheet.trays.values()), trays={}, portrait=None
    )
    record = CreatureRecord(
        sheet.id, sheet, Body("", {}), context.is_from_foundry, combat=next(combat_ids, None)
    )
    return context.state.creatures.add(apply_correction(context, record))


def exclude_tray_damage(stats: Stats, trays: Collection[TrayDamage]) -> Stats:
    """Return `stats` with the HP and temporary HP that they had before `trays` were applied."""
    return replace(
        stats,
        hp=max(0, min(stats.hp - sum(tray.hp for tray in trays), max(stats.hp, stats.full_hp))),
        temp_hp=max(0, stats.temp_hp - sum(tray.temp for tray in trays)),
    )


def list_roster_ids(state: TableState) -> list[str]:
    """Return the ids of the creatures that are in combat, present, recently seen, or have active records."""
    combatant_ids = [slot.creature for combat in state.combats.list_active() for slot in combat.order]
    active_ids = [record.id for record in state.creatures.list_active()]
    table_record = state.table_record
    return list(dict.fromkeys([*combatant_ids, *active_ids, *table_record.present_ids, *table_record.roster]))


def get_actor_settings(state: TableState, sheet: Sheet) -> ActorSettings:
    actor_id = sheet.actor or sheet.id
    return state.actor_settings.get_active(actor_id) or ActorSettings(actor_id)


def get_body_correction(state: TableState, rules: Rulebook, sheet: Sheet) -> Correction | None:
    """Return the GM's body correction for `sheet`, omitting the plans and tables that `rules` lacks."""
    stored = get_actor_settings(state, sheet).correction
    if stored is None:
        return None
    plans = {*BODIES, *rules.bodies}
    tables = rules.list_stat_choices().get("wound_table")
    if tables and stored.stats.wound_table not in tables:
        stored = replace(stored, stats=replace(stored.stats, wound_table=None))
    return replace(
        stored, **{field: None for field in ("plan", "appears_as") if getattr(stored, field) not in plans}
    )


def apply_correction(context: CommandContext, record: CreatureRecord) -> CreatureRecord:
    """Return `record` with its real body, apparent body and stat overrides derived from its correction."""
    sheet, rules = record.sheet, context.rules
    name, correction = get_display_name(record), get_body_correction(context.state, rules, sheet)
    body, apparent_body = resolve_body(sheet.stats, correction, rules.bodies), None
    if correction or name != sheet.stats.name:
        visible_body = resolve_public_body(sheet.stats, name, correction, rules.bodies)
        has_secret_part = any(settings.secret for settings in body.settings.values())
        if has_secret_part or replace(visible_body, custom=body.custom, settings=body.settings) != body:
            apparent_body = visible_body
    overrides = correction.stats if correction and correction.stats != StatOverrides() else None
    return replace(
        record,
        body=body,
        apparent_body=apparent_body,
        stat_overrides=overrides,
    )


def get_display_name(record: CreatureRecord) -> str:
    """Return the name that players see. A Foundry token never falls back to its actor's secret name."""
    return record.sheet.label or (
        localizer.format_message("names.nameless") if record.hosted else record.sheet.stats.name
    )


def project_creature(state: TableState, record: CreatureRecord) -> Creature:
    """Return the creature as it will be after Foundry applies its queued operations."""
    stats = apply_stat_overrides(operations.project_stats(state, record), record.stat_overrides)
    return Creature(record.id, stats, record.body, record.wounds)


def get_creature_time(state: TableState, record: CreatureRecord) -> Now:
    if record.combat is None:
        return Now(state.table_record.seconds + record.clock_offset)
    combat = state.combats[record.combat]
    return Now(combat.round * ROUND_SECONDS + record.clock_offset, combat.order, combat.position)


def compute_last_turn_round(state: TableState, record: CreatureRecord) -> int:
    """Derive the last round in which the creature took its turn. Only wounded creatures store it."""
    if record.combat is None:
        return 0
    combat = state.combats[record.combat]
    is_turn_pending = any(
        slot.creature == record.id and slot.id not in combat.removed_slot_ids
        for slot in combat.order[combat.position + 1 :]
    )
    return combat.round - is_turn_pending


def add_to_history(state: TableState, creature_id: str, incident_id: str) -> int:
    """Append `incident_id` to the creature's history and return its index."""
    index = state.creatures[creature_id].history_length
    page_id = f"{index // _HISTORY_PAGE_SIZE} {creature_id}"
    if index % _HISTORY_PAGE_SIZE:
        state.histories.update_fields(page_id, incidents=(*state.histories[page_id].incidents, incident_id))
    else:
        state.histories.add(HistoryPage(page_id, (incident_id,)))
    state.creatures.update_fields(creature_id, history_length=index + 1)
    return index


def iter_history(state: TableState, creature_id: str, indices: range) -> Iterator[str]:
    for index in indices:
        yield state.histories[f"{index // _HISTORY_PAGE_SIZE} {creature_id}"].incidents[
            index % _HISTORY_PAGE_SIZE
        ]

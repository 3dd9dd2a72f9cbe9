"""Each creature's queue of operations: changes to HP, exhaustion and held items that Foundry must make."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from called_shots import Held, Stats
from called_shots_bridge.protocol.commands import Receipt, Sheet, TrayDamage
from called_shots_bridge.protocol.views import Operation
from called_shots_bridge.table import identity
from called_shots_bridge.table.hp_events import HpState
from called_shots_bridge.table.records import CreatureRecord, QueuedOperation
from called_shots_bridge.table.state import TableState

RETAINED_OPERATION_IDS = 8


def get_item_id(item: Held) -> str:
    return item.id or item.name


def enqueue_operation(
    state: TableState, creature_id: str, desired: HpState, template: Operation, equip: tuple[Held, ...] = ()
) -> None:
    """Queue `template`, completed so that it takes the creature to `desired`, unless it would do nothing.

    If the server keeps the creature's HP, the operation is applied at once.
    """
    record = state.creatures[creature_id]
    current = project_hp_state(state, record)
    if current == desired and not (template.message or template.drop or equip):
        return
    sheet = _remove_adopted_trays(record.sheet, record.operations)
    queued = QueuedOperation(_complete_operation(template, sheet, current, desired), equip)
    record = state.creatures.update_fields(creature_id, operations=(*record.operations, queued))
    if not record.hosted:
        held_ids = set(map(get_item_id, record.sheet.stats.holding))
        receipt = Receipt(
            desired.hp - current.hp,
            desired.temp - current.temp,
            desired.exhaustion - current.exhaustion,
            tuple(item_id for item_id in template.drop if item_id in held_ids),
            max_hp=desired.max_hp - current.max_hp,
        )
        confirm_operation(state, creature_id, receipt)


def get_next_operation(state: TableState, record: CreatureRecord) -> Operation | None:
    if not record.operations:
        return None
    queued = record.operations[0]
    dropped_ids = _get_dropped_item_ids(state, queued, record.id) if queued.equip else ()
    return replace(
        queued.operation, equip=tuple(i for i in map(get_item_id, queued.equip) if i in dropped_ids)
    )


def confirm_operation(state: TableState, creature_id: str, receipt: Receipt) -> None:
    """Remove the creature's first operation from its queue, and add `receipt` to its stored sheet."""
    record = state.creatures[creature_id]
    queued, sheet = record.operations[0], record.sheet
    operation, dropped_ids = queued.operation, _get_dropped_item_ids(state, queued, creature_id)
    # Items are a second write, so a sheet that includes the operation may still lack them.
    equipped = [item for item in queued.equip if get_item_id(item) in dropped_ids]
    stats = _change_held_items(sheet.stats, receipt.dropped, equipped)
    if sheet.last_operation != operation.id:
        tray = _get_tray_damage(sheet, operation)  # both the sheet and the receipt include it
        stats = replace(
            stats,
            hp=max(0, stats.hp + receipt.hp - tray.hp),
            max_hp=max(0, stats.full_hp + receipt.max_hp),
            temp_hp=max(0, stats.temp_hp + receipt.temp - tray.temp),
            exhaustion=max(0, stats.exhaustion + receipt.exhaustion),
        )
    state.creatures.update_fields(
        creature_id,
        sheet=replace(_remove_adopted_trays(sheet, [queued]), stats=stats, last_operation=operation.id),
        operations=record.operations[1:],
        confirmed_operation_ids=(*record.confirmed_operation_ids, operation.id)[-RETAINED_OPERATION_IDS:],
    )
    if equipped or receipt.dropped:
        incident, equipped_ids = state.incidents[operation.incident], set(map(get_item_id, equipped))
        still_dropped = (*(i for i in dropped_ids if i not in equipped_ids), *receipt.dropped)
        state.incidents.update_fields(
            incident.id, dropped_item_ids=incident.dropped_item_ids | {creature_id: still_dropped}
        )


def project_stats(state: TableState, record: CreatureRecord) -> Stats:
    """Return the creature's stats as they will be after Foundry applies its queued operations."""
    sheet, stats = record.sheet, record.sheet.stats
    queued_drop_ids: set[str] = set()
    for queued in record.operations:
        operation = queued.operation
        if operation.id != sheet.last_operation:
            stats = _apply_operation(HpState.from_stats(stats), operation, sheet).copy_into(stats)
            sheet = _remove_adopted_trays(sheet, [queued])
        if operation.drop or queued.equip:
            dropped_ids = queued_drop_ids.union(_get_dropped_item_ids(state, queued, record.id))
            queued_drop_ids |= set(operation.drop).intersection(map(get_item_id, stats.holding))
            equipped = [item for item in queued.equip if get_item_id(item) in dropped_ids]
            stats = _change_held_items(stats, operation.drop, equipped)
    return stats


def project_hp_state(state: TableState, record: CreatureRecord) -> HpState:
    return HpState.from_stats(project_stats(state, record))


def predict_sheet_values(
    record: CreatureRecord, last_operation_id: str | None, start: HpState | None = None
) -> HpState:
    """Return the values of a new sheet with `last_operation_id`, if only operations have changed them.

    `start` replaces the values of the stored sheet.
    """
    values = start or HpState.from_stats(record.sheet.stats)
    operation = record.operations[0].operation if record.operations else None
    if operation and operation.id == last_operation_id != record.sheet.last_operation:
        return _apply_operation(values, operation, record.sheet)
    return values


def _complete_operation(template: Operation, sheet: Sheet, current: HpState, desired: HpState) -> Operation:
    """Fill in `exhaustion` and `max_hp`, and the returned amounts if damage and healing miss `desired`."""
    operation = replace(
        template, exhaustion=desired.exhaustion - current.exhaustion, max_hp=desired.max_hp - current.max_hp
    )
    if _apply_operation(current, operation, sheet) == desired:
        return operation
    damage = _get_remaining_damage(sheet, operation)
    absorbed = damage if desired.temp else 0
    return replace(
        operation,
        heal=0,
        return_hp=desired.hp + operation.loss + damage - absorbed - current.hp,
        return_temp=desired.temp + absorbed - current.temp,
    )


def _apply_operation(before: HpState, operation: Operation, sheet: Sheet) -> HpState:
    """Return `before` after `operation`, by the arithmetic that the protocol specifies for the writer."""
    damage = _get_remaining_damage(sheet, operation)
    hp, temp = before.hp + operation.return_hp, max(0, before.temp + operation.return_temp)
    absorbed = min(temp, damage)
    max_hp = max(0, before.max_hp + operation.max_hp)
    hp = max(hp, min(hp + operation.heal, max_hp)) - (damage - absorbed) - operation.loss
    return replace(
        before,
        hp=max(0, min(hp, max_hp if operation.max_hp < 0 else max(before.hp, max_hp))),
        max_hp=max_hp,
        temp=temp - absorbed,
        exhaustion=max(0, before.exhaustion + operation.exhaustion),
    )


def _remove_adopted_trays(sheet: Sheet, queued_operations: Iterable[QueuedOperation]) -> Sheet:
    """Return `sheet` without the tray damage that `queued_operations` adopt, which counts only once."""
    if not sheet.trays:
        return sheet
    messages = {queued.operation.message for queued in queued_operations}
    return replace(sheet, trays={key: tray for key, tray in sheet.trays.items() if key not in messages})


def _get_tray_damage(sheet: Sheet, operation: Operation) -> TrayDamage:
    return sheet.trays.get(operation.message or "") or TrayDamage(0)


def _get_remaining_damage(sheet: Sheet, operation: Operation) -> int:
    return max(0, operation.damage - _get_tray_damage(sheet, operation).amount)


def _get_dropped_item_ids(state: TableState, queued: QueuedOperation, creature_id: str) -> tuple[str, ...]:
    """Return the items that the incident of `queued` made the creature drop, under this or an earlier id."""
    ids_by_creature = state.incidents[queued.operation.incident].dropped_item_ids
    if creature_id in ids_by_creature:
        return ids_by_creature[creature_id]
    earlier = (
        ids for i, ids in ids_by_creature.items() if identity.get_current_record(state, i).id == creature_id
    )
    return next(earlier, ())


def _change_held_items(stats: Stats, dropped_ids: Collection[str], equipped: Iterable[Held]) -> Stats:
    held_ids = set(map(get_item_id, stats.holding))
    kept = [item for item in stats.holding if get_item_id(item) not in dropped_ids]
    return replace(stats, holding=(*kept, *(item for item in equipped if get_item_id(item) not in held_ids)))

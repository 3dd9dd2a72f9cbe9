"""Turn order arithmetic: merging a reported order into the stored one, and listing the turns that passed."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec.structs import replace

from called_shots import Slot, Wound
from called_shots.model.timing import Expiry
from called_shots_bridge.table.records import Combat

TurnOrder = tuple[Slot, ...]


def merge_turn_order(old: TurnOrder, new: TurnOrder) -> TurnOrder:
    """Return `new`, with each slot that it lacks from `old` reinserted after the nearest unmoved slot."""
    old_ids, new_ids = [slot.id for slot in old], [slot.id for slot in new]
    present_ids = set(new_ids)
    if present_ids.issuperset(old_ids):
        return new
    unmoved_ids = {
        slot_id
        for start, _, size in SequenceMatcher(None, old_ids, new_ids, autojunk=False).get_matching_blocks()
        for slot_id in old_ids[start : start + size]
    }
    removed_by_predecessor: dict[str | None, list[Slot]] = {}
    predecessor_id = None
    for slot in old:
        if slot.id in unmoved_ids:
            predecessor_id = slot.id
        elif slot.id not in present_ids:
            removed_by_predecessor.setdefault(predecessor_id, []).append(slot)
    order = removed_by_predecessor.get(None, [])
    for slot in new:
        order += [slot, *removed_by_predecessor.pop(slot.id, [])]
    return tuple(order)


def find_slot_index(order: TurnOrder, slot_id: str | None) -> int | None:
    return next((index for index, slot in enumerate(order) if slot.id == slot_id), None)


def preserve_expiry(wound: Wound, bearer_slot_id: str, old: TurnOrder, new: TurnOrder) -> Wound:
    """Return `wound` with an expiry that covers as many of its bearer's turns in `new` as it did in `old`.

    A wound that lasts until a creature's next turn is unchanged, because it follows that turn.
    """
    if wound.ends is None or wound.until:
        return wound
    precedes_bearer = []
    for order in (old, new):
        index, bearer_index = find_slot_index(order, wound.ends.slot), find_slot_index(order, bearer_slot_id)
        if index is None or bearer_index is None:
            return wound
        precedes_bearer.append(index < bearer_index)
    if precedes_bearer[0] == precedes_bearer[1]:
        return wound
    return replace(wound, ends=Expiry(wound.ends.seconds, bearer_slot_id, through=not precedes_bearer[0]))


def iter_skipped_turns(start: Combat, end: Combat, creature_id: str) -> Iterator[tuple[int, int]]:
    """Yield the round and position of each turn of the creature after `start` and before `end`.

    Both must have the same order.
    """
    positions = [
        position
        for position, slot in enumerate(end.order)
        if slot.creature == creature_id and slot.id not in end.removed_slot_ids
    ]
    for round_number in range(start.round, end.round + 1) if positions else ():
        for position in positions:
            if (start.round, start.position) < (round_number, position) < (end.round, end.position):
                yield round_number, position

"""The stored form of an incident, in which its participants' wounds are references to shared records.

Each action includes every wound of its participants. Storing them inline would take quadratic space on a
creature that accumulates wounds.
"""

from collections.abc import Callable
from hashlib import blake2b

from msgspec import json
from msgspec.structs import replace

from called_shots import Action, Creature, Shot, Wound
from called_shots_bridge.table.records import Incident, SharedWound

MAX_INLINE_WOUNDS = 4

_encode = json.Encoder().encode


def extract_wounds(incident: Incident) -> tuple[Incident, list[SharedWound]]:
    """Return the stored form of `incident`, and the records that its `shared_wound_ids` refer to."""
    participants = _list_participants(incident.action)
    if sum(len(creature.wounds) for creature in participants) <= MAX_INLINE_WOUNDS:
        return incident, []
    groups = [[SharedWound(_hash_wound(w), w) for w in creature.wounds] for creature in participants]
    stored = replace(
        incident,
        action=_replace_participants(incident.action, [replace(c, wounds=()) for c in participants]),
        shared_wound_ids=tuple(tuple(shared.id for shared in group) for group in groups),
    )
    return stored, [shared for group in groups for shared in group]


def inline_wounds(stored: Incident, get_shared_wound: Callable[[str], SharedWound]) -> Incident:
    """Return the incident for which `extract_wounds` returned `stored`."""
    if not stored.shared_wound_ids:
        return stored
    participants = [
        replace(creature, wounds=tuple(get_shared_wound(shared_id).wound for shared_id in shared_ids))
        for creature, shared_ids in zip(
            _list_participants(stored.action), stored.shared_wound_ids, strict=True
        )
    ]
    return replace(stored, action=_replace_participants(stored.action, participants), shared_wound_ids=())


def _hash_wound(wound: Wound) -> str:
    return blake2b(_encode(wound), digest_size=8).hexdigest()


def _list_participants(action: Action) -> tuple[Creature, ...]:
    return (
        (action.target, action.attacker, *action.bystanders) if isinstance(action, Shot) else (action.target,)
    )


def _replace_participants(action: Action, participants: list[Creature]) -> Action:
    if isinstance(action, Shot):
        target, attacker, *bystanders = participants
        return replace(action, target=target, attacker=attacker, bystanders=tuple(bystanders))
    return replace(action, target=participants[0])

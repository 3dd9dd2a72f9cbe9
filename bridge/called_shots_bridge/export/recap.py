"""Summarizes a range of the log. Its only input is the lines, so it reveals nothing that they do not."""

import heapq
from collections import Counter, deque
from collections.abc import Iterable

from called_shots.values import FrozenStruct
from called_shots_bridge.export.log_reader import is_undone
from called_shots_bridge.protocol.public import Line, PublicWound

MAX_TURNING_POINTS = 6
MAX_INJURIES = 60
MAX_RANKED_CREATURES = 10

_CreatureKey = tuple[str, str | None]
"""A creature's name and opaque id. A line from release 0.1 has no id."""


class Injury(FrozenStruct, frozen=True):
    wound: PublicWound
    by: str | None


class Recap(FrozenStruct, frozen=True):
    totals: dict[str, int]
    turning_points: list[Line]
    """In chronological order."""
    injuries: list[Injury]
    """Lasting wounds first."""
    dealt: list[tuple[str, int]]
    taken: list[tuple[str, int]]
    """`dealt` and `taken` are rolled damage before defences, in descending order."""
    parts: list[tuple[str, int]]
    """Hit counts by part kind."""


def get_highlight_score(line: Line) -> int:
    """Return the significance of `line` as a highlight, or 0 if it is not one."""
    if is_undone(line):
        return 0
    wounds = line.incident.wounds if line.incident else ()
    critical = line.incident is not None and line.incident.result == "critical"
    is_disabling = any(wound.site and wound.site.state != "hurt" for wound in wounds)
    return 4 * line.down + 3 * any(wound.lasting for wound in wounds) + 2 * critical + is_disabling


def build_recap(lines: Iterable[Line]) -> Recap:
    totals = Counter(dict.fromkeys(("attacks", "called", "criticals", "wounds", "downs"), 0))
    dealt, taken, parts = Counter[_CreatureKey](), Counter[_CreatureKey](), Counter[str]()
    creature_keys: dict[_CreatureKey, None] = {}
    injuries = {lasting: deque[Injury](maxlen=MAX_INJURIES) for lasting in (True, False)}
    highlight_heap: list[tuple[int, int, int, Line]] = []
    for index, line in enumerate(lines):
        if is_undone(line):
            continue
        incident = line.incident
        totals["downs"] += line.down
        if (score := get_highlight_score(line)) or (incident and incident.wounds):
            push = heapq.heappush if len(highlight_heap) < MAX_TURNING_POINTS else heapq.heappushpop
            push(highlight_heap, (score, (incident.damage or 0) if incident else 0, index, line))
        if incident is None:
            continue
        totals["wounds"] += len(incident.wounds)
        for wound in incident.wounds:
            injuries[wound.lasting].append(Injury(wound, incident.attacker))
        if incident.attacker is None:
            continue
        totals.update(
            attacks=1,
            called=bool(incident.part) and not incident.triggered,
            criticals=incident.result == "critical",
        )
        if incident.damage:
            attacker_key, target_key = (
                (incident.attacker, line.attacker_id),
                (incident.target, line.target_id),
            )
            creature_keys |= dict.fromkeys((attacker_key, target_key))
            dealt[attacker_key] += incident.damage
            taken[target_key] += incident.damage
        if incident.part_kind and incident.result in ("hit", "critical"):
            parts[incident.part_kind] += 1
    labels = _build_labels(list(creature_keys))
    return Recap(
        dict(totals),
        [entry[-1] for entry in sorted(highlight_heap, key=lambda entry: entry[2])],
        [*injuries[True], *injuries[False]][:MAX_INJURIES],
        [(labels[key], total) for key, total in dealt.most_common(MAX_RANKED_CREATURES)],
        [(labels[key], total) for key, total in taken.most_common(MAX_RANKED_CREATURES)],
        parts.most_common(),
    )


def _build_labels(keys: list[_CreatureKey]) -> dict[_CreatureKey, str]:
    """Return each creature's name. Creatures that share a name are numbered in the order of `keys`."""
    name_counts, numbers, labels = Counter(name for name, _ in keys), Counter[str](), {}
    for name, creature_id in keys:
        numbers[name] += 1
        labels[name, creature_id] = f"{name} ({numbers[name]})" if name_counts[name] > 1 else name
    return labels

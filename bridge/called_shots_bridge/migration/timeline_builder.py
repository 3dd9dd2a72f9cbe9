"""Builds the HP timelines of a format 1 table from its journal entries.

An incident's applied impacts become its event, and an `hp-changed` or `care` entry becomes damage or healing
if its full amount is known. Any other difference from the HP that format 1 had is recorded as inferred, just
before the creature's next event, so that an outdated sheet which a later one corrects leaves no checkpoint.
"""

from collections import defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from called_shots import Remedy
from called_shots_bridge.migration import format_1
from called_shots_bridge.storage.journal import JournalEntry
from called_shots_bridge.table import timeline
from called_shots_bridge.table.context import derive_id
from called_shots_bridge.table.hp_events import EventKey, HpChange, HpEvent, HpState, Visibility, infer_change
from called_shots_bridge.table.records import Timeline
from called_shots_bridge.table.state import TableState


@dataclass(slots=True)
class CreatureHistory:
    """A creature as of the last entry read."""

    id: str
    record: format_1.Creature
    values: HpState
    """Its HP after its queued operations."""
    changed_at: float
    """When `values` last changed."""
    visibility: Visibility = "public"
    """The visibility of that change, if no event explains it."""
    timeline_id: str | None = None


class TimelineBuilder:
    def __init__(self, state: TableState, table_id: str, report_log: format_1.HpReportLog) -> None:
        self.creatures: dict[str, CreatureHistory] = {}
        self.incidents: dict[str, format_1.Incident] = {}
        self.event_keys: dict[str, dict[str, EventKey]] = {}
        """The keys of each incident's events, by incident id and creature id."""
        self._state = state
        self._table_id = table_id
        self._report_log = report_log
        self._id_count = 0

    def add_entry(self, entry: JournalEntry, changes: list[format_1.Change]) -> None:
        """Add the effect of `entry`, with its decoded `changes`. Pass every entry of the table, in order."""
        old_creatures: dict[str, format_1.Creature] = {}
        old_incidents: dict[str, format_1.Incident | None] = {}
        for kind, record_id, fields in changes:
            if kind == "creature":
                old_creatures[record_id] = self._update_creature(entry, record_id, fields)
            elif kind == "incident" and (values := format_1.decode_fields(format_1.Incident, fields)):
                old = old_incidents[record_id] = self.incidents.get(record_id)
                self.incidents[record_id] = replace(old, **values) if old else format_1.Incident(**values)
            elif kind == "cue" and "line" in fields:  # a public line that waits for the stream delay
                self._report_log.published_times.add(entry.at)
        events: dict[str, list[HpEvent]] = defaultdict(list)
        for incident_id in old_incidents:
            for creature_id in self._list_affected_creatures(incident_id):
                events[creature_id].append(self._build_incident_event(entry, incident_id, creature_id))
        for creature_id in old_creatures | events:
            creature = self.creatures[creature_id]
            old_record = old_creatures.get(creature_id, creature.record)
            _, after = format_1.resolve_operations(creature_id, creature.record, self.incidents)
            is_private = False
            if entry.kind == "hp-changed" or (entry.kind == "care" and creature.record.hosted):
                is_private = self._add_report(entry, creature, old_record, after)
            if creature_id in events:
                before = self._compute_state_before_incidents(creature, old_record, old_incidents, after)
                self._add_incident_events(entry, creature, events[creature_id], before)
            if after != creature.values:
                creature.values, creature.changed_at = after, entry.at
                creature.visibility = _get_visibility(creature.record, is_private)

    def record_difference(self, creature: CreatureHistory, values: HpState, timestamp: float) -> str:
        """Make the creature's timeline end at `values`, and return its id. A missing one starts there."""
        if creature.timeline_id is None:
            creature.timeline_id = self._generate_id()
            timeline.create_timeline(self._state, Timeline(creature.timeline_id, creature.id), values)
        recorded, _ = timeline.get_final_states(self._state, creature.timeline_id)
        if recorded != values:
            change, record, visibility = infer_change(recorded, values), creature.record, creature.visibility
            if values == creature.values:
                timestamp = creature.changed_at
            else:  # the difference arrived with the current entry
                visibility = _get_visibility(record, is_private=False)
            if visibility == "baseline" and change.checkpoint is None and change.max_hp is None:
                visibility = "secret" if record.sheet.hidden else "public"
            event = HpEvent(self._generate_id(), timestamp, change, visibility)
            timeline.append_event(self._state, creature.timeline_id, event)
        return creature.timeline_id

    def _update_creature(
        self, entry: JournalEntry, creature_id: str, fields: format_1.Fields
    ) -> format_1.Creature:
        """Merge `fields` into the creature's record, and return the previous record."""
        values = format_1.decode_fields(format_1.Creature, fields)
        if creature_id not in self.creatures:
            record = format_1.Creature(values["sheet"])
            initial = record.sheet.stats.get_hp_state()
            self.creatures[creature_id] = CreatureHistory(creature_id, record, initial, entry.at)
        creature = self.creatures[creature_id]
        old, creature.record = creature.record, replace(creature.record, **values)
        return old

    def _list_affected_creatures(self, incident_id: str) -> list[str]:
        """Return the ids of the creatures on whose timelines the incident has or now needs an event."""
        incident, keys = self.incidents[incident_id], self.event_keys.get(incident_id, {})
        new_ids = [
            impact.creature
            for impact in incident.applied_impacts
            if _build_change(incident, impact.creature) != HpChange()
        ]
        if _is_position_known(incident):
            new_ids.append(incident.action.target.id)
        return list(dict.fromkeys([*keys, *(i for i in new_ids if not self.creatures[i].record.is_deleted)]))

    def _build_incident_event(self, entry: JournalEntry, incident_id: str, creature_id: str) -> HpEvent:
        incident = self.incidents[incident_id]
        visibility: Visibility = "secret" if incident.private else "public"
        change = _build_change(incident, creature_id)
        return HpEvent(incident_id, entry.at, change, visibility, incident.damage_message, is_incident=True)

    def _compute_state_before_incidents(
        self,
        creature: CreatureHistory,
        old_record: format_1.Creature,
        old_incidents: dict[str, format_1.Incident | None],
        after: HpState,
    ) -> HpState:
        """Return the creature's state with the entry's sheet, but without the operations that it added."""
        if creature.record.hosted:
            old_ids = {queued.operation.id for queued in old_record.operations}
            earlier = tuple(queued for queued in creature.record.operations if queued.operation.id in old_ids)
            record = replace(creature.record, operations=earlier)
            return format_1.resolve_operations(creature.id, record, self.incidents)[1]
        hp, temp, exhaustion = after.hp, after.temp, after.exhaustion
        for incident_id, old in old_incidents.items():
            receipt = self.incidents[incident_id].receipts.get(creature.id)
            if old and creature.id in old.receipts:
                if receipt != old.receipts[creature.id]:  # the difference omits HP that was not returned
                    return creature.values
            elif receipt:
                hp, temp, exhaustion = hp - receipt.hp, temp - receipt.temp, exhaustion - receipt.exhaustion
        return replace(after, hp=max(0, hp), temp=max(0, temp), exhaustion=max(0, exhaustion))

    def _add_incident_events(
        self, entry: JournalEntry, creature: CreatureHistory, events: list[HpEvent], before: HpState
    ) -> None:
        """Append those of `events` that are new, and edit the others in place."""
        new_events, edits = [], {}
        for event in events:
            if key := self.event_keys.get(event.id, {}).get(creature.id):
                old = timeline.get_event(self._state, key)
                if (edited := replace(event, at=old.at)) != old:
                    edits[key] = edited
            else:
                new_events.append(event)
        if new_events or edits:
            timeline_id = self.record_difference(creature, before, entry.at)
        if edits:  # format 1 applied every override as a change, so checkpoints are relative
            timeline.edit_events(self._state, edits, relative_checkpoints=True)
        for event in new_events:
            key = timeline.append_event(self._state, timeline_id, event)
            self.event_keys.setdefault(event.id, {})[creature.id] = key

    def _add_report(
        self, entry: JournalEntry, creature: CreatureHistory, old_record: format_1.Creature, after: HpState
    ) -> bool:
        """Append the event of an `hp-changed` or `care` entry, and return whether the entry was private."""
        record, previous = creature.record, creature.values
        incident = self.incidents.get(entry.incident or "")
        remedy = incident.action.remedy if incident else None
        is_visible = bool(record.sheet.player or record.combat)
        is_private = is_visible and bool(
            self._report_log.is_withheld(entry.at) or (incident and incident.private)
        )
        if incident:
            amount = incident.outcome.impacts[0].healed
        elif entry.kind == "care":
            amount = record.hp_counters.healed - old_record.hp_counters.healed
        else:
            amount = self._report_log.changes.get(entry.at) or _compute_difference(previous, after)
        before = _compute_state_before_report(previous, after, amount)
        if incident and remedy:
            change = _describe_healing(incident.action.target.stats.get_hp_state(), remedy)
        else:
            change = _describe_report(before, after, amount)
        if amount and creature.timeline_id:
            recorded, _ = timeline.get_final_states(self._state, creature.timeline_id)
            if (recorded.hp, recorded.temp) == (after.hp, after.temp) == (previous.hp, previous.temp):
                return is_private  # a rest is reported both as `hp-changed` and as `care`
        if change != HpChange():
            timeline_id = self.record_difference(creature, before, entry.at)
            visibility: Visibility = "secret" if is_private or record.sheet.hidden else "public"
            event = HpEvent(self._generate_id(), entry.at, change, visibility)
            timeline.append_event(self._state, timeline_id, event)
        elif amount:
            self.record_difference(creature, before, entry.at)
        return is_private

    def _generate_id(self) -> str:
        self._id_count += 1
        return derive_id(f"{self._table_id}/\nformat-2/{self._id_count}")


def _is_position_known(incident: format_1.Incident) -> bool:
    """Return whether `incident` has a position on its target's timeline, even if it has applied nothing."""
    if not incident.applies_hp:
        return False
    if incident.action.type == "shot":
        return incident.finished or bool(incident.answers and incident.answers.damage)
    impact = incident.outcome.impacts[0]
    return incident.finished and bool(impact.damage or impact.healed)


def _build_change(incident: format_1.Incident, creature_id: str) -> HpChange:
    """Return what the applied impacts of `incident` do to the HP of `creature_id`."""
    impact = next((impact for impact in incident.applied_impacts if impact.creature == creature_id), None)
    if impact is None:
        return HpChange()
    action, change = incident.action, HpChange()
    if incident.applies_hp and creature_id == action.target.id:
        if action.remedy:
            change = _describe_healing(action.target.stats.get_hp_state(), action.remedy)
        else:
            change = HpChange(healing=sum(int(step.values["amount"]) for step in incident.outcome.working))
    damage = max(0, impact.damage - incident.dealt_elsewhere) if incident.applies_hp else 0
    return replace(change, damage=damage, loss=impact.loss, exhaustion=impact.exhaustion)


def _describe_healing(before: HpState, remedy: Remedy) -> HpChange:
    if remedy.source == "long-rest" and before.hp + remedy.amount >= before.max_hp:
        return HpChange(restores_hp=True)
    return HpChange(healing=remedy.amount)


def _describe_report(before: HpState, after: HpState, amount: int) -> HpChange:
    """Return the change for a reported `amount`, which is empty if it stopped at 0 or at the maximum."""
    if amount < 0:
        return HpChange(damage=-amount) if after.hp or -amount > before.hp + before.temp else HpChange()
    return HpChange(healing=amount) if after.hp < after.max_hp else HpChange()


def _compute_difference(previous: HpState, after: HpState) -> int:
    """Return the signed amount of a report that has no log line. Absorbed damage counts."""
    absorbed = max(0, previous.temp - after.temp) if after.hp <= previous.hp else 0
    return after.hp - previous.hp - absorbed


def _compute_state_before_report(previous: HpState, after: HpState, amount: int) -> HpState:
    """Return the state that a report of `amount` started from. `previous` is the last one that was known."""
    if amount >= 0:
        hp, temp = max(0, after.hp - amount), previous.temp
    elif after.hp or previous.hp == 0:
        absorbed = min(-amount, max(0, previous.temp - after.temp))
        hp, temp = after.hp and after.hp - amount - absorbed, after.temp + absorbed
    else:  # `amount` may include damage beyond the last hit point
        hp, temp = previous.hp, previous.temp
    return replace(previous, hp=hp, temp=temp, max_hp=after.max_hp)


def _get_visibility(record: format_1.Creature, is_private: bool) -> Visibility:
    """Return the visibility of an HP change of unknown cause."""
    if not (is_private or record.sheet.player or record.combat):
        return "baseline"
    return "secret" if is_private or record.sheet.hidden else "public"

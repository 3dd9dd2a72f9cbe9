"""Compares one creature with `HpModel` after every journal entry.

The model takes the changes that users made from Foundry's own record, and each incident's amounts from the
part of its outcome that is in effect. It copies an event from the server only where the server cannot know
the cause: for a change whose report was lost or that only a sheet shows, and after a restore.
"""

from msgspec import Struct
from msgspec.structs import astuple

from called_shots import Shot
from called_shots.resolution.questions import Figure, Regeneration
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.table.prompts import is_refunded
from tests.support.hp_model import Checkpoint, Event, HpModel, Question, Vitals


class HpMismatchError(Exception):
    pass


def to_vitals(state):
    return Vitals(state.hp, state.max_hp, state.temp, state.exhaustion, state.is_dead)


def iter_sheets(value):
    """Yield every sheet in a command."""
    if isinstance(value, c.Sheet):
        yield value
    elif isinstance(value, c.Message | c.Reading | tuple):
        for item in astuple(value) if isinstance(value, Struct) else value:
            yield from iter_sheets(item)


def describe_cause(cause):
    return Event(
        restores_hp=cause.get("restores_hp", False),
        healing=cause.get("healing", 0),
        temp_value=0 if cause.get("clears_temp") else None,
        temp_grant=cause.get("temp", 0),
        damage=cause.get("damage", 0),
        exhaustion=-cause.get("recovers_exhaustion", 0),
    )


class CreatureHpCheck:
    def __init__(self, actor, may_lose_reports, lost_operation_ids, statistics):
        """`actor` is from the Node process's report. `statistics` counts the model's events by source."""
        self.id, self.user_changes, self.statistics = actor["id"], actor["userChanges"], statistics
        self.may_lose_reports, self.lost_operation_ids = may_lose_reports, set(lost_operation_ids)
        self.lost_messages = set()
        """The rolls whose operations a restore discarded, so that nothing can adopt their tray damage."""
        self.model = self.record = self.vitals = None
        self.known_change_count, self.is_uncertain = 0, False
        """After a restore, an outdated sheet or an early receipt, the next sheet may show any difference."""
        self.incidents, self.pages, self.questions = {}, {}, {}
        self.event_keys, self.event_times = {}, {}
        """The model's key for each incident id and damage message, and the time of each key."""
        self.copied_keys = {}
        """By the id of a copied event: the model's key for it, and for its checkpoint if it has one."""
        self.rulings, self.tray_amounts = {}, {}
        """By key: what the incident does, and what the damage tray dealt for its roll."""

    def check_entry(self, entry, transition):
        """Raise `HpMismatchError` if the server's HP after `entry` differs from the model's."""
        previous_record = self.record
        for record, state in transition.creatures:
            if record.id == self.id:
                self.record, self.vitals = record, to_vitals(state)
        if self.record is None:
            return
        pages = [page for page in transition.pages if page.id.endswith(f" {self.record.timeline_id}")]
        if pages and not self.model:
            self.model = HpModel(to_vitals(pages[0].start))
        is_racing = bool(previous_record and previous_record.operations)
        changes = self._take_new_changes(entry, transition.command, is_racing)
        if entry.kind == "restore":
            self.is_uncertain = True
            self.lost_operation_ids |= {queued.operation.id for queued in previous_record.operations}
            self.lost_messages |= {queued.operation.message for queued in previous_record.operations}
        incidents = [incident for incident in transition.incidents if self.id in incident.labels]
        if self.model:
            self._update_model(entry, transition.command, changes, pages, incidents)
        for incident in incidents:
            old = self.incidents.get(incident.id)
            if self.model and incident.pending_prompt != (old and old.pending_prompt):
                self.questions[incident.id] = self.model.events
            self.incidents[incident.id] = incident

    def _update_model(self, entry, command, changes, pages, incidents):
        if changes is None:
            self._copy_server_events(pages, entry.at)
            self._apply_late_cause(pages, command)
        elif not any("hp" in change["cause"] for change in changes) and not isinstance(
            command, c.AnswerPrompt
        ):
            self._reject_new_checkpoints(pages)
        for change in changes or ():
            self._add_user_change(change, entry.at - (0 if change["isTray"] else command.age))
        self.pages.update((page.id, page) for page in pages)
        self._update_incidents(incidents, entry.at, command)
        self.event_times.setdefault(next(reversed(self.model.events), None), entry.at)
        if self.model.vitals != self.vitals:
            raise HpMismatchError(f"the server has {self.vitals}, and the model {self.model.vitals}")

    def _take_new_changes(self, entry, command, is_racing):
        """Return the users' changes that `command` first tells of, or None if it does not tell them all."""
        unknown = self.user_changes[self.known_change_count :]
        if isinstance(command, c.Applied):
            has_raced = any(change["time"] <= entry.at * 1000 for change in unknown)
            self.is_uncertain |= has_raced
            return None if has_raced or command.operation in self.lost_operation_ids else []
        sheet = next((sheet for sheet in iter_sheets(command) if sheet.id == self.id), None)
        # The server ignores the sheet of a repeated turn or an unbound roll, and the HP in that of a `care`.
        is_ignored = isinstance(command, c.Turn | c.RollDamage) and self.record.sheet != sheet
        if sheet is None or is_ignored or isinstance(command, c.GiveCare):
            return []
        count, was_uncertain = sheet.stats.scores["int"], self.is_uncertain
        was_uncertain |= sheet.last_operation in self.lost_operation_ids
        is_report = isinstance(command, c.HpChanged)
        is_outdated = count - is_report < self.known_change_count
        changes = self.user_changes[self.known_change_count : count]
        self.known_change_count, self.is_uncertain = count, is_outdated
        is_report_missed = any(change["report"] not in (None, command.id) for change in changes)
        if (is_outdated or is_report_missed) and not self.may_lose_reports:
            raise HpMismatchError("its changes reached the server out of order")
        is_told = all(
            change["message"] in sheet.trays.keys() - self.lost_messages
            if change["isTray"]
            else change["report"] == command.id and not (is_racing and "hp" in change["cause"])
            for change in changes
        )
        return changes if is_told and not (is_outdated or was_uncertain) else None

    def _add_event(self, event, time, key=None):
        key = key or f"event {len(self.model.events)}"
        self.model.add_event(event, key)
        self.event_times[key] = time
        return key

    def _add_user_change(self, change, time):
        self.statistics["tray" if change["isTray"] else "reported"] += 1
        cause = change["cause"]
        if change["isTray"]:
            self._add_tray_damage(change["message"], cause["damage"], time)
        elif "hp" in cause:
            self._add_event(Checkpoint(cause["hp"], cause["hp"] - self.model.vitals.hp), time)
        else:
            self._add_event(describe_cause(cause), time)

    def _add_tray_damage(self, message, amount, time):
        key = self.event_keys.get(message)
        is_last = key == next(reversed(self.model.events), None)
        if key is None or (self.model.events[key] == Event() and not is_last):  # it is first applied now
            old_key, key = key, self._add_event(Event(), time)
            self.event_keys = {name: key if old == old_key else old for name, old in self.event_keys.items()}
            self.event_keys[message] = key
        self.tray_amounts[key] = self.tray_amounts.get(key, 0) + amount
        self.model.apply_play({key: self._combine_with_tray(key)})

    def _combine_with_tray(self, key):
        """Return the event of a roll that both the server and the tray can apply. It counts once."""
        ruling = self.rulings.get(key, Event())
        return ruling._replace(damage=max(ruling.damage, self.tray_amounts.get(key, 0)))

    def _reject_new_checkpoints(self, pages):
        for page in pages:
            old_ids = {event.id for event in self.pages[page.id].events} if page.id in self.pages else ()
            if any(event.change.checkpoint and event.id not in old_ids for event in page.events):
                raise HpMismatchError("the server added a checkpoint for a change of known cause")

    def _copy_server_events(self, pages, time):
        for page in pages:
            old_events = self.pages[page.id].events if page.id in self.pages else ()
            old_ids = {event.id for event in old_events}
            for event in page.events:
                change = event.change
                old_amount = sum(old.change.tray_damage for old in old_events if old.message == event.message)
                if change.tray_damage > old_amount:
                    self._add_tray_damage(event.message, change.tray_damage - old_amount, time)
                elif not event.is_incident and event.id not in old_ids:
                    self.statistics["copied"] += 1
                    copied = Event(*(getattr(change, name) for name in Event._fields))
                    keys = self.copied_keys[event.id] = [self._add_event(copied, event.at)]
                    if checkpoint := change.checkpoint:
                        reading = "change" if checkpoint.is_relative else "value"
                        copied = Checkpoint(checkpoint.hp, checkpoint.change, reading)
                        keys.append(self._add_event(copied, event.at))

    def _apply_late_cause(self, pages, command):
        """Replace a copied event with the cause in Foundry's record, if the report `command` explains it."""
        if not isinstance(command, c.HpChanged):
            return
        cause = next((item["cause"] for item in self.user_changes if item["report"] == command.id), None)
        for page in pages:
            old_events = self.pages[page.id].events if page.id in self.pages else ()
            for old, new in zip(old_events, page.events, strict=False):
                if cause and old.id == new.id and old.change != new.change and old.id in self.copied_keys:
                    keys = self.copied_keys.pop(old.id)
                    edits = dict.fromkeys(keys, Event()) | {keys[0]: describe_cause(cause)}
                    self.model.apply_edits(edits, "value")

    def _update_incidents(self, incidents, time, command):
        """Edit the model's events: for the command's override, for play, and then for a resumed override."""
        # A reveal and a cancelled override are listed in `overrides`, but change no ruling.
        excluded_id = command.incident if isinstance(command, c.Reveal | c.DropIncident) else None
        groups = {}
        for incident in incidents:
            old = self.incidents.get(incident.id)
            is_overridden = incident.applied_override_count > (old.applied_override_count if old else 0)
            if is_overridden and incident.id != excluded_id:
                ids = {incident.id, *(old.bleed_incident_ids if old else ())}
                groups[incident.id] = [incident, *(i for i in incidents if i.id in ids - {incident.id})]
        others = [item for item in incidents if not any(item in group for group in groups.values())]
        # An open HP check is applied unasked when the command makes its total certain.
        resumed_ids = [
            key for key in groups if self._has_hp_check(key) and key != getattr(command, "incident", None)
        ]
        for key in groups.keys() - resumed_ids:
            self._apply_group(groups[key], time, command)
        edits = self._collect_edits(others, time, command, is_override=False)
        if any(self.model.events[key] != event for key, event in edits.items()):
            self.model.apply_play(edits)
        for key in resumed_ids:
            self._apply_group(groups[key], time, command)

    def _has_hp_check(self, incident_id):
        prompt = incident_id in self.incidents and self.incidents[incident_id].pending_prompt
        return prompt and isinstance(prompt.question, HpCheck)

    def _apply_group(self, group, time, command):
        """Apply the override of the first incident in `group`. The others are its bleeding."""
        if edits := self._collect_edits(group, time, command, is_override=True):
            self._apply_override(group[0], edits, command)

    def _collect_edits(self, incidents, time, command, *, is_override):
        edits = {}
        for incident in incidents:
            ruling = self._describe_incident(incident)
            if key := self._find_event_key(incident, ruling, time, command):
                old_ruling, self.rulings[key] = self.rulings.get(key, Event()), ruling
                replaces_tray = old_ruling.damage or incident.status == "undone" or is_refunded(incident)
                if is_override and incident.applies_hp and replaces_tray:
                    self.tray_amounts.pop(key, None)
                edits[key] = self._combine_with_tray(key)
        return edits

    def _apply_override(self, incident, edits, command):
        expected = self.model.find_question(edits)
        self.statistics["override"] += 1
        is_answer = isinstance(command, c.AnswerPrompt) and command.incident == incident.id
        if not (is_answer and command.key.startswith(HpCheck.name)):
            if expected:
                raise HpMismatchError(f"the GM was not asked {expected}")
            self.model.apply_edits(edits, "value")
            return
        prompt = self.incidents[incident.id].pending_prompt
        check = prompt.question
        asked = Question(check.reason, check.hp, check.alternative)
        hp = command.answer.amount if isinstance(command.answer, Figure) else check.hp
        if prompt.creature != self.id:  # one answer selects the reading for all of a shot's creatures
            hp = check.alternative if hp == check.alternative else check.hp
        elif self.questions[incident.id] is self.model.events and asked != expected:
            raise HpMismatchError(f"the GM was asked {asked}, and the model asks {expected}")
        self.statistics["question"] += 1
        self.model.apply_answer(edits, asked, hp)

    def _describe_incident(self, incident):
        impact = next((impact for impact in incident.applied_impacts if impact.creature == self.id), None)
        if impact is None:
            return Event()
        event = Event(loss=impact.loss, exhaustion=impact.exhaustion)
        if not incident.applies_hp:
            return event
        healing = sum(a.amount for key, a in incident.answers.items() if key.startswith(Regeneration.name))
        if not any(step.rule == "healing" for step in incident.outcome.working):  # it has died meanwhile
            healing = 0
        return event._replace(healing=healing, damage=max(0, impact.damage - incident.dealt_elsewhere))

    def _find_event_key(self, incident, ruling, time, command):
        """Return the key of the incident's event, which is added at its damage roll or its first effect."""
        message, impact = incident.damage_message, incident.outcome.impact
        if isinstance(incident.action, Shot):
            is_positioned = incident.finished or "damage" in incident.answers
        else:
            is_positioned = incident.finished and (impact.damage or impact.healed)
        is_target = incident.action.target.id == self.id
        key = (is_target and incident.applies_hp and self.event_keys.get(message)) or self.event_keys.get(
            incident.id
        )
        age = command.age if isinstance(command, c.RollDamage) else 0
        if key and key != self.event_keys.get(incident.id):  # the tray's event, which dates from the roll
            self.event_times[key] = min(self.event_times[key], time - age)
        if key is None and ((is_positioned and is_target and incident.applies_hp) or ruling != Event()):
            key = self._insert_event(incident.id, time, age)
        if key:
            self.event_keys |= dict.fromkeys(filter(None, (incident.id, message)), key)
        return key

    def _insert_event(self, key, time, age):
        keys = list(self.model.events)
        while age and keys and self.event_times.get(keys[-1], time) > time - age:
            # Temporary HP that was lost with no known cause may have absorbed damage before the roll.
            first_key = next((pair[0] for pair in self.copied_keys.values() if keys[-1] in pair), keys[-1])
            event = self.model.events[first_key]
            if isinstance(event, Event) and event.temp_value is not None and not event.restores_hp:
                break
            keys.pop()
        self.model.insert_empty_event(key, len(keys))
        self.event_times[key] = time - age
        return key

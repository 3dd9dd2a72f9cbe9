"""The invariants that must hold once fault injection stops. `report` is Foundry's final state."""

import re
from collections import Counter

from msgspec import json

from called_shots import Removal, Shot
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.wounds import get_effect_id, get_source_incident_id
from called_shots_bridge.views.gm import build_creature_view
from tests.simulation.hp_check import CreatureHpCheck, HpMismatchError
from tests.simulation.scenario import TABLE_ID
from tests.support.hp_model import Vitals

SECRET_PATTERN = re.compile(r"(?i)secret (?:king|wolf|reason)|lurker|\b987\d{3}\b")
"""Matches a true name, a GM's reason, the hidden token's name and a blind attack's total."""


def collect_operation_ids(transitions):
    return {
        queued.operation.id
        for transition in transitions
        for record, _ in transition.creatures
        for queued in record.operations
    }


class JournalWithoutSnapshot(Journal):
    """A journal that ignores its snapshot, which forces a replay from the first entry."""

    def get_snapshot_seq(self):
        return 0

    def read_active_records(self, kind):
        return []

    def read_record(self, kind, record_id):
        return None


class InvariantChecker:
    """Each `check_*` method yields a description of each violation."""

    def __init__(self, scenario, report, hp_statistics):
        self.hp_statistics = hp_statistics
        self.scenario, self.report, self.state = scenario, report, scenario.processor.state
        self.journal = Journal(scenario.database, TABLE_ID)
        self.entries = list(self.journal.iter_entries())
        self.changes = [(entry, *change) for entry in self.entries for change in json.decode(entry.changes)]
        self.records = dict.fromkeys((kind, key) for _, kind, key, _ in self.changes)
        self.incidents = [self.state.incidents[key] for kind, key in self.records if kind == "incident"]
        self.transitions = [scenario.transitions[entry.seq] for entry in self.entries]
        self.lost_operation_ids = collect_operation_ids(scenario.lost_transitions)

    def find_violations(self):
        checks = (
            self.check_exactly_once,
            self.check_hp_model,
            self.check_rulings_in_effect,
            self.check_manual_cures,
            self.check_convergence,
            self.check_replay,
            self.check_log_continuity,
            self.check_no_leaks,
            self.check_nothing_pending,
        )
        return [f"{check.__name__}: {violation}" for check in checks for violation in check()]

    def check_exactly_once(self):
        """Check that each roll, command and operation took effect once."""
        created_ids = [key for _, kind, key, fields in self.changes if kind == "incident" and "at" in fields]
        incident_counts = Counter(self.state.incidents[key].message for key in created_ids)
        lost_messages = {i.message for item in self.scenario.lost_transitions for i in item.incidents}
        for message in self.report["messages"]:
            allowed_counts = (0, 1) if message["id"] in lost_messages else (1,)
            if message["kind"] == "attack" and incident_counts[message["id"]] not in allowed_counts:
                yield f"attack {message['id']} was resolved {incident_counts[message['id']]} times"
        commands = Counter(entry.command for entry in self.entries)
        yield from (
            f"{key} was acknowledged and lost" for key in self.scenario.gm.acknowledged_ids - set(commands)
        )
        yield from (f"{key} was executed {count} times" for key, count in commands.items() if count > 1)
        write_counts = Counter(self.report["appliedOperationIds"])
        yield from (f"operation {key} was applied {n} times" for key, n in write_counts.items() if n > 1)
        queued_ids = collect_operation_ids(self.transitions) | self.lost_operation_ids
        yield from (f"operation {key} is in no entry" for key in write_counts if key not in queued_ids)

    def check_hp_model(self):
        """Check each creature against the model: the server at each entry, and Foundry at the end."""
        for actor in self.report["actors"]:
            check = CreatureHpCheck(
                actor, self.report["mayLoseReports"], self.lost_operation_ids, self.hp_statistics
            )
            try:
                for entry, transition in zip(self.entries, self.transitions, strict=True):
                    check.check_entry(entry, transition)
            except HpMismatchError as error:
                yield f"{actor['id']} after entry {entry.seq} ({entry.kind} {entry.command!r}): {error}"
                continue
            actual = Vitals(actor["hp"], actor["maxHp"], actor["temp"], actor["exhaustion"])
            if check.model and actual != check.model.vitals:
                yield f"{actor['id']} ends at {actual} in Foundry, and at {check.model.vitals} in the model"

    def check_rulings_in_effect(self):
        """Check that a final shot applies its whole outcome, and that nothing remains of an undone one."""
        undone_ids = {incident.id for incident in self.incidents if incident.status == "undone"}
        for incident in self.incidents:
            impacts = list(incident.applied_impacts)
            is_final = incident.status == "done" and incident.verdict != "vetoed"
            if is_final and isinstance(incident.action, Shot) and impacts != incident.outcome.impacts:
                yield f"{incident.id} applies {impacts}, not its outcome"
            if impacts and incident.id in undone_ids:
                yield f"{incident.id} is undone, and applies {impacts}"
            if any(get_source_incident_id(wound) in undone_ids for item in impacts for wound in item.bled):
                yield f"{incident.id} still bleeds from a shot that is undone"
        for record in self.state.creatures.list_active():
            for wound in record.wounds:
                if get_source_incident_id(wound.id) in undone_ids:
                    yield f"{record.id} still has {wound.id}, whose incident is undone"

    def check_manual_cures(self):
        """Check that Foundry reported a cure only for an effect that a user removed."""
        removed_ids = self.scenario.restored_effect_ids.union(self.report["removedByHand"])
        for incident in self.incidents:
            action = incident.action
            reported = isinstance(action, Removal) and incident.overrides[0].by == "foundry"
            if reported and get_effect_id(action.target.id, action.wound) not in removed_ids:
                yield f"nobody removed {action.wound} from {action.target.id}"

    def check_convergence(self):
        for actor in self.report["actors"]:
            record = self.state.creatures.get(actor["id"])
            if record is None:
                continue
            view = build_creature_view(self.state, record)
            server_effects = {effect.id: json.decode(json.encode(effect)) for effect in view.effects}
            if server_effects != {effect["id"]: effect for effect in actor["effects"]}:
                yield f"{record.id} has the effects {actor['effects']}, and the server has {server_effects}"
            held = {item.id for item in record.sheet.stats.holding}
            foundry_values = actor["hp"], actor["temp"], actor["exhaustion"], set(actor["equipped"])
            if (recorded := (view.hp, view.temp_hp, view.exhaustion, held)) != foundry_values:
                yield f"{record.id} is at {foundry_values}, and the server has {recorded}"
        if (running := [combat.id for combat in self.state.combats.list_active()]) != self.report["fights"]:
            yield f"the server has the fights {running}, not {self.report['fights']}"

    def check_replay(self):
        for source in (self.journal, JournalWithoutSnapshot(self.scenario.database, TABLE_ID)):
            for store, live_store in zip(TableState(source).stores, self.state.stores, strict=True):
                ids = [key for kind, key in self.records if kind == store.kind]
                yield from (
                    f"{store.kind} {key} differs" for key in ids if store.get(key) != live_store.get(key)
                )
                if {item.id for item in store.list_active()} != {
                    item.id for item in live_store.list_active()
                }:
                    yield f"other records of {store.kind} are live"

    def check_log_continuity(self):
        query = "SELECT n FROM lines WHERE audience = ? ORDER BY n"
        stored = {
            audience: [n for (n,) in self.scenario.database.execute(query, (audience,))]
            for audience in ("gm", "public")
        }
        for name, numbers in (stored | {"journal": [entry.seq for entry in self.entries]}).items():
            if numbers != list(range(1, len(numbers) + 1)):
                yield f"{name} has {numbers}"
        if self.scenario.viewer.line_numbers != stored["public"]:
            yield f"the viewer got {self.scenario.viewer.line_numbers} of {len(stored['public'])}"

    def check_no_leaks(self):
        revealed = set()
        for incident in self.scenario.gm.revealed_incidents:
            revealed.update(incident.labels.values())
            if attack := incident.answers.get("attack"):
                revealed.add(str(attack.total))
        for text in (*self.scenario.viewer.frames, *self.report["stored"]):
            if not revealed.issuperset(SECRET_PATTERN.findall(text)):
                yield text

    def check_nothing_pending(self):
        """Check that no work is pending on either side, and that the module raised no error."""
        report, state = self.report, self.state
        yield from report["errors"]
        if not report["settled"] or report["writers"] != 1:
            yield f"settled: {report['settled']}, writers: {report['writers']}"
        yield from (
            f"incident {item.id} is {item.status}: {item.pending_prompt}"
            for item in state.incidents.list_active()
        )
        yield from (
            f"pending publication {item.id} was not published"
            for item in state.pending_publications.list_active()
        )
        for record in state.creatures.list_active():
            if record.operations or not build_creature_view(state, record).synced:
                yield f"{record.id} waits for Foundry"
        yield from (
            f"message {item['id']} is not sent" for item in report["messages"] if not item.get("sent")
        )
        yield from (f"command {key} has no answer" for key in self.scenario.gm.pending_commands)
        for actor in report["actors"]:
            notes = actor["notes"]
            if notes.get("care") or any(
                "receipt" in item for item in notes.get("ledger", {}).get("entries", ())
            ):
                yield f"{actor['id']} still has notes: {notes}"

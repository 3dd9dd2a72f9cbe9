"""Decides a trigger again when the host game applies the damage of its hit.

A trigger first fires from the damage roll. The GM may then apply another amount, or apply it after other
damage. Only such an application is read here, so a replay of the timeline never fires a trigger.
"""

from called_shots import Creature, Outcome, resolve
from called_shots.resolution.questions import Defences, Figure, Question
from called_shots_bridge.table import creatures, extra_damage, host_damage, timeline_views
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_visibility import MAX_INCIDENTS_SEARCHED
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.tray_ruling import compute_ruled_damage


def update_triggers(context: CommandContext) -> None:
    """Resolve again each unaimed hit whose damage the command reported, if its trigger or wounds differ."""
    if not (context.state.timeline_pages.originals and context.rules.options.has_triggers):
        return
    for incident in map(context.state.incidents.__getitem__, _list_applied_hit_ids(context.state)):
        is_amended = any(override.kind == "amend" for override in incident.overrides)
        is_current = incident.status in ("open", "held", "done") and not incident.is_undo_pending
        if is_amended or not is_current or not host_damage.can_trigger(context, incident):
            continue
        revised = host_damage.adopt_host_damage(context, incident)
        old, new = incident.outcome, _preview_outcome(context, revised)
        if (old.trigger or new.trigger) and (old.trigger, old.impacts) != (new.trigger, new.impacts):
            extra_damage.resolve_joined_shot(context, revised)


def _list_applied_hit_ids(state: TableState) -> list[str]:
    """Return the ids of the recent hits of which the host game has applied more damage in this command."""
    ids = []
    for key, old, event in timeline_views.list_changed_events(state):
        creature_id = state.timelines[key.timeline_id].creature_id
        old_amount = host_damage.get_host_amount(old) if old else 0
        if creature_id and event.message and host_damage.get_host_amount(event) > old_amount:
            indices = range(state.creatures[creature_id].history_length)[-MAX_INCIDENTS_SEARCHED:]
            ids += [
                incident.id
                for incident in map(
                    state.incidents.__getitem__, creatures.iter_history(state, creature_id, indices)
                )
                if "damage" in incident.answers and event.message in host_damage.list_roll_messages(incident)
            ]
    return list(dict.fromkeys(ids))


def _preview_outcome(context: CommandContext, incident: Incident) -> Outcome:
    """Return the outcome of `incident` as far as it needs no new roll."""

    def get_answer(question: Question, creature: Creature) -> Figure | None:
        if not isinstance(question, Defences):
            return None
        return Figure(compute_ruled_damage(incident, question, creature.stats))

    rules = context.rulebooks.get_rulebook(incident.settings)
    return resolve(rules, incident.action, get_answer, incident.answers).outcome

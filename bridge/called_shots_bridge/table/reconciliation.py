"""Applies an incident to its creatures, as the difference between the desired and the applied impacts.

The first application, approval, amend, undo and redo all go through `reconcile_incident`. A hit changes HP in
`_apply_impacts`, which edits the hit's timeline event and queues an operation for Foundry.
"""

from msgspec.structs import replace

from called_shots import TurnStart
from called_shots.model.outcome import Impact
from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.table import creatures, form_hp, hp_checks, identity, incident_hp, review, wounds
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.timeline import ReplayResult


def reconcile_incident(context: CommandContext, incident: Incident) -> Incident:
    """Store `incident`, and apply or revert its damage, healing and wounds as its status requires.

    If an override's HP total is uncertain, nothing is applied, and the incident opens an HP check.
    """
    state = context.state
    if incident.history_index is None:
        index = creatures.add_to_history(state, incident.action.target.id, incident.id)
        incident = state.incidents.add(replace(incident, history_index=index))
    incident = incident_hp.reserve_event(context, incident)
    if compute_desired_impacts(state, incident) is None:
        return state.incidents.put(incident)
    is_override = len(incident.overrides) > incident.applied_override_count
    relative_checkpoints = context.relative_checkpoints
    if relative_checkpoints is None and is_override:
        relative_checkpoints = False
        prompt = hp_checks.find_hp_check(
            context, incident, lambda relative: _apply_impacts(context, incident, True, relative)
        )
        if prompt and not context.is_dry_run:
            return hp_checks.suspend_incident(state, incident, prompt)
        if prompt:
            hp_checks.notify_of_check(context, prompt)
    replays = _apply_impacts(context, incident, is_override, relative_checkpoints)
    if not is_override:
        return state.incidents[incident.id]
    current = identity.get_current_record(state, incident.action.target.id)
    form_hp.notify_of_inactive_form(context, state.incidents[incident.id], current, replays)
    return state.incidents.update_fields(
        incident.id,
        applied_override_count=len(incident.overrides),
        replay_notes=hp_checks.list_replay_notes(state, incident, replays),
    )


def compute_desired_impacts(state: TableState, incident: Incident) -> tuple[Impact, ...] | None:
    """Return the impacts that `incident` should have applied, or None to leave the applied ones unchanged."""
    outcome, status = incident.outcome, incident.status
    if status == "undone":
        return ()
    if status not in ("open", "held", "done") or review.is_fully_held(incident) or is_suspended(incident):
        return None
    if status == "open":
        # Damage is applied as soon as it is known. The rest waits until no question is left.
        if outcome.rolled_damage is None or incident.late:
            return None
        # A shot that extra damage has reopened keeps its wounds meanwhile.
        applied, *others = incident.applied_impacts or (Impact(outcome.impact.creature),)
        return (replace(applied, damage=outcome.impact.damage), *others)
    if isinstance(incident.action, TurnStart):
        bled = {
            wound_id: hp
            for wound_id, hp in outcome.impact.bled.items()
            if wounds.is_source_applied(state, wound_id)
        }
        return (replace(outcome.impact, bled=bled, damage=sum(bled.values())),)
    if status == "held" or incident.verdict == "vetoed":
        return tuple(
            review.strip_severe_effects(impact) if review.is_severe(state, incident, impact) else impact
            for impact in outcome.impacts
        )
    return tuple(outcome.impacts)


def is_suspended(incident: Incident) -> bool:
    """Return whether an override of `incident` waits for an answer, so that it has changed nothing yet."""
    prompt = incident.pending_prompt
    return incident.previous is not None or bool(prompt and isinstance(prompt.question, HpCheck))


def _apply_impacts(
    context: CommandContext, incident: Incident, is_override: bool, relative_checkpoints: bool | None
) -> list[ReplayResult]:
    """Apply the desired impacts of `incident` and of the bleeding that it caused: wounds first, then HP."""
    state, incident_ids = context.state, [incident.id]
    _apply_wounds(state, incident)
    for bleed in map(state.incidents.__getitem__, incident.bleed_incident_ids):
        if compute_desired_impacts(state, bleed) not in (None, bleed.applied_impacts):
            _apply_wounds(state, replace(bleed, revision=bleed.revision + 1))
            incident_ids.append(bleed.id)
    replays = incident_hp.update_events(
        context, incident_ids, is_override=is_override, relative_checkpoints=relative_checkpoints
    )
    incident_hp.enqueue_operations(context, incident, replays, is_override=is_override)
    return replays


def _apply_wounds(state: TableState, incident: Incident) -> None:
    """Store `incident` with its desired impacts as the applied ones, and update the creatures' wounds."""
    impacts = compute_desired_impacts(state, incident) or ()
    is_damage_applied = bool(impacts) and incident.outcome.rolled_damage is not None
    state.incidents.put(replace(incident, applied_impacts=impacts, is_damage_applied=is_damage_applied))
    old_ids = [impact.creature for impact in incident.applied_impacts]
    for creature_id in dict.fromkeys([*old_ids, *(impact.creature for impact in impacts)]):
        old, new = (
            incident_hp.get_impact(version, creature_id) for version in (incident.applied_impacts, impacts)
        )
        if old != new and not wounds.get_wound_bearer(state, incident, creature_id).is_deleted:
            if (
                creature_id != incident.action.target.id
                and creature_id not in old_ids
                and not incident.overrides
            ):
                creatures.add_to_history(state, creature_id, incident.id)
            wounds.reconcile_wounds(state, state.incidents[incident.id], old, new)
    if incident.suspended_wounds and incident.status in ("held", "done"):
        state.incidents.update_fields(incident.id, suspended_wounds=())

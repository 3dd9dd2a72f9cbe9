"""Makes what the GM applied with the damage tray the damage of a shot that has dealt none yet."""

from msgspec.structs import replace

from called_shots import Shot
from called_shots.resolution.questions import Blow, Defences, Figure
from called_shots_bridge.table import hp_checks, incidents, prompts, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident, PendingPrompt
from called_shots_bridge.table.state import TableState


def settle_tray_damage(context: CommandContext) -> None:
    """Adopt new tray damage for the shots that have dealt none yet, and offer to refund it for a miss."""
    state = context.state
    for incident in map(state.incidents.__getitem__, _list_candidate_ids(state)):
        shot, key = incident.action, incident.event_keys.get(incident.action.target.id)
        if not (isinstance(shot, Shot) and key and incident.applies_hp) or incident.previous:
            continue
        amount = timeline.get_event(state, key).change.tray_damage
        if not amount or incident.is_damage_applied or incident.status not in ("open", "held", "done"):
            continue
        if incident.finished and incident.outcome.hit is False:
            if (shot.part or shot.request) and prompts.REFUND_CHOICE.key not in incident.answers:
                prompt = PendingPrompt(prompts.build_refund_choice(amount), "gm", shot.target.id)
                hp_checks.suspend_incident(state, replace(incident, revision=incident.revision + 1), prompt)
        elif incident.status != "done" and (adopted := adopt_tray_damage(incident, amount)) != incident:
            incidents.advance_incident(context, adopted)


def _list_candidate_ids(state: TableState) -> list[str]:
    """Return the ids of the incidents that the command finished, or whose tray damage it changed."""
    ids = [
        incident_id
        for incident_id, original in state.incidents.originals.items()
        if original and not original.finished and state.incidents[incident_id].finished
    ]
    for page_id, old_page in state.timeline_pages.originals.items():
        for event in state.timeline_pages[page_id].events:
            if event.is_incident and event.change.tray_damage:
                old = next((e for e in old_page.events if e.id == event.id), None) if old_page else None
                if old is None or old.change.tray_damage != event.change.tray_damage:
                    ids.append(event.id)
    return list(dict.fromkeys(ids))


def adopt_tray_damage(incident: Incident, amount: int) -> Incident:
    """Return `incident` with `amount` as its damage after defences.

    Outside an outage, the unmodified roll is not a ruling, so the shot still adds what its part adds.
    """
    roll, target_id = incident.answers.get("damage"), incident.action.target.id
    is_unmodified = isinstance(roll, Blow) and (
        incident.answers.get(Defences(target_id, roll.parts).key) == Figure(amount)
    )
    ruling = incident.tray_ruling | {incident.damage_message or "": amount}
    if ruling == incident.tray_ruling or (is_unmodified and not incident.late and not incident.tray_ruling):
        return incident
    answers = {key: value for key, value in incident.answers.items() if not key.startswith(Defences.name)}
    return replace(incident, answers=answers, tray_ruling=ruling, late=False)

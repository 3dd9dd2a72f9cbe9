"""What the GM is asked or told when an override replays a timeline."""

from collections.abc import Callable

from msgspec.structs import asdict, replace

from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.views import HpCheck, Operation
from called_shots_bridge.table import creatures, hp_sync, identity, incident_hp, operations, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import infer_change
from called_shots_bridge.table.records import Incident, IncidentSnapshot, PendingPrompt, ReplayNote
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.timeline import ReplayResult


def find_hp_check(
    context: CommandContext, incident: Incident, apply_override: Callable[[bool], list[ReplayResult]]
) -> PendingPrompt | None:
    """Return the question that an override needs, or None if its total is certain.

    `apply_override` takes whether checkpoints are relative. It is run in a rollback scope for each reading.
    """
    state = context.state
    with state.rollback_scope():
        replays = [r for r in apply_override(False) if r.crosses_checkpoint or r.crosses_death]
        totals = [_get_final_hp(state, replay) for replay in replays]
    if not replays:
        return None
    with state.rollback_scope():
        apply_override(True)
        relative_totals = [_get_final_hp(state, replay) for replay in replays]
    for replay, hp, relative_hp in zip(replays, totals, relative_totals, strict=True):
        creature_id = state.timelines[replay.timeline_id].creature_id
        if creature_id and (hp != relative_hp or replay.crosses_death):
            current, _ = timeline.get_final_states(state, replay.timeline_id)
            later = timeline.list_later_events(state, replay.first_key)
            check = HpCheck(
                hp,
                current.hp,
                current.max_hp,
                sum(event.change.healing for event in later),
                len(later),
                len(incident.overrides),
                alternative=relative_hp if hp != relative_hp else current.hp,
                reason="checkpoint" if hp != relative_hp else "death",
            )
            return PendingPrompt(check, "gm", creature_id)
    return None


def suspend_incident(state: TableState, incident: Incident, prompt: PendingPrompt) -> Incident:
    """Store `incident` as open with `prompt`. Dropping it then reverts the override."""
    stored = state.incidents[incident.id]
    previous = stored.previous or IncidentSnapshot.from_incident(stored)
    return state.incidents.put(
        replace(
            incident,
            status="open",
            pending_prompt=prompt,
            previous=previous,
            is_undo_pending=incident.status == "undone",
        )
    )


def adjust_hp(context: CommandContext, incident: Incident, creature_id: str, change: int) -> None:
    """Add `change` to the creature's HP as a manual edit, which is a checkpoint on its timeline."""
    state = context.state
    record = identity.get_hp_record(state, creature_id)
    creature_id = record.id
    current = operations.project_hp_state(state, record)
    desired = replace(current, hp=max(0, min(current.hp + change, max(current.hp, current.max_hp))))
    if desired != current:
        event = hp_sync.build_event(
            context, record, infer_change(current, desired), is_private=incident.private
        )
        timeline.append_event(state, hp_sync.ensure_timeline(context, creature_id), event)
        template = Operation(context.generate_id(), incident.id, override=True)
        operations.enqueue_operation(state, creature_id, desired, template)


def describe_check(check: HpCheck, name: str) -> str:
    reason = "total" if check.alternative is None else check.reason
    return localizer.format_message(f"prompts.hp-check-{reason}", name=name, **asdict(check))


def notify_of_check(context: CommandContext, prompt: PendingPrompt) -> None:
    """Add the question of `prompt` to a preview, which shows the result of the preselected answer."""
    assert isinstance(prompt.question, HpCheck)
    question = describe_check(
        prompt.question, creatures.get_display_name(context.state.creatures[prompt.creature])
    )
    context.notify_gm(localizer.format_message("preview.asks", question=question), ())


def list_replay_notes(
    state: TableState, original: Incident, replays: list[ReplayResult]
) -> tuple[ReplayNote, ...]:
    """Return what the override of `original` changed about its target's past, and cannot restore."""
    target = original.action.target
    incident = state.incidents[original.id]
    key = incident.event_keys.get(target.id)
    replay = next((replay for replay in replays if key and replay.timeline_id == key.timeline_id), None)
    if replay is None:
        return ()
    old, new = (
        incident_hp.get_impact(version.applied_impacts, target.id) for version in (original, incident)
    )
    is_player = state.creatures[target.id].sheet.player
    conditions: dict[ReplayNote, bool] = {
        "would-drop": replay.adds_zero_hp,
        "would-not-drop": replay.removes_zero_hp,
        "death-saves": is_player and (replay.adds_zero_hp or replay.removes_zero_hp),
        "concentration": "concentrating" in target.stats.conditions and new.damage < old.damage,
    }
    return tuple(note for note, applies in conditions.items() if applies)


def describe_replay_notes(incident: Incident) -> list[str]:
    name = incident.labels[incident.action.target.id]
    return [localizer.format_message(f"replay.{note}", name=name) for note in incident.replay_notes]


def _get_final_hp(state: TableState, replay: ReplayResult) -> int:
    return timeline.get_final_states(state, replay.timeline_id)[0].hp

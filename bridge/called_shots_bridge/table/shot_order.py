"""Propagates a change of one shot to the later shots at the same creature."""

from msgspec.structs import replace

from called_shots import Creature, Shot, Wound, resolve
from called_shots.errors import RulesError
from called_shots.model.creature import apply_impact
from called_shots.model.outcome import Impact
from called_shots_bridge.i18n import localizer
from called_shots_bridge.table import incidents, pending_shots, reconciliation, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import HpState, HpStep
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.wounds import is_cured

MAX_FINAL_SHOTS_CHECKED = 100
MAX_PAGES_CHECKED = 16

ImpactChange = tuple[Impact, Impact]
"""A shot's expected impact before and after the current command."""


def update_later_shots(context: CommandContext) -> None:
    """Resolve again the pending shots that follow one that the command changed.

    Final shots keep their results, except for part HP, and the GM is notified of those that would differ.
    """
    state = context.state
    changed = [
        (original, state.incidents[i]) for i, original in state.incidents.originals.items() if original
    ]
    for original, incident in changed:
        if isinstance(incident.action, Shot) and incident.action.target.id in incident.event_keys:
            old, new = map(pending_shots.get_expected_impact, (original, incident))
            if old != new:
                _propagate_change(context, incident, (old, new))


def _propagate_change(context: CommandContext, source: Incident, change: ImpactChange) -> None:
    state, target_id = context.state, source.action.target.id
    source_key = source.event_keys[target_id]
    pending = {shot.id: shot for shot in pending_shots.list_pending_shots(state, source_key.timeline_id)}
    last_pending_page = max(
        (shot.event_keys[shot.action.target.id].page_number for shot in pending.values()), default=0
    )
    later_steps: list[HpStep] = []
    for key, step in timeline.iter_later_steps(state, source_key):
        is_past_limit = (
            len(later_steps) >= MAX_FINAL_SHOTS_CHECKED
            or key.page_number > source_key.page_number + MAX_PAGES_CHECKED
        )
        if is_past_limit and key.page_number > last_pending_page:
            break
        if step.event.id in pending or (step.event.is_incident and not is_past_limit):
            later_steps.append(step)
    unapplied, changes, affected = Impact(target_id), [change], []
    for shot_id in pending.keys() - {step.event.id for step in later_steps}:
        unapplied = pending_shots.add_unapplied_impact(unapplied, pending[shot_id])
    for step in later_steps:
        shot = state.incidents[step.event.id]
        if not isinstance(shot.action, Shot) or not pending_shots.targets_timeline(
            shot, source_key.timeline_id
        ):
            continue
        # The event of a hit that the host game applies is not at the position of its damage.
        values = step.before if shot.applies_hp else None
        target = _revise_target(state, shot.action, values, unapplied, changes)
        revised = replace(shot, action=replace(shot.action, target=target))
        if shot.id in pending:
            revised = _resolve_again(context, shot, revised)
            changes.append(
                (pending_shots.get_expected_impact(shot), pending_shots.get_expected_impact(revised))
            )
            unapplied = pending_shots.add_unapplied_impact(unapplied, revised)
        elif shot.status in ("done", "undone") and revised.action != shot.action:
            if _list_pool_wounds(shot, target) != _list_pool_wounds(shot, shot.action.target):
                revised = _update_part_damage(context, revised)
                changes.append(
                    (pending_shots.get_expected_impact(shot), pending_shots.get_expected_impact(revised))
                )
            if shot.status == "done" and _resolves_differently(context, revised):
                affected.append(shot)
    if affected:
        context.notify_gm(localizer.format_message("notices.built-on"), tuple(map(_describe_shot, affected)))


def refresh_target_hp(state: TableState, incident: Incident) -> Incident:
    """Return the final shot `incident` with the HP that now precedes it, which overrides may have changed."""
    shot, key = incident.action, incident.event_keys.get(incident.action.target.id)
    if not (isinstance(shot, Shot) and key and incident.applies_hp) or incident.dealt_elsewhere:
        return incident
    if pending_shots.list_pending_shots(state, key.timeline_id):  # the timeline may lack their damage
        return incident
    stats = timeline.get_step(state, key).before.copy_into(shot.target.stats)
    return replace(incident, action=replace(shot, target=replace(shot.target, stats=stats)))


def _list_pool_wounds(shot: Incident, target: Creature) -> list[Wound]:
    """Return the wounds of `target` that record damage to the part that `shot` hit."""
    return [wound for wound in target.wounds if wound.drained and wound.part == shot.outcome.part]


def _update_part_damage(context: CommandContext, revised: Incident) -> Incident:
    revised = resolve_part_damage(context, revised)
    if revised.status == "undone":
        return context.state.incidents.put(revised)
    return reconciliation.reconcile_incident(context, revised)


def resolve_part_damage(context: CommandContext, revised: Incident) -> Incident:
    """Return the final shot `revised` with the damage that its part now takes. Its other wounds are kept."""
    try:
        outcome = resolve(
            context.rulebooks.get_rulebook(revised.settings), revised.action, None, revised.answers
        ).outcome
    except RulesError:
        return revised
    if not all(
        any(step.rule == "pool" for step in version.working) for version in (outcome, revised.outcome)
    ):
        return revised
    impact, *others = revised.outcome.impacts
    impacts = [replace_part_damage(impact, outcome.impact), *others]
    return replace(revised, outcome=replace(revised.outcome, impacts=impacts))


def replace_part_damage(impact: Impact, source: Impact) -> Impact:
    """Return `impact` with the part damage of `source` in place of its own."""
    part_damage = [wound for wound in source.inflicted if wound.drained]
    return replace(impact, inflicted=[*part_damage, *(w for w in impact.inflicted if not w.drained)])


def _revise_target(
    state: TableState, shot: Shot, values: HpState | None, unapplied: Impact, changes: list[ImpactChange]
) -> Creature:
    """Return the target of `shot` with the HP `values`, if any, and with the wounds of `changes` replaced."""
    wounds = {wound.id: wound for wound in shot.target.wounds}
    for old, new in changes:
        healed = {w.id: w.drained - wounds[w.id].drained for w in old.inflicted if w.id in wounds}
        for wound in old.inflicted:
            if wound not in new.inflicted:
                wounds.pop(wound.id, None)
        for wound in new.inflicted:
            has_ended = wound.instant or (wound.ends and wound.ends.is_reached(shot.now))
            if wound in old.inflicted or has_ended or (wound.id not in healed and is_cured(state, wound.id)):
                continue
            wounds[wound.id] = replace(wound, drained=max(0, wound.drained - healed.get(wound.id, 0)))
    stats = apply_impact(values.copy_into(shot.target.stats), unapplied) if values else shot.target.stats
    return replace(shot.target, stats=stats, wounds=tuple(wounds.values()))


def _resolve_again(context: CommandContext, shot: Incident, revised: Incident) -> Incident:
    """Store and return `revised`, a pending `shot` with a revised target, resolved again if that matters."""
    if revised.action == shot.action:
        return shot
    try:
        resolution = resolve(
            context.rulebooks.get_rulebook(shot.settings), revised.action, None, shot.answers
        )
    except RulesError:  # its part is now destroyed, so it keeps its result for the GM to review
        return shot
    if resolution.outcome.trigger and not shot.outcome.trigger:  # a replay never fires a trigger
        return shot
    question = shot.pending_prompt.question if shot.pending_prompt else None
    if (resolution.outcome, resolution.question) == (shot.outcome, question):
        return context.state.incidents.put(revised)
    return incidents.advance_incident(context, revised)


def _resolves_differently(context: CommandContext, revised: Incident) -> bool:
    try:
        resolution = resolve(
            context.rulebooks.get_rulebook(revised.settings), revised.action, None, revised.answers
        )
    except RulesError:
        return True
    return resolution.question is not None or resolution.outcome.impacts != revised.outcome.impacts


def _describe_shot(incident: Incident) -> str:
    assert isinstance(incident.action, Shot)
    names = [localizer.wound(wound).name for impact in incident.outcome.impacts for wound in impact.inflicted]
    return localizer.format_message(
        "notices.later-shot",
        attacker=incident.labels[incident.action.attacker.id],
        damage=incident.outcome.impact.damage,
        wounds=", ".join(names) or localizer.format_message("wounds.none"),
    )

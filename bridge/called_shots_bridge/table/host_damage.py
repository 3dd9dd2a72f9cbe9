"""Reads what the host game applied of an unaimed hit, which decides whether that hit fires a trigger."""

from collections import Counter

from msgspec.structs import replace

from called_shots import Shot, Stats
from called_shots.resolution.questions import Defences
from called_shots_bridge.table import identity, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import HpEvent
from called_shots_bridge.table.records import Incident


def can_trigger(context: CommandContext, incident: Incident) -> bool:
    """Return whether `incident` is an unaimed attack that the host game applies, with a trigger enabled."""
    shot = incident.action
    is_unaimed = isinstance(shot, Shot) and shot.part is None and not incident.applies_hp
    return is_unaimed and context.rulebooks.get_rulebook(incident.settings).options.has_triggers


def list_roll_messages(incident: Incident) -> list[str]:
    """Return the chat messages of the damage roll and the extra rolls of `incident`."""
    extra_rolls = incident.action.extra_damage if isinstance(incident.action, Shot) else ()
    return list(filter(None, (incident.damage_message, *(roll.message for roll in extra_rolls))))


def get_host_amount(event: HpEvent) -> int:
    """Return the damage in `event` that the host game applied itself."""
    return event.change.tray_damage + (0 if event.is_incident else event.change.damage)


def adopt_host_damage(context: CommandContext, incident: Incident, hp_change: int = 0) -> Incident:
    """Return `incident` with the amounts that the host game applied, and the target's HP before the first.

    If it has applied none, the target's HP is taken without `hp_change`, its change since the damage roll.
    An incident for which `can_trigger` is false is returned unchanged.
    """
    shot, state = incident.action, context.state
    if not (isinstance(shot, Shot) and can_trigger(context, incident)):
        return incident
    # The host game applies each roll as it is, so no critical dice may be added or removed.
    is_critical = incident.outcome.critical if shot.critical is None else shot.critical
    extra_rolls = tuple(replace(r, blow=replace(r.blow, critical=is_critical)) for r in shot.extra_damage)
    timeline_id = identity.get_hp_record(state, shot.target.id).timeline_id
    messages, amounts, first_key = list_roll_messages(incident), Counter[str](), None
    for key, event in timeline.iter_recent_events(state, timeline_id) if timeline_id else ():
        if event.message in messages and get_host_amount(event):
            amounts[str(event.message)] += get_host_amount(event)
            first_key = key
    stats = shot.target.stats
    if first_key is None:
        stats = _revert_hp_change(stats, hp_change)
    elif not any(impact.loss for impact in incident.applied_impacts):  # its own loss may precede `first_key`
        stats = timeline.get_step(state, first_key).before.copy_into(stats)
    shot = replace(shot, target=replace(shot.target, stats=stats), extra_damage=extra_rolls)
    if not amounts:
        return replace(incident, action=shot)
    answers = {key: value for key, value in incident.answers.items() if not key.startswith(Defences.name)}
    return replace(incident, action=shot, answers=answers, tray_ruling=dict(amounts))


def _revert_hp_change(stats: Stats, hp_change: int) -> Stats:
    if not hp_change:
        return stats
    total = max(0, stats.hp + stats.temp_hp - hp_change)
    hp = min(stats.full_hp, max(0, total - stats.temp_hp))
    return replace(stats, hp=hp, max_hp=stats.full_hp, temp_hp=total - hp)

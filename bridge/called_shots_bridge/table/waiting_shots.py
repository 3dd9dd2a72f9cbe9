"""Decides a damage roll that waited for the server, from what has happened to its target since the roll."""

from msgspec.structs import replace

from called_shots import Shot
from called_shots_bridge.protocol.commands import Reading, RollDamage
from called_shots_bridge.table import (
    operations,
    timeline,
    tray_adoption,
    tray_damage,
)
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import EventKey, HpStep
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState

MAX_UNCONFIRMED_AGE_SECONDS = 600
"""The GM is asked about a roll that has waited longer than this."""


def decide_damage_roll(
    context: CommandContext, incident: Incident, command: RollDamage, *, is_stale: bool
) -> Incident:
    """Return `incident` with the tray's amount as its ruling, or with `late` set if the GM must be asked.

    `incident` must have the roll of `command` and its timeline event. With `is_stale`, the attack is so old
    that the roll never lands by itself.
    """
    state, target = context.state, incident.action.target
    key = incident.event_keys.get(target.id)
    if key is None:
        return incident
    reading = _find_reading(incident, command)
    if isinstance(incident.action, Shot):  # the tray may have applied extra rolls that preceded this one
        ruling = {
            extra.message: amount
            for extra in incident.action.extra_damage
            if (amount := _get_tray_amount(state, key, extra.message, reading)) is not None
        }
        incident = replace(incident, tray_ruling=incident.tray_ruling | ruling)
    amount = timeline.get_event(state, key).change.tray_damage
    if amount or _has_zero_tray_record(reading, command.message):
        stats = timeline.get_step(state, key).before.copy_into(target.stats)
        action = replace(incident.action, target=replace(target, stats=stats))
        return tray_adoption.adopt_tray_damage(replace(incident, action=action, late=command.late), amount)
    if is_stale:
        return replace(incident, late=True)
    return _ask_if_uncertain(context, incident, command, key) if command.late else incident


def decide_extra_roll(context: CommandContext, incident: Incident, command: RollDamage) -> Incident:
    """Like `decide_damage_roll`, for an extra roll that has just joined `incident`."""
    state, key = context.state, incident.event_keys.get(incident.action.target.id)
    if key is None or not incident.applies_hp or not incident.outcome.hit:
        return incident
    message = command.message or command.id
    tray_amount = _get_tray_amount(state, key, message, _find_reading(incident, command))
    if tray_amount is not None and (command.late or incident.tray_ruling):
        return replace(incident, tray_ruling=incident.tray_ruling | {message: tray_amount})
    if command.late and incident.is_damage_applied and not incident.tray_ruling:
        return _ask_if_uncertain(context, incident, command, key)
    return incident


def _get_tray_amount(state: TableState, key: EventKey, message: str, reading: Reading | None) -> int | None:
    """Return what the tray has applied of the roll `message` on the timeline of `key`, or None if unused."""
    found = tray_damage.find_roll_event(state, key.timeline_id, message)
    amount = found[1].change.tray_damage if found else 0
    return amount if amount or _has_zero_tray_record(reading, message) else None


def _has_zero_tray_record(reading: Reading | None, message: str | None) -> bool:
    """Return whether the tray applied the roll `message` for 0 damage, which leaves no timeline event."""
    tray = reading.sheet.trays.get(message) if reading and message else None
    return tray is not None and tray.amount == 0


def _ask_if_uncertain(
    context: CommandContext, incident: Incident, command: RollDamage, key: EventKey
) -> Incident:
    """Return `incident` with `late` set, unless the roll is recent and the target's HP is unchanged."""
    state, reading = context.state, _find_reading(incident, command)
    hp_change = reading.hp_change if reading else None
    steps = _list_external_steps(state, key, context.timestamp - command.age)
    # A checkpoint or tray damage has the time at which it was first seen, so it may precede the roll.
    if hp_change is not None:
        steps = [s for s in steps if not (s.event.change.checkpoint or s.event.change.tray_damage)]
    if not (hp_change or steps) and 0 < command.age < MAX_UNCONFIRMED_AGE_SECONDS:
        return incident
    current = operations.project_hp_state(state, state.creatures[incident.action.target.id])
    total = current.hp + current.temp
    if hp_change is None:
        hp_change = sum(map(_get_total_change, steps))
    hp_at_roll = max(0, total - hp_change) if command.age else None
    return replace(incident, late=True, hp_at_roll=hp_at_roll, hp_at_return=total)


def _find_reading(incident: Incident, command: RollDamage) -> Reading | None:
    return next((r for r in command.targets if r.sheet.id == incident.action.target.id), None)


def _list_external_steps(state: TableState, key: EventKey, rolled_at: float) -> list[HpStep]:
    """Return the steps after `key` and `rolled_at` in which anything but this server changed the HP."""
    return [
        step
        for _, step in timeline.iter_later_steps(state, key)
        if step.event.at >= rolled_at
        and (not step.event.is_incident or step.event.change.tray_damage)
        and _get_total_change(step)
    ]


def _get_total_change(step: HpStep) -> int:
    return step.after.hp + step.after.temp - step.before.hp - step.before.temp

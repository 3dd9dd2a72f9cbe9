"""Turns and world time.

A creature ages by the combat that most recently reported a turn with it in the order, and otherwise by world
time.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import floor

from msgspec.structs import replace

from called_shots import Now, Shot, TimePasses, TurnStart
from called_shots.actions.wound_removal import is_expired
from called_shots.model.timing import COMBAT, ROUND_SECONDS
from called_shots.model.wound import deduplicate_wounds
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.commands import EndCombat, SetTime, Turn
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.table import bleeding, creatures, incidents, shots, turn_order
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.events import MilestoneEvent
from called_shots_bridge.table.records import Combat, CreatureRecord, Incident
from called_shots_bridge.table.wounds import get_source_incident_id

BLEED_NOTICE_MIN_SECONDS = 60
"""The smallest clock advance that notifies the GM of bleeding. It avoids notices from a real-time clock."""


def handle_turn(context: CommandContext, command: Turn) -> None:
    if command.position >= len(command.order):
        raise ProtocolError("invalid", "`position` must be an index into `order`.", "position")
    if not _accept_report(context, command.age):
        return
    state = context.state
    if command.sheet and state.creatures.get(command.sheet.id):
        creatures.upsert_creature(context, command.sheet, "sheet")
    previous = state.combats.get(command.combat)
    previous = previous if previous and previous.running else None
    start, end = _build_combat_range(context, command, previous)
    if previous is None:
        context.log_events.append(MilestoneEvent("fight-start"))
    elif end.highest_round > previous.highest_round:
        context.log_events.append(MilestoneEvent("round", end.highest_round))
    state.combats.put(start)
    _update_members(context, previous, start, has_turn_changed=end.sequence != start.sequence)
    state.combats.put(end)
    for shot in [] if context.settings.paused else bleeding.list_open_shots(context):
        target = state.creatures[shot.action.target.id]
        if target.combat == end.id:
            turns = _list_skipped_turns(target, start, end, after_round=0)
            if end.order[end.position].creature == target.id:
                turns.append(creatures.get_creature_time(state, target))
            bleeding.record_missed_turns(context, shot, turns)
    for record in _list_wounded(context, end.id):
        _catch_up(context, record, start, end)
        _expire_wounds(context, state.creatures[record.id])
    _start_turn(context, end)


def handle_end_combat(context: CommandContext, command: EndCombat) -> None:
    if _accept_report(context, command.age):
        _end_combat(context, command.combat)


def handle_set_time(context: CommandContext, command: SetTime) -> None:
    if not _accept_report(context, command.age):
        return
    state = context.state
    for combat in state.combats.list_active():
        if command.combats is not None and combat.id not in command.combats:
            _end_combat(context, combat.id)
    table_record, world_time = state.table_record, floor(command.seconds)
    elapsed_seconds = 0 if table_record.world_time is None else world_time - table_record.world_time
    if -ROUND_SECONDS <= elapsed_seconds < 0 and state.combats.list_active():
        return  # a combat stepped back, and will add these seconds again
    state.table_records.update_fields(
        table_record.id, world_time=world_time, seconds=table_record.seconds + max(0, elapsed_seconds)
    )
    if elapsed_seconds > 0:
        for record in _list_wounded(context, None):
            _expire_wounds(context, record)
    if elapsed_seconds >= BLEED_NOTICE_MIN_SECONDS:
        _notify_of_wounds(context, "still-bleeding", state.creatures.list_active(), bleeding_only=True)


def age_finished_shots(context: CommandContext) -> None:
    """Age the wounds of the shots that the command finished by the time that has passed since their rolls."""
    state = context.state
    for shot in state.incidents.get_modified():
        if shot.status != "done" or not isinstance(shot.action, Shot):
            continue
        if shot.missed_turns:
            bleeding.bleed_for_missed_turns(context, shot)
        original = state.incidents.originals[shot.id]
        if original and original.status != "done" and shot.action.now.order:
            _expire_combat_wounds(context, shot)


def _accept_report(context: CommandContext, age: float) -> bool:
    """Return False for a delayed report that precedes the last live one. Store the time of a live one."""
    table_record = context.state.table_record
    if not age:
        context.state.table_records.update_fields(table_record.id, clock_reported_at=context.timestamp)
    return not age or context.timestamp - age > table_record.clock_reported_at


def _build_combat_range(
    context: CommandContext, command: Turn, previous: Combat | None
) -> tuple[Combat, Combat]:
    """Return the combat at its previous turn and at that of `command`, both with the new turn order."""
    order = turn_order.merge_turn_order(previous.order, command.order) if previous else command.order
    present_ids = {slot.id for slot in command.order}
    end = Combat(
        command.combat,
        command.round,
        order,
        order.index(command.order[command.position]),
        highest_round=max(command.round, previous.highest_round if previous else 0),
        removed_slot_ids=tuple(slot.id for slot in order if slot.id not in present_ids),
        sequence=context.state.seq + 1,
    )
    if previous is None:
        return end, end
    position = turn_order.find_slot_index(order, previous.order[previous.position].id) or 0
    start = replace(end, round=previous.round, position=position, sequence=previous.sequence)
    return start, start if (start.round, start.position) == (end.round, end.position) else end


def _update_members(
    context: CommandContext, previous: Combat | None, combat: Combat, *, has_turn_changed: bool
) -> None:
    """Move creatures to and from the clock of `combat`.

    A repeated turn moves only those that it adds, so a combat that was left open takes none from another.
    """
    state, member_ids = context.state, combat.creature_ids
    previous_ids = previous.creature_ids if previous else {}
    for creature_id in previous_ids:
        record = state.creatures.get(creature_id)
        if record and record.combat == combat.id and creature_id not in member_ids:
            _move_to_combat(context, record, None)
    for creature_id, slot_id in member_ids.items():
        record = state.creatures.get(creature_id)
        if record is None:
            continue
        if record.combat != combat.id and (has_turn_changed or creature_id not in previous_ids):
            _move_to_combat(context, record, combat, is_new_member=creature_id not in previous_ids)
        elif record.combat == combat.id and record.wounds and previous and previous.order != combat.order:
            wounds = (
                turn_order.preserve_expiry(wound, slot_id, previous.order, combat.order)
                for wound in record.wounds
            )
            state.creatures.update_fields(record.id, wounds=tuple(wounds))


def _list_skipped_turns(record: CreatureRecord, start: Combat, end: Combat, after_round: int) -> list[Now]:
    """Return the creature's first turn of each round after `after_round`, between `start` and `end`."""
    if after_round >= start.round:
        start = replace(start, round=after_round + 1, position=-1)
    turns = _iter_first_per_round(turn_order.iter_skipped_turns(start, end, record.id))
    return [
        Now(round_number * ROUND_SECONDS + record.clock_offset, end.order, position)
        for round_number, position in islice(turns, bleeding.MAX_MISSED_TURNS)
    ]


def _iter_first_per_round(turns: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    last_round = None
    for round_number, position in turns:
        if round_number != last_round:
            yield round_number, position
        last_round = round_number


def _catch_up(context: CommandContext, record: CreatureRecord, start: Combat, end: Combat) -> None:
    """Bleed for the creature's turns that were skipped between `start` and `end`."""
    state = context.state
    if record.last_turn_round is None:  # after a restore, Foundry may have the bleeding of those turns
        last_turn_round = creatures.compute_last_turn_round(state, record)
        state.creatures.update_fields(record.id, last_turn_round=last_turn_round)
        return
    turns = _list_skipped_turns(record, start, end, record.last_turn_round)
    if not turns:
        return
    now = creatures.get_creature_time(state, record)
    is_turn_due = now.turn and now.turn.creature == record.id and now.seconds > turns[-1].seconds
    includes_current = is_turn_due and len(turns) >= bleeding.MAX_UNCONFIRMED_TURNS
    if includes_current:  # so that it counts towards the limit
        turns.append(now)
    round_start = start if start.round == end.round else replace(start, round=end.round, position=-1)
    is_round_taken = includes_current or any(turn_order.iter_skipped_turns(round_start, end, record.id))
    state.creatures.update_fields(record.id, last_turn_round=end.round - (not is_round_taken))
    if not context.settings.paused:
        bleeding.bleed_for_turns(context, record.id, turns)


def _start_turn(context: CommandContext, combat: Combat) -> None:
    """Regenerate and bleed the creature whose turn it is, unless it has already done so in this round."""
    state = context.state
    record = state.creatures.get(combat.order[combat.position].creature)
    if not (record and record.wounds and record.combat == combat.id):
        return
    if (record.last_turn_round or 0) >= combat.round:
        return
    record = state.creatures.update_fields(record.id, last_turn_round=combat.round)
    if not context.settings.paused:
        action = TurnStart(creatures.project_creature(state, record))
        incidents.run_action(context, action, [record], card=record.hosted)


def _end_combat(context: CommandContext, combat_id: str) -> None:
    state = context.state
    combat = state.combats.get(combat_id)
    if combat is None or not combat.running:
        return
    for incident in shots.list_awaiting_damage(context):
        if state.creatures[incident.action.target.id].combat in (None, combat.id):
            incidents.close_incident(context, incident, "lapsed")
    participant_ids = dict.fromkeys(slot.creature for slot in combat.order)
    wounded = _list_wounded(context, combat.id)
    wounded += [record for record in _list_wounded(context, None) if record.id in participant_ids]
    for wounded_record in wounded:
        _expire_wounds(context, wounded_record, combat_ended=True)
    state.combats.update_fields(combat.id, running=False)
    context.log_events.append(MilestoneEvent("fight-end"))
    for creature_id in participant_ids:
        record = state.creatures.get(creature_id)
        if record and record.combat == combat.id:
            _move_to_combat(context, record, None)
    _notify_of_wounds(
        context, "aftermath", [state.creatures[record.id] for record in wounded], bleeding_only=False
    )


def _expire_combat_wounds(context: CommandContext, shot: Incident) -> None:
    """End the wounds of `shot` that last until the end of its combat, if that combat is over."""
    state = context.state
    record = state.creatures[shot.action.target.id]
    wounds = tuple(w for w in record.wounds if w.until == COMBAT and get_source_incident_id(w.id) == shot.id)
    if wounds and record.combat is None:
        creature = replace(creatures.project_creature(state, record), wounds=wounds)
        action = TimePasses(creature, creatures.get_creature_time(state, record), combat_ended=True)
        incidents.run_action(context, action, [record])


def _list_wounded(context: CommandContext, combat_id: str | None) -> list[CreatureRecord]:
    return [
        record
        for record in context.state.creatures.list_active()
        if record.wounds and record.combat == combat_id
    ]


def _expire_wounds(context: CommandContext, record: CreatureRecord, combat_ended: bool = False) -> None:
    context.state.creatures.put(record)  # mark it modified, so the GM receives the new remaining times
    now = creatures.get_creature_time(context.state, record)
    if not any(is_expired(wound, now, combat_ended) for wound in record.wounds):
        return
    creature = creatures.project_creature(context.state, record)
    # A wound that can worsen may prompt the GM, so the others expire first in their own incident.
    non_worsening = tuple(wound for wound in creature.wounds if not wound.worsens)
    incidents.run_action(
        context, TimePasses(replace(creature, wounds=non_worsening), now, combat_ended), [record]
    )
    if len(non_worsening) == len(creature.wounds):
        return
    action = TimePasses(
        creatures.project_creature(context.state, context.state.creatures[record.id]), now, combat_ended
    )
    for incident in context.state.incidents.list_active():
        if (
            incident.pending_prompt
            and isinstance(incident.action, TimePasses)
            and incident.action.target.id == record.id
        ):
            if combat_ended and not incident.previous:  # a combat ends once, so the pending incident takes it
                incidents.advance_incident(context, replace(incident, action=action))
            return
    incidents.run_action(context, action, [record])


def _move_to_combat(
    context: CommandContext, record: CreatureRecord, combat: Combat | None, *, is_new_member: bool = False
) -> None:
    """Attach the creature to the clock of `combat` (None: the table's), preserving its own time."""
    state = context.state
    moved = replace(record, combat=combat.id if combat else None, clock_offset=0)
    seconds, base_seconds = (creatures.get_creature_time(state, r).seconds for r in (record, moved))
    last_turn_round = record.last_turn_round
    if last_turn_round is not None:
        last_turn_round = (
            combat.round - 1 if combat and is_new_member else creatures.compute_last_turn_round(state, moved)
        )
    state.creatures.put(replace(moved, clock_offset=seconds - base_seconds, last_turn_round=last_turn_round))


def _notify_of_wounds(
    context: CommandContext, notice_key: str, records: list[CreatureRecord], *, bleeding_only: bool
) -> None:
    details = []
    for record in records:
        stats = creatures.project_creature(context.state, record).stats
        if "dead" in stats.conditions or not (stats.hp or record.sheet.player):
            continue
        for wound in deduplicate_wounds(record.wounds):
            bleeds = bleeding.is_bleeding(wound)
            if bleeds or not bleeding_only:
                ends = [localizer.format_message("wounds.time")] if wound.ends else []
                cures = localizer.join_or(
                    [*ends, *map(localizer.describe_cure, wound.cures)]
                ) or localizer.format_message("wounds.gm")
                key = "notices.bleeds" if bleeds else "notices.wounded"
                details.append(
                    localizer.format_message(
                        key,
                        name=creatures.get_display_name(record),
                        wound=localizer.wound(wound).name,
                        cures=cures,
                    )
                )
    if details:
        context.notify_gm(localizer.format_message(f"notices.{notice_key}"), tuple(details))

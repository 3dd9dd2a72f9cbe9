"""Bleeding for turns that have already passed: skipped ones, and those that a shot waited through."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from called_shots import Now, Shot, TurnStart, Wound
from called_shots.actions.time_actions import MissedBleed
from called_shots.model.effects import Bleed
from called_shots.model.timing import Expiry
from called_shots.model.wound import deduplicate_wounds
from called_shots_bridge.table import creatures, incidents, pending_shots, wounds
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.turn_order import find_slot_index

MAX_UNCONFIRMED_TURNS = 10
"""The GM is asked before more turns than this bleed at once."""
MAX_MISSED_TURNS = 100


def is_bleeding(wound: Wound) -> bool:
    return any(isinstance(effect, Bleed) for effect in wound.effects)


def bleed_for_turns(
    context: CommandContext, creature_id: str, turns: Sequence[Now], wound_ids: set[str] | None = None
) -> None:
    """Bleed once for each of `turns`, from the wounds that had not expired by then.

    With `wound_ids`, only those wounds bleed, and the creature does not regenerate again.
    """
    state = context.state

    def list_bleeding(turn: Now) -> list[Wound]:
        current = deduplicate_wounds(w for w in state.creatures[creature_id].wounds if _lasts_until(w, turn))
        return [w for w in current if is_bleeding(w) and (wound_ids is None or w.id in wound_ids)]

    turns = [turn for turn in turns if list_bleeding(turn)]
    record = state.creatures[creature_id]
    if len(turns) > MAX_UNCONFIRMED_TURNS:
        bleeding = [wound for turn in turns for wound in list_bleeding(turn)]
        missed = tuple(MissedBleed(w, bleeding.count(w)) for w in {w.id: w for w in bleeding}.values())
        action = TurnStart(creatures.project_creature(state, record), missed)
        incidents.run_action(context, action, [record], card=record.hosted)
        return
    for turn in turns:
        creature = creatures.project_creature(state, state.creatures[creature_id])
        creature = replace(creature, wounds=tuple(list_bleeding(turn)))
        if wound_ids is not None:
            creature = replace(creature, stats=replace(creature.stats, regeneration=None))
        incidents.run_action(context, TurnStart(creature), [record], card=record.hosted)


def list_open_shots(context: CommandContext) -> list[Incident]:
    """Return the shots whose wounds wait for a roll or an answer."""
    return [
        incident
        for incident in context.state.incidents.list_active()
        if incident.status == "open" and incident.has_effects and pending_shots.is_pending(incident)
    ]


def record_missed_turns(context: CommandContext, shot: Incident, turns: Iterable[Now]) -> None:
    """Store on `shot` those of its target's `turns` that follow the attack, at most one per round."""
    assert isinstance(shot.action, Shot)
    attack_time, missed = shot.action.now, list(shot.missed_turns)
    for turn in turns:
        assert turn.turn
        is_after_attack = not Expiry(turn.seconds, turn.turn.id).is_reached(attack_time)
        if is_after_attack and (not missed or turn.seconds > missed[-1].seconds):
            missed.append(Expiry(turn.seconds, turn.turn.id))
    if (missed_turns := tuple(missed[:MAX_MISSED_TURNS])) != shot.missed_turns:
        context.state.incidents.update_fields(shot.id, missed_turns=missed_turns)


def bleed_for_missed_turns(context: CommandContext, shot: Incident) -> None:
    """Bleed the wounds that `shot` has just inflicted, for the turns that it waited through."""
    assert isinstance(shot.action, Shot)
    state, order = context.state, shot.action.now.order
    state.incidents.update_fields(shot.id, missed_turns=())
    record = state.creatures[shot.action.target.id]
    turns = [Now(turn.seconds, order, find_slot_index(order, turn.slot) or 0) for turn in shot.missed_turns]
    own = [wound for wound in record.wounds if wounds.get_source_incident_id(wound.id) == shot.id]
    already_bled = {wound.group for wound in record.wounds if wound not in own}
    bleed_for_turns(context, record.id, turns, {wound.id for wound in own if wound.group not in already_bled})


def _lasts_until(wound: Wound, turn: Now) -> bool:
    """Return whether `wound` is in effect at `turn`. One that can worsen lasts until the GM's verdict."""
    return bool(wound.worsens) or not (wound.ends and wound.ends.is_reached(turn))

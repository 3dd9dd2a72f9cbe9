"""Computes the damage of a hit when the GM has applied some of its rolls with the damage tray."""

from called_shots import Shot
from called_shots.model.stats import Stats
from called_shots.resolution.defences import apply_defences
from called_shots.resolution.questions import Blow, Defences
from called_shots_bridge.table.records import Incident


def compute_ruled_damage(incident: Incident, question: Defences, stats: Stats) -> int:
    """Return the answer to `question` under `incident.tray_ruling`.

    Defences apply once, to the whole hit. Each roll that the tray applied then changes the total by the
    difference between the tray's amount and the damage of that roll alone.
    """
    extra_rolls = incident.action.extra_damage if isinstance(incident.action, Shot) else ()
    rolls = {extra.message: extra.blow for extra in extra_rolls}
    own_message, own_roll = incident.damage_message or "", incident.answers.get("damage")
    if isinstance(own_roll, Blow) and own_message in incident.tray_ruling:
        # The ruling replaces the dice and the multiplier that the part would add.
        rolls[own_message] = own_roll
        question = Defences(question.creature, tuple(part for roll in rolls.values() for part in roll.parts))
    total = apply_defences(stats, question)
    for message, roll in rolls.items():
        if message in incident.tray_ruling:
            unscaled_amount = apply_defences(stats, Defences(question.creature, roll.parts))
            total += incident.tray_ruling[message] - unscaled_amount
    return max(0, total)

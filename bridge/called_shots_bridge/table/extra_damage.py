"""Joins extra damage rolls, such as Sneak Attack, to their hit, and removes them again."""

from msgspec.structs import replace

from called_shots import Shot
from called_shots.actions.shot import MAX_EXTRA_ROLLS, ExtraDamage
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.commands import RollDamage
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.table import creatures, host_damage, incidents, reconciliation, shots, waiting_shots
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident, IncidentSnapshot


def handle_damage(context: CommandContext, command: RollDamage) -> Incident | None:
    handler = handle_extra_roll if command.extra else shots.handle_damage_roll
    return handler(context, command)


def handle_extra_roll(context: CommandContext, command: RollDamage) -> Incident | None:
    """Add the roll of `command` to its shot, and resolve that again. This is play, and not an override."""
    if command.attack is None:
        raise ProtocolError("invalid", "With `extra`, `attack` is required.", "attack")
    incident = shots.find_shot(context, command.card, command.attack)
    if incident is None or incident.status not in ("open", "held", "done", "undone"):
        return None
    for reading in command.targets:
        if reading.sheet.id == incident.action.target.id:
            creatures.upsert_creature(context, reading.sheet, "targets")
    extra = ExtraDamage(command.message or command.id, command.blow, command.label)
    external_rolls = {extra.message: command.dealt_elsewhere} if command.dealt_elsewhere else {}
    joined = replace(
        incident,
        action=attach_roll(incident, extra, "blow"),
        external_rolls=incident.external_rolls | external_rolls,
        private=incident.private or command.private,
    )
    joined = host_damage.adopt_host_damage(context, joined)
    joined = waiting_shots.decide_extra_roll(context, joined, command)
    if incident.previous and isinstance(shot := incident.previous.action, Shot):
        # Cancelling the unfinished override must keep this roll.
        shot = replace(shot, extra_damage=(*shot.extra_damage, extra))
        joined = replace(joined, previous=replace(incident.previous, action=shot, finished=False))
    if incident.status == "undone" or incident.is_undo_pending:  # a redo resolves it with this roll
        return context.state.incidents.put(replace(joined, finished=False, revision=incident.revision + 1))
    return resolve_joined_shot(context, joined)


def resolve_joined_shot(context: CommandContext, incident: Incident) -> Incident:
    """Resolve `incident` again, because an extra roll has been added to its action."""
    joined = incident
    if not reconciliation.is_suspended(incident):
        joined = replace(joined, applied_override_count=len(incident.overrides))
    if incident.status != "open":
        joined = replace(joined, previous=IncidentSnapshot.from_incident(incident))
    if incident.verdict == "approved":
        # The approval covers only the wounds that the GM saw, so a new severe wound is held.
        review_mode = "severe" if incident.settings.review == "all" else incident.settings.review
        joined = replace(joined, verdict=None, settings=replace(incident.settings, review=review_mode))
    return incidents.advance_incident(context, joined)


def attach_roll(incident: Incident, extra: ExtraDamage, field: str) -> Shot:
    """Return the shot of `incident` with `extra` added. Raise `ProtocolError` on `field` if it cannot be."""
    shot = _require_shot(incident, field)
    shots.validate_formulas(field, *(part.dice for part in extra.blow.parts))
    if extra.message in (incident.damage_message, *(roll.message for roll in shot.extra_damage)):
        raise ProtocolError("stale", "That roll is already part of this shot.", field)
    if len(shot.extra_damage) >= MAX_EXTRA_ROLLS:
        reason = localizer.format_message("limits.extra-rolls", limit=MAX_EXTRA_ROLLS)
        raise ProtocolError("refused", reason, field)
    return replace(shot, extra_damage=(*shot.extra_damage, extra))


def detach_roll(incident: Incident, message: str) -> Shot:
    """Return the shot of `incident` without the extra roll `message`."""
    shot = _require_shot(incident, "detach")
    remaining = tuple(roll for roll in shot.extra_damage if roll.message != message)
    if remaining == shot.extra_damage:
        raise ProtocolError("not-found", f"This shot has no extra roll {message!r}.", "detach")
    return replace(shot, extra_damage=remaining)


def _require_shot(incident: Incident, field: str) -> Shot:
    if not isinstance(incident.action, Shot):
        raise ProtocolError("refused", "Only a shot has extra damage rolls.", field)
    return incident.action

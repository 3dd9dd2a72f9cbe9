"""Handlers for attacks and for the damage rolls that bind to them."""

from msgspec.structs import replace

from called_shots import DiceError, Shot
from called_shots.dice import parse_formula
from called_shots.resolution.questions import Blow, Damage, Defences, Figure
from called_shots.rulebooks.triggers import DISABLED_TRIGGERS
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.commands import RollDamage, Shoot
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.table import (
    creatures,
    host_damage,
    incident_hp,
    incidents,
    pending_shots,
    waiting_shots,
)
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import AttackGroup, CreatureRecord, Incident

MAX_AWAITING_DAMAGE = 100
MAX_SHOTS_PER_CARD = 50
MAX_ACTIVE_INCIDENTS = 1000
MAX_WOUNDS = 200
MAX_QUEUED_OPERATIONS = 200


def handle_shot(context: CommandContext, command: Shoot) -> Incident | None:
    weapon = command.weapon
    is_host_rolled = command.attack is not None or command.card is not None
    if not is_host_rolled and not weapon.damage:
        raise ProtocolError("invalid", "For the server to roll, the weapon needs `damage`.", "weapon.damage")
    validate_formulas("weapon", weapon.base_dice, *(part.formula for part in weapon.damage))
    attacker = creatures.upsert_creature(context, command.attacker, "attacker")
    target = creatures.upsert_creature(context, command.target, "target")
    bystanders = [
        creatures.upsert_creature(context, sheet_or_id, "bystanders") for sheet_or_id in command.bystanders
    ]
    bystanders = list(
        {
            bystander.id: bystander
            for bystander in bystanders
            if bystander.id not in (attacker.id, target.id)
        }.values()
    )
    _check_limits(context, target)
    every_hit = context.rules.wounds_on_every_hit
    is_aimed = command.part is not None or command.request is not None
    if (is_aimed or every_hit) and (restriction := _get_aim_restriction(context, attacker, target)):
        if not is_host_rolled:
            raise ProtocolError("refused", restriction, "part")
        if every_hit:
            return None
        context.notify_gm(localizer.format_message("notices.ordinary"), (restriction,))
        is_aimed = False
    projected_target = creatures.project_creature(context.state, target)
    if not is_host_rolled:  # a rolled attack takes its place among the pending shots with its damage roll
        projected_target = pending_shots.project_pending_shots(context.state, projected_target)
    shot = Shot(
        creatures.project_creature(context.state, attacker),
        projected_target,
        weapon,
        command.part if is_aimed else None,
        command.advantage,
        command.disadvantage,
        rolled=is_host_rolled,
        hit=False if command.missed else None,
        now=creatures.get_creature_time(context.state, target),
        id=context.generate_id(),
        request=command.request if is_aimed else None,
        bystanders=tuple(creatures.project_creature(context.state, bystander) for bystander in bystanders),
    )
    # Foundry applies the damage of an ordinary attack itself, so the server only logs it.
    applies_hp = is_aimed or every_hit or not (command.attack and target.hosted)
    incident = incidents.create_incident(
        context,
        shot,
        [attacker, target, *bystanders],
        settings=get_settings_for_target(context, target),
        answers={"attack": command.attack} if command.attack else {},
        faces={name: list(faces) for name, faces in command.faces.items()},
        choices={name: [choice] for name, choice in command.choices.items()},
        applies_hp=applies_hp,
        card=applies_hp and target.hosted,
        private=command.private,
        conceal_result=command.conceal_result,
        message=command.message,
    )
    if command.card:
        if card := context.state.attack_groups.get(command.card):
            context.state.attack_groups.update_fields(
                card.id, shots=(*card.shots, shot.id)[-MAX_SHOTS_PER_CARD:]
            )
        else:
            context.state.attack_groups.add(AttackGroup(command.card, (shot.id,)))
    incident = incidents.advance_incident(context, incident)
    for oldest in list_awaiting_damage(context)[:-MAX_AWAITING_DAMAGE]:
        incidents.close_incident(context, oldest, "lapsed")
    return incident


def _check_limits(context: CommandContext, target: CreatureRecord) -> None:
    """Raise `ProtocolError` if a limit is reached. They bound a shot's cost, far above normal play."""
    for limit_key, count, limit in (
        ("unfinished", len(context.state.incidents.list_active()), MAX_ACTIVE_INCIDENTS),
        ("wounds", len(target.wounds), MAX_WOUNDS),
        ("unapplied", len(target.operations), MAX_QUEUED_OPERATIONS),
    ):
        if count >= limit:
            raise ProtocolError(
                "refused", localizer.format_message(f"limits.{limit_key}", limit=limit), "target"
            )


def _get_aim_restriction(
    context: CommandContext, attacker: CreatureRecord, target: CreatureRecord
) -> str | None:
    """Return the reason why the table's settings forbid this called shot, or None."""
    settings = context.settings
    if settings.paused:
        return localizer.format_message("bans.paused")
    if settings.who_may_aim == ("monsters" if attacker.sheet.player else "players"):
        return localizer.format_message(f"bans.{settings.who_may_aim}")
    if creatures.get_actor_settings(context.state, target.sheet).no_called_shots:
        return localizer.format_message("bans.exempt", name=creatures.get_display_name(target))
    return None


def get_settings_for_target(context: CommandContext, target: CreatureRecord) -> Settings:
    """Return the table's settings with the rule exceptions of `target` applied."""
    settings = context.settings
    if context.rules.options.has_triggers and _is_exempt_from_triggers(context, target):
        settings = replace(settings, options=settings.options | DISABLED_TRIGGERS)
    if creatures.get_actor_settings(context.state, target.sheet).save_negates and hasattr(
        context.rules.options, "save_negates"
    ):
        return replace(settings, options=settings.options | {"save_negates": True})
    return settings


def _is_exempt_from_triggers(context: CommandContext, target: CreatureRecord) -> bool:
    settings = context.settings
    return (
        settings.paused
        or (settings.trigger_targets == "players" and not target.sheet.player)
        or creatures.get_actor_settings(context.state, target.sheet).no_called_shots
    )


def list_awaiting_damage(context: CommandContext) -> list[Incident]:
    """Return the hits that wait for a damage roll, oldest first."""
    waiting = [
        incident
        for incident in context.state.incidents.list_active()
        if incident.pending_prompt and incident.pending_prompt.to == "damage"
    ]
    return sorted(waiting, key=lambda incident: incident.at)


def _list_card_shots(context: CommandContext, card_id: str) -> list[Incident]:
    card = context.state.attack_groups.get(card_id)
    return [context.state.incidents[shot_id] for shot_id in card.shots] if card else []


def find_shot(context: CommandContext, card_id: str, message: str) -> Incident | None:
    """Return the latest shot on the card whose attack roll is `message`."""
    return next((s for s in reversed(_list_card_shots(context, card_id)) if s.message == message), None)


def _find_unbound_shot(context: CommandContext, command: RollDamage) -> Incident | None:
    """Return the shot that `command` binds to: an open hit, then a lapsed one, then a miss."""
    shots = [s for s in _list_card_shots(context, command.card) if command.attack in (None, s.message)]
    unbound = [shot for shot in shots if "damage" not in shot.answers]
    candidates = [shot for shot in unbound if shot.status == "open"]
    # A hit that lapsed before the card's last attack belongs to an earlier combat.
    if shots and shots[-1].status == "lapsed":
        candidates += [
            shot
            for shot in unbound
            if shot.status == "lapsed" and shots[-1].at - shot.at < waiting_shots.MAX_UNCONFIRMED_AGE_SECONDS
        ]
    candidates += [shot for shot in unbound if shot.status in ("held", "done")]
    return candidates[0] if candidates else None


def handle_damage_roll(context: CommandContext, command: RollDamage) -> Incident | None:
    incident = _find_unbound_shot(context, command)
    if incident is None:
        return None
    is_stale = False
    if incident.status == "lapsed":
        is_stale = context.timestamp - command.age - incident.at > waiting_shots.MAX_UNCONFIRMED_AGE_SECONDS
        incident = incidents.advance_incident(context, incident)
    reading = next(
        (candidate for candidate in command.targets if candidate.sheet.id == incident.action.target.id), None
    )
    if reading:
        creatures.upsert_creature(context, reading.sheet, "targets")
    incident = replace(incident, damage_message=command.message)
    incident = attach_damage_roll(context, incident, command.blow, command.base_dice)
    answers = incident.answers
    if reading and reading.dealt is not None:
        answers = answers | {Defences(reading.sheet.id, command.blow.parts).key: Figure(reading.dealt)}
    incident = replace(
        incident,
        answers=answers,
        dealt_elsewhere=command.dealt_elsewhere,
        private=incident.private or command.private,
    )
    incident = host_damage.adopt_host_damage(context, incident, (reading and reading.hp_change) or 0)
    incident = incident_hp.reserve_roll_event(context, incident, command.age)
    incident = waiting_shots.decide_damage_roll(context, incident, command, is_stale=is_stale)
    if incident.status == "open":
        return incidents.advance_incident(context, incident)
    context.state.incidents.put(incident)  # a miss keeps its damage for an amend to a hit
    incident_hp.update_events(context, [incident.id], is_override=False, relative_checkpoints=True)
    return incident


def attach_damage_roll(
    context: CommandContext, incident: Incident, damage_roll: Blow, base_dice: str = ""
) -> Incident:
    """Return `incident` with `damage_roll` as its damage answer and its target refreshed."""
    shot = incident.action
    assert isinstance(shot, Shot)
    validate_formulas("blow", base_dice, *(part.dice for part in damage_roll.parts))
    question = incident.pending_prompt.question if incident.pending_prompt else None
    # Critical dice that the rules did not request mean that the host game declared a critical hit.
    is_declared_critical = damage_roll.critical and isinstance(question, Damage) and not question.critical
    if isinstance(question, Damage) and question.critical and not incident.applies_hp:
        # The host applies an ordinary attack's roll as it is, so no missing critical dice may be requested.
        damage_roll = replace(damage_roll, critical=True)
    shot = replace(
        shot,
        weapon=replace(
            shot.weapon, base_dice=base_dice or shot.weapon.base_dice or damage_roll.parts[0].dice
        ),
        critical=True if is_declared_critical and shot.critical is None else shot.critical,
    )
    return refresh_target(
        context, replace(incident, action=shot, answers=incident.answers | {"damage": damage_roll})
    )


def refresh_target(context: CommandContext, incident: Incident) -> Incident:
    """Return `incident` with its target's current state, except the AC and cover that decided the hit."""
    original = incident.action.target
    record = context.state.creatures[original.id]
    target = creatures.project_creature(context.state, record)
    if tray := record.sheet.trays.get(incident.damage_message or ""):  # the shot adopts this damage
        target = replace(target, stats=creatures.exclude_tray_damage(target.stats, [tray]))
    target = pending_shots.project_pending_shots(context.state, target, incident.id)
    conditions = [c for c in target.stats.conditions if c != "coverTotal"]
    conditions += [c for c in original.stats.conditions if c == "coverTotal"]
    stats = replace(
        target.stats, ac=original.stats.ac, defence=original.stats.defence, conditions=tuple(conditions)
    )
    return replace(incident, action=replace(incident.action, target=replace(target, stats=stats)))


def validate_formulas(field: str, *formulas: str) -> None:
    """Raise `ProtocolError` on `field` if any of `formulas` does not parse.

    Otherwise the error would surface rounds later, when a wound first bleeds.
    """
    try:
        for formula in filter(None, formulas):
            parse_formula(formula)
    except DiceError as error:
        raise ProtocolError("invalid", str(error), field) from error

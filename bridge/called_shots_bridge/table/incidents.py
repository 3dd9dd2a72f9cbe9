"""The incident lifecycle: creation, resolution as far as the answers allow, and closing."""

from typing import Any

from msgspec.structs import asdict, replace

from called_shots import Action, Creature, Outcome, RefusedError, Roller, Shot, resolve
from called_shots.model.outcome import Impact
from called_shots.resolution.questions import Answer, Defences, Figure, Picked, Question, Regeneration
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.public import Status
from called_shots_bridge.protocol.views import HpCheck, OverrideView
from called_shots_bridge.table import creatures, hp_checks, portraits, prompts, reconciliation, review, wounds
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import CreatureRecord, Incident
from called_shots_bridge.table.tray_ruling import compute_ruled_damage


def require_incident(context: CommandContext, incident_id: str) -> Incident:
    incident = context.state.incidents.get(incident_id)
    if incident is None:
        raise ProtocolError("not-found", localizer.format_message("not-found.incident"), "incident")
    return incident


def create_incident(
    context: CommandContext, action: Action, participants: list[CreatureRecord], **fields: Any
) -> Incident:
    """Return a new incident for `action`. It is neither resolved nor stored."""
    labels = {record.id: creatures.get_display_name(record) for record in participants}
    private = fields.pop("private", False) or any(record.sheet.hidden for record in participants)
    incident_id = getattr(action, "id", None) or context.generate_id()  # wound ids derive from the action id
    settings = context.rulebooks.pin_version(fields.pop("settings", context.settings))
    fields |= {
        "private": private,
        "portrait_id": portraits.get_public_portrait_id(
            context.state, context.state.creatures[action.target.id]
        ),
        "apparent_bodies": {
            record.id: record.apparent_body for record in participants if record.apparent_body
        },
    }
    return Incident(incident_id, context.timestamp, action, settings, labels, Outcome([]), **fields)


def run_action(
    context: CommandContext, action: Action, participants: list[CreatureRecord], **fields: Any
) -> Incident | None:
    """Create and resolve an incident for an action other than a shot.

    Returns None, and stores no incident, if the action neither prompts nor changes anything.
    """
    fields["private"] = fields.get("private") or all(
        _is_unrevealed(context, record) for record in participants
    )
    incident = _resolve_incident(context, create_incident(context, action, participants, **fields))
    impact = incident.outcome.impact
    empty_impact = Impact(impact.creature, healed=0 if incident.applies_hp else impact.healed)
    if incident.pending_prompt or impact != empty_impact or incident.outcome.succeeded is not None:
        return _apply_resolution(context, incident)
    return None


def _is_unrevealed(context: CommandContext, record: CreatureRecord) -> bool:
    """Return whether the GM may still be preparing this monster: not in combat, and no public wound."""
    if record.sheet.player or record.combat:
        return False
    return all(
        context.state.incidents[wounds.get_source_incident_id(wound.id)].private for wound in record.wounds
    )


def advance_incident(context: CommandContext, incident: Incident) -> Incident:
    """Resolve `incident` as far as its answers allow, then apply and store the result."""
    return _apply_resolution(context, _resolve_incident(context, incident))


def apply_answer(
    context: CommandContext, incident: Incident, answer: Answer | None, faces: tuple[int, ...] = ()
) -> Incident:
    """Answer the pending prompt. If `answer` is None, the server rolls or takes the default."""
    assert incident.pending_prompt
    question = incident.pending_prompt.question
    if isinstance(question, HpCheck):
        return _answer_hp_check(
            context, incident, answer.amount if isinstance(answer, Figure) else question.hp
        )
    if answer is None:
        # On timeout, assume no regeneration: a wrong HP total is worse than a missed reminder.
        is_unconfirmed = isinstance(question, Regeneration) and context.device is None
        roller = Roller(context.random, {question.name: faces} if faces else None)
        answer = Figure(0) if is_unconfirmed else roller(question, incident.action.target)
    incident = replace(incident, answers=incident.answers | {question.key: answer})
    if question.key == prompts.REFUND_CHOICE.key:
        return _answer_refund(context, incident)
    if question.key in (prompts.LATE_DAMAGE_CHOICE.key, prompts.MISSED_TURNS_CHOICE.key):
        incident = replace(incident, late=False)
        if answer == Picked("drop"):
            return close_incident(context, incident, "dropped")
        if answer == Picked("wound-only"):
            incident = _leave_hp_to_gm(incident)
    if isinstance(incident.action, Shot) or incident.previous:
        return advance_incident(context, incident)
    # Refresh the target: the wound may have been cured while the prompt was pending.
    target = creatures.project_creature(context.state, context.state.creatures[incident.action.target.id])
    if not incident.applies_hp:  # the current sheet already includes the healing
        target = replace(target, stats=incident.action.target.stats)
    try:
        return advance_incident(context, replace(incident, action=replace(incident.action, target=target)))
    except RefusedError:
        return close_incident(context, incident, "dropped")


def _answer_refund(context: CommandContext, incident: Incident) -> Incident:
    """Close the refund offer of a miss. A refund is an override, so it replays the timeline."""
    assert incident.previous
    incident = replace(incident, previous=replace(incident.previous, answers=incident.answers))
    if not prompts.is_refunded(incident):
        return close_incident(context, incident, "dropped")  # which restores the miss
    author = (context.device.name if context.device else "") or localizer.format_message("names.gm")
    overrides = (*incident.overrides, OverrideView("amend", author, context.timestamp))
    return advance_incident(context, replace(incident, overrides=overrides, tray_ruling={}))


def _leave_hp_to_gm(incident: Incident) -> Incident:
    """Return `incident` without the damage that it has not applied, which the GM has subtracted manually.

    The target snapshot gets that damage back, or a rule that reads the remaining HP would count it twice.
    """
    if incident.is_damage_applied:
        unapplied = max(0, incident.outcome.impact.damage - incident.applied_impacts[0].damage)
        return replace(incident, dealt_elsewhere=incident.dealt_elsewhere + unapplied)
    incident, target = replace(incident, applies_hp=False), incident.action.target
    hp = min(target.stats.full_hp, target.stats.hp + incident.outcome.impact.damage)
    target = replace(target, stats=replace(target.stats, hp=hp, max_hp=target.stats.full_hp))
    return replace(incident, action=replace(incident.action, target=target))


def close_incident(context: CommandContext, incident: Incident, status: Status) -> Incident:
    """Close `incident` with `status`.

    If it has an unfinished amend, only the amend is reverted, unless `status` is `missing`.
    """
    closed = replace(
        incident, status=status, pending_prompt=None, is_undo_pending=False, revision=incident.revision + 1
    )
    return context.state.incidents.put(revert_pending_amend(closed) if status != "missing" else closed)


def cancel_override(context: CommandContext, incident: Incident) -> Incident:
    """Revert the unfinished override of `incident`. It is listed already, so a cancellation is listed too."""
    author = (context.device.name if context.device else "") or localizer.format_message("names.gm")
    overrides = (*incident.overrides, OverrideView("cancel", author, context.timestamp))
    cancelled = replace(incident, overrides=overrides, applied_override_count=len(overrides))
    return close_incident(context, cancelled, "dropped")


def revert_pending_amend(incident: Incident) -> Incident:
    if incident.previous is None:
        return incident
    return replace(incident, **asdict(incident.previous), previous=None, pending_prompt=None)


def finalize_incident(context: CommandContext, incident: Incident) -> Incident:
    """Apply the final outcome of `incident`, or hold it for GM review."""
    if incident.verdict == "vetoed" and review.has_new_severe_wound(incident):
        incident = replace(incident, verdict=None)
    status: Status = "held" if review.needs_review(context.state, incident) else "done"
    incident = reconciliation.reconcile_incident(
        context, replace(incident, status=status, pending_prompt=None, previous=None)
    )
    for source_id in dict.fromkeys(map(wounds.get_source_incident_id, incident.outcome.impact.bled)):
        bleed_ids = context.state.incidents[source_id].bleed_incident_ids
        if incident.id not in bleed_ids:
            context.state.incidents.update_fields(source_id, bleed_incident_ids=(*bleed_ids, incident.id))
    return incident


def _resolve_incident(context: CommandContext, incident: Incident) -> Incident:
    roller = Roller(context.random, incident.faces, incident.choices)

    def get_answer(question: Question, creature: Creature) -> Answer | None:
        if incident.tray_ruling and isinstance(question, Defences):
            return Figure(compute_ruled_damage(incident, question, creature.stats))
        if context.is_dry_run:
            return roller(question, creature) if isinstance(question, Defences) else None
        entered_values = roller.faces.get(question.name) or roller.choices.get(question.name)
        return (
            roller(question, creature)
            if entered_values or not prompts.route_question(context, incident, question)
            else None
        )

    resolution = resolve(
        context.rulebooks.get_rulebook(incident.settings), incident.action, get_answer, incident.answers
    )
    outcome = resolution.outcome
    question = prompts.find_confirmation(incident, outcome) or resolution.question
    private = incident.private or (
        not isinstance(incident.action, Shot) and involves_private_wound(context, outcome.impact)
    )
    card = incident.card or bool(outcome.trigger and context.state.creatures[outcome.impact.creature].hosted)
    incident = replace(incident, outcome=outcome, answers=resolution.answers, private=private, card=card)
    return replace(
        incident,
        pending_prompt=prompts.create_prompt(context, incident, question) if question else None,
        status="open",
        finished=question is None,
        revision=incident.revision + 1,
        faces=roller.faces,
        choices=roller.choices,
    )


def _apply_resolution(context: CommandContext, incident: Incident) -> Incident:
    """Reconcile a resolved incident, and finalize it if no prompt is pending."""
    is_joined = incident.previous and len(incident.overrides) == incident.applied_override_count
    if is_joined and incident.pending_prompt and incident.outcome.rolled_damage is not None:
        # Unlike an override, extra damage is applied as soon as it is known, and a drop does not revert it.
        incident = replace(incident, previous=None, verdict=None)
    elif (
        incident.previous
        and incident.previous.status == "open"
        and incident.outcome.rolled_damage is not None
    ):
        incident = replace(
            incident, previous=None
        )  # an open shot's amended damage does not wait for its save
    return (
        reconciliation.reconcile_incident(context, incident)
        if incident.pending_prompt
        else finalize_incident(context, incident)
    )


def involves_private_wound(context: CommandContext, impact: Impact) -> bool:
    """Return whether `impact` bleeds, changes or ends a private wound, which publishing it would reveal."""
    return any(
        context.state.incidents[source_id].private for source_id in wounds.get_source_incident_ids(impact)
    )


def resume_override(context: CommandContext, incident: Incident) -> Incident:
    """Run the override of `incident` that an HP check has suspended."""
    resumed = replace(incident, pending_prompt=None, is_undo_pending=False, previous=None)
    if incident.is_undo_pending:
        undone = replace(resumed, status="undone", revision=incident.revision + 1)
        return reconciliation.reconcile_incident(context, undone)
    return advance_incident(context, resumed)


def _answer_hp_check(context: CommandContext, incident: Incident, hp: int) -> Incident:
    """Apply the suspended override of `incident`, so that the total is the GM's `hp`."""
    prompt = incident.pending_prompt
    assert prompt
    check = prompt.question
    assert isinstance(check, HpCheck)
    is_relative = context.relative_checkpoints = check.reason == "checkpoint" and hp == check.alternative
    incident = resume_override(context, incident)
    context.relative_checkpoints = None
    if not is_relative:
        hp_checks.adjust_hp(context, incident, prompt.creature, hp - check.hp)
    return incident

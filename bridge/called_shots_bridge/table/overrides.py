"""Handlers for the GM's overrides of an incident: approve, veto, undo, redo and amend."""

from msgspec.structs import replace

from called_shots import Action, Shot, resolve
from called_shots.actions.aiming import PLAIN
from called_shots.dice import Rolled
from called_shots.errors import format_suggestion
from called_shots.model.creature import Creature
from called_shots.resolution.questions import Answer, Blow, Harm, Question, Save, check_answer
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.public import Status
from called_shots_bridge.protocol.views import OverrideView
from called_shots_bridge.table import (
    creatures,
    extra_damage,
    identity,
    incidents,
    reconciliation,
    review,
    shot_order,
    shots,
)
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident, IncidentSnapshot


def build_override_entry(context: CommandContext, command: c.Override) -> OverrideView:
    author = (
        command.by or (context.device.name if context.device else "") or localizer.format_message("names.gm")
    )
    return OverrideView(str(command.__struct_config__.tag), author, context.timestamp, command.reason)


def begin_override(context: CommandContext, command: c.Overrule, *allowed_statuses: Status) -> Incident:
    """Return the incident of `command` with the override appended and its revision incremented.

    Raises `ProtocolError` if `command.revision` is outdated or the status is not in `allowed_statuses`.
    """
    incident = incidents.require_incident(context, command.incident)
    if incident.revision != command.revision:
        last = incident.overrides[-1] if incident.overrides else None
        cause = (
            localizer.format_message(
                "conflict.by", by=last.by, kind=localizer.get_label("override-kinds", last.kind)
            )
            if last
            else localizer.format_message("conflict.play")
        )
        raise ProtocolError("conflict", localizer.format_message("conflict.text", what=cause), "revision")
    target = identity.get_current_record(context.state, incident.action.target.id)
    creatures.require_creature(context, target.id, "incident")
    if incident.status not in allowed_statuses:
        kind = command.__struct_config__.tag
        raise ProtocolError("stale", f"You cannot {kind} an incident that is {incident.status}.", "incident")
    overrides = (*incident.overrides, build_override_entry(context, command))
    return replace(incident, overrides=overrides, is_undo_pending=False, revision=incident.revision + 1)


def handle_approve(context: CommandContext, command: c.Approve) -> Incident:
    is_vetoed = incidents.require_incident(context, command.incident).verdict == "vetoed"
    incident = begin_override(context, command, "done" if is_vetoed else "held")
    return incidents.finalize_incident(context, replace(incident, verdict="approved"))


def handle_veto(context: CommandContext, command: c.Veto) -> Incident:
    incident = begin_override(context, command, "held")
    if review.is_fully_held(incident):
        # Marked as approved, so that a redo applies it.
        return reconciliation.reconcile_incident(
            context, replace(incident, status="undone", verdict="approved")
        )
    return incidents.finalize_incident(context, replace(incident, verdict="vetoed"))


def handle_undo(context: CommandContext, command: c.Undo) -> Incident:
    incident = incidents.revert_pending_amend(
        begin_override(context, command, "open", "held", "done", "dropped")
    )
    return reconciliation.reconcile_incident(context, replace(incident, status="undone", pending_prompt=None))


def handle_redo(context: CommandContext, command: c.Redo) -> Incident:
    incident = begin_override(context, command, "undone")
    if incident.finished:
        return incidents.finalize_incident(context, incident)
    return incidents.advance_incident(context, incident)


def handle_amend(context: CommandContext, command: c.Amend) -> Incident:
    incident = begin_override(context, command, "open", "held", "done", "lapsed", "dropped")
    if command.sheet:
        creatures.upsert_creature(context, command.sheet, "sheet")
    if command.damage is not None and incident.pending_prompt and incident.pending_prompt.to == "damage":
        incident = shots.refresh_target(context, incident)
    previous = incident.previous
    if incident.status in ("held", "done") or (incident.is_damage_applied and previous is None):
        previous = IncidentSnapshot.from_incident(incident)
    if incident.status == "done":
        incident = shot_order.refresh_target_hp(context.state, incident)
    answers = _amend_answers(context, incident, command)
    if command.detach:
        incident = replace(incident, action=extra_damage.detach_roll(incident, command.detach))
    if command.attach:
        incident = replace(incident, action=extra_damage.attach_roll(incident, command.attach, "attach"))
    action = _amend_action(incident, command)
    if command.damage is not None:
        assert isinstance(action, Shot)
        action, answers["damage"] = _override_damage_total(action, answers.get("damage"), command.damage)
    incident = replace(incident, tray_ruling={})  # its answer is kept unless the amend changes the damage
    # `advance_incident` increments the revision.
    amended = replace(incident, action=action, answers=answers, previous=previous, revision=command.revision)
    if incident.status == "done" and incident.verdict != "vetoed":
        # An amend that needs no new roll counts as approved. A maiming from a new roll is still held.
        needs_no_rolls = (
            resolve(context.rulebooks.get_rulebook(incident.settings), action, None, answers).question is None
        )
        review_mode = "severe" if incident.settings.review == "all" else incident.settings.review
        settings = replace(incident.settings, review=review_mode)
        amended = replace(amended, verdict="approved" if needs_no_rolls else None, settings=settings)
    return incidents.advance_incident(context, amended)


def collect_answered_questions(
    context: CommandContext, incident: Incident
) -> dict[str, tuple[Question, Answer]]:
    """Return the questions and answers that the outcome of `incident` depends on, in order, by key."""
    answered: dict[str, tuple[Question, Answer]] = {}

    def get_stored_answer(question: Question, _: Creature) -> Answer | None:
        if answer := incident.answers.get(question.key):
            answered[question.key] = question, answer
        return answer

    resolve(context.rulebooks.get_rulebook(incident.settings), incident.action, get_stored_answer)
    return answered


def _amend_action(incident: Incident, command: c.Amend) -> Action:
    action = incident.action
    facts = {"hit": command.hit, "critical": command.critical, "multiplier": command.multiplier}
    changes: dict[str, object] = {name: value for name, value in facts.items() if value is not None}
    if command.part and isinstance(action, Shot) and (incident.outcome.trigger or action.trigger_part):
        changes["trigger_part"] = command.part  # the attack stays unaimed
    elif command.part is not None:
        changes |= {"part": None if command.part == PLAIN else command.part, "request": None}
    if command.ac is not None:
        stats = replace(action.target.stats, ac=command.ac, defence=command.ac)
        changes |= {"target": replace(action.target, stats=stats), "ac_bonus": 0, "hit": command.hit}
    if command.ac_bonus:
        changes |= {"ac_bonus": command.ac_bonus, "hit": command.hit}
    if not isinstance(action, Shot):
        if changes or command.damage is not None:
            raise ProtocolError("refused", "Only the answers of this incident can be amended.", "answers")
        return action
    if command.critical and command.hit is None:
        changes["hit"] = True
    return replace(action, **changes)


def _amend_answers(context: CommandContext, incident: Incident, command: c.Amend) -> dict[str, Answer]:
    answers = incident.answers | command.answers
    answered = collect_answered_questions(context, incident) if command.answers or command.pass_save else {}
    for key, answer in command.answers.items():
        if key not in answered:
            raise ProtocolError(
                "invalid", f"Nothing was asked as {key!r}. {format_suggestion(key, answered)}", "answers"
            )
        check_answer(answered[key][0], answer)
    if command.pass_save:
        failed_saves = [
            (key, answer)
            for key, (question, answer) in answered.items()
            if isinstance(question, Save) and isinstance(answer, Rolled)
            if answer.total < question.dc and not answer.passed
        ]
        if not failed_saves:
            raise ProtocolError("refused", "No save was rolled and failed.", "pass_save")
        answers[failed_saves[-1][0]] = replace(failed_saves[-1][1], passed=True)
    return answers


def _override_damage_total(shot: Shot, rolled: Answer | None, total: int) -> tuple[Shot, Blow]:
    """Return `shot` and a damage roll that, with its extra rolls, totals `total` with no critical dice.

    The weapon's part absorbs the change. If the other parts alone exceed `total`, it replaces them.
    """
    damage_type = shot.weapon.damage[0].type if shot.weapon.damage else ""
    first, *riders = rolled.parts if isinstance(rolled, Blow) else (Harm(0, damage_type),)
    rider_total = sum(rider.amount for rider in riders) + sum(roll.blow.total for roll in shot.extra_damage)
    if rider_total <= total:
        parts = (replace(first, amount=total - rider_total), *riders)
        extra_rolls = tuple(replace(roll, blow=_remove_dice(roll.blow.parts)) for roll in shot.extra_damage)
    else:
        parts = (replace(first, amount=total),)
        extra_rolls = tuple(replace(roll, blow=Blow((Harm(0),))) for roll in shot.extra_damage)
    return replace(shot, extra_damage=extra_rolls), _remove_dice(parts)


def _remove_dice(parts: tuple[Harm, ...]) -> Blow:
    return Blow(tuple(replace(part, dice="", critical=0) for part in parts))

"""Incident visibility, and the filtered public view of an incident."""

from msgspec.structs import asdict, replace

from called_shots import (
    Attempt,
    Care,
    Outcome,
    Removal,
    Shot,
    TimePasses,
    Treatment,
    TurnStart,
)
from called_shots.dice import Rolled
from called_shots.manual_edits import PoolEdit, Retiming
from called_shots.model.outcome import Ending
from called_shots.model.wound import deduplicate_wounds
from called_shots.resolution.questions import Blow
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import public as v
from called_shots_bridge.table import follow_ups, review
from called_shots_bridge.table.records import Incident
from called_shots_bridge.views.public.redaction import redact_part
from called_shots_bridge.views.public.summary_text import format_summary
from called_shots_bridge.views.public.wounds import build_wound_view


def is_concealed(incident: Incident) -> bool:
    """Return whether players must not yet learn whether the attack hit."""
    has_effect = incident.is_damage_applied or any(impact.inflicted for impact in incident.applied_impacts)
    is_result_hidden = incident.conceal_result and not has_effect
    return not incident.is_published and (is_result_hidden or review.is_fully_held(incident))


def is_publishable(incident: Incident) -> bool:
    """Return whether a closed incident belongs in the public log. A published one is always corrected."""
    if isinstance(incident.action, Retiming | PoolEdit):
        return False
    return incident.is_published or not (is_concealed(incident) or is_withdrawn(incident))


def is_withdrawn(incident: Incident) -> bool:
    """Return whether `incident` is undone or private. A blind damage roll makes a published miss private."""
    return incident.private or _get_public_status(incident) == "undone"


def build_withdrawal_view(incident: Incident) -> v.PublicIncident:
    target = incident.labels[incident.action.target.id]
    return v.PublicIncident(
        incident.id, get_incident_kind(incident), "undone", localizer.format_message("told.undone"), target
    )


def filter_incident(incident: Incident) -> v.PublicIncident:
    """Return the view of `incident` that players may see."""
    if incident.private:
        return v.PublicIncident(incident.id, get_incident_kind(incident), "open", "", "")
    if _get_public_status(incident) == "undone" and not is_concealed(incident):
        return build_withdrawal_view(incident)
    if incident.previous:  # an unfinished amend is not public
        incident = replace(incident, **asdict(incident.previous))
    return describe_incident(incident, concealed=is_concealed(incident))


def describe_incident(incident: Incident, *, concealed: bool) -> v.PublicIncident:
    """Return the public view of `incident`, ignoring `private`. The GM's text is also built from it."""
    action, outcome, labels = incident.action, incident.outcome, incident.labels
    part = None if concealed and outcome.trigger else redact_part(outcome.part, incident.apparent_body)
    attack, damage_roll = incident.answers.get("attack"), incident.answers.get("damage")
    damage = None if concealed else _get_public_damage(incident)
    view = v.PublicIncident(
        incident.id,
        get_incident_kind(incident),
        "open" if concealed else _get_public_status(incident),
        "",
        labels[action.target.id],
        labels[action.attacker.id] if isinstance(action, Shot) else None,
        part.id if part else None,
        localizer.format_part(part) if part else None,
        None if concealed else _get_attack_result(outcome),
        v.PublicRoll(attack.total, attack.faces) if isinstance(attack, Rolled) else None,
        damage,
        part_kind=part.kind if part else None,
        damage_type=damage_roll.parts[0].type if damage and isinstance(damage_roll, Blow) else None,
        triggered=bool(part and outcome.trigger),
    )
    if view.status in ("done", "undone"):
        impacts = incident.applied_impacts if view.status == "done" else outcome.impacts
        inflicted = [
            build_wound_view(wound, labels[impact.creature], incident.apparent_bodies.get(impact.creature))
            for impact in impacts
            for wound in impact.inflicted
            if not (wound.pool or (view.status == "done" and wound.id in incident.reverted_wound_ids))
        ]
        view = replace(
            view,
            saves=tuple(_build_save_view(save.ability, save.passed) for save in outcome.saves),
            wounds=tuple(inflicted),
            ended=tuple(
                build_wound_view(e.wound, view.target, incident.apparent_body)
                for e in (list_remaining_endings if view.status == "done" else list_visible_endings)(incident)
            ),
        )
    return replace(view, text=format_summary(view, outcome.succeeded, part))


def _get_public_status(incident: Incident) -> v.Status:
    """Return the status, with `held` shown as `open`, because it would reveal a severe result.

    A follow-up is shown as `undone` when its wounds have been taken back.
    """
    if follow_ups.is_returned(incident):
        return "undone"
    return "open" if incident.status == "held" else incident.status


_KIND_BY_ACTION_TYPE: dict[type, v.Kind] = {
    Shot: "shot",
    Care: "care",
    Treatment: "treatment",
    Removal: "removal",
    TimePasses: "time",
    TurnStart: "turn",
    Attempt: "attempt",
}


def get_incident_kind(incident: Incident) -> v.Kind:
    return _KIND_BY_ACTION_TYPE.get(type(incident.action), "edit")


def list_visible_endings(incident: Incident) -> list[Ending]:
    """Return the ended wounds, except part HP pools and wounds superseded by another of their group."""
    ended = incident.outcome.impact.ended
    visible_wound_ids = (
        {wound.id for wound in deduplicate_wounds(incident.action.target.wounds)} if ended else set()
    )
    return [ending for ending in ended if ending.wound.id in visible_wound_ids and not ending.wound.pool]


def list_remaining_endings(incident: Incident) -> list[Ending]:
    """Return the visible endings, except those of wounds that an override has taken back."""
    return [e for e in list_visible_endings(incident) if e.wound.id not in incident.reverted_wound_ids]


def _build_save_view(ability: str, passed: bool) -> v.PublicSave:
    key = "saves.passed" if passed else "saves.failed"
    return v.PublicSave(
        ability, passed, localizer.format_message(key, ability=localizer.get_label("abilities", ability))
    )


def _get_attack_result(outcome: Outcome) -> v.Result | None:
    if not outcome.hit:
        return None if outcome.hit is None else "miss"
    if outcome.part and not (outcome.on_target or outcome.trigger):
        return "plain-hit"
    return "critical" if outcome.critical else "hit"


def _get_public_damage(incident: Incident) -> int | None:
    if incident.outcome.impact.bled and incident.finished:
        bled = incident.applied_impacts[0].bled if incident.applied_impacts else {}
        if not bled and _get_public_status(incident) == "done":
            return None  # its bleeding was returned, and only its regeneration or cures remain
        return sum((bled or incident.outcome.impact.bled).values())
    is_visible = incident.is_damage_applied or incident.status in ("held", "undone")
    return incident.outcome.rolled_damage if is_visible else None

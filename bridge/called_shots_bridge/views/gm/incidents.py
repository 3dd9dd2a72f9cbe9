"""The GM view of an incident, with its resolution steps and pending prompt."""

from collections.abc import Iterator

from called_shots import Shot, TurnStart, Wound
from called_shots.resolution.questions import Check, Choice, Damage, Proposal, Question, Regeneration, Save
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import views as v
from called_shots_bridge.table import follow_ups, hp_checks, identity, prompts, review
from called_shots_bridge.table.records import Incident, PendingPrompt
from called_shots_bridge.table.state import TableState
from called_shots_bridge.views import public
from called_shots_bridge.views.gm.totals import compute_hp_totals


def build_incident_view(state: TableState, incident: Incident) -> v.IncidentView:
    action, public_view = incident.action, public.filter_incident(incident)
    extra_rolls = action.extra_damage if isinstance(action, Shot) else ()
    is_text_redacted = (
        incident.private
        or incident.previous
        or public_view.status == "undone"
        or public.is_concealed(incident)
    )
    is_returned, (hp_lost, hp_healed) = follow_ups.is_returned(incident), compute_hp_totals(state, incident)
    return v.IncidentView(
        incident.id,
        public_view.kind,
        "undone" if is_returned else incident.status,
        incident.revision,
        public.describe_incident(incident, concealed=False).text if is_text_redacted else public_view.text,
        action.target.id,
        incident.outcome,
        describe_steps(incident),
        public_view,
        incident.private,
        incident.card,
        incident.card_revision == incident.revision,
        _owns_hp(incident),
        action.attacker.id if isinstance(action, Shot) else None,
        incident.message,
        incident.damage_message,
        _build_prompt_view(state, incident, incident.pending_prompt) if incident.pending_prompt else None,
        incident.at,
        _describe_held_effects(incident) if incident.status == "held" else (),
        incident.overrides,
        tuple(v.ExtraRollView(roll.message, roll.label, roll.blow.total) for roll in extra_rolls),
        returned=is_returned,
        hp_lost=hp_lost,
        hp_healed=hp_healed,
        approvable=review.is_approvable(incident),
        replay_notes=() if incident.previous else tuple(hp_checks.describe_replay_notes(incident)),
        reactions=tuple(_iter_reactions(incident)),
    )


def _iter_reactions(incident: Incident) -> Iterator[v.Reaction]:
    if incident.outcome.hit and incident.action.target.stats.ac is not None:
        if "attack" in incident.answers:
            yield "shield"
        if not all(save.passed for save in incident.outcome.saves):
            yield "resist"


def _describe_held_effects(incident: Incident) -> tuple[str, ...]:
    applied_wounds = {
        (impact.creature, wound.id) for impact in incident.applied_impacts for wound in impact.inflicted
    }
    damage = incident.outcome.impact.damage
    descriptions = (
        [localizer.format_message("held.damage", amount=damage)]
        if damage and not incident.applied_impacts
        else []
    )
    descriptions += [
        localizer.format_message(
            "held.wound" if (text := localizer.describe_further_effects(w)) else "held.plain-wound",
            name=incident.labels[impact.creature],
            wound=localizer.wound(w).name,
            text=text,
        )
        for impact in incident.outcome.impacts
        for w in impact.inflicted
        if (impact.creature, w.id) not in applied_wounds
    ]
    return tuple(descriptions) or (localizer.format_message("held.nothing"),)


def _owns_hp(incident: Incident) -> bool:
    """Return whether the server applies the HP. After a close with none applied, the damage tray may."""
    return incident.applies_hp and (incident.status in ("open", "held") or incident.is_damage_applied)


def describe_steps(incident: Incident) -> tuple[str, ...]:
    lines = localizer.format_steps(incident.outcome.working, _iter_wounds(incident))
    if follow_ups.is_returned(incident):
        lines.append(localizer.format_message("closed.returned"))
    elif incident.status == "done":
        lines += [
            localizer.format_message(f"ended.{ending.reason}", wound=localizer.wound(ending.wound).name)
            for ending in public.list_remaining_endings(incident)
        ]
    elif incident.status not in ("open", "held"):
        lines.append(localizer.format_message(f"closed.{incident.status}"))
    if incident.verdict == "vetoed":
        lines.append(localizer.format_message("closed.vetoed"))
    if incident.answers.get(prompts.LATE_DAMAGE_CHOICE.key) and not incident.applies_hp:
        lines.append(localizer.format_message("closed.wound-only"))
    if prompts.is_refunded(incident):
        lines.append(localizer.format_message("closed.refunded"))
    elif incident.tray_ruling and incident.applies_hp:
        lines.append(localizer.format_message("closed.tray", amount=sum(incident.tray_ruling.values())))
    if incident.outcome.trigger and not incident.applies_hp:
        lines.append(localizer.format_message("closed.triggered"))
    for override in incident.overrides:
        text = localizer.format_message(f"overrides.{override.kind}", by=override.by)
        lines.append(
            localizer.format_message("overrides.reason", text=text, reason=override.reason)
            if override.reason
            else text
        )
    return tuple(lines)


def _iter_wounds(incident: Incident) -> Iterator[Wound]:
    yield from incident.action.target.wounds
    for impact in incident.outcome.impacts:
        for wound in impact.inflicted:
            yield from filter(None, (wound, wound.leaves, wound.worsens))


def _build_prompt_view(state: TableState, incident: Incident, prompt: PendingPrompt) -> v.Prompt:
    # A choice is about the target, even where the attacker makes it.
    subject_id = incident.action.target.id if isinstance(prompt.question, Choice) else prompt.creature
    name = incident.labels.get(subject_id) or incident.labels[incident.action.target.id]
    creature_id = identity.get_acting_record(state, prompt.creature).id
    is_for_player = prompt.to == "owner"
    public_question = (
        public.filter_question(prompt.question, is_private=incident.private) if is_for_player else None
    )
    question = public_question or prompt.question
    text = _format_confirmation(incident, prompt.question.key, name) or format_question(question, name)
    return v.Prompt(
        prompt.question.key, prompt.question, prompt.to, creature_id, text, prompt.due, public_question
    )


def _format_confirmation(incident: Incident, key: str, name: str) -> str | None:
    """Return the text of the question `key` if it confirms waiting damage, and otherwise None."""
    if key == prompts.MISSED_TURNS_CHOICE.key and isinstance(incident.action, TurnStart):
        count = max(bleed.turn_count for bleed in incident.action.missed)
        return localizer.format_message("prompts.missed-turns", name=name, count=count)
    if key != prompts.LATE_DAMAGE_CHOICE.key:
        return None
    applied = incident.applied_impacts[0].damage if incident.applied_impacts else 0
    now = incident.action.target.stats.hp if incident.hp_at_return is None else incident.hp_at_return
    return localizer.format_message(
        "prompts.late" if incident.hp_at_roll is None else "prompts.late-compared",
        name=name,
        damage=incident.outcome.impact.damage - applied,
        then=incident.hp_at_roll or 0,
        now=now,
    )


def format_question(question: Question | v.HpCheck, name: str) -> str:
    match question:
        case Save():
            abilities = localizer.join_or(
                localizer.get_label("abilities", ability) for ability in question.abilities
            )
            purpose = localizer.get_label("purposes", question.purpose)
            return localizer.format_message(
                "prompts.save" if question.dc else "prompts.secret-save",
                name=name,
                dc=question.dc,
                abilities=abilities,
                purpose=purpose,
            )
        case Check():
            return localizer.format_message(
                "prompts.check" if question.dc else "prompts.secret-check",
                name=name,
                dc=question.dc,
                skill=localizer.get_label("skills", question.skill),
            )
        case Damage():
            return localizer.format_message("prompts.critical-dice" if question.extra else "prompts.damage")
        case v.HpCheck():
            return hp_checks.describe_check(question, name)
        case Proposal():
            return localizer.format_message("prompts.ruling", name=name, words=question.words)
        case Regeneration():
            return localizer.format_message("prompts.regeneration", name=name)
    return localizer.get_label("prompts", question.name).replace("{name}", name)

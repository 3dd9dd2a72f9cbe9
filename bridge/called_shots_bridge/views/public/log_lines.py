"""The filter for public log lines. See `filter_public_line` and `filter_public_hp_line`."""

from collections.abc import Iterable

from msgspec.structs import replace

from called_shots import Body, Shot, Wound
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import public as v
from called_shots_bridge.protocol.stream import Tone
from called_shots_bridge.table import creatures, follow_ups, wounds
from called_shots_bridge.table.context import derive_id
from called_shots_bridge.table.records import CreatureRecord, HpLine, Incident
from called_shots_bridge.table.state import TableState
from called_shots_bridge.table.timeline_views import TimelineView
from called_shots_bridge.views import public
from called_shots_bridge.views.public.health import HealthReport, report_incident, report_step
from called_shots_bridge.views.public.redaction import redact_part
from called_shots_bridge.views.public.summary_text import format_summary


def append_knockdown_text(text: str, incident: Incident) -> str:
    return localizer.format_message("told.falls", text=text, name=incident.labels[incident.action.target.id])


def describe_hp_change(
    hp_line: HpLine, report: HealthReport, timestamp: float, *, shows_amount: bool
) -> v.Line:
    """Return the fields of an HP change's line that both logs have."""
    kind, amount = _get_hp_line_kind(hp_line), hp_line.damage or report.gain
    key = f"{kind}.exact" if shows_amount and amount else f"{kind}.vague"
    text = localizer.format_message(key, name=hp_line.name, amount=amount)
    suffix = localizer.format_message("news.falls" if report.is_knockdown else f"health.{report.health}")
    return v.Line(0, timestamp, kind, text + suffix, down=report.is_knockdown, key=hp_line.id)


def get_public_id(creature_id: str) -> str:
    """Return an opaque id, because a bot's `creature_id` may be the creature's secret name."""
    return derive_id(f"creature/{creature_id}")


def add_participant_ids(line: v.Line, incident: Incident) -> v.Line:
    """Return `line` with the ids by which the recap sums damage, if it is a shot that shows some."""
    if not (isinstance(action := incident.action, Shot) and line.incident and line.incident.damage):
        return line
    return replace(
        line, attacker_id=get_public_id(action.attacker.id), target_id=get_public_id(action.target.id)
    )


def build_public_creature(record: CreatureRecord, health: v.Health | None) -> v.PublicCreature:
    return _build_public_creature(
        record, creatures.get_display_name(record), record.apparent_body or record.body, health
    )


def _build_public_creature(
    record: CreatureRecord, name: str, body: Body, health: v.Health | None
) -> v.PublicCreature:
    return v.PublicCreature(get_public_id(record.id), name, body.id, body.counts, record.sheet.player, health)


def is_wound_published(state: TableState, wound: Wound) -> bool:
    """Return whether the public log has reported `wound` and has not withdrawn it."""
    source = state.incidents[wounds.get_source_incident_id(wound.id)]
    return source.is_published and not source.private and follow_ups.is_wound_applied(state, wound)


def filter_by_tone(views: Iterable[v.PublicWound], tone: Tone) -> tuple[v.PublicWound, ...]:
    """Return `views`, reduced to one generic injury per bearer and part if `tone` is `mild`."""
    if tone != "mild":
        return tuple(views)
    generic_views: dict[object, v.PublicWound] = {}
    for view in sorted(views, key=lambda view: view.lasting):
        name = localizer.format_message("names.lasting-injury" if view.lasting else "names.injury")
        site = view.site and replace(view.site, state="hurt")
        generic_views[view.bearer, view.part] = replace(
            view, key="injury", name=name, text="", cures="", site=site
        )
    return tuple(generic_views.values())


def should_log(state: TableState, line: v.Line) -> bool:
    """Return whether the `whole_fight` setting admits `line`. Exports need every combat start and end."""
    if state.stream_state.settings.whole_fight or line.correction:
        return True
    if line.kind == "care" and line.incident:  # healing is logged only if it adds or ends a wound
        return bool(line.incident.wounds or line.incident.ended)
    return line.kind not in ("round", "damage", "healing")


def filter_public_line(timelines: TimelineView, incident: Incident, timestamp: float) -> v.Line | None:
    """Return the unnumbered public log line for a closed incident, or None if it must not be published."""
    state = timelines.state
    if not public.is_publishable(incident):
        return None
    if public.is_withdrawn(incident):
        view = public.build_withdrawal_view(incident)
        return v.Line(0, timestamp, view.kind, view.text, (), view, correction=True)
    view, tone = public.filter_incident(incident), state.stream_state.settings.tone
    # Omit cures of unpublished wounds, which would reveal a wound undone during the delay.
    endings = zip(view.ended, public.list_remaining_endings(incident), strict=False)
    ended = filter_by_tone(
        (wound_view for wound_view, ending in endings if is_wound_published(state, ending.wound)), tone
    )
    original_view, view = view, replace(view, wounds=filter_by_tone(view.wounds, tone), ended=ended)
    if not (incident.is_published or _is_reportable(state, incident, view)):
        return None
    text = view.text
    if view != original_view or tone == "graphic":
        part = redact_part(incident.outcome.part, incident.apparent_body)
        text = format_summary(view, incident.outcome.succeeded, part, graphic=tone == "graphic")
    report, target = report_incident(timelines, incident, "public"), incident.action.target
    text = append_knockdown_text(text, incident) if report.is_knockdown else text
    creature = _build_public_creature(
        state.creatures[target.id], view.target, incident.apparent_body or target.body, report.health
    )
    view, creature = replace(view, text=text), replace(creature, portrait=incident.portrait_id)
    line = v.Line(
        0, timestamp, view.kind, text, (), view, incident.is_published, creature, report.is_knockdown
    )
    return add_participant_ids(line, incident)


def filter_public_hp_line(timelines: TimelineView, hp_line: HpLine, timestamp: float) -> v.Line | None:
    """Return the unnumbered public log line for an HP change, or None if it must not be published.

    Only a player creature's amount is public, and healing counts only the public HP that it restores.
    """
    step, record = timelines.get_step(hp_line.key), timelines.state.creatures[hp_line.creature_id]
    if step.event.visibility != "public" or not hp_line.is_encountered:
        text, kind = localizer.format_message("told.undone"), _get_hp_line_kind(hp_line)
        withdrawal = v.Line(0, timestamp, kind, text, correction=True, key=hp_line.id, withdrawn=True)
        return withdrawal if hp_line.is_published else None
    report = report_step(step, "public", is_killed=hp_line.is_killed)
    if not (hp_line.damage or step.event.change.healing or report.gain or hp_line.is_published):
        return None
    line = describe_hp_change(hp_line, report, timestamp, shows_amount=record.sheet.player)
    creature = _build_public_creature(
        record, hp_line.name, record.apparent_body or record.body, report.health
    )
    creature = replace(creature, portrait=hp_line.portrait_id)
    return replace(line, creature=creature, correction=hp_line.is_published)


def _get_hp_line_kind(hp_line: HpLine) -> v.EventKind:
    return "damage" if hp_line.damage else "healing"


def _is_reportable(state: TableState, incident: Incident, view: v.PublicIncident) -> bool:
    if isinstance(incident.action, Shot):
        return bool(state.stream_state.settings.whole_fight or view.part or view.wounds)
    if view.kind in ("time", "removal"):
        return bool(view.wounds or view.ended)
    return all(
        state.incidents[wounds.get_source_incident_id(wound_id)].is_published
        for wound_id in incident.outcome.impact.bled
        if wound_id not in incident.reverted_wound_ids
    )

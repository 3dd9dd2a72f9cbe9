"""The lines that a command adds to the GM log. `publication.py` writes the public log."""

from collections.abc import Iterator

from msgspec.structs import replace

from called_shots_bridge.application import log_changes
from called_shots_bridge.application.log_changes import LogChanges
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.public import Line
from called_shots_bridge.table import timeline_views
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.hp_events import HpEvent, HpStep
from called_shots_bridge.table.records import HpLine, Incident
from called_shots_bridge.views import gm, public
from called_shots_bridge.views.public import health, log_lines


def build_lines(context: CommandContext, changes: LogChanges, last_line_number: int) -> tuple[Line, ...]:
    """Return the command's GM log lines, numbered after `last_line_number`, and mark their records as logged.

    An incident gets a line when it closes, and a correction whenever the GM or a replay changes it.
    """
    if not (changes.incidents or changes.entries or changes.events or context.notices):
        return ()
    state, corrections, lines = context.state, list(_iter_replay_corrections(context, changes)), []
    for entry in changes.entries:
        line = entry if isinstance(entry, Line) else _build_hp_line(context, changes, entry)
        if line and log_lines.should_log(state, line):
            lines.append(line)
            if isinstance(entry, HpLine):
                state.hp_lines.update_fields(entry.id, is_logged=True)
    for incident in changes.incidents:
        lines.append(_build_incident_line(context, changes, incident))
        state.incidents.update_fields(incident.id, is_logged=True)
    lines += corrections
    lines.sort(key=lambda line: line.kind == "fight-end")  # after the wounds that expire with the combat
    lines += [Line(0, context.timestamp, "notice", text, details) for text, details in context.notices]
    return tuple(replace(line, n=number) for number, line in enumerate(lines, last_line_number + 1))


def _build_incident_line(context: CommandContext, changes: LogChanges, incident: Incident) -> Line:
    view = public.describe_incident(incident, concealed=False)
    is_knockdown = health.report_incident(changes.after, incident, "gm").is_knockdown
    is_late = not incident.is_logged and log_changes.is_late(context, incident)
    line = Line(
        0,
        incident.at if is_late else context.timestamp,
        view.kind,
        log_lines.append_knockdown_text(view.text, incident) if is_knockdown else view.text,
        gm.describe_steps(incident),
        view,
        incident.is_logged,
        down=is_knockdown,
        late=is_late,
    )
    return log_lines.add_participant_ids(line, incident)


def _build_hp_line(context: CommandContext, changes: LogChanges, hp_line: HpLine) -> Line | None:
    step = changes.after.get_step(hp_line.key)
    report = health.report_step(step, "gm", is_killed=hp_line.is_killed)
    if not (hp_line.damage or step.event.change.healing or report.gain or hp_line.is_logged):
        return None
    details = (localizer.format_message("news.hp", hp=step.after.hp, max_hp=step.after.max_hp),)
    line = log_lines.describe_hp_change(hp_line, report, context.timestamp, shows_amount=True)
    return replace(line, details=details, correction=hp_line.is_logged)


def _iter_replay_corrections(context: CommandContext, changes: LogChanges) -> Iterator[Line]:
    """Yield corrections for the logged lines whose HP the command changed indirectly."""
    state, revised_ids = context.state, {incident.id for incident in changes.incidents}

    def has_line(event: HpEvent) -> bool:
        subject = state.incidents[event.id] if event.is_incident else state.hp_lines.get(event.id)
        return bool(subject and subject.is_logged and subject.id not in revised_ids)

    keys = (event.key for event in changes.events)
    for steps in timeline_views.iter_revised_timelines(changes.before, changes.after, keys, has_line):
        for key in log_changes.select_corrections(steps, _describe_step):
            subject, line = log_changes.find_subject(state, key.event_id), None
            if subject is None or not subject.is_logged or subject.id in revised_ids:
                continue
            if isinstance(subject, HpLine):
                line = _build_hp_line(context, changes, subject)
            elif log_changes.is_line_about(subject, key):
                line = _build_incident_line(context, changes, subject)
            if line:
                yield replace(line, replayed=True)


def _describe_step(step: HpStep) -> tuple[bool, object]:
    change = step.after.hp - step.before.hp
    return step.is_knockdown, max(0, change) if step.event.is_incident else (step.after.hp, change)

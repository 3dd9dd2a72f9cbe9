"""Health words and knockdowns, read from the HP timeline."""

from typing import NamedTuple

from called_shots_bridge.protocol.public import Health
from called_shots_bridge.storage.journal import Audience
from called_shots_bridge.table import incident_hp
from called_shots_bridge.table.hp_events import HpChange, HpStep, get_health
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.timeline_views import TimelineView


class HealthReport(NamedTuple):
    """What a log line says about a creature's health."""

    health: Health | None = None
    """None if the event did not affect it."""
    is_knockdown: bool = False
    gain: int = 0
    """The HP regained."""


def report_step(step: HpStep, audience: Audience, *, is_killed: bool = False) -> HealthReport:
    """Return the result of `step`, which for the public ignores secret events.

    `is_killed` is whether a wound had killed the creature, which is then down at any HP.
    """
    if is_killed:
        return HealthReport("down")
    before, after = (step.before, step.after) if audience == "gm" else (step.public_before, step.public_after)
    return HealthReport(get_health(after), before.hp > 0 and not after.hp, max(0, after.hp - before.hp))


def report_incident(timelines: TimelineView, incident: Incident, audience: Audience) -> HealthReport:
    """Return the result of `incident` for its target."""
    target, report = incident.action.target, HealthReport()
    is_killed, hp_before = any(wound.kills for wound in target.wounds), target.stats.hp
    if key := incident.event_keys.get(target.id):
        step = timelines.get_step(key)
        hp_before = (step.before if audience == "gm" else step.public_before).hp
        if step.event.change != HpChange(exhaustion=step.event.change.exhaustion):
            report = report_step(step, audience, is_killed=is_killed)
    if any(wound.kills for wound in incident_hp.get_impact(incident.applied_impacts, target.id).inflicted):
        return HealthReport("down", hp_before > 0 and not is_killed)
    return report

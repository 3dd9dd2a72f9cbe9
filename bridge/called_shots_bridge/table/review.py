"""The rules for holding an outcome until the GM approves it."""

from msgspec.structs import replace

from called_shots import Shot, TurnStart
from called_shots.model.outcome import Impact
from called_shots_bridge.table.records import Incident
from called_shots_bridge.table.state import TableState


def is_fully_held(incident: Incident) -> bool:
    """Return whether the `all` review mode holds the entire outcome of `incident`."""
    is_reviewable = isinstance(incident.action, Shot | TurnStart) and incident.has_effects
    return is_reviewable and incident.settings.review == "all" and incident.verdict is None


def needs_review(state: TableState, incident: Incident) -> bool:
    """Return whether a finished incident must wait for the GM's approval."""
    if incident.verdict or incident.settings.review == "none":
        return False
    return is_fully_held(incident) or any(
        is_severe(state, incident, impact) for impact in incident.outcome.impacts
    )


def has_new_severe_wound(incident: Incident) -> bool:
    """Return whether the pending amend of `incident` inflicts a severe wound that it did not before."""
    if incident.previous is None:
        return False
    old, new = (
        {(impact.creature, w.key, w.part) for impact in outcome.impacts for w in impact.inflicted if w.severe}
        for outcome in (incident.previous.outcome, incident.outcome)
    )
    return not new <= old


def is_approvable(incident: Incident) -> bool:
    """Return whether `incident` is held, or has a vetoed result that an approval would still apply."""
    is_vetoed = incident.status == "done" and incident.verdict == "vetoed"
    return incident.status == "held" or (
        is_vetoed and list(incident.applied_impacts) != incident.outcome.impacts
    )


def is_severe(state: TableState, incident: Incident, impact: Impact) -> bool:
    """Return whether `impact` of a shot newly maims or kills a player's creature."""
    if not (
        impact.inflicted
        and isinstance(incident.action, Shot)
        and state.creatures[impact.creature].sheet.player
    ):
        return False
    applied_wound_ids = {
        w.id
        for applied in incident.applied_impacts
        if applied.creature == impact.creature
        for w in applied.inflicted
    }
    return any(wound.severe and wound.id not in applied_wound_ids for wound in impact.inflicted)


def strip_severe_effects(impact: Impact) -> Impact:
    """Return `impact` with only its damage and temporary wounds.

    A stump's bleed is held together with the severing.
    """
    milder_wounds = [wound.milder or wound for wound in impact.inflicted]
    temporary_wounds = [wound for wound in milder_wounds if (wound.ends or wound.pool) and not wound.severe]
    return replace(impact, inflicted=temporary_wounds, loss=0, exhaustion=0, dropped=[])

"""GM views: unfiltered, including the resolution steps."""

from called_shots_bridge.views.gm.creatures import build_creature_view
from called_shots_bridge.views.gm.incidents import build_incident_view, describe_steps, format_question
from called_shots_bridge.views.gm.rulebooks import build_rulebook_view
from called_shots_bridge.views.gm.table import build_state_frame, build_update_frame

__all__ = [
    "build_creature_view",
    "build_incident_view",
    "build_rulebook_view",
    "build_state_frame",
    "build_update_frame",
    "describe_steps",
    "format_question",
]

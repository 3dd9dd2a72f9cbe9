"""The public filter. Everything that a player or viewer can read is built in this package, field by field.

It never exposes an actor's name, an AC, a DC, a monster's HP or damage after defences. Public log lines are
filtered in `log_lines.py`, which reports health only as a category.
"""

from called_shots_bridge.views.public.actor_effects import build_actor_effects
from called_shots_bridge.views.public.aim_menu import build_aim_menu, build_aim_view, get_visible_target
from called_shots_bridge.views.public.incidents import (
    build_withdrawal_view,
    describe_incident,
    filter_incident,
    get_incident_kind,
    is_concealed,
    is_publishable,
    is_withdrawn,
    list_remaining_endings,
    list_visible_endings,
)
from called_shots_bridge.views.public.prompts import filter_question
from called_shots_bridge.views.public.wounds import build_wound_view

__all__ = [
    "build_actor_effects",
    "build_aim_menu",
    "build_aim_view",
    "build_withdrawal_view",
    "build_wound_view",
    "describe_incident",
    "filter_incident",
    "filter_question",
    "get_incident_kind",
    "get_visible_target",
    "is_concealed",
    "is_publishable",
    "is_withdrawn",
    "list_remaining_endings",
    "list_visible_endings",
]

"""The changes that follow from any command, whichever handler ran."""

from called_shots_bridge.table import (
    clock,
    edits,
    follow_ups,
    hp_check_refresh,
    hp_visibility,
    part_hp_replay,
    shot_order,
    tray_adoption,
    triggers,
)
from called_shots_bridge.table.context import CommandContext


def apply_derived_changes(context: CommandContext) -> None:
    """Bring the rest of the table in line with what the current command has changed. The order matters."""
    tray_adoption.settle_tray_damage(context)
    hp_check_refresh.refresh_hp_checks(context)
    triggers.update_triggers(context)
    shot_order.update_later_shots(context)
    part_hp_replay.replay_changed_parts(context)
    clock.age_finished_shots(context)
    edits.update_resized_parts(context)
    follow_ups.update_follow_ups(context.state)
    hp_visibility.update_visibility(context)

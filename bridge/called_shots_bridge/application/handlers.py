"""The handler registry. A handler returns the incident that it created or advanced, if any."""

from collections.abc import Callable
from typing import Any

from called_shots_bridge.application import actions, stream_commands
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table import (
    answers,
    clock,
    edits,
    extra_damage,
    healing,
    hp_reports,
    overrides,
    settings,
    shots,
    sync,
    transformation,
)
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident

HANDLERS: dict[type[c.Command], Callable[[CommandContext, Any], Incident | None]] = {
    c.Shoot: shots.handle_shot,
    c.RollDamage: extra_damage.handle_damage,
    c.AnswerPrompt: answers.handle_answer,
    c.DropIncident: answers.handle_drop,
    c.Applied: sync.handle_applied,
    c.DealtElsewhere: sync.handle_dealt_elsewhere,
    c.Synced: sync.handle_synced,
    c.Seen: sync.handle_seen,
    c.ChangeForm: transformation.handle_change_form,
    c.Turn: clock.handle_turn,
    c.EndCombat: clock.handle_end_combat,
    c.SetTime: clock.handle_set_time,
    c.GiveCare: healing.handle_care,
    c.HpChanged: hp_reports.handle_hp_changed,
    c.Treat: healing.handle_treat,
    c.Configure: settings.handle_configure,
    c.ConfigureStream: stream_commands.handle_configure_stream,
    c.Blank: stream_commands.handle_blank,
    c.Mark: stream_commands.handle_mark,
    c.RunAction: actions.handle_run_action,
    c.RemoveMark: stream_commands.handle_remove_mark,
    c.Reveal: stream_commands.handle_reveal,
    c.CorrectBody: settings.handle_correct_body,
    c.SetExceptions: settings.handle_set_exceptions,
    c.Approve: overrides.handle_approve,
    c.Veto: overrides.handle_veto,
    c.Undo: overrides.handle_undo,
    c.Redo: overrides.handle_redo,
    c.Amend: overrides.handle_amend,
    c.AddWound: edits.handle_add_wound,
    c.RetimeWound: edits.handle_retime_wound,
    c.RemoveWound: edits.handle_remove_wound,
    c.SetPartHp: edits.handle_set_part_hp,
}

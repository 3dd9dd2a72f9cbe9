"""Records what each command changed, because the checks need the states between commands too."""

from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from called_shots_bridge.application.command_processor import CommandProcessor, CommandResult
from called_shots_bridge.protocol.commands import Command
from called_shots_bridge.table import operations
from called_shots_bridge.table.hp_events import HpState
from called_shots_bridge.table.records import CreatureRecord, Incident, TimelinePage
from called_shots_bridge.table.state import TableState


@dataclass
class Transition:
    """The records that one journal entry changed, with their new values."""

    creatures: list[tuple[CreatureRecord, HpState]]
    """Each with its HP once its queued operations are applied."""
    incidents: list[Incident]
    pages: list[TimelinePage]
    command: Command | None = None
    """None if the server issued the command."""


@contextmanager
def record_transitions():
    """Yield a dict of `Transition`s by sequence number. The next entry overwrites one that was lost."""
    transitions = {}
    commit, handle_command = TableState.commit, CommandProcessor.handle_command

    def record_and_commit(state):
        creatures = [
            (item, operations.project_hp_state(state, item)) for item in state.creatures.get_modified()
        ]
        transition = Transition(
            creatures, state.incidents.get_modified(), state.timeline_pages.get_modified()
        )
        changes = commit(state)
        transitions[state.seq] = transition
        return changes

    def handle_and_record(processor, command, *arguments):
        result = handle_command(processor, command, *arguments)
        if isinstance(result, CommandResult):
            transitions[result.commit.entry.seq].command = command
        return result

    with (
        patch.object(TableState, "commit", record_and_commit),
        patch.object(CommandProcessor, "handle_command", handle_and_record),
    ):
        yield transitions

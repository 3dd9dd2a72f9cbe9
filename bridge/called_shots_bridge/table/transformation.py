"""Handler for a report that a creature has a new id, from a client whose sheets do not say so."""

from called_shots_bridge.protocol.commands import ChangeForm
from called_shots_bridge.table import creatures
from called_shots_bridge.table.context import CommandContext


def handle_change_form(context: CommandContext, command: ChangeForm) -> None:
    old = context.state.creatures.get(command.creature)
    if old and old.id != command.into.id:
        predecessor = None if old.successor_id else old
        creatures.upsert_creature(context, command.into, "into", predecessor=predecessor)

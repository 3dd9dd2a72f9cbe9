"""Plays the scripted fight on the practice table, inside the server."""

import asyncio

from called_shots_bridge.client import new_id
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.runtime.table_registry import TableRegistry
from called_shots_bridge.server.demo_fight import DemoFight
from called_shots_bridge.server.queries import answer_query
from called_shots_bridge.storage.auth import Device

PAUSE_SECONDS = 1.5


class _LocalClient:
    """Sends messages to a table with no connection."""

    def __init__(self, tables: TableRegistry, device: Device) -> None:
        self._tables, self._device = tables, device

    async def send(self, message: c.Command | c.AnyQuery) -> frames.Reply:
        host = self._tables.load_table(self._device.table)
        try:
            if isinstance(message, c.Command):
                return host.run_local_command(message, self._device)
            with host.processor.use_table_locale():
                return answer_query(host, self._device, message)
        finally:
            host.unload_if_idle()


class RehearsalRunner:
    def __init__(self, tables: TableRegistry) -> None:
        self._tables = tables
        self.task: asyncio.Task[None] | None = None

    async def start_rehearsal(self, table_id: str, settings: Settings) -> None:
        """Give the table the rules in `settings`, and play the fight there in place of a running one."""
        self.stop_rehearsal()
        device = Device(
            "rehearsal", table_id, "gm", localizer.format_message("management.rehearsal"), None, 0
        )
        client = _LocalClient(self._tables, device)
        processor = self._tables.load_table(table_id).processor
        combat_ids = [combat.id for combat in processor.state.combats.list_active()]
        rules = processor.rulebooks.get_rulebook(settings)
        options = {name: getattr(rules.options, name) for name in rules.options.__struct_fields__}
        await client.send(
            # The newline marks a server id, so this does not count as the GM's choice of rules.
            c.Configure(f"\n{new_id()}", settings.rules, options, paused=False, language=settings.language)
        )
        fight = DemoFight(client, PAUSE_SECONDS, lambda _: None)
        await fight.clear_earlier_run(new_id(), combat_ids)
        self.task = asyncio.create_task(fight.play())

    def stop_rehearsal(self) -> None:
        if self.task:
            self.task.cancel()

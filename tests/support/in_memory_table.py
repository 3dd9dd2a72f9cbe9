"""A command processor on real SQLite with no socket, for tests that run many fights."""

import sqlite3
from random import Random

from called_shots_bridge.application.command_processor import CommandProcessor
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage import database, journal
from called_shots_bridge.storage.auth import AuthStore, Device
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore
from called_shots_bridge.table import creatures

GM_DEVICE = Device("gm", "table", "gm", "GM", None, 0)


class InMemoryTable:
    def __init__(self, seed=0, connection=None, data_directory=None):
        """`data_directory` holds the table's house-rule files."""
        self.database = connection or sqlite3.connect(":memory:", isolation_level=None)
        if connection is None:
            self.database.executescript(database.SCHEMA)
        self.id = AuthStore(self.database).add_table("Test").id
        self.rulebooks = RulebookRegistry(
            data_directory, data_directory and RulebookVersionStore(self.database)
        )
        self.rulebooks.reload_if_changed()
        self.random = Random(seed)
        self.command_count = 0
        self.reload()

    def reload(self):
        self.processor = CommandProcessor(
            journal.Journal(self.database, self.id), self.rulebooks, self.random
        )

    @property
    def state(self):
        return self.processor.state

    def send_command(self, command_type, *args, device=GM_DEVICE, **fields):
        self.command_count += 1
        result = self.processor.handle_command(
            command_type(str(self.command_count), *args, **fields), device, self.command_count
        )
        journal.write_commit(self.database, self.id, result.commit)
        self.processor.mark_committed(result.commit)
        return result

    def answer_all_prompts(self):
        """Answer every pending prompt with its default."""
        while pending := [
            incident for incident in self.state.incidents.list_active() if incident.pending_prompt
        ]:
            self.send_command(c.AnswerPrompt, pending[0].id, pending[0].pending_prompt.question.key)

    def send_override(self, command_type, incident_id, **fields):
        self.send_command(command_type, incident_id, self.state.incidents[incident_id].revision, **fields)
        self.answer_all_prompts()

    def get_creature(self, creature_id):
        return creatures.project_creature(self.state, self.state.creatures[creature_id])

"""An in-memory table with a manual clock, for tests of the public log and its exports."""

from msgspec import json

from called_shots_bridge.application import publication
from called_shots_bridge.export.log_reader import LogReader
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.public import Line
from called_shots_bridge.storage.auth import AuthStore
from tests.support.clients import HERO, SWORD, build_ogre_sheet
from tests.support.in_memory_table import InMemoryTable
from tests.support.shots import HURT_LEG_FACES

HURT_LEG_TEXT = "Ogre hits Hero in the left leg for 9: hurt leg (3 rounds)."
"""The public line of `PublishingTable.send_shot()` with its default arguments."""


class PublishingTable(InMemoryTable):
    """A table with a hero and an ogre. Each command advances its clock by one second."""

    def __init__(self, connection=None, **stream_settings):
        super().__init__(connection=connection)
        self.send_command(c.ConfigureStream, **stream_settings)
        self.send_command(c.Seen, (HERO, build_ogre_sheet()))

    def send_shot(self, target="hero", part="leg", faces=HURT_LEG_FACES, attacker="ogre", **fields):
        """Resolve a shot with the default answer to each prompt, and return its incident id."""
        result = self.send_command(c.Shoot, attacker, target, SWORD, part, faces=faces, **fields)
        self.answer_all_prompts()
        return result.commit.entry.incident

    def advance_clock(self, seconds):
        """Skip `seconds`, then publish due lines with a no-op command, which takes one more second."""
        self.command_count += seconds
        self.send_command(c.Seen)

    def open_log(self, audience="public", delay_clock=None):
        table_info = AuthStore(self.database).get_table(self.id)
        return LogReader(self.database, table_info, audience, delay_clock=delay_clock)

    def export_lines(self, audience="public"):
        """Return the lines as an export has them at the table's current time."""
        reader = self.open_log(audience, lambda: self.command_count)
        return list(reader.iter_lines(reader.select_span()))

    @property
    def public_lines(self):
        return [json.decode(body, type=Line) for body in self.processor.journal.read_lines("public", 0, 1000)]

    @property
    def public_texts(self):
        """The text of each public line. Also asserts that the line numbers have no gap."""
        lines = self.public_lines
        assert [line.n for line in lines] == list(range(1, len(lines) + 1))
        return [line.text for line in lines]

    @property
    def party(self):
        return [
            (member.name, member.health, [wound.name for wound in member.wounds])
            for member in publication.build_stage(self.state).party
        ]

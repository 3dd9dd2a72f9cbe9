"""Store a small campaign as the fixture of the current format: `python -m tests.release.campaign`.

Run it once for each new format, and never change an older fixture.
"""

import json
from contextlib import closing, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from called_shots import Remedy
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.application import command_processor
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage.database import FORMAT, connect
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore
from called_shots_bridge.table.creatures import project_creature
from called_shots_bridge.table.state import TableState
from tests.support.clients import SWORD
from tests.support.in_memory_table import InMemoryTable
from tests.unit.table.test_override_properties import ORDER, SHEETS, send_random_shot

FIXTURES = Path(__file__).with_name("formats")


def summarize_campaign(database, table_id):
    """Return the HP, wounds, open incidents and GM log that the database holds for `table_id`."""
    journal = Journal(database, table_id)
    state = TableState(journal)
    creatures = [project_creature(state, state.creatures[sheet.id]) for sheet in SHEETS]
    return {
        "table": table_id,
        "hp": [creature.stats.hp for creature in creatures],
        "wounds": [[wound.key for wound in creature.wounds] for creature in creatures],
        "open": sorted(incident.id for incident in state.incidents.list_active()),
        "log": [
            json.loads(line)["text"]
            for line in journal.read_lines("gm", 0, journal.get_last_line_number("gm"))
        ],
    }


def play_campaign(table, rules_directory):
    random = Random(3)
    (rules_directory / "gritty.toml").write_text('extends = "hit-locations"\nparts.head.ac = 1')
    table.processor.rulebooks = RulebookRegistry(rules_directory, RulebookVersionStore(table.database))
    table.processor.rulebooks.reload_if_changed()
    table.send_command(c.Seen, SHEETS)
    table.send_command(c.CorrectBody, "wolf", c.Correction(counts={"head": 2}))
    for round, rules in enumerate([*RULEBOOK_CLASSES, "gritty"], 1):
        table.send_command(c.Configure, rules, review="none")
        table.send_command(c.Turn, "fight", round, ORDER, round % 3)
        table.answer_all_prompts()
        for override, fields in ((c.Undo, {}), (c.Amend, {"multiplier": 0.5})):
            with suppress(ProtocolError):
                table.send_override(override, send_random_shot(table, random), **fields)
        table.send_command(c.GiveCare, random.choice(SHEETS).id, Remedy(9, "magic"))
    table.send_command(c.AddWound, "wolf", "leg-maimed", "front-left-leg", damage=9)
    table.send_command(c.Shoot, "wolf", "knight", SWORD, "chest", faces={"attack": (19, 19)})


if __name__ == "__main__":
    command_processor.SNAPSHOT_INTERVAL = 40  # The fixture then holds a snapshot and later entries.
    with TemporaryDirectory() as directory, closing(connect(Path(directory), create=True)) as database:
        table = InMemoryTable(1, database)
        play_campaign(table, Path(directory))
        FIXTURES.mkdir(exist_ok=True)
        (FIXTURES / f"{FORMAT}.db").unlink(missing_ok=True)
        database.execute("PRAGMA page_size = 1024")
        database.execute("VACUUM INTO ?", (str(FIXTURES / f"{FORMAT}.db"),))
        (FIXTURES / f"{FORMAT}.json").write_text(
            json.dumps(summarize_campaign(database, table.id), indent=1) + "\n"
        )

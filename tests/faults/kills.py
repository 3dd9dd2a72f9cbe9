"""Kill a server repeatedly under load: `python -m tests.faults.kills KILL_COUNT`."""

import asyncio
import sys
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from msgspec import json
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from called_shots import Weapon
from called_shots_bridge.client import pair
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage import database
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.table.state import TableState
from tests.support.clients import build_sheet
from tests.support.server_process import ServerProcess

FULL_HP = 1_000_000
TABLE_COUNT = 6
MAX_IN_FLIGHT = 4


class Bot:
    """Sends shots that deal 1 HP each, so that the target's HP counts the applied shots."""

    def __init__(self, paired):
        self.paired = paired
        self.shot_numbers = count()
        self.pending_commands = {
            "add": c.Seen("add", (build_sheet("target", hp=FULL_HP), build_sheet("archer")))
        }
        self.acknowledged = set()

    async def send_commands(self, url, generate_shots):
        """Resend the pending commands. With `generate_shots`, add new ones until the socket closes."""
        with suppress(ConnectionClosed, OSError):
            async with connect(url, proxy=None, max_size=None) as socket:
                await socket.send(json.encode(c.Hello(PROTOCOL, self.paired.token)))
                for command in list(self.pending_commands.values()):
                    await socket.send(json.encode(command))
                while generate_shots or self.pending_commands:
                    while generate_shots and len(self.pending_commands) < MAX_IN_FLIGHT:
                        await socket.send(json.encode(self._enqueue_shot()))
                    frame = json.decode(await socket.recv())
                    assert frame["type"] != "error", frame
                    if frame["type"] == "ok":
                        del self.pending_commands[frame["id"]]
                        self.acknowledged.add(frame["id"])

    def _enqueue_shot(self):
        command_id = f"shot-{next(self.shot_numbers)}"
        self.pending_commands[command_id] = c.Shoot(
            command_id, "archer", "target", Weapon.of("1"), "heart", faces={"attack": (19, 19)}
        )
        return self.pending_commands[command_id]


async def kill_under_load(data_directory, kill_count, seed=1):
    """Kill and restart the server `kill_count` times, and count the lost and repeated commands."""
    random, report = Random(seed), Counter(kills=kill_count, lost=0, repeated=0)
    with ServerProcess(data_directory) as server:
        worlds = [c.World(str(n), "World") for n in range(TABLE_COUNT)]
        table_ids = [
            (await pair(server.url, server.create_pairing_code(), world=world)).table for world in worlds
        ]
        bots = [Bot(await pair(server.url, server.create_pairing_code(table_id))) for table_id in table_ids]
        for _ in range(kill_count):
            kill_threshold = sum(len(bot.acknowledged) for bot in bots) + random.randint(10, 400)
            load = asyncio.gather(*(bot.send_commands(server.url, generate_shots=True) for bot in bots))
            while not load.done() and sum(len(bot.acknowledged) for bot in bots) < kill_threshold:
                await asyncio.wait([load], timeout=random.random() / 100)
            server.kill()
            await load
            report["interrupted"] += sum(len(bot.pending_commands) for bot in bots)
            server.start()
        await asyncio.gather(*(bot.send_commands(server.url, generate_shots=False) for bot in bots))
    # Acknowledged commands are never resent, so any that a kill lost is still absent from the journal.
    with closing(database.connect(data_directory, check=True)) as connection:
        for bot in bots:
            journal = Journal(connection, bot.paired.table)
            applied_count = FULL_HP - TableState(journal).creatures["target"].sheet.stats.hp
            report["acknowledged"] += len(bot.acknowledged)
            report["lost"] += sum(journal.find_entry(command) is None for command in bot.acknowledged)
            report["repeated"] += abs(applied_count - len(bot.acknowledged - {"add"}))
    return dict(report)


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        print(result := asyncio.run(kill_under_load(Path(directory) / "data", int(sys.argv[1]))))
    sys.exit(bool(result["lost"] or result["repeated"]))

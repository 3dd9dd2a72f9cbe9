"""The server side of one seeded scenario. It executes the steps that the Node process sends."""

import sqlite3
from functools import cache
from math import ceil
from random import Random

from msgspec.structs import replace

from called_shots import Creature, Held, Stats, rulebook
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.application.table_reset import reset_restored_tables
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage import database
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.journal import Journal
from called_shots_bridge.table.state import TableState
from tests.simulation.clients import GmClient, ViewerClient
from tests.simulation.server import FakeConnection, create_services

TABLE_ID = "table"
HELD_ITEMS = (Held("Axe", id="axe"), Held("Knife", "left", id="knife"))
SHEETS = (
    c.Sheet(
        "Actor.a", Stats(0, "Knight", "humanoid", ac=13, temp_hp=7, holding=HELD_ITEMS), "Knight", player=True
    ),
    c.Sheet("Actor.b", Stats(0, "SECRET king", "giant", ac=11, regeneration=5, holding=HELD_ITEMS), "Beggar"),
    c.Sheet("Actor.c", Stats(0, "SECRET wolf", "beast", ac=10, resistances=("slashing",)), "Dog"),
)
HIDDEN_SHEET = replace(SHEETS[2], label="Lurker", hidden=True)


@cache
def get_part_ids(rules):
    aims = rulebook(rules).aims
    return {
        sheet.id: [aim.part.id for aim in aims(Creature.of(replace(sheet.stats, hp=9)))] for sheet in SHEETS
    }


PROCEDURES = list(dict.fromkeys(rulebook.__struct_config__.tag for rulebook in RULEBOOK_CLASSES.values()))
"""The id of one rulebook for each procedure."""


class Scenario:
    def __init__(self, seed, clock, transitions):
        self.transitions, self.backup = transitions, None
        self.lost_transitions, self.restored_effect_ids = [], set()
        """The entries that a restore discarded, and the effects that the backup has and Foundry may lack."""
        self.seed, self.clock, self.random = seed, clock, Random(seed)
        self.rules = PROCEDURES[seed % len(PROCEDURES)]
        self.database = sqlite3.connect(":memory:", isolation_level=None)
        self.database.executescript(database.SCHEMA)
        self.database.execute("INSERT INTO tables VALUES (?, 'Test', 'world', 'epoch', 0)", (TABLE_ID,))
        tokens = {
            role: AuthStore(self.database).add_device(TABLE_ID, role, role, None)[0]
            for role in ("foundry", "gm", "viewer")
        }
        self.token = tokens["foundry"]
        self.sheets = [
            self._randomize_hp(sheet)
            for sheet in (*SHEETS[:2], HIDDEN_SHEET if self.random.random() < 0.2 else SHEETS[2])
        ]
        self.gm, self.viewer = (
            GmClient(tokens["gm"], self.random, self.sheets),
            ViewerClient(tokens["viewer"]),
        )
        self.connections, self.frames, self.is_finishing = {}, [], False
        clock.now, clock.timers = 0.0, []
        self.start()
        self._reconnect_clients()
        review = self.random.choice(("none", "severe", "severe", "all"))
        self.gm.send_command(
            c.Configure, self.rules, review=review, prompt_seconds=self.random.choice((1, 5, 60))
        )
        self.gm.send_command(c.ConfigureStream, delay=self.random.choice((0, 0, 5)))

    def _randomize_hp(self, sheet):
        """Pick the HP of `sheet`. Most creatures reach 0 or their maximum."""
        hp, max_hp = self.random.choice(((30, 30), (25, 45), (60, 80), (150, 220)))
        return replace(sheet, stats=replace(sheet.stats, hp=hp, max_hp=max_hp))

    def build_setup_message(self):
        return {
            "seed": self.seed,
            "token": self.token,
            "cast": self.sheets,
            "parts": get_part_ids(self.rules),
        }

    @property
    def processor(self):
        return self.services.tables.load_table(TABLE_ID).processor

    def run_steps(self, now, steps):
        """Run `steps`, and return the frames for the tabs and the next wake time, in milliseconds."""
        self.clock.advance_to(now / 1000)
        for name, *arguments in steps:
            if self.services or name in ("start", "restore"):
                getattr(self, name.replace("-", "_"))(*arguments)
        wake = None
        if self.services:
            writer, sent_count = self.services.store.writer, len(self.gm.sent_commands)
            if self.is_finishing:
                self.gm.resolve_remaining_incidents(self.processor.state)
            if writer.pending_commits and self.random.random() < 0.85:
                writer.flush_commits(len(writer.pending_commits))
            self._reconnect_clients()
            timer = self.clock.get_next_timer()
            wake = (
                now + self.random.randint(1, 200)
                if writer.pending_commits or len(self.gm.sent_commands) > sent_count  # it may be asked again
                else timer and ceil(timer.deadline * 1000) + 1
            )
        # A broadcast iterates over a set, whose order does not depend on the seed.
        frames, self.frames = sorted(self.frames, key=lambda frame: frame[0]), []
        return {"frames": frames, "wake": wake}

    def _reconnect_clients(self):
        for client in (self.gm, self.viewer):
            if client.is_disconnected:
                client.connect(self.services)

    # Each method below implements the step of the same name in the Node process's messages.

    def start(self):
        self.services = create_services(self.database, self.random)

    def back_up(self):
        self.backup = self.database.serialize()

    def restore(self):
        """Start from the backup, if the server was running when one was due."""
        if self.backup:
            self.database.deserialize(self.backup)
            last_seq = TableState(Journal(self.database, TABLE_ID)).seq
            self.lost_transitions = [item for seq, item in self.transitions.items() if seq > last_seq]
            self.gm.acknowledged_ids -= {item.command.id for item in self.lost_transitions if item.command}
            reset_restored_tables(self.database)
        self.start()
        for record in self.processor.state.creatures.list_active() if self.backup else ():
            self.restored_effect_ids.update(record.reported_effect_ids)

    def crash(self):
        """Write a random prefix of the pending commits without acknowledging it, and drop all connections."""
        writer = self.services.store.writer
        writer.flush_commits(self.random.randint(0, len(writer.pending_commits)), run_callbacks=False)
        self.services, self.connections, self.clock.timers = None, {}, []
        for client in (self.gm, self.viewer):
            client.connection, client.is_disconnected = None, True

    def fail_disk(self):
        self.services.store.writer.fail_next_flush = True

    def open(self, socket):
        self.connections[socket] = FakeConnection(
            self.services, lambda frame: self.frames.append((socket, frame))
        )

    def data(self, socket, text):
        if socket in self.connections:
            self.connections[socket].send_to_server(text.encode())

    def close(self, socket):
        if socket in self.connections:
            self.connections.pop(socket).session.close()

    def override(self, repeat_target):
        self._reconnect_clients()
        self.gm.send_random_command(self.processor, repeat_target)

    def wrap_up(self):
        self.is_finishing = True

"""Stores tables, pairing codes and paired devices. Codes and tokens are stored only as hashes."""

import re
import secrets
import sqlite3
import time
from hashlib import sha256
from itertools import count, starmap

from msgspec.structs import replace

from called_shots.values import FrozenStruct
from called_shots_bridge.errors import UserError
from called_shots_bridge.protocol.commands import Role, World
from called_shots_bridge.protocol.errors import ProtocolError

CODE_LIFETIME_SECONDS = 30 * 60
ALL_TABLES = "*"
"""The `table_id` of a code or a device that carries the host credential."""
PRACTICE_TITLE = "Practice"
_PRACTICE_TABLE_IDS = f"SELECT id FROM tables WHERE title = '{PRACTICE_TITLE}' AND world IS NULL"
_CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # Omits the ambiguous 0, 1, I, L and O.


class TableInfo(FrozenStruct, frozen=True):
    id: str
    title: str
    world: str | None
    epoch: str

    @property
    def is_practice(self) -> bool:
        """Whether it is the practice table, which no Foundry world can take."""
        return self.title == PRACTICE_TITLE and self.world is None


class Device(FrozenStruct, frozen=True):
    id: str
    table: str
    role: Role
    name: str
    origin: str | None
    paired: float
    """The Unix time of pairing."""
    is_host: bool = False
    """Whether it has the host credential. If so, authentication sets `table` to the one that it opens."""


def _hash_secret(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def _hash_code(code: str) -> str:
    """Hash `code`, ignoring case and separators."""
    return _hash_secret(re.sub(r"[\W_]", "", code).upper())


class AuthStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def list_tables(self) -> list[TableInfo]:
        return self._select_tables("ORDER BY rowid")

    def get_table(self, table_id: str) -> TableInfo:
        return self._select_tables("WHERE id = ?", table_id)[0]

    def has_table(self, table_id: str) -> bool:
        return bool(self._select_tables("WHERE id = ?", table_id))

    def get_last_played_table(self) -> TableInfo | None:
        """Return the table with the latest journal entry, or else the newest. The practice table is last."""
        tables = self._select_tables(
            f"WHERE id = (SELECT table_id FROM entries WHERE table_id NOT IN ({_PRACTICE_TABLE_IDS}) "
            "ORDER BY rowid DESC LIMIT 1)"
        ) or self._select_tables(f"ORDER BY id IN ({_PRACTICE_TABLE_IDS}), rowid DESC LIMIT 1")
        return next(iter(tables), None)

    def get_last_play_time(self) -> float | None:
        """Return the Unix time of the latest journal entry with an incident, outside the practice table."""
        query = (
            f"SELECT at FROM entries WHERE incident IS NOT NULL AND table_id NOT IN ({_PRACTICE_TABLE_IDS})"
        )
        row = self._database.execute(f"{query} ORDER BY rowid DESC LIMIT 1").fetchone()
        return row[0] if row else None

    def find_practice_table(self) -> TableInfo | None:
        return next(iter(self._select_tables(f"WHERE id IN ({_PRACTICE_TABLE_IDS})")), None)

    def ensure_practice_table(self) -> TableInfo:
        return self.find_practice_table() or self.add_table(PRACTICE_TITLE)

    def find_table(self, name: str | None) -> TableInfo:
        """Return the table whose id or title is `name`, or the last one played. Raises `UserError`."""
        if name is None and (table := self.get_last_played_table()):
            return table
        matches = self._select_tables("WHERE id = ?1 OR title = ?1 COLLATE NOCASE", name)
        if len(matches) == 1:
            return matches[0]
        candidates = ", ".join(f"{table.title} ({table.id})" for table in matches or self.list_tables())
        if not candidates:
            raise UserError("There is no table yet. Pair a Foundry world, or run `called-shots demo`.")
        problem = "Several tables are" if matches else "No table is"
        raise UserError(f"{problem} called {name!r}. Give the id of one of these: {candidates}.")

    def add_table(self, title: str, world: str | None = None) -> TableInfo:
        table = TableInfo(secrets.token_hex(4), title, world, secrets.token_hex(8))
        row = (table.id, title, world, table.epoch)
        self._database.execute("INSERT INTO tables (id, title, world, epoch) VALUES (?, ?, ?, ?)", row)
        return table

    def rename_table(self, table_id: str, title: str) -> None:
        self._database.execute("UPDATE tables SET title = ? WHERE id = ?", (title, table_id))

    def discard_old_codes(self, table_id: str | None, kept_count: int) -> None:
        """Delete the codes for `table_id`, except the `kept_count` latest."""
        query = "SELECT hash FROM codes WHERE table_id IS ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
        self._database.execute(f"DELETE FROM codes WHERE hash IN ({query})", (table_id, kept_count))

    def create_code(self, table_id: str | None = None) -> str:
        """Create a single-use pairing code, valid for `table_id` only, or for any table if it is None."""
        characters = "".join(secrets.choice(_CODE_ALPHABET) for _ in range(8))
        now = time.time()
        self._database.execute("DELETE FROM codes WHERE expires < ?", (now,))
        row = (_hash_code(characters), table_id, now + CODE_LIFETIME_SECONDS)
        self._database.execute("INSERT INTO codes VALUES (?, ?, ?)", row)
        return f"{characters[:4]}-{characters[4:]}"

    def create_host_code(self) -> str:
        """Create a single-use code for the host credential. No remote request may cause this call."""
        return self.create_code(ALL_TABLES)

    def is_code_valid(self, code: str) -> bool:
        query = "SELECT 1 FROM codes WHERE hash = ? AND expires > ?"
        return self._database.execute(query, (_hash_code(code), time.time())).fetchone() is not None

    def redeem_code(
        self, code: str, world: World | None, name: str, origin: str | None, held_token: str | None = None
    ) -> tuple[str, Device]:
        """Consume `code`, and return a token and its device. On `ProtocolError` the code stays valid.

        A host code returns `held_token` if that is a host token from `origin`, and adds no device.
        """
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            query = "DELETE FROM codes WHERE hash = ? AND expires > ? RETURNING table_id"
            rows = self._database.execute(query, (_hash_code(code), time.time())).fetchall()
            if not rows:
                message = "That code is wrong, used or too old. `called-shots pair` prints a new one."
                raise ProtocolError("wrong-code", message, "code")
            [(table_id,)] = rows
            is_host_code = table_id == ALL_TABLES
            table_id = None if is_host_code else table_id
            if world:
                return self._add_paired_device(self._bind_world(world, table_id), "foundry", name, origin)
            table = (
                self.get_table(table_id)
                if table_id
                else self.get_last_played_table() or self.ensure_practice_table()
            )
            if not is_host_code:
                return self._add_paired_device(table.id, "gm", name, origin)
            token, device = held_token, self.find_device(held_token or "")
            if not (token and device and device.is_host and device.origin == origin):
                token, device = self._add_paired_device(ALL_TABLES, "gm", name, origin)
            return token, replace(device, table=table.id)

    def add_device(self, table_id: str, role: Role, name: str, origin: str | None) -> tuple[str, Device]:
        """Create a device, and return its token, which cannot be read back later, and its record."""
        token = secrets.token_urlsafe(24)
        device = Device(
            secrets.token_hex(4), table_id, role, name, origin, time.time(), table_id == ALL_TABLES
        )
        row = (device.id, _hash_secret(token), table_id, role, name, origin, device.paired)
        self._database.execute("INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return token, device

    def find_device(self, token: str) -> Device | None:
        return next(iter(self._select_devices("hash = ?", _hash_secret(token))), None)

    def list_devices(self, table_id: str) -> list[Device]:
        return self._select_devices("table_id = ? ORDER BY paired", table_id)

    def revoke_device(self, table_id: str, device_id: str) -> bool:
        """Delete the device, and return whether it existed."""
        query = "DELETE FROM devices WHERE table_id = ? AND id = ?"
        return self._database.execute(query, (table_id, device_id)).rowcount > 0

    def rename_device(self, device_id: str, name: str) -> None:
        self._database.execute("UPDATE devices SET name = ? WHERE id = ?", (name, device_id))

    def mark_obs_device(self, device_id: str) -> None:
        """Record that OBS has connected with the token of `device_id`."""
        self._database.execute("INSERT OR IGNORE INTO meta VALUES ('obs ' || ?, '')", (device_id,))

    def has_obs_device(self, table_id: str) -> bool:
        query = "SELECT 1 FROM devices JOIN meta ON key = 'obs ' || id WHERE table_id = ?"
        return self._database.execute(query, (table_id,)).fetchone() is not None

    def get_server_address(self) -> str | None:
        """Return the base URL at which the server last ran, for links that CLI commands print."""
        row = self._database.execute("SELECT value FROM meta WHERE key = 'address'").fetchone()
        return row[0] if row else None

    def set_server_address(self, url: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO meta VALUES ('address', ?)", (url,))

    def _add_paired_device(
        self, table_id: str, role: Role, name: str, origin: str | None
    ) -> tuple[str, Device]:
        """Like `add_device`, but number `name` if a device that is listed with this one already has it."""
        query = "SELECT name FROM devices WHERE role = ?1 AND (?2 = ?3 OR table_id IN (?2, ?3))"
        used_names = {used for (used,) in self._database.execute(query, (role, table_id, ALL_TABLES))}
        candidates = (f"{name} {number}" if number > 1 else name for number in count(1))
        unique_name = name and next(candidate for candidate in candidates if candidate not in used_names)
        return self.add_device(table_id, role, unique_name, origin)

    def _bind_world(self, world: World, table_id: str | None) -> str:
        """Return the id of the table of `world`, binding `table_id` or a new table to it if it has none."""
        bound_table = next(iter(self._select_tables("WHERE world = ?", world.id)), None)
        if table_id is None:
            return (bound_table or self.add_table(world.title, world.id)).id
        if self.get_table(table_id).is_practice:
            raise ProtocolError("wrong-code", "That code is for the practice table.", "code")
        if bound_table is None and self.get_table(table_id).world is None:
            self._database.execute("UPDATE tables SET world = ? WHERE id = ?", (world.id, table_id))
        elif bound_table is None or bound_table.id != table_id:
            raise ProtocolError("wrong-code", "That code is for another world's table.", "code")
        return table_id

    def _select_tables(self, clause: str, *values: str | None) -> list[TableInfo]:
        rows = self._database.execute(f"SELECT id, title, world, epoch FROM tables {clause}", values)
        return [TableInfo(*row) for row in rows]

    def _select_devices(self, condition: str, value: str) -> list[Device]:
        query = f"SELECT id, table_id, role, name, origin, paired FROM devices WHERE {condition}"
        rows = self._database.execute(query, (value,))
        return [replace(device, is_host=device.table == ALL_TABLES) for device in starmap(Device, rows)]

"""A world for one test: its users, scenes and tokens, and the tabs that are open on it."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Self

from playwright.async_api import Error

from tests.fakes.foundry.pool import TIMEOUT_SECONDS, BrowserProfile, ProfilePool
from tests.fakes.foundry.server import ConnectionControl, WorldServer
from tests.fakes.foundry.store import OWNER, Data, generate_id
from tests.fakes.foundry.tab import Tab, Token


class Role(IntEnum):
    PLAYER = 1
    TRUSTED = 2
    ASSISTANT = 3
    GM = 4


@dataclass
class World:
    """Starts with the users "GM" and "Player" and one active scene. Documents are named by UUID."""

    pool: ProfilePool
    id: str = "test-world"
    title: str = "Test World"

    async def __aenter__(self) -> Self:
        self.server = WorldServer({"id": self.id, "title": self.title, "system": "dnd5e"})
        await self.server.start(self.pool.listener)
        self.url = self.pool.origin
        self.tabs: list[Tab] = []
        self.errors: list[str] = []
        self.users: dict[str, str] = {}
        self._profiles: dict[str, BrowserProfile] = {}
        self._listeners = ExitStack()
        self.add_user("GM", Role.GM)
        self.add_user("Player")
        self.set_setting("core.time", 0)
        self.scene = self.add_scene("Field", active=True)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._listeners.close()
        try:
            await self.pool.release_profiles(list(self._profiles.values()))
        finally:
            await self.server.stop()

    def use_system(self, system: str) -> None:
        """Replace dnd5e with `system` in tabs opened after this call."""
        self.server.world["system"] = system
        self.server.versions = self.server.versions | {"system": {"id": system, "version": "1.0.0"}}

    def install_module(self, module_directory: Path) -> None:
        """Activate the module in `module_directory` in tabs opened after this call."""
        manifest = json.loads((module_directory / "module.json").read_text(encoding="utf-8"))
        self.server.modules[manifest["id"]] = (module_directory, manifest)

    def create_document(self, document_type: str, data: Data, parent: str | None = None) -> str:
        """Create a document as the GM and return its UUID. No `pre` hook fires in any tab."""
        key = self._write("create", document_type, data, parent)
        return ".".join(filter(None, [parent, document_type, key]))

    def _write(self, action: str, document_type: str, data: Data, parent: str | None = None) -> str:
        request = {"action": action, "type": document_type, "parentUuid": parent, "entries": [data]}
        user = {"_id": self.users.get("GM"), "name": "GM", "role": Role.GM}
        return self.server.write(request, user=user)["entries"][0]["_id"]

    def get_source(self, uuid: str) -> Data:
        """Return the stored data of `uuid`, which a tab may not have received yet."""
        return self.server.store.read(uuid)

    @property
    def messages(self) -> list[Data]:
        return self.server.store.documents["ChatMessage"]

    def add_user(self, name: str, role: Role = Role.PLAYER) -> str:
        self.users[name] = self._write("create", "User", {"name": name, "role": role})
        return self.users[name]

    def add_scene(self, name: str, *, active: bool = False) -> str:
        return self.create_document("Scene", {"name": name, "active": active})

    def add_actor(self, data: Data, *, owner: str | None = None) -> str:
        """Create an actor, make it the character of `owner`, and return its UUID."""
        ownership = {"default": 0} | ({self.users[owner]: OWNER} if owner else {})
        key = self._write("create", "Actor", {"ownership": ownership} | data)
        if owner:
            self._write("update", "User", {"_id": self.users[owner], "character": key})
        return f"Actor.{key}"

    def place_token(
        self, actor: str | Data, *, owner: str | None = None, scene: str | None = None, **overrides: Any
    ) -> Token:
        """Create a token of `actor`, a UUID or new actor data. `overrides` replace prototype fields."""
        base = self.get_source(actor if isinstance(actor, str) else self.add_actor(actor, owner=owner))
        data = {"name": base["name"]} | base.get("prototypeToken", {}) | {"actorId": base["_id"]} | overrides
        return self._build_token(self.create_document("Token", data, scene or self.scene))

    def duplicate_token(self, token: Token) -> Token:
        """Copy `token`. An unlinked token's HP, flags and effects are copied with their ids."""
        return self._build_token(
            self.create_document("Token", self.get_source(token.uuid) | {"_id": None}, token.scene)
        )

    def _build_token(self, uuid: str) -> Token:
        data = self.get_source(uuid)
        base = f"Actor.{data['actorId']}"
        return Token(uuid, base if data.get("actorLink") else f"{uuid}.{base}", base)

    def add_combat(self, *tokens: Token) -> str:
        """Create an unstarted combat whose turn order is `tokens`, and return its UUID."""
        scene = tokens[0].scene.removeprefix("Scene.")
        combatants = [
            {"_id": generate_id(), "tokenId": token.id, "sceneId": token.scene.removeprefix("Scene.")}
            | {"actorId": token.base_actor.removeprefix("Actor."), "initiative": 20 - index}
            | {"hidden": self.get_source(token.uuid).get("hidden", False)}
            for index, token in enumerate(tokens)
        ]
        return self.create_document("Combat", {"scene": scene, "active": True, "combatants": combatants})

    def set_setting(self, key: str, value: object) -> None:
        """Set the world setting `key`, such as "dnd5e.attackRollVisibility"."""
        stored = next((entry for entry in self.server.store.documents["Setting"] if entry["key"] == key), {})
        self._write(
            "update" if stored else "create", "Setting", stored | {"key": key, "value": json.dumps(value)}
        )

    async def open_tab(self, user: str, *, profile: str | None = None, language: str = "en") -> Tab:
        """Open a tab as `user`. Tabs with the same `profile` (default: `user`) share client settings."""
        profile = profile or user
        if profile not in self._profiles:
            self._profiles[profile] = await self.pool.acquire_profile()
        key = generate_id()
        control = self.server.controls[key] = ConnectionControl(
            self.get_source(f"User.{self.users[user]}"), language
        )
        page = await self._profiles[profile].acquire_page()

        def record_error(error: Error) -> None:
            self.errors.append(f"{user}: {error.stack or error.message}")

        page.on("pageerror", record_error)
        self._listeners.callback(page.remove_listener, "pageerror", record_error)
        tab = Tab(self, page, control)
        release, system = self.server.versions["release"], self.server.versions["system"]
        await page.goto(
            f"{self.url}/game?tab={key}&foundry={release['generation']}&system={system['version']}"
        )
        await tab.wait_until_ready()
        return tab

    async def flush_tabs(self) -> None:
        """Flush all tabs until none exchanges a frame with the world. A module's sockets are ignored."""
        async with asyncio.timeout(TIMEOUT_SECONDS):
            previous_count = None
            while previous_count != self.server.frame_count:
                previous_count = self.server.frame_count
                await asyncio.gather(*(tab.flush() for tab in self.tabs))

    async def wait_until(
        self, predicate: Callable[[], object | Awaitable[object]], timeout_seconds: float = TIMEOUT_SECONDS
    ) -> Any:
        """Poll `predicate`, then flush all tabs and return its first truthy result."""
        deadline = asyncio.get_running_loop().time() + timeout_seconds
        while not (value := await result if isinstance(result := predicate(), Awaitable) else result):
            assert not self.errors, "\n".join(self.errors)
            assert asyncio.get_running_loop().time() < deadline, (
                f"predicate is {value!r} after {timeout_seconds} s"
            )
            await asyncio.sleep(0.02)
        await self.flush_tabs()
        return value

    def take_errors(self) -> list[str]:
        """Return and clear the page and hook errors, so that they do not fail the test."""
        errors = self.errors.copy()
        self.errors.clear()
        return errors

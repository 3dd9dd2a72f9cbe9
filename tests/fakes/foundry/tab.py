"""Drives one browser tab through the user interface.

Each action first processes the frames that the tab was sent, and afterwards flushes all tabs.
"""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from playwright.async_api import Locator, Page

from tests.fakes.foundry.pool import TIMEOUT_SECONDS
from tests.fakes.foundry.server import ConnectionControl, WriteBarrier
from tests.fakes.foundry.store import Data

if TYPE_CHECKING:
    from tests.fakes.foundry.world import World

ModifierKey = Literal["Shift", "Alt", "Control"]
MODIFIER_PROPERTIES = {"Shift": "shiftKey", "Alt": "altKey", "Control": "ctrlKey"}

ACTOR_STATE_SCRIPT = """(uuid) => {
  const { system, statuses, effects } = fromUuidSync(uuid);
  const { hp, ac, movement, exhaustion } = system.attributes;
  return { hp: hp.value, temp: hp.temp ?? 0, ac: ac.value, exhaustion,
    speed: (movement.speeds ?? movement).walk,
    statuses: [...statuses].sort(), effects: effects.map((effect) => effect.name) };
}"""


@dataclass(frozen=True)
class Token:
    """The UUIDs of a token, of its actor, and of that actor's base actor."""

    uuid: str
    actor: str
    base_actor: str

    @property
    def id(self) -> str:
        return self.uuid.rpartition(".")[2]

    @property
    def scene(self) -> str:
        return self.uuid.partition(".Token.")[0]


@dataclass(frozen=True)
class ActorState:
    hp: int
    temp: int
    ac: int
    speed: float
    exhaustion: int
    statuses: list[str]
    effects: list[str]


@dataclass(eq=False)
class Tab:
    world: "World"
    page: Page
    control: ConnectionControl

    async def wait_until_ready(self) -> None:
        await self.page.evaluate("fakeFoundry.started")
        self.world.tabs.append(self)
        await self.world.flush_tabs()

    async def reload(self) -> None:
        self.world.tabs.remove(self)
        await self.page.reload()
        await self.wait_until_ready()

    async def close(self) -> None:
        self.world.tabs.remove(self)
        await self.page.close()
        await self.world.wait_until(
            lambda: all(client.control is not self.control for client in self.world.server.clients)
        )

    async def flush(self) -> None:
        """Wait until this tab has processed its pending frames, or until a barrier blocks its connection."""
        if self._is_blocked:
            return
        clients = [client for client in self.world.server.clients if client.control is self.control]
        flushed = clients[-1].request_flush()
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while not (flushed.done() or self._is_blocked):
                await asyncio.wait([flushed], timeout=0.02)

    @property
    def _is_blocked(self) -> bool:
        return any(barrier.is_blocking for barrier in self.control.barriers)

    def block_write(self, document_type: str | None = None, action: str | None = None) -> WriteBarrier:
        """Block this tab's next matching write before the server applies it."""
        self.control.barriers.append(WriteBarrier("write", document_type, action))
        return self.control.barriers[-1]

    def block_reply(self, document_type: str | None = None, action: str | None = None) -> WriteBarrier:
        """Block the delivery of the next matching write, by any user, to this tab only."""
        self.control.barriers.append(WriteBarrier("reply", document_type, action))
        return self.control.barriers[-1]

    async def run_script(self, script: str, arg: object = None) -> Any:
        """Evaluate `script` with `arg`, as a macro would, and return its result."""
        await self.flush()
        result = await self.page.evaluate(script, arg)
        await self.world.flush_tabs()
        return result

    async def call_method(self, uuid: str, method: str, *args: object, wait: bool = True) -> None:
        """Call `method` on the document `uuid`. Pass `wait=False` if a dialog or a barrier blocks it."""
        script = """async ([uuid, method, args, wait]) => {
          const result = fromUuidSync(uuid)[method](...args);
          if (wait) await result;
        }"""
        await self.run_script(script, [uuid, method, list(args), wait])

    async def click(self, target: str | Locator, *modifiers: ModifierKey) -> None:
        await self.flush()
        await (self.page.locator(target) if isinstance(target, str) else target).click(modifiers=modifiers)
        await self.world.flush_tabs()

    async def _dispatch_click(self, target: Locator, *modifiers: ModifierKey) -> None:
        """Click a control of Foundry or dnd5e, without the costly actionability checks of `click`."""
        await self.flush()
        await target.dispatch_event("click", {MODIFIER_PROPERTIES[key]: True for key in modifiers})
        await self.world.flush_tabs()

    async def get_actor_state(self, actor: Token | str) -> ActorState:
        """Return the derived data of `actor` in this tab."""
        await self.flush()
        return ActorState(**await self.page.evaluate(ACTOR_STATE_SCRIPT, getattr(actor, "actor", actor)))

    async def enable_blind_rolls(self) -> None:
        """Set this tab's chat mode to blind rolls."""
        is_foundry_13 = self.world.server.versions["release"]["generation"] < 14
        choice = ["rollMode", "blindroll"] if is_foundry_13 else ["messageMode", "blind"]
        await self.run_script("(choice) => game.settings.set('core', ...choice)", choice)

    async def get_notifications(self) -> list[Data]:
        """Return every notification since the page loaded, as `{type, message}`."""
        return await self.page.evaluate("fakeFoundry.notifications")

    async def record_hooks(self, *hooks: str) -> None:
        await self.page.evaluate("(hooks) => fakeFoundry.recordHooks(hooks)", hooks)

    async def get_hook_names(self) -> list[str]:
        """Return the names of the recorded hooks that fired, in order."""
        return await self.page.evaluate("fakeFoundry.hookCalls.map(({ hook }) => hook)")

    async def queue_dice(self, *faces: int) -> None:
        """Queue `faces` as the results of the next dice that this tab rolls."""
        if faces:
            await self.page.evaluate("(faces) => fakeFoundry.faces.push(...faces)", faces)

    def locate_token(self, token: Token) -> Locator:
        return self.page.locator(f'#board [data-token-id="{token.id}"]')

    @property
    def chat(self) -> Locator:
        return self.page.locator("#chat .chat-message")

    @property
    def roll_dialog(self) -> Locator:
        return self.page.locator("dialog.roll-configuration").last

    async def target_tokens(self, *tokens: Token) -> None:
        await self.run_script("(ids) => canvas.tokens.setTargets(ids)", [token.id for token in tokens])

    async def select_token(self, token: Token) -> None:
        await self._dispatch_click(self.locate_token(token).locator('[data-action="control"]'))

    async def view_scene(self, scene: str) -> None:
        await self.call_method(scene, "view")

    async def use_item(self, item: str, *modifiers: ModifierKey) -> None:
        """Click `item` of the selected token or the user's character, which starts its first roll."""
        await self._dispatch_click(self.page.locator("#hotbar").get_by_text(item, exact=True), *modifiers)

    async def submit_roll(self, button: str | None = None, faces: Iterable[int] = ()) -> None:
        """Submit the roll dialog. `button` is normal, advantage, disadvantage, critical or None (default)."""
        await self.queue_dice(*faces)
        choice = f'[data-action="{button}"]' if button else "[autofocus]"
        await self.click(self.roll_dialog.locator(f".dialog-buttons {choice}"))

    async def roll_attack(
        self,
        item: str,
        target: Token,
        faces: Iterable[int],
        *,
        select_values: Data | None = None,
        button: str | None = None,
    ) -> None:
        """Target `target`, use `item` and roll. `select_values` maps the dialog's select names to values."""
        await self.target_tokens(target)
        await self.use_item(item)
        for name, value in (select_values or {}).items():
            await self.roll_dialog.locator(f'select[name="{name}"]').select_option(value)
        await self.submit_roll(button, faces)

    async def roll_damage(self, faces: Iterable[int], *, button: str | None = None) -> None:
        """Click Damage on the last usage card and roll `faces`."""
        await self._dispatch_click(self.chat.locator('[data-action="rollDamage"]:visible').last)
        await self.submit_roll(button, faces)

    async def apply_tray(self) -> None:
        """Click Apply in the last damage tray. Only a GM has one."""
        await self.click(self.chat.locator("damage-application .apply-damage").last)

    async def step_combat(self, *steps: str) -> None:
        """Click each of `steps`: startCombat, endCombat, or next or previous Turn or Round."""
        for step in steps:
            await self._dispatch_click(self.page.locator(f'#combat [data-action="{step}"]'))
            if step == "endCombat":
                await self.click(self.page.locator('dialog [data-action="yes"]').last)

    async def advance_time(self, seconds: int) -> None:
        await self.run_script("(seconds) => game.time.advance(seconds)", seconds)

    async def open_settings(self) -> Locator:
        await self.click('[data-action="openSettings"]')
        return self.page.locator("#settings-config")

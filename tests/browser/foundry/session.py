"""A fake world with the module installed, a real server, and the game actions that tests share."""

import json
from pathlib import Path

from playwright.async_api import Locator

from called_shots_bridge.protocol import PROTOCOL
from tests.fakes.foundry import Role, Tab, World, actors
from tests.fakes.foundry.store import generate_id
from tests.fakes.foundry.tab import Token
from tests.support.server_process import ServerProcess

MODULE_ID = "called-shots-bridge"
MODULE_DIRECTORY = Path(__file__).resolve().parents[3] / "foundry-module"
BRIDGE_EXPRESSION = f"game.modules.get('{MODULE_ID}').bridge"

# Replies are ordered, so the reply to a query proves that all earlier requests were answered.
ROUND_TRIP_SCRIPT = f"""async () => {{
  const {{ client, table }} = {BRIDGE_EXPRESSION};
  if (!client.session) return 0;
  const request = Object.getPrototypeOf(client).request.bind(client);
  client.request = (message) => ((globalThis.requests = (globalThis.requests ?? 0) + 1), request(message));
  await request({{ type: "get-incidents", ids: [] }}).catch(() => {{}});
  const busy = [...table.creatures.values()].some(({{ operation, synced }}) => operation || !synced);
  return busy ? null : (globalThis.requests ?? 0);
}}"""

# The server binds a token to the origin that paired, so the page must send the request.
PAIR_SCRIPT = f"""async ([address, request]) => {{
  const socket = new WebSocket(address);
  const {{ data }} = await new Promise((onmessage, onerror) =>
    Object.assign(socket, {{ onmessage, onerror, onopen: () => socket.send(JSON.stringify(request)) }}));
  socket.close();
  const {{ token }} = JSON.parse(data);
  if (!token) throw new Error(`Pairing failed: ${{data}}`);
  await game.settings.set("{MODULE_ID}", "pairings", {{ [request.world.id]: {{ address, token }} }});
}}"""


class FoundrySession:
    """Two tabs and two tokens. "Player" owns `hero`. Add other tokens before or after `start`."""

    gm: Tab
    player: Tab

    def __init__(self, world: World, server: ServerProcess) -> None:
        self.world, self.server = world, server
        self._world_key: str | None = None
        world.install_module(MODULE_DIRECTORY)

    async def start(
        self, hero: dict | None = None, enemy: dict | None = None, **token_overrides: object
    ) -> "FoundrySession":
        self.hero = self.world.place_token(hero or actors.build_hero(), owner="Player")
        self.enemy = self.world.place_token(enemy or actors.build_ogre(), **token_overrides)
        self.gm, self.player = await self.world.open_tab("GM"), await self.world.open_tab("Player")
        await self.pair_tab(self.gm)
        await self.world.wait_until(self.get_menu)
        return self

    async def submit_pairing_code(self, tab: Tab, code: str, address: str | None = None) -> Locator:
        await tab.page.locator("#called-shots-status").click()
        window = tab.page.locator("#called-shots-pairing")
        await window.get_by_label("Server address").fill(address or self.server.url)
        await window.get_by_label("Pairing code").fill(code)
        await window.get_by_role("button", name="Pair", exact=True).click()
        return window

    async def pair_tab(self, tab: Tab) -> None:
        """Store a pairing in `tab` without the pairing window, which `test_pairing.py` covers."""
        if self._world_key is None:
            self._world_key = generate_id()
            self.world.set_setting(f"{MODULE_ID}.world", self._world_key)
        request = {
            "type": "pair",
            "protocol": PROTOCOL,
            "code": self.server.create_pairing_code(),
            "device": f"Foundry ({tab.control.user['name']})",
            "world": {"id": f"{self.world.id}.{self._world_key}", "title": self.world.title},
        }
        await tab.run_script(PAIR_SCRIPT, [self.server.url, request])
        await self.wait_for_status(tab, "writer", "standby")

    async def wait_for_status(self, tab: Tab, *statuses: str) -> None:
        selector = ", ".join(f'#called-shots-status[data-status="{status}"]' for status in statuses)
        await tab.page.locator(selector).wait_for()

    def get_menu(self) -> dict | None:
        settings = {entry["key"]: entry["value"] for entry in self.world.server.store.documents["Setting"]}
        text = json.loads(settings.get(f"{MODULE_ID}.menu", '""'))
        return json.loads(text.partition(":")[2]) if text else None

    async def wait_until_idle(self) -> None:
        """Wait until no request is pending between the tabs, the world and the server."""
        previous = None

        async def is_idle() -> bool:
            nonlocal previous
            await self.world.flush_tabs()
            gm_tabs = [tab for tab in self.world.tabs if tab.control.user["role"] >= Role.ASSISTANT]
            request_counts = [await tab.page.evaluate(ROUND_TRIP_SCRIPT) for tab in gm_tabs]
            current = (request_counts, self.world.server.frame_count)
            is_unchanged, previous = current == previous, current
            return is_unchanged and None not in request_counts

        await self.world.wait_until(is_idle)

    async def send_request(self, **message: object) -> dict:
        """Send `message` to the server from the GM's tab, and return the reply."""
        reply = await self.gm.run_script(f"(message) => {BRIDGE_EXPRESSION}.client.request(message)", message)
        if rules := message.get("rules"):  # `wait_until_idle` cannot observe the menu's debounce.
            await self.world.wait_until(lambda: self.get_menu()["rules"] == rules)
        return reply

    async def start_outage(self) -> None:
        self.server.kill()
        await self.wait_for_status(self.gm, "down")

    async def end_outage(self) -> None:
        self.server.start()
        await self.gm.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        await self.wait_for_status(self.gm, "writer")
        await self.wait_until_idle()

    async def roll_called_attack(
        self,
        part: str,
        faces=(15, 16),
        *,
        target: Token | None = None,
        item: str = "Longsword",
        tab: Tab | None = None,
    ) -> None:
        await (tab or self.player).roll_attack(
            item, target or self.enemy, faces, select_values={"calledShot": part}
        )

    async def play_called_shot(self, part: str, damage=(5,), faces=(15, 16), **options) -> None:
        """Roll the hero's attack at `part` and its damage, which is 9 by default."""
        await self.roll_called_attack(part, faces, **options)
        await self.player.roll_damage(damage)
        await self.wait_until_idle()

    async def play_shot_at_hero(self, part: str, damage=(2, 2), faces=(18, 19)) -> None:
        """Roll the enemy's attack at the hero's `part` and its damage, which is 8 by default."""
        await self.gm.select_token(self.enemy)
        await self.roll_called_attack(part, faces, target=self.hero, item="Greatclub", tab=self.gm)
        await self.gm.roll_damage(damage)
        await self.wait_until_idle()

    async def step_combat(self, *steps: str) -> None:
        await self.gm.step_combat(*steps)
        await self.wait_until_idle()

    async def get_hp(self, token: Token | None = None) -> int:
        return (await self.player.get_actor_state(token or self.enemy)).hp

    def get_wound_keys(self, token: Token | str | None = None) -> list[str]:
        """Return the sorted keys of the module's effects on `token`, without the summary effect."""
        uuid = getattr(token or self.enemy, "actor", token)
        effect_flags = [
            effect["flags"].get(MODULE_ID) for effect in self.world.get_source(uuid).get("effects", [])
        ]
        keys = [flags["key"].removeprefix("hit-locations.") for flags in effect_flags if flags]
        return sorted(key for key in keys if key != "summary")

    def get_flagged_messages(self, kind: str) -> list[dict]:
        return [
            message
            for message in self.world.messages
            if message["flags"].get(MODULE_ID, {}).get("kind") == kind
        ]

    def get_module_data(self) -> str:
        """Return as JSON everything that the module stored in the world, which players can read."""
        module_data = [
            self.get_menu(),
            self.get_flagged_messages("card"),
            self.get_flagged_messages("answer"),
        ]

        def collect_flags(value: object) -> None:
            if isinstance(value, dict):
                if MODULE_ID in value.get("flags", {}):
                    module_data.append(value if "statuses" in value else value["flags"][MODULE_ID])
                value = list(value.values())
            for child in value if isinstance(value, list) else ():
                collect_flags(child)

        collect_flags(self.world.server.store.documents)
        return json.dumps(module_data, ensure_ascii=False)


def locate_last_card(tab: Tab) -> Locator:
    return tab.page.locator("#chat .cs-card").last


def get_last_roll(world: World) -> dict:
    return json.loads(next(message for message in reversed(world.messages) if message["rolls"])["rolls"][0])


async def get_notification_text(tab: Tab) -> str:
    return "\n".join(notification["message"] for notification in await tab.get_notifications())


def locate_first_card(tab: Tab) -> Locator:
    return tab.page.locator("#chat .cs-card").first


async def click_button(session: FoundrySession, container: Locator, name: str) -> None:
    await container.get_by_role("button", name=name, exact=True).click()
    await session.wait_until_idle()

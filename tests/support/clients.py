"""Test clients for a running server, and builders for the sheets that they send."""

import asyncio
import json
from contextlib import asynccontextmanager

from websockets.asyncio.client import connect

from called_shots import Held, Slot, Stats, Weapon
from called_shots.dice import Rolled
from called_shots.resolution.questions import Blow, Harm
from called_shots_bridge.client import Client, new_id, pair
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from tests.support.assertions import TIMEOUT_SECONDS

SWORD = Weapon.of("1d8+4", "slashing", bonus=7)
TURN_ORDER = (Slot("first", "hero"), Slot("second", "ogre"), Slot("third", "medic"))


def build_sheet(id, label="", player=False, hidden=False, last_operation=None, **stats):
    stats = Stats(**{"name": id.title(), "type": "humanoid", "hp": 50, "ac": 15} | stats)
    return c.Sheet(id, stats, label or stats.name, player, hidden, last_operation)


def build_ogre_sheet(**overrides):
    club = (Held("club", id="club-id"),)
    return build_sheet("ogre", **{"hp": 59, "max_hp": 59, "ac": 11, "speed": 40, "holding": club} | overrides)


HERO = build_sheet("hero", player=True)


def build_damage_roll(amount, critical=0):
    """Build a slashing damage roll of `amount`, of which `critical` comes from critical dice."""
    return Blow((Harm(amount, "slashing", dice="1d8", critical=critical),), critical=bool(critical))


class ScriptedClient(Client):
    """The public `Client`, with shortcuts for the commands that tests send most."""

    async def send_command(self, message_type, *values, **fields):
        """Send a `message_type` with a new id, and return the reply."""
        return await self.send(message_type(new_id(), *values, **fields))

    async def wait_until(self, predicate):
        """Evaluate `predicate` after each update from the server, and return its first truthy result."""
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while not (result := predicate()):
                await self.changed()
        return result

    async def read_lines(self, count):
        lines = self.lines()
        async with asyncio.timeout(TIMEOUT_SECONDS):
            return [await anext(lines) for _ in range(count)]

    async def send_shot(self, target, part, attacker=HERO, choices=None, request=None, **faces):
        """Send a shot that the server rolls, with `faces` preset by roll name, and return the incident."""
        faces = {name: value if isinstance(value, tuple) else (value,) for name, value in faces.items()}
        fields = {"faces": faces, "choices": choices or {}} | ({"request": request} if request else {})
        reply = await self.send_command(c.Shoot, attacker, target, SWORD, part, **fields)
        return self.incidents[reply.incident]

    async def report_attack(self, target, part, natural=15, card="card", attacker=HERO, **fields):
        """Report an attack roll as Foundry does, and return the incident."""
        roll = Rolled(natural + 7, natural, (natural, natural), "2d20kl+7")
        reply = await self.send_command(
            c.Shoot, attacker, target, part=part, attack=roll, card=card, **fields
        )
        return self.incidents[reply.incident]

    async def report_damage(self, target, amount, card="card", critical=0, dealt=None, **fields):
        """Report a damage roll on `card`, and return the incident that it binds to, or None."""
        reading = c.Reading(target, amount if dealt is None else dealt)
        reply = await self.send_command(
            c.RollDamage, card, build_damage_roll(amount, critical), (reading,), "1d8", **fields
        )
        return self.incidents.get(reply.incident)

    async def report_hit(self, target, part, amount, natural=15, duration=3, **fields):
        """Report an attack roll and its damage roll on a new card, and return the incident."""
        card = new_id()
        await self.report_attack(target, part, natural, card, faces={"duration": (duration,)}, **fields)
        return await self.report_damage(target, amount, card, critical=int(natural == 20))

    async def answer_prompt(self, incident, answer=None):
        """Answer the pending prompt of `incident`, with its default if `answer` is None."""
        await self.send_command(c.AnswerPrompt, incident.id, self.incidents[incident.id].prompt.key, answer)
        return self.incidents[incident.id]

    async def confirm_operation(self, creature_id, **receipt):
        """Confirm the creature's pending operation and return it. `receipt` defaults to its HP change."""
        operation = self.creatures[creature_id].operation
        receipt = receipt or {"hp": operation.heal - operation.damage - operation.loss}
        await self.send_command(c.Applied, creature_id, operation.id, c.Receipt(**receipt))
        return operation

    async def send_override(self, command_type, incident, **fields):
        """Override `incident` at its current revision, and return its new view."""
        await self.send_command(
            command_type, incident.id, (await self.incident(incident.id)).revision, **fields
        )
        return self.incidents[incident.id]

    async def start_turn(self, round, position, order=TURN_ORDER, combat="fight"):
        return await self.send_command(c.Turn, combat, round, order, position)

    def get_wound_names(self, creature_id="ogre"):
        return [wound.name for wound in self.creatures[creature_id].wounds]

    def get_hp_and_temp(self, creature_id="ogre"):
        creature = self.creatures[creature_id]
        return creature.hp, creature.temp_hp


class ServerHarness:
    """Pairs and connects clients to the server at `url`. Closing `exit_stack` disconnects them."""

    def __init__(self, url, create_pairing_code, exit_stack, server=None):
        self.url = url
        self.create_pairing_code = create_pairing_code
        self.exit_stack = exit_stack
        self.server = server

    async def create_token(self, world_id=None):
        """Pair a device and return its token. Its role is `foundry` with a `world_id`, and `gm` without."""
        world = world_id and c.World(world_id, world_id.title())
        return (await pair(self.url, self.create_pairing_code(), "Test", world)).token

    async def connect_client(self, token, **resume_options):
        client = await self.exit_stack.enter_async_context(ScriptedClient(self.url, token, **resume_options))
        client.token = token
        return client

    async def connect_foundry(self, world_id="world"):
        return await self.connect_client(await self.create_token(world_id))

    async def connect_gm(self):
        return await self.connect_client(await self.create_token())

    async def connect_host(self):
        """Connect with a host token. It needs a server in this process."""
        paired = await pair(self.url, self.server.auth.create_host_code(), "Host")
        return await self.connect_client(paired.token)

    async def connect_viewer(self, gm, **resume_options):
        return await self.connect_client((await gm.send_command(c.GetViewerLink)).token, **resume_options)

    @asynccontextmanager
    async def open_socket(self, token=None, **options):
        """Open a plain websocket. With a `token`, authenticate and consume the initial state."""
        async with connect(self.url, proxy=None, **options) as socket:
            if token:
                await socket.send(json.dumps({"type": "hello", "protocol": PROTOCOL, "token": token}))
                welcome = frame = json.loads(await socket.recv())
                while welcome["role"] != "viewer" and frame["type"] != "state":
                    frame = json.loads(await socket.recv())
            yield socket


async def send_request(socket, message):
    """Send `message` on a plain websocket, and return the next frame that is not a broadcast."""
    await socket.send(message if isinstance(message, str | bytes) else json.dumps(message))
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while (frame := json.loads(await socket.recv()))["type"] in ("lines", "update"):
            pass
    return frame

"""Preset die faces and shots that several test modules share."""

from called_shots import Weapon
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_sheet

HIT_FACES = {"attack": (15, 15)}
CRITICAL_FACES = {"attack": (20, 20)}
HURT_LEG_FACES = {"attack": (15, 15), "damage": (5,), "duration": (3,)}
CUT_ARTERY_FACES = {"attack": (20, 20), "damage": (1, 1), "save": (1,), "duration": (1,), "bleed": (2,)}


async def deal_damage(gm, target, amount, part="heart", **faces):
    """Hit `part` of `target` with a weapon that deals exactly `amount`, and return the incident."""
    weapon = Weapon.of(str(amount), "slashing", 7)
    reply = await gm.send_command(c.Shoot, build_sheet("foe"), target, weapon, part, faces=HIT_FACES | faces)
    return gm.incidents[reply.incident]


async def send_miss(gm, name):
    """Miss a creature called `name`, which logs one public line, and return the incident."""
    return await gm.send_shot(build_sheet(name, name), None, attack=1)

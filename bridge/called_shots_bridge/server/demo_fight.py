"""The scripted fight of the demo and the rehearsal. Its preset die faces are for `hit-locations`."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from msgspec.structs import replace

from called_shots import Held, Remedy, Slot, Stats, Weapon
from called_shots_bridge.client import ProtocolError, new_id
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.views import IncidentView

ISAUDE = c.Sheet("isaude", Stats(38, "Isaude", ac=15, saves={"dex": 6, "con": 1}), player=True)
BRANNOC = c.Sheet("brannoc", Stats(52, "Brannoc", ac=17, saves={"str": 6, "con": 5}), player=True)
PELL = c.Sheet("pell", Stats(31, "Pell", ac=13, saves={"wis": 5}), player=True)
OGRE = c.Sheet("ogre", Stats(66, "Toll Ogre", "giant", "lg", ac=11, speed=40, holding=(Held("gatepost"),)))
DRAKE = c.Sheet("drake", Stats(74, "Marsh Drake", "dragon", "lg", "dragon", ac=14, fly=50, saves={"con": 3}))
BEGGAR = c.Sheet("beggar", Stats(130, "Vampire Lord", "undead", ac=16, saves={"con": 5}), label="Old Beggar")

COMBATANTS = (ISAUDE, BRANNOC, OGRE, BEGGAR, PELL, DRAKE)
"""In turn order."""
WEAPONS = {
    ISAUDE.id: Weapon.of("1d8+4", "piercing", 8, "longbow"),
    BRANNOC.id: Weapon.of("1d12+4", "slashing", 7, "greataxe"),
    OGRE.id: Weapon.of("2d8+3", "bludgeoning", 6, "gatepost"),
    BEGGAR.id: Weapon.of("1d6+4", "piercing", 9, "fangs"),
    PELL.id: Weapon.of("1d6+1", "bludgeoning", 4, "walking staff"),
    DRAKE.id: Weapon.of("1d10+3", "slashing", 6, "claws"),
}


COMBAT_ID = "gallows-bridge"


class MessageSender(Protocol):
    async def send(self, message: Any, /) -> Any: ...


class DemoFight:
    def __init__(
        self, client: MessageSender, pause_seconds: float, print_text: Callable[[str], None]
    ) -> None:
        self._client, self._pause_seconds, self._print_text = client, pause_seconds, print_text
        self._turn_count = 0
        self._id_suffix = ""
        """Distinguishes this run's creatures and combat from those of an earlier run at the same table."""

    async def clear_earlier_run(self, id_suffix: str, combat_ids: list[str]) -> None:
        """End `combat_ids`, remove the creatures of an earlier run, and append `id_suffix` to new ids."""
        self._id_suffix = f":{id_suffix}"
        creatures = (await self._client.send(c.GetCreatures(new_id()))).creatures
        old_ids = tuple(old.view.id for old in creatures if old.view.id.partition(":")[0] in WEAPONS)
        await self._send_command(c.Seen(new_id(), gone=old_ids))
        for combat_id in combat_ids:
            await self._send_command(c.EndCombat(new_id(), combat_id))

    async def play(self) -> None:
        sheets = tuple(replace(sheet, id=self._get_id(sheet)) for sheet in COMBATANTS)
        await self._send_command(c.Seen(new_id(), sheets))
        await self._print_narration(
            "Three travellers will not pay the toll at Gallows Bridge. An old beggar looks on."
        )

        await self._start_turn("Isaude wants that drake out of the sky.")
        await self._send_shot(ISAUDE, DRAKE, "left-wing", attack=(14, 17), save=(3,), duration=(3,))
        await self._start_turn("Brannoc goes low.")
        await self._send_shot(BRANNOC, OGRE, "right-leg", attack=(12, 15), duration=(1,))
        await self._start_turn("The ogre swings a gatepost at the smallest head in sight.")
        incident_id = await self._send_shot(OGRE, PELL, "head", attack=(11, 16))
        await self._print_narration('"Wait! I cast shield!" The GM amends the shot, and the rest follows.')
        if incident_id:
            revision = (await self._fetch_incident(incident_id)).revision
            await self._send_command(
                c.Amend(new_id(), incident_id, revision, ac_bonus=5, reason="Pell cast shield")
            )
        await self._start_turn("The beggar smiles. He has rather a lot of teeth.")
        await self._send_shot(
            BEGGAR, BRANNOC, "neck", attack=(20, 20), damage=(3, 4), save=(2,), duration=(1,)
        )
        await self._start_turn("Pell raps the ogre over the knuckles.")
        await self._send_shot(
            PELL, OGRE, "right-hand", attack=(13, 18), damage=(6,), save=(2,), duration=(4,)
        )
        await self._start_turn("The drake lands in a heap, and snaps at whoever did that.")
        await self._send_shot(DRAKE, ISAUDE, "left-leg", attack=(4, 15))

        await self._start_turn("Isaude has heard stories about teeth like those. She picks a wooden arrow.")
        await self._send_shot(ISAUDE, BEGGAR, "heart", attack=(20, 20), damage=(3, 2), save=(19,))
        await self._start_turn("Brannoc is feeling rather light-headed.")
        await self._send_shot(BRANNOC, OGRE, "left-eye", attack=(13, 16), duration=(3,))
        await self._start_turn("The ogre swings at one of the two Brannocs that it can see.")
        await self._send_shot(OGRE, BRANNOC, None, attack=(17, 3))
        await self._start_turn("The beggar looks down at the arrow, and stops smiling.")
        await self._start_turn("Pell gets a hand on Brannoc's neck, and prays.")
        await self._send_command(c.GiveCare(new_id(), self._get_id(BRANNOC), Remedy(9, "magic")))
        await self._start_turn("The drake has not forgiven the archer.")
        await self._send_shot(
            DRAKE, ISAUDE, "right-eye", attack=(20, 20), damage=(4, 6), save=(1,), duration=(2,)
        )
        await self._print_narration("That would cost a hero her eye, so it waits for the GM.")

    def _get_id(self, sheet: c.Sheet) -> str:
        return sheet.id + self._id_suffix

    async def _fetch_incident(self, incident_id: str) -> IncidentView:
        incident: IncidentView = (
            await self._client.send(c.GetIncidents(new_id(), (incident_id,)))
        ).incidents[0]
        return incident

    async def _choose_aim(self, target_id: str) -> str | None:
        """Return one of the parts or effects that the table's rulebook offers on `target_id`, if any."""
        creatures = (await self._client.send(c.GetCreatures(new_id(), (target_id,)))).creatures
        part_ids = [aim.part for creature in creatures for aim in creature.aims]
        return part_ids[self._turn_count % len(part_ids)] if part_ids else None

    async def _send_command(self, command: c.Command) -> str | None:
        """Send `command` and return its incident id. Ignore errors, since the user may intervene."""
        with suppress(ProtocolError):
            incident_id: str | None = (await self._client.send(command)).incident
            return incident_id
        return None

    async def _print_narration(self, text: str) -> None:
        await asyncio.sleep(self._pause_seconds)
        self._print_text(text)

    async def _start_turn(self, text: str) -> None:
        completed_rounds, position = divmod(self._turn_count, len(COMBATANTS))
        self._turn_count += 1
        await self._print_narration(text if position else f"\n{text}")
        order = tuple(Slot(sheet.id, self._get_id(sheet)) for sheet in COMBATANTS)
        await self._send_command(
            c.Turn(new_id(), COMBAT_ID + self._id_suffix, completed_rounds + 1, order, position)
        )

    async def _send_shot(
        self, attacker: c.Sheet, target: c.Sheet, part: str | None, **faces: tuple[int, ...]
    ) -> str | None:
        await asyncio.sleep(self._pause_seconds / 2)
        target_id = self._get_id(target)
        shot = c.Shoot(new_id(), self._get_id(attacker), target_id, WEAPONS[attacker.id], part, faces=faces)
        # Another rulebook may refuse the scripted part or faces.
        incident_id = await self._send_command(shot) or await self._send_command(
            replace(shot, part=await self._choose_aim(target_id), faces={})
        )
        # No player is connected, so answer each prompt with its default.
        while incident_id and (prompt := (await self._fetch_incident(incident_id)).prompt):
            if not await self._send_command(c.AnswerPrompt(new_id(), incident_id, prompt.key)):
                break
        return incident_id

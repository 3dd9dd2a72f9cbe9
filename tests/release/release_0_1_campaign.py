"""Have a release 0.1 server write the migration fixture, through its websocket.

    git worktree add ../release-0.1 37344c1
    python -m tests.release.release_0_1_campaign ../release-0.1

`campaigns/0.1.db` is a copy of its database. `campaigns/0.1.json` holds the tokens, the ids of the named
incidents, and each creature as that server last reported it. Each creature has one history, named by its id.
"""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from called_shots import Remedy, Slot
from called_shots.dice import Rolled
from called_shots.resolution.questions import Figure
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.database import connect, get_format
from tests.support.clients import ServerHarness, build_ogre_sheet, build_sheet
from tests.support.server_process import ServerProcess, build_command
from tests.support.shots import CUT_ARTERY_FACES, deal_damage

DATABASE_FILE = Path(__file__).with_name("campaigns") / "0.1.db"
SUMMARY_FILE = DATABASE_FILE.with_suffix(".json")


def change_stats(sheet, **values):
    return replace(sheet, stats=replace(sheet.stats, **values))


class Campaign:
    """Plays the histories. `foundry` sends what the module of release 0.1 sent."""

    def __init__(self, foundry, gm):
        self.foundry, self.gm = foundry, gm
        self.incident_ids = {}
        self.sheets = {}

    async def add_creature(self, creature_id, **fields):
        await self.gm.send_command(c.Seen, (build_sheet(creature_id, **{"max_hp": 50} | fields),))

    async def hit(self, name, amount):
        """Hit the server-kept creature before the first "-" in `name`, and name the incident."""
        incident = await deal_damage(self.gm, name.partition("-")[0], amount)
        self.incident_ids[name] = incident.id
        return incident

    async def hit_hosted(self, name, amount, part="heart", is_confirmed=True, **fields):
        creature_id = name.partition("-")[0]
        sheet = self.sheets.setdefault(creature_id, build_sheet(creature_id, player=True, max_hp=50))
        incident = await self.foundry.report_hit(sheet, part, amount, **fields)
        self.incident_ids[name] = incident.id
        if is_confirmed:
            await self.apply_operations(creature_id)
        return incident

    async def apply_operations(self, creature_id):
        while operation := self.foundry.creatures[creature_id].operation:
            sheet = self.sheets[creature_id]
            stats = sheet.stats
            temp = stats.temp_hp + operation.return_temp
            absorbed = min(temp, operation.damage)
            hp = stats.hp + operation.return_hp - (operation.damage - absorbed) - operation.loss
            sheet = change_stats(sheet, hp=max(0, min(hp, stats.max_hp)), temp_hp=temp - absorbed)
            self.sheets[creature_id] = sheet = replace(sheet, last_operation=operation.id)
            changes = {"hp": sheet.stats.hp - stats.hp, "temp": sheet.stats.temp_hp - stats.temp_hp}
            await self.foundry.confirm_operation(creature_id, dropped=operation.drop, **changes)

    async def report_change(self, creature_id, change, private=False, **values):
        previous = self.sheets[creature_id]
        sheet = self.sheets[creature_id] = change_stats(previous, **values)
        await self.foundry.send_command(c.HpChanged, sheet, change, previous.stats.hp, private)

    async def report_care(self, creature_id, remedy, previous_hp):
        sheet = self.sheets[creature_id]
        await self.foundry.send_command(c.GiveCare, change_stats(sheet, hp=previous_hp), remedy)
        await self.report_sheet(creature_id, hp=min(sheet.stats.max_hp, previous_hp + remedy.amount))

    async def report_sheet(self, creature_id, **values):
        self.sheets[creature_id] = change_stats(self.sheets[creature_id], **values)
        await self.foundry.send_command(c.Seen, (self.sheets[creature_id],))

    async def play_server_histories(self):
        gm = self.gm
        for creature_id in ("plain", "overhealed", "overridden", "miscounted", "asked", "missed", "bleeding"):
            await self.add_creature(creature_id)
        await self.hit("plain-first", 10)
        await self.hit("plain-second", 6)
        await gm.send_command(c.GiveCare, "plain", Remedy(3))

        await self.hit("overhealed", 20)
        await gm.send_command(c.GiveCare, "overhealed", Remedy(30))

        first, second = await self.hit("overridden-first", 10), await self.hit("overridden-second", 6)
        await gm.answer_prompt(await gm.send_override(c.Amend, first, multiplier=0.5))
        await gm.send_override(c.Undo, second)

        shot = await self.hit("miscounted", 20)
        await gm.send_command(c.GiveCare, "miscounted", Remedy(20))
        await gm.send_override(c.Undo, shot)
        await gm.send_override(c.Redo, shot)  # release 0.1 takes 20 HP here

        shot = await self.hit("asked", 20)
        await gm.send_command(c.GiveCare, "asked", Remedy(20))
        await self.hit("asked-later", 5)
        assert (await gm.send_override(c.Amend, shot, multiplier=0.5)).prompt.question.hp == 50

        self.incident_ids["missed"] = (await deal_damage(gm, "missed", 12, attack=(1, 1))).id
        await self.hit("missed-later", 4)

        self.incident_ids["bleeding"] = (await deal_damage(gm, "bleeding", 4, "neck", **CUT_ARTERY_FACES)).id
        for round_number in (1, 2, 3):
            await gm.start_turn(round_number, 0, (Slot("slot", "bleeding"),))
        await gm.send_command(c.EndCombat, "fight")

    async def play_hosted_histories(self):
        foundry = self.foundry
        await self.hit_hosted("reported", 10)
        await self.report_sheet("reported", temp_hp=4)
        await self.report_change("reported", -7, hp=37, temp_hp=0)
        await self.report_care("reported", Remedy(5, "magic"), 37)
        await self.report_change("reported", 2, hp=44)  # a short rest is reported twice
        await self.report_care("reported", Remedy(2, "short-rest"), 42)

        await self.hit_hosted("rested", 20, "leg")
        await self.report_change("rested", 20, hp=50)
        await self.report_care("rested", Remedy(20, "long-rest"), 30)
        await self.hit_hosted("rested-later", 5)

        await self.hit_hosted("typed", 20)
        await self.report_sheet("typed", hp=40)

        await self.hit_hosted("blind", 5)
        await self.report_change("blind", -30, private=True, hp=15)

        shot = await self.hit_hosted("unconfirmed-first", 10)
        await foundry.answer_prompt(await foundry.send_override(c.Amend, shot, multiplier=2), Figure(20))
        await self.hit_hosted("unconfirmed-second", 4, is_confirmed=False)

        await self.hit_hosted("written", 9, is_confirmed=False)  # Foundry applies it, and sends no receipt
        operation_id = foundry.creatures["written"].operation.id
        self.sheets["written"] = replace(self.sheets["written"], last_operation=operation_id)
        await self.report_sheet("written", hp=41)

        shot = await self.hit_hosted("amending", 10)
        assert (await foundry.send_override(c.Amend, shot, multiplier=2)).prompt.to == "host"

        self.sheets["ogre"] = build_ogre_sheet()
        await self.hit_hosted("ogre", 8, "right-arm", natural=20)
        await foundry.answer_prompt(foundry.incidents[self.incident_ids["ogre"]], Rolled(1, 1))
        await self.apply_operations("ogre")

        shot = await self.hit_hosted("held", 12, "left-eye", natural=20)
        assert (await foundry.answer_prompt(shot, Rolled(1, 1))).status == "held"
        assert (await self.hit_hosted("saving", 9, "head", natural=20)).prompt.to == "owner"
        sheet = self.sheets["awaiting"] = build_sheet("awaiting", max_hp=50)
        self.incident_ids["awaiting"] = (await foundry.report_attack(sheet, "heart", card="awaiting")).id

        sheet = build_sheet("late", max_hp=50)
        self.incident_ids["late"] = (await foundry.report_attack(sheet, "heart", card="late")).id
        assert (await foundry.report_damage(sheet, 6, "late", late=True)).prompt.key.startswith("late")

        await self.hit_hosted("druid", 6, "leg")
        self.sheets["bear"] = build_sheet("bear", player=True, hp=34, max_hp=34)
        await foundry.send_command(c.ChangeForm, "druid", self.sheets["bear"])
        await self.hit_hosted("bear", 10)

        await foundry.send_command(c.ConfigureStream, delay=600, tone="mild")
        await self.hit_hosted("delayed", 7)
        await self.report_change("delayed", -3, hp=40)


async def play_campaign(server):
    async with AsyncExitStack() as stack:
        harness = ServerHarness(server.url, server.create_pairing_code, stack)
        foundry, gm = await harness.connect_foundry(), await harness.connect_gm()
        viewer = await harness.connect_viewer(gm)
        campaign = Campaign(foundry, gm)
        await campaign.play_server_histories()
        await campaign.play_hosted_histories()
        other = await harness.connect_foundry("other")
        await other.send_command(c.Configure, "limb-hp", language="de", prompt_seconds=45)
        await other.report_hit(build_ogre_sheet(), "head", 6)
        await gm.send_command(c.GetViewerLink)  # the reply follows all earlier updates
        creature_ids = {name.partition("-")[0] for name in campaign.incident_ids}
        views = [gm.creatures[creature_id] for creature_id in sorted(creature_ids)]
        return {
            "table": gm.welcome.table,
            "tokens": {
                "foundry": foundry.token,
                "gm": gm.token,
                "viewer": viewer.token,
                "other": other.token,
            },
            "incidents": campaign.incident_ids,
            "creatures": {v.id: [v.hp, v.temp_hp, [wound.name for wound in v.wounds]] for v in views},
        }


def write_fixture(checkout):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(str(checkout / d) for d in ("rules", "bridge"))}
    # The fixture then holds a snapshot and later entries.
    command = build_command("import called_shots_bridge.table.table as t; t.SNAPSHOT_EVERY = 60")
    with (
        TemporaryDirectory() as directory,
        ServerProcess(Path(directory) / "data", command=command, env=environment) as server,
    ):
        summary = asyncio.run(play_campaign(server))
        with closing(connect(server.data_directory)) as database:
            assert get_format(database) == 1
            DATABASE_FILE.parent.mkdir(exist_ok=True)
            DATABASE_FILE.unlink(missing_ok=True)
            database.execute("VACUUM INTO ?", (str(DATABASE_FILE),))
    SUMMARY_FILE.write_text(json.dumps(summary, indent=1) + "\n")


if __name__ == "__main__":
    write_fixture(Path(sys.argv[1]).resolve())

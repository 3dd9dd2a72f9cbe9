"""Damage rolls that name their attack, and extra damage rolls that join a hit."""

import pytest
from msgspec.structs import replace

from called_shots.actions.shot import MAX_EXTRA_ROLLS, ExtraDamage
from called_shots.dice import Rolled
from called_shots.resolution.questions import Blow, Defences, Figure, Harm
from called_shots.resolution.roller import apply_defences
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.views import HpCheck
from tests.support.clients import build_ogre_sheet, build_sheet

SNEAK_ATTACK = Blow((Harm(14, dice="3d6"),))


class Fight:
    """Plays the lease holder for one target: reports rolls, answers `defences` and applies operations."""

    def __init__(self, client):
        self.client = client
        self.sheet = build_ogre_sheet()
        self.incident_id = None
        self.operations = []
        self.defence_questions = []

    @property
    def incident(self):
        return self.client.incidents[self.incident_id]

    @property
    def hp(self):
        return self.sheet.stats.hp

    @property
    def wound_names(self):
        return self.client.get_wound_names(self.sheet.id)

    def set_stats(self, **stats):
        self.sheet = replace(self.sheet, stats=replace(self.sheet.stats, **stats))

    async def process_pending_work(self):
        client = self.client
        if (prompt := self.incident.prompt) and isinstance(prompt.question, Defences):
            self.defence_questions.append(prompt.question)
            await client.answer_prompt(
                self.incident, Figure(apply_defences(self.sheet.stats, prompt.question))
            )
        while operation := client.creatures[self.sheet.id].operation:
            tray = self.sheet.trays.get(operation.message) or c.TrayDamage(0)
            hp = max(0, self.hp + operation.return_hp - operation.damage + tray.amount - operation.loss)
            self.operations.append(await client.confirm_operation(self.sheet.id, hp=hp - self.hp + tray.hp))
            self.set_stats(hp=hp)
            self.sheet = replace(self.sheet, last_operation=operation.id)

    async def attack(self, part="arm", natural=15):
        incident = await self.client.report_attack(self.sheet, part, natural, message="attack")
        self.incident_id = incident.id

    async def roll_damage(self, blow, message="damage", **fields):
        command = {"attack": "attack", "message": message} | fields
        reply = await self.client.send_command(
            c.RollDamage, "card", blow, (c.Reading(self.sheet),), **command
        )
        await self.process_pending_work()
        return reply.incident

    async def hit(self, amount=9, part="arm", save=None):
        await self.attack(part)
        await self.roll_damage(Blow((Harm(amount, "slashing", ("mgc",), "1d8"),)))
        if save is not None:
            await self.answer(Rolled(save))

    async def join(self, blow=SNEAK_ATTACK, message="sneak", **fields):
        return await self.roll_damage(blow, message, extra=True, label="Sneak Attack", **fields)

    async def answer(self, answer):
        await self.client.answer_prompt(self.incident, answer)
        await self.process_pending_work()

    async def override(self, command_type, **fields):
        await self.client.send_override(command_type, self.incident, **fields)
        await self.process_pending_work()

    async def report_hp_change(self, change, **fields):
        previous_hp = self.hp
        self.set_stats(hp=previous_hp + change)
        await self.client.send_command(c.HpChanged, self.sheet, change, previous_hp, **fields)


@pytest.fixture
def fight(foundry):
    return Fight(foundry)


async def test_a_roll_binds_to_the_attack_that_it_names(foundry):
    ogre = build_ogre_sheet()
    first = await foundry.report_attack(ogre, "head", message="first")
    second = await foundry.report_attack(ogre, None, message="second")
    assert (await foundry.report_damage(ogre, 9, attack="second")).id == second.id
    assert foundry.incidents[first.id].prompt.to == "damage"
    assert await foundry.report_damage(ogre, 9, attack="second") is None
    assert await foundry.report_damage(ogre, 9, attack="unknown") is None


async def test_a_roll_without_attack_binds_to_the_oldest_hit(foundry):
    ogre = build_ogre_sheet()
    first = await foundry.report_attack(ogre, "leg", message="first")
    await foundry.report_attack(ogre, "leg", message="second")
    assert (await foundry.report_damage(ogre, 9)).id == first.id


async def test_extra_damage_raises_the_dc_and_the_save_keeps_its_total(fight):
    await fight.hit(save=12)
    assert (fight.hp, fight.wound_names) == (50, [])
    await fight.join()
    [save] = fight.incident.outcome.saves
    assert (fight.hp, save.dc, save.total, fight.incident.status) == (36, 23, 12, "done")
    assert len(fight.wound_names) == 1
    assert (fight.incident.overrides, fight.incident.public.damage) == ((), 23)
    assert [(roll.label, roll.amount) for roll in fight.incident.extra_rolls] == [("Sneak Attack", 14)]


@pytest.mark.parametrize(("command_type", "fields"), [(c.Undo, {}), (c.Amend, {"ac_bonus": 20})])
async def test_undo_or_shield_returns_the_whole_hit(fight, command_type, fields):
    await fight.hit(save=12)
    await fight.join()
    await fight.override(command_type, **fields)
    assert (fight.hp, fight.wound_names) == (59, [])


async def test_extra_damage_updates_the_dc_of_a_pending_save(fight):
    await fight.hit()
    await fight.join()
    assert (fight.hp, fight.incident.prompt.question.dc) == (36, 23)


async def test_extra_damage_before_the_weapon_roll_is_applied_with_it(fight):
    await fight.attack()
    await fight.join()
    assert (fight.hp, fight.incident.prompt.to) == (59, "damage")
    await fight.roll_damage(Blow((Harm(9, "slashing"),)))
    assert [operation.damage for operation in fight.operations] == [23]


async def test_defences_apply_once_to_the_sum_with_the_weapons_type(fight):
    fight.set_stats(resistances=("slashing",))
    await fight.hit(save=30)
    await fight.join(Blow((Harm(5, dice="1d6"), Harm(4, "radiant"))))
    assert fight.defence_questions[-1].parts == (Harm(14, "slashing", ("mgc",)), Harm(4, "radiant"))
    assert fight.hp == 59 - 7 - 4


async def test_defences_apply_once_to_the_sum_with_added_critical_dice(fight):
    fight.set_stats(resistances=("slashing",))
    await fight.hit(part="neck")
    await fight.answer(Blow((Harm(5, "slashing", ("mgc",)),)))
    assert fight.hp == 59 - 7


async def test_each_roll_gets_its_own_missing_critical_dice(fight):
    await fight.hit(part="neck")
    await fight.answer(Blow((Harm(5, "slashing"),)))
    await fight.join(Blow((Harm(2, dice="1d8"),)))
    await fight.answer(Blow((Harm(7, "slashing"),)))
    assert fight.hp == 59 - 9 - 5 - 2 - 7


async def test_a_prompt_that_extra_damage_causes_does_not_delay_the_damage(fight):
    fight.set_stats(immunities=("slashing",))
    await fight.hit()
    assert (fight.hp, fight.incident.status) == (59, "done")
    await fight.join(Blow((Harm(8, "radiant"),)))
    assert (fight.hp, fight.incident.prompt.question.dc) == (51, 8)


async def test_part_hp_uses_the_sum(fight, foundry):
    await foundry.send_command(c.Configure, "limb-hp")
    await fight.hit(3, part="leg")
    [before] = [wound for wound in fight.incident.outcome.impact.inflicted if wound.pool]
    await fight.join(Blow((Harm(4),)))
    [after] = [wound for wound in fight.incident.outcome.impact.inflicted if wound.pool]
    assert (before.drained, after.drained) == (3, 7)


async def test_a_join_across_a_manual_edit_raises_no_hp_check(fight):
    await fight.hit(save=30)
    await fight.override(c.Amend, multiplier=1)
    await fight.report_hp_change(-5, cause=c.HpCause(manual=True))
    await fight.join()
    assert (fight.hp, fight.incident.status) == (31, "done")
    assert (fight.operations[-1].damage, fight.operations[-1].override) == (23, False)
    await fight.override(c.Undo)
    assert isinstance(fight.incident.prompt.question, HpCheck)


@pytest.mark.parametrize("is_amended", [False, True])
async def test_a_maiming_that_extra_damage_causes_is_held(fight, foundry, is_amended):
    await foundry.send_command(c.Configure, "hit-locations", review="severe")
    fight.sheet = build_sheet("knight", player=True, hp=59, max_hp=59, ac=11)
    await fight.attack("arm", natural=20)
    await fight.roll_damage(Blow((Harm(9, "slashing"),), critical=True))
    while fight.incident.prompt:
        await fight.answer(Rolled(12))
    if is_amended:
        await fight.override(c.Amend, multiplier=1)
    assert fight.incident.status == "done"
    await fight.join(replace(SNEAK_ATTACK, critical=True))
    assert (fight.hp, fight.incident.status) == (36, "held")


async def test_a_roll_that_joins_an_undone_shot_is_applied_by_redo(fight):
    await fight.hit(save=30)
    await fight.override(c.Undo)
    await fight.join()
    assert fight.hp == 59
    await fight.override(c.Redo)
    assert fight.hp == 36


async def test_a_roll_does_not_join_a_dropped_shot(fight, foundry):
    await fight.attack()
    await foundry.send_command(c.DropIncident, fight.incident_id)
    assert await fight.join() is None


async def test_a_joined_roll_that_the_tray_applied_during_an_outage_counts_once(fight):
    await fight.hit(save=30)
    fight.set_stats(hp=36)
    fight.sheet = replace(fight.sheet, trays={"sneak": c.TrayDamage(14, -14)})
    await fight.join()
    assert fight.hp == 36
    await fight.override(c.Undo)
    assert fight.hp == 59


@pytest.mark.parametrize("is_applied_by_tray", [False, True])
async def test_the_gm_attaches_and_detaches_a_roll(fight, is_applied_by_tray):
    await fight.hit(save=12)
    if is_applied_by_tray:
        await fight.report_hp_change(-14, cause=c.HpCause(damage=14), message="sneak")
    await fight.override(c.Amend, attach=ExtraDamage("sneak", SNEAK_ATTACK))
    assert (fight.hp, len(fight.wound_names)) == (36, 1)
    await fight.override(c.Amend, detach="sneak")
    assert (fight.hp, fight.wound_names, fight.incident.extra_rolls) == (50, [], ())


@pytest.mark.parametrize("total", [30, 20, 5])
async def test_an_amended_total_covers_the_extra_rolls(fight, total):
    await fight.hit(save=30)
    await fight.join()
    await fight.override(c.Amend, damage=total)
    assert (fight.hp, len(fight.incident.extra_rolls)) == (59 - total, 1)


async def test_invalid_extra_rolls_are_rejected(fight):
    await fight.hit(save=30)
    for index in range(MAX_EXTRA_ROLLS):
        await fight.join(Blow((Harm(1),)), f"roll-{index}")
    for expected_code, request in (
        ("stale", fight.join(message="roll-0")),
        ("stale", fight.join(message="damage")),
        ("refused", fight.join()),
        ("invalid", fight.join(attack=None)),
        ("invalid", fight.join(Blow((Harm(1, dice="1d"),)))),
        ("not-found", fight.override(c.Amend, detach="unknown")),
    ):
        with pytest.raises(ProtocolError) as raised:
            await request
        assert raised.value.code == expected_code
    assert fight.hp == 59 - 9 - MAX_EXTRA_ROLLS

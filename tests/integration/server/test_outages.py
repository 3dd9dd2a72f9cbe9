"""Damage rolls that waited for the server, and questions to the GM that have no timeout."""

import pytest
from msgspec.structs import replace

from called_shots.actions.shot import Request
from called_shots.dice import Rolled
from called_shots.resolution.questions import Picked
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_damage_roll, build_ogre_sheet

OGRE = build_ogre_sheet()


def build_tray_sheet(**amounts):
    """Return the ogre's sheet after the tray has applied `amounts`, which are keyed by chat message."""
    trays = {message: c.TrayDamage(amount, -amount) for message, amount in amounts.items()}
    return replace(build_ogre_sheet(hp=59 - sum(amounts.values())), trays=trays)


async def report_late_roll(foundry, sheet, amount=9, *, age=30, hp_change=None, message="roll", **fields):
    readings = (c.Reading(sheet, amount, hp_change),)
    reply = await foundry.send_command(
        c.RollDamage,
        "card",
        build_damage_roll(amount),
        readings,
        message=message,
        late=True,
        age=age,
        **fields,
    )
    return foundry.incidents[reply.incident]


@pytest.mark.parametrize(("hp", "hp_change"), [(59, None), (59, 0), (40, 0)])
async def test_recent_roll_lands_if_the_hp_is_unchanged_since_the_roll(foundry, hp, hp_change):
    await foundry.report_attack(OGRE, "leg")
    shot = await report_late_roll(foundry, build_ogre_sheet(hp=hp), hp_change=hp_change)
    assert (shot.status, foundry.creatures["ogre"].hp) == ("done", hp - 9)
    assert foundry.get_wound_names() == ["Hurt leg"]


@pytest.mark.parametrize(
    ("hp", "age", "hp_change", "expected_text"),
    [
        (50, 30, -9, "Ogre had 59 HP at the roll, and 50 when"),
        (50, 30, None, "Ogre had 59 HP at the roll, and 50 when"),
        (59, 601, 0, "Ogre had 59 HP at the roll, and 59 when"),
        (59, 0, None, "Ogre has 59 HP."),
    ],
)
async def test_uncertain_roll_asks_the_gm_with_no_deadline(foundry, hp, age, hp_change, expected_text):
    await foundry.report_attack(OGRE, "leg")
    shot = await report_late_roll(foundry, build_ogre_sheet(hp=hp), age=age, hp_change=hp_change)
    assert (shot.prompt.to, shot.prompt.due, foundry.creatures["ogre"].hp) == ("gm", None, hp)
    assert "for 9" in shot.prompt.text
    assert expected_text in shot.prompt.text
    assert shot.prompt.question.default == ("apply" if age > 600 else "wound-only")
    await foundry.answer_prompt(shot, Picked("apply"))
    assert (foundry.creatures["ogre"].hp, foundry.get_wound_names()) == (hp - 9, ["Hurt leg"])


async def test_reported_changes_that_cancel_out_still_ask_the_gm(foundry):
    await foundry.report_attack(OGRE, "leg")
    await foundry.send_command(
        c.HpChanged, build_ogre_sheet(hp=50), -9, 59, cause=c.HpCause(damage=9), age=20
    )
    await foundry.send_command(c.HpChanged, OGRE, 9, 50, cause=c.HpCause(healing=9), age=10)
    assert (await report_late_roll(foundry, OGRE, hp_change=0)).prompt.key == "late:"


@pytest.mark.parametrize("amount", [2, 4, 9, 18])
@pytest.mark.parametrize("is_tray_first", [True, False])
async def test_tray_amount_is_the_ruling(foundry, amount, is_tray_first):
    await foundry.report_attack(OGRE, "arm")
    sheet = build_tray_sheet(roll=amount)
    shot = await report_late_roll(foundry, sheet if is_tray_first else OGRE, age=900)
    await foundry.send_command(c.Seen, (sheet,))
    shot = foundry.incidents[shot.id]
    assert (shot.prompt.question.dc, foundry.creatures["ogre"].hp) == (amount, 59 - amount)
    operation = await foundry.confirm_operation("ogre")
    assert (operation.damage, operation.return_hp, operation.message) == (amount, 0, "roll")
    await foundry.answer_prompt(shot, Rolled(1))
    await foundry.send_override(c.Undo, shot)
    assert foundry.creatures["ogre"].hp == 59


async def test_amend_replaces_the_tray_ruling(foundry):
    await foundry.report_attack(OGRE, "leg")
    shot = await report_late_roll(foundry, build_tray_sheet(roll=4))
    await foundry.confirm_operation("ogre")
    await foundry.answer_prompt(await foundry.send_override(c.Amend, shot, multiplier=2))
    assert foundry.creatures["ogre"].hp == 41


@pytest.mark.parametrize(("option", "hp"), [("refund", 59), ("keep", 50)])
async def test_miss_that_the_tray_applied_offers_a_refund(foundry, option, hp):
    await foundry.report_attack(OGRE, "leg", natural=2)
    shot = await report_late_roll(foundry, build_tray_sheet(roll=9))
    assert (shot.prompt.question.options["refund"], shot.prompt.due) == ("Return 9 HP", None)
    shot = await foundry.answer_prompt(shot, Picked(option))
    assert (shot.status, shot.prompt, shot.public.result) == ("done", None, "miss")
    assert foundry.creatures["ogre"].hp == hp


@pytest.mark.parametrize(("trays", "hp"), [({"roll": 4}, 41), ({"roll": 4, "sneak": 7}, 48)])
async def test_extra_roll_adds_to_the_tray_ruling(foundry, trays, hp):
    await foundry.report_attack(OGRE, "leg", message="attack")
    sheet = build_tray_sheet(**trays)
    await report_late_roll(foundry, sheet)
    shot = await report_late_roll(foundry, sheet, 14, message="sneak", attack="attack", extra=True)
    assert (shot.status, foundry.creatures["ogre"].hp) == ("done", hp)


@pytest.mark.parametrize("is_extra_roll_first", [False, True])
@pytest.mark.parametrize(
    ("defences", "tray_amount", "expected_damage"),
    [({"damage_threshold": 8}, 9, 14), ({"resistances": ("slashing",)}, 4, 7), ({}, 4, 9)],
)
async def test_defences_apply_to_the_whole_hit_under_a_tray_ruling(
    foundry, defences, tray_amount, expected_damage, is_extra_roll_first
):
    sheet = build_tray_sheet(roll=tray_amount)
    sheet = replace(sheet, stats=replace(sheet.stats, **defences))
    await foundry.report_attack(replace(OGRE, stats=replace(OGRE.stats, **defences)), "leg", message="attack")
    rolls = [{"amount": 9}, {"amount": 5, "message": "sneak", "attack": "attack", "extra": True}]
    for roll in reversed(rolls) if is_extra_roll_first else rolls:
        await report_late_roll(foundry, sheet, **roll)
    assert foundry.creatures["ogre"].hp == 59 - expected_damage


async def test_tray_ruling_of_an_extra_roll_that_precedes_the_weapons_roll_is_kept(foundry):
    await foundry.report_attack(OGRE, "leg", message="attack")
    sheet = build_tray_sheet(sneak=7)
    await report_late_roll(foundry, sheet, 14, message="sneak", attack="attack", extra=True)
    await report_late_roll(foundry, sheet, hp_change=0)
    assert foundry.creatures["ogre"].hp == 59 - 7 - 9


@pytest.mark.parametrize("hp", [59, 40])
async def test_late_roll_is_not_absorbed_by_temporary_hp_that_was_lost_in_the_outage(foundry, hp):
    await foundry.report_attack(build_ogre_sheet(temp_hp=15), "leg")
    shot = await report_late_roll(foundry, build_ogre_sheet(hp=hp), hp_change=-4)
    await foundry.answer_prompt(shot, Picked("apply"))
    assert foundry.creatures["ogre"].hp == hp - 9


@pytest.mark.parametrize(("option", "hp"), [("apply", 22), ("wound-only", 36)])
async def test_late_extra_roll_asks_if_the_hp_was_edited(foundry, option, hp):
    await foundry.report_attack(OGRE, "leg", message="attack")
    await foundry.report_damage(OGRE, 9, message="roll")
    sheet = build_ogre_sheet(hp=36, last_operation=(await foundry.confirm_operation("ogre")).id)
    shot = await report_late_roll(
        foundry, sheet, 14, hp_change=-14, message="sneak", attack="attack", extra=True
    )
    shot = await foundry.answer_prompt(shot)  # the defences against the whole hit
    assert "for 14" in shot.prompt.text
    shot = await foundry.answer_prompt(shot, Picked(option))
    assert (shot.status, foundry.creatures["ogre"].hp) == ("done", hp)


async def test_freeform_ruling_has_no_deadline(foundry):
    await foundry.send_command(c.Configure, rules="freeform")
    shot = await foundry.report_attack(OGRE, None, request=Request(words="Pin its foot"))
    assert (shot.prompt.key, shot.prompt.due) == ("ruling", None)


@pytest.mark.parametrize("has_damage", [False, True])
async def test_shield_applies_while_damage_or_a_save_is_awaited(foundry, has_damage):
    shot = await foundry.report_attack(OGRE, "arm", natural=9)
    if has_damage:
        shot = await foundry.report_damage(OGRE, 9)
    assert (shot.status, shot.outcome.hit) == ("open", True)
    shot = await foundry.send_override(c.Amend, shot, ac_bonus=5)
    assert (shot.status, shot.outcome.hit, foundry.creatures["ogre"].hp) == ("done", False, 59)

"""Incidents that wait for a prompt or a review while other commands change the table."""

import asyncio

import pytest
from msgspec.structs import replace

from called_shots import Remedy, Ruling
from called_shots.dice import Rolled
from called_shots.model.body import CustomPart
from called_shots.resolution.questions import Blow, Harm, Picked
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, SWORD, build_ogre_sheet, build_sheet
from tests.support.shots import CRITICAL_FACES, deal_damage


async def test_amend_replays_damage_dealt_while_its_save_was_pending(gm):
    first = await deal_damage(gm, build_sheet("hero", player=True, hp=12), 10, "chest")
    await deal_damage(gm, "hero", 6)
    await gm.answer_prompt(first, Rolled(20))
    amended = await gm.send_override(c.Amend, first, hit=False)
    assert (amended.prompt, gm.get_hp_and_temp("hero")) == (None, (6, 0))


async def test_dropped_amend_leaves_a_held_shot_unchanged(gm):
    shot = await gm.answer_prompt(await deal_damage(gm, HERO, 9, "left-eye", **CRITICAL_FACES), Rolled(1))
    assert (await gm.send_override(c.Amend, shot, part="chest")).prompt.question.name == "save"
    assert gm.get_wound_names("hero") == ["Blurred sight"]
    await gm.send_command(c.DropIncident, shot.id)
    await gm.send_override(c.Approve, shot)
    assert (gm.get_hp_and_temp("hero")[0], gm.get_wound_names("hero")) == (
        41,
        ["Blurred sight", "Destroyed eye"],
    )


@pytest.mark.parametrize("by_amend", [False, True])
async def test_target_state_is_read_when_the_gm_supplies_the_damage(gm, by_amend):
    await gm.send_command(c.Configure, "limb-hp")
    reply = await gm.send_command(
        c.Shoot, HERO, build_ogre_sheet(hp=20), SWORD, "head", attack=Rolled(27, 20)
    )
    await deal_damage(gm, "ogre", 15, None)
    shot = gm.incidents[reply.incident]
    await (gm.send_override(c.Amend, shot, damage=6) if by_amend else gm.answer_prompt(shot))
    assert "dead" in gm.creatures["ogre"].conditions


async def test_effect_applied_instead_of_damage_ends_concealment(foundry):
    await foundry.send_command(c.Configure, "freeform", {"variant": "defenders-choice"})
    shot = await foundry.report_hit(build_ogre_sheet(), "trip", 9, conceal_result=True)
    assert shot.public.result is None
    shot = await foundry.answer_prompt(shot, Picked("effect"))
    assert (shot.public.status, len(shot.public.wounds)) == ("done", 1)


async def test_freeform_offers_disarm_for_bodies_with_hands(foundry):
    await foundry.send_command(c.Configure, "freeform")
    menu = (
        await foundry.send_command(c.GetMenu, (build_ogre_sheet(), build_sheet("wolf", type="beast")))
    ).menu
    keys = (menu.creatures["ogre"], menu.default, menu.creatures["wolf"])
    assert [any(aim.part == "disarm" for aim in menu.aims[key]) for key in keys] == [True, True, False]


@pytest.mark.parametrize(("decision", "wound"), [(c.Approve, "Maimed leg"), (c.Veto, "Hurt leg")])
async def test_held_or_vetoed_maiming_applies_the_ordinary_wound(gm, decision, wound):
    shot = await deal_damage(gm, HERO, 9, "leg", save=(1,), **CRITICAL_FACES)
    assert (shot.status, gm.get_wound_names("hero")) == ("held", ["Hurt leg"])
    await gm.send_override(decision, shot)
    assert gm.get_wound_names("hero") == [wound]


@pytest.mark.parametrize(
    ("correction", "recipient"),
    [
        (None, "owner"),
        (c.Correction(custom=(CustomPart("clockwork-arm", "arm"),)), "gm"),
        (c.Correction(counts={"arm": 4}, appears_as="humanoid"), "gm"),
    ],
)
async def test_prompt_with_secret_parts_goes_to_the_gm(gm, correction, recipient):
    await gm.send_command(c.Configure, "wound-tables")
    await gm.send_command(c.CorrectBody, build_ogre_sheet(hp=3), correction)
    shot = await gm.send_shot("ogre", None, choices={"row": "3"}, attack=15, table=6)
    assert (shot.prompt.question.name, shot.prompt.to) == ("side", recipient)


async def test_other_wounds_expire_while_a_dying_prompt_is_pending(gm):
    await gm.send_command(c.Configure, "wound-tables")
    await gm.start_turn(1, 0)
    await gm.send_command(c.AddWound, build_ogre_sheet(), "dying")
    for rounds in ("1 round", "2 rounds", "combat"):
        await gm.send_command(
            c.AddWound, "ogre", "concussed" if rounds == "combat" else "deaf-for-good", None, rounds
        )
    await gm.start_turn(2, 0)
    await gm.start_turn(3, 0)
    assert gm.get_wound_names() == ["Dying", "Concussed"]
    await gm.send_command(c.EndCombat, "fight")
    assert gm.get_wound_names() == ["Dying"]
    assert sum(bool(incident.prompt) for incident in gm.incidents.values()) == 1


async def test_rest_that_prompts_the_gm_still_heals(foundry):
    await foundry.send_command(c.AddWound, build_ogre_sheet(hp=5), "arm-hurt", "left-arm", "open")
    await foundry.send_command(c.Configure, "wound-tables")
    await foundry.send_command(c.AddWound, "ogre", "dying")
    rest = await foundry.send_command(c.GiveCare, build_ogre_sheet(hp=5), Remedy(54, "long-rest"))
    await foundry.answer_prompt(foundry.incidents[rest.incident], Picked("ends"))
    assert foundry.get_wound_names() == []


async def test_lasting_maiming_option_survives_a_rulebook_change(gm):
    await gm.send_command(c.Configure, options={"lasting_maiming": False, "fallback": True})
    assert (await gm.send_command(c.Configure, "limb-hp")).update.settings.options == {
        "lasting_maiming": False
    }


async def test_shot_can_be_undone_after_a_bystander_is_deleted(foundry):
    await foundry.send_command(c.Configure, "wound-tables", review="none")
    dragon = build_sheet("dragon", type="dragon")
    bystander = replace(build_ogre_sheet(hp=0), id="caught")
    fields = {"card": "card", "attacker": dragon, "bystanders": (bystander,)}
    await foundry.report_attack(build_ogre_sheet(hp=4), None, choices={"row": "4"}, **fields)
    shot = await foundry.report_damage(build_ogre_sheet(hp=4), 4)
    while shot.prompt:
        is_side_prompt = shot.prompt.question.name == "side"
        shot = await foundry.answer_prompt(shot, Picked("right-arm") if is_side_prompt else None)
    assert foundry.creatures["caught"].operation.drop
    await foundry.send_command(c.Seen, gone=("caught",))
    await foundry.send_override(c.Undo, shot)
    assert (foundry.get_hp_and_temp()[0], foundry.get_wound_names()) == (4, [])


async def test_failed_timeout_keeps_its_prompt_and_does_not_block_the_next(gm):
    await gm.send_command(c.Configure, prompt_seconds=0.3)
    oversized_roll = Blow((Harm(100_000),) * 11)
    fields = {"part": "wing", "attack": Rolled(19, 12), "card": "card"}
    # The two commands are pipelined, so the damage roll precedes the timeout.
    failing, _ = await asyncio.gather(
        gm.send_command(c.Shoot, HERO, build_ogre_sheet(), **fields),
        gm.send_command(c.RollDamage, "card", oversized_roll),
    )
    valid = await gm.send_command(c.Shoot, HERO, "ogre", **fields)
    await gm.wait_until(lambda: gm.incidents[valid.incident].prompt.to == "damage")
    prompt = gm.incidents[failing.incident].prompt
    assert (prompt.question.name, prompt.due) == ("part", None)


async def test_damage_entered_manually_during_an_outage_is_not_counted_twice(foundry):
    await foundry.send_command(c.Configure, "wound-tables")
    await foundry.report_attack(
        build_ogre_sheet(hp=4), None
    )  # 10 HP, less the 6 that the GM subtracted manually
    shot = await foundry.answer_prompt(
        await foundry.report_damage(build_ogre_sheet(hp=4), 6, late=True), Picked("wound-only")
    )
    await foundry.answer_prompt(shot, Picked("6"))
    assert (foundry.get_wound_names(), foundry.get_hp_and_temp()) == (["Bleeding"], (4, 0))


async def test_presets_survive_a_rulebook_change(gm):
    await gm.send_command(c.Configure, "freeform", presets={"sand": Ruling("blinded")})
    for rules in ("limb-hp", "freeform"):
        await gm.send_command(c.Configure, rules)
    assert (await gm.send_shot(build_ogre_sheet(), "sand", attack=19, save=1)).outcome.impact.inflicted[
        0
    ].name == "Blinded"

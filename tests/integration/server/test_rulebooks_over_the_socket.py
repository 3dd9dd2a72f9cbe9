"""Rulebook-specific prompts: their recipients, persistence and defaults."""

import pytest

from called_shots import Remedy, Request, Ruling, Weapon
from called_shots.resolution.questions import Picked
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet, build_sheet

HIT_FACES = {"attack": 19, "damage": 1}


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
async def test_every_menu_part_can_be_shot_and_its_prompts_time_out(gm, rules):
    await gm.send_command(c.Configure, rules, prompt_seconds=0.05)
    menu = (await gm.send_command(c.GetMenu, (build_ogre_sheet(),))).menu
    parts = [aim.part for aim in menu.aims[menu.creatures["ogre"]]] or [None]
    weapon = Weapon.of("2d6+20", "slashing", 60)
    shots = [
        (await gm.send_command(c.Shoot, HERO, build_sheet(f"ogre-{part}"), weapon, part)).incident
        for part in parts
    ]
    await gm.wait_until(lambda: all(gm.incidents[shot].status == "done" for shot in shots))
    assert any(gm.incidents[shot].outcome.impact.inflicted for shot in shots)


async def test_row_prompt_goes_to_the_player_and_survives_a_restart(subprocess_harness):
    gm = await subprocess_harness.connect_gm()
    await gm.send_command(c.Configure, "wound-tables")
    shot = await gm.send_shot(build_ogre_sheet(), None, **HIT_FACES)
    assert (shot.prompt.to, shot.prompt.creature, gm.creatures["ogre"].hp) == ("owner", "hero", 54)
    assert list(shot.prompt.question.options) == ["1", "2", "3", "4", "5"]
    subprocess_harness.server.restart()
    await gm.answer_prompt(shot, Picked("4"))
    assert gm.creatures["ogre"].conditions == ("prone",)


async def test_dragon_row_prompt_goes_to_the_gm_and_affects_bystanders(gm):
    await gm.send_command(c.Configure, "wound-tables")
    dragon, bystanders = build_sheet("dragon", type="dragon"), (build_sheet("squire"), build_sheet("page"))
    reply = await gm.send_command(
        c.Shoot, dragon, HERO, Weapon.of("7", bonus=30), bystanders=bystanders, faces={"attack": (9,)}
    )
    assert gm.incidents[reply.incident].prompt.to == "gm"
    await gm.answer_prompt(gm.incidents[reply.incident], Picked("4"))
    assert [len(gm.creatures[creature_id].wounds) for creature_id in ("hero", "squire", "page")] == [1, 1, 0]
    assert (gm.creatures["squire"].hp, gm.creatures["squire"].effects[-1].ac) == (50, -1)


async def test_defender_chooses_before_hp_is_applied(gm):
    await gm.send_command(c.Configure, "freeform", {"variant": "defenders-choice"})
    shot = await gm.send_shot(HERO, "trip", build_ogre_sheet(), **HIT_FACES)
    assert (shot.prompt.to, shot.prompt.creature, gm.creatures["hero"].hp) == ("owner", "hero", 50)
    await gm.answer_prompt(shot, Picked("effect"))
    assert (gm.creatures["hero"].hp, gm.creatures["hero"].conditions) == (50, ("prone",))


async def test_gm_rules_on_a_free_text_request_and_saves_it_as_a_preset(gm):
    await gm.send_command(c.Configure, "freeform")
    shot = await gm.send_shot(
        build_ogre_sheet(), None, request=Request(words="sand in its eyes"), save=1, **HIT_FACES
    )
    assert (shot.prompt.to, shot.prompt.question.default.veto) == ("gm", True)
    ruling = Ruling("blinded", -4, name="Pocket sand")
    await gm.send_command(c.AnswerPrompt, shot.id, shot.prompt.key, ruling, keep_as="sand")
    assert gm.creatures["ogre"].conditions == ("blinded",)
    menu = (await gm.send_command(c.GetMenu)).menu
    assert [aim.name for aim in menu.aims[menu.default] if aim.part == "sand"] == ["Pocket sand"]
    await gm.send_shot(build_sheet("orc"), "sand", attack=20, save=1)
    assert gm.creatures["orc"].conditions == ("blinded",)


async def test_lethal_wound_prompts_the_gm_before_death(gm):
    await gm.send_command(c.Configure, "wound-tables")
    await gm.start_turn(1, 0)
    await gm.send_shot(build_ogre_sheet(hp=3), None, choices={"row": "6"}, attack=19, damage=8)
    [incident] = (await gm.start_turn(2, 0)).update.incidents
    assert (incident.prompt.to, incident.prompt.question.default) == ("gm", "goes-on")
    assert (await gm.start_turn(2, 2)).update.incidents == ()
    await gm.answer_prompt(incident, Picked("worsens"))
    assert "dead" in gm.creatures["ogre"].conditions


async def test_existing_wounds_keep_their_cures_when_the_rulebook_changes(gm):
    await gm.send_shot(build_ogre_sheet(), "left-eye", attack=(20, 20), save=1)
    await gm.send_command(c.Configure, "limb-hp")
    await gm.send_shot("ogre", "left-arm", attack=20)
    await gm.send_command(c.GiveCare, "ogre", Remedy(0, "magic", "lesser-restoration", 2))
    assert "Destroyed eye" not in gm.get_wound_names()
    assert "Severed arm" in gm.get_wound_names()

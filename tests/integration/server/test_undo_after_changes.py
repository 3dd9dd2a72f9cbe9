"""Undo and amend after later changes to the creature."""

import pytest

from called_shots import Remedy
from called_shots.dice import Rolled
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet
from tests.support.shots import CRITICAL_FACES, deal_damage


async def test_undo_and_redo_after_healing_restore_the_same_history(gm):
    shot = await deal_damage(gm, build_ogre_sheet(hp=40, max_hp=40), 10, "leg")
    await gm.send_command(c.GiveCare, "ogre", Remedy(10))
    await gm.send_override(c.Undo, shot)
    await gm.send_override(c.Redo, shot)
    await deal_damage(gm, "ogre", 15, "eye")
    assert gm.get_hp_and_temp() == (25, 0)
    await gm.send_override(c.Undo, shot)
    assert gm.get_hp_and_temp() == (25, 0)


async def test_redo_replays_later_changes_of_exhaustion(gm):
    shot = await deal_damage(gm, build_ogre_sheet(), 9, "chest", save=(1,))
    await gm.send_command(c.Seen, (build_ogre_sheet(hp=50),))  # a rest removes it
    await gm.send_override(c.Undo, shot)
    await gm.send_command(c.Seen, (build_ogre_sheet(exhaustion=2),))
    for override in (c.Redo, c.Undo):
        await gm.send_override(override, shot)
        assert gm.creatures["ogre"].exhaustion == 2


async def test_undone_expiry_lasts_until_it_is_redone(gm):
    await gm.send_command(c.SetTime, 0)
    await deal_damage(gm, build_ogre_sheet(), 9, "head")
    [expiry] = (await gm.send_command(c.SetTime, 60)).update.incidents
    assert gm.get_wound_names() == []
    await gm.send_override(c.Undo, expiry)
    await gm.send_command(c.SetTime, 600)
    assert gm.creatures["ogre"].conditions == ("stunned",)
    await gm.send_override(c.Redo, expiry)
    assert gm.get_wound_names() == []


@pytest.mark.parametrize("overrides", [[(c.Amend, {"multiplier": 0.5})], [(c.Undo, {}), (c.Redo, {})]])
async def test_vetoed_maiming_stays_approvable_after_other_overrides(gm, overrides):
    shot = await gm.answer_prompt(await deal_damage(gm, HERO, 9, "left-eye", **CRITICAL_FACES), Rolled(1))
    for command_type, fields in [(c.Veto, {}), *overrides]:
        shot = await gm.send_override(command_type, shot, **fields)
    assert (shot.status, shot.approvable, gm.get_wound_names("hero")) == ("done", True, ["Blurred sight"])
    shot = await gm.send_override(c.Approve, shot)
    assert (shot.approvable, gm.get_wound_names("hero")[-1]) == (False, "Destroyed eye")


async def test_amend_into_another_maiming_is_held_despite_a_veto(gm):
    shot = await gm.answer_prompt(await deal_damage(gm, HERO, 9, "left-eye", **CRITICAL_FACES), Rolled(1))
    await gm.send_override(c.Veto, shot)
    shot = await gm.send_override(c.Amend, shot, part="right-eye")
    assert (shot.status, gm.get_wound_names("hero")) == ("held", ["Blurred sight"])


async def test_backlog_is_not_crowded_out_by_corrections(harness, gm):
    shot = await deal_damage(gm, build_ogre_sheet(), 9)
    for _ in range(11):
        await gm.send_override(c.Undo, shot)
        await gm.send_override(c.Redo, shot)
    [first] = await (await harness.connect_viewer(gm)).read_lines(1)
    assert (first.n, first.correction) == (1, False)


async def test_options_return_with_their_rulebook(gm):
    await gm.send_command(c.Configure, "limb-hp", {"shock": True})
    await gm.send_command(c.Configure, "hit-locations", {"save_negates": True})
    await gm.send_command(c.Configure, "limb-hp")
    assert gm.settings.options == {"shock": True}
    await gm.send_command(c.Configure, "hit-locations")
    assert gm.settings.options == {"save_negates": True}


async def test_redone_wound_is_synced_again_and_not_treated_as_cured(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "eye", 9)
    [wound] = foundry.creatures["ogre"].wounds
    await foundry.send_command(
        c.Synced, {"ogre": tuple(effect.id for effect in foundry.creatures["ogre"].effects)}
    )
    assert foundry.creatures["ogre"].wounds[0].shown
    await foundry.send_override(c.Undo, shot)
    await foundry.send_override(c.Redo, shot)  # Foundry has not yet reported deleting the effect
    view = foundry.creatures["ogre"]
    assert [(restored.id, restored.shown) for restored in view.wounds] == [(wound.id, False)]
    assert not view.synced

"""GM overrides: undo, redo, amend, review and manual edits."""

import msgspec
import pytest

from called_shots import Remedy
from called_shots.dice import Rolled
from called_shots.resolution.questions import Figure
from called_shots_bridge.client import ProtocolError
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet
from tests.support.shots import CRITICAL_FACES, HIT_FACES, deal_damage


async def test_undo_returns_temporary_hp(gm):
    await deal_damage(gm, build_ogre_sheet(hp=12, max_hp=20, temp_hp=8), 3)
    assert gm.get_hp_and_temp() == (12, 5)
    shot = await deal_damage(gm, "ogre", 9)
    assert gm.get_hp_and_temp() == (8, 0)
    await gm.send_override(c.Undo, shot)
    assert gm.get_hp_and_temp() == (12, 5)
    await gm.send_override(c.Redo, shot)
    assert gm.get_hp_and_temp() == (8, 0)


async def test_undo_returns_only_the_hp_that_was_lost(gm):
    shot = await deal_damage(gm, build_ogre_sheet(hp=7, max_hp=40), 19, "head")
    assert gm.creatures["ogre"].conditions == ("stunned",)
    await gm.send_override(c.Undo, shot)
    assert (gm.get_hp_and_temp(), gm.creatures["ogre"].conditions) == ((7, 0), ())


async def test_undo_preserves_later_shots_and_healing(gm):
    first = await deal_damage(gm, build_ogre_sheet(hp=40, max_hp=40), 10, "leg")
    await deal_damage(gm, "ogre", 6, "eye")
    await gm.send_command(c.GiveCare, "ogre", Remedy(3))
    await gm.send_override(c.Undo, first)
    assert (gm.get_hp_and_temp(), gm.get_wound_names()) == ((37, 0), ["Blurred sight"])


async def test_hp_returned_by_undo_does_not_count_as_healing(gm):
    await deal_damage(gm, build_ogre_sheet(), 9, "arm", save=(1,))
    await gm.send_override(c.Undo, await deal_damage(gm, "ogre", 5))
    assert (gm.get_hp_and_temp(), gm.get_wound_names()) == ((50, 0), ["Hurt arm"])


async def test_undo_before_the_receipt_returns_what_the_hit_will_take(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(hp=7, temp_hp=2), "heart", 19)
    await foundry.send_override(c.Undo, shot)
    await foundry.confirm_operation("ogre", hp=-7, temp=-2)
    undo = foundry.creatures["ogre"].operation
    assert (undo.return_hp, undo.return_temp, undo.damage) == (7, 2, 0)


async def test_amend_sends_only_the_difference_to_foundry(foundry):
    shot = await foundry.answer_prompt(
        await foundry.report_hit(build_ogre_sheet(), "right-hand", 9), Rolled(1)
    )
    await foundry.confirm_operation("ogre")
    assert (await foundry.confirm_operation("ogre", dropped=("club-id",))).drop == ("club-id",)
    effects = foundry.creatures["ogre"].effects
    shot = await foundry.send_override(c.Amend, shot, pass_save=True, by="Ada", reason="Legendary")
    operation = foundry.creatures["ogre"].operation
    assert (operation.equip, operation.return_hp, operation.damage) == (("club-id",), 0, 0)
    assert (foundry.creatures["ogre"].effects, shot.working[-1]) == (effects, "Amended by Ada: Legendary")


async def test_undo_returns_exhaustion_and_dropped_items(gm):
    winded = await deal_damage(gm, build_ogre_sheet(exhaustion=6), 9, "chest", save=(1,))
    disarmed = await deal_damage(gm, "ogre", 9, "right-hand", save=(1,))
    for shot in (winded, disarmed):
        await gm.send_override(c.Undo, shot)
    [detail] = (await gm.send_command(c.GetCreatures, ("ogre",))).creatures
    assert detail.sheet.stats == build_ogre_sheet(exhaustion=6).stats


@pytest.mark.parametrize(
    ("change", "expected_hp", "wounds"),
    [
        ({"ac_bonus": 10}, 59, []),
        ({"ac": 21}, 59, []),
        ({"hit": False}, 59, []),
        ({"part": "plain"}, 50, []),
        ({"part": "head"}, 50, ["Stunned"]),
        ({"damage": 20}, 39, ["Hurt leg"]),
        ({"multiplier": 0.5}, 55, ["Hurt leg"]),
        ({"multiplier": 2}, 41, ["Hurt leg"]),
    ],
)
async def test_amended_field_changes_the_outcome(gm, change, expected_hp, wounds):
    shot = await gm.send_shot(build_ogre_sheet(), "leg", damage=5, duration=3, **HIT_FACES)
    await gm.send_override(c.Amend, shot, **change)
    assert (gm.get_hp_and_temp()[0], gm.get_wound_names()) == (expected_hp, wounds)
    assert [wound.seconds_left for wound in gm.creatures["ogre"].wounds if "leg" in wound.name] in ([], [18])


async def test_amend_prompts_only_for_new_answers_and_applies_nothing_until_answered(foundry):
    shot = await foundry.answer_prompt(await foundry.report_hit(build_ogre_sheet(), "chest", 9), Rolled(10))
    await foundry.confirm_operation("ogre")
    amended = await foundry.send_override(c.Amend, shot, multiplier=2)
    assert (amended.prompt.question.name, amended.public) == ("defences", shot.public)
    assert foundry.creatures["ogre"].operation is None
    amended = await foundry.answer_prompt(amended, Figure(18))
    operation = foundry.creatures["ogre"].operation
    assert (amended.outcome.saves[0].total, amended.outcome.saves[0].dc) == (10, 18)
    assert (operation.return_hp, operation.damage, operation.exhaustion) == (9, 18, 1)


async def test_dropping_an_unfinished_amend_restores_the_shot(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "leg", 9)
    await foundry.send_override(c.Amend, shot, critical=True)
    await foundry.send_command(c.DropIncident, shot.id)
    assert (foundry.incidents[shot.id].status, foundry.incidents[shot.id].outcome) == ("done", shot.outcome)


async def test_miss_amended_to_a_hit_uses_the_rolled_damage(foundry):
    shot = await foundry.report_attack(build_ogre_sheet(), "leg", natural=2)
    await foundry.report_damage(build_ogre_sheet(), 9)
    await foundry.send_override(c.Amend, shot, hit=True)
    assert (foundry.creatures["ogre"].operation.damage, foundry.get_wound_names()) == (9, ["Hurt leg"])


async def test_amended_duration_counts_from_the_shot_and_cured_wound_stays_cured(gm):
    await gm.start_turn(1, 0)
    shot = await gm.send_shot(build_ogre_sheet(), "leg", duration=1, **HIT_FACES)
    await gm.start_turn(3, 0)
    key = (await gm.send_command(c.GetFacts, shot.id)).facts.answers[-1].key
    await gm.send_override(c.Amend, shot, answers={key: Rolled(4)})
    [wound] = gm.creatures["ogre"].wounds
    assert wound.seconds_left == 12
    await gm.send_command(c.RemoveWound, "ogre", wound.id)
    await gm.send_override(c.Amend, shot, answers={key: Rolled(5)})
    await gm.send_override(c.Undo, shot)
    await gm.send_override(c.Redo, shot)
    assert gm.get_wound_names() == []


async def test_undo_returns_bleed_damage_and_preview_shows_the_total(harness, gm):
    viewer = await harness.connect_viewer(gm)
    await gm.start_turn(1, 0)
    shot = await deal_damage(gm, build_ogre_sheet(), 2, save=(20,), **CRITICAL_FACES)
    for round in (1, 2, 3):
        await gm.start_turn(round, 1)
    preview = await gm.send_command(c.GetPreview, c.Undo("x", shot.id, shot.revision))
    assert (preview.bleeding, preview.changes[0], gm.get_hp_and_temp()[0]) == (3, "Ogre: 52 → 59 HP", 52)
    await gm.send_override(c.Undo, shot)
    assert (gm.get_hp_and_temp()[0], gm.creatures["ogre"].exhaustion) == (59, 0)
    corrections = (await viewer.read_lines(11))[7:]
    assert {(line.correction, line.incident.status) for line in corrections} == {(True, "undone")}
    await gm.send_override(c.Redo, shot)
    assert (gm.get_hp_and_temp()[0], gm.get_wound_names()) == (52, ["Pierced heart"])


async def test_bleed_tick_and_cure_can_be_undone(gm):
    await gm.start_turn(1, 0)
    await deal_damage(gm, build_ogre_sheet(), 2, save=(20,), **CRITICAL_FACES)
    [tick] = (await gm.start_turn(1, 1)).update.incidents
    partial = gm.incidents[(await gm.send_command(c.GiveCare, "ogre", Remedy(1, "magic"))).incident]
    cure = gm.incidents[(await gm.send_command(c.GiveCare, "ogre", Remedy(3, "magic"))).incident]
    assert gm.get_wound_names() == []
    for incident in (cure, partial, tick):
        await gm.send_override(c.Undo, incident)
    assert (gm.get_hp_and_temp()[0], "4 more HP" in gm.creatures["ogre"].wounds[0].cures) == (55, True)


async def test_undo_lists_dependent_later_shots_for_the_gm(gm):
    first = await deal_damage(gm, build_ogre_sheet(), 3, "left-ear")
    await deal_damage(gm, "ogre", 4, "heart")
    await deal_damage(gm, "ogre", 5, "right-ear")
    reply = await gm.send_command(c.Undo, first.id, first.revision)
    assert reply.update.lines[-1].details == ("Foe's hit for 5: Ringing ear, Deafened",)
    assert gm.get_wound_names() == ["Ringing ear", "Deafened"]


@pytest.mark.parametrize(("decision", "wounds"), [(c.Approve, 2), (c.Veto, 1)])
async def test_maiming_of_a_player_character_is_held_and_unpublished(harness, gm, decision, wounds):
    viewer = await harness.connect_viewer(gm)
    shot = await deal_damage(gm, HERO, 9, "left-eye", save=(1,), **CRITICAL_FACES)
    assert (shot.status, gm.get_hp_and_temp("hero")[0], gm.get_wound_names("hero")) == (
        "held",
        41,
        ["Blurred sight"],
    )
    assert (shot.held, shot.prompt) == (("Hero: Destroyed eye (the left eye is lost)",), None)
    assert (shot.public.status, shot.public.wounds, shot.public.saves) == ("open", (), ())
    await gm.send_override(decision, shot)
    [line] = await viewer.read_lines(1)
    assert (line.n, len(line.incident.wounds), len(gm.get_wound_names("hero"))) == (1, wounds, wounds)


async def test_maiming_is_immediate_for_monsters_and_with_review_off(gm):
    assert (await deal_damage(gm, build_ogre_sheet(), 9, "eye", save=(1,), **CRITICAL_FACES)).status == "done"
    await gm.send_command(c.Configure, review="none")
    assert (await deal_damage(gm, HERO, 9, "eye", save=(1,), **CRITICAL_FACES)).status == "done"


async def test_review_all_holds_every_shot(harness, foundry):
    viewer = await harness.connect_viewer(foundry)
    await foundry.send_command(c.Configure, review="all")
    vetoed, approved = (
        await foundry.report_hit(build_ogre_sheet(), "head", 5),
        await foundry.report_hit(build_ogre_sheet(), "leg", 9),
    )
    assert (foundry.creatures["ogre"].operation, foundry.get_wound_names()) == (None, [])
    assert (approved.public.result, approved.public.damage) == (None, None)
    await foundry.send_override(c.Veto, vetoed)
    assert (await foundry.send_override(c.Amend, approved, part="right-leg")).status == "held"
    await foundry.send_override(c.Approve, approved)
    assert (foundry.get_hp_and_temp()[0], (await viewer.read_lines(1))[0].incident.id) == (50, approved.id)


async def test_approval_fails_if_the_target_was_deleted(foundry):
    await foundry.send_command(c.Configure, review="all")
    shot = await foundry.report_hit(build_ogre_sheet(), "leg", 9)
    await foundry.send_command(c.Seen, gone=("ogre",))
    with pytest.raises(ProtocolError, match="Ogre no longer exists"):
        await foundry.send_override(c.Approve, shot)
    assert (foundry.incidents[shot.id].status, foundry.creatures["ogre"].operation) == ("missing", None)


async def test_stale_revision_conflicts_and_duplicate_override_is_applied_once(harness, gm):
    other = await harness.connect_gm()
    shot = await deal_damage(gm, build_ogre_sheet(), 8)
    command = c.Amend("click", shot.id, shot.revision, multiplier=0.5, by="Ada")
    assert [(await gm.send(command)).repeat for _ in range(2)] == [False, True]
    with pytest.raises(ProtocolError, match="Ada's amend") as error_info:
        await other.send_command(c.Undo, shot.id, shot.revision)
    assert (error_info.value.code, gm.get_hp_and_temp()[0]) == ("conflict", 55)


async def test_override_author_and_reason_are_not_public(harness, gm):
    viewer = await harness.connect_viewer(gm)
    shot = await gm.send_override(
        c.Amend, await deal_damage(gm, build_ogre_sheet(), 8), damage=3, by="SECRET", reason="SECRET"
    )
    lines = await viewer.read_lines(2)
    assert (lines[1].correction, lines[1].incident.damage) == (True, 3)
    assert b"SECRET" not in msgspec.json.encode([lines, shot.public])


async def test_manual_wound_edits(gm):
    await gm.send_command(c.AddWound, build_ogre_sheet(), "leg-hurt", "left-leg", "2 rounds")
    wound = gm.creatures["ogre"].wounds[0]
    retimed = gm.incidents[(await gm.send_command(c.RetimeWound, "ogre", wound.id, 60)).incident]
    assert (gm.creatures["ogre"].speed, gm.creatures["ogre"].wounds[0].left) == (20, "1 minute")
    await gm.send_override(c.Undo, retimed)
    assert gm.creatures["ogre"].wounds[0].left == "2 rounds"
    changed = gm.incidents[
        (await gm.send_command(c.AddWound, "ogre", "leg-maimed", replaces=wound.id)).incident
    ]
    assert [(entry.name, entry.part) for entry in gm.creatures["ogre"].wounds] == [("Maimed leg", "left-leg")]
    await gm.send_override(c.Undo, changed)
    assert (gm.get_wound_names(), gm.get_hp_and_temp()[0]) == (["Hurt leg"], 59)
    assert len((await gm.send_command(c.GetHistory, "ogre")).incidents) == 3
    with pytest.raises(ProtocolError, match="Did you mean 'leg-hurt'"):
        await gm.send_command(c.AddWound, "ogre", "leg-hrut")


async def test_setting_part_hp(gm):
    await gm.send_command(c.Configure, "limb-hp")
    await gm.send_command(c.Seen, (build_ogre_sheet(),))
    part_states = []
    for amount in (0, 7, 20):
        await gm.send_command(c.SetPartHp, "ogre", "left-arm", amount)
        [detail] = (await gm.send_command(c.GetCreatures, ("ogre",))).creatures
        part_states += [(part.hp, part.state) for part in detail.parts if part.id == "left-arm"]
    assert (part_states, gm.get_hp_and_temp()[0]) == ([(0, "disabled"), (7, "hurt"), (20, "whole")], 59)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (c.Configure("x", paused=True), "paused"),
        (c.Configure("x", who_may_aim="monsters"), "only the GM's creatures"),
        (c.SetExceptions("x", build_ogre_sheet(), no_called_shots=True), "takes no called shots"),
    ],
)
async def test_aim_restriction_makes_the_attack_ordinary(foundry, command, message):
    await foundry.send(command)
    with pytest.raises(ProtocolError, match=message):
        await foundry.send_shot(build_ogre_sheet(), "leg")
    shot = await foundry.report_hit(build_ogre_sheet(), "leg", 9)
    assert (shot.applies_hp, shot.card, foundry.get_wound_names()) == (False, False, [])


async def test_exceptions_and_corrections_apply_to_every_token_of_an_actor(gm):
    first, second = (
        msgspec.structs.replace(build_ogre_sheet(), id=creature_id, actor="Actor.ogre")
        for creature_id in "ab"
    )
    await gm.send_command(c.SetExceptions, first, save_negates=True)
    await gm.send_command(c.CorrectBody, first, c.Correction(counts={"wing": 2}))
    assert (await gm.send_shot(second, "head", save=20, damage=1, **HIT_FACES)).outcome.saves[0].passed
    assert (await gm.send_shot(second, "wing")).outcome.part.id == "left-wing"


async def test_revoked_device_is_disconnected_and_cannot_reconnect(harness, gm):
    viewer = await harness.connect_viewer(gm)
    [viewer_device] = [device for device in (await gm.send_command(c.GetDevices)).devices if not device.you]
    assert [device.you for device in (await gm.send_command(c.Revoke, viewer_device.id)).devices] == [True]
    with pytest.raises(ProtocolError, match="revoked"):
        await viewer.read_lines(1)

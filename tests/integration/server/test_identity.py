"""Wounds and HP timelines of creatures that move, change form, or are deleted and restored."""

from msgspec.structs import replace

from called_shots import Remedy
from called_shots.dice import Rolled
from called_shots.resolution.questions import Figure
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet


def build_form(creature_id, hp=59, max_hp=59, temp_hp=0, **identity):
    return replace(build_ogre_sheet(hp=hp, max_hp=max_hp, temp_hp=temp_hp), id=creature_id, **identity)


async def apply_hit(foundry, sheet, amount=9, part="leg"):
    """Report a hit and confirm its operation. Return the incident."""
    shot = await foundry.report_hit(sheet, part, amount)
    await foundry.confirm_operation(sheet.id, hp=-min(amount, sheet.stats.hp))
    return shot


async def get_last_notice(foundry):
    lines = (await foundry.send_command(c.GetLines, 1000)).lines
    notice = [line for line in lines if line.kind == "notice"][-1]
    return " ".join((notice.text, *notice.details))


async def test_wounds_return_when_a_deletion_is_undone(foundry):
    shot = await apply_hit(foundry, build_form("ogre"))
    for _ in range(2):
        await foundry.send_command(c.Seen, gone=("ogre",))
    await foundry.send_command(c.Seen, (build_form("ogre", 50),))
    assert len(foundry.get_wound_names()) == 1
    await foundry.send_override(c.Undo, shot)
    assert (foundry.get_wound_names(), foundry.creatures["ogre"].operation.return_hp) == ([], 9)


async def test_only_the_first_copy_of_a_deleted_creature_continues_it(foundry):
    shot = await apply_hit(foundry, build_form("ogre"))
    await foundry.send_command(c.Seen, gone=("ogre",))
    await foundry.send_command(c.Seen, tuple(build_form(i, 50, replaces="ogre") for i in ("first", "second")))
    assert [len(foundry.get_wound_names(i)) for i in ("first", "second")] == [1, 0]
    await foundry.send_override(c.Undo, shot)
    assert [foundry.creatures[i].hp for i in ("first", "second")] == [59, 50]
    assert foundry.get_wound_names("first") == []


async def test_restored_source_of_a_move_has_the_wounds_only_if_its_copy_is_deleted(foundry):
    for name, gone, expected_wound_count in [("undone", ("undone copy",), 1), ("kept", (), 0)]:
        shot = await apply_hit(foundry, build_form(name))
        await foundry.send_command(c.Seen, (build_form(f"{name} copy", 50, replaces=name),), gone)
        await foundry.send_command(c.Seen, (build_form(name, 50),))
        assert len(foundry.get_wound_names(name)) == expected_wound_count
    await foundry.send_override(c.Undo, shot)
    assert (foundry.get_wound_names("kept copy"), foundry.creatures["kept"].hp) == ([], 50)


async def test_pending_save_follows_a_moved_creature(foundry):
    shot = await apply_hit(foundry, build_form("ogre"), part="chest")
    await foundry.send_command(c.Seen, (build_form("moved", 50, replaces="ogre"),), ("ogre",))
    assert foundry.incidents[shot.id].prompt.creature == "moved"
    await foundry.answer_prompt(shot, Rolled(1, 1))
    assert foundry.creatures["moved"].operation.exhaustion == 1


async def test_unconfirmed_operation_moves_only_if_the_copy_lacks_it(foundry):
    for name, hp, expects_operation in [("before", 59, True), ("after", 50, False)]:
        await foundry.report_hit(build_form(name), "leg", 9)
        await foundry.send_command(c.Seen, (build_form(f"{name} copy", hp, replaces=name),), (name,))
        moved = foundry.creatures[f"{name} copy"]
        assert (moved.hp, bool(moved.operation)) == (50, expects_operation)


async def test_wound_that_was_cured_before_a_move_is_not_restored_by_a_redo(foundry):
    shot = await apply_hit(foundry, build_form("ogre"))
    await foundry.send_command(c.RemoveWound, "ogre", foundry.creatures["ogre"].wounds[0].id)
    await foundry.send_command(c.Seen, (build_form("moved", 50, replaces="ogre"),))
    for override in (c.Undo, c.Redo):
        await foundry.send_override(override, shot)
    assert (foundry.get_wound_names("moved"), foundry.creatures["moved"].hp) == ([], 50)


async def test_form_that_shares_hp_shares_the_timeline(foundry):
    first = await apply_hit(foundry, build_form("druid", original="druid"))
    await foundry.send_command(c.Seen, (build_form("bear", 50, temp_hp=5, original="druid"),))
    await foundry.send_override(c.Undo, first)
    assert (foundry.get_hp_and_temp("bear"), foundry.creatures["druid"].operation) == ((59, 5), None)
    await foundry.confirm_operation("bear", hp=9)

    await foundry.send_command(c.Seen, gone=("bear",))
    await foundry.send_command(c.Seen, (build_form("druid", temp_hp=5, original="druid"),))
    await foundry.send_override(c.Redo, first)
    assert (foundry.get_hp_and_temp("druid"), len(foundry.get_wound_names("druid"))) == ((50, 5), 1)


async def test_change_form_shares_the_timeline_if_the_hp_is_the_same(foundry):
    shot = await apply_hit(foundry, build_form("druid"))
    await foundry.send_command(c.ChangeForm, "druid", build_form("bear", 50))
    await foundry.send_command(c.GiveCare, build_form("bear", 50), Remedy(2))
    await foundry.send_override(c.Undo, shot)
    assert (foundry.creatures["bear"].operation.return_hp, foundry.creatures["druid"].operation) == (7, None)


async def test_override_after_a_form_with_its_own_hp_has_ended_changes_only_wounds(foundry):
    wolf = build_form("wolf", 11, 11, form="form-1", original="druid")
    shot = await apply_hit(foundry, wolf)
    await foundry.send_command(c.Seen, (build_form("druid", original="druid"),), ("wolf",))
    assert len(foundry.get_wound_names("druid")) == 1
    await foundry.send_override(c.Amend, shot, multiplier=2)
    assert foundry.incidents[shot.id].prompt.creature == "druid"
    await foundry.answer_prompt(shot, Figure(18))
    assert "7 damage beyond its last hit point" in await get_last_notice(foundry)
    await foundry.send_override(c.Undo, shot)
    assert (await get_last_notice(foundry)).endswith("no HP was changed.")
    druid = foundry.creatures["druid"]
    assert (druid.hp, druid.operation, druid.wounds) == (59, None, ())


async def test_original_hp_is_corrected_when_a_form_with_the_same_id_ends(foundry):
    shot = await apply_hit(foundry, build_form("ogre"))
    await foundry.send_command(c.Seen, (build_form("ogre", 4, 4, form="form-1"),))
    await foundry.send_override(c.Undo, shot)
    assert "when it changes back" in await get_last_notice(foundry)
    assert (foundry.creatures["ogre"].hp, foundry.creatures["ogre"].operation) == (4, None)
    await foundry.send_command(c.Seen, (build_form("reverted", 50, replaces="ogre"),))
    assert foundry.creatures["reverted"].operation.return_hp == 9


async def test_more_than_100_effects_can_be_reported(foundry):
    await apply_hit(foundry, build_form("ogre"))
    [wound] = foundry.creatures["ogre"].wounds
    await foundry.send_command(c.Synced, {"ogre": (*(f"{i:016}" for i in range(200)), wound.effect)})
    assert foundry.creatures["ogre"].wounds[0].shown

"""Wounds through a change of form."""

from msgspec.structs import replace

from called_shots import Slot
from called_shots_bridge.protocol import commands as c
from tests.support.clients import TURN_ORDER, build_ogre_sheet


async def test_wound_keeps_its_duration_across_form_changes(foundry):
    await foundry.start_turn(1, 0)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=3)
    await foundry.start_turn(2, 0)
    [before] = foundry.creatures["ogre"].wounds

    await foundry.send_command(c.ChangeForm, "ogre", replace(build_ogre_sheet(), id="sheep"))
    [moved] = foundry.creatures["sheep"].wounds
    assert (moved.id, moved.seconds_left, foundry.get_wound_names()) == (before.id, before.seconds_left, [])

    await foundry.start_turn(
        3, 0, tuple(Slot(slot.id, slot.creature.replace("ogre", "sheep")) for slot in TURN_ORDER)
    )
    await foundry.send_command(c.ChangeForm, "sheep", build_ogre_sheet())
    await foundry.send_command(c.Seen, gone=("sheep",))
    [restored] = foundry.creatures["ogre"].wounds
    assert restored.seconds_left == before.seconds_left - 6

    await foundry.start_turn(4, 0)
    await foundry.start_turn(5, 0)
    assert foundry.get_wound_names() == []

"""Part HP when shots overlap, wounds are cured or the maximum HP changes."""

import pytest

from called_shots.dice import Rolled
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_sheet
from tests.support.shots import deal_damage


async def get_part(gm, part_id="left-leg"):
    [detail] = (await gm.send_command(c.GetCreatures, ("hero",))).creatures
    part = next(part for part in detail.parts if part.id == part_id)
    return part.hp, part.max_hp, any(name.startswith("Crippled") for name in gm.get_wound_names("hero"))


async def pass_save(gm, shot):
    return await gm.answer_prompt(shot, Rolled(40)) if gm.incidents[shot.id].prompt else shot


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("review", ["severe", "all"])
async def test_second_hit_counts_the_first_while_that_is_pending(gm, review, order):
    await gm.send_command(c.Configure, "limb-hp", review=review)
    shots = [await deal_damage(gm, target, 12, "left-leg") for target in (HERO, "hero")]
    assert [shot.status for shot in shots] == ["open", "open"]
    for shot in map(shots.__getitem__, order):
        if (await pass_save(gm, shot)).status == "held":
            await gm.send_override(c.Approve, shot)
    assert (await get_part(gm), gm.get_hp_and_temp("hero")) == ((0, 20, True), (26, 0))


@pytest.mark.parametrize(
    ("command_type", "fields", "expected"),
    [(c.Undo, {}, (8, 20, False)), (c.Amend, {"damage": 3}, (5, 20, False))],
)
async def test_held_shot_is_resolved_again_when_an_earlier_one_changes(gm, command_type, fields, expected):
    await gm.send_command(c.Configure, "limb-hp", review="all")
    first, second = [
        await pass_save(gm, await deal_damage(gm, target, 12, "left-leg")) for target in (HERO, "hero")
    ]
    if (await gm.send_override(command_type, first, **fields)).status == "held":
        await gm.send_override(c.Approve, first)
    await gm.send_override(c.Approve, second)
    assert await get_part(gm) == expected


async def test_final_shot_keeps_its_wound_and_the_gm_is_notified(gm):
    await gm.send_command(c.Configure, "limb-hp")
    first, _ = [
        await pass_save(gm, await deal_damage(gm, target, 12, "left-leg")) for target in (HERO, "hero")
    ]
    reply = await gm.send_command(c.Amend, first.id, first.revision, damage=3)
    [notice] = [line for line in reply.update.lines if line.kind == "notice"]
    assert "Crippled" in notice.details[0]
    assert (await get_part(gm))[2]


async def test_curing_a_crippled_part_restores_its_hp(gm):
    await gm.send_command(c.Configure, "limb-hp")
    for target in (HERO, "hero"):
        await pass_save(gm, await deal_damage(gm, target, 12, "left-leg"))
    wound = next(wound for wound in gm.creatures["hero"].wounds if wound.name.startswith("Crippled"))
    removal = gm.incidents[(await gm.send_command(c.RemoveWound, "hero", wound.id)).incident]
    assert await get_part(gm) == (20, 20, False)
    await gm.send_override(c.Undo, removal)
    assert await get_part(gm) == (0, 20, True)


async def test_crippling_follows_a_pool_that_is_resized(gm):
    await gm.send_command(c.Configure, "limb-percent")
    await deal_damage(gm, build_sheet("hero", hp=40, max_hp=40), 6, "left-leg", attack=(19,))
    assert (await get_part(gm), gm.creatures["hero"].speed) == ((0, 6, True), 0)
    await gm.send_command(c.Seen, (build_sheet("hero", hp=34, max_hp=50),))
    assert (await get_part(gm), gm.creatures["hero"].speed) == ((2, 8, False), 30)
    await gm.send_command(c.Seen, (build_sheet("hero", hp=34, max_hp=40),))
    assert await get_part(gm) == (0, 6, True)

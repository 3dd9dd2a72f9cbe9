"""Turns and world time."""

import pytest

from called_shots import Remedy, Slot, Weapon
from called_shots.resolution.questions import Figure, Picked
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, TURN_ORDER, build_ogre_sheet


def get_seconds_left(client):
    return [wound.seconds_left for wound in client.creatures["ogre"].wounds]


async def inflict_bleeding(gm, target=None):
    """Inflict a wound that bleeds 1 HP per turn, and return the ogre's HP afterwards."""
    weapon = Weapon.of("2", bonus=7)
    faces = {"attack": (20, 20), "save": (20,)}
    await gm.send_command(c.Shoot, HERO, target or build_ogre_sheet(), weapon, "heart", faces=faces)
    return gm.creatures["ogre"].hp


async def test_wound_expires_at_the_turn_slot_in_which_it_was_inflicted(foundry):
    await foundry.start_turn(1, 2)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=1)
    await foundry.start_turn(2, 1)
    assert foundry.get_wound_names() == ["Hurt leg"]
    reply = await foundry.start_turn(2, 2)
    assert (foundry.creatures["ogre"].speed, foundry.creatures["ogre"].effects) == (40, ())
    assert [line.text for line in reply.update.lines] == ["Ogre recovers from: hurt leg."]


async def test_wound_expires_when_its_turn_slot_is_skipped(foundry):
    await foundry.start_turn(1, 1)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=1)
    await foundry.start_turn(2, 0)
    await foundry.start_turn(3, 0)
    assert foundry.get_wound_names() == []


async def test_expiry_keeps_the_slot_of_a_removed_attacker(foundry):
    order = (Slot("a", "medic"), Slot("b", "hero"), Slot("c", "ogre"))
    await foundry.start_turn(1, 1, order)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=1)
    await foundry.start_turn(2, 0, order[::2])
    assert foundry.get_wound_names() == ["Hurt leg"]
    await foundry.start_turn(2, 1, order[::2])
    assert foundry.get_wound_names() == []


async def test_replayed_turns_neither_bleed_nor_age_wounds(gm):
    await gm.start_turn(1, 0)
    hp = await inflict_bleeding(gm)
    await gm.send_shot("ogre", "leg", attack=(15, 15), damage=1, duration=3)
    for round in (1, 2):
        await gm.start_turn(round, 1)
    expected = (hp - 5 - 2, [None, 12])
    for _ in range(3):
        for round, position in ((2, 0), (1, 2), (1, 1), (1, 2), (2, 0), (2, 1)):
            await gm.start_turn(round, position)
        assert (gm.creatures["ogre"].hp, get_seconds_left(gm)) == expected


async def test_turn_before_the_wound_does_not_bleed_when_replayed(gm):
    await gm.start_turn(1, 2)
    hp = await inflict_bleeding(gm)
    await gm.start_turn(1, 0)
    await gm.start_turn(1, 1)
    assert gm.creatures["ogre"].hp == hp


async def test_turn_that_was_started_and_reverted_still_bleeds(gm):
    await gm.start_turn(1, 1)
    await gm.start_turn(1, 0)
    hp = await inflict_bleeding(gm)
    await gm.start_turn(1, 1)
    assert gm.creatures["ogre"].hp == hp - 1


async def test_wounds_age_by_turns_in_combat_and_by_world_time_outside_it(foundry):
    await foundry.send_command(c.SetTime, 10**9)
    await foundry.start_turn(1, 0)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=4)
    await foundry.send_command(c.SetTime, 10**9 + 3600)
    await foundry.start_turn(2, 0)
    assert get_seconds_left(foundry) == [18]
    await foundry.send_command(c.EndCombat, "fight")
    await foundry.send_command(c.SetTime, 10**9 + 3606)
    await foundry.start_turn(1, 0, combat="next")
    assert get_seconds_left(foundry) == [12]
    await foundry.send_command(c.SetTime, 10**9 + 3700, combats=())
    assert foundry.get_wound_names() == []


async def test_concurrent_combats_age_only_their_own_wounds(foundry):
    await foundry.start_turn(1, 0)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=1)
    await foundry.start_turn(5, 0, (Slot("x", "other"),), combat="elsewhere")
    assert get_seconds_left(foundry) == [6]


async def test_time_jump_reports_bleeding_to_the_gm_and_deals_no_damage(gm):
    await gm.send_command(c.SetTime, 0)
    await gm.start_turn(1, 0)
    hp = await inflict_bleeding(gm)
    _, combat_end_line = (await gm.send_command(c.EndCombat, "fight")).update.lines
    [time_jump_line] = (await gm.send_command(c.SetTime, 600)).update.lines
    assert combat_end_line.details == time_jump_line.details
    assert time_jump_line.details[0].startswith(
        "Ogre is bleeding: Pierced heart. Ended by regeneration, magical healing"
    )
    assert gm.creatures["ogre"].hp == hp


async def test_hit_that_lapsed_with_its_combat_lands_when_damage_is_rolled(foundry):
    await foundry.start_turn(1, 0)
    shot = await foundry.report_attack(build_ogre_sheet(), "leg")
    await foundry.send_command(c.EndCombat, "fight")
    assert foundry.incidents[shot.id].status == "lapsed"
    assert (await foundry.report_damage(build_ogre_sheet(), 9)).status == "done"
    assert (foundry.creatures["ogre"].hp, foundry.get_wound_names()) == (50, ["Hurt leg"])


@pytest.mark.parametrize(
    ("regenerates", "hp_change", "wounds"), [(True, 4, []), (False, -1, ["Pierced heart"])]
)
async def test_bleeding_waits_for_the_regeneration_prompt(foundry, regenerates, hp_change, wounds):
    await foundry.start_turn(1, 0)
    await inflict_bleeding(foundry, build_ogre_sheet(regeneration=10))
    [shot] = foundry.incidents.values()
    await foundry.answer_prompt(shot)
    await foundry.send_command(c.Configure, prompt_seconds=3600 if regenerates else 0.05)
    await foundry.start_turn(1, 1, TURN_ORDER)
    [tick] = [incident for incident in foundry.incidents.values() if incident.kind == "turn"]
    if regenerates:
        await foundry.answer_prompt(tick, Figure(10))
    await foundry.wait_until(lambda: foundry.incidents[tick.id].status == "done")
    assert (foundry.creatures["ogre"].hp, foundry.get_wound_names()) == (55 + hp_change, wounds)


async def test_rest_expires_a_timed_wound_at_full_hp(gm):
    await gm.send_shot(build_ogre_sheet(temp_hp=20), "ear", attack=(15, 15), damage=1, duration=4)
    await gm.send_command(c.GiveCare, "ogre", Remedy(0, "short-rest"))
    assert gm.get_wound_names() == []


async def test_creature_ages_by_the_latest_combat_while_an_earlier_one_is_open(foundry):
    await foundry.send_command(c.SetTime, 0)
    await foundry.send_command(c.Seen, (build_ogre_sheet(),))
    await foundry.start_turn(3, 0, combat="earlier")
    await foundry.start_turn(1, 0)
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=3)
    await foundry.start_turn(3, 0, combat="earlier")  # repeated after a reconnection
    assert get_seconds_left(foundry) == [18]
    await foundry.start_turn(2, 0)
    assert get_seconds_left(foundry) == [12]
    await foundry.start_turn(4, 0, combat="earlier")
    assert get_seconds_left(foundry) == [6]
    await foundry.start_turn(2, 1)
    await foundry.send_command(c.EndCombat, "fight")
    await foundry.send_command(c.SetTime, 6)
    assert foundry.get_wound_names() == []


async def test_creature_that_leaves_the_turn_order_ages_by_world_time_and_stops_bleeding(gm):
    await gm.send_command(c.SetTime, 0)
    await gm.start_turn(1, 0)
    await inflict_bleeding(gm)
    await gm.send_shot("ogre", "leg", attack=(15, 15), damage=1, duration=3)
    hp = gm.creatures["ogre"].hp
    await gm.start_turn(1, 0, TURN_ORDER[::2])
    await gm.start_turn(9, 0, TURN_ORDER[::2])
    await gm.send_command(c.SetTime, 6)
    assert (gm.creatures["ogre"].hp, get_seconds_left(gm)) == (hp, [None, 12])


@pytest.mark.parametrize(
    ("before", "position", "changes"),
    [
        ("abco", 1, ["aco", "coa"]),  # the attacker is removed, and then its predecessor moves
        ("aboc", 1, ["aoc", "oca"]),
        ("aob", 0, ["oba"]),  # the attacker moves past the target
        ("boa", 2, ["abo"]),
    ],
)
async def test_reordering_keeps_the_number_of_turns_that_a_wound_lasts(foundry, before, position, changes):
    def build_order(slot_ids):
        return tuple(Slot(slot_id, "ogre" if slot_id == "o" else slot_id) for slot_id in slot_ids)

    await foundry.start_turn(1, position, build_order(before))
    await foundry.report_hit(build_ogre_sheet(), "leg", 9, duration=2)
    await foundry.start_turn(1, len(before) - 1, build_order(before))
    for slot_ids in changes:
        await foundry.start_turn(2, 0, build_order(slot_ids))
    wounded_rounds = [1] if before.index("o") > position else []
    for round_number in (2, 3, 4):
        await foundry.start_turn(round_number, changes[-1].index("o"), build_order(changes[-1]))
        wounded_rounds += [round_number] * len(foundry.get_wound_names())
    assert len(wounded_rounds) == 2


@pytest.mark.parametrize("order", [TURN_ORDER, (*TURN_ORDER, Slot("fourth", "ogre"))])
async def test_each_skipped_round_bleeds_once(gm, order):
    await gm.start_turn(1, 0, order)
    hp = await inflict_bleeding(gm)
    for round_number in (2, 3, 4, 2, 4):
        await gm.start_turn(round_number, 0, order)
    assert gm.creatures["ogre"].hp == hp - 3
    await gm.start_turn(4, 2, order)
    await gm.start_turn(14, len(order) - 1, order)
    assert gm.creatures["ogre"].hp == hp - 4 - 10


async def test_skipped_turns_bleed_only_until_the_wound_expires(gm):
    await gm.start_turn(1, 0)
    hp = await inflict_bleeding(gm)
    await gm.send_command(c.RetimeWound, "ogre", gm.creatures["ogre"].wounds[0].id, 12)
    await gm.start_turn(30, 0)
    assert (gm.creatures["ogre"].hp, gm.get_wound_names()) == (hp - 2, [])


@pytest.mark.parametrize(("option", "hp_lost"), [("apply", 11), ("drop", 0)])
async def test_more_than_ten_turns_at_once_ask_the_gm(gm, option, hp_lost):
    await gm.start_turn(1, 0)
    hp = await inflict_bleeding(gm)
    await gm.start_turn(11, 1)
    [bleed] = [incident for incident in gm.incidents.values() if incident.prompt]
    assert (bleed.prompt.due, gm.creatures["ogre"].hp) == (None, hp)
    assert "11 turns" in bleed.prompt.text
    await gm.answer_prompt(bleed, Picked(option))
    await gm.start_turn(12, 1)
    assert gm.creatures["ogre"].hp == hp - hp_lost - 1


async def test_wound_bleeds_for_the_turns_that_its_shot_waited_through(foundry):
    await foundry.start_turn(1, 0)
    await foundry.report_attack(build_ogre_sheet(), "heart", natural=20, faces={"save": (20,)})
    await foundry.start_turn(1, 1)
    await foundry.start_turn(4, 0)
    await foundry.send_command(c.EndCombat, "fight")
    shot = await foundry.report_damage(build_ogre_sheet(), 4, critical=1, late=True)
    await foundry.answer_prompt(shot)  # the defences against the multiplied damage
    await foundry.answer_prompt(shot, Picked("apply"))
    bleeds = [incident for incident in foundry.incidents.values() if incident.kind == "turn"]
    assert len(bleeds) == 3
    assert foundry.creatures["ogre"].hp == 59 - sum(
        i.outcome.impact.damage for i in foundry.incidents.values()
    )


async def test_time_left_never_grows_when_world_time_is_set_back(gm):
    await gm.send_command(c.SetTime, 100_000)
    await gm.send_command(c.AddWound, build_ogre_sheet(), "leg-hurt", "left-leg", "1 hour")
    await gm.send_command(c.SetTime, 100_000 - 86_400)
    await gm.send_command(c.SetTime, 100_600 - 86_400)
    assert get_seconds_left(gm) == [3000]


async def test_delayed_report_is_ignored_if_a_later_one_was_live(foundry):
    await foundry.start_turn(1, 0)
    await foundry.send_command(c.EndCombat, "fight")
    reply = await foundry.send_command(c.Turn, "fight", 1, TURN_ORDER, 1, age=60)
    assert not (reply.update and reply.update.lines)

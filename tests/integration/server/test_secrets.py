"""Redaction of GM-only data from public views."""

import msgspec
import pytest

from called_shots import Remedy, Ruling
from called_shots.dice import Rolled
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet, build_sheet

VAMPIRE = build_sheet("ogre", "Old Beggar", name="Vampire Lord", type="undead", hp=7771, ac=-7772)


async def test_public_views_omit_true_name_hp_ac_dc_and_damage_dealt(harness, foundry):
    viewer = await harness.connect_viewer(foundry)
    await foundry.start_turn(1, 0)
    await foundry.report_attack(VAMPIRE, "leg", natural=20)
    shot = await foundry.answer_prompt(
        await foundry.report_damage(VAMPIRE, 12, critical=3, dealt=7773), Rolled(-7774)
    )
    effects = foundry.creatures["ogre"].effects
    menu = await foundry.send_command(c.GetMenu, (VAMPIRE,))
    await foundry.send_command(c.GiveCare, VAMPIRE, Remedy(7775, "magic"))
    lines = await viewer.read_lines(3)
    public = msgspec.json.encode(
        [shot.public, effects, menu.menu, [(line.text, line.details, line.incident) for line in lines]]
    )
    public = public.replace(shot.id.encode(), b"")
    assert b"Old Beggar" in public
    assert b"Maimed leg" in public
    assert not [
        secret for secret in (b"Vampire", b"7771", b"7772", b"7773", b"7774", b"7775") if secret in public
    ]


@pytest.mark.parametrize(
    ("target", "private"), [(build_ogre_sheet(), True), (build_ogre_sheet(hidden=True), False)]
)
async def test_private_shot_leaves_no_public_line_and_no_numbering_gap(harness, foundry, target, private):
    viewer = await harness.connect_viewer(foundry)
    await foundry.start_turn(1, 0)
    shot = await foundry.report_hit(target, "leg", 9, duration=1, private=private)
    await foundry.send_command(c.Seen, (build_ogre_sheet(),))
    await foundry.start_turn(2, 0)  # the wound's expiry is private too
    await foundry.report_attack(build_ogre_sheet(), "head", natural=1)
    lines = [(line.n, line.text) for line in await viewer.read_lines(3)]
    assert lines == [(1, "The fight begins."), (2, "Round 2."), (3, "Hero aims at Ogre's head and misses.")]
    assert (shot.private, shot.public.text, shot.public.target) == (True, "", "")
    assert len(await foundry.read_lines(5)) == 5


async def test_concealed_hit_equals_a_miss_until_damage_is_applied(harness, foundry):
    viewer = await harness.connect_viewer(foundry)
    miss = await foundry.report_attack(build_ogre_sheet(ac=30), "leg", card="a", conceal_result=True)
    hit = await foundry.report_attack(build_ogre_sheet(), "leg", conceal_result=True)
    assert msgspec.structs.replace(miss.public, id=hit.id) == hit.public
    assert (hit.public.text, miss.text) == (
        "Hero aims at Ogre's left leg.",
        "Hero aims at Ogre's left leg and misses.",
    )
    await foundry.report_damage(build_ogre_sheet(), 9)
    assert (await viewer.read_lines(1))[0].incident.result == "hit"


async def test_menu_covers_visible_tokens_by_their_public_names(foundry):
    disguised = build_sheet("a", "Old Beggar", name="Ettin", type="giant")
    adept = build_sheet(
        "b", player=True, feats=("called-shot-mastery",), proficiencies=("prc",), scores={"dex": 16}
    )
    menu = (
        await foundry.send_command(c.GetMenu, (disguised, adept, HERO, build_ogre_sheet(hidden=True)))
    ).menu
    assert menu.creatures == dict.fromkeys(["a", "b", "hero"], menu.default)
    eye = next(aim for aim in menu.aims[menu.default] if aim.part == "left-eye")
    assert (eye.cost, list(menu.costs), menu.costs["b"]["eye"]) == (
        "+4 AC, disadvantage",
        ["b"],
        "+2 AC, disadvantage",
    )


async def test_menu_is_not_shared_between_tables(harness):
    for order in (["sand", "mud"], ["mud", "sand"]):
        foundry = await harness.connect_foundry(order[0])
        await foundry.send_command(c.Configure, "freeform", presets=dict.fromkeys(order, Ruling("blinded")))
        menu = (await foundry.send_command(c.GetMenu, ())).menu
        assert [aim.part for aim in menu.aims[menu.default]][-2:] == order

"""The prices in the aim menu."""

from msgspec import json

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.public import AimOverride
from tests.support.clients import HERO, build_ogre_sheet, build_sheet


async def test_each_freeform_preset_keeps_its_own_price_for_a_player(foundry):
    await foundry.send_command(c.Configure, "freeform")
    menu = (await foundry.send_command(c.GetMenu, (HERO,))).menu
    costs = {aim.part: aim.cost for aim in menu.aims[menu.default]}
    assert (costs["trip"], costs["slow"], menu.costs, menu.aim_overrides) == ("+4 AC", "+2 AC", {}, {})


async def test_feat_overrides_the_ac_and_the_fallback(foundry):
    feat_stats = {"feats": ("called-shot-mastery",), "proficiencies": ("prc",), "scores": {"dex": 16}}
    menu = (await foundry.send_command(c.GetMenu, (build_sheet("adept", player=True, **feat_stats),))).menu
    assert not any(aim.fallback for aim in menu.aims[menu.default])
    assert menu.aim_overrides["adept"]["eye"] == AimOverride(ac=2, fallback=True)


async def test_menu_does_not_depend_on_defences(foundry):
    defended = build_ogre_sheet(
        immunities=("ALL",), immunity_bypasses=("sil",), damage_threshold=15, damage_modifiers={"fire": -3}
    )
    menus = [
        (await foundry.send_command(c.GetMenu, (sheet,))).menu for sheet in (build_ogre_sheet(), defended)
    ]
    assert json.encode(menus[0]) == json.encode(menus[1])

"""`rollDamage`, its dialog, `DamageRoll` and `aggregateDamageRolls`."""

from tests.browser.contract import actors
from tests.browser.contract.steps import read_last_roll, roll_damage
from tests.browser.foundry.session import locate_last_card
from tests.fakes.foundry.actors import build_damage, build_weapon


def summarize_parts(damage_roll):
    return [(part["type"], part["amount"], part["dice"], part["critical"]) for part in damage_roll["parts"]]


def build_sword(name, bonus="", critical=""):
    """1d8 + 4 slashing, with `bonus` in the same part and `critical` as extra damage on a critical hit."""
    item = build_weapon(name, "1d8", "slashing")
    item["system"]["damage"]["base"]["bonus"] = bonus
    item["system"]["activities"]["dnd5eactivity000"]["damage"]["critical"] = {"bonus": critical}
    return item


async def test_each_type_is_read_with_its_dice_and_its_critical_share(session):
    flame = build_weapon("Flame Tongue", "1d8", "slashing", "mgc", "ver", extra=build_damage("2d6", "fire"))
    await session.start(actors.build_hero(flame), actors.build_ogre())

    damage_roll = await roll_damage(session, "Flame Tongue", [5, 1, 2])
    assert summarize_parts(damage_roll) == [("slashing", 9, "1d8", 0), ("fire", 3, "2d6", 0)]
    assert (damage_roll["critical"], damage_roll["faces"], damage_roll["parts"][0]["properties"]) == (
        False,
        [5, 1, 2],
        ["mgc"],
    )

    damage_roll = await roll_damage(
        session, "Flame Tongue", [5, 10, 1, 2, 3, 6], isCritical=True, attackMode="twoHanded"
    )
    assert summarize_parts(damage_roll) == [("slashing", 19, "1d10", 10), ("fire", 12, "2d6", 9)]
    assert damage_roll["critical"]
    assert await read_last_roll(session, "readBaseDice") == "1d10"


async def test_critical_share_is_the_excess_over_a_normal_roll(session):
    maximised, doubled = "criticalDamageMaxDice", "criticalDamageModifiers"
    cases = [
        (build_sword("Maximised"), maximised, [5], [("slashing", 17, "1d8", 8)]),
        (build_sword("Doubled"), doubled, [5, 7], [("slashing", 20, "1d8", 11)]),
        (build_sword("Vicious", critical="1d6 + 2"), None, [5, 7, 3], [("slashing", 21, "1d8", 12)]),
        (
            build_sword("Hot", critical="1d6[fire]"),
            None,
            [5, 7, 3],
            [("slashing", 16, "1d8", 7), ("fire", 3, "", 3)],
        ),
        (
            build_sword("Cold", "1d4[cold]"),
            None,
            [5, 7, 1, 2],
            [("slashing", 16, "1d8", 7), ("cold", 3, "1d4", 2)],
        ),
        (build_sword("Reduced", "-1d4"), None, [5, 7, 1, 2], [("slashing", 13, "1d8", 5)]),
        (build_sword("Rusty", "-1"), doubled, [5, 7], [("slashing", 18, "1d8", 10)]),
    ]
    await session.start(actors.build_hero(*(item for item, *_ in cases)), actors.build_ogre())
    for item, rule, faces, expected in cases:
        for setting in (maximised, doubled):
            session.world.set_setting(f"dnd5e.{setting}", setting == rule)
        damage_roll = await roll_damage(session, item["name"], faces, isCritical=True)
        assert summarize_parts(damage_roll) == expected, item["name"]


async def test_the_dialogs_buttons_decide_whether_damage_is_critical(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.roll_called_attack("left-leg", [20, 20])
    await session.player.roll_damage([5], button="normal")
    await session.world.wait_until(lambda: session.get_flagged_messages("damage"))
    await session.wait_until_idle()
    # The hit was critical, so the module has the missing die rolled: a d8 that shows 4.
    assert await session.get_hp() == 59 - 9 - 4

    await session.roll_called_attack("left-ear", [20, 20])
    await session.player.roll_damage([5, 7])
    await session.wait_until_idle()
    assert await session.get_hp() == 46 - 16


async def test_gm_rolls_the_pending_damage_of_a_hit(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.player.roll_attack(
        "Longsword",
        session.enemy,
        [15, 16],
        select_values={"calledShot": "left-leg", "attackMode": "twoHanded"},
    )
    await session.gm.queue_dice(10)
    await session.gm.click(locate_last_card(session.gm).get_by_role("button", name="Roll"))
    await session.world.wait_until(session.get_wound_keys)
    assert await session.get_hp() == 59 - 14


async def test_a_hurt_hand_loses_its_ability_bonus_and_no_other(session):
    magic = build_weapon("Magic Sword", "1d8", "slashing", "mgc")
    magic["system"]["magicalBonus"] = "1"
    await session.start(actors.build_hero(magic), actors.build_ogre())
    await session.play_shot_at_hero("right-hand")
    await session.player.queue_dice(20)
    await session.player.click("#called-shots-asks .cs-primary")
    await session.wait_until_idle()
    assert session.get_wound_keys(session.hero) == ["hand-hurt"]
    assert summarize_parts(await roll_damage(session, "Magic Sword", [5])) == [("slashing", 6, "1d8", 0)]

    await session.player.roll_attack("Longsword", session.enemy, [15, 16])
    assert (await read_last_roll(session, "readD20"))["faces"] == [15, 16]
    await session.player.roll_damage([5])
    assert summarize_parts(await read_last_roll(session, "readDamageRoll")) == [("slashing", 5, "1d8", 0)]

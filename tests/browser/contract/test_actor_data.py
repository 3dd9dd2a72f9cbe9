"""dnd5e's data preparation with the module's effects, and the sheet that the module reads."""

import pytest

from tests.browser.contract import actors
from tests.browser.contract.steps import add_effect, read_last_roll, read_stats
from tests.fakes.foundry.actors import build_feat, build_item

MULTIPLY, ADD = 1, 2


def build_armour(name, kind, value):
    return build_item(name, "equipment", type={"value": kind}, armor={"value": value}, equipped=True)


async def get_speeds(session):
    """Return the hero's speed in dnd5e, and the base speed that the module reports."""
    await session.wait_until_idle()
    return (await session.gm.get_actor_state(session.hero)).speed, (
        await read_stats(session.gm, session.hero.actor)
    )["speed"]


async def test_the_sheet_has_what_dnd5e_derives(session):
    gear = (
        build_armour("Plate", "heavy", 18),
        build_armour("Shield", "shield", 2),
        build_feat("Called Shot Mastery"),
    )
    data = actors.build_hero(*gear, skills={"prc": {"value": 1}}, traits={"ci": {"value": ["poisoned"]}})
    data["system"]["attributes"]["ac"] = {"calc": "default"}
    hero = session.world.place_token(data, owner="Player")
    sheet = await read_stats(await session.world.open_tab("GM"), hero.actor)
    expected = {
        "type": "humanoid",
        "size": "med",
        "ac": 20,
        "max_hp": 40,
        "speed": 30,
        "saves": {"str": 7, "dex": 2, "con": 5, "int": 0, "wis": 2, "cha": 0},
        "proficiencies": ["prc"],
        "feats": ["called-shot-mastery"],
        "condition_immunities": ["poisoned"],
    }
    assert {key: sheet[key] for key in expected} == expected
    assert "Longsword" in sheet["attacks"]
    assert [(held["name"], held["side"]) for held in sheet["holding"]] == [
        ("Shield", "left"),
        ("Longsword", "right"),
    ]


async def test_ac_penalty_applies_to_every_calculation_and_base_ac_is_reported(session):
    session.gm = await session.world.open_tab("GM")
    for calc, base_value in [("flat", 11), ("natural", 11), ("default", 9)]:
        data = actors.build_ogre()
        data["system"]["attributes"]["ac"]["calc"] = calc
        ogre = session.world.place_token(data)
        await add_effect(session, ogre.actor, ac=-2)
        assert (await session.gm.get_actor_state(ogre)).ac == base_value - 2, calc
        assert (await read_stats(session.gm, ogre.actor))["ac"] == base_value, calc


async def test_a_halved_speed_follows_other_effects(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.play_shot_at_hero("left-leg")
    assert await get_speeds(session) == (15, 30)
    for key, mode, value, base_value in [
        ("walk", MULTIPLY, 2, 60),
        ("bonus", ADD, 10, 40),
        ("bonus", ADD, 30, 60),
    ]:
        change = {"key": f"system.attributes.movement.{key}", "mode": mode, "value": str(value)}
        effect = session.world.create_document(
            "ActiveEffect", {"name": "Fleet", "changes": [change]}, session.hero.actor
        )
        assert await get_speeds(session) == (base_value / 2, base_value), change
        await session.gm.call_method(effect, "delete")


async def test_a_change_to_one_speed_leaves_the_others_their_bonus(session):
    ogre = session.world.place_token(
        actors.build_ogre(attributes={"movement": {"fly": 10, "bonus": "@prof * 10"}})
    )
    session.gm = await session.world.open_tab("GM")
    await add_effect(session, ogre.actor, speed={"fly": -25})
    movement = await session.gm.run_script(
        "(uuid) => fromUuidSync(uuid).system.attributes.movement", ogre.actor
    )
    assert (movement["walk"], movement["fly"], movement["swim"]) == (60, 5, 0)


@pytest.mark.parametrize(("edition", "base_value"), [("modern", 30), ("legacy", 20)])
async def test_a_halved_speed_follows_exhaustion(session, edition, base_value):
    session.world.set_setting("dnd5e.rulesVersion", edition)
    await session.start(actors.build_hero(speed=40), actors.build_ogre())
    await session.gm.call_method(session.hero.actor, "update", {"system.attributes.exhaustion": 2})
    await session.play_shot_at_hero("left-leg")
    assert await get_speeds(session) == (base_value / 2, base_value)


async def test_a_wounds_system_keys_reach_saves_and_skills(session):
    ogre = session.world.place_token(actors.build_ogre())
    gm = session.gm = await session.world.open_tab("GM")
    rules = [{"rolls": ["save"], "abilities": ["con"]}, {"rolls": ["check"], "skills": ["prc"]}]
    await add_effect(session, ogre.actor, modifiers=[{"rule": rule, "label": "Weak"} for rule in rules])
    for method, config, dice in [
        ("rollSavingThrow", {"ability": "con"}, 2),
        ("rollSavingThrow", {"ability": "wis"}, 1),
        ("rollSkill", {"skill": "prc"}, 2),
        ("rollSkill", {"skill": "ins"}, 1),
    ]:
        await gm.call_method(ogre.actor, method, config, {"configure": False})
        assert len((await read_last_roll(session, "readD20"))["faces"]) == dice, config

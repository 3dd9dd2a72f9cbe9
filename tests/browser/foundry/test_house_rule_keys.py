"""House-rule keys, from the roll dialog to the actor. The contract tests share the checks."""

from playwright.async_api import expect

from tests.browser.foundry.session import get_last_roll
from tests.browser.foundry.test_reactions import LEGENDARY_RESOURCES
from tests.fakes.foundry import actors

RULES = """
extends = "hit-locations"
options = { aim_mode = "normal", save_dc_base = 8, save_dc_damage_percent = 50 }
parts.heart.hit = ["shaken", "gash"]
parts.vitals.hit = ["drained"]

[wounds.shaken]
name = "Shaken"
damage_types = ["bludgeoning"]
effects = [
  { kind = "modifier", rolls = ["attack", "damage", "save"], bonus = -2 },
  { kind = "modifier", rolls = ["check"], tag = "sight", usual = true, mode = "disadvantage", bonus = -1 },
]

[wounds.gash]
name = "Gash"
damage_types = ["slashing"]
effects = [{ kind = "status", status = "bleeding" }]

[wounds.drained]
name = "Drained"
effects = [{ kind = "lower-max-hp", amount = "12" }]
cures = [{ by = "rest", rest = "long", count = 2 }]
"""


async def select_rules(session):
    (session.server.data_directory / "rules/keys.toml").write_text(RULES, encoding="utf-8")

    async def is_listed():
        reply = await session.send_request(type="get-rulebooks")
        return "keys" in [rulebook["id"] for rulebook in reply["rulebooks"]]

    await session.world.wait_until(is_listed)
    await session.send_request(type="configure", rules="keys")


async def check_aim_and_legendary_save(session):
    """The enemy must be legendary, with +3 on Constitution saves. A hit for 9 gives DC 12."""
    await select_rules(session)
    for save_face, expected in [(9, []), (8, ["keys.stunned"])]:
        await session.gm.queue_dice(save_face)
        await session.roll_called_attack("head", [6])
        assert get_last_roll(session.world)["formula"].split()[0] == "1d20"
        await session.player.roll_damage([5])
        await session.wait_until_idle()
        assert session.get_wound_keys() == expected


async def check_bonus(session):
    player, hero = session.player, session.hero
    await select_rules(session)
    await session.play_shot_at_hero("heart", faces=[18])
    assert session.get_wound_keys(hero) == ["keys.shaken"]

    await session.roll_called_attack("heart", [10])
    assert get_last_roll(session.world)["total"] == 10 + 7 - 2
    await player.roll_damage([5])
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (59 - (5 + 4 - 2), ["keys.gash"])

    await player.queue_dice(10)
    await player.call_method(hero.actor, "rollSavingThrow", {"ability": "con"}, {"configure": False})
    assert get_last_roll(session.world)["total"] == 10 + 5 - 2

    checkbox = player.roll_dialog.get_by_label("Shaken: by sight (disadvantage, -1)")
    for is_checked, faces, expected in [(True, [17, 6], 6 + 2 - 1), (False, [17], 17 + 2)]:
        await player.call_method(hero.actor, "rollSkill", {"skill": "prc"}, wait=False)
        await expect(checkbox).to_be_checked()
        await checkbox.set_checked(is_checked)
        await player.submit_roll("normal", faces)
        assert get_last_roll(session.world)["total"] == expected


async def check_lowered_maximum(session):
    player, hero = session.player, session.hero

    async def read_totals():
        await session.wait_until_idle()
        script = (
            "(uuid) => ['value', 'effectiveMax'].map((key) => fromUuidSync(uuid).system.attributes.hp[key])"
        )
        return *await player.run_script(script, hero.actor), session.get_wound_keys(hero)

    await select_rules(session)
    await session.play_shot_at_hero("vitals", faces=[18])
    assert await read_totals() == (28, 28, ["keys.drained"])
    for method, expected in [
        ("longRest", (28, 28, ["keys.drained"])),
        ("shortRest", (28, 28, ["keys.drained"])),
        ("longRest", (40, 40, [])),
    ]:
        await player.call_method(hero.actor, method, {"dialog": False, "chat": False})
        assert await read_totals() == expected

    await session.play_shot_at_hero("vitals", faces=[18])
    await session.gm.call_method(hero.actor, "update", {"system.attributes.hp.tempmax": 0})
    assert await read_totals() == (28, 40, ["keys.drained"])
    for expected_keys in (["keys.drained"], []):
        await player.call_method(hero.actor, "longRest", {"dialog": False, "chat": False})
        assert await read_totals() == (40, 40, expected_keys)


async def test_flat_aim_and_a_legendary_save_against_half_the_damage(session):
    await session.start(enemy=actors.build_ogre(resources=LEGENDARY_RESOURCES))
    await check_aim_and_legendary_save(session)


async def test_bonus_changes_attack_damage_save_and_check(session):
    await session.start()
    await check_bonus(session)


async def test_lowered_maximum_lasts_until_the_second_long_rest(session):
    await session.start()
    await check_lowered_maximum(session)

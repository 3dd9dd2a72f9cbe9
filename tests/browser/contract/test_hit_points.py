"""`calculateDamage`, `applyDamage`, the damage tray, and what dnd5e does when HP changes."""

from tests.browser.contract import actors
from tests.browser.contract.steps import call_adapter
from tests.browser.foundry.session import MODULE_ID, get_notification_text


def build_harm(amount, kind, *properties):
    return {"amount": amount, "type": kind, "properties": list(properties)}


def get_hp_writes(session):
    entries = [entry for write in session.world.server.writes for entry in write["entries"]]
    return [
        entry
        for entry in entries
        if "hp" in entry.get("system", {}).get("attributes", {}) and "name" not in entry
    ]


async def apply_tray(session):
    """dnd5e lists a tray's targets only while it is open."""
    await session.wait_until_idle()
    await session.gm.chat.locator("damage-application").last.evaluate("(tray) => { tray.open = true; }")
    await session.gm.apply_tray()


async def test_defences_come_after_the_multiplier(session):
    traits = {
        "dr": {"value": ["slashing"], "bypasses": ["mgc"]},
        "di": {"value": ["poison"]},
        "dv": {"value": ["fire"]},
    }
    ogre = session.world.place_token(actors.build_ogre(traits=traits))
    gm = await session.world.open_tab("GM")
    for damage_parts, multiplier, expected in [
        ([build_harm(11, "slashing")], 1, 5),
        ([build_harm(11, "slashing")], 2, 11),
        ([build_harm(11, "slashing", "mgc")], 2, 22),
        ([build_harm(11, "slashing"), build_harm(3, "fire"), build_harm(9, "poison")], 1, 11),
        ([build_harm(11, "")], 1, 11),
    ]:
        call = "adapter.computeDamageTaken(fromUuidSync(arg[0]), arg[1], arg[2])"
        assert (
            await call_adapter(gm, "hit-points", call, [ogre.actor, damage_parts, multiplier]) == expected
        ), damage_parts


async def test_resisted_damage_takes_temporary_hp_first_in_one_write_with_its_id(session):
    enemy = actors.build_ogre(
        traits={"dr": {"value": ["slashing"]}}, attributes={"hp": {"value": 30, "temp": 2}}
    )
    await session.start(actors.build_hero(), enemy)
    await session.play_called_shot("left-leg", [7])
    ogre = await session.player.get_actor_state(session.enemy)
    assert (ogre.hp, ogre.temp) == (27, 0)
    assert "bloodied" in ogre.statuses
    (write,) = get_hp_writes(session)
    (operation,) = write["flags"][MODULE_ID]["ledger"]["entries"]
    assert operation["id"]
    assert (operation["receipt"]["hp"], operation["receipt"]["temp"]) == (-3, -2)


async def test_tray_skips_called_shot_damage_but_applies_ordinary_damage(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.play_called_shot("left-leg")
    await apply_tray(session)
    assert await session.get_hp() == 50
    assert "already" in await get_notification_text(session.gm)

    await session.play_called_shot("", faces=[15])
    assert await session.get_hp() == 50
    await apply_tray(session)
    assert await session.get_hp() == 41


async def test_tray_damage_in_an_outage_is_adopted(session):
    await session.start(actors.build_hero(), actors.build_ogre(attributes={"hp": {"temp": 4}}))
    await session.roll_called_attack("left-leg")
    await session.wait_until_idle()
    await session.start_outage()
    await session.player.roll_damage([5])
    await apply_tray(session)
    (write,) = get_hp_writes(session)
    (entry,) = write["flags"][MODULE_ID]["tray"].values()
    assert (entry["amount"], entry["hp"], entry["temp"]) == (9, -5, -4)

    await session.end_outage()
    assert (await session.get_hp(), session.get_wound_keys()) == (54, ["leg-hurt"])


async def test_healing_spell_is_recorded_in_full_and_cures(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.gm.queue_dice(1)
    await session.play_called_shot("left-arm")
    assert session.get_wound_keys() == ["arm-hurt"]

    heal = """async () => {
      const [activity] = game.user.character.items.getName("Cure Wounds").system.activities;
      await activity.rollDamage({}, { configure: false });
    }"""
    await session.player.queue_dice(8, 8)
    await session.player.run_script(heal)
    await apply_tray(session)
    await session.wait_until_idle()
    (entry,) = get_hp_writes(session)[-1]["flags"][MODULE_ID]["care"].values()
    assert entry["remedy"] == {"amount": 18, "source": "magic", "level": 1, "part": None}
    assert (await session.get_hp(), session.get_wound_keys()) == (59, [])

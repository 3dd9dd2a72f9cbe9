"""The effects of wounds on rolls and derived values."""

from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, get_last_roll
from tests.fakes.foundry import actors
from tests.fakes.foundry.versions import all_versions


@all_versions
async def test_speed_is_halved_on_top_of_other_effects(session):
    await session.start()
    await session.play_called_shot("left-leg")
    haste = {
        "name": "Haste",
        "changes": [{"key": "system.attributes.movement.walk", "mode": 1, "value": "2"}],
    }
    uuid = session.world.create_document("ActiveEffect", haste, session.enemy.actor)
    await session.wait_until_idle()
    assert (await session.player.get_actor_state(session.enemy)).speed == 40
    await session.gm.call_method(uuid, "delete")
    await session.wait_until_idle()
    assert (await session.player.get_actor_state(session.enemy)).speed == 20


async def test_checkbox_controls_situational_disadvantage(session):
    await session.start()
    await session.play_shot_at_hero("left-leg")
    player, checkbox = session.player, session.player.roll_dialog.get_by_label("Hurt leg")

    async def roll_and_get_dice(method, config, checked=None):
        await player.call_method(session.hero.actor, method, config, wait=False)
        if checked is not None:
            await expect(checkbox).to_be_checked(checked=not checked)
            await checkbox.set_checked(checked)
        await player.submit_roll()
        return get_last_roll(session.world)["formula"].split()[0]

    assert await roll_and_get_dice("rollSkill", {"skill": "ath"}) == "1d20dis"
    assert await roll_and_get_dice("rollSkill", {"skill": "ath"}, checked=False) == "1d20"
    assert await roll_and_get_dice("rollAbilityCheck", {"ability": "dex"}) == "1d20"
    assert await roll_and_get_dice("rollAbilityCheck", {"ability": "dex"}, checked=True) == "1d20dis"
    assert await roll_and_get_dice("rollSkill", {"skill": "arc"}) == "1d20"


async def test_hurt_hand_penalizes_only_its_weapon_and_voids_a_called_shot(session):
    await session.start()
    player = session.player
    await session.play_shot_at_hero("left-hand")
    if await player.page.locator("#called-shots-asks").count():
        await player.queue_dice(20)
        await player.click("#called-shots-asks .cs-primary")
        await session.wait_until_idle()

    await player.roll_attack("Longsword", session.enemy, [15])
    assert get_last_roll(session.world)["formula"].startswith("1d20 ")
    await player.use_item("Longsword")
    await player.roll_dialog.locator('[name="attackMode"]').select_option("twoHanded")
    await player.roll_dialog.get_by_label("Called shot").select_option("head")
    await expect(player.roll_dialog).to_contain_text("this call is void")
    await player.submit_roll("normal", [15, 16])
    assert get_last_roll(session.world)["formula"].startswith("1d20dis")
    await player.roll_damage([6])
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (53, [])

    await player.use_item("Longbow", "Shift")
    assert get_last_roll(session.world)["formula"].startswith("1d20dis")


@all_versions
async def test_a_stunned_creature_is_easier_to_hit_and_fails_saves(session):
    await session.start()
    await session.play_called_shot("head")
    assert {"stunned", "incapacitated"} <= set((await session.player.get_actor_state(session.enemy)).statuses)
    await session.player.roll_attack("Longsword", session.enemy, [3, 15])
    assert get_last_roll(session.world)["formula"].startswith("1d20adv")

    await session.gm.call_method(session.enemy.actor, "rollSavingThrow", {"ability": "dex"})
    assert "Dexterity save: fails without a roll" in session.world.messages[-1]["content"]


@all_versions
async def test_modifiers_use_system_keys_where_available(session):
    """Call the adapter directly, because no wound of the default rulebook has these modifiers."""
    ogre = session.world.place_token(actors.build_ogre(attributes={"ac": {"calc": "flat"}}))
    gm = await session.world.open_tab("GM")
    rule = {"kind": "modifier", "rolls": ["save", "attack"], "abilities": ["str"]}
    effect = {"id": "a" * 16, "key": "k", "name": "Weak", "description": "", "ac": -2}
    script = f"""async ([uuid, effect]) => {{
      const {{ writeEffects }} = await import("/modules/{MODULE_ID}/src/systems/dnd5e/effects.mjs");
      const {{ readSheet }} = await import("/modules/{MODULE_ID}/src/systems/dnd5e/sheets.mjs");
      const actor = fromUuidSync(uuid);
      await writeEffects(actor, [effect]);
      const {{ abilities, attributes }} = actor.system;
      const hooked = actor.effects.contents[0].flags["{MODULE_ID}"].modifiers[0].rule.rolls;
      return [abilities.str.save.roll.mode, hooked, attributes.ac.value, readSheet(actor).stats.ac];
    }}"""
    effect["modifiers"] = [{"rule": rule, "label": "Weak"}]
    assert await gm.run_script(script, [ogre.actor, effect]) == [-1, ["attack"], 9, 11]

"""The fake reproduces the documented behaviour and edge cases of Foundry and dnd5e."""

import json
from pathlib import Path

import pytest
from playwright.async_api import Error, expect

from tests.fakes.foundry import Role, World, actors
from tests.fakes.foundry.versions import only_on

PROBE_DIRECTORY = Path(__file__).parents[2] / "fakes/foundry/probe"
WOUND = {"_id": "wound00000000001", "name": "Lame", "img": "icons/svg/blood.svg", "statuses": ["bleeding"]}

pytestmark = only_on("13-5.3")


def get_last_roll(world: World) -> dict:
    return json.loads(world.messages[-1]["rolls"][0])


def build_change(key: str, mode: int, value: object) -> dict:
    return {"key": f"system.{key}", "mode": mode, "value": value}


async def test_a_module_loads_from_its_manifest(world: World):
    world.install_module(PROBE_DIRECTORY)
    gm, player = await world.open_tab("GM", language="de"), await world.open_tab("Player")
    stages = [["init", False, False], ["i18nInit", True, False], ["setup", True, True], ["ready", True, True]]
    assert await gm.run_script("probe.stages") == stages

    settings = await gm.open_settings()
    await settings.locator('[name="probe.secret"]').fill("key")
    await settings.locator('[name="probe.shared"]').fill("all")
    await gm.click(settings.get_by_text("Save Changes"))
    assert (await gm.run_script("probe.changes"), await player.run_script("probe.changes")) == (
        ["key", "all"],
        ["all"],
    )
    await gm.reload()
    secret = "game.settings.get('probe', 'secret')"
    assert (await gm.run_script(secret), await player.run_script(secret)) == ("key", "")
    with pytest.raises(Error, match="lacks permission"):
        await player.run_script("game.settings.set('probe', 'shared', 'mine')")

    await gm.click((await gm.open_settings()).get_by_role("button", name="Open menu"))
    await expect(gm.page.locator(".probe")).to_have_text("Hallo GM")
    await expect(gm.page.locator(".probe")).to_have_css("color", "rgb(255, 200, 0)")


async def test_tabs_sockets_and_queries(world: World):
    world.install_module(PROBE_DIRECTORY)
    world.add_user("Assistant", Role.ASSISTANT)
    assistant = await world.open_tab("Assistant")
    await assistant.record_hooks("userConnected")
    assert await assistant.run_script("game.user.isActiveGM")
    first, second = await world.open_tab("GM"), await world.open_tab("GM")
    assert [await tab.run_script("game.user.isActiveGM") for tab in world.tabs] == [False, True, True]

    await first.run_script("void game.socket.emit('module.probe', 'hi').emit('module.other', 'lost')")
    expected_messages = [["hi", world.users["GM"]]]
    assert [await tab.run_script("probe.received") for tab in world.tabs] == [
        expected_messages,
        [],
        expected_messages,
    ]
    assert await assistant.run_script("game.users.activeGM.query('probe.whoami', {})") == "GM"
    with pytest.raises(Error, match="timed out"):
        await assistant.run_script("game.users.activeGM.query('probe.never', {}, { timeout: 20 })")
    await first.run_script("""() => {
      const { DialogV2 } = foundry.applications.api;
      DialogV2.query(game.users.getName("Assistant"), "confirm", { content: "Sure?" })
        .then((answer) => { probe.answer = answer; });
    }""")
    await assistant.click('dialog [data-action="no"]')
    assert await first.run_script("probe.answer") is False

    await first.close()
    assert not await assistant.run_script("game.user.isActiveGM")
    await second.close()
    assert await assistant.run_script("game.user.isActiveGM")
    assert await assistant.get_hook_names() == ["userConnected"] * 2


async def test_updates_hooks_and_permissions(world: World):
    hero, ogre = (
        world.place_token(actors.build_hero(), owner="Player"),
        world.place_token(actors.build_ogre()),
    )
    gm, player = await world.open_tab("GM"), await world.open_tab("Player")
    for tab in world.tabs:
        await tab.record_hooks("preUpdateActor", "updateActor")
    await player.call_method(
        hero.actor, "update", {"flags.world": {"a": 1, "b.c": 2}, "name": "Hero"}, {"why": "x"}
    )
    assert (await player.get_hook_names(), await gm.get_hook_names()) == (
        ["preUpdateActor", "updateActor"],
        ["updateActor"],
    )
    diff, reason = await gm.run_script("fakeFoundry.hookCalls.map(({ args }) => [args[1], args[2].why])[0]")
    assert (diff.keys(), reason) == ({"_id", "flags"}, "x")
    await player.call_method(hero.actor, "update", {"flags.world.-=a": None, "flags.world.b.d": 3})
    assert world.get_source(hero.actor)["flags"] == {"world": {"b": {"c": 2, "d": 3}}}
    assert await player.run_script("game.user.character.update({ name: 'Hero' })") is None
    with pytest.raises(Error, match="lacks permission"):
        await player.call_method(ogre.actor, "applyDamage", 5)
    with pytest.raises(Error, match="lacks permission"):
        await player.run_script("ChatMessage.create({ author: game.users.activeGM.id })")

    await gm.run_script(
        "Hooks.on('x', () => { throw new Error('oops'); }); fakeFoundry.recordHooks(['x']); Hooks.call('x')"
    )
    assert (await gm.get_hook_names())[-1] == "x"
    assert ["oops" in error for error in world.take_errors()] == [True]


async def test_writes_race_and_outlive_their_tab(world: World):
    ogre = world.place_token(actors.build_ogre(hp=80))
    first, second = await world.open_tab("GM"), await world.open_tab("GM")
    barrier = first.block_write("Actor")
    await first.call_method(ogre.actor, "applyDamage", 7, wait=False)
    await barrier.wait_until_reached()
    await second.call_method(ogre.actor, "applyDamage", 5)
    barrier.release()
    await world.flush_tabs()
    assert (await second.get_actor_state(ogre)).hp == 73  # The 5 is lost: both wrote a total.

    barrier = first.block_reply("Actor")
    await first.call_method(ogre.actor, "applyDamage", 3, wait=False)
    await barrier.wait_until_reached()
    assert (await first.get_actor_state(ogre)).hp == 73
    await first.close()
    assert (await second.get_actor_state(ogre)).hp == 70


async def test_unlinked_tokens_and_scenes(world: World):
    one = world.place_token(actors.build_goblin())
    two, hero = world.place_token(one.base_actor), world.place_token(actors.build_hero(), owner="Player")
    cave = world.add_scene("Cave")
    twin, lurker = world.place_token(hero.actor, scene=cave), world.place_token(one.base_actor, hidden=True)
    gm, player = await world.open_tab("GM"), await world.open_tab("Player")
    await gm.view_scene(cave)
    assert await gm.run_script("(uuid) => fromUuidSync(uuid).object", two.uuid) is None
    await expect(player.locate_token(lurker)).to_have_count(0)

    await gm.call_method(two.actor, "applyDamage", 2)
    await gm.call_method(two.actor, "createEmbeddedDocuments", "ActiveEffect", [WOUND], {"keepId": True})
    await gm.call_method(hero.actor, "applyDamage", 4)
    copy = world.duplicate_token(two)
    await gm.call_method(one.base_actor, "update", {"system.attributes.movement.walk": 25})
    states = [await player.get_actor_state(actor) for actor in (one, one.base_actor, two, copy)]
    assert [(state.hp, state.speed, state.effects) for state in states] == [(7, 25, [])] * 2 + [
        (5, 25, ["Lame"])
    ] * 2
    assert two.actor == f"{two.uuid}.{one.base_actor}"
    await expect(gm.locate_token(twin).locator(".hp")).to_have_text("36 / 40")


async def test_effects(world: World):
    ogre = world.place_token(actors.build_ogre(traits={"ci": {"value": ["bleeding"]}}))
    gm = await world.open_tab("GM")

    async def create_effect(data: dict) -> None:
        await gm.call_method(ogre.actor, "createEmbeddedDocuments", "ActiveEffect", [data], {"keepId": True})

    changes = [
        build_change("attributes.movement.walk", 2, -5),
        build_change("attributes.movement.walk", 1, 0.5),
    ]
    changes += [
        build_change("attributes.ac.bonus", 2, -2),
        *[build_change("abilities.con.save.roll.mode", 2, -1)] * 2,
    ]
    await create_effect(WOUND | {"changes": changes})
    state = await gm.get_actor_state(ogre)
    assert (state.speed, state.ac, state.statuses, state.effects) == (15, 9, [], ["Lame"])
    await gm.queue_dice(18, 4)
    await gm.call_method(
        ogre.actor, "rollSavingThrow", {"ability": "con", "target": 10}, {"configure": False}
    )
    assert get_last_roll(world)["total"] == 7

    with pytest.raises(Error, match="already exists"):
        await create_effect(WOUND)
    with pytest.raises(Error, match="does not exist"):
        await gm.call_method(ogre.actor, "deleteEmbeddedDocuments", "ActiveEffect", ["missing000000000"])
    await create_effect(WOUND | {"_id": "short"})
    assert "16-character" in world.take_errors()[0]
    await gm.call_method(f"{ogre.actor}.ActiveEffect.{WOUND['_id']}", "update", {"disabled": True})
    assert (await gm.get_actor_state(ogre)).speed == 40

    stale = """async (uuid) => {
      const actor = await fromUuidSync(uuid).update({ "system.attributes.exhaustion": 2 });
      return actor.system.attributes.exhaustion;
    }"""
    assert await gm.run_script(stale, ogre.actor) == 0
    for _ in range(2):
        await gm.call_method(ogre.actor, "toggleStatusEffect", "unconscious")
    state = await gm.get_actor_state(ogre)
    assert (state.exhaustion, state.speed, state.statuses) == (2, 30, ["exhaustion", "prone"])


async def test_an_attack_from_card_to_tray(world: World):
    world.install_module(PROBE_DIRECTORY)
    world.place_token(actors.build_hero(), owner="Player")
    ogre = world.place_token(actors.build_ogre(traits={"dr": {"value": ["slashing"]}}))
    gm, player = await world.open_tab("GM"), await world.open_tab("Player")
    build = ["dnd5e.buildAttackRollConfig", "dnd5e.postBuildAttackRollConfig"]
    opening = ["dnd5e.preUseActivity", "createChatMessage", "dnd5e.postUseActivity", "dnd5e.preRollAttack"]
    closing = [
        "dnd5e.postAttackRollConfiguration",
        "createChatMessage",
        "dnd5e.rollAttack",
        "dnd5e.postRollAttack",
    ]
    for tab in world.tabs:
        await tab.record_hooks(*{*opening, *build, *closing})
    await player.roll_attack("Longsword", ogre, [20, 20], select_values={"aim": "leg"}, button="disadvantage")
    assert await player.get_hook_names() == [*opening, *build, *build, *closing]
    assert await gm.get_hook_names() == ["createChatMessage"] * 2
    read = """() => {
      const [roll] = game.messages.contents.at(-1).rolls;
      const kept = roll.d20.results.map(({ active }) => active);
      return [roll.formula, roll.total, roll.isCritical, roll.options.aim, kept];
    }"""
    assert await gm.run_script(read) == ["2d20dis + 4 + 3 - 2", 25, True, "leg", [True, False]]
    assert [await tab.chat.locator(".target.hit").count() for tab in (gm, player)] == [1, 0]

    await player.roll_damage([3, 4])
    card, attack, damage = world.messages
    assert [message["flags"]["dnd5e"]["originatingMessage"] for message in (attack, damage)] == [
        card["_id"]
    ] * 2
    assert [(target["uuid"], target["ac"]) for target in attack["flags"]["dnd5e"]["targets"]] == [
        (ogre.actor, 11)
    ]
    assert (get_last_roll(world)["formula"], get_last_roll(world)["total"]) == ("2d8 + 4", 11)
    assert (await gm.get_actor_state(ogre)).hp == 59
    await gm.record_hooks("dnd5e.preApplyDamage")
    await gm.apply_tray()
    await gm.apply_tray()
    await expect(player.locate_token(ogre).locator(".hp")).to_have_text("49 / 59")
    options = (
        "fakeFoundry.hookCalls.slice(-1)"
        ".map(({ args }) => [args[3].origin.id, args[3].originatingMessage.id])[0]"
    )
    assert await gm.run_script(options) == [damage["_id"]] * 2


@pytest.mark.parametrize(
    ("hook", "with_dialog", "without"),
    [
        ("'dnd5e.preRollAttack', (config) => { config.disadvantage = true; }", 0, -1),
        ("'dnd5e.postBuildAttackRollConfig', (_, roll) => { roll.options.disadvantage = true; }", 0, 0),
        (
            "'dnd5e.postAttackRollConfiguration', ([r]) => {"
            "r.options.advantageMode = -1; r.configureModifiers(); }",
            -1,
            -1,
        ),
    ],
    ids=["preRoll", "postBuild", "postConfiguration"],
)
async def test_disadvantage_takes_effect_depending_on_the_hook(
    world: World, hook: str, with_dialog: int, without: int
):
    world.place_token(actors.build_hero(), owner="Player")
    ogre = world.place_token(actors.build_ogre())
    player = await world.open_tab("Player")
    await player.run_script(f"Hooks.on({hook})")
    await player.roll_attack("Longsword", ogre, [], button="normal")
    assert get_last_roll(world)["options"]["advantageMode"] == with_dialog
    await player.use_item("Fire Bolt", "Shift")
    assert (len(world.messages), get_last_roll(world)["options"]["advantageMode"]) == (4, without)


async def test_submitting_does_not_rebuild_and_closing_gives_no_rolls(world: World):
    world.install_module(PROBE_DIRECTORY)
    world.place_token(actors.build_hero(), owner="Player")
    player = await world.open_tab("Player")
    await player.use_item("Longsword")
    await player.run_script("document.querySelector('[name=aim]').value = 'leg'")
    await player.submit_roll()
    assert "aim" not in get_last_roll(world)["options"]
    await player.record_hooks("dnd5e.postAttackRollConfiguration", "dnd5e.rollAttack")
    await player.click(player.chat.get_by_role("button", name="Attack", exact=True))
    await player.click(player.roll_dialog.locator('[data-action="close"]'))
    assert await player.run_script("fakeFoundry.hookCalls.map(({ args }) => args[0])") == [[]]


async def test_damage_healing_and_rests(world: World):
    traits = {"dr": {"value": ["slashing"], "bypasses": ["mgc"]}, "di": {"value": ["fire"]}}
    hero = world.place_token(actors.build_hero(traits=traits, attributes={"hp": {"temp": 5}}), owner="Player")
    gm, player = await world.open_tab("GM"), await world.open_tab("Player")
    amounts = """[[{ type: "slashing" }], [{ type: "slashing" }, { multiplier: 2 }], [{ type: "fire" }],
      [{ type: "slashing", properties: new Set(["mgc"]) }]].map(([part, options]) =>
        game.user.character.calculateDamage([{ value: 11, ...part }], options).amount)"""
    assert await player.run_script(amounts) == [5, 11, 0, 11]
    for tab in world.tabs:
        await tab.record_hooks("dnd5e.damageActor", "dnd5e.healActor", "dnd5e.restCompleted")
    await gm.call_method(hero.actor, "applyDamage", 30)
    assert await player.run_script("fakeFoundry.hookCalls[0].args[1]") == {
        "hp": -25,
        "temp": -5,
        "total": -30,
    }
    assert (await player.get_actor_state(hero)).effects == ["Bloodied"]

    await player.target_tokens(hero)
    await player.use_item("Potion of Healing")
    await player.submit_roll(faces=[2, 3])
    source = """game.messages.contents.slice(-1)
      .map((m) => [m.getAssociatedItem().name, fromUuidSync(m.flags.dnd5e.item.uuid)])"""
    assert await gm.run_script(source) == [["Potion of Healing", None]]
    await gm.apply_tray()
    assert (await player.get_actor_state(hero)).hp == 22
    await player.call_method(hero.actor, "longRest", {"dialog": False})
    assert (await gm.get_actor_state(hero)).hp == 40
    assert await gm.get_hook_names() == ["dnd5e.damageActor", "dnd5e.healActor"]
    assert await player.get_hook_names() == ["dnd5e.damageActor", "dnd5e.healActor", "dnd5e.restCompleted"]

    await gm.call_method(hero.actor, "toggleStatusEffect", "poisoned")
    await player.call_method(hero.actor, "rollSkill", {"skill": "med"}, wait=False)
    await player.submit_roll(faces=[15, 6])
    assert get_last_roll(world)["total"] == 8


async def test_chat_is_hidden_only_in_the_ui_and_is_sanitised(world: World):
    gm, player = await world.open_tab("GM"), await world.open_tab("Player")
    content = '<p data-a="1" onclick="x()">Hi<svg><path/></svg><script>x()</script></p>'
    whisper = {"content": content, "whisper": [world.users["GM"]], "flags": {"world": {"secret": 1}}}
    await gm.run_script("async (data) => void (await ChatMessage.create(data))", whisper)
    assert world.messages[0]["content"] == '<p data-a="1">Hi</p>'
    assert await player.run_script("game.messages.contents[0].getFlag('world', 'secret')") == 1
    await player.queue_dice(1, 5, 3, 6, 2, 4)
    roll = "new Roll('2d6r1kh + 1d6x[fire] + (1d4 + @n) * 2', { n: -1 })"
    await player.run_script(f"async () => void (await {roll}.toMessage({{}}, {{ rollMode: 'blindroll' }}))")
    await expect(gm.chat.locator(".dice-total")).to_have_text("19")
    await expect(player.chat).to_have_count(1)
    await expect(player.chat.locator(".dice-total")).to_have_text("?")


async def test_combat_steps_advance_and_rewind_world_time(world: World):
    tokens = (
        world.place_token(actors.build_hero(), owner="Player"),
        world.place_token(actors.build_ogre()),
        world.place_token(actors.build_goblin()),
    )
    combat = world.add_combat(*tokens)
    gm, player = await world.open_tab("GM"), await world.open_tab("Player")
    for tab in world.tabs:
        await tab.record_hooks(
            "combatStart", "combatTurn", "combatRound", "combatTurnChange", "updateWorldTime"
        )
    await gm.step_combat("startCombat")
    await player.step_combat("nextTurn")
    await gm.step_combat("nextRound")
    turn, time = "combatTurnChange", "updateWorldTime"
    assert await gm.get_hook_names() == ["combatStart", turn, turn, "combatRound", time, turn]
    assert await player.get_hook_names() == [turn, "combatTurn", turn, time, turn]
    now = "[game.time.worldTime, game.combat.round, game.combat.combatant.name]"
    assert await player.run_script(now) == [6, 2, "Hero"]
    await gm.step_combat("previousTurn")
    first = world.get_source(combat)["combatants"][0]["_id"]
    await gm.call_method(combat, "deleteEmbeddedDocuments", "Combatant", [first])
    assert await player.run_script(now) == [0, 1, "Goblin"]
    await gm.step_combat("endCombat")
    assert await player.run_script("game.combat") is None


async def test_every_srd_monster_derives_its_listed_values(world: World):
    entries = actors.load_srd_entries()
    for entry in entries:
        world.add_actor(actors.convert_srd_entry(entry))
    gm = await world.open_tab("GM")
    derived = await gm.run_script("""game.actors.map(({ system: { attributes, abilities } }) => [
      attributes.ac.value, attributes.hp.value,
      attributes.movement.walk, Object.values(abilities).map((a) => a.save.value)])""")
    for entry, values in zip(entries, derived, strict=True):
        attributes, abilities = entry["system"]["attributes"], entry["system"]["abilities"]
        hp, speed = attributes["hp"], attributes["movement"]["walk"] or 0
        saves = [abilities[key]["save"]["value"] for key in actors.ABILITIES]
        assert values == [attributes["ac"]["value"], min(hp["value"], hp["max"]), speed, saves], entry["name"]

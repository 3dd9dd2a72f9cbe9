"""The names and stored shapes of release 0.1, which macros, other modules and existing worlds depend on."""

import json
from unittest.mock import ANY

from tests.browser.foundry.session import MODULE_ID, click_button, locate_last_card
from tests.fakes.foundry.versions import any_version

pytestmark = any_version

API_EXPRESSION = f"game.modules.get('{MODULE_ID}').api"
LIST_REGISTERED_SCRIPT = f"""() => [game.settings.settings, game.keybindings.actions].map((registry) =>
  Object.fromEntries([...registry]
    .filter(([id]) => id.startsWith("{MODULE_ID}."))
    .map(([id, config]) => [id.split(".")[1], config.scope ?? config.editable[0]?.key ?? null])))"""
RECORD_HOOKS_SCRIPT = """() => {
  globalThis.hookCalls = [];
  for (const name of ["armed", "wounded", "cured"])
    Hooks.on(`calledShots.${name}`, (actor, data) => void hookCalls.push([name, actor.uuid, data]));
  Hooks.on("calledShots.result", (incident) => void hookCalls.push(["result", incident.id, null]));
}"""


def get_message_flags(session, kind: str) -> dict:
    return session.get_flagged_messages(kind)[-1]["flags"][MODULE_ID]


def get_actor_flags(session) -> dict:
    return session.world.get_source(session.enemy.actor)["flags"][MODULE_ID]


async def test_settings_keybindings_and_pairing(session):
    gm = await session.world.open_tab("GM")
    await session.submit_pairing_code(gm, session.server.create_pairing_code())
    await session.world.wait_until(session.get_menu)

    settings, keybindings = await gm.run_script(LIST_REGISTERED_SCRIPT)
    assert settings == {"pairings": "client", "world": "world", "menu": "world", "paths": "world"}
    assert {name: key for name, key in keybindings.items() if key} == {"aim": "KeyK", "wounds": "KeyJ"}

    world_key = await gm.run_script(f"game.settings.get('{MODULE_ID}', 'world')")
    pairings = json.loads(await gm.run_script(f"localStorage.getItem('{MODULE_ID}.pairings')"))
    assert pairings == {f"test-world.{world_key}": {"address": session.server.url, "token": ANY}}
    assert (await gm.run_script(f"game.settings.get('{MODULE_ID}', 'menu')")).startswith("1:{")


async def test_macro_api_and_hooks(session):
    await session.start()
    gm, hero, enemy = session.gm, session.hero, session.enemy
    function_names = await gm.run_script(f"Object.keys({API_EXPRESSION})")
    assert sorted(function_names) == sorted(
        ["aims", "arm", "armed", "wounds", "treat", "openAim", "openWounds", "request"]
    )

    await gm.run_script(RECORD_HOOKS_SCRIPT)
    await gm.select_token(hero)
    aims = await gm.run_script(f"{API_EXPRESSION}.aims()")
    assert aims[0].keys() >= {"part", "kind", "name", "text", "cost"}
    await gm.run_script(f"{API_EXPRESSION}.arm('head')")
    await session.play_called_shot("left-leg")
    [wound] = await gm.run_script(f"(uuid) => {API_EXPRESSION}.wounds(fromUuidSync(uuid))", enemy.uuid)
    assert wound.keys() == {"id", "key", "name", "text", "part", "treatable"}
    await click_button(session, locate_last_card(gm), "Undo")

    hook_calls = await gm.run_script("hookCalls")
    wound_data = {"id": wound["id"], "key": "hit-locations.leg-hurt", "name": ANY}
    assert [call for call in hook_calls if call[0] != "result"] == [
        ["armed", hero.actor, {"part": "head", "words": ""}],
        ["wounded", enemy.actor, wound_data],
        ["cured", enemy.actor, wound_data],
    ]
    assert hook_calls.count(["result", get_message_flags(session, "card")["incident"], None]) == 2


async def test_flags_on_messages_effects_and_actors(session):
    await session.start()
    await session.gm.queue_dice(1)
    await session.play_called_shot("left-arm")

    assert get_message_flags(session, "attack") == {
        "kind": "attack",
        "target": session.enemy.uuid,
        "part": "left-arm",
        "words": "",
        "others": [],
        "advantage": False,
        "disadvantage": False,
        "sent": True,
    }
    assert get_message_flags(session, "damage").items() >= {"kind": "damage", "sent": True}.items()
    assert get_message_flags(session, "answer") == {"kind": "answer", "prompt": ANY}
    assert isinstance(get_message_flags(session, "card")["incident"], str)

    effects = session.world.get_source(session.enemy.actor)["effects"]
    effect_flags = [effect["flags"][MODULE_ID] for effect in effects]
    assert "hit-locations.arm-hurt" in [flags["key"] for flags in effect_flags]
    for flags in effect_flags:
        assert flags.keys() == {"key", "name", "modifiers", "failsSaves", "reminders", "digest"}

    ledger = get_actor_flags(session)["ledger"]
    assert ledger == {"actor": session.enemy.actor, "entries": ANY}
    assert ledger["entries"][0] == {"id": ANY, "message": session.get_flagged_messages("damage")[0]["_id"]}


async def test_actor_flags_during_an_outage(session):
    await session.start()
    actor = session.enemy.actor
    await session.play_called_shot("left-leg")
    await session.start_outage()
    await session.play_called_shot("right-leg")
    await session.gm.apply_tray()
    await session.gm.call_method(actor, "update", {"system.attributes.hp.value": 45})

    flags = get_actor_flags(session)
    assert flags.keys() == {"ledger", "tray", "care", "lastReport"}
    message_id = session.get_flagged_messages("damage")[-1]["_id"]
    assert flags["tray"] == {message_id: {"actor": actor, "amount": 9, "hp": -9, "temp": 0}}
    assert list(flags["care"].values()) == [
        {"actor": actor, "remedy": {"amount": 4, "source": "other"}, "hp": 41, "secret": False}
    ]

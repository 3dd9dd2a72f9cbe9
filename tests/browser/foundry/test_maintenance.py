"""Unknown Foundry versions, the self-test, and uninstalling."""

import json

from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, get_notification_text
from tests.fakes.foundry import Role
from tests.fakes.foundry.versions import all_versions, any_version, build_versions, only_on

# It runs before any module's `setup`, as a change in dnd5e itself would.
DISABLE_TRAY_HOOK_SCRIPT = """Object.defineProperty(globalThis, "Hooks", { configurable: true, set(Hooks) {
  Object.defineProperty(globalThis, "Hooks", { value: Hooks });
  const call = Hooks.call.bind(Hooks);
  Hooks.call = (name, ...args) => name === "dnd5e.preApplyDamage" || call(name, ...args);
} })"""
VIEW_SCRIPT = "() => [canvas.scene.id, canvas.tokens.controlled.map(({ id }) => id), game.user.targets.ids]"
RECORD_MESSAGES_SCRIPT = """() => {
  globalThis.contentVisibility = [];
  Hooks.on("createChatMessage", (message) => contentVisibility.push(message.isContentVisible));
}"""
STEP_COUNT = 19
BROKEN_STEPS = [
    ("preCreateActiveEffect", "() => false", "A failed save leaves a wound"),
    (
        "renderRollConfigurationDialog",
        "(_, dialog) => dialog.querySelector('[name=calledShot]').remove()",
        'Aim at an arm in the attack dialog: expected {"picker":"left-arm"}, found {"picker":null}',
    ),
]


async def click_in_settings_window(tab, menu_name: str, window: str, button: str):
    settings = await tab.open_settings()
    await settings.get_by_role("button", name=menu_name).click()
    dialog = tab.page.locator(window)
    await dialog.get_by_role("button", name=button).click()
    return dialog


async def run_self_test(tab) -> str:
    window = await click_in_settings_window(
        tab, "Test the module", "#called-shots-self-test", "Run the self-test"
    )
    await window.get_by_label("Report", exact=True).wait_for()
    return await window.get_by_label("Report", exact=True).input_value()


def dump_documents(world) -> str:
    """Return all documents as JSON, except the aim menu, whose update is debounced."""
    documents = world.server.store.documents
    settings = [entry for entry in documents["Setting"] if entry["key"] != f"{MODULE_ID}.menu"]
    return json.dumps(documents | {"Setting": settings})


async def get_log_length(session) -> int:
    return await session.gm.run_script(
        f"() => game.modules.get('{MODULE_ID}').bridge.table.resumeCursor.after"
    )


def get_step_results(report: str) -> list[str]:
    return [line.split()[0] for line in report.split("\n\n")[1].splitlines()]


async def rerun_self_test(session) -> str:
    window = session.gm.page.locator("#called-shots-self-test")
    await window.get_by_role("button", name="Run the self-test").click()
    await expect(window.get_by_role("button", name="Run the self-test")).to_be_enabled(timeout=60_000)
    await session.wait_until_idle()
    return await window.get_by_label("Report", exact=True).input_value()


async def capture_state(session):
    """Return all that the self-test must leave unchanged: the world, the table, and the GM's view."""
    await session.wait_until_idle()
    creatures = (await session.send_request(type="get-creatures"))["creatures"]
    view = await session.gm.run_script(VIEW_SCRIPT)
    return dump_documents(session.world), await get_log_length(session), creatures, view


async def check_self_test(session):
    """Run the self-test on a started `session`, and assert that it passes and leaves no trace."""
    gm = session.gm
    await session.play_called_shot("left-leg")
    # The test's own aim must not depend on the campaign's settings.
    await session.send_request(type="configure", who_may_aim="players", review="all")
    await gm.select_token(session.hero)
    before = await capture_state(session)
    await session.player.run_script(RECORD_MESSAGES_SCRIPT)
    report = await run_self_test(gm)
    assert get_step_results(report) == ["ok"] * STEP_COUNT, report
    assert await capture_state(session) == before
    assert set(await session.player.run_script("contentVisibility")) == {False}
    [pairing] = (await gm.run_script(f"() => game.settings.get('{MODULE_ID}', 'pairings')")).values()
    assert pairing["token"] not in report
    assert "127.0.0.1" not in report
    assert f"Modules: {MODULE_ID} " in report
    return report


async def check_broken_steps(session):
    """Break one step after another, as other modules might. The self-test's window must be open."""
    before = await capture_state(session)
    for hook, listener, failure in BROKEN_STEPS:
        hook_id = await session.gm.run_script(f"() => Hooks.on('{hook}', {listener})")
        assert f"FAILED   {failure}" in (report := await rerun_self_test(session)), report
        assert get_step_results(report)[-2:] == ["skipped", "ok"], report
        await expect(session.gm.page.locator("#called-shots-self-test")).to_contain_text("Something failed")
        await session.gm.run_script(f"(id) => Hooks.off('{hook}', id)", hook_id)
        assert await capture_state(session) == before


@all_versions
async def test_self_test_passes_without_side_effects(session):
    await session.start()
    await check_self_test(session)


async def test_self_test_leaves_a_running_combat_alone_and_reports_broken_steps(session):
    await session.start()
    gm = session.gm
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await gm.target_tokens(session.enemy)
    before = await capture_state(session)
    await gm.queue_dice(10, 1, 1, 20, 20)  # a save, then two attacks that must be rolled again
    report = await run_self_test(gm)
    assert get_step_results(report)[-8:] == ["ok"] * 6 + ["skipped", "ok"], report
    assert "a combat is running" in report
    assert await capture_state(session) == before

    await gm.run_script("() => void (navigator.clipboard.writeText = async (text) => (window.copied = text))")
    await gm.page.get_by_role("button", name="Copy report").click()
    assert await gm.run_script("copied") == report
    await check_broken_steps(session)


@any_version
async def test_self_test_supports_other_systems_and_reports_a_missing_server(session):
    session.world.use_system("intotheodd")
    session.world.place_token({"name": "Odd", "type": "character", "system": {"hp": {"value": 7, "max": 7}}})
    report = await run_self_test(await session.world.open_tab("GM"))
    assert get_step_results(report) == ["ok", "ok", "FAILED", "ok", "ok", "ok", "ok", "ok"], report
    assert "enter a pairing code" in report


@only_on("14-6")
async def test_unknown_version_is_disabled_only_if_a_capability_is_missing(session):
    world = session.world
    world.server.versions = build_versions(15, 400, "7.0.0")
    await session.start()
    assert "15.400" not in await get_notification_text(session.gm)
    await session.play_called_shot("left-leg")
    assert await session.get_hp() == 50

    for tab in (session.gm, session.player):
        await tab.page.add_init_script(DISABLE_TRAY_HOOK_SCRIPT)
        await tab.reload()
    await session.wait_for_status(session.gm, "unsupported")
    assert "lacks what it relies on: dnd5e.preApplyDamage." in await get_notification_text(session.gm)
    writes = len(world.server.writes)
    await session.player.roll_attack("Longsword", session.enemy, [15])
    await session.player.roll_damage([5])
    await session.gm.apply_tray()
    assert 'found ["dnd5e.preApplyDamage"]' in await run_self_test(session.gm)
    assert await session.get_hp() == 41
    assert MODULE_ID not in json.dumps([write["entries"] for write in world.server.writes[writes:]])
    for tab in (session.gm, session.player):
        await tab.close()  # The init script would otherwise stay on a pooled page.


async def test_uninstall_removes_all_module_data_and_world_still_works(session):
    world = session.world
    world.add_user("Assistant", Role.ASSISTANT)
    elsewhere = world.add_scene("Elsewhere")
    await session.start()
    assistant = await world.open_tab("Assistant")
    await session.pair_tab(assistant)
    await session.play_called_shot("left-leg")
    await session.play_shot_at_hero("left-leg")
    await session.gm.call_method(session.hero.actor, "toggleStatusEffect", "poisoned")
    assert session.get_wound_keys() == session.get_wound_keys(session.hero) == ["leg-hurt"]

    # The uninstalling tab is not the writer, and views another scene.
    await assistant.view_scene(elsewhere)
    window = await click_in_settings_window(
        assistant, "Remove from this world", "#called-shots-leave", "Remove everything"
    )
    await expect(window).to_contain_text("Effects removed: 4")
    for tab in (session.gm, assistant):
        await session.wait_for_status(tab, "unpaired")
    await session.wait_until_idle()
    assert MODULE_ID not in json.dumps(world.server.store.documents)

    world.server.modules.clear()
    for tab in (session.gm, session.player):
        await tab.reload()
    await session.player.roll_attack("Longsword", session.enemy, [15])
    await session.player.roll_damage([5])
    await session.gm.apply_tray()
    hero, enemy = [await session.gm.get_actor_state(token) for token in (session.hero, session.enemy)]
    assert (hero.hp, hero.speed, hero.effects, enemy.hp, enemy.speed) == (32, 30, ["Poisoned"], 41, 40)

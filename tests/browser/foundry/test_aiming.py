"""The body diagram, armed parts, the macro API, and wounds across transformations."""

from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, click_button, get_notification_text, locate_first_card
from tests.fakes.foundry import actors

API_EXPRESSION = f"game.modules.get('{MODULE_ID}').api"

# The fake has no token HUD, so this fires its hook with the column that the module extends.
OPEN_HUD_SCRIPT = """() => {
  const hud = Object.assign(document.createElement("form"), { innerHTML: '<div class="col right"></div>' });
  Hooks.callAll("renderTokenHUD", { object: canvas.tokens.controlled[0] }, hud);
  hud.querySelector(".cs-hud-aim").click();
}"""

# The writes of dnd5e's `transformInto` and `revertOriginalForm`, in their order, keeping no effects.
TRANSFORM_LINKED_SCRIPT = """async (uuid) => {
  const token = fromUuidSync(uuid), first = token.actor, data = first.toObject();
  data.flags.dnd5e = { originalActor: first.id, isPolymorphed: true, previousActorIds: [first.id] };
  const form = await Actor.create({ ...data, name: "Bear", effects: [] });
  await token.update({ actorId: form.id });
  globalThis.leaveForm = async () => void (await token.update({ actorId: first.id }));
  globalThis.revert = async () => void (await leaveForm(), await form.delete());
  // A player may not delete an actor.
  globalThis.keepForm = async () => void (await form.update({ "flags.dnd5e.isPolymorphed": false }));
  return form.uuid;
}"""
TRANSFORM_UNLINKED_SCRIPT = """async (uuid) => {
  const token = fromUuidSync(uuid), delta = token.toObject().delta;
  await token.update({ name: "Ogre (Sheep)", "flags.dnd5e.previousActorData": delta });
  await token.actor.deleteEmbeddedDocuments("ActiveEffect", token.actor.effects.map(({ id }) => id));
  await token.actor.update({ "flags.dnd5e.isPolymorphed": true });
  globalThis.revert = async () => {
    const data = { ...token.toObject(), delta, flags: {} };
    const next = await TokenDocument.create(data, { parent: token.parent });
    await token.delete({ replacements: { [token.id]: next.uuid } });
    return next.actor.uuid;
  };
}"""


async def test_diagram_selects_a_part_and_armed_part_applies_to_one_attack(session):
    await session.start()
    gm, player = session.gm, session.player
    await player.record_hooks("calledShots.armed", "calledShots.wounded")
    await gm.record_hooks("calledShots.result")
    await player.target_tokens(session.enemy)
    await player.page.keyboard.press("k")
    window = player.page.locator("#called-shots-aim")
    await window.locator('[data-part="left-leg"]').press("Enter")
    await click_button(session, window, "Arm")
    await player.queue_dice(15, 16)
    await player.use_item("Longsword", "Shift")
    await player.roll_damage([5])
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (50, ["leg-hurt"])
    assert await player.get_hook_names() == ["calledShots.armed", "calledShots.armed", "calledShots.wounded"]
    assert await gm.get_hook_names() == ["calledShots.result"]

    await session.world.wait_until(lambda: session.get_menu()["bodies"][session.enemy.actor].get("wounds"))
    await player.use_item("Longsword")
    dialog = player.roll_dialog
    await expect(dialog.get_by_label("Called shot")).to_have_value("")
    await expect(dialog.locator('[data-part="left-leg"]')).not_to_have_attribute("data-state", "whole")
    await dialog.locator('[data-part="right-leg"] path').first.click()
    await expect(dialog.get_by_label("Called shot")).to_have_value("right-leg")
    await player.submit_roll(faces=[1, 1])
    assert session.get_flagged_messages("attack")[-1]["flags"][MODULE_ID]["part"] == "right-leg"
    [wound] = await player.run_script(
        f"(uuid) => {API_EXPRESSION}.wounds(fromUuidSync(uuid))", session.enemy.uuid
    )
    assert wound["part"] == "left-leg"

    await player.run_script(f"{API_EXPRESSION}.arm('wing')")
    await player.use_item("Longsword", "Shift")
    assert "was not used" in await get_notification_text(player)

    await gm.select_token(session.enemy)
    await gm.target_tokens(session.hero)
    await gm.run_script(OPEN_HUD_SCRIPT)
    await gm.page.locator("#called-shots-aim select").select_option("head")
    await click_button(session, gm.page.locator("#called-shots-aim"), "Arm")
    assert await gm.run_script(f"{API_EXPRESSION}.armed()") == {"part": "head", "words": ""}


async def test_wounds_persist_across_transformation_and_revert(session):
    await session.start(enemy=actors.build_ogre())
    gm = session.gm
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await session.play_shot_at_hero("left-leg")
    await session.play_called_shot("left-leg")

    bear = await gm.run_script(TRANSFORM_LINKED_SCRIPT, session.hero.uuid)
    await session.wait_until_idle()
    assert (session.get_wound_keys(bear), session.get_wound_keys(session.hero)) == (["leg-hurt"], [])
    await click_button(session, locate_first_card(gm), "Undo")
    assert session.get_wound_keys(bear) == []
    await click_button(session, locate_first_card(gm), "Redo")
    await gm.run_script("revert()")
    await session.wait_until_idle()
    assert session.get_wound_keys(session.hero) == ["leg-hurt"]

    await gm.run_script(TRANSFORM_UNLINKED_SCRIPT, session.enemy.uuid)
    await session.wait_until_idle()
    assert session.get_wound_keys() == ["leg-hurt"]
    reverted_actor = await gm.run_script("revert()")
    await session.wait_until_idle()
    assert (session.get_wound_keys(reverted_actor), (await gm.get_actor_state(reverted_actor)).speed) == (
        ["leg-hurt"],
        20,
    )


async def test_transformed_actor_pending_deletion_is_not_updated(session):
    await session.start(enemy=actors.build_ogre())
    gm = session.gm
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await session.play_shot_at_hero("left-leg")
    bear = await gm.run_script(TRANSFORM_LINKED_SCRIPT, session.hero.uuid)
    await session.wait_until_idle()

    await gm.run_script("leaveForm()")
    await session.world.wait_until(lambda: session.get_wound_keys(session.hero))
    await session.world.flush_tabs()
    assert session.get_wound_keys(bear) == ["leg-hurt"]
    await gm.run_script("keepForm()")
    await session.wait_until_idle()
    assert (session.get_wound_keys(bear), session.get_wound_keys(session.hero)) == ([], ["leg-hurt"])

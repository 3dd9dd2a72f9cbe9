"""Preparing a creature from its sheet, and the attack that a broken part disables."""

import json

from playwright.async_api import expect

from tests.browser.foundry.session import click_button, get_notification_text, locate_last_card
from tests.fakes.foundry import actors

FAKE_SHEET_CLASS = "foundry.applications.sheets.ActorSheetV2"
USE_ITEM_SCRIPT = """async ([uuid, name]) => {
  const [activity] = fromUuidSync(uuid).items.getName(name).system.activities.contents;
  return Boolean(await activity.use({ consume: false, subsequentActions: false }, { configure: false }));
}"""
ROLL_ATTACK_SCRIPT = """async ([uuid, name]) => {
  const [activity] = fromUuidSync(uuid).items.getName(name).system.activities.contents;
  return Boolean((await activity.rollAttack({}, { configure: false }))?.length);
}"""


async def click_sheet_control(tab, actor_uuid, sheet_class=FAKE_SHEET_CLASS):
    """Click the module's control on the actor's sheet, and return whether the sheet has one."""
    script = f"""async (uuid) => {{
      const sheet = new {sheet_class}({{ document: fromUuidSync(uuid) }});
      const control = [...sheet._headerControlButtons()].find(({{ label }}) => label === "Prepare creature");
      await control?.onClick();
      return Boolean(control);
    }}"""
    return await tab.run_script(script, actor_uuid)


async def check_tail_attack(session, dragon, sheet_class):
    """Prepare `dragon` while it has no token, sever a token's tail, and restore it by undo and by cure."""
    gm, world = session.gm, session.world
    actor_uuid = world.add_actor(dragon)
    await session.wait_until_idle()
    assert not await click_sheet_control(session.player, actor_uuid, sheet_class)
    assert await click_sheet_control(gm, actor_uuid, sheet_class)
    form = gm.page.locator(".cs-creature")
    await form.get_by_label("New part").fill("SECRET core")
    await form.get_by_label("New part").press("Enter")
    await expect(form.get_by_label("Hidden from players")).to_be_checked()
    await form.get_by_label("Part", exact=True).select_option("tail")
    await form.get_by_label("Own AC").fill("12")
    await form.get_by_label("Own HP").fill("9")
    await form.get_by_label("Inflict a wound").select_option("severed")
    await expect(form.get_by_role("listitem")).to_have_count(1)
    for row_count, name in enumerate(("Tail", "Tail Attack"), 2):  # a weapon and a legendary action
        await form.get_by_label("Disable an item or activity").select_option(label=name)
        await expect(form.get_by_role("listitem")).to_have_count(row_count)
    await form.get_by_role("button", name="Save").click()
    await expect(form).to_be_hidden()

    token = session.enemy = world.place_token(actor_uuid)
    await world.wait_until(lambda: token.actor in session.get_menu()["creatures"])
    await session.play_called_shot("tail", faces=(5,))
    assert session.get_wound_keys() == ["severed"]
    assert not await gm.run_script(USE_ITEM_SCRIPT, [token.actor, "Tail Attack"])
    assert not await gm.run_script(ROLL_ATTACK_SCRIPT, [token.actor, "Tail"])
    message = "Tail Attack cannot be used because of this wound: Severed tail"
    assert message in await get_notification_text(gm)
    assert await gm.run_script(USE_ITEM_SCRIPT, [token.actor, "Bite"])
    assert "SECRET" not in json.dumps(world.server.store.documents)

    card = locate_last_card(gm)
    await click_button(session, card, "Undo")
    assert await gm.run_script(USE_ITEM_SCRIPT, [token.actor, "Tail Attack"])
    await click_button(session, card, "Redo")
    assert not await gm.run_script(USE_ITEM_SCRIPT, [token.actor, "Tail Attack"])
    await session.send_request(type="care", target=token.actor, remedy={"spell": "regenerate"})
    await session.wait_until_idle()
    assert await gm.run_script(USE_ITEM_SCRIPT, [token.actor, "Tail Attack"])


async def test_severed_tail_disables_tail_attack(session):
    await session.start()
    dragon = actors.build_ogre("Black Dragon", details={"type": {"value": "dragon"}})
    dragon["items"] = [actors.build_weapon(name, "2d8", "bludgeoning") for name in ("Tail", "Bite")]
    dragon["items"].append(actors.build_item("Tail Attack", "feat", {"type": "utility"}))
    await check_tail_attack(session, dragon, FAKE_SHEET_CLASS)


async def test_creatures_are_listed_before_any_attack(session):
    world = session.world
    for number in range(60):
        world.place_token(actors.build_goblin(), name=f"Goblin {number}")
    distant = world.place_token(actors.build_goblin("Sniper"), scene=world.add_scene("Tower"))
    await session.start()
    world.place_token(actors.build_goblin("SECRET lurker"), hidden=True)
    world.add_combat(distant)

    async def is_complete():
        reply = await session.send_request(type="get-creatures")
        labels = {creature["view"]["label"] for creature in reply["creatures"]}
        return labels == {"Hero", "Ogre", "Sniper", "SECRET lurker", *(f"Goblin {n}" for n in range(60))}

    await world.wait_until(is_complete)
    await session.wait_until_idle()
    assert "SECRET" not in session.get_module_data()

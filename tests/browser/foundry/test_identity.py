"""Tokens that move to another scene, are duplicated, or are deleted and restored."""

from tests.browser.foundry.session import click_button, locate_first_card

COPY_SCRIPT = """async ([uuid, scene]) => {
  const copy = await TokenDocument.create(fromUuidSync(uuid).toObject(), { parent: fromUuidSync(scene) });
  return [copy.uuid, copy.actor.uuid];
}"""
DELETE_SCRIPT = """async (uuid) => {
  const token = fromUuidSync(uuid), data = token.toObject();
  const options = { parent: token.parent, keepId: true };
  globalThis.undoDeletion = async () => void (await TokenDocument.create(data, options));
  await token.delete();
}"""


async def test_wounds_and_undo_follow_a_moved_token_but_not_a_duplicate(session):
    cave = session.world.add_scene("Cave")
    await session.start()
    gm, ogre = session.gm, session.enemy
    await session.play_called_shot("left-leg")
    _, duplicate = await gm.run_script(COPY_SCRIPT, [ogre.uuid, ogre.scene])
    await session.wait_until_idle()

    await gm.run_script(DELETE_SCRIPT, ogre.uuid)
    await session.wait_until_idle()
    await gm.run_script("undoDeletion()")
    await session.wait_until_idle()
    assert (session.get_wound_keys(), session.get_wound_keys(duplicate)) == (["leg-hurt"], [])

    moved_token, moved = await gm.run_script(COPY_SCRIPT, [ogre.uuid, cave])
    await session.wait_until_idle()
    assert session.get_wound_keys(moved) == []
    await gm.call_method(ogre.uuid, "delete")
    await session.wait_until_idle()
    assert session.get_wound_keys(moved) == ["leg-hurt"]

    await session.start_outage()
    _, returned = await gm.run_script(COPY_SCRIPT, [moved_token, ogre.scene])
    await gm.call_method(moved_token, "delete")
    await gm.reload()
    await session.end_outage()
    assert session.get_wound_keys(returned) == ["leg-hurt"]
    await click_button(session, locate_first_card(gm), "Undo")
    assert (await session.get_hp(returned), session.get_wound_keys(returned)) == (59, [])
    assert await session.get_hp(duplicate) == 50

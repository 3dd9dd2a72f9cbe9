"""`transformInto` and `revertOriginalForm`."""

from tests.browser.contract import actors
from tests.browser.foundry.hp_reports import record_requests, take_requests
from tests.browser.foundry.session import BRIDGE_EXPRESSION, click_button, locate_first_card
from tests.fakes.foundry.store import merge

# The fake has no sheets, and its actor delta is plain data.
TRANSFORM_SCRIPT = """async ([uuid, source, keep]) => {
  const sheet = { close() {}, render() {} };
  Object.defineProperty(CONFIG.Actor.documentClass.prototype, "sheet", { value: sheet });
  const token = fromUuidSync(uuid), toObject = () => token.toObject().delta;
  if (!token.actorLink) Object.defineProperty(token.delta, "toObject", { value: toObject });
  const settings = new dnd5e.dataModels.settings.TransformationSetting({ keep });
  await token.actor.transformInto(fromUuidSync(source), settings);
  return token.actor.uuid;
}"""
REVERT_SCRIPT = """async (uuid) => {
  const original = await fromUuidSync(uuid).revertOriginalForm();
  return (original.actor ?? original).uuid;
}"""


async def start_session(session):
    token = {"prototypeToken": {"sight": {}}}
    await session.start(merge(actors.build_hero(), token), merge(actors.build_ogre(), token))
    await record_requests(session.gm)


async def test_linked_form_that_keeps_hp_shares_the_timeline_and_its_revert_is_not_healing(session):
    await start_session(session)
    gm, hero = session.gm, session.hero
    full_hp = await session.get_hp(hero)
    await session.play_shot_at_hero("left-leg")
    await session.play_shot_at_hero("left-leg", [1, 1])
    form = await gm.run_script(TRANSFORM_SCRIPT, [hero.uuid, session.enemy.base_actor, ["hp", "class"]])
    await session.wait_until_idle()
    await click_button(session, locate_first_card(gm), "Undo")
    assert (await session.get_hp(form), session.get_wound_keys(form)) == (full_hp - 6, ["leg-hurt"])

    await gm.run_script(REVERT_SCRIPT, form)
    assert await take_requests(session, "care", "hp-changed") == []
    assert session.get_wound_keys(hero) == ["leg-hurt"]
    await click_button(session, locate_first_card(gm), "Redo")
    assert await session.get_hp(hero) == full_hp - 14


async def test_undo_during_an_unlinked_form_with_its_own_hp_takes_effect_when_it_reverts(session):
    await start_session(session)
    gm, ogre = session.gm, session.enemy
    frog = session.world.add_actor(
        merge(
            actors.build_ogre(attributes={"hp": {"value": 4, "max": 4}}),
            {"name": "Frog", "prototypeToken": {"sight": {}}},
        )
    )
    await session.play_called_shot("left-leg")
    await gm.run_script(TRANSFORM_SCRIPT, [ogre.uuid, frog, ["class"]])
    await session.wait_until_idle()
    assert session.get_wound_keys() == ["leg-hurt"]
    await session.send_request(
        type="undo",
        **await gm.run_script(
            f"() => [...{BRIDGE_EXPRESSION}.table.incidents.values()]"
            ".map(({ id, revision }) => ({ incident: id, revision }))[0]"
        ),
    )
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (4, [])

    reverted = await gm.run_script(REVERT_SCRIPT, ogre.actor)
    assert await take_requests(session, "care", "hp-changed") == []
    assert (await session.get_hp(reverted), session.get_wound_keys(reverted)) == (59, [])

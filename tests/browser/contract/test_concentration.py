"""dnd5e's concentration prompts for the damage that operations apply."""

import re

from tests.browser.contract import actors
from tests.browser.contract.test_hit_points import apply_tray
from tests.browser.foundry.session import click_button, locate_last_card
from tests.browser.foundry.test_damage_binding import roll_feature
from tests.fakes.foundry.actors import build_extra_damage

CONCENTRATE_SCRIPT = """async (uuid) => {
  const effect = { name: "Bless", statuses: [CONFIG.specialStatusEffects.CONCENTRATING] };
  await fromUuidSync(uuid).createEmbeddedDocuments("ActiveEffect", [effect]);
}"""


def get_prompt_dcs(session):
    contents = (message["content"] for message in session.world.messages)
    return [int(re.search(r'data-dc="(\d+)"', text)[1]) for text in contents if '"concentration"' in text]


async def test_hit_has_one_prompt_at_its_whole_damage_and_a_correction_has_none(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    gm = session.gm
    await gm.run_script(CONCENTRATE_SCRIPT, session.enemy.actor)
    await session.play_called_shot("left-leg", [8])
    assert get_prompt_dcs(session) == [10]
    await click_button(session, locate_last_card(gm), "Double")
    assert (await session.get_hp(), get_prompt_dcs(session)) == (35, [12])

    await click_button(session, locate_last_card(gm), "Undo")
    await gm.call_method(session.enemy.actor, "applyDamage", 30)
    await session.wait_until_idle()
    assert (await session.get_hp(), get_prompt_dcs(session)) == (29, [12, 15])


async def test_amend_replaces_the_prompt_that_dnd5e_made_for_adopted_tray_damage(session):
    await session.start(actors.build_hero(), actors.build_ogre())
    await session.gm.run_script(CONCENTRATE_SCRIPT, session.enemy.actor)
    await session.roll_called_attack("left-leg")
    await session.wait_until_idle()
    await session.start_outage()
    await session.player.roll_damage([8])
    await apply_tray(session)
    await session.end_outage()
    assert (await session.get_hp(), get_prompt_dcs(session)) == (47, [10])
    await click_button(session, locate_last_card(session.gm), "Double")
    assert (await session.get_hp(), get_prompt_dcs(session)) == (35, [12])


async def test_joined_hit_has_one_prompt_at_its_total(session):
    await session.start(actors.build_hero(build_extra_damage("Sneak Attack", "3d6")), actors.build_ogre())
    await session.gm.run_script(CONCENTRATE_SCRIPT, session.enemy.actor)
    await session.play_called_shot("left-leg", [8])
    await roll_feature(session, "Sneak Attack", 6, 6, 6)
    assert (await session.get_hp(), get_prompt_dcs(session)) == (29, [15])

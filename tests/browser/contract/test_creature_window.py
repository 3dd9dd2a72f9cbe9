"""The control on dnd5e's NPC sheet, and `Activity.use` for an item that a broken part disables."""

from tests.browser.contract import actors
from tests.browser.contract.compendium import load_actor
from tests.browser.foundry.test_creature_window import check_tail_attack


async def test_severed_tail_disables_tail_attack(session, dnd5e):
    await session.start(actors.build_hero(), actors.build_ogre())
    dragon = load_actor(dnd5e, "monsters/dragon/adult-black-dragon")
    await check_tail_attack(session, dragon, "dnd5e.applications.actor.NPCActorSheet")

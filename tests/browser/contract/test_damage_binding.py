"""Damage binding and extra damage, with dnd5e's own dialogs, tray and compendium items."""

import pytest
from playwright.async_api import expect

from tests.browser.contract import actors
from tests.browser.contract.compendium import load_item
from tests.browser.contract.test_hit_points import apply_tray
from tests.browser.foundry.session import click_button, get_last_roll, get_notification_text, locate_last_card
from tests.browser.foundry.test_damage_binding import attack_again, roll_damage
from tests.fakes.foundry.actors import build_damage

USE_DAMAGE_ACTIVITY = """async ([item, name]) => {
  const activities = game.user.character.items.getName(item).system.activities.getByType("damage");
  const activity = activities.find((candidate) => candidate.name === name) ?? activities[0];
  await activity.use({ consume: false, concentration: { begin: false } }, { configure: false });
}"""


async def start_session(session, *items, **ogre_system):
    hero = actors.build_hero()
    hero["items"] += items
    await session.start(hero, actors.build_ogre(**ogre_system))


@pytest.mark.parametrize(
    "paths",
    [
        (
            "classfeatures/rogue/rogue-features/sneak-attack",
            "classfeatures/paladin/paladin-features/divine-smite",
            "spells/1st-level/hunters-mark",
            "spells/1st-level/magic-missile",
        ),
        (
            "classes24/rogue/class-features/sneak-attack",
            "spells24/1st-level/divine-smite",
            "spells24/1st-level/hunters-mark",
            "spells24/1st-level/magic-missile",
        ),
    ],
    ids=["2014", "2024"],
)
async def test_extra_damage_joins_a_critical_hit(session, dnd5e, paths):
    sneak_attack, smite, mark, missile = items = [load_item(dnd5e, path) for path in paths]
    for activity in sneak_attack["system"]["activities"].values():  # the hero has no rogue levels to scale by
        activity["damage"]["parts"][0]["custom"]["formula"] = "1d6"
    await start_session(session, *items, traits={"dr": {"value": ["slashing"]}})
    player = session.player
    checkbox = player.roll_dialog.get_by_label("Part of the called shot at Ogre, left leg")
    await session.gm.queue_dice(20)
    await session.play_called_shot("left-leg", (2, 3), (20, 20))
    assert await session.get_hp() == 59 - 4

    await player.run_script(USE_DAMAGE_ACTIVITY, [sneak_attack["name"], ""])
    await expect(checkbox).to_be_checked()
    await player.submit_roll(faces=[2, 3])
    await session.wait_until_idle()
    roll = get_last_roll(session.world)
    assert (roll["formula"], roll["options"]["type"]) == ("2d6", "slashing")
    assert await session.get_hp() == 59 - 7
    await apply_tray(session)
    assert "already applied" in await get_notification_text(session.gm)

    for item, dice_count in ((smite, 4), (mark, 2)):
        await player.run_script(USE_DAMAGE_ACTIVITY, [item["name"], "Cast"])
        await expect(checkbox).to_be_checked()
        await player.submit_roll(faces=[2] * dice_count)
        await session.wait_until_idle()
    await expect(locate_last_card(player)).to_contain_text("for 26")

    await player.run_script(USE_DAMAGE_ACTIVITY, [missile["name"], ""])
    await expect(checkbox).not_to_be_checked()
    await expect(player.roll_dialog.locator('[data-action="critical"]')).to_be_hidden()
    await click_button(session, locate_last_card(session.gm), "Undo")
    assert await session.get_hp() == 59


async def test_each_ray_keeps_its_target_and_its_critical_flag(session, dnd5e):
    other = session.world.place_token(actors.build_ogre())
    ray = load_item(dnd5e, "spells24/2nd-level/scorching-ray")
    await start_session(session, ray)
    player = session.player
    await player.run_script(
        """(name) => game.user.character.items.getName(name).system.activities.contents[0]
          .use({ consume: false, subsequentActions: false }, { configure: false }).then(() => {})""",
        ray["name"],
    )
    await attack_again(session, session.enemy, "left-leg", (15, 16))
    await attack_again(session, other, "", [20])

    await player.click(player.chat.locator('[data-action="rollDamage"]').last)
    for index, expected_formula in ((0, "2d6"), (1, "4d6")):
        await player.roll_dialog.get_by_label("For", exact=True).select_option(index=index)
        await expect(player.roll_dialog.locator(".formula")).to_have_text(expected_formula)
    await player.submit_roll(faces=[1, 1, 1, 1])
    await apply_tray(session)
    await roll_damage(session, 3, 4)
    assert get_last_roll(session.world)["formula"] == "2d6"
    await apply_tray(session)
    assert (await session.get_hp(), await session.get_hp(other)) == (52, 55)


async def test_the_last_piece_of_ammunition_adds_its_damage(session, dnd5e):
    bow, arrow = load_item(dnd5e, "items/weapon/longbow"), load_item(dnd5e, "items/ammunition/arrow")
    bow["name"] = "Yew Bow"
    arrow["system"] |= {"quantity": 1, "damage": {"base": build_damage("1d6", "fire")}}
    arrow["system"]["uses"]["autoDestroy"] = True
    await start_session(session, bow, arrow)
    await session.roll_called_attack("left-leg", (15, 16), item="Yew Bow")
    await session.world.wait_until(
        lambda: (
            arrow["_id"]
            not in [item["_id"] for item in session.world.get_source(session.hero.actor)["items"]]
        )
    )
    await session.gm.queue_dice(5, 3)
    await click_button(session, locate_last_card(session.gm), "Roll")
    assert await session.get_hp() == 59 - (5 + 2) - 3


async def test_the_attack_message_shows_a_miss_of_the_part(session):
    await start_session(session)
    await session.roll_called_attack("left-leg", (5, 5))  # 12 meets the ogre's AC, but not its leg's
    await expect(session.gm.chat.locator(".targets-tray .target")).to_have_attribute("data-miss", "true")
    assert get_last_roll(session.world)["options"]["target"] == 13

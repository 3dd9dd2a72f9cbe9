"""Several attacks on one usage card, extra damage rolls, and what the damage tray may apply."""

from playwright.async_api import expect

from tests.browser.foundry.session import (
    MODULE_ID,
    click_button,
    get_last_roll,
    get_notification_text,
    locate_last_card,
)
from tests.fakes.foundry import actors
from tests.fakes.foundry.versions import only_on


def build_rogue():
    hero = actors.build_hero()
    hero["items"] += [
        actors.build_extra_damage("Sneak Attack", "3d6"),
        actors.build_extra_damage("Magic Missile", "1d4", "force", activation="action"),
    ]
    return hero


async def attack_again(session, target, part, faces, **select_values):
    """Click Attack on the last usage card, and roll at `part` of `target`."""
    player = session.player
    await player.target_tokens(target)
    await player.click(player.chat.locator('[data-action="rollAttack"]').last)
    for name, value in {"calledShot": part, **select_values}.items():
        await player.roll_dialog.locator(f'select[name="{name}"]').select_option(value)
    await player.submit_roll("normal", faces)
    await session.wait_until_idle()


async def roll_damage(session, *faces):
    await session.player.roll_damage(faces)
    await session.wait_until_idle()


async def roll_feature(session, name, *faces):
    await session.player.use_item(name)
    await session.player.submit_roll(faces=faces)
    await session.wait_until_idle()


async def apply_tray(session, index=-1):
    await session.gm.click(session.gm.chat.locator("damage-application .apply-damage").nth(index))
    await session.wait_until_idle()


async def apply_to_token(session, token, index=-1, multiplier=1):
    """Apply a damage roll to `token` through the message's context menu."""
    await session.gm.select_token(token)
    message_id = session.get_flagged_messages("damage")[index]["_id"]
    await session.gm.call_method(f"ChatMessage.{message_id}", "applyChatCardDamage", None, multiplier)
    await session.wait_until_idle()


async def test_an_ordinary_hit_does_not_land_an_earlier_shot(session):
    await session.start()
    await session.roll_called_attack("head", (19, 19))
    await attack_again(session, session.enemy, "", [15])
    await roll_damage(session, 5)
    assert (await session.get_hp(), session.get_wound_keys()) == (59, [])
    await apply_tray(session)
    assert (await session.get_hp(), session.get_wound_keys()) == (50, [])


@only_on("13-5.3", "14-6")
async def test_each_roll_has_the_target_and_critical_flag_of_its_attack(session):
    other = session.world.place_token(actors.build_ogre("Troll"))
    await session.start()
    await session.roll_called_attack("left-leg")
    await attack_again(session, other, "", [20], attackMode="twoHanded")
    await roll_damage(session, 1, 2)
    assert get_last_roll(session.world)["formula"] == "2d10 + 4"
    await roll_damage(session, 5)
    assert get_last_roll(session.world)["formula"] == "1d8 + 4"
    await apply_tray(session, 0)
    await apply_tray(session, 1)
    assert (await session.get_hp(), await session.get_hp(other)) == (50, 52)
    await apply_to_token(session, other)
    assert await session.get_hp(other) == 52
    assert "already applied this roll to Ogre" in await get_notification_text(session.gm)


async def test_the_dialog_selects_among_several_attacks(session):
    await session.start()
    player = session.player
    await session.roll_called_attack("left-leg")
    await attack_again(session, session.enemy, "", [20])
    await player.click(player.chat.locator('[data-action="rollDamage"]').last)
    choice = player.roll_dialog.get_by_label("For", exact=True)
    await expect(choice.locator("option")).to_have_text(["Ogre, left leg (22)", "Ogre (27, critical hit)"])
    await choice.select_option(index=0)
    await expect(player.roll_dialog.locator(".formula")).to_have_text("1d8 + 4")
    await player.submit_roll(faces=[5])
    await session.wait_until_idle()
    assert await session.get_hp() == 50


async def test_a_further_roll_does_not_bind_to_an_earlier_miss(session):
    await session.start()
    await session.roll_called_attack("left-leg", (5, 5))  # 12 meets the ogre's AC, but not its leg's
    await expect(session.gm.chat.locator(".targets-tray .target")).to_have_attribute("data-miss", "true")
    await attack_again(session, session.enemy, "left-leg", (15, 16))
    await roll_damage(session, 5)
    await roll_damage(session, 1)
    assert await session.get_hp() == 50
    await apply_tray(session)
    assert await session.get_hp() == 45


async def test_sneak_attack_joins_its_hit_and_shield_returns_all_of_it(session):
    await session.start(build_rogue())
    await session.gm.queue_dice(9)  # the save totals 12
    await session.play_called_shot("right-arm", faces=(9, 9))
    assert (await session.get_hp(), session.get_wound_keys()) == (50, [])
    await session.player.use_item("Sneak Attack")
    await expect(
        session.player.roll_dialog.get_by_label("Part of the called shot at Ogre, right arm")
    ).to_be_checked()
    await session.player.submit_roll(faces=[4, 4, 6])
    await session.wait_until_idle()
    assert (await session.get_hp(), len(session.get_wound_keys())) == (36, 1)
    await apply_tray(session)
    await session.start_outage()
    await apply_tray(session)
    await session.end_outage()
    assert await session.get_hp() == 36
    await click_button(session, locate_last_card(session.gm), "Shield")
    assert (await session.get_hp(), session.get_wound_keys()) == (59, [])


async def test_the_gm_attaches_and_detaches_a_roll_that_costs_an_action(session):
    await session.start(build_rogue())
    await session.play_called_shot("left-leg")
    await roll_feature(session, "Magic Missile", 3)
    assert await session.get_hp() == 50
    await apply_tray(session)
    card = locate_last_card(session.gm)
    await click_button(session, card, "Attach")
    await expect(card).to_contain_text("Includes Magic Missile (3)")
    assert await session.get_hp() == 47
    await click_button(session, card, "Detach")
    assert await session.get_hp() == 50
    await apply_tray(session)
    assert await session.get_hp() == 47


async def test_a_joined_roll_that_the_tray_applies_during_an_outage_counts_once(session):
    await session.start(build_rogue())
    await session.play_called_shot("left-leg")
    await session.start_outage()
    await roll_feature(session, "Sneak Attack", 4, 4, 6)
    await apply_tray(session)
    await session.end_outage()
    assert await session.get_hp() == 36
    await click_button(session, locate_last_card(session.gm), "Undo")
    assert await session.get_hp() == 59


async def test_the_tray_applies_only_the_parts_that_are_not_damage(session):
    hero = actors.build_hero()
    hero["items"].append(
        actors.build_weapon("Odd Blade", "1d8", "slashing", extra=actors.build_damage("1d4", "temphp"))
    )
    await session.start(hero)
    await session.play_called_shot("left-leg", (5, 3), item="Odd Blade")
    await expect(locate_last_card(session.gm)).to_contain_text("Press Apply in its tray")
    await apply_tray(session)
    state = await session.player.get_actor_state(session.enemy)
    assert (state.hp, state.temp) == (50, 3)


@only_on("13-5.3", "14-6")
async def test_the_roll_button_adds_the_damage_of_the_last_piece_of_ammunition(session):
    hero = actors.build_hero()
    system = {"type": {"value": "ammo"}, "quantity": 1, "uses": {"autoDestroy": True}}
    hero["items"] += [
        actors.build_weapon("Shortbow", "1d6", "piercing", "amm", ranged=True),
        actors.build_item(
            "Fire Arrow", "consumable", damage={"base": actors.build_damage("1d4", "fire")}, **system
        ),
    ]
    await session.start(hero)
    await session.roll_called_attack("left-leg", item="Shortbow")
    await session.wait_until_idle()
    assert "Fire Arrow" not in [
        item["name"] for item in session.world.get_source(session.hero.actor)["items"]
    ]
    await session.gm.queue_dice(5, 3)
    await click_button(session, locate_last_card(session.gm), "Roll")
    assert await session.get_hp() == 59 - (5 + 2) - 3


async def test_a_card_with_no_called_shot_is_rolled_as_dnd5e_rolls_it(session):
    await session.start()
    await session.roll_called_attack("", [15])
    await attack_again(session, session.enemy, "", [20])
    for _ in range(2):
        await roll_damage(session, 1, 1)
        assert get_last_roll(session.world)["formula"] == "2d8 + 4"


async def test_a_roll_with_the_flags_of_release_0_1_still_binds(session):
    await session.start()
    await session.roll_called_attack("left-leg")
    await session.player.run_script(
        """(id) => void Hooks.on("dnd5e.postRollConfiguration", (_rolls, _process, _dialog, message) => {
          message.data.flags[id] = { kind: "damage" };
        })""",
        MODULE_ID,
    )
    await roll_damage(session, 5)
    assert "attack" not in session.get_flagged_messages("damage")[0]["flags"][MODULE_ID]
    assert await session.get_hp() == 50


async def test_a_tray_use_at_zero_during_an_outage_is_adopted(session):
    await session.start(build_rogue())
    await session.start_outage()
    await session.play_called_shot("left-leg")
    await apply_to_token(session, session.enemy, multiplier=0)
    await session.play_called_shot("right-leg")
    await roll_feature(session, "Sneak Attack", 4, 4, 6)
    await apply_to_token(session, session.enemy, multiplier=0)
    await session.end_outage()
    assert await session.get_hp() == 50
    await apply_to_token(session, session.enemy, index=0)
    assert await session.get_hp() == 50
    assert "already applied" in await get_notification_text(session.gm)


async def test_the_dialog_does_not_show_whether_a_blind_attack_hit(session):
    await session.start(build_rogue())
    player = session.player
    blind_mode = await player.run_script("CONFIG.ChatMessage.modes ? 'blind' : 'blindroll'")
    await session.roll_called_attack("left-leg")
    await attack_again(session, session.enemy, "right-leg", (2, 2), rollMode=blind_mode)
    await player.use_item("Sneak Attack")
    await expect(player.roll_dialog.get_by_label("called shot at Ogre, right leg")).to_be_checked()

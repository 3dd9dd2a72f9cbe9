"""The source mechanics that need a control or a sheet value of their own, from the click to the token."""

from playwright.async_api import expect

from tests.browser.foundry.session import click_button, locate_last_card
from tests.browser.foundry.test_creature_window import click_sheet_control
from tests.browser.foundry.test_other_systems import submit_attack
from tests.browser.foundry.test_rulebooks import configure_rulebook
from tests.fakes.foundry import actors


async def open_creature_window(session, token):
    assert await click_sheet_control(session.gm, token.base_actor)
    return session.gm.page.locator(".cs-creature")


async def test_equipped_armour_covers_parts_and_fumbles_and_shock_apply(session):
    enemy = actors.build_ogre(hp=200)
    suit = actors.build_item(
        "Splint", "equipment", equipped=True, type={"value": "heavy", "baseItem": "splint"}
    )
    enemy["items"] += [suit, actors.build_item("Iron Boots", "equipment", equipped=False)]
    await session.start(enemy=enemy)
    await configure_rulebook(session, "limb-hp", coverage=True, fumbles=True, shock=True)
    await session.gm.queue_dice(20)
    await session.play_called_shot("left-arm", [4], [19])
    assert await session.get_hp() == 196
    await session.play_called_shot("left-foot", [4], [19])
    assert await session.get_hp() == 188

    form = await open_creature_window(session, session.enemy)
    await form.get_by_label("Part", exact=True).select_option("left-arm")
    await form.get_by_label("Covered by armour").uncheck()
    await click_button(session, form, "Save")
    await session.play_called_shot("left-arm", [4], [19])
    assert await session.get_hp() == 180

    await session.roll_called_attack("left-eye", [2])
    await expect(locate_last_card(session.player)).to_contain_text("opening")

    await session.roll_called_attack("right-foot", [19])
    await session.gm.queue_dice(1)
    await session.player.roll_damage([6])
    await session.wait_until_idle()
    assert "unconscious" in (await session.gm.get_actor_state(session.enemy)).statuses


async def test_freeform_maneuver_and_chosen_eyestalk(session):
    await session.start(enemy=actors.build_ogre("Beholder", details={"type": {"value": "aberration"}}))
    gm, player = session.gm, session.player
    await configure_rulebook(session, "freeform", maneuver_dc=True)
    await player.target_tokens(session.enemy)
    await player.use_item("Longsword")
    await player.roll_dialog.get_by_label("Called shot").select_option("eyestalk-3")
    await player.roll_dialog.get_by_label("Battle Master maneuver").check()
    await expect(player.roll_dialog.get_by_label("Maneuver save DC")).to_have_value("15")
    await player.roll_dialog.get_by_label("Maneuver save DC").fill("17")
    await expect(player.roll_dialog.locator(".cs-aim")).to_contain_text("because it is a maneuver")
    await player.submit_roll(faces=[4])  # 11 meets the AC only without the penalty of -4
    await click_button(session, locate_last_card(gm), "The attacker has seen that ray")
    await gm.queue_dice(13)  # 16 fails only against the maneuver's DC
    await player.roll_damage([5])
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys()) == (50, ["freeform.eyestalk-disabled"])
    await expect(locate_last_card(player)).to_contain_text("eyestalk 3")


async def test_prepared_stats_thin_weapon_and_wound_table(session):
    await session.start()
    player = session.player
    await configure_rulebook(session, "opposed-2d6")
    form = await open_creature_window(session, session.enemy)
    stats = {
        "Armour": 2,
        "Armour: face or neck": 5,
        "Defence": 2,
        "Endurance": 7,
        "Size": 10,
        "Size modifier": 6,
    }
    for label, value in stats.items():
        await form.get_by_label(label, exact=True).fill(str(value))
    await form.get_by_label("Lacks: vital organ").check()
    await click_button(session, form, "Save")
    await player.target_tokens(session.enemy)
    # Each attack wins by exactly 20, if the size modifier cancels the penalty of the aim.
    for part, thin, expected_hp, expected_text in (
        ("head", "auto", 55, "less than a Size of 10"),
        ("head", "yes", 46, "A thin weapon passes"),
        ("torso", "auto", 39, "has no vital organ"),
        ("left-leg", "auto", 32, "Endurance of 7"),
    ):
        await player.use_item("Longsword")
        await player.page.get_by_label("Called shot").select_option(part)
        await player.page.get_by_label("Attack bonus").fill("14")
        await player.page.get_by_label("Ranged attack").check()
        await player.page.get_by_label("Thin weapon").select_option(thin)
        await submit_attack(session, player, 6, 5, 1, 2, 5)
        assert await session.get_hp() == expected_hp
        await expect(locate_last_card(session.gm)).to_contain_text(expected_text)
    assert "opposed-2d6.crippled" in session.get_wound_keys()

    await configure_rulebook(session, "wound-tables")
    form = await open_creature_window(session, session.enemy)
    await form.get_by_label("Wound table that it inflicts").select_option("dragon")
    await click_button(session, form, "Save")
    await session.gm.select_token(session.enemy)
    await session.gm.roll_attack("Greatclub", session.hero, [19])
    await session.gm.roll_damage([2, 2])
    await locate_last_card(session.gm).get_by_role("button", name="Its breath").click()
    await session.wait_until_idle()
    assert "burning" in (await player.get_actor_state(session.hero)).statuses

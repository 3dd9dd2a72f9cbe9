"""Each rulebook that suits dnd5e, played from Foundry. The other files play `hit-locations`."""

from playwright.async_api import expect

from tests.browser.foundry.session import FoundrySession, click_button, get_last_roll, locate_last_card
from tests.fakes.foundry import actors


async def configure_rulebook(session: FoundrySession, rules: str, **options: object) -> None:
    await session.send_request(type="configure", rules=rules, options=options, review="none")
    await session.world.wait_until(lambda: session.get_menu()["rules"] == rules)
    await session.wait_until_idle()


async def test_freeform_free_text_saved_ruling_and_defenders_choice(session):
    await session.start()
    gm, player = session.gm, session.player
    await configure_rulebook(session, "freeform")
    await player.target_tokens(session.enemy)
    await player.use_item("Longsword")
    await player.roll_dialog.get_by_label("own words").fill("<b>Sand</b> in its eyes")
    await player.submit_roll(faces=[15])
    await player.roll_damage([5])
    await expect(locate_last_card(gm)).to_contain_text("<b>Sand</b> in its eyes")
    await click_button(session, locate_last_card(gm), "Make a ruling…")
    ruling = gm.page.locator("#called-shots-ruling")
    await ruling.get_by_label("Effect").select_option("blinded")
    await ruling.get_by_label("The save has advantage").check()
    await ruling.get_by_label("Name").fill("Pocket sand")
    await ruling.get_by_label("Keep as a preset").check()
    await gm.queue_dice(1, 2)
    await click_button(session, ruling, "Allow")
    assert get_last_roll(session.world)["total"] == 2 + 3
    assert (await session.get_hp(), "blinded" in (await gm.get_actor_state(session.enemy)).statuses) == (
        50,
        True,
    )

    await configure_rulebook(session, "freeform", variant="defenders-choice")
    await session.play_shot_at_hero("pocket-sand", faces=[19, 19])
    await click_button(session, player.page.locator("#called-shots-asks"), "Take the damage: 8")
    assert (await session.get_hp(session.hero), session.get_wound_keys(session.hero)) == (32, [])


async def test_limb_hp_shows_part_hp_to_gm_only_and_supports_treatment_and_scrolls(session):
    hero = actors.build_hero()
    scroll = {"type": {"value": "scroll"}, "quantity": 1}
    hero["items"].append(actors.build_item("Scroll: Regenerate", "consumable", {"type": "utility"}, **scroll))
    await session.start(hero)
    gm, player = session.gm, session.player
    await configure_rulebook(session, "limb-hp")
    await session.play_called_shot("left-foot", [3], [15])
    await expect(locate_last_card(gm)).to_contain_text("Left foot: 3 of 10 HP")
    await session.play_called_shot("left-arm", [1, 1], [20])
    bleeding = session.get_wound_keys()

    await player.page.keyboard.press("j")
    window = player.page.locator("#called-shots-wounds")
    await expect(window.locator('[data-part="left-arm"][data-state="destroyed"]')).to_have_count(1)
    await expect(window).not_to_contain_text("of 10 HP")
    await player.queue_dice(18)
    await click_button(session, window, "Hero treats it")
    await click_button(session, player.page.locator("#called-shots-asks"), "Roll Medicine")
    assert len(session.get_wound_keys()) == len(bleeding) - 1
    await expect(window.get_by_role("button", name="Hero treats it")).to_have_count(0)
    assert "drained" not in session.get_module_data()

    await window.get_by_label("Close Window").click()
    await player.use_item("Scroll: Regenerate")
    await session.wait_until_idle()
    assert session.get_wound_keys() == []


async def test_limb_percent_healing_aimed_at_a_part_cures_its_wound(session):
    await session.start()
    gm, player = session.gm, session.player
    await configure_rulebook(session, "limb-percent")
    await session.play_shot_at_hero("left-leg", faces=[19])
    assert (await player.get_actor_state(session.hero)).speed == 0
    await player.target_tokens(session.hero)
    await player.use_item("Cure Wounds")
    await player.roll_dialog.get_by_label("Aim the healing at").select_option("left-leg")
    await player.submit_roll(faces=[1, 1])
    await gm.select_token(session.hero)
    await gm.apply_tray()
    await session.wait_until_idle()
    assert (await session.get_hp(session.hero), session.get_wound_keys(session.hero)) == (36, [])


async def test_wound_tables_player_choice_and_multiple_targets(session):
    squire = session.world.place_token(actors.build_hero("Squire"), owner="Player")
    await session.start(enemy=actors.build_ogre("Red Dragon", details={"type": {"value": "dragon"}}))
    gm, player = session.gm, session.player
    await configure_rulebook(session, "wound-tables")
    await player.select_token(session.hero)
    await player.roll_attack("Longsword", session.enemy, [15])
    await player.roll_damage([5])
    await player.click(player.page.locator("#called-shots-asks .cs-primary"))
    await session.wait_until_idle()
    assert (await session.get_hp(), len(session.get_wound_keys())) == (50, 1)

    await gm.select_token(session.enemy)
    await gm.target_tokens(session.hero, squire)
    await gm.use_item("Greatclub")
    await gm.submit_roll(faces=[19])
    await gm.roll_damage([2, 2])
    await gm.click(locate_last_card(gm).locator(".cs-question .cs-primary"))
    await session.wait_until_idle()
    assert (await session.get_hp(session.hero), await session.get_hp(squire)) == (32, 40)
    assert session.get_wound_keys(squire) == session.get_wound_keys(session.hero) != []

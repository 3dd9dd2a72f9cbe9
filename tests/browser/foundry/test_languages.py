"""Game text uses the table's language, and controls use each user's language."""

from playwright.async_api import expect

from tests.browser.foundry.session import locate_last_card
from tests.fakes.foundry import actors

ORC_NAME = "Großer Ork d'Été"


async def test_german_gm_and_french_player_get_the_same_results(session):
    world = session.world
    session.hero, session.enemy = (
        world.place_token(actors.build_hero(), owner="Player"),
        world.place_token(actors.build_ogre(), name=ORC_NAME),
    )
    gm = session.gm = await world.open_tab("GM", language="de")
    player = session.player = await world.open_tab("Player", language="fr")
    await gm.page.locator("#called-shots-status").click()
    pairing = gm.page.locator("#called-shots-pairing")
    await pairing.get_by_label("Serveradresse").fill(session.server.url)
    await pairing.get_by_label("Kopplungscode").fill(session.server.create_pairing_code())
    await pairing.get_by_role("button", name="Koppeln", exact=True).click()
    await world.wait_until(session.get_menu)
    await world.flush_tabs()

    await player.target_tokens(session.enemy)
    await player.use_item("Longsword")
    await player.roll_dialog.get_by_label("Called shot").select_option(label="Linkes Bein (+2 RK, Nachteil)")
    await player.submit_roll("normal", [15, 16])
    await player.roll_damage((5,))
    await session.wait_until_idle()
    state = await player.get_actor_state(session.enemy)
    assert (state.hp, state.speed) == (50, 20)
    for tab in (gm, player):
        await expect(locate_last_card(tab)).to_contain_text(
            f"Hero trifft {ORC_NAME} am linken Bein (9 Schaden)"
        )
    await expect(locate_last_card(gm)).to_contain_text("Rechenweg")
    assert "Verletztes Bein (linkes Bein)" in get_effect_names(session)

    await gm.page.locator("#called-shots-status").click()
    await pairing.get_by_role("button", name="Regeln wählen").click()
    rules = gm.page.locator("#called-shots-rules")
    await expect(rules.get_by_label("Bleibende Verstümmelung")).to_be_checked()
    await rules.get_by_label("Sprache des Tisches").select_option(label="English")
    await rules.get_by_role("button", name="Speichern").click()
    await world.wait_until(lambda: "Hurt leg (left leg)" in get_effect_names(session))
    await world.wait_until(lambda: "Speed halved" in str(session.get_menu()))
    await session.wait_until_idle()
    assert (await player.get_actor_state(session.enemy)).speed == 20


def get_effect_names(session) -> list[str]:
    return [effect["name"] for effect in session.world.get_source(session.enemy.actor)["effects"]]

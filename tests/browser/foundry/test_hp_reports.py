"""Reports of the HP changes that the module did not make."""

from tests.browser.foundry.hp_reports import get_cause, record_requests, take_requests
from tests.browser.foundry.session import click_button, locate_first_card
from tests.browser.foundry.test_other_systems import build_actor, start_with_system
from tests.fakes.foundry import actors


async def test_undo_replays_damage_that_was_applied_at_zero_hp_during_an_outage(session):
    await session.start(enemy=actors.build_ogre(hp=9))
    await session.play_called_shot("left-leg")
    await session.start_outage()
    await session.gm.call_method(session.enemy.actor, "applyDamage", 7)
    await session.end_outage()
    await click_button(session, locate_first_card(session.gm), "Undo")
    await click_button(session, session.gm.page.locator("#called-shots-confirm"), "Undo")
    assert await session.get_hp() == 2


async def test_players_changes_are_reported_in_full_and_a_new_maximum_as_a_sheet(session):
    await session.start(actors.build_hero(hp=30))
    await record_requests(session.gm)
    hero, player = session.hero.actor, session.player
    await player.call_method(hero, "applyDamage", -5)
    await player.call_method(hero, "modifyTokenAttribute", "attributes.hp", 12, False)
    await player.call_method(hero, "longRest", {"dialog": False})
    reports = await take_requests(session, "hp-changed")
    assert [(report["was"], report["change"], get_cause(report)) for report in reports] == [
        (30, 0, {"healing": 5}),
        (30, -18, {"manual": True}),
        (12, 18, {"restores_hp": True, "clears_temp": True, "recovers_exhaustion": 1}),
    ]

    await player.call_method(hero, "update", {"system.attributes.hp.tempmax": -4})
    (request,) = await take_requests(session, "seen", "hp-changed")
    assert request["sheets"][0]["stats"]["max_hp"] == 26


async def test_other_system_reports_a_token_bar_delta_in_full_and_any_other_change_as_manual(session):
    await start_with_system(
        session, "cairn", build_actor("Ada", "character", 5), build_actor("Rat", "npc", 3)
    )
    await record_requests(session.gm)
    await session.gm.call_method(session.enemy.actor, "update", {"system.hp.value": 2})
    # The fake has no token bar, so this fires the hook of `Actor#modifyTokenAttribute`.
    await session.gm.run_script(
        """async (uuid) => {
          const updates = { "system.hp.value": 0 };
          const edit = { attribute: "hp", value: -7, isDelta: true, isBar: true };
          Hooks.call("modifyTokenAttribute", edit, updates);
          await fromUuidSync(uuid).update(updates);
        }""",
        session.enemy.actor,
    )
    reports = await take_requests(session, "hp-changed")
    assert [(report["was"], get_cause(report)) for report in reports] == [
        (3, {"manual": True}),
        (2, {"damage": 7}),
    ]

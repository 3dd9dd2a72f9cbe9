"""Integration with the fakes of midi-qol and Dice So Nice."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, FoundrySession, get_notification_text, locate_last_card
from tests.browser.foundry.test_damage_binding import build_rogue
from tests.fakes.foundry import actors

FAKE_MODULES_DIRECTORY = Path(__file__).resolve().parents[2] / "fakes/foundry/modules"


async def click_card_button(session: FoundrySession, button: str) -> None:
    await session.gm.click(locate_last_card(session.gm).get_by_role("button", name=button))
    await session.wait_until_idle()


@pytest.mark.parametrize(("auto_apply", "midi_damage"), [("yesCard", 9), ("noCard", 0)])
async def test_midi_qol_applies_weapon_damage_and_module_applies_the_remainder(
    session, auto_apply, midi_damage
):
    session.world.install_module(FAKE_MODULES_DIRECTORY / "midi-qol")
    session.world.set_setting(
        "midi-qol.ConfigSettings", {"autoCheckHit": "all", "autoApplyDamage": auto_apply}
    )
    await session.start()

    await session.roll_called_attack("left-leg", (15, 16, 5))
    await session.world.wait_until(session.get_wound_keys)
    await session.wait_until_idle()
    assert await session.get_hp() == 59 - midi_damage
    assert await session.player.run_script("fakeFoundry.midi.sources") == [MODULE_ID]
    await expect(locate_last_card(session.player)).to_contain_text("Hero hits Ogre in the left leg for 9")

    await click_card_button(session, "Undo")
    assert (await session.get_hp(), session.get_wound_keys()) == (59, [])
    await click_card_button(session, "Redo")
    assert await session.get_hp() == 59 - midi_damage

    shot = await session.gm.run_script(
        f"[...game.modules.get('{MODULE_ID}').bridge.table.incidents.values()].at(-1)"
    )
    await session.send_request(type="amend", incident=shot["id"], revision=shot["revision"], multiplier=2)
    await session.wait_until_idle()
    assert await session.get_hp() == 50 - midi_damage

    await session.player.run_script("fakeFoundry.midi.shield = -10")
    await session.roll_called_attack("right-leg", (2, 2, 5))
    await expect(locate_last_card(session.gm)).to_contain_text("misses")
    assert "midi-qol counted a hit" in await get_notification_text(session.gm)

    await session.player.run_script("fakeFoundry.midi.shield = 20")
    await session.roll_called_attack("right-leg", (15, 16))
    await session.world.wait_until(lambda: len(session.get_flagged_messages("card")) == 3)
    await expect(locate_last_card(session.gm)).to_contain_text("misses")
    assert await session.get_hp() == 50 - 2 * midi_damage


async def test_attack_roll_decides_if_midi_qol_does_not_check_hits(session):
    session.world.install_module(FAKE_MODULES_DIRECTORY / "midi-qol")
    await session.start()

    await session.roll_called_attack("left-leg", (15, 16, 5))
    await expect(locate_last_card(session.player)).to_contain_text("Hero hits Ogre in the left leg for 9")
    await session.roll_called_attack("right-leg", (2, 2, 5))
    await expect(locate_last_card(session.gm)).to_contain_text("misses")
    await session.wait_until_idle()
    assert (await session.get_hp(), len(session.get_wound_keys())) == (59, 1)
    assert "midi-qol counted a hit" not in await get_notification_text(session.gm)


async def test_results_wait_for_dice_so_nice_until_the_timeout(session):
    session.world.install_module(FAKE_MODULES_DIRECTORY / "dice-so-nice")
    await session.start()
    gm = session.gm
    await gm.page.evaluate("""() => {
      const originalSetTimeout = setTimeout;
      fakeFoundry.timeoutCallbacks = [];
      globalThis.setTimeout = (job, ms) =>
        (ms === 8000 ? fakeFoundry.timeoutCallbacks.push(job) : originalSetTimeout(job, ms));
    }""")

    await session.play_called_shot("right-hand")
    assert (await session.get_hp(), session.get_wound_keys(), session.get_flagged_messages("card")) == (
        59,
        [],
        [],
    )

    await gm.run_script("fakeFoundry.completeDiceAnimations()")
    await session.wait_until_idle()
    # The animation of the ogre's save has started, and never completes.
    assert (
        await session.get_hp(),
        session.get_wound_keys(),
        len(session.get_flagged_messages("answer")),
    ) == (50, [], 1)

    await gm.run_script("fakeFoundry.timeoutCallbacks.forEach((job) => job())")
    await session.world.wait_until(session.get_wound_keys)


async def start_with_midi(session: FoundrySession, auto_apply: str, *actor_sources: dict) -> None:
    session.world.install_module(FAKE_MODULES_DIRECTORY / "midi-qol")
    session.world.set_setting(
        "midi-qol.ConfigSettings", {"autoCheckHit": "all", "autoApplyDamage": auto_apply}
    )
    await session.start(*actor_sources)


async def play_midi_shot(session: FoundrySession, part: str, faces: tuple[int, ...]) -> None:
    card_count = len(session.get_flagged_messages("card"))
    await session.roll_called_attack(part, faces)
    await session.world.wait_until(lambda: len(session.get_flagged_messages("card")) > card_count)
    await session.wait_until_idle()


async def test_midi_qol_checks_the_ac_of_the_part_unless_the_shot_falls_back(session):
    await start_with_midi(session, "yes")
    await play_midi_shot(session, "left-eye", (5, 5))  # 12 meets the ogre's AC of 11, but not its eye's.
    await expect(locate_last_card(session.gm)).to_contain_text("misses")
    assert await session.get_hp() == 59
    assert "midi-qol counted a hit" not in await get_notification_text(session.gm)

    await session.send_request(type="configure", options={"fallback": True})
    await session.world.wait_until(lambda: "fallback" in str(session.get_menu()))
    await play_midi_shot(session, "left-eye", (5, 5, 5))
    assert (await session.get_hp(), session.get_wound_keys()) == (50, [])


async def test_midi_qol_healing_is_magical_if_its_item_is(session):
    await start_with_midi(session, "yes")
    await session.gm.queue_dice(1)
    await play_midi_shot(session, "left-leg", (20, 20, 3, 3))
    for item, faces, expected_wounds in [
        ("Potion of Healing", [2, 2], ["leg-maimed"]),
        ("Cure Wounds", [1, 1], []),
    ]:
        hp = await session.get_hp()
        await session.player.queue_dice(*faces)
        await session.player.use_item(item)
        await session.wait_until_idle()
        assert (await session.get_hp() > hp, session.get_wound_keys()) == (True, expected_wounds)


async def test_midi_qol_other_damage_and_glancing_hits_count(session):
    await start_with_midi(session, "noCard")
    other_damage = {"formula": "1d12", "type": "poison"}
    for settings, part, expected_damage in [
        ({"otherDamage": other_damage}, "left-leg", 16),
        ({"otherDamage": other_damage | {"isSaved": True}, "isGlancing": True}, "right-leg", 12),
    ]:
        await session.player.run_script(
            "(settings) => void Object.assign(fakeFoundry.midi, settings)", settings
        )
        await play_midi_shot(session, part, (15, 16, 5, 7))
        await expect(locate_last_card(session.player)).to_contain_text(f"leg for {expected_damage}")


@pytest.mark.parametrize("auto_apply", ["yes", "noCard"])
async def test_midi_qol_sneak_attack_joins_its_hit(session, auto_apply):
    ogre = actors.build_ogre(traits={"dr": {"value": ["slashing"]}})
    await start_with_midi(session, auto_apply, build_rogue(), ogre)
    await session.gm.queue_dice(7)  # the save totals 10
    await play_midi_shot(session, "right-arm", (15, 16, 5))
    assert session.get_wound_keys() == []
    await session.player.queue_dice(5, 4, 6)
    await session.player.use_item("Sneak Attack")
    card = locate_last_card(session.gm)
    await expect(card).to_contain_text("Includes Sneak Attack (15)")
    await session.wait_until_idle()
    # midi-qol halves each roll, for 4 and 7. Half of their sum is 12, so the module deals 1.
    midi_damage = 11 if auto_apply == "yes" else 0
    assert (await session.get_hp(), len(session.get_wound_keys())) == (58 - midi_damage, 1)

    await click_card_button(session, "Undo")
    assert await session.get_hp() == 59
    await click_card_button(session, "Redo")
    assert await session.get_hp() == 58 - midi_damage
    await click_card_button(session, "Detach")
    assert (await session.get_hp(), session.get_wound_keys()) == (55 if midi_damage else 59, [])

    await session.player.run_script("fakeFoundry.midi.showsDamageDialog = true")
    await session.player.use_item("Magic Missile")
    await expect(session.player.roll_dialog.get_by_label("Part of the called shot")).not_to_be_checked()
    await session.player.submit_roll(faces=[3])
    await session.wait_until_idle()
    assert await session.get_hp() == (52 if midi_damage else 59)
    await expect(card).not_to_contain_text("Includes")

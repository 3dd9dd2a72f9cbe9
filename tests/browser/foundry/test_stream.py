"""From a roll in Foundry to the overlay and the public exports."""

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID
from tests.fakes.foundry import Role, actors


class OverlayViewer:
    """An overlay page in its log layout. `frames` holds every websocket frame that it received."""

    def __init__(self, session, page):
        self.session, self.page, self.frames = session, page, []
        self.lines = page.locator(".sentence")
        page.on(
            "websocket", lambda socket: socket.on("framereceived", lambda frame: self.frames.append(frame))
        )

    async def connect(self):
        self.token = (await self.session.send_request(type="get-viewer-link"))["token"]
        await self.page.goto(f"{self.session.server.address}/overlay?layout=log#{self.token}")

    async def collect_public_output(self):
        """Return the frames received so far, and the bodies of the history, recap and export routes."""
        await self.page.reload()
        await self.page.locator("[data-status=up]").wait_for(state="attached")
        formats = ("text", "markdown", "jsonl", "csv", "chapters")
        routes = ["lines", "recap", *(f"export?format={entry}" for entry in formats)]
        headers, texts = {"Authorization": f"Bearer {self.token}"}, []
        for route in routes:
            response = await self.page.request.get(
                f"{self.session.server.address}/api/{route}", headers=headers
            )
            assert response.ok
            texts.append(await response.text())
        return "\n".join(self.frames), texts

    async def send_override(self, kind, incident):
        [view] = (await self.session.send_request(type="get-incidents", ids=[incident]))["incidents"]
        await self.session.send_request(type=kind, incident=incident, revision=view["revision"])
        await self.session.wait_until_idle()


@pytest.fixture
async def overlay(session, browser):
    async with await browser.new_context() as context:
        yield OverlayViewer(session, await context.new_page())


async def get_last_shot_id(session):
    reply = await session.send_request(type="get-history", creature=session.enemy.actor)
    return next(entry["id"] for entry in reply["incidents"] if entry["kind"] == "shot")


async def test_external_damage_and_healing_are_logged_once(session, overlay):
    await session.start()
    await overlay.connect()
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await session.player.roll_attack("Longsword", session.enemy, [15])
    await session.player.roll_damage([5])
    await session.wait_until_idle()
    await session.gm.apply_tray()
    await session.play_called_shot("left-leg")
    await session.gm.call_method(session.enemy.actor, "applyDamage", -4)
    await session.player.call_method(session.hero.actor, "update", {"system.attributes.hp.value": 0})
    await session.gm.call_method(session.hero.actor, "applyDamage", -5)
    expected_lines = [
        "Hero hits Ogre for 9.",
        "Ogre takes damage.",
        "Hero hits Ogre in the left leg for 9",
        "Ogre is healed.",
        "Hero takes 40 damage and goes down!",
        "Hero regains 5 HP and is near death.",
    ]
    await expect(overlay.lines).to_contain_text(expected_lines)
    await expect(overlay.lines).to_have_count(len(expected_lines))


async def test_name_of_a_disguised_actor_is_never_published(session, overlay):
    await session.start(enemy=actors.build_ogre("Vampire Lord"), name="Old Beggar")
    await overlay.connect()
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    await session.play_shot_at_hero("left-arm")
    await session.player.queue_dice(1)
    await session.player.click("#called-shots-asks .cs-primary")
    await session.gm.queue_dice(1)
    await session.play_called_shot("neck", damage=(1, 1), faces=(20, 20))
    await session.step_combat("nextRound", "nextTurn")
    await expect(overlay.lines.filter(has_text="Old Beggar's wounds cost")).not_to_have_count(0)
    stored = session.get_module_data()
    await overlay.send_override("undo", await get_last_shot_id(session))
    await expect(overlay.lines.filter(has_text="neck")).to_have_count(0)
    frames, texts = await overlay.collect_public_output()
    assert "Old Beggar hits Hero" in texts[2]
    assert "Vampire" not in "".join([frames, *texts, stored, session.get_module_data()])


async def test_blind_critical_is_unpublished_until_revealed(session, overlay):
    await session.start()
    await overlay.connect()
    _, before = await overlay.collect_public_output()
    await session.gm.enable_blind_rolls()
    await session.play_shot_at_hero("left-leg", damage=[1] * 4, faces=[20, 20])
    await session.player.queue_dice(20)
    await session.player.click("#called-shots-asks .cs-primary")
    await session.wait_until_idle()
    assert await session.get_hp(session.hero) < 40
    frames, after = await overlay.collect_public_output()
    assert after == before
    assert not [trace for trace in ("Ogre", "Hero", '"lines"') if trace in frames]

    [shot] = (await session.send_request(type="get-history", creature=session.hero.actor))["incidents"]
    await overlay.send_override("reveal", shot["id"])
    await expect(overlay.lines).to_contain_text("Ogre lands a critical hit on Hero's left leg")
    await expect(session.player.page.locator("#chat .cs-card").last).to_contain_text("critical hit")


async def test_blind_damage_applied_by_any_gm_is_unpublished(session, overlay):
    session.world.add_user("Assistant", Role.ASSISTANT)
    await session.start()
    await overlay.connect()
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")
    assistant = await session.world.open_tab("Assistant")
    await assistant.run_script(f"""async () => {{
        const originatingMessage = await ChatMessage.create({{ blind: true, whisper: [game.user.id] }});
        await fromUuidSync("{session.enemy.actor}").applyDamage(7, {{ originatingMessage }});
    }}""")
    await session.gm.call_method(session.enemy.actor, "applyDamage", -4)
    await expect(overlay.lines.last).to_contain_text("Ogre is healed")
    assert "takes damage" not in "".join(overlay.frames)


@pytest.mark.parametrize("flags", ["{}", '{ kind: "healing", source: "magic" }'], ids=["bare", "spell"])
async def test_blind_healing_of_a_wounded_actor_is_unpublished(session, overlay, flags):
    await session.start()
    await overlay.connect()
    await session.play_shot_at_hero("left-leg")
    await session.gm.run_script(f"""async () => {{
        const data = {{ blind: true, whisper: [game.user.id], flags: {{ "{MODULE_ID}": {flags} }} }};
        const originatingMessage = await ChatMessage.create(data);
        await fromUuidSync("{session.hero.actor}").applyDamage(-5, {{ originatingMessage }});
    }}""")
    await session.wait_until_idle()
    await session.gm.call_method(session.hero.actor, "applyDamage", -2)
    await expect(overlay.lines.last).to_contain_text("Hero regains 2 HP")
    assert await session.get_hp(session.hero) == 39
    assert "regains 5" not in "".join(overlay.frames)

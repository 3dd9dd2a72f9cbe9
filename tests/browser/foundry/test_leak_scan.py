"""Nothing that the module writes, sends or renders gives a player a blind roll, HP, a defence or a name."""

from pprint import pformat

import pytest

from tests.browser.foundry.differential.runner import ACTION_SCRIPT
from tests.browser.foundry.leak_scan import LeakScanner, extract_module_data
from tests.browser.foundry.session import MODULE_ID, FoundrySession, click_button, locate_first_card
from tests.browser.foundry.test_integrations import FAKE_MODULES_DIRECTORY
from tests.browser.foundry.test_rulebooks import configure_rulebook
from tests.fakes.foundry import Tab, actors

SECRET_WORDS = ("vampire", "lurker", "resist", "immun", "vulnerab")
PUBLIC_DAMAGE = 1209
PART = {"hit-locations": "left-arm", "limb-hp": "left-foot", "wound-tables": ""}


def arm_actor(actor: dict) -> dict:
    """Give `actor` a weapon for public rolls, and a weapon and a feature for blind rolls."""
    public_weapon = actors.build_weapon("Public Blade", "1d8", "slashing")
    public_weapon["system"]["damage"]["base"]["bonus"] = str(PUBLIC_DAMAGE - 9)
    blind_weapon = actors.build_weapon("Blind Blade", "1d8", "slashing")
    blind_weapon["system"]["magicalBonus"] = 600
    feature = actors.build_extra_damage("Smite", "1d8", "radiant")
    feature["system"]["activities"]["dnd5eactivity000"]["damage"]["parts"][0]["bonus"] = "400"
    return actor | {"items": [public_weapon, blind_weapon, feature]}


class Scene:
    """A hero, a resistant monster whose name is concealed, and a hidden token."""

    def __init__(self, session: FoundrySession) -> None:
        self.session = session
        self.scanner = LeakScanner(SECRET_WORDS, frozenset({PUBLIC_DAMAGE}))

    async def start(self, rulebook: str) -> None:
        session, self.part = self.session, PART[rulebook]
        session.world.install_module(FAKE_MODULES_DIRECTORY / "anonymous")
        # Anonymous does not conceal this name, so only the token's visibility protects it.
        lurker = arm_actor(actors.build_ogre("Lurker", hp=6113)) | {
            "flags": {"anonymous": {"showName": True}}
        }
        hidden_token = session.world.place_token(lurker, hidden=True)
        monster = actors.build_ogre("Vampire", hp=7919, traits={"dr": {"value": ["slashing"]}})
        await session.start(arm_actor(actors.build_hero(hp=900_000)), arm_actor(monster))
        self.token_ids = {"Hero": session.hero.id, "Vampire": session.enemy.id, "Lurker": hidden_token.id}
        session.world.add_combat(session.hero, session.enemy, hidden_token)
        await configure_rulebook(session, rulebook)
        await self.scanner.start_recording(session.player)
        await session.step_combat("startCombat")

    async def _perform_action(self, tab: Tab, message_ids: dict, **action: object) -> dict:
        arguments = {"action": action, "tokenIds": self.token_ids, "messageIds": message_ids}
        result = await tab.run_script(ACTION_SCRIPT, arguments)
        await self.session.wait_until_idle()
        return result

    async def play_hit(self, attacker: str, target: str, *, is_blind: bool, has_smite: bool = False) -> None:
        tab = self.session.player if attacker == "Hero" else self.session.gm
        common = {"attacker": attacker, "target": target, "isBlind": is_blind, "card": 0}
        weapon = "Blind Blade" if is_blind else "Public Blade"
        attack = await self._perform_action(
            tab, {}, type="attack", item=weapon, part=self.part, faces=[18, 18], **common
        )
        await self._perform_action(
            tab, {"card-0": attack["cardId"]}, type="damage", selection=None, faces=[5], **common
        )
        if has_smite:
            await self._perform_action(tab, {}, type="extra", item="Smite", faces=[5], **common)

    async def accept_defaults(self) -> list[str]:
        """Press the default button of each prompt, and return the texts of the player's prompts."""
        player_prompts = self.session.player.page.locator("#called-shots-asks .cs-question")
        gm_prompts = self.session.gm.chat.locator(".cs-question")
        texts = []
        while await player_prompts.count() or await gm_prompts.count():
            texts += await player_prompts.all_inner_texts()
            prompts = player_prompts if await player_prompts.count() else gm_prompts
            buttons = prompts.first.locator(".cs-primary")
            if not await buttons.count():
                buttons = prompts.first.locator("button")
            await buttons.first.dispatch_event("click")
            await self.session.wait_until_idle()
        return texts


@pytest.mark.parametrize("rulebook", PART)
async def test_player_receives_no_secret(session, rulebook):
    scene = Scene(session)
    await scene.start(rulebook)
    gm, player, scanner = session.gm, session.player, scene.scanner

    await scene.play_hit("Hero", "Vampire", is_blind=True, has_smite=True)
    assert await scene.accept_defaults() == []
    assert await session.get_hp() == 7919 - 609 // 2 - 405
    effects = session.world.get_source(session.enemy.actor).get("effects", [])
    assert {effect["name"] for effect in effects if effect["flags"][MODULE_ID]["key"] != "summary"} <= {
        "Injury"
    }
    await scene.play_hit("Hero", "Vampire", is_blind=False)
    await scene.accept_defaults()
    await scene.play_hit("Vampire", "Hero", is_blind=True)
    prompt_texts = await scene.accept_defaults()
    assert bool(prompt_texts) == (rulebook == "hit-locations")
    assert not [text for text in prompt_texts if "DC" in text]
    for attacker, target in (("Lurker", "Hero"), ("Vampire", "Lurker")):
        await scene.play_hit(attacker, target, is_blind=False)
        await scene.accept_defaults()

    await click_button(session, locate_first_card(gm), "Double")
    await scene.accept_defaults()
    await session.start_outage()
    await scene.play_hit("Hero", "Vampire", is_blind=False)
    await scene.play_hit("Hero", "Vampire", is_blind=True)
    await gm.apply_tray()
    await session.end_outage()
    await scene.accept_defaults()
    await player.page.keyboard.press("j")
    await player.page.locator("#called-shots-wounds").wait_for()
    await session.step_combat("nextRound")
    await scene.accept_defaults()
    await session.step_combat("endCombat")

    await scanner.record_page()
    assert not (leaks := scanner.find_leaks()), pformat(leaks)
    channels = {path.partition(".")[0] for path, _ in scanner.entries}
    assert channels >= {"message", "flags", "setting", "socket", "options", "page"}
    # The records of HP changes must not outlast the server's confirmation.
    stored_entries = extract_module_data(session.world.server.store.documents)
    assert not (leaks := [entry for entry in stored_entries if scanner.contains_secret(entry[1])]), leaks
    private_cards = [card for card in session.get_flagged_messages("card") if card["whisper"]]
    assert len({card["content"] for card in private_cards}) == 1
    assert {card["flags"][MODULE_ID]["result"] for card in private_cards} == {None}


async def test_scan_finds_a_transient_leak_in_each_channel(session):
    scene = Scene(session)
    await scene.start("hit-locations")
    script = """async ([moduleId, uuid]) => {
      const actor = fromUuidSync(uuid);
      await actor.update({ flags: { [moduleId]: { leak: 7919 } } }, { leak: 304 });
      await actor.unsetFlag(moduleId, "leak");
      const effect = { name: "Resistant", statuses: [], flags: { [moduleId]: { key: "leak" } } };
      await actor.createEmbeddedDocuments("ActiveEffect", [effect]);
      await (await ChatMessage.create({ content: "Lurker", whisper: [game.userId] })).delete();
      game.socket.emit(`module.${moduleId}`, { dc: 609 });
    }"""
    await session.gm.run_script(script, [MODULE_ID, session.enemy.actor])
    await session.player.run_script(
        "() => document.body.appendChild(Object.assign(new Image(), { title: 'Vampire' })).remove()"
    )
    await session.wait_until_idle()
    await scene.scanner.record_page()
    assert scene.scanner.find_leaks() == [
        ("effect.name", "Resistant"),
        ("flags.leak", "7919"),
        ("message.content", "Lurker"),
        ("options.leak", "304"),
        ("page", "Vampire"),
        ("socket.data.dc", "609"),
    ]

"""The module's own attack dialog: system presets, configured data paths, and `opposed-2d6`."""

from playwright.async_api import Locator, expect

from tests.browser.foundry.session import (
    BRIDGE_EXPRESSION,
    MODULE_ID,
    FoundrySession,
    get_notification_text,
    locate_last_card,
)
from tests.fakes.foundry import Tab, actors
from tests.fakes.foundry.store import Data, generate_id
from tests.fakes.foundry.tab import Token
from tests.fakes.foundry.versions import only_on


def build_item(name: str, kind: str, **system: object) -> Data:
    return {"_id": generate_id(), "name": name, "type": kind, "system": {"equipped": True} | system}


def build_actor(name: str, kind: str, hp: int, *items: Data, **system: object) -> Data:
    token = {"name": name, "actorLink": kind == "character"}
    stored = {"hp": {"value": hp, "max": hp}} | system
    return {"name": name, "type": kind, "prototypeToken": token, "system": stored, "items": list(items)}


async def start_with_system(session: FoundrySession, system: str, hero: Data, enemy: Data) -> None:
    session.world.use_system(system)
    await session.start(hero, enemy)
    await session.wait_until_idle()


async def open_attack_dialog(session: FoundrySession, tab: Tab, target: Token) -> Locator:
    await tab.target_tokens(target)
    await tab.click("#called-shots-attack")
    return tab.page.locator(".cs-attack")


async def submit_attack(session: FoundrySession, tab: Tab, *faces: int) -> None:
    await tab.queue_dice(*faces)
    await tab.page.locator(".cs-attack").get_by_role("button", name="Roll", exact=True).click()
    await expect(tab.page.locator(".cs-attack")).to_have_count(0)
    await session.wait_until_idle()


async def play_attack(session: FoundrySession, tab: Tab, target: Token, *faces: int) -> None:
    await open_attack_dialog(session, tab, target)
    await submit_attack(session, tab, *faces)


async def get_source_value(session: FoundrySession, token: Token, path: str = "system.hp.value") -> object:
    script = "([uuid, path]) => foundry.utils.getProperty(fromUuidSync(uuid)._source, path)"
    return await session.player.run_script(script, [token.actor, path])


async def choose_wound(session: FoundrySession, container: Locator, row: str) -> None:
    await container.get_by_role("button", name=row).click()
    await session.wait_until_idle()


async def undo_last_shot(session: FoundrySession) -> None:
    await session.gm.click(locate_last_card(session.gm).get_by_role("button", name="Undo"))
    await session.wait_until_idle()


async def test_cairn_subtracts_armour_and_preserves_stored_hp_when_encumbered(session):
    load = build_item("Rocks", "item", quantity=10)
    hero = build_actor("Hero", "character", 5, build_item("Daggers", "weapon", damageFormula="d6+d6"), load)
    mail, club = build_item("Mail", "armor", armor=1), build_item("Club", "weapon", damageFormula="d8")
    await start_with_system(session, "cairn", hero, build_actor("Bandit", "npc", 9, mail, club, armor=0))

    await play_attack(session, session.player, session.enemy, 2, 5)
    assert await get_source_value(session, session.enemy) == 5
    await choose_wound(session, session.player.page.locator("#called-shots-asks"), "Knock it down")
    assert await session.gm.run_script(
        "(uuid) => fromUuidSync(uuid).statuses.has('prone')", session.enemy.actor
    )
    assert await get_source_value(session, session.enemy) == 5
    await expect(locate_last_card(session.gm).get_by_role("button", name="Half")).to_be_visible()
    await expect(locate_last_card(session.gm).get_by_role("button", name="Shield")).to_have_count(0)
    await undo_last_shot(session)
    assert (await get_source_value(session, session.enemy), session.get_wound_keys()) == (9, [])

    await session.gm.select_token(session.enemy)
    await play_attack(session, session.gm, session.hero, 2)
    await expect(locate_last_card(session.gm)).to_contain_text("2 damage is left over. Take it off STR")
    await expect(locate_last_card(session.gm)).to_contain_text("Which wound does Hero suffer?")
    await expect(locate_last_card(session.player)).not_to_contain_text("left over")
    assert await get_source_value(session, session.hero) == 5

    result = await session.gm.run_script(
        f"import('/modules/{MODULE_ID}/src/maintenance/self-test.mjs')"
        f".then(({{ runSelfTest }}) => runSelfTest({BRIDGE_EXPRESSION}))"
    )
    assert result["passed"], result["report"]


async def test_mork_borg_rolls_armour_and_parses_free_text_stats(session):
    equipment = build_item("Sword", "weapon", damageDie="1d6"), build_item("Shield", "shield")
    hero = build_actor("Hero", "character", 8, *equipment, build_item("Scale", "armor", tier={"value": "2"}))
    await start_with_system(
        session,
        "morkborg",
        hero,
        build_actor("Goblin", "creature", 6, armor="Ropy skin -d2", attack="Knife d8"),
    )

    await play_attack(session, session.player, session.enemy, 3, 2)
    assert await get_source_value(session, session.enemy) == 5

    await session.gm.select_token(session.enemy)
    await play_attack(session, session.gm, session.hero, 8, 4)
    assert await get_source_value(session, session.hero) == 5
    await choose_wound(session, locate_last_card(session.gm), "drop")
    equipped = [item["system"]["equipped"] for item in session.world.get_source(session.hero.actor)["items"]]
    assert equipped == [False, True, True]


@only_on("14-5.3")
async def test_into_the_odd_reminds_of_bleeding_and_applies_an_attack_from_an_outage(session):
    hero = build_actor(
        "Hero", "character", 6, build_item("Musket", "equipment", subType="weapon", damageFormula="1d8")
    )
    await start_with_system(session, "intotheodd", hero, build_actor("Thing", "encounter", 12, armour=2))
    session.world.add_combat(session.hero, session.enemy)
    await session.step_combat("startCombat")

    await play_attack(session, session.player, session.enemy, 8)
    await choose_wound(session, session.player.page.locator("#called-shots-asks"), "bleed")
    await session.step_combat("nextTurn")
    assert await get_source_value(session, session.enemy) == 5
    assert "Thing" in await get_notification_text(session.gm)

    await session.start_outage()
    await play_attack(session, session.player, session.enemy, 3)
    await session.end_outage()
    assert await get_source_value(session, session.enemy) == 4


async def test_data_paths_are_validated_and_work_with_two_rulebooks(session):
    def build_fighter(name: str, kind: str) -> Data:
        body = {"life": {"value": 30, "max": 30}, "guard": 3, "ward": 12, "grit": 4, "motto": "Ha"}
        return build_actor(name, kind, 0, build_item("Axe", "gear", dice="1d6+2")) | {"system": body}

    await start_with_system(
        session, "homebrew", build_fighter("Hero", "character"), build_fighter("Knight", "npc")
    )
    gm, player = session.gm, session.player
    assert "does not know where this system keeps hit points" in await get_notification_text(gm)

    await (await gm.open_settings()).get_by_role("button", name="Set data paths").click()
    window = gm.page.locator("#called-shots-paths")
    hp, save = window.get_by_label("Hit points", exact=True), window.get_by_role("button", name="Save")
    for path, expected_message in (
        ("life", "A path starts with system."),
        ("system.health", "Hero has nothing at system.health"),
        ("system.motto", "is not a number"),
        ("system.life", "Try system.life.value"),
    ):
        await hp.fill(path)
        await expect(window).to_contain_text(expected_message)
    await save.click()
    assert "Nothing was saved" in await get_notification_text(gm)
    paths = {
        "hp": "life.value",
        "maxHp": "life.max",
        "defence": "guard",
        "endurance": "grit",
        "damage": "dice",
    }
    for name, path in (paths | {"ac": "ward", "equipped": "equipped"}).items():
        await window.locator(f'[name="{name}"]').fill(f"system.{path}")
    await expect(window).to_contain_text("Hero: 1d6+2 (Axe)")
    await save.click()
    await expect(window).to_have_count(0)
    await session.wait_until_idle()

    await gm.page.locator("#settings-config").get_by_label("Close Window").click()
    await play_attack(session, player, session.enemy, 11, 3)
    await play_attack(session, player, session.enemy, 12, 3)
    assert await get_source_value(session, session.enemy, "system.life.value") == 25

    await gm.queue_dice(1)
    await (
        (await open_attack_dialog(session, player, session.enemy))
        .get_by_label("Called shot")
        .select_option("right-hand")
    )
    await submit_attack(session, player, 19, 18, 1)
    await session.world.wait_until(session.get_wound_keys)
    assert (session.get_wound_keys(), len(session.get_flagged_messages("answer"))) == (["hand-hurt"], 1)
    await undo_last_shot(session)

    await session.send_request(type="configure", rules="opposed-2d6")
    await session.world.wait_until(lambda: session.get_menu().get("opposed"))
    form = await open_attack_dialog(session, player, session.enemy)
    await form.get_by_label("Attack bonus").fill("2")
    await form.locator('[data-part="left-arm"]').press("Enter")
    await form.get_by_label("Damage", exact=True).fill("axe")
    await form.get_by_role("button", name="Roll", exact=True).click()
    assert "cannot be rolled" in await get_notification_text(player)
    await form.get_by_label("Damage", exact=True).fill("1d6+2")
    # 2 - 4 + 9 ties with 3 + 4, and 4 damage reaches Endurance.
    await submit_attack(session, player, 4, 5, 2, 2, 2)
    assert await get_source_value(session, session.enemy, "system.life.value") == 21
    assert session.get_wound_keys() == ["opposed-2d6.crippled"]


async def test_opposed_2d6_replaces_the_d20_in_dnd5e(session):
    await session.start()
    await session.send_request(type="configure", rules="opposed-2d6")
    await session.world.wait_until(lambda: session.get_menu().get("opposed"))
    player = session.player
    await player.target_tokens(session.enemy)
    for faces, hp in (((1, 1, 6, 6, 5), 59), ((3, 3, 3, 3, 5), 50)):
        await player.use_item("Longsword")
        await expect(player.roll_dialog).to_have_count(0)
        await expect(player.page.get_by_label("Attack bonus")).to_have_value("7")
        await submit_attack(session, player, *faces)
        assert await session.get_hp() == hp


async def test_opposed_2d6_leaves_an_attack_that_it_cannot_resolve_to_the_gm(session):
    hero = actors.build_hero()
    hero["items"].append(actors.build_item("Net", "weapon", {"type": "attack"}, equipped=True, quantity=1))
    await session.start(hero)
    await session.send_request(type="configure", rules="opposed-2d6")
    player = session.player
    await player.target_tokens(session.enemy)
    await player.use_item("Net")
    await expect(player.roll_dialog).to_be_visible()
    await expect(player.roll_dialog.get_by_label("Called shot")).to_have_count(0)
    await player.submit_roll(faces=[15])
    await session.wait_until_idle()
    assert (session.get_flagged_messages("attack"), session.get_flagged_messages("card")) == ([], [])

    # A token whose actor is gone is no target, and must not stop the roll.
    await session.gm.call_method(session.enemy.base_actor, "delete")
    await player.use_item("Longsword")
    await expect(player.roll_dialog).to_be_visible()

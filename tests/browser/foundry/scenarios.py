"""Typical turns of dnd5e play. They run on hand-written actors and on dnd5e's own compendium actors.

Unless a scenario says otherwise, the enemy has a hill giant's numbers: AC 13, 105 HP and Constitution +4. An
arm adds 2 to the AC, and is wounded by a failed Constitution save whose DC is the damage.
"""

from dataclasses import dataclass

from playwright.async_api import expect

from tests.browser.foundry.session import MODULE_ID, FoundrySession, click_button
from tests.fakes.foundry import Tab
from tests.fakes.foundry.tab import Token

GIANT_HP = 105
GIANT_SAVE_BONUS = 4
HIT_FACES, MISS_FACES, CRITICAL_FACES = (17, 18), (2, 3), (20, 20)

# A sheet's click on an activity, without the dialog that selects a spell slot.
USE_SCRIPT = """([itemName, activityName]) => {
  const actor = canvas.tokens.controlled[0]?.actor ?? game.user.character;
  const { activities } = actor.items.getName(itemName).system;
  const activity = activityName ? activities.getName(activityName) : activities.contents[0];
  activity.use({}, { configure: false });
}"""


@dataclass(frozen=True)
class DamageRoll:
    """An item, the dice that its damage roll must consume, and the expected total."""

    item: str
    faces: tuple[int, ...]
    total: int
    activity: str = ""


@dataclass
class Attacker:
    """Rolls for the selected token or the character of `tab`. Each roll must consume all of its faces."""

    session: FoundrySession
    tab: Tab

    async def use_item(self, item: str, activity: str = "") -> None:
        await self.tab.run_script(USE_SCRIPT, [item, activity])

    async def roll_attack(self, target: Token, part: str, faces=HIT_FACES, *, item: str = "") -> None:
        """Attack with `item`, or else from the last usage card. An empty `part` is an ordinary attack."""
        await self.tab.target_tokens(target)
        if item:
            await self.use_item(item)
        else:
            await self._click_last_button("rollAttack")
        await self.tab.roll_dialog.locator('select[name="calledShot"]').select_option(part)
        await self._submit_roll(faces if part else faces[:1], "normal")

    async def roll_damage(self, damage: DamageRoll, target: Token | None = None) -> None:
        """Click Damage on the last usage card of `damage.item`, and accept the dialog's defaults."""
        if target:
            await self.tab.target_tokens(target)
        await self._click_last_button("rollDamage", damage.item)
        await self._submit_roll(damage.faces)

    async def roll_extra_damage(self, damage: DamageRoll) -> None:
        await self.use_item(damage.item, damage.activity)
        await expect(self.tab.roll_dialog.get_by_label("Part of the called shot at")).to_be_checked()
        await self._submit_roll(damage.faces)

    async def _click_last_button(self, action: str, item: str = "") -> None:
        cards = self.tab.chat.filter(has_text=item) if item else self.tab.chat
        await cards.locator(f'[data-action="{action}"]').last.dispatch_event("click")

    async def _submit_roll(self, faces: tuple[int, ...], button: str | None = None) -> None:
        await self.tab.submit_roll(button, faces)
        await self.session.wait_until_idle()
        assert await self.tab.page.evaluate("fakeFoundry.faces") == [], f"not all of {faces} were rolled"


async def get_state(session: FoundrySession, token: Token | str | None = None) -> tuple[int, list[str]]:
    """Return the HP and the wound keys of `token`, which defaults to the enemy."""
    return await session.get_hp(token), session.get_wound_keys(token)


async def get_saves(session: FoundrySession, card_index: int) -> list[tuple[int, int, bool]]:
    """Return the DC, total and result of each save of the shot whose card has `card_index`."""
    incident_id = session.get_flagged_messages("card")[card_index]["flags"][MODULE_ID]["incident"]
    [incident] = (await session.send_request(type="get-incidents", ids=[incident_id]))["incidents"]
    return [(save["dc"], save["total"], save["passed"]) for save in incident["outcome"].get("saves", [])]


async def click_on_card(session: FoundrySession, card_index: int, name: str) -> None:
    await click_button(session, session.gm.page.locator("#chat .cs-card").nth(card_index), name)


async def queue_enemy_save(session: FoundrySession, total: int) -> None:
    await session.gm.queue_dice(total - GIANT_SAVE_BONUS)


async def play_extra_attack(session: FoundrySession, first: DamageRoll, second: DamageRoll) -> None:
    """Roll two attacks from one card before any damage. Each hit has its own DC, wound and Undo."""
    fighter, giant = Attacker(session, session.player), session.enemy
    await fighter.roll_attack(giant, "left-leg", item=first.item)
    await fighter.roll_attack(giant, "right-arm")
    await queue_enemy_save(session, second.total - 1)
    await fighter.roll_damage(second)
    assert await get_state(session) == (GIANT_HP - second.total, ["arm-hurt"])
    await fighter.roll_damage(first)
    assert await get_state(session) == (GIANT_HP - first.total - second.total, ["arm-hurt", "leg-hurt"])
    assert await get_saves(session, 1) == [(second.total, second.total - 1, False)]
    assert (await session.player.get_actor_state(giant)).speed == 20

    await click_on_card(session, 0, "Undo")
    assert await get_state(session) == (GIANT_HP - second.total, ["arm-hurt"])
    assert (await session.player.get_actor_state(giant)).speed == 40


async def play_sneak_attack(session: FoundrySession, weapon: DamageRoll, sneak_attack: DamageRoll) -> None:
    """The save passes against the weapon's damage, and fails against the sum. Shield returns both rolls."""
    rogue, total = Attacker(session, session.player), weapon.total + sneak_attack.total
    await rogue.roll_attack(session.enemy, "right-arm", (10, 15), item=weapon.item)
    await queue_enemy_save(session, weapon.total)
    await rogue.roll_damage(weapon)
    assert await get_state(session) == (GIANT_HP - weapon.total, [])
    await rogue.roll_extra_damage(sneak_attack)
    assert await get_state(session) == (GIANT_HP - total, ["arm-hurt"])
    assert await get_saves(session, 0) == [(total, weapon.total, False)]

    await click_on_card(session, 0, "Shield")
    assert await get_state(session) == (GIANT_HP, [])


async def play_critical_smite(session: FoundrySession, weapon: DamageRoll, smite: DamageRoll) -> None:
    """A smite on a critical hit rolls its dice twice. Undo and Redo move both rolls."""
    paladin, total = Attacker(session, session.player), weapon.total + smite.total
    await paladin.roll_attack(session.enemy, "right-arm", CRITICAL_FACES, item=weapon.item)
    await queue_enemy_save(session, 20)
    await paladin.roll_damage(weapon)
    assert await get_state(session) == (GIANT_HP - weapon.total, [])
    await paladin.roll_extra_damage(smite)
    assert await get_saves(session, 0) == [(total, 20, False)]
    assert await get_state(session) == (GIANT_HP - total, ["arm-hurt", "arm-useless"])

    await click_on_card(session, 0, "Undo")
    assert await get_state(session) == (GIANT_HP, [])
    await click_on_card(session, 0, "Redo")
    assert await get_state(session) == (GIANT_HP - total, ["arm-hurt", "arm-useless"])


async def play_hunters_mark(session: FoundrySession, bow: DamageRoll, mark: DamageRoll) -> None:
    """The mark is rolled after each of two hits, and joins the hit that it follows."""
    ranger, total = Attacker(session, session.player), bow.total + mark.total
    await queue_enemy_save(session, total - 1)
    for part in ("right-arm", "left-leg"):
        await ranger.roll_attack(session.enemy, part, item=bow.item)
        await ranger.roll_damage(bow)
        await ranger.roll_extra_damage(mark)
    assert await get_state(session) == (GIANT_HP - 2 * total, ["arm-hurt", "leg-hurt"])
    assert await get_saves(session, 0) == [(total, total - 1, False)]

    await click_on_card(session, 0, "Undo")
    assert await get_state(session) == (GIANT_HP - total, ["leg-hurt"])


async def play_scorching_ray(session: FoundrySession) -> None:
    """Three rays at two giants: an aimed hit, an aimed miss, and an ordinary hit that the tray applies."""
    caster, giant = Attacker(session, session.player), session.enemy
    other_giant = session.world.place_token(giant.base_actor)
    await caster.roll_attack(giant, "right-arm", item="Scorching Ray")
    await caster.roll_attack(giant, "left-leg", MISS_FACES)
    await caster.roll_attack(other_giant, "")
    await queue_enemy_save(session, 10)
    await caster.roll_damage(DamageRoll("Scorching Ray", (5, 6), 11), giant)
    await caster.roll_damage(DamageRoll("Scorching Ray", (1, 2), 3), other_giant)
    assert await get_state(session, other_giant) == (GIANT_HP, [])
    for tray in await session.gm.chat.locator("damage-application .apply-damage").all():
        await tray.dispatch_event("click")
    await session.wait_until_idle()
    assert await get_state(session) == (GIANT_HP - 11, ["arm-hurt"])
    assert await get_state(session, other_giant) == (GIANT_HP - 3, [])
    assert await get_saves(session, 0) == [(11, 10, False)]

    await click_on_card(session, 0, "Undo")
    assert [await session.get_hp(token) for token in (giant, other_giant)] == [GIANT_HP, GIANT_HP - 3]


async def play_eldritch_blast(session: FoundrySession, bonus: int = 0) -> None:
    """Of two beams only the first is critical. Each has one d10, also at level 5, plus `bonus`."""
    warlock, giant = Attacker(session, session.player), session.enemy
    critical_beam = DamageRoll("Eldritch Blast", (7, 8), 15 + bonus)
    beam = DamageRoll("Eldritch Blast", (4,), 4 + bonus)
    await warlock.roll_attack(giant, "right-arm", CRITICAL_FACES, item=beam.item)
    await warlock.roll_attack(giant, "left-leg")
    await warlock.roll_damage(beam)
    await queue_enemy_save(session, 14)
    await warlock.roll_damage(critical_beam)
    expected_hp = GIANT_HP - beam.total - critical_beam.total
    assert await get_state(session) == (expected_hp, ["arm-hurt", "arm-useless", "leg-hurt"])
    assert await get_saves(session, 0) == [(critical_beam.total, 14, False)]

    await click_on_card(session, 0, "Undo")
    assert await get_state(session) == (GIANT_HP - beam.total, ["leg-hurt"])


async def play_multiattack(
    session: FoundrySession, first: DamageRoll, second: DamageRoll, save_bonus: int
) -> None:
    """The enemy attacks the hero twice. The player rolls the save, and Shield stops only the lower roll."""
    monster, hero, player = Attacker(session, session.gm), session.hero, session.player
    initial = await player.get_actor_state(hero)
    await session.gm.select_token(session.enemy)
    await monster.roll_attack(hero, "left-leg", (initial.ac - 3, 19), item=first.item)
    await monster.roll_damage(first)
    await monster.roll_attack(hero, "left-arm", (19, 19), item=second.item)
    await monster.roll_damage(second)
    prompt_window = player.page.locator("#called-shots-asks")
    await expect(prompt_window).to_contain_text(f"DC {second.total}")
    await player.queue_dice(2)
    await click_button(session, prompt_window, "Roll Constitution")
    assert await get_saves(session, 1) == [(second.total, 2 + save_bonus, False)]
    expected_hp = initial.hp - first.total - second.total
    assert await get_state(session, hero) == (expected_hp, ["arm-hurt", "leg-hurt"])

    for card_index in (0, 1):
        await click_on_card(session, card_index, "Shield")
    assert await get_state(session, hero) == (initial.hp - second.total, ["arm-hurt"])


async def play_legendary_dragon(session: FoundrySession, weapon: DamageRoll, bite: DamageRoll) -> None:
    """The enemy is an adult red dragon: AC 19, 256 HP. The hero resists fire, which is 7 of its `bite`."""
    hero, dragon = Attacker(session, session.player), Attacker(session, session.gm)
    await hero.roll_attack(session.enemy, "left-wing", CRITICAL_FACES, item=weapon.item)
    await session.gm.queue_dice(1)
    await hero.roll_damage(weapon)
    assert await get_state(session) == (256 - weapon.total, ["wing-hurt", "wing-useless"])
    await session.gm.click(
        session.gm.chat.locator("button:not(.cs-card button)", has_text="Legendary Resistance")
    )
    await session.wait_until_idle()
    assert await get_state(session) == (256 - weapon.total, [])
    assert [(dc, passed) for dc, _, passed in await get_saves(session, 0)] == [(weapon.total, True)]
    uses_script = "(uuid) => fromUuidSync(uuid).system.resources.legres.value"
    assert await session.gm.run_script(uses_script, session.enemy.actor) == 2

    initial_hp = await session.get_hp(session.hero)
    await session.gm.select_token(session.enemy)
    await dragon.roll_attack(session.hero, "left-leg", item=bite.item)
    await dragon.roll_damage(bite)
    assert await get_state(session, session.hero) == (initial_hp - (bite.total - 4), ["leg-hurt"])
    await click_on_card(session, 1, "Undo")
    assert await get_state(session, session.hero) == (initial_hp, [])


async def transform_hero(session: FoundrySession, transform_script: str) -> str:
    """Transform the hero, wait until the aim menu has the form's body, and return the form's UUID."""
    form = await session.gm.run_script(transform_script, session.hero.uuid)
    await session.world.wait_until(lambda: form in session.get_menu()["creatures"])
    return form


async def play_wild_shape(session: FoundrySession, club: DamageRoll, transform_script: str) -> None:
    """Under the 2024 rules a form shares the druid's HP, and adds 5 temporary HP at level 5.

    `transform_script` takes the token's UUID, returns the form's UUID, and defines `revert`.
    """
    giant, gm = Attacker(session, session.gm), session.gm
    initial_hp = await session.get_hp(session.hero)
    form = await transform_hero(session, transform_script)
    await gm.select_token(session.enemy)
    await giant.roll_attack(session.hero, "front-left-leg", item=club.item)
    await giant.roll_damage(club)
    assert await get_state(session, form) == (initial_hp + 5 - club.total, ["limping"])

    await gm.run_script("revert()")
    await session.wait_until_idle()
    hp, wounds = await get_state(session, session.hero)
    assert (hp, len(wounds)) == (initial_hp + 5 - club.total, 1)
    await click_on_card(session, 0, "Undo")
    state = await gm.get_actor_state(session.hero)
    assert (state.hp, state.speed, session.get_wound_keys(session.hero)) == (initial_hp, 30, [])

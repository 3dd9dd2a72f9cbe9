"""The shared scenarios, played by dnd5e's pregenerated heroes and monsters under both rules versions."""

import pytest

from tests.browser.contract.compendium import load_actor, load_item
from tests.browser.foundry import scenarios
from tests.browser.foundry.scenarios import Attacker, DamageRoll, click_on_card, get_state

MONSTER_PACKS = {2014: "monsters", 2024: "actors24"}

TRANSFORM_SCRIPT = """async (uuid) => {
  const token = fromUuidSync(uuid), sheet = { close() {}, render() {} };
  Object.defineProperty(CONFIG.Actor.documentClass.prototype, "sheet", { value: sheet });
  const [{ settings }] = token.actor.items.getName("Wild Shape").system.activities.getByType("transform");
  await token.actor.transformInto(game.actors.getName("Wolf"), settings);
  globalThis.revert = async () => void (await token.actor.revertOriginalForm());
  return token.actor.uuid;
}"""

both_editions = pytest.mark.parametrize("edition", [2014, 2024])


@pytest.fixture
def start_session(session, dnd5e, edition):
    def load_hero(name: str, item_paths: tuple[str, ...]) -> dict:
        if edition == 2024:
            return load_actor(dnd5e, f"actors24/premades/level-5/{name.partition('-')[0]}")
        hero = load_actor(dnd5e, f"heroes/{name}")
        hero["items"] += [load_item(dnd5e, path) for path in item_paths]
        hero["system"]["attributes"]["hp"] |= {"value": 40, "max": 40}
        hero["system"]["spells"] |= {"spell1": {"value": 4}, "spell2": {"value": 2}}
        next(item for item in hero["items"] if item["type"] == "class")["system"]["levels"] = 5
        return hero

    async def start(hero: str, *item_paths: str, enemy: str = "giant/hill-giant") -> None:
        """Start with a level 5 `hero`. The 2014 pack has only level 1, so add levels and `item_paths`."""
        session.world.set_setting("dnd5e.rulesVersion", "legacy" if edition == 2014 else "modern")
        session.world.add_actor(load_actor(dnd5e, f"{MONSTER_PACKS[edition]}/beast/wolf"))
        await session.start(
            load_hero(hero, item_paths), load_actor(dnd5e, f"{MONSTER_PACKS[edition]}/{enemy}")
        )

    return start


@pytest.mark.parametrize(
    ("edition", "first", "second"),
    [
        (2014, DamageRoll("Longsword", (2,), 5), DamageRoll("Longsword", (8,), 11)),
        (2024, DamageRoll("Greatsword", (3, 3), 10), DamageRoll("Greatsword", (5, 6), 15)),
    ],
)
async def test_fighter(session, start_session, first, second):
    feature = "classfeatures/fighter/fighter-features/extra-attack"
    await start_session("randal-human-fighter", feature)
    await scenarios.play_extra_attack(session, first, second)


@pytest.mark.parametrize(
    ("edition", "weapon"), [(2014, DamageRoll("Rapier", (6,), 8)), (2024, DamageRoll("Shortsword", (4,), 8))]
)
async def test_rogue(session, start_session, weapon):
    await start_session("riswynn-dwarf-rogue")
    await scenarios.play_sneak_attack(session, weapon, DamageRoll("Sneak Attack", (3, 4, 5), 12))


@pytest.mark.parametrize(
    ("edition", "weapon", "activity"),
    [(2014, DamageRoll("Longsword", (4, 5, 2), 14), ""), (2024, DamageRoll("Warhammer", (4, 5), 13), "Cast")],
)
async def test_paladin(session, start_session, weapon, activity):
    """The 2014 half-orc's Savage Attacks adds a third weapon die."""
    feature = "classfeatures/paladin/paladin-features/divine-smite"
    await start_session("krusk-half-orc-paladin", feature)
    await scenarios.play_critical_smite(
        session, weapon, DamageRoll("Divine Smite", (2, 3, 4, 5), 14, activity)
    )


@pytest.mark.parametrize(("edition", "bow_total"), [(2014, 8), (2024, 11)])
async def test_ranger(session, start_session, bow_total):
    """The 2024 ranger's Bracers of Archery add 2 damage."""
    await start_session("quillathe-elf-ranger", "spells/1st-level/hunters-mark")
    mark = DamageRoll("Hunter's Mark", (6,), 6, "Bonus Mark Damage")
    await scenarios.play_hunters_mark(session, DamageRoll("Longbow", (5,), bow_total), mark)


@both_editions
async def test_scorching_ray(session, start_session):
    await start_session("zanna-gnome-wizard", "spells/2nd-level/scorching-ray")
    await scenarios.play_scorching_ray(session)


@pytest.mark.parametrize(("edition", "bonus"), [(2014, 0), (2024, 3)])
async def test_eldritch_blast(session, start_session, bonus):
    """The 2024 warlock has Agonizing Blast, which is an enchantment of the spell."""
    await start_session("sefris-half-elf-warlock")
    await scenarios.play_eldritch_blast(session, bonus)


@pytest.mark.parametrize(
    ("edition", "first", "second"),
    [
        (2014, DamageRoll("Beak", (4,), 9), DamageRoll("Claws", (3, 4), 12)),
        (2024, DamageRoll("Rend", (1, 3), 9), DamageRoll("Rend", (3, 4), 12)),
    ],
)
async def test_multiattack(session, start_session, first, second):
    await start_session("zanna-gnome-wizard", enemy="monstrosity/owlbear")
    await session.gm.select_token(session.enemy)
    await Attacker(session, session.gm).use_item("Multiattack")
    await scenarios.play_multiattack(session, first, second, save_bonus=2)


@pytest.mark.parametrize(
    ("edition", "weapon", "bite"),
    [
        (2014, DamageRoll("Greatsword", (5, 5, 5, 5), 20), DamageRoll("Bite", (1, 2, 3, 4), 18)),
        (2024, DamageRoll("Dagger", (4, 4), 10), DamageRoll("Rend", (3, 3, 4), 18)),
    ],
)
async def test_legendary_dragon(session, start_session, weapon, bite):
    await start_session(
        "morthos-tiefling-sorcerer", "items/weapon/greatsword", enemy="dragon/adult-red-dragon"
    )
    await scenarios.play_legendary_dragon(session, weapon, bite)


@pytest.mark.parametrize("edition", [2024])
async def test_wild_shape_2024(session, start_session):
    await start_session("aoth-human-druid")
    await scenarios.play_wild_shape(session, DamageRoll("Tree Club", (1, 2, 3), 11), TRANSFORM_SCRIPT)


@pytest.mark.parametrize("edition", [2014])
async def test_wild_shape_2014(session, start_session):
    """The wolf has 11 HP of its own, so an override of a shot at it never changes the druid's HP."""
    feature = "classfeatures/druid/druid-features/wild-shape"
    await start_session("aoth-human-druid", feature)
    giant, gm = Attacker(session, session.gm), session.gm
    form = await scenarios.transform_hero(session, TRANSFORM_SCRIPT)
    await gm.select_token(session.enemy)
    await giant.roll_attack(session.hero, "front-left-leg", item="Greatclub")
    await giant.roll_damage(DamageRoll("Greatclub", (1, 1, 1), 8))
    assert await get_state(session, form) == (3, ["limping"])
    await click_on_card(session, 0, "Half")
    assert await get_state(session, form) == (7, ["limping"])

    await gm.run_script("revert()")
    await session.wait_until_idle()
    hp, wounds = await get_state(session, session.hero)
    assert (hp, len(wounds)) == (40, 1)
    await click_on_card(session, 0, "Undo")
    assert await get_state(session, session.hero) == (40, [])

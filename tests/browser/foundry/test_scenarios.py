"""The shared scenarios on hand-written actors. `contract/test_scenarios.py` plays them on dnd5e's own."""

from tests.browser.foundry import scenarios
from tests.browser.foundry.scenarios import DamageRoll
from tests.fakes.foundry import actors
from tests.fakes.foundry.versions import any_version

pytestmark = any_version

# The fake has no `transformInto`, so this makes its writes for the 2024 Wild Shape.
TRANSFORM_SCRIPT = """async (uuid) => {
  const token = fromUuidSync(uuid), druid = token.actor, data = druid.toObject();
  data.flags.dnd5e = { originalActor: druid.id, isPolymorphed: true, previousActorIds: [druid.id],
    transformOptions: { preset: "wildshape", keep: ["hp", "tempHP", "type"] } };
  data.system.attributes.hp.temp = 5;
  const form = await Actor.create({ ...data, name: `${druid.name} (Wolf)`, effects: [] });
  await token.update({ actorId: form.id, name: form.name });
  globalThis.revert = async () => {
    Hooks.callAll("dnd5e.revertOriginalForm", form, {});
    const { value, temp } = form.system.attributes.hp;
    await token.update({ actorId: druid.id });
    await druid.update({ "system.attributes.hp": { value, temp } });
    await form.delete();
  };
  return form.uuid;
}"""


def build_attack_spell(name: str, dice: str, damage_type: str) -> dict:
    spell = actors.build_fire_bolt() | {"name": name}
    [activity] = spell["system"]["activities"].values()
    activity["damage"]["parts"] = [actors.build_damage(dice, damage_type)]
    return spell


def build_giant(*items: dict, hp: int = scenarios.GIANT_HP, **system: dict) -> dict:
    giant = actors.build_ogre("Hill Giant", hp=hp, abilities={"con": {"value": 19}}, **system)
    giant["system"]["attributes"]["ac"]["flat"] = 13
    giant["items"] += items
    return giant


async def start_session(session, *items: dict, enemy: dict | None = None, **system: dict) -> None:
    hero = actors.build_hero(**system)
    hero["items"] += items
    await session.start(hero, enemy or build_giant())


async def test_fighter(session):
    await start_session(session)
    rolls = DamageRoll("Longsword", (2,), 6), DamageRoll("Longsword", (8,), 12)
    await scenarios.play_extra_attack(session, *rolls)


async def test_rogue(session):
    await start_session(session, actors.build_extra_damage("Sneak Attack", "3d6"))
    rolls = DamageRoll("Longsword", (4,), 8), DamageRoll("Sneak Attack", (3, 4, 5), 12)
    await scenarios.play_sneak_attack(session, *rolls)


async def test_paladin(session):
    await start_session(session, actors.build_extra_damage("Smite", "2d8", "radiant", activation="bonus"))
    rolls = DamageRoll("Longsword", (4, 5), 13), DamageRoll("Smite", (2, 3, 4, 5), 14)
    await scenarios.play_critical_smite(session, *rolls)


async def test_ranger(session):
    await start_session(session, actors.build_extra_damage("Hunter's Mark", "1d6", "force"))
    rolls = DamageRoll("Longbow", (5,), 7), DamageRoll("Hunter's Mark", (6,), 6)
    await scenarios.play_hunters_mark(session, *rolls)


async def test_scorching_ray(session):
    await start_session(session, build_attack_spell("Scorching Ray", "2d6", "fire"))
    await scenarios.play_scorching_ray(session)


async def test_eldritch_blast(session):
    await start_session(session, build_attack_spell("Eldritch Blast", "1d10", "force"))
    await scenarios.play_eldritch_blast(session)


async def test_multiattack(session):
    await start_session(session, enemy=build_giant(actors.build_weapon("Fist", "1d6", "bludgeoning")))
    rolls = DamageRoll("Fist", (5,), 9), DamageRoll("Greatclub", (4, 4), 12)
    await scenarios.play_multiattack(session, *rolls, save_bonus=5)


async def test_legendary_dragon(session):
    bite = actors.build_weapon("Bite", "2d10", "piercing", extra=actors.build_damage("2d6", "fire"))
    details, resources = {"type": {"value": "dragon"}}, {"legres": {"max": 3, "spent": 0}}
    dragon = actors.build_ogre(
        "Adult Red Dragon", hp=256, resources=resources, attributes={"movement": {"fly": 80}}
    )
    dragon["system"]["details"] |= details
    dragon["items"] = [bite]
    await start_session(session, enemy=dragon, traits={"dr": {"value": ["fire"]}})
    rolls = DamageRoll("Longsword", (7, 7), 18), DamageRoll("Bite", (3, 4, 3, 4), 18)
    await scenarios.play_legendary_dragon(session, *rolls)


async def test_wild_shape(session):
    await start_session(session)
    await scenarios.play_wild_shape(session, DamageRoll("Greatclub", (3, 4), 11), TRANSFORM_SCRIPT)

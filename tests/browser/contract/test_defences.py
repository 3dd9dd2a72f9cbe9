"""The server's defences, which the odds use, against dnd5e's `calculateDamage`, which a hit uses."""

from random import Random

import msgspec

from called_shots import Stats
from called_shots.resolution.defences import apply_defences
from called_shots.resolution.questions import Defences, Harm
from tests.browser.contract import actors
from tests.browser.foundry.session import MODULE_ID

ACTOR_COUNT, HITS_PER_ACTOR = 150, 20
DAMAGE_TYPES = ["slashing", "piercing", "fire", "poison"]
PROPERTIES = ["mgc", "sil", "ada"]
ATTACKER_RULES = ["ignore-immunity", "ignore-resistance", "ignore-vulnerability", "downgrade"]

COMPUTE_SCRIPT = f"""async ([uuid, cases]) => {{
  const directory = "/modules/{MODULE_ID}/src/systems/dnd5e";
  const {{ readSheet }} = await import(`${{directory}}/sheets.mjs`);
  const {{ computeDamageTaken }} = await import(`${{directory}}/hit-points.mjs`);
  return JSON.stringify(cases.map(({{ changes, hits }}) => {{
    const actor = fromUuidSync(uuid).clone(changes, {{ keepId: true }});
    const amounts = hits.map(({{ parts, multiplier }}) => computeDamageTaken(actor, parts, multiplier));
    return {{ stats: readSheet(actor).stats, amounts }};
  }}));
}}"""


def sample_subset(random, values, probability):
    return [value for value in values if random.random() < probability]


def generate_actor_changes(random):
    traits = {
        trait: {
            "value": sample_subset(random, DAMAGE_TYPES, 0.25) + sample_subset(random, ["ALL"], 0.1),
            "bypasses": sample_subset(random, PROPERTIES, 0.3),
        }
        for trait in ("dr", "di", "dv")
    }
    formulas = ["-3", "-8", "2", "-@abilities.str.mod", ""]
    traits["dm"] = {
        "amount": {
            key: random.choice(formulas) for key in sample_subset(random, [*DAMAGE_TYPES, "ALL"], 0.3)
        },
        "bypasses": sample_subset(random, PROPERTIES, 0.3),
    }
    statuses = sample_subset(random, ["petrified"], 0.15)
    return {
        "system": {"traits": traits, "attributes": {"hp": {"dt": random.choice([0, 0, 5, 15])}}},
        "effects": [{"_id": "a" * 16, "name": "Stone", "statuses": statuses}],
    }


def generate_hit(random):
    parts = []
    for damage_type in random.sample([*DAMAGE_TYPES, ""], random.randint(1, 3)):
        rules = [
            f"{rule}:{random.choice([damage_type or 'ALL', 'ALL'])}"
            for rule in sample_subset(random, ATTACKER_RULES, 0.05)
        ]
        properties = sample_subset(random, PROPERTIES, 0.3) + rules
        parts.append({"amount": random.randint(0, 20), "type": damage_type, "properties": properties})
    return {"parts": parts, "multiplier": random.choice([1, 1, 1, 2, 0.5, 0.25, 1.5])}


async def test_server_computes_the_same_damage_as_dnd5e(session):
    random = Random(1)
    cases = [
        {
            "changes": generate_actor_changes(random),
            "hits": [generate_hit(random) for _ in range(HITS_PER_ACTOR)],
        }
        for _ in range(ACTOR_COUNT)
    ]
    uuid = session.world.add_actor(actors.build_ogre())
    gm = await session.world.open_tab("GM")
    results = msgspec.json.decode(await gm.run_script(COMPUTE_SCRIPT, [uuid, cases]))

    all_stats = [msgspec.convert(result["stats"], Stats) for result in results]
    for case, stats, result in zip(cases, all_stats, results, strict=True):
        for hit, expected in zip(case["hits"], result["amounts"], strict=True):
            question = Defences("", msgspec.convert(hit["parts"], tuple[Harm, ...]), hit["multiplier"])
            assert apply_defences(stats, question) == expected, (case["changes"], hit)
    # The generated data must have reached the actors.
    assert {stats.damage_threshold for stats in all_stats} == {0, 5, 15}
    assert {amount for stats in all_stats for amount in stats.damage_modifiers.values()} == {-8, -4, -3, 2}
    petrified = [stats for stats in all_stats if "petrified" in stats.conditions]
    assert petrified
    assert all("ALL" in stats.resistances + stats.immunities for stats in petrified)

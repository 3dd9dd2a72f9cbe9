"""Body inference, GM corrections and house-rule body plans. The expected bodies are model-labelled."""

from collections import Counter
from time import process_time

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from called_shots import DataError, Stats, english
from called_shots.model.bodies import (
    BODIES,
    get_all_bodies,
    infer_body,
    is_body_unsure,
    resolve_body,
    resolve_public_body,
)
from called_shots.model.body import KINDS, MAX_COUNT, Correction, CustomPart, Plan
from called_shots.package_data import load_package_data
from tests.support.srd_monsters import SRD_MONSTERS_PATH, is_held_out, load_monsters, read_stats

needs_srd_monsters = pytest.mark.skipif(
    not SRD_MONSTERS_PATH.exists(), reason="the SRD monsters are not in ../shared/srd/monsters.json"
)
COLOURS = ("Black", "Blue", "Brass", "Bronze", "Copper", "Gold", "Green", "Red", "Silver", "White")
DRAGON_NAME_TEMPLATES = ("{} Dragon Wyrmling", "Young {} Dragon", "Adult {} Dragon", "Ancient {} Dragon")

# Key: a body plan and its part-count overrides. Value: the SRD monsters that have that body.
SRD_BODIES = {
    "humanoid": """Ape, Giant Ape, Flesh Golem, Azer, Djinni, Efreeti, Dryad, Green Hag, Satyr, Sea Hag,
        Chain Devil, Dretch, Night Hag, Rakshasa, Cloud Giant, Fire Giant, Frost Giant, Hill Giant, Ogre, Oni,
        Stone Giant, Storm Giant, Troll, Acolyte, Archmage, Assassin, Bandit Captain, Bandit, Berserker,
        Bugbear, Commoner, Cult Fanatic, Cultist, Deep Gnome, Drow, Druid, Duergar, Gladiator, Goblin, Guard,
        Hobgoblin, Knight, Mage, Noble, Orc, Priest, Scout, Spy, Thug, Tribal Warrior, Veteran, Doppelganger,
        Medusa, Ghast, Ghoul, Lich, Mummy Lord, Mummy, Ogre Zombie, Vampire Spawn, Vampire, Wight, Zombie""",
    "humanoid tail=1": """Baboon, Barbed Devil, Bearded Devil, Quasit, Gnoll, Werebear, Wereboar, Wererat,
        Weretiger, Werewolf, Minotaur""",
    "humanoid ear=0": "Hezrou, Half-Red Dragon Veteran, Ettercap",
    "humanoid ear=0 tail=1": "Ice Devil, Kobold, Lizardfolk, Sahuagin",
    "humanoid ear=0 heart=0 vitals=0": "Magmin, Avatar of Death, Skeleton",
    "humanoid ear=0 heart=0 vitals=0 tail=1": "Minotaur Skeleton",
    "humanoid ear=0 leg=0 foot=0": "Lemure",
    "humanoid eye=0": "Grimlock",
    "humanoid arm=4": "Glabrezu",
    "humanoid head=2 eye=4 ear=4 neck=2": "Ettin",
    "winged": """Deva, Planetar, Solar, Homunculus, Dust Mephit, Ice Mephit, Magma Mephit, Steam Mephit,
        Sprite, Erinyes, Nalfeshnee, Harpy""",
    "winged tail=1": "Balor, Bone Devil, Horned Devil, Imp, Pit Fiend, Succubus/Incubus",
    "winged ear=0 tail=1": "Vrock",
    "winged heart=0 vitals=0 tail=1": "Gargoyle",
    "serpentfolk": "Merfolk, Merrow",
    "serpentfolk ear=0": "Salamander",
    "serpentfolk arm=6 hand=6 finger=6": "Marilith",
    "centaur": "Centaur, Lamia",
    "centaur leg=8 foot=8 tail=0": "Drider",
    "construct": "Clay Golem, Iron Golem, Shield Guardian, Stone Golem, Earth Elemental",
    "construct eye=0": "Animated Armor",
    "construct head=0 eye=3 vitals=1 arm=3 hand=3 finger=3 leg=3 foot=3": "Xorn",
    "quadruped": """Badger, Black Bear, Boar, Brown Bear, Camel, Cat, Deer, Dire Wolf, Draft Horse, Elephant,
        Elk, Giant Badger, Giant Boar, Giant Elk, Giant Goat, Giant Hyena, Giant Rat (Diseased), Giant Rat,
        Giant Weasel, Goat, Hyena, Jackal, Lion, Mammoth, Mastiff, Mule, Panther, Polar Bear, Pony, Rat,
        Rhinoceros, Riding Horse, Saber-Toothed Tiger, Tiger, Warhorse, Weasel, Wolf, Unicorn, Blink Dog,
        Hell Hound, Nightmare, Gorgon, Owlbear, Winter Wolf, Worg""",
    "quadruped ear=0 heart=0 vitals=0": "Warhorse Skeleton",
    "quadruped head=2 eye=4 ear=4 neck=2": "Death Dog",
    "winged-quadruped": "Pegasus, Androsphinx, Griffon, Gynosphinx, Hippogriff, Manticore",
    "winged-quadruped head=3 eye=6 ear=4 neck=3": "Chimera",
    "reptile": "Crocodile, Giant Crocodile, Giant Lizard, Lizard, Triceratops, Bulette",
    "reptile tail=0": "Frog, Giant Frog, Giant Toad",
    "reptile leg=8 foot=8": "Basilisk",
    "reptile leg=12 foot=12": "Behir",
    "theropod": "Tyrannosaurus Rex",
    "theropod hand=2 finger=2": "Tarrasque",
    "many-headed head=5 eye=10 neck=5": "Hydra",
    "bird": """Axe Beak, Blood Hawk, Eagle, Giant Eagle, Giant Owl, Giant Vulture, Hawk, Owl, Raven, Vulture,
        Cockatrice, Roc""",
    "bird ear=2": "Bat, Giant Bat",
    "dragon": ", ".join(
        [
            "Pseudodragon",
            *(template.format(colour) for template in DRAGON_NAME_TEMPLATES for colour in COLOURS),
        ]
    ),
    "dragon wing=0": "Dragon Turtle",
    "wyvern": "Wyvern",
    "serpent": """Constrictor Snake, Giant Constrictor Snake, Giant Poisonous Snake, Poisonous Snake,
        Guardian Naga, Spirit Naga""",
    "serpent wing=2": "Flying Snake, Couatl",
    "serpent eye=0 neck=0 tentacle=4": "Grick",
    "serpent head=0 eye=0 neck=0": "Purple Worm",
    "fish": "Giant Sea Horse, Giant Shark, Hunter Shark, Killer Whale, Quipper, Reef Shark, Sea Horse",
    "fish wing=2": "Cloaker",
    "fish neck=1": "Plesiosaurus",
    "fish eye=3 tentacle=4": "Aboleth",
    "insect": "Giant Fire Beetle, Ankheg",
    "insect wing=2": "Giant Fly, Stirge",
    "insect wing=4": "Giant Wasp",
    "insect leg=30 foot=30": "Giant Centipede, Remorhaz",
    "insect leg=4 foot=4 tail=1": "Rust Monster",
    "spider": "Giant Spider, Giant Wolf Spider, Spider, Phase Spider",
    "crab": "Crab, Giant Crab",
    "crab tail=1": "Giant Scorpion, Scorpion",
    "crab tentacle=4 leg=4 foot=4 tail=1": "Chuul",
    "tentacled eye=1 tentacle=6": "Roper",
    "tentacled eye=3 eyestalk=1 tentacle=2 leg=3 foot=3": "Otyugh",
    "tentacled head=1 tentacle=10": "Kraken",
    "tentacled head=1 tentacle=8": "Giant Octopus, Octopus",
    "tentacled eye=0 tentacle=8": "Darkmantle",
    "many-eyed eye=12 eyestalk=0 heart=0 vitals=0": "Gibbering Mouther",
    "plant": "Awakened Shrub, Awakened Tree, Shambling Mound",
    "plant head=1 eye=2 hand=2 finger=2": "Treant",
    "plant arm=0 leg=0 foot=0": "Shrieker",
    "plant arm=0 leg=0 foot=0 tentacle=4": "Violet Fungus",
    "ooze": "Mimic, Black Pudding, Gelatinous Cube, Gray Ooze, Ochre Jelly",
    "object": "Flying Sword, Rug of Smothering, Arcane Hand, Arcane Sword, Mage Hand",
    "swarm": """Swarm of Bats, Swarm of Beetles, Swarm of Centipedes, Swarm of Insects, Swarm of Quippers,
        Swarm of Poisonous Snakes, Swarm of Rats, Swarm of Ravens, Swarm of Spiders, Swarm of Wasps""",
    "bodiless": """Air Elemental, Fire Elemental, Invisible Stalker, Water Elemental, Arcane Eye,
        Dancing Lights (medium), Dancing Lights (tiny), Unseen Servant, Ghost, Shadow, Specter, Will-o'-Wisp,
        Wraith""",
}

# Columns: name | creature type, then size and movement | expected plan, then expected part counts.
NAME_CASES = """
Dire Wolf 3                 | beast                    | quadruped leg=4 arm=0
Wolf #2                     |                          | quadruped
Pack of Wolves              |                          | quadruped
Grukk the Ettin             | giant                    | humanoid head=2
Cyclopes                    | giant                    | humanoid eye=1
giant spider (elite)        | beast                    | spider leg=8 eye=8
Giant Spider                | humanoid                 | spider
Spider, Giant               | beast                    | spider
GiantSpider_02              | beast                    | spider
gíant    SPÌDERS            | beast                    | spider
Goblin Wolf Rider           | humanoid                 | humanoid
Goblin Wolf Rider           | fey                      | humanoid
Goblin Wolf Rider           |                          | humanoid
Captain Hawk                | humanoid                 | humanoid wing=0
Captain Hawk                |                          | humanoid wing=0
Raven                       | humanoid                 | humanoid wing=0
Raven (Human Druid) (Wolf)  | beast                    | quadruped
Wolf (Giant Eagle)          | beast                    | bird
Dragonborn Paladin          | humanoid                 | humanoid wing=0 ear=0
Dragon Cultist              |                          | humanoid
Bear Totem Barbarian        | humanoid                 | humanoid
Half-Red Dragon Veteran     | dragon                   | humanoid
Red Dragon Sorcerer         | dragon                   | dragon
Klauth the Hunter           | dragon size=grg          | dragon
Guard Dog                   |                          | quadruped
Scout                       | beast                    | quadruped
Centaur Warrior             | fey                      | centaur
Priest of the Spider        | undead                   | humanoid
Orc on Wyvern               |                          | humanoid
Dragon's Herald             | fiend                    | humanoid
Rex (owl)                   | beast                    | bird
Druid (Bear Form)           | humanoid                 | quadruped
Vampire in bat form         | undead                   | bird
Zombie Beholder             | undead                   | many-eyed eyestalk=10
Beholder Zombie             | undead                   | many-eyed
Spider Demon                | fiend                    | spider
Skeletal Owl Bear           | undead                   | quadruped heart=0 vitals=0
Dracolich                   | undead                   | dragon heart=0
Ghost Knight                | undead                   | bodiless
Shadow Mastiff              | monstrosity              | quadruped
Clockwork Hound             | construct                | quadruped heart=0
Animated Bookshelf          | construct                | object
Flying Carpet               | construct fly=60         | object wing=0
Sea Serpent                 | vehicle                  | object
Frostwyrm                   | monstrosity              | dragon
Wereraven                   | monstrosity              | humanoid
Three-Headed Troll          | giant                    | humanoid head=3 eye=6 neck=3
Hydra (7 heads)             | monstrosity              | many-headed head=7
One-Eyed Jack               | humanoid                 | humanoid eye=1
Headless Horseman           | undead                   | humanoid head=0 eye=0 ear=0 neck=0
Winged Kobold               | humanoid                 | humanoid wing=2
Archmage                    | humanoid fly=60          | humanoid wing=0
Rat Swarm                   | beast                    | swarm
Rats                        | swarm                    | swarm
Swarm Keeper                | humanoid                 | humanoid
Riesenspinne                | beast                    | spider
Kree                        | humanoid(aarakocra)      | winged
Xyzzy                       | swarm-of-Tiny-beasts     | swarm
Xyzzy                       | Beast                    | quadruped
Xyzzy                       | monstrosity fly=60       | winged-quadruped
Xyzzy                       | fiend fly=60             | humanoid wing=2
Xyzzy                       | fiend fly=60 hover=true  | humanoid wing=0
Xyzzy                       | aberration size=huge     | tentacled
Xyzzy                       | something-else           | humanoid
독수리                      | beast fly=60             | bird
Tiburón                     | beast speed=0 swim=40    | fish
Призрак                     | undead speed=0 fly=40 hover=true | bodiless
ゼラチナス・キューブ        | ooze                     | ooze
"""

MOVEMENT_AND_SIZE_FLAGS = {
    *("aquatic", "burrow", "climb", "fly", "grounded", "hover", "huge", "rooted", "small", "swim", "walkless")
}
DRAGON = Stats(200, "Adult Red Dragon", "dragon", "huge", fly=80)
WEAK_SCALE = CustomPart("weak-scale", "heart")


def parse_assignments(tokens):
    return dict(token.split("=") for token in tokens)


def parse_expected_body(text):
    plan, *counts = text.split()
    return plan, {kind: int(count) for kind, count in parse_assignments(counts).items()}


def build_expected_srd_bodies():
    """Return `(plan, counts)` by monster name."""
    expected = {}
    for text, names in SRD_BODIES.items():
        plan, changes = parse_expected_body(text)
        counts = {kind: count for kind, count in (BODIES[plan].counts | changes).items() if count}
        expected |= {name.strip(): (plan, counts) for name in names.split(",")}
    return expected


@needs_srd_monsters
def test_every_srd_monster_gets_the_expected_body():
    bodies = {monster["name"]: resolve_body(read_stats(monster)) for monster in load_monsters()}
    assert {name: (body.id, body.counts) for name, body in bodies.items()} == build_expected_srd_bodies()


@needs_srd_monsters
def test_accuracy_on_held_out_monsters_with_hidden_names_matches_the_docs():
    expected_bodies, results = build_expected_srd_bodies(), Counter()
    for monster in filter(is_held_out, load_monsters()):
        stats = replace(read_stats(monster), name="Xyzzy")
        _, expected_counts = expected_bodies[monster["name"]]
        for method, method_stats in (
            ("attacks", stats),
            ("no attacks", replace(stats, attacks=(), feats=())),
        ):
            inference = infer_body(method_stats)
            is_correct = all(
                inference.body.count_parts(kind) == expected_counts.get(kind, 0)
                for kind in ("head", "arm", "wing", "leg")
            )
            results[method, "unsure" if inference.unsure else "sure", is_correct] += 1
    assert results == {
        ("attacks", "sure", True): 30,
        ("attacks", "unsure", True): 111,
        ("attacks", "unsure", False): 26,
        ("no attacks", "sure", True): 30,
        ("no attacks", "unsure", True): 100,
        ("no attacks", "unsure", False): 37,
    }


@pytest.mark.parametrize(
    ("name", "stats", "expected"),
    [
        ("Xyzzy", {"type": "fiend", "attacks": ("Claws", "Tail Attack")}, "humanoid tail=1"),
        ("Xyzzy", {"type": "fiend", "attacks": ("Bite",)}, "quadruped arm=0"),
        ("Xyzzy", {"type": "fiend", "attacks": ("Bite", "Claw")}, "humanoid tail=0"),
        ("Xyzzy", {"type": "fiend", "attacks": ("Bite", "Greatsword +1")}, "humanoid"),
        ("Xyzzy", {"type": "aberration", "attacks": ("Tentacles",)}, "humanoid tentacle=4"),
        ("Xyzzy", {"type": "monstrosity", "attacks": ("Hooves", "Longbow")}, "centaur"),
        ("Xyzzy", {"type": "monstrosity", "feats": ("wing-attack",)}, "quadruped wing=2"),
        ("Xyzzy", {"type": "beast", "attacks": ("Biss", "Umschlingen")}, "serpent"),
        ("Xyzzy", {"type": "construct", "attacks": ("Bite",)}, "quadruped heart=0"),
        (
            "Xyzzy",
            {"type": "humanoid", "attacks": ("Tentacle Rod", "Cocktail")},
            "humanoid tentacle=0 tail=0",
        ),
        ("Xyzzy", {"type": "fiend", "attacks": ("Claw (Tail in Beast Form)",)}, "humanoid tail=0"),
        ("Xyzzy", {"type": "swarm", "attacks": ("Stings",)}, "swarm tail=0"),
        ("Gloom Demon", {"type": "fiend", "attacks": ("Tail",)}, "humanoid tail=1"),
        ("Ogre", {"type": "giant", "attacks": ("Tail", "Hooves")}, "humanoid tail=0"),
    ],
)
def test_attacks_shape_the_body_of_an_unknown_name(name, stats, expected):
    body, (plan, counts) = resolve_body(Stats(1, name, **stats)), parse_expected_body(expected)
    assert (body.id, {kind: body.count_parts(kind) for kind in counts}) == (plan, counts)


def test_guess_is_unsure_until_the_name_type_or_gm_settles_it():
    unknown = Stats(1, "Xyzzy", "monstrosity")
    assert is_body_unsure(unknown)
    assert is_body_unsure(unknown, Correction(custom=(WEAK_SCALE,)))
    assert not is_body_unsure(replace(unknown, name="Owlbear"))
    assert not is_body_unsure(replace(unknown, type="humanoid"))
    assert not is_body_unsure(replace(unknown, body="quadruped"))
    assert not is_body_unsure(unknown, Correction("quadruped"))
    assert not is_body_unsure(unknown, plans={"quadruped": Plan(names=("Xyzzy",))})


def test_public_body_uses_attacks_only_if_the_actual_body_does():
    marilith = Stats(1, "Marilith", "fiend", attacks=("Longsword", "Tail"))
    assert resolve_public_body(marilith, "Vess") == BODIES["humanoid"]
    unknown = replace(marilith, name="Xyzzy")
    assert resolve_public_body(unknown, "Vess").count_parts("tail") == 1
    assert resolve_public_body(unknown, "Human Innkeeper").count_parts("tail") == 0
    assert resolve_public_body(unknown, "Innkeeper").count_parts("tail") == 0
    warrior = replace(marilith, name="Xyzzy Warrior")
    assert resolve_public_body(warrior, "Xyzzy Warrior 2") == resolve_body(warrior)


@pytest.mark.parametrize("row", NAME_CASES.strip().splitlines())
def test_body_is_inferred_from_name_and_stats(row):
    name, stats_text, expected = row.split("|")
    main_type, *stat_tokens = stats_text.split() or [""]
    stats = msgspec.convert(
        {"hp": 1, "name": name, "type": main_type} | parse_assignments(stat_tokens), Stats, strict=False
    )
    body = resolve_body(stats)
    plan, counts = parse_expected_body(expected)
    assert (body.id, {kind: body.count_parts(kind) for kind in counts}) == (plan, counts)


def test_humanoid_and_ooze_have_the_expected_parts():
    pairs = dict.fromkeys(("eye", "ear", "arm", "hand", "finger", "leg", "foot"), 2)
    assert BODIES["humanoid"].counts == pairs | dict.fromkeys(
        ("head", "neck", "torso", "chest", "heart", "vitals"), 1
    )
    assert BODIES["ooze"].counts == {"torso": 1, "tentacle": 2}
    assert english.format_part(BODIES["ooze"].get_parts("tentacle")[0]) == "left pseudopod"


def test_steady_trait_is_on_the_expected_plans():
    steady_plans = {name for name, body in BODIES.items() if "steady" in body.traits}
    assert steady_plans == {"dragon", "ooze", "swarm", "bodiless", "fish", "serpent", "object"}


def test_bestiary_references_only_defined_plans_and_part_kinds():
    bestiary = load_package_data("model/bestiary.toml")
    assert set(bestiary["creatures"]) <= set(BODIES)
    rows = [row for rows in bestiary["creatures"].values() for row in rows]
    rows += bestiary["changes"] + load_package_data("model/bodies.toml")["fallbacks"]
    conditions = {name for row in rows for name in (*row.get("when", ()), *row.get("unless", ()))}
    assert conditions - set(load_package_data("model/attack_clues.toml")) <= MOVEMENT_AND_SIZE_FLAGS
    assert {kind for row in rows for kind in row.get("counts", ())} <= set(KINDS)
    for ending in bestiary["grammar"]["endings"].split():
        assert infer_body(Stats(1, f"Xyzzy{ending}", "")).basis != "type", ending


NAME_FRAGMENTS = st.sampled_from(
    ["wolf", "of", "rider", "(", "99", "headed", "hundred", "were", "form", "swarm", "'s"]
)


@settings(deadline=None, derandomize=True, database=None)
@given(
    st.lists(NAME_FRAGMENTS | st.text(max_size=8)).map(" ".join), NAME_FRAGMENTS | st.text(), st.booleans()
)
def test_arbitrary_name_and_type_give_a_valid_body(name, type, flies):
    body = resolve_body(Stats(1, name, type, fly=30 * flies))
    assert body.id in BODIES
    assert all(kind in KINDS and 0 < count <= MAX_COUNT for kind, count in body.counts.items())


@pytest.mark.parametrize("fragment", ["a", "a ", "wolf ", "(", "two headed ", "9", "a's", "aB"])
def test_long_name_is_parsed_in_linear_time(fragment):
    start = process_time()
    resolve_body(Stats(1, fragment * (50_000 // len(fragment))))
    assert process_time() - start < 3  # quadratic parsing would take minutes


def test_inference_cache_ignores_hp():
    assert resolve_body(DRAGON) is resolve_body(replace(DRAGON, hp=3))


def test_correction_overrides_stats_and_inference():
    stats = Stats(1, "Wolf", "beast", body="bird")
    assert resolve_body(stats).id == "bird"
    body = resolve_body(stats, Correction("serpent", {"head": 2, "arm": 2, "hand": 1}))
    assert [body.count_parts(kind) for kind in ("head", "eye", "ear", "arm", "finger")] == [2, 4, 0, 2, 1]


def test_custom_part_is_secret_until_revealed():
    secret_correction = Correction(custom=(WEAK_SCALE,))
    assert [
        english.format_part(part) for part in resolve_body(DRAGON, secret_correction).get_parts("heart")
    ] == [
        "heart",
        "weak scale",
    ]
    assert resolve_public_body(DRAGON, DRAGON.name, secret_correction) == resolve_body(DRAGON)
    revealed_correction = Correction(custom=(replace(WEAK_SCALE, secret=False),))
    assert resolve_public_body(DRAGON, DRAGON.name, revealed_correction) == resolve_body(
        DRAGON, revealed_correction
    )


def test_public_body_follows_the_disguise():
    marilith = Stats(1, "Marilith", "fiend", "lg")
    assert resolve_public_body(marilith, "Lady Vess") == BODIES["humanoid"]
    assert resolve_public_body(marilith, "Vess") == BODIES["humanoid"]
    assert resolve_public_body(marilith, "Innkeeper", Correction("spider", {"head": 2})) == BODIES["humanoid"]
    assert resolve_public_body(Stats(1, "Mimic", "monstrosity"), "Chest") == BODIES["object"]
    assert (
        resolve_public_body(DRAGON, DRAGON.name, Correction(None, {"head": 2}, (), "bird")) == BODIES["bird"]
    )


@pytest.mark.parametrize("token_name", ["Adult Red Dragon", "Smoulder"])
@pytest.mark.parametrize("correction", [Correction("wyvern"), Correction(counts={"head": 2})])
def test_public_body_includes_the_correction_when_undisguised(token_name, correction):
    assert resolve_public_body(DRAGON, token_name, correction) == resolve_body(DRAGON, correction)


@pytest.mark.parametrize(
    ("correction", "field", "expected_error"),
    [
        (Correction("dragn"), "plan", "'dragon'"),
        (Correction(appears_as="humanod"), "appears_as", "'humanoid'"),
        (Correction(counts={"heads": 2}), "counts", "'head'"),
        (Correction(counts={"head": -1}), "counts", "from 0 to 100"),
        (Correction(custom=(CustomPart("gem", "hart"),)), "custom[0].kind", "'heart'"),
        (Correction(custom=(CustomPart("left-eye", "heart"),)), "custom[0].id", "taken"),
        (Correction(custom=(WEAK_SCALE, WEAK_SCALE)), "custom[1].id", "taken"),
    ],
)
def test_invalid_correction_is_rejected(correction, field, expected_error):
    with pytest.raises(DataError, match=expected_error) as error_info:
        resolve_body(DRAGON, correction)
    assert error_info.value.field == field


def test_decoding_rejects_an_out_of_range_part_count():
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"counts": {"leg": 10**6}}, Correction)


def test_house_plans_take_precedence():
    plans = {
        "elder-skitter": Plan("skitter", {"head": 2}, names=("Elder Skitter",)),
        "skitter": Plan("spider", {"leg": 10}, ("steady",), names=("skitter", "Ползун", "owlbear")),
        "dragon": Plan(counts={"leg": 2}),
    }
    for name in ("Skitters 2", "ползун", "Owlbear", "Skitter Wolf"):
        body = resolve_body(Stats(1, name), plans=plans)
        assert (body.id, body.count_parts("foot"), body.traits) == ("skitter", 10, ("steady",))
    assert resolve_body(Stats(1, "Elder Skitter"), plans=plans).count_parts("eye") == 16
    assert resolve_body(Stats(1, "Skitter Rider"), plans=plans).id == "humanoid"
    assert resolve_body(DRAGON, Correction("skitter"), plans).id == "skitter"
    assert resolve_body(DRAGON, plans=plans).count_parts("leg") == 2
    assert resolve_body(DRAGON).count_parts("leg") == 4


@pytest.mark.parametrize(
    ("plans", "field", "expected_error"),
    [
        ({"a": Plan("spidr")}, "bodies.a.extends", "'spider'"),
        ({"a": Plan("b"), "b": Plan("a")}, "bodies.b.extends", "circle"),
        ({"a": Plan("a")}, "bodies.a.extends", "circle"),
        ({"a": Plan(counts={"legs": 2})}, "bodies.a.counts", "'leg'"),
        ({"a": Plan(traits=("stedy",))}, "bodies.a.traits", "'steady'"),
        ({"a": Plan(labels={"tentacel": "vine"})}, "bodies.a.labels", "'tentacle'"),
        ({"a": Plan(names=("??",))}, "bodies.a.names", "a letter"),
    ],
)
def test_invalid_house_plan_is_rejected(plans, field, expected_error):
    with pytest.raises(DataError, match=expected_error) as error_info:
        get_all_bodies(plans)
    assert error_info.value.field == field

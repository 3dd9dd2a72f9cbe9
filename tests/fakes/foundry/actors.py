"""Actor and item sources. Each factory returns fresh data that a test may edit before adding it."""

import json
from copy import deepcopy
from functools import cache
from pathlib import Path

import pytest

from tests.fakes.foundry.store import Data, generate_id, merge

SRD_PATH = Path(__file__).resolve().parents[4] / "shared/srd/monsters.json"
ABILITIES = ("str", "dex", "con", "int", "wis", "cha")


def convert_srd_entry(entry: Data) -> Data:
    """Convert a prepared actor from the SRD file to source data that derives the same values."""
    actor = deepcopy(entry)
    attributes = actor["system"]["attributes"]
    attributes["ac"]["flat"] = attributes["ac"].pop("value")
    for ability in actor["system"]["abilities"].values():
        extra = ability.pop("save")["value"] - ability.pop("mod")
        ability |= (
            {"proficient": 1} if extra == attributes["prof"] else {"bonuses": {"save": str(extra or "")}}
        )
    return actor


@cache
def load_srd_entries() -> list[Data]:
    if not SRD_PATH.exists():
        pytest.skip("../shared/srd/monsters.json is not beside this checkout")
    return json.loads(SRD_PATH.read_text(encoding="utf-8"))


def load_srd_actor(name: str) -> Data:
    return convert_srd_entry({entry["name"]: entry for entry in load_srd_entries()}[name])


def build_damage(dice: str, type_name: str, bonus: str = "") -> Data:
    number, denomination = map(int, dice.split("d"))
    return {"number": number, "denomination": denomination, "bonus": bonus, "types": [type_name]}


def build_item(name: str, type_name: str, activity: Data | None = None, **system: object) -> Data:
    activities = {"dnd5eactivity000": activity} if activity else {}
    return {
        "_id": generate_id(),
        "name": name,
        "type": type_name,
        "system": {"activities": activities, **system},
    }


def build_weapon(
    name: str, dice: str, type_name: str, *properties: str, ranged: bool = False, extra: Data | None = None
) -> Data:
    activity = {
        "type": "attack",
        "attack": {"type": {"value": "ranged" if ranged else "melee", "classification": "weapon"}},
        "damage": {"parts": [extra] if extra else []},
    }
    base = {"base": build_damage(dice, type_name)}
    return build_item(
        name, "weapon", activity, damage=base, properties=list(properties), equipped=True, quantity=1
    )


def build_feat(name: str, identifier: str = "") -> Data:
    return build_item(name, "feat", identifier=identifier)


def build_fire_bolt() -> Data:
    attack = {"type": {"value": "ranged", "classification": "spell"}}
    activity = {"type": "attack", "attack": attack, "damage": {"parts": [build_damage("1d10", "fire")]}}
    return build_item("Fire Bolt", "spell", activity, identifier="fire-bolt", level=0, properties=["mgc"])


def build_extra_damage(name: str, dice: str, *type_names: str, activation: str = "") -> Data:
    """Build a feature with a damage activity. By default it is like the 2014 Sneak Attack."""
    part = build_damage(dice, "") | {"types": list(type_names)}
    damage = {"critical": {"allow": False}, "parts": [part]}
    return build_item(name, "feat", {"type": "damage", "activation": {"type": activation}, "damage": damage})


def build_cure_wounds() -> Data:
    activity = {"type": "heal", "healing": build_damage("2d8", "healing", "@mod")}
    return build_item("Cure Wounds", "spell", activity, identifier="cure-wounds", level=1, properties=["mgc"])


def build_healing_potion(quantity: int = 1) -> Data:
    activity = {"type": "heal", "healing": build_damage("2d4", "healing", "2")}
    system = {"type": {"value": "potion"}, "uses": {"autoDestroy": True}, "quantity": quantity}
    return build_item("Potion of Healing", "consumable", activity, properties=["mgc"], **system)


def _build_creature(
    name: str, scores: tuple[int, ...], ac: int, hp: int, speed: int, overrides: Data, system: Data
) -> Data:
    base = {
        "abilities": {key: {"value": score} for key, score in zip(ABILITIES, scores, strict=True)},
        "attributes": {
            "ac": {"calc": "default", "flat": ac},
            "hp": {"value": hp, "max": hp},
            "movement": {"walk": speed, "units": "ft"},
        },
    }
    token = {"name": name, "actorLink": False, "displayName": 20, "disposition": -1}
    actor = merge({"name": name, "type": "npc", "prototypeToken": token, "system": base}, overrides)
    return merge(actor, {"system": system})


def build_hero(name: str = "Hero", *, hp: int = 40, **system: Data) -> Data:
    """Linked. AC 16, speed 30; longsword +7 for 1d8+4, longbow +5 for 1d8+2; saves Str +7, Dex +2, Con +5."""
    overrides = {
        "type": "character",
        "prototypeToken": {"actorLink": True, "displayName": 30, "disposition": 1},
        "system": {
            "abilities": {"str": {"proficient": 1}, "con": {"proficient": 1}},
            "attributes": {"prof": 3, "spellcasting": "wis"},
        },
        "items": [
            build_weapon("Longsword", "1d8", "slashing", "ver"),
            build_weapon("Longbow", "1d8", "piercing", "two", ranged=True),
            build_fire_bolt(),
            build_cure_wounds(),
            build_healing_potion(),
        ],
    }
    return _build_creature(name, (18, 14, 14, 10, 14, 10), 16, hp, 30, overrides, system)


def build_ogre(name: str = "Ogre", *, hp: int = 59, **system: Data) -> Data:
    """Unlinked. AC 11, speed 40; greatclub +6 for 2d8+4; saves Str +4, Dex -1, Con +3."""
    overrides = {
        "system": {"details": {"type": {"value": "giant"}, "cr": 2}, "traits": {"size": "lg"}},
        "items": [build_weapon("Greatclub", "2d8", "bludgeoning", "two")],
    }
    return _build_creature(name, (19, 8, 16, 5, 7, 7), 11, hp, 40, overrides, system)


def build_goblin(name: str = "Goblin", *, hp: int = 7, **system: Data) -> Data:
    """Unlinked. AC 15, speed 30; scimitar +4 for 1d6+2; saves Str -1, Dex +2, Con +0."""
    overrides = {
        "system": {"details": {"cr": 0.25}, "traits": {"size": "sm"}},
        "items": [build_weapon("Scimitar", "1d6", "slashing", "fin", "lgt")],
    }
    return _build_creature(name, (8, 14, 10, 10, 8, 8), 15, hp, 30, overrides, system)

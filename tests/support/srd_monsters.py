"""Reads the SRD monster file: a JSON list of prepared dnd5e actors, which is not part of this repository."""

import json
from pathlib import Path
from zlib import crc32

from called_shots import Stats

SRD_MONSTERS_PATH = Path(__file__).parents[3] / "shared" / "srd" / "monsters.json"


def load_monsters(path=SRD_MONSTERS_PATH):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def is_held_out(monster):
    """Return whether `monster` is in the half that no rule or number was tuned on."""
    return crc32(monster["name"].encode()) % 2 == 1


def list_items(monster, item_type):
    return [item for item in monster["items"] if item["type"] == item_type]


def read_stats(monster):
    """Return the `Stats` of `monster`, as the module reads them from a sheet, without held items."""
    system = monster["system"]
    attributes, traits, creature_type = system["attributes"], system["traits"], system["details"]["type"]
    movement = attributes["movement"]
    feats = tuple(item["system"]["identifier"] for item in list_items(monster, "feat"))
    return Stats(
        attributes["hp"]["max"],
        monster["name"],
        "swarm" if creature_type.get("swarm") else creature_type.get("value", ""),
        traits["size"],
        ac=attributes["ac"]["value"],
        speed=movement["walk"] or 0,
        hover=movement["hover"],
        **{mode: movement[mode] or 0 for mode in ("fly", "swim", "climb", "burrow")},
        saves={name: ability["save"]["value"] for name, ability in system["abilities"].items()},
        feats=feats,
        attacks=tuple(item["name"] for item in list_items(monster, "weapon")),
        legendary=any(feat.startswith("legendary") for feat in feats),
        condition_immunities=tuple(traits["ci"]["value"]),
        resistances=tuple(traits["dr"]["value"]),
        immunities=tuple(traits["di"]["value"]),
        vulnerabilities=tuple(traits["dv"]["value"]),
        resistance_bypasses=tuple(traits["dr"]["bypasses"]),
        immunity_bypasses=tuple(traits["di"]["bypasses"]),
    )

"""The fake's actors, with the fields that real dnd5e needs to derive the same values."""

from tests.fakes.foundry import actors
from tests.fakes.foundry.store import Data, merge


def add_required_fields(actor: Data) -> Data:
    """Add activity ids, weapon categories and proficiency, and the AC calculation to `actor`."""
    for item in actor["items"]:
        system = item["system"]
        for key, activity in system["activities"].items():
            activity["_id"] = key
            if item["type"] == "weapon":
                category = "martialR" if activity["attack"]["type"]["value"] == "ranged" else "martialM"
                system |= {"type": {"value": category}, "proficient": 1}
    if (ac := actor["system"]["attributes"]["ac"])["calc"] == "default":
        ac["calc"] = "natural"
    return actor


def build_hero(*items: Data, speed: int = 30, **system: Data) -> Data:
    """Build a fifth-level fighter whose `speed` comes from a species, with extra `items`."""
    actor = actors.build_hero(**system)
    actor["system"]["attributes"]["movement"] = {}
    actor["items"] += [
        actors.build_item("Fighter", "class", levels=5, identifier="fighter"),
        species := actors.build_item(
            "Human", "race", movement={"walk": str(speed)}, type={"value": "humanoid"}
        ),
        *items,
    ]
    return add_required_fields(merge(actor, {"system": {"details": {"race": species["_id"]}}}))


def build_ogre(**system: Data) -> Data:
    return add_required_fields(actors.build_ogre(**system))

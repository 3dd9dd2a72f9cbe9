"""Registry and loader of the built-in rulebooks."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from typing import Any

from msgspec import convert

from called_shots.errors import DataError, format_suggestion
from called_shots.package_data import load_package_data
from called_shots.rulebooks.base import Rulebook
from called_shots.rulebooks.freeform import Freeform
from called_shots.rulebooks.hit_locations import HitLocations
from called_shots.rulebooks.limb_hp import LimbHp
from called_shots.rulebooks.limb_percent import LimbPercent
from called_shots.rulebooks.opposed_2d6 import Opposed2d6
from called_shots.rulebooks.wound_tables import WoundTables

__all__ = ["DEFAULT_RULEBOOK", "RULEBOOK_CLASSES", "Rulebook", "rulebook"]

DEFAULT_RULEBOOK = "hit-locations"
RULEBOOK_CLASSES: dict[str, type[Rulebook]] = {
    "hit-locations": HitLocations,
    "freeform": Freeform,
    "limb-hp": LimbHp,
    "limb-percent": LimbPercent,
    "wound-tables": WoundTables,
    "opposed-2d6": Opposed2d6,
    "balanced": HitLocations,
}


@cache
def rulebook(name: str = DEFAULT_RULEBOOK) -> Rulebook:
    """Return the built-in rulebook with the id `name`, or raise `DataError`."""
    if name not in RULEBOOK_CLASSES:
        raise DataError(
            f"There is no rulebook {name!r}. {format_suggestion(name, RULEBOOK_CLASSES)}", "rules"
        )
    rules = convert(load_builtin_data(name), RULEBOOK_CLASSES[name])
    rules.validate()
    return rules


def load_builtin_data(name: str) -> dict[str, Any]:
    """Return the data of the built-in file `name`, merged over the file that it `extends`."""
    data = load_package_data(f"rulebooks/{name}.toml")
    if "extends" not in data:
        return data
    base, dropped_keys = load_builtin_data(data.pop("extends")), data.pop("drop", None)
    return deep_merge(drop_keys(base, dropped_keys) if dropped_keys else base, data)


def drop_keys(data: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    """Return a deep copy of `data` without the dotted paths in `keys`."""
    data = deepcopy(data)
    for key in keys:
        table: Any = data
        for name in key.split("."):
            if not isinstance(table, dict) or name not in table:
                raise DataError(
                    f"drop: there is no {key!r}. "
                    + format_suggestion(name, table if isinstance(table, dict) else ())
                )
            parent, table = table, table[name]
        del parent[name]
    return data


def deep_merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return `base` merged recursively with `changes`.

    Values other than dicts, including lists, are replaced.
    """
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = deep_merge(base[key], value) if both_tables else value
    return merged

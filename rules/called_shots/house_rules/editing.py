"""Converts between house-rule files and the complete data that an editor changes."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from called_shots.house_rules.loading import HouseFile, convert_rulebook_data, iter_menu_entries
from called_shots.rulebooks import deep_merge, drop_keys, load_builtin_data
from called_shots.rulebooks.base import Rulebook

Data = dict[str, Any]


def load_editable_data(builtin_id: str, parents: Sequence[HouseFile], file: HouseFile | None = None) -> Data:
    """Merge `parents` and then `file` into the built-in rulebook's data, without validating the result.

    Only `file` contributes menu texts, because an inherited text is regenerated when its part changes.
    """
    data = load_builtin_data(builtin_id)
    for parent in parents:
        data = deep_merge(drop_keys(data, parent.drop), parent.changes)
    data = drop_keys(data, file.drop if file else ())
    for entry in iter_menu_entries(data):
        entry.pop("text", None)
    return deep_merge(data, deepcopy(file.changes)) if file else data


def compute_differences(rulebook_class: type[Rulebook], base: Data, edited: Data) -> tuple[list[str], Data]:
    """Return the `drop` paths and the changes that turn `base` into `edited`, or raise `DataError`.

    Values are compared after conversion, so stating a default is not a difference.
    """
    dropped_paths: list[str] = []

    def compare_tables(old_table: Any, new_table: Any, new_data: Data, prefix: str) -> Data:
        old_values, new_values = (asdict(t) if isinstance(t, Struct) else t for t in (old_table, new_table))
        changes = {}
        for key in old_values | new_values:
            old, new = old_values.get(key), new_values.get(key)
            if old == new:
                continue
            if key not in new_data:
                dropped_paths.append(prefix + key)
            elif not isinstance(old, Struct | dict):
                changes[key] = new_data[key]
            elif nested_changes := compare_tables(old, new, new_data[key], f"{prefix}{key}."):
                changes[key] = nested_changes
        return changes

    old_rules, new_rules = (convert_rulebook_data(deepcopy(data), rulebook_class) for data in (base, edited))
    return dropped_paths, compare_tables(old_rules, new_rules, edited, "")

"""Merges house-rule files into a built-in rulebook."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from msgspec import convert

from called_shots.errors import DataError, RulesError, format_suggestion
from called_shots.house_rules.handout import describe_part_rule
from called_shots.house_rules.validation import (
    find_validation_error,
    iter_leaf_values,
    parse_toml,
    validate_rulebook,
    validate_values,
)
from called_shots.rulebooks import RULEBOOK_CLASSES, deep_merge, drop_keys, load_builtin_data, rulebook
from called_shots.rulebooks.base import Rulebook
from called_shots.values import FrozenStruct

MAX_CHARACTERS = 200_000
RENAMED_IDS = {"balanced": "balanced-house"}
"""The ids that were free for house rules in release 0.1 and are now built in, and their replacements."""


class HouseFile(FrozenStruct, frozen=True):
    """A parsed house-rule file that is not yet validated against the rulebook it extends."""

    name: str
    """The file's display name in error messages."""
    id: str
    extends: str
    drop: tuple[str, ...]
    changes: dict[str, Any]
    original_id: str = ""
    """The id that the file asks for, if `RENAMED_IDS` replaced it."""


def parse_house_file(text: str, name: str, stem: str) -> HouseFile:
    """Parse `text`, or raise `DataError` prefixed with `name`.

    `stem` is the file name without its extension. It is the default for the rulebook's id and name.
    """
    try:
        if len(text) > MAX_CHARACTERS:
            raise DataError(f"a house-rule file may have {MAX_CHARACTERS} characters.")
        data = parse_toml(text)
        list(iter_leaf_values(data))  # Validates key names and nesting depth.
        extends, drop = data.pop("extends", None), data.pop("drop", [])
        if not isinstance(extends, str):
            raise DataError(
                'extends: it must come first, as in extends = "hit-locations". '
                + format_suggestion("", RULEBOOK_CLASSES)
            )
        if validation_error := find_validation_error(drop, tuple[str, ...], "drop"):
            raise validation_error
        rules_id = "-".join(re.findall(r"\w+", str(data.pop("id", stem)).lower()))[:60]
        original_id = rules_id if rules_id in RENAMED_IDS else ""
        rules_id = RENAMED_IDS.get(rules_id, rules_id)
        if not rules_id or rules_id in RULEBOOK_CLASSES:
            raise DataError(f"id: {rules_id!r} is taken. Rename the file, or give it an `id`.")
    except RecursionError:
        raise DataError(f"{name}: it is nested too deeply.") from None
    except (RulesError, ValueError) as error:  # An integer with thousands of digits raises ValueError.
        raise DataError(f"{name}: {error}", getattr(error, "field", None)) from error
    return HouseFile(name, rules_id, extends, tuple(drop), {"name": stem} | data, original_id)


def apply_house_rules(files: Sequence[HouseFile]) -> Rulebook:
    """Build a rulebook from `files`, or raise `DataError`.

    The first file extends a built-in rulebook, and each later file extends its predecessor.
    """
    base_id = files[0].extends
    if base_id not in RULEBOOK_CLASSES:
        raise DataError(
            f"{files[0].name}: extends: there is no rulebook {base_id!r}. "
            + format_suggestion(base_id, RULEBOOK_CLASSES)
        )
    data, rules = load_builtin_data(base_id), rulebook(base_id)
    for file in files:
        try:
            data = deep_merge(drop_keys(data, file.drop), deepcopy(file.changes)) | {"id": file.id}
            merged_rules = convert_rulebook_data(data, RULEBOOK_CLASSES[base_id])
            validate_values(file.changes)
            validate_rulebook(merged_rules)
            rules = _regenerate_menu_texts(merged_rules, rules, file, data)
        except RulesError as error:
            raise DataError(f"{file.name}: {error}", error.field) from error
    return rules


def convert_rulebook_data(data: dict[str, Any], rulebook_class: type[Rulebook]) -> Rulebook:
    """Convert `data`, after adding any missing menu text to it as "". Raise `DataError` for a wrong type."""
    for entry in iter_menu_entries(data):
        entry.setdefault("text", "")
    if validation_error := find_validation_error(data, rulebook_class):
        raise validation_error
    return convert(data, rulebook_class)


def iter_menu_entries(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield each part and count tier in `data`. Their `text` is generated unless a file sets it."""
    for part in data["parts"].values() if isinstance(data.get("parts"), dict) else ():
        tiers = part.get("tiers") if isinstance(part, dict) else None
        entries = (part, *(tiers if isinstance(tiers, list) else ()))
        yield from (entry for entry in entries if isinstance(entry, dict))


def _regenerate_menu_texts(
    rules: Rulebook, base_rules: Rulebook, file: HouseFile, data: dict[str, Any]
) -> Rulebook:
    """Regenerate the menu text of each part that differs from `base_rules`, unless `file` sets it."""
    for kind, part_rule in rules.part_rules.items():
        base_rule = base_rules.part_rules.get(kind)
        changes, part_data = file.changes.get("parts", {}).get(kind, {}), data["parts"][kind]
        main_rule, tiers = rules.split_part_rule(kind)
        has_text = part_data["text"] and not (tiers and "tiers" in changes)
        description = describe_part_rule(rules, part_rule)
        if has_text and base_rule and description == describe_part_rule(base_rules, base_rule):
            continue
        part_data["text"] = changes.get("text") or describe_part_rule(rules, main_rule)
        for tier, tier_data in zip(tiers, part_data["tiers"] if tiers else (), strict=True):
            tier_data["text"] = ("tiers" in changes and tier_data["text"]) or describe_part_rule(rules, tier)
    return convert(data, type(rules))

"""Validates rulebook data, reporting the key path of an error and the closest valid name."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec import Struct, ValidationError, convert
from msgspec.structs import fields

from called_shots.actions.shot import DAMAGE_TYPES
from called_shots.errors import DataError, format_suggestion
from called_shots.model.bodies import get_all_bodies
from called_shots.model.body import KINDS
from called_shots.model.stats import SKILLS, STATUS_IDS
from called_shots.rulebooks.base import Rulebook, validate_name
from called_shots.wording import english
from called_shots.wording.validation import explain_validation_error

MAX_NUMBER = 1000
MAX_TEXT = 1000
MAX_DEPTH = 12

_SIGNED_KEYS = {
    "ac",
    "ac_to_defence",
    "penalty",
    "add",
    "bonus",
    "modifier",
    "chosen_eyestalk_penalty",
    "difficulty",
    "total_at_most",
}
_PERCENTAGE_KEYS = {"percent", "legs_out"}
VALID_NAMES_BY_KEY = {
    "status": ("condition", STATUS_IDS),
    "skill": ("skill", (*SKILLS, "healing")),
    **dict.fromkeys(("skills", "proficiency"), ("skill", SKILLS)),
    **dict.fromkeys(("damage_types", "closed_types", "thin_types"), ("damage type", DAMAGE_TYPES)),
    **dict.fromkeys(("needs", "part", "parts"), ("kind of part", KINDS)),
}
_KEY = re.compile(r"[\w-]{1,60}")


def parse_toml(text: str) -> dict[str, Any]:
    """Parse `text`, or raise `DataError`.

    The message names any typographic character on the failing line, because a smart quote or non-breaking
    space from a word processor is hard to see.
    """
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line_match = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(line_match[1]) - 1] if line_match else ""
        typographic_match = re.search(r"[\u00a0\u2000-\u201f\u2212\ufeff]", line)
        hint = (
            f" Type a plain character in place of its {unicodedata.name(typographic_match[0]).lower()}."
            if typographic_match
            else ""
        )
        raise DataError(f"it is not valid TOML: {error}.{hint}") from error


def iter_leaf_values(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str, Any]]:
    """Yield the dotted path, last key and value of each scalar in `data`.

    Raises `DataError` for an invalid key or for nesting deeper than `MAX_DEPTH`.
    """
    if len(path) > MAX_DEPTH:
        raise DataError(f"{'.'.join(path)}: this is nested deeper than any rulebook goes.")
    if isinstance(data, dict):
        for key, value in data.items():
            if not _KEY.fullmatch(key):
                raise DataError(f"{'.'.join((*path, repr(key)))}: a name has letters, digits, - and _ only.")
            yield from iter_leaf_values(value, (*path, key))
    elif isinstance(data, list):
        for number, value in enumerate(data, 1):
            yield from iter_leaf_values(value, (*path[:-1], f"{path[-1]}[{number}]"))
    else:
        yield ".".join(path), path[-1].partition("[")[0], data


def validate_values(changes: dict[str, Any]) -> None:
    """Raise `DataError` for values in `changes` that have the right type but are unknown or out of range."""
    for path, name, value in iter_leaf_values(changes):
        if isinstance(value, str):
            if len(value) > MAX_TEXT:
                raise DataError(f"{path}: a text may have {MAX_TEXT} characters.", path)
            if name in VALID_NAMES_BY_KEY and not path.startswith(("bodies.", "aliases.", "option_text.")):
                category, valid_names = VALID_NAMES_BY_KEY[name]
                validate_name(path, category, value, valid_names)
        elif isinstance(value, int | float):
            minimum = -MAX_NUMBER if name in _SIGNED_KEYS else 0
            maximum = 100 if name in _PERCENTAGE_KEYS else MAX_NUMBER
            if not minimum <= value <= maximum:
                raise DataError(f"{path}: it must be from {minimum} to {maximum}.", path)


def validate_rulebook(rules: Rulebook) -> None:
    """Raise `DataError` for invalid references in the merged rulebook `rules`."""
    rules.validate()
    bodies = get_all_bodies(rules.bodies)
    for kind in (*rules.part_rules, *rules.limbs):
        validate_name(
            f"parts.{kind}" if kind not in rules.limbs else f"limbs.{kind}", "kind of part", kind, KINDS
        )
    rules.validate_house_rule(bodies)


def find_validation_error(data: Any, expected_type: Any, path: str = "") -> DataError | None:
    """Return the innermost error that prevents converting `data` to `expected_type`, or None."""
    try:
        convert(data, expected_type)
    except ValidationError as error:
        nested_error = _find_nested_error(data, _unwrap_type(expected_type), path)
        return nested_error or DataError(f"{path}: {_describe_error(error, data)}", path)
    return None


def _unwrap_type(expected_type: Any) -> Any:
    """Strip `Annotated` and `| None` from `expected_type`."""
    if get_origin(expected_type) is Annotated:
        return _unwrap_type(get_args(expected_type)[0])
    if get_origin(expected_type) in (Union, UnionType):
        members = [member for member in get_args(expected_type) if member is not NoneType]
        if len(members) == 1:
            return _unwrap_type(members[0])
    return expected_type


def _find_nested_error(data: Any, expected_type: Any, path: str) -> DataError | None:
    origin, arguments = get_origin(expected_type), get_args(expected_type)
    children: list[tuple[Any, Any, str]] = []
    if origin is Literal:
        return DataError(
            f"{path}: {data!r} is not known. {format_suggestion(str(data), map(str, arguments))}", path
        )
    if isinstance(data, dict) and origin in (Union, UnionType) and _is_struct(arguments[0]):
        tag_field = arguments[0].__struct_config__.tag_field
        members = {member.__struct_config__.tag: member for member in arguments}
        tag = data.get(tag_field)
        if not isinstance(tag, str) or tag not in members:
            problem = "it is missing" if tag is None else f"{tag!r} is not known"
            return DataError(
                f"{path}.{tag_field}: {problem}. {format_suggestion(str(tag or ''), members)}", path
            )
        return _find_nested_error(data, members[tag], path)
    if isinstance(data, dict) and _is_struct(expected_type):
        return _find_field_error(data, expected_type, path)
    if isinstance(data, dict) and origin is dict:
        children = [(value, arguments[1], f"{path}.{key}") for key, value in data.items()]
    elif isinstance(data, list) and origin is tuple:
        children = [(value, arguments[0], f"{path}[{number}]") for number, value in enumerate(data, 1)]
    return next(filter(None, (find_validation_error(*child) for child in children)), None)


def _find_field_error(data: dict[str, Any], expected_type: type[Struct], path: str) -> DataError | None:
    fields_by_name = {field.name: field for field in fields(expected_type)}
    prefix = f"{path}." if path else ""
    for key in (
        key for key in data if key not in fields_by_name and key != expected_type.__struct_config__.tag_field
    ):
        hint = (
            "It belongs at the top of the file."
            if key in ("extends", "drop")
            else format_suggestion(key.lower(), fields_by_name)
        )
        return DataError(f"{prefix}{key}: there is no such key. {hint}", prefix + key)
    for key, field in fields_by_name.items():
        if key in data and (error := find_validation_error(data[key], field.type, prefix + key)):
            return error
        if field.required and key not in data:
            return DataError(f"{prefix}{key}: it is missing.", prefix + key)
    return None


def _is_struct(expected_type: Any) -> bool:
    return isinstance(expected_type, type) and issubclass(expected_type, Struct)


_TYPE_NAMES = {
    "array": "a list in [brackets]",
    "bool": "true or false",
    "float": "a number",
    "int": "a whole number",
    "object": "a table",
    "str": 'text in "quotes"',
}


def _describe_error(error: ValidationError, data: Any) -> str:
    if match := re.fullmatch(r"Expected `(\w+)(?: \| null)?`, got `\w+`", str(error)):
        return f"it must be {_TYPE_NAMES.get(match[1], match[1])}, not {_format_value(data)}."
    if match := re.fullmatch(r"Expected `\w+` ([<>])= (-?\d+)(?:\.0)?", str(error)):
        return (
            f"it must be at {'least' if match[1] == '>' else 'most'} {match[2]}, not {_format_value(data)}."
        )
    return explain_validation_error(error, english)[1].removesuffix(".") + "."


def _format_value(data: Any) -> str:
    if isinstance(data, str):
        return f"the text {data[:60]!r}"
    return json.dumps(data, ensure_ascii=False, default=str)[:60]

"""Derives the editor's forms from the rule types. `pages/console/rules/model.mjs` documents the nodes."""

from collections.abc import Iterable
from typing import Any, get_args

from msgspec import NODEFAULT, inspect, to_builtins

from called_shots import Rulebook
from called_shots.house_rules.validation import VALID_NAMES_BY_KEY
from called_shots.model import timing
from called_shots.model.bodies import get_all_bodies
from called_shots.model.body import KINDS, TRAITS
from called_shots.model.effects import BASE_DICE, THIS_PART
from called_shots.package_data import load_package_data
from called_shots.values import Ability
from called_shots_bridge.i18n import localizer

Node = dict[str, Any]

_HIDDEN_KEYS = {"id", "language", "option_text"}
_TABLES_KEYED_BY_PART = {"parts", "limbs", "aliases", "counts", "labels"}
_REFERENCED_TABLES = dict.fromkeys(("replaces", "leaves", "worsens", "wound"), "wounds")
_PART_KEYS = {"uses", "takes", "pieces", "stand_ins", "aliases"}
_LABEL_SECTIONS = {
    "condition": "statuses",
    "skill": "skills",
    "damage type": "damage-types",
    "kind of part": "parts",
}
_INITIAL_VALUES = {"dc": 10, "percent": 10, "rolls": ["attack"], "dice": "1d4", "die": "1d6"}
_DURATIONS = ("1 round", "1d4 rounds", "1 minute", "1 hour", "1 day", *timing.UNTIMED)


def build_schema(rules: Rulebook) -> Node:
    """Return the root node for the class of `rules`, with labels in the current locale."""
    root = _build_node(inspect.type_info(type(rules)), "", "")
    fields = {key: node for key, node in root["fields"].items() if key not in _HIDDEN_KEYS}
    for name, node in fields["options"]["fields"].items():
        node["label"] = localizer.get_template(f"options.{name}", name.replace("_", " ").capitalize())
        node["hint"] = rules.option_text.get(name, "").replace("`", "")
        if "choices" in node:
            node["choices"] = _get_labels("option-values", node["choices"])
    if "presets" in fields:  # Here an alias maps a part to a preset instead of another part.
        fields["aliases"]["item"] = {"type": "text", "references": "presets"}
    return root | {"fields": fields}


def _build_node(info: inspect.Type, key: str, owner: str) -> Node:
    """Return the node for the type `info` of the field `key` in the struct named `owner`."""
    match info:
        case inspect.Metadata():
            node = _build_node(info.type, key, owner)
            node.get("item", node).update(info.extra or {})
            return node
        case inspect.StructType():
            name = info.cls.__name__
            fields = {field.name: _build_field_node(field, name) for field in info.fields}
            return {"type": "struct", "name": name, "fields": fields}
        case inspect.UnionType():
            return _build_union_node(info, key, owner)
        case inspect.DictType():
            keys = {"choices": _get_labels("parts", KINDS)} if key in _TABLES_KEYED_BY_PART else {}
            return {"type": "table", "item": _build_node(info.value_type, key, owner)} | keys
        case inspect.VarTupleType():
            return {"type": "list", "item": _build_node(info.item_type, key, owner)}
        case inspect.LiteralType():
            abilities = get_args(Ability)
            is_ability = set(info.values) == set(abilities)
            choices = _get_labels("abilities", abilities) if is_ability else dict.fromkeys(info.values, "")
            return {"type": "text", "choices": choices}
        case inspect.StrType():
            return {"type": "text"} | _find_text_choices(key, owner)
        case inspect.IntType() | inspect.FloatType():
            return {"type": "number", "isInteger": isinstance(info, inspect.IntType)}
        case inspect.BoolType():
            return {"type": "boolean"}
    raise TypeError(f"{owner}.{key}: the rule editor has no control for {info}")


def _build_field_node(field: inspect.Field, owner: str) -> Node:
    node = _build_node(field.type, field.name, owner)
    if field.required and field.name == "text" and owner not in ("Note", "Veto"):
        return node | {"isMenuText": True}
    if field.required:
        initial = {"initial": _INITIAL_VALUES[field.name]} if field.name in _INITIAL_VALUES else {}
        return node | {"isRequired": True} | initial
    return node if field.default in (None, NODEFAULT) else node | {"default": to_builtins(field.default)}


def _build_union_node(info: inspect.UnionType, key: str, owner: str) -> Node:
    members = [member for member in info.types if not isinstance(member, inspect.NoneType)]
    nodes = [_build_node(member, key, owner) for member in members]
    if len(nodes) == 1:
        return nodes[0]
    if structs := [member for member in members if isinstance(member, inspect.StructType)]:
        variants = {struct.tag: node for struct, node in zip(structs, nodes, strict=True)}
        return {"type": "union", "tag": structs[0].tag_field, "variants": variants}
    keywords = {keyword: "" for node in nodes for keyword in node.get("choices", ())}
    return {"type": "number", "isInteger": True, "suggestions": keywords}


def _find_text_choices(key: str, owner: str) -> Node:
    """Return the valid values of a string field as `choices` or `references`, or else any `suggestions`."""
    if key in VALID_NAMES_BY_KEY:
        category, names = VALID_NAMES_BY_KEY[key]
        return {"choices": _get_labels(_LABEL_SECTIONS.get(category, category), names)}
    if key in _REFERENCED_TABLES:
        return {"references": _REFERENCED_TABLES[key]}
    if key in _PART_KEYS:
        return {"choices": _get_labels("parts", KINDS)}
    if key in ("extends", "bodies"):
        return {"choices": dict.fromkeys(get_all_bodies(), ""), "references": "bodies"}
    if key == "traits":
        return {"choices": dict.fromkeys(TRAITS, "")}
    if key in ("duration", "maiming_heals_in"):
        return {"suggestions": dict.fromkeys(_DURATIONS, "")}
    if key == "amount":
        return {"suggestions": dict.fromkeys(("1d6", "damage"), "")}
    if key == "dice":
        return {"suggestions": dict.fromkeys(("1", "1d4", "1d6", BASE_DICE), "")}
    if section := {"Forbid.what": "deeds", "Act.what": "acts", "RollModifier.tag": "tags"}.get(
        f"{owner}.{key}"
    ):
        keys = load_package_data("wording/en.toml")[section].keys() - {"against", "part"}
        labels = _get_labels(section, sorted(keys))
        return {"suggestions": labels | ({THIS_PART: ""} if section == "tags" else {})}
    return {}


def _get_labels(section: str, names: Iterable[str]) -> dict[str, str]:
    return {name: localizer.get_label(section, name).replace("{part}", "…") for name in names}

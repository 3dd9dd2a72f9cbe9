"""Generates the JSON Schema, the protocol reference and the module's TypeScript types.

Run it after any change to the protocol's types. A test fails while its output is out of date.
"""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect as types

from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol.commands import Inbound
from called_shots_bridge.protocol.frames import Outbound

ROOT = Path(__file__).parent.parent
GENERATED_NOTICE = "Made by scripts/protocol.py from the protocol's types. Do not edit."
SCALAR_TYPE_NAMES = {
    types.BoolType: "boolean",
    types.BytesType: "string",
    types.FloatType: "number",
    types.IntType: "integer",
    types.NoneType: "null",
    types.StrType: "string",
}


def format_type(type_info: types.Type) -> str:
    """Return `type_info` in TypeScript notation, with the additional type `integer`."""
    match type_info:
        case types.StructType():
            return type_info.cls.__name__
        case types.Metadata():
            return format_type(type_info.type)
        case types.UnionType():
            return " | ".join(dict.fromkeys(map(format_type, type_info.types)))
        case types.LiteralType():
            return " | ".join(map(json.dumps, type_info.values))
        case types.CollectionType():
            item = format_type(type_info.item_type)
            return f"({item})[]" if "|" in item else f"{item}[]"
        case types.DictType():
            return f"Record<string, {format_type(type_info.value_type)}>"
    return SCALAR_TYPE_NAMES[type(type_info)]


def format_limit(type_info: types.Type) -> str:
    if isinstance(type_info, types.UnionType):
        return next(filter(None, map(format_limit, type_info.types)), "")
    if (max_length := getattr(type_info, "max_length", None)) is not None:
        return f"length ≤ {max_length}"
    return f"{type_info.ge:g} to {type_info.le:g}" if getattr(type_info, "le", None) is not None else ""


def collect_structs(
    type_info: Any, structs_by_name: dict[str, types.StructType]
) -> dict[str, types.StructType]:
    if isinstance(type_info, types.StructType):
        existing = structs_by_name.get(type_info.cls.__name__)
        assert existing is None or existing.cls is type_info.cls, (
            f"two types are called {type_info.cls.__name__}"
        )
        if existing:
            return structs_by_name
        structs_by_name[type_info.cls.__name__] = type_info
    children = [field.type for field in getattr(type_info, "fields", ())] + list(
        getattr(type_info, "types", ())
    )
    for child in children + [
        getattr(type_info, name) for name in ("type", "item_type", "value_type") if hasattr(type_info, name)
    ]:
        collect_structs(child, structs_by_name)
    return structs_by_name


def read_field_docstrings(cls: type) -> dict[str, str]:
    """Return the attribute docstrings of `cls` by field name, parsed from source since Python drops them."""
    docstrings = {}
    for base in reversed([base for base in cls.__mro__ if base.__module__.startswith("called_shots")]):
        body = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0].body
        for field, next_statement in pairwise(body):
            if isinstance(field, ast.AnnAssign) and isinstance(next_statement, ast.Expr):
                docstrings[field.target.id] = " ".join(next_statement.value.value.split())
    return docstrings


def get_summary(cls: type) -> str:
    return " ".join((cls.__doc__ or "").split("\n\n")[0].split())


def render_struct_section(struct: types.StructType) -> Iterator[str]:
    tag = f'`"{struct.tag_field}": "{struct.tag}"`. ' if struct.tag else ""
    yield f"### {struct.cls.__name__}\n\n{tag}{get_summary(struct.cls)}".rstrip() + "\n"
    if not struct.fields:
        return
    yield "| Field | Type | Default | Limit | Meaning |\n|---|---|---|---|---|"
    docstrings = read_field_docstrings(struct.cls)
    for field in struct.fields:
        default = field.default_factory() if callable(field.default_factory) else field.default
        default_text = "required" if field.required else f"`{msgspec.json.encode(default).decode()}`"
        type_text = format_type(field.type).replace("|", "\\|")
        limit, meaning = format_limit(field.type), docstrings.get(field.name, "")
        yield f"| `{field.name}` | `{type_text}` | {default_text} | {limit} | {meaning} |"
    yield ""


def render_reference(inbound: types.UnionType, outbound: types.UnionType, structs_by_name: dict) -> str:
    messages = {type_info.cls for type_info in (*inbound.types, *outbound.types)}
    other_structs = [
        type_info for _, type_info in sorted(structs_by_name.items()) if type_info.cls not in messages
    ]
    lines = [
        f"# Protocol reference\n\n{GENERATED_NOTICE}\n",
        "[The protocol](protocol.md) says how these fit together, and "
        "[protocol.schema.json](protocol.schema.json) has them as JSON Schema. "
        "The server leaves out a field that has its default.\n",
        f"This is protocol {PROTOCOL}. An `integer` is a JSON number with no fraction or exponent, so "
        "`3.0` is refused, and a `number` is any JSON number. `T[]` is an array of `T`, and "
        "`Record<string, T>` is an object whose values are of type `T`.\n",
    ]
    for title, section_structs in (
        ("Client to server", inbound.types),
        ("Server to client", outbound.types),
        ("Types", other_structs),
    ):
        lines += [
            f"## {title}\n",
            *(line for type_info in section_structs for line in render_struct_section(type_info)),
        ]
    return "\n".join(lines)


def render_declarations(inbound: types.UnionType, outbound: types.UnionType, structs_by_name: dict) -> str:
    lines = [f"// {GENERATED_NOTICE}\n// biome-ignore-all format: generated\n", "type integer = number;"]
    for name, struct in sorted(structs_by_name.items()):
        fields = [f"{struct.tag_field}: {json.dumps(struct.tag)}"] if struct.tag else []
        fields += [f"{f.name}{'' if f.required else '?'}: {format_type(f.type)}" for f in struct.fields]
        lines.append(f"export interface {name} {{ {'; '.join(fields)} }}")
    lines += [
        f"export type Inbound = {format_type(inbound)};",
        f"export type Outbound = {format_type(outbound)};\n",
    ]
    return "\n".join(lines)


def generate_files() -> dict[Path, str]:
    """Return the content of each generated file, by path."""
    inbound, outbound = types.multi_type_info([Inbound, Outbound])
    structs_by_name = collect_structs(outbound, collect_structs(inbound, {}))
    (inbound_schema, outbound_schema), components = msgspec.json.schema_components([Inbound, Outbound])
    for component in components.values():
        component["description"] = " ".join(
            component.get("description", "").split()
        )  # Python 3.13 dedents docstrings
    schema = {
        "$comment": GENERATED_NOTICE,
        "$defs": {"Inbound": inbound_schema, "Outbound": outbound_schema, **components},
    }
    return {
        ROOT / "docs/protocol-reference.md": render_reference(inbound, outbound, structs_by_name),
        ROOT / "docs/protocol.schema.json": json.dumps(schema, indent=1) + "\n",
        ROOT / "foundry-module/types/protocol.d.ts": render_declarations(inbound, outbound, structs_by_name),
    }


if __name__ == "__main__":
    for path, text in generate_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")

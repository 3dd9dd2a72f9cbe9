"""Lists the public interface, one fact per line: Python names, wire messages, CLI flags and `--json` keys.

At a release, store the list with `python -m tests.release.interface > tests/release/interfaces/VERSION.txt`.
Never change the list of an earlier release.
"""

import inspect
import json
import re
from contextlib import redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from unittest.mock import patch

import msgspec
import pytest
from msgspec import inspect as types

import called_shots
from called_shots_bridge import cli
from called_shots_bridge.protocol import commands, frames

DOCUMENTED_NAMES = {
    "called_shots": """Creature.of Creature.after Weapon.of Rulebook.aims Rulebook.with_options english.step
        english.wound Outcome.impact Wound.treatment""",
    "called_shots.dice": "roll fair_die",
    "called_shots.odds": "odds distribution",
    "called_shots.lab": "simulate",
    "called_shots.wording": "wording",
    "called_shots.rulebooks.translation": "translated",
    "called_shots.resolution.questions": """check_answer Attack Save Check Roll Rolled Damage Blow Defences
        Regeneration Figure Choice Picked Proposal Ruling""",
    "called_shots_bridge.client": "new_id pair Client Client.send Client.changed Client.incident",
    "called_shots_bridge.protocol.errors": "ProtocolError",
}
CLI_COMMANDS = """serve,demo,pair,log,tail,shot,odds,simulate,rules list,rules show,rules check,\
rules handout,body,install-module,doctor,backup,restore"""
JSON_COMMANDS = (
    "shot --target {target} --at leg --damage 9 --roll attack=15,15 --roll save=1",
    "shot --target {target} --at leg --damage 9 --roll attack=19,19 --rules limb-hp --seed 1",
    "odds --target {target}",
    "simulate --duels 10 --seed 1",
    "body Wolf",
)


def list_python_facts():
    """Yield each documented name, with the position and name of each parameter or field."""
    paths = [f"{module}:{name}" for module, names in DOCUMENTED_NAMES.items() for name in names.split()]
    paths += [f"called_shots:{name}" for name in called_shots.__all__]
    # The base class is visible there only through a star import.
    structs = [
        name for name, cls in inspect.getmembers(commands, is_struct) if msgspec.Struct not in cls.__bases__
    ]
    paths += [f"{commands.__name__}:{name}" for name in structs]
    for path in paths:
        value = resolve_name(path)
        yield path
        if path == "called_shots:Rulebook":  # Only `rulebook` constructs it.
            continue
        if is_struct(value):
            yield from (f"{path} {index} {name}" for index, name in enumerate(value.__struct_fields__))
        elif inspect.isroutine(value) or inspect.isclass(value):
            with suppress(ValueError):  # A plain exception class has no signature.
                parameters = inspect.signature(value).parameters
                yield from (f"{path} {index} {name}" for index, name in enumerate(parameters))


def is_struct(value):
    return inspect.isclass(value) and issubclass(value, msgspec.Struct)


def list_type_facts(owner, type_info, visited):
    """Yield each alternative that `owner` may hold, and the fields of each struct not yet in `visited`."""
    match type_info:
        case types.Metadata():
            yield from list_type_facts(owner, type_info.type, visited)
        case types.UnionType():
            for member in type_info.types:
                yield from list_type_facts(owner, member, visited)
        case types.LiteralType():
            yield from (f"{owner} {json.dumps(value)}" for value in type_info.values)
        case types.CollectionType():
            yield from list_type_facts(f"{owner}[]", type_info.item_type, visited)
        case types.DictType():
            yield from list_type_facts(f"{owner}{{}}", type_info.value_type, visited)
        case types.StructType():
            name = type_info.cls.__name__
            yield f"{owner} {name}" + (f" {type_info.tag_field}={type_info.tag}" if type_info.tag else "")
            if name not in visited:
                visited.add(name)
                for field in type_info.fields:
                    path = f"{name}.{field.encode_name}{'' if field.required else '?'}"
                    yield from list_type_facts(path, field.type, visited)
        case _:
            yield f"{owner} {type(type_info).__name__.removesuffix('Type').lower()}"


def list_wire_facts():
    visited = set()
    yield from list_type_facts("inbound", types.type_info(commands.Inbound), visited)
    yield from list_type_facts("outbound", types.type_info(frames.Outbound), visited)


def capture_cli_output(*arguments):
    with (
        patch("sys.argv", ["called-shots", *arguments]),
        patch.dict("os.environ", COLUMNS="200"),
        redirect_stdout(StringIO()) as output,
        pytest.raises(SystemExit) as exit_info,
    ):
        cli.main()
    assert not exit_info.value.code, exit_info.value.code
    return output.getvalue()


def list_cli_facts():
    for command in CLI_COMMANDS.split(","):
        help_text = capture_cli_output(*command.split(), "--help")
        yield re.search(rf"called-shots {command}\b", help_text)[0]
        yield from (f"called-shots {command} {flag}" for flag in re.findall(r"--[a-z][a-z-]*", help_text))


def list_key_paths(prefix, value):
    if isinstance(value, dict):
        for key, child in value.items():
            yield f"{prefix}.{key}"
            yield from list_key_paths(f"{prefix}.{key}", child)
    elif isinstance(value, list):
        for child in value:
            yield from list_key_paths(f"{prefix}[]", child)


def list_json_facts():
    with TemporaryDirectory() as directory:
        target = Path(directory, "ogre.toml")
        target.write_text('name = "Ogre"\ntype = "giant"\nac = 11\nhp = 59\nsaves = { str = 4, con = 3 }')
        for command in JSON_COMMANDS:
            arguments = [argument.format(target=target) for argument in command.split()]
            yield from list_key_paths(arguments[0], json.loads(capture_cli_output(*arguments, "--json")))


FACT_SOURCES = {
    "python": list_python_facts,
    "wire": list_wire_facts,
    "cli": list_cli_facts,
    "json": list_json_facts,
}

if __name__ == "__main__":
    for surface, list_facts in FACT_SOURCES.items():
        print(*(f"{surface} {fact}" for fact in sorted(set(list_facts()))), sep="\n")

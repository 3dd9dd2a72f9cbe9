"""`called-shots rules`: list, show and check rulebooks, and print a handout."""

import sys
from typing import Annotated, Literal

import msgspec
from cyclopts import App, Parameter
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from called_shots import rulebook
from called_shots.house_rules import build_handout, find_warnings
from called_shots.rulebooks import DEFAULT_RULEBOOK, RULEBOOK_CLASSES
from called_shots_bridge.cli.offline.handout import print_text, render_html, render_markdown
from called_shots_bridge.cli.options import Data, parse_settings
from called_shots_bridge.rulebooks import house_files
from called_shots_bridge.storage.database import get_data_directory

rules = App(name="rules", help="List, show and check rulebooks, and print a handout for players.")

RulebookName = Annotated[str, Parameter(help="A rulebook's id, or a file of house rules.")]
RulebookOptions = Annotated[list[str] | None, Parameter(negative=(), help="KEY=VALUE. May be repeated.")]


@rules.default
@rules.command(name="list")
def list_rulebooks(*, data: Data = None) -> None:
    """List the rulebooks, with the house rules in the data folder."""
    data_directory = get_data_directory(data)
    house_files.create_rules_directory(data_directory)
    books, errors = house_files.load_house_rules(data_directory)
    table = Table("Id", "Name", "Options", box=box.SIMPLE_HEAD)
    for book in (*map(rulebook, RULEBOOK_CLASSES), *books):
        table.add_row(*map(Text, (book.id, book.name, ", ".join(book.options.__struct_fields__))))
    Console().print(table)
    print(f"House rules go in {data_directory / 'rules'}", *errors, sep="\n")


@rules.command(name="show")
def show_rulebook(name: RulebookName = DEFAULT_RULEBOOK, /, *, data: Data = None) -> None:
    """Show every key of a rulebook with its value, as a house rule would write it."""
    book = house_files.find_rulebook(name, get_data_directory(data))
    values = msgspec.json.decode(msgspec.json.encode(book))
    values |= {"options": msgspec.structs.asdict(book.options)}
    del values["procedure"]
    print(*_format_dotted_keys(values, ""), sep="\n")


@rules.command(name="check")
def check_rulebooks(*names: RulebookName, data: Data = None) -> None:
    """Check files of house rules, or with none given, all those in the data folder."""
    data_directory = get_data_directory(data)
    if names:
        books, errors = [house_files.find_rulebook(name, data_directory) for name in names], list[str]()
    else:
        books, errors = house_files.load_house_rules(data_directory)
    for book in books:
        for line in list(map(str, find_warnings(book))) or ["no mistakes"]:
            print(f"{book.id}: {line}")
    if errors:
        sys.exit("\n".join(errors))
    if not books:
        house_files.create_rules_directory(data_directory)
        print(f"There are no house rules in {data_directory / 'rules'}")


@rules.command(name="handout")
def print_handout(
    name: RulebookName = DEFAULT_RULEBOOK,
    /,
    *,
    option: RulebookOptions = None,
    format: Literal["text", "markdown", "html"] = "text",
    data: Data = None,
) -> None:
    """Print a handout for players. The HTML fits one printed page."""
    document = build_handout(
        house_files.find_rulebook(name, get_data_directory(data)).with_options(
            parse_settings("--option", option)
        )
    )
    if format == "text":
        print_text(document)
    else:
        print(render_html(document) if format == "html" else render_markdown(document))


def _format_dotted_keys(values: dict[str, object], prefix: str) -> list[str]:
    """Flatten `values` into TOML lines with dotted keys under `prefix`. Omit `None`, which TOML lacks."""
    lines = []
    for key, value in values.items():
        if isinstance(value, dict) and value:
            lines += _format_dotted_keys(value, f"{prefix}{key}.")
        elif value is not None:
            lines.append(f"{prefix}{key} = {_format_toml_value(value)}")
    return lines


def _format_toml_value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_format_toml_value(item)}' for key, item in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_format_toml_value, value))}]"
    return msgspec.json.encode(value).decode()

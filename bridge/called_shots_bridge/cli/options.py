"""Options that several commands share."""

from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from called_shots_bridge.errors import UserError
from called_shots_bridge.protocol import DEFAULT_PORTS
from called_shots_bridge.storage.database import connect, get_data_directory

DEFAULT_ADDRESS = f"http://127.0.0.1:{DEFAULT_PORTS[0]}"

Data = Annotated[Path | None, Parameter(help="The data folder. Defaults to your user's own.")]
_validate_port = validators.Number(gte=0, lte=65535)
Port = Annotated[int, Parameter(help="0 takes any that is free.", validator=_validate_port)]
ServerPort = Annotated[
    int | None,
    Parameter(
        help=f"Defaults to {DEFAULT_PORTS[0]}, or to another that the module finds if that one is in use. "
        "0 takes any that is free.",
        validator=_validate_port,
    ),
]
TableName = Annotated[str | None, Parameter(help="A table's id or title. Defaults to the last one played.")]


def parse_assignments(flag: str, arguments: Iterable[str] | None) -> list[tuple[str, str]]:
    """Parse each NAME=VALUE in `arguments`. Raises `UserError`, naming `flag`, if one is malformed."""
    assignments = []
    for text in arguments or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise UserError(f"{flag} takes NAME=VALUE, not {text!r}.")
        assignments.append((name, value))
    return assignments


def parse_settings(flag: str, arguments: Iterable[str] | None) -> dict[str, str]:
    """Parse NAME=VALUE `arguments` into a dict, replacing hyphens in names with underscores."""
    return {name.replace("-", "_"): value for name, value in parse_assignments(flag, arguments)}


def get_last_address(data: Path | None) -> str:
    """Return the base URL at which the server last ran, or else the default one."""
    # Queried directly: importing `storage.auth` would slow the startup of every offline command.
    with suppress(UserError), closing(connect(get_data_directory(data))) as database:
        if row := database.execute("SELECT value FROM meta WHERE key = 'address'").fetchone():
            return str(row[0])
    return DEFAULT_ADDRESS

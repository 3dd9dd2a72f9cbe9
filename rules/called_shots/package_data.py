"""Loads the data files bundled with the package."""

import tomllib
from importlib.resources import files
from typing import Any


def load_package_data(path: str) -> dict[str, Any]:
    """Parse the TOML file at `path`, relative to the package root."""
    return tomllib.loads(files("called_shots").joinpath(path).read_text(encoding="utf-8"))

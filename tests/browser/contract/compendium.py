"""Loads items and actors from the compendium sources of dnd5e. A `path` is relative to `packs/_source`."""

from pathlib import Path

import pytest
import yaml

from tests.fakes.foundry.store import Data, generate_id

YAML_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _read_source(dnd5e: Path, path: str) -> Data:
    file = dnd5e / "packs/_source" / f"{path}.yml"
    if not file.is_file():
        pytest.skip(f"{file} does not exist: only a source tree of dnd5e has compendium sources")
    return yaml.load(file.read_text(encoding="utf-8"), YAML_LOADER)


def load_item(dnd5e: Path, path: str) -> Data:
    """Return the item at `path`, without its extension, ready to add to an actor."""
    source = _read_source(dnd5e, path)
    return {"_id": generate_id()} | {key: source[key] for key in ("name", "type", "system")}


def load_actor(dnd5e: Path, path: str) -> Data:
    """Return the actor at `path`, without its extension, with all of its items and effects."""
    source = _read_source(dnd5e, path)
    return {key: value for key, value in source.items() if key not in ("_id", "_key", "folder", "ownership")}

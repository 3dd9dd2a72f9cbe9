"""The pairs of Foundry and dnd5e versions that the fake imitates, and the markers that select them."""

import os

import pytest

from tests.fakes.foundry.store import Data


def build_versions(generation: int, build: int, dnd5e: str) -> Data:
    return {
        "release": {"generation": generation, "build": build},
        "system": {"id": "dnd5e", "version": dnd5e},
    }


VERSIONS = {
    "13-5.3": build_versions(13, 351, "5.3.3"),
    "14-5.3": build_versions(14, 367, "5.3.3"),
    "14-6": build_versions(14, 370, "6.1.1"),
}


def select_versions(*default_names: str) -> list[str]:
    """Return the comma-separated names in FAKE_FOUNDRY (or `all`), or `default_names` if it is unset."""
    requested = os.environ.get("FAKE_FOUNDRY") or ",".join(default_names)
    names = list(VERSIONS) if requested == "all" else requested.split(",")
    if not set(names) <= set(VERSIONS):
        raise pytest.UsageError(f"FAKE_FOUNDRY is {requested!r}; expected all, or any of {list(VERSIONS)}")
    return names


def only_on(*names: str) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("versions", names)


DEFAULT_VERSIONS = select_versions("13-5.3")

all_versions = only_on(*select_versions(*VERSIONS))
"""Marks a test of code that branches on the version, so that a default run covers every branch."""

any_version = only_on(DEFAULT_VERSIONS[0])
"""Marks a version-independent test, which runs once whatever FAKE_FOUNDRY selects."""

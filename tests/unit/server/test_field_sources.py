"""Every field of `Stats` and `Request` has a source in Foundry, and a row in the documentation."""

import re
from pathlib import Path

import pytest

from called_shots import Request, Stats
from called_shots.model.body import StatOverrides

ROOT_DIRECTORY = Path(__file__).resolve().parents[3]
MODULE_DIRECTORY = ROOT_DIRECTORY / "foundry-module"

INDIRECT_FIELDS = {
    "body": "`Correction.plan`, from the creature window",
    "preset": "`Shoot.part`, from the picker",
    "eyestalk": "`Shoot.part`, from the picker",
    "ray_seen": "the `ray-seen` prompt",
}
"""The fields that Foundry does not send under their own name, with the value that replaces each."""


def read_sources(pattern: str) -> str:
    """Return the code of the module files that match the glob `pattern`, without comments."""
    text = "\n".join(path.read_text(encoding="utf-8") for path in MODULE_DIRECTORY.glob(pattern))
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)


def list_property_names(pattern: str, *function_names: str) -> set[str]:
    """Return the keys of the object literals in the top-level functions `function_names`."""
    bodies = re.findall(
        rf"function (?:{'|'.join(function_names)})\(.*?\n}}", read_sources(pattern), re.DOTALL
    )
    return set(re.findall(r"(\w+): ", "\n".join(bodies)))


def test_every_stat_is_read_from_the_sheet_or_set_in_the_creature_window():
    sheet_fields = list_property_names("src/systems/dnd5e/sheets.mjs", "readStats", "readDefences")
    window_fields = set(StatOverrides.__struct_fields__) & set(
        re.findall(r"\w+", read_sources("shared/creature/*.mjs"))
    )
    assert set(Stats.__struct_fields__) - sheet_fields - window_fields - INDIRECT_FIELDS.keys() == set()


def test_every_request_field_is_sent_with_an_attack():
    sent_fields = list_property_names("src/sync/chat.mjs", "buildRequest")
    assert set(Request.__struct_fields__) - sent_fields - INDIRECT_FIELDS.keys() == set()


@pytest.mark.parametrize("struct_type", [Stats, Request])
def test_every_field_has_a_row_on_the_controls_page(struct_type):
    page = (ROOT_DIRECTORY / "docs/rulebooks/controls.md").read_text(encoding="utf-8")
    assert [name for name in struct_type.__struct_fields__ if f"`{name}`" not in page] == []

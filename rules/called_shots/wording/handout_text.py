"""Building blocks of the player handout: table sections, and prose generated from rulebook entries."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, fields

from called_shots.package_data import load_package_data
from called_shots.values import FrozenStruct
from called_shots.wording.formatting import Wording
from called_shots.wording.languages import english

_CATALOG = load_package_data("wording/handout.en.toml")
handout_wording = Wording(_CATALOG)

WoundFormatter = Callable[[str], str]
"""Returns the display text for a key under `[wounds]`."""


class Section(FrozenStruct, frozen=True):
    """One table of a handout."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def build_section(key: str, rows: Iterable[tuple[str, ...]]) -> Section:
    """Build a section whose title and column headings are under `sections.<key>` in the catalog."""
    title, *columns = _CATALOG["sections"][key].split("|")
    return Section(title, tuple(columns), tuple(rows))


def build_parts_section(
    part_rules: Mapping[str, Struct], format_cost: Callable[[str], str], format_wound: WoundFormatter
) -> Section:
    """Build the table of parts to aim at. `format_cost` receives each part kind."""
    rows = [
        (english.get_label("parts", kind), format_cost(kind), describe_entry(entry, format_wound))
        for kind, entry in part_rules.items()
    ]
    return build_section("parts", rows)


def format_ac_cost(ac_increase: int) -> str:
    return handout_wording.format_message("text.ac", ac=ac_increase)


def describe_general_rules(rulebook: Struct, format_wound: WoundFormatter) -> str:
    """Describe the top-level fields of `rulebook` that have a template under `[general]`."""
    return _describe_fields(rulebook, format_wound, _CATALOG["general"])


def describe_entry(entry: Struct, format_wound: WoundFormatter) -> str:
    """Describe a part, table row or sub-location with the templates under `[fields]`."""
    return _describe_fields(entry, format_wound, _CATALOG["fields"])


def _describe_fields(entry: Struct, format_wound: WoundFormatter, templates: Mapping[str, str]) -> str:
    """Render each field of `entry` that is set, in the order of `templates`."""
    values, defaults = asdict(entry), {field.name: field.default for field in fields(entry)}
    has_save = any(values.get(field) for field in ("failed_save", "critical_failed_save", "tiers"))
    sentences = []
    for field, template in templates.items():
        value = values.get(field)
        if (field == "save" and not has_save) or (field == "fatal" and value is not True):
            continue
        if value in (None, (), {}, "") or value is False or (field != "save" and value == defaults[field]):
            continue
        sentences += [_render_sentence(template, item, format_wound) for item in _split_items(value)]
    return " ".join(sentences)


def _split_items(value: Any) -> Iterable[Any]:
    """Split a field's value into the items that get one sentence each."""
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, tuple) and isinstance(value[0], Struct) else (value,)


def _render_sentence(template: str, value: Any, format_wound: WoundFormatter) -> str:
    if isinstance(value, Struct):
        values = asdict(value)
        tier = next((key for key in ("at_least", "total_at_most") if values.get(key) is not None), "failed")
        derived_values = {
            "inner": describe_entry(value, format_wound) or handout_wording.format_message("text.nothing"),
            "faces": ", ".join(map(str, values.get("faces", ()))),
            "condition": handout_wording.format_message(f"tiers.{tier}", **values),
            "weapons": english.join_or(values.get("damage_types", ()))
            or handout_wording.format_message("text.any"),
        }
        return template.format_map(values | derived_values).strip()
    items = value if isinstance(value, tuple) else (value,)
    return template.format(
        value=english.join_or(map(str, items)),
        wounds=english.join_and(map(format_wound, items)) if "{wounds}" in template else "",
        abilities=english.join_or(english.get_label("abilities", str(item)) for item in items),
    )

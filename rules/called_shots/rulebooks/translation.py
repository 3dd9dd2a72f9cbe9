"""Translates a rulebook's menus, choices and steps, leaving its numbers unchanged."""

from typing import Any

from msgspec import convert, json

from called_shots.rulebooks.base import Rulebook
from called_shots.wording import wording
from called_shots.wording.rulebook_catalog import KeyPath


def translated(rules: Rulebook, language: str) -> Rulebook:
    """Return `rules` with its text in `language`.

    Wounds are stored untranslated, because they outlive a language change. `Wording.wound` translates them
    for display.
    """
    catalog = wording(language).rulebook_catalog
    if catalog is None:
        return rules
    data = json.decode(json.encode(rules))
    data = _translate_strings(data, (), catalog.translations_by_original) | {
        "wounds": data["wounds"],
        "language": language,
    }
    return convert(data, type(rules))


def _translate_strings(data: Any, path: KeyPath, phrases: dict[tuple[KeyPath, str], str]) -> Any:
    if isinstance(data, dict):
        return {key: _translate_strings(value, (*path, key), phrases) for key, value in data.items()}
    if isinstance(data, list):
        items = [_translate_strings(value, (*path, str(index)), phrases) for index, value in enumerate(data)]
        # Veto keywords are extended, not replaced, because players mix languages.
        return list(dict.fromkeys(data + items)) if path[-1] == "words" else items
    return phrases.get((path, data), data)

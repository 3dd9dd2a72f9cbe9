"""Translations of the built-in rulebooks' text, indexed by key path."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from called_shots.package_data import load_package_data

KeyPath = tuple[str, ...]


class Translation(NamedTuple):
    original: str
    """The built-in text. A different value at the same path was written by a user, and is not translated."""
    translation: str


class RulebookCatalog:
    def __init__(self, files: dict[str, Any]) -> None:
        """Index `files`, which has one table per rulebook file, with the same structure as that file."""
        self._files = files
        self.translations_by_rulebook = {name: self._load_translations(name) for name in files}
        self.translations_by_original = {
            (path, original): translation
            for translations in self.translations_by_rulebook.values()
            for path, (original, translation) in translations.items()
        }
        """All translations, by key path and built-in text, since a house rule may extend any."""

    def _load_translations(self, name: str) -> dict[KeyPath, Translation]:
        data = load_package_data(f"rulebooks/{name}.toml")
        translations = self._load_translations(data["extends"]) if "extends" in data else {}
        originals = dict(iter_strings(data))
        translated_strings = iter_strings(self._files.get(name, {}))
        return translations | {
            path: Translation(originals[path], text) for path, text in translated_strings if path in originals
        }

    def iter_wound_translations(self, key: str) -> Iterator[tuple[str, Translation]]:
        """Yield `(field name, translation)` for the entry that the wound `key` refers to.

        An unknown rulebook id is a house rule, which may extend any rulebook, so all are searched.
        """
        rulebook_id, _, entry = key.rpartition(".")
        for translations in (
            [self.translations_by_rulebook[rulebook_id]]
            if rulebook_id in self.translations_by_rulebook
            else self.translations_by_rulebook.values()
        ):
            yield from (
                (path[-1], translation)
                for path, translation in translations.items()
                if path[:2] == ("wounds", entry)
            )


def iter_strings(data: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Yield the path and value of each string in `data`. List items are keyed by index."""
    if isinstance(data, str):
        yield path, data
    elif isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from iter_strings(value, (*path, str(key)))

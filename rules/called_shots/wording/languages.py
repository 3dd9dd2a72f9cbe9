"""Loads the built-in languages."""

from functools import cache

from called_shots.errors import DataError, format_suggestion
from called_shots.package_data import load_package_data
from called_shots.wording.formatting import Wording
from called_shots.wording.rulebook_catalog import RulebookCatalog

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "de": "Deutsch"}
"""Display names by code. Each has `<code>.toml`, and all except English have `<code>.rulebooks.toml`."""

english = Wording(load_package_data("wording/en.toml"))


@cache
def wording(language: str) -> Wording:
    """Return the `Wording` for `language`, or raise `DataError`. Missing keys fall back to English."""
    if language not in LANGUAGES:
        raise DataError(
            f"There is no language {language!r}. {format_suggestion(language, LANGUAGES)}", "language"
        )
    if language == ENGLISH:
        return english
    catalog = RulebookCatalog(load_package_data(f"wording/{language}.rulebooks.toml"))
    return Wording(load_package_data(f"wording/{language}.toml"), english, catalog)

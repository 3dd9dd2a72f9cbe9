"""Renders rules data as localized text, using a language file."""

from called_shots.wording.formatting import Wording
from called_shots.wording.languages import ENGLISH, LANGUAGES, english, wording

__all__ = ["ENGLISH", "LANGUAGES", "Wording", "english", "wording"]

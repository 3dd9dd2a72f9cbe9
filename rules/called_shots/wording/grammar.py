"""Inflects part names, for languages whose file has `[genders]` and `[forms]`."""

from collections.abc import Mapping

UNKNOWN_GENDER = "own"


class Noun:
    """A part name for templates.

    `{part}` is uninflected, and `{part:dat}` uses the language file's form `dat`.
    """

    __slots__ = ("_key", "_messages", "_name", "_position")

    def __init__(self, messages: Mapping[str, str], key: str, name: str, position: str) -> None:
        self._messages, self._key, self._name, self._position = messages, key, name, position

    def __format__(self, form: str) -> str:
        messages, position = self._messages, self._position
        gender = messages.get(f"genders.{self._key}", UNKNOWN_GENDER)
        form_template, _, ending = messages.get(f"forms.{form or 'bare'}-{gender}", "{}").partition("|")
        phrase = messages.get(f"inflected.{form}-{self._key}", self._name)
        if position:
            template = messages[f"places.{'numbered' if position.isdigit() else position}"]
            phrase = template.format(kind=phrase, n=position, e=ending)
        return form_template.format(phrase)

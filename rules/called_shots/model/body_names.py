"""Parses a creature's name into the terms that determine its body."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from msgspec import convert

from called_shots.errors import DataError
from called_shots.model.body import Plan
from called_shots.package_data import load_package_data
from called_shots.values import FrozenStruct

_CLAUSE_BREAK = re.compile(r"[()\[\]{},;:/|–—]|\s-\s")  # noqa: RUF001
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
# A possessive is one token, so "Dragon's Hoard" does not match "dragon".
_WORD = re.compile(r"[^\W\d_]+(?:'s\b)?|\d+")
_PLURALS = (("man", "men"), ("us", "i"), ("f", "ves"), ("y", "ies"), ("a", "ae"))


class BestiaryEntry(FrozenStruct, frozen=True):
    """The body data for a group of names. `bestiary.toml` documents the fields."""

    names: str
    plan: str = ""
    counts: dict[str, int] = {}
    folk: bool = False
    vague: bool = False
    types: tuple[str, ...] = ()
    house: bool = False


class NameTerm(NamedTuple):
    """One possible meaning of a sequence of words in a name."""

    sense: Literal["creature", "change", "role", "title", "link", "carrier"]
    entry: BestiaryEntry = BestiaryEntry("")
    text: str = ""
    beastly: bool = False
    """Whether "dire" or "giant" precedes the term."""
    form: bool = False
    """Whether the term is a shapechanger's current form, as in "wolf form"."""


_DATA = load_package_data("model/bestiary.toml")
_GRAMMAR = {key: text.split() for key, text in _DATA["grammar"].items()}
_SUFFIXES = sorted(_GRAMMAR["endings"], key=len, reverse=True)


def tokenize_name(text: str) -> list[str]:
    """Split `text` into words, removing case, accents and punctuation."""
    letters = unicodedata.normalize("NFKD", text.replace("\u2019", "'"))
    unaccented = "".join(char for char in letters if unicodedata.category(char) not in ("Mn", "Cf"))
    return _WORD.findall(_CAMEL_CASE_BOUNDARY.sub(" ", unaccented).casefold())


class Lexicon:
    """An index of known names. Keys omit spaces, so "owl bear" and "owlbear" match the same entry."""

    def __init__(self, plans: Mapping[str, Plan]) -> None:
        self._terms: dict[str, list[NameTerm]] = {}
        self._max_word_count = 1
        for body, plan in plans.items():
            if not all(map(tokenize_name, plan.names)):
                field = f"bodies.{body}.names"
                raise DataError(f"{field}: a name needs a letter or a digit.", field)
            self._add_terms(plan.names, NameTerm("creature", BestiaryEntry("", body, house=True)))
        for body, rows in _DATA["creatures"].items():
            for row in rows:
                self._add_terms(
                    row["names"].split(), NameTerm("creature", convert(row | {"plan": body}, BestiaryEntry))
                )
        for entry in convert(_DATA["changes"], list[BestiaryEntry]):
            self._add_terms(entry.names.split(), NameTerm("change", entry))
        for english_name, translations in _DATA["translations"].items():
            for term in [term for term in self._terms[english_name] if not term.entry.house]:
                self._add_terms(translations.split(), term, plurals=False)
        self._add_terms(_GRAMMAR["roles"], NameTerm("role"))
        self._add_terms(_GRAMMAR["titles"], NameTerm("title"))
        self._add_terms(_GRAMMAR["carriers"], NameTerm("carrier"))
        self._add_terms(_GRAMMAR["links"], NameTerm("link"), plurals=False)

    def _add_terms(self, names: Iterable[str], term: NameTerm, *, plurals: bool = True) -> None:
        for name in names:
            tokens = tokenize_name(name)
            self._max_word_count = max(self._max_word_count, len(tokens))
            key = "".join(tokens)
            for form in (key, *_generate_plurals(key)) if plurals else (key,):
                self._terms.setdefault(form, []).append(term)

    def parse_name(self, name: str) -> list[list[NameTerm]]:
        """Return the terms of each non-empty clause of `name`.

        Brackets, commas and dashes separate clauses.
        """
        clauses = (list(self._scan_clause(tokenize_name(text))) for text in _CLAUSE_BREAK.split(name))
        return [clause for clause in clauses if clause]

    def _scan_clause(self, clause: list[str]) -> Iterator[NameTerm]:
        start = 0
        is_after_link = False
        while start < len(clause):
            end, terms = self._match_longest(clause, start)
            text = " ".join(clause[start:end])
            beastly = start > 0 and clause[start - 1] in _GRAMMAR["beastly"]
            form = clause[end : end + 1] in (["form"], ["shape"])
            for term in terms:
                is_after_link = is_after_link or term.sense == "link"
                if (form or not is_after_link) and (term.sense != "title" or start == 0):
                    yield term._replace(text=text, beastly=beastly, form=form)
            start = end

    def _match_longest(self, clause: list[str], start: int) -> tuple[int, list[NameTerm]]:
        """Return the end index and terms of the longest known name at index `start` of `clause`."""
        if counts := _parse_part_count(*clause[start : start + 2]):
            return start + 2, [NameTerm("change", BestiaryEntry("", counts=counts))]
        for end in range(min(len(clause), start + self._max_word_count), start, -1):
            if terms := self._terms.get("".join(clause[start:end])):
                return end, terms
        word = clause[start]
        stem = word.replace("wolves", "wolf").removesuffix("s")
        if word.startswith("were") and stem[4:] in self._terms:
            return start + 1, self._terms["werewolf"]
        for suffix in _SUFFIXES:
            # A prefix of one or two letters is more likely a coincidence than a compound word.
            if len(word) > len(suffix) + 2 and (word.endswith(suffix) or stem.endswith(suffix)):
                return start + 1, self._terms[suffix]
        return start + 1, []


def _parse_part_count(number: str, word: str = "") -> dict[str, int]:
    count = int(number) if number.isdecimal() and len(number) < 3 else _DATA["numbers"].get(number)
    return {_DATA["counted"][word]: count} if count and word in _DATA["counted"] else {}


def _generate_plurals(name: str) -> Iterator[str]:
    yield name + ("es" if name.endswith(("s", "x", "z", "ch", "sh")) else "s")
    yield from (
        name.removesuffix(singular) + plural for singular, plural in _PLURALS if name.endswith(singular)
    )

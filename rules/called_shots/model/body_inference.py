"""Infers a body from a known creature name, or else from type, size, movement and attacks."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Literal, NamedTuple

from msgspec import convert
from msgspec.structs import replace

from called_shots.model.attack_clues import find_attack_clues
from called_shots.model.body import Body, Plan
from called_shots.model.body_names import BestiaryEntry, Lexicon, NameTerm, tokenize_name
from called_shots.model.body_plans import apply_counts, build_bodies, normalize_counts
from called_shots.package_data import load_package_data
from called_shots.values import FrozenStruct


class BodyFeatures(NamedTuple):
    """The fields of `Stats` that inference reads."""

    name: str
    type: str
    size: str
    speed: float
    fly: float
    swim: float
    climb: float
    burrow: float
    hover: bool
    attacks: tuple[str, ...] = ()
    feats: tuple[str, ...] = ()


class BodyInference(FrozenStruct, frozen=True):
    """An inferred body and the evidence for it."""

    body: Body
    basis: Literal["name", "person", "type"]
    """What selected the plan: a creature name, a word for a person, or type, movement and attacks."""
    clues: tuple[str, ...]
    """The words of the name, or the type and the movement and attack flags, that selected the plan."""
    changes: tuple[str, ...] = ()
    """Words of the name that modified the plan."""
    grew_wings: bool = False
    """Whether wings were added only because the creature has a flying speed."""
    added_by: tuple[str, ...] = ()
    """The attack clues that added a part, such as `tail`."""
    unsure: bool = False
    """Whether neither the name nor the type settles the plan, so that the GM should check it."""


class _Fallback(FrozenStruct, frozen=True):
    plan: str
    types: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    counts: dict[str, int] = {}
    certain: bool = False

    def matches_creature(self, creature_type: str, flags: set[str]) -> bool:
        matches_type = not self.types or creature_type in self.types
        return matches_type and flags.issuperset(self.when) and flags.isdisjoint(self.unless)


_DATA = load_package_data("model/bodies.toml")
_FALLBACKS = convert(_DATA["fallbacks"], list[_Fallback])
BUILTIN_BODIES = build_bodies(convert(_DATA["bodies"], dict[str, Plan]), {})

_FOLK_TYPES = ("humanoid", "giant")
_PERSON_TYPES = (*_FOLK_TYPES, "celestial", "construct", "fey", "fiend", "undead", "")
_NON_PERSON_TYPES = ("beast", "plant", "ooze", "swarm", "object", "vehicle")
_TYPES = {*_PERSON_TYPES, *_NON_PERSON_TYPES, "aberration", "dragon", "elemental", "monstrosity"}
_FORM_NAME_PATTERN = re.compile(r"\(([^()]+)\)\s*$")
_SMALL_SIZES = ("tiny", "sm", "small")
_HUGE_SIZES = ("huge", "grg", "gargantuan")


class BodyClassifier:
    """Infers bodies from the built-in plans and the additional `plans` of a house rule."""

    def __init__(self, plans: Mapping[str, Plan]) -> None:
        self.bodies = build_bodies(plans, BUILTIN_BODIES)
        self._lexicon = Lexicon(plans)

    def infer_body(self, features: BodyFeatures) -> BodyInference:
        main_type, subtype = _parse_type(features.type)
        flags = _get_feature_flags(features) | find_attack_clues(features.attacks, features.feats)
        # dnd5e appends the form to a transformed creature's name, as in "Raven (Human Druid) (Wolf)".
        if main_type == "beast" and (form_name := _FORM_NAME_PATTERN.search(features.name)):
            inference = self._infer_from_terms(self._lexicon.parse_name(form_name[1]), main_type, flags)
            if inference.basis == "name":
                return inference
        return self._infer_from_terms(
            self._lexicon.parse_name(f"{features.name}, {subtype}"), main_type, flags
        )

    def _infer_from_terms(
        self, clauses: list[list[NameTerm]], creature_type: str, flags: set[str]
    ) -> BodyInference:
        role = None if creature_type in _NON_PERSON_TYPES or "huge" in flags else _find_role(clauses)
        creature_term = self._select_creature_term(clauses, creature_type, role)
        modifier_terms = [
            term
            for clause in clauses
            for term in clause
            if term.sense == "change" and _matches_type(term.entry, creature_type)
        ]
        if not (role and creature_type in _FOLK_TYPES):  # A "Swarm Keeper" is a person, not a swarm.
            creature_term = next((term for term in modifier_terms if term.entry.plan), creature_term)

        if creature_term:
            inference = BodyInference(
                self._build_named_body(creature_term.entry, creature_type), "name", (creature_term.text,)
            )
        elif role:
            # A flying person usually uses a spell, not wings.
            body = apply_counts(
                self.bodies["construct" if creature_type == "construct" else "humanoid"], {"wing": 0}
            )
            inference = BodyInference(body, "person", (role.text,))
        else:
            inference = self._infer_from_type(creature_type, flags)
        if not creature_term or creature_term.entry.vague:
            inference = _add_clue_parts(inference, flags)
        return _apply_name_modifiers(inference, [term for term in modifier_terms if term.entry.counts], flags)

    def _select_creature_term(
        self, clauses: list[list[NameTerm]], creature_type: str, role: NameTerm | None
    ) -> NameTerm | None:
        """Return the term that names the creature, or None.

        The head noun comes last ("Wolf Spider"), so ties go to the last creature term of the first clause.
        """
        candidates = [
            term
            for clause in clauses
            for term in reversed(clause)
            if term.sense == "creature" and self._is_plausible(term, creature_type)
        ]
        humanoid_terms = [term for term in candidates if self._is_humanoid(term.entry) or term.form]
        if role and (humanoid_terms or creature_type in _PERSON_TYPES):
            candidates = humanoid_terms  # Other terms name what the person rides, hunts or serves.
        return min(candidates, key=lambda t: (not t.form, not t.entry.house, t.entry.vague), default=None)

    def _is_plausible(self, term: NameTerm, creature_type: str) -> bool:
        if term.entry.house or term.form:
            return True
        if creature_type in _FOLK_TYPES:
            return term.entry.folk or (term.beastly and creature_type == "humanoid")
        if creature_type in ("ooze", "swarm", "object", "vehicle"):
            return False  # The type overrides the name: a ship may be called "Sea Serpent".
        return _matches_type(term.entry, creature_type)

    def _is_humanoid(self, entry: BestiaryEntry) -> bool:
        return entry.folk or entry.counts.get("hand", self.bodies[entry.plan].count_parts("hand")) > 0

    def _build_named_body(self, entry: BestiaryEntry, creature_type: str) -> Body:
        type_counts = {} if entry.house else _DATA["types"].get(creature_type, {})
        return apply_counts(self.bodies[entry.plan], type_counts | entry.counts)

    def _infer_from_type(self, creature_type: str, flags: set[str]) -> BodyInference:
        row = next(fallback for fallback in _FALLBACKS if fallback.matches_creature(creature_type, flags))
        body = apply_counts(self.bodies[row.plan], _DATA["types"].get(creature_type, {}) | row.counts)
        return BodyInference(body, "type", (creature_type or "unknown", *row.when), unsure=not row.certain)


def find_nearest_type(text: str) -> str | None:
    """Return the creature type that `text` misspells. Return None if it names one, or resembles none."""
    main_type, other_words = _parse_type(text)
    words = [] if main_type else other_words.split()
    return next((name for word in words for name in get_close_matches(word, _TYPES, 1, 0.75)), None)


def _parse_type(text: str) -> tuple[str, str]:
    """Split `text` into the creature type, which may be empty, and the other words.

    The other words may name the creature, as in "humanoid (kenku)".
    """
    # Also accept plurals, such as "beasts".
    tokens = [word[:-1] if word[:-1] in _TYPES and word[1:] else word for word in tokenize_name(text)]
    types = [word for word in tokens if word in _TYPES]
    other_words = " ".join(word for word in tokens if word not in _TYPES)
    return "swarm" if "swarm" in types else next(iter(types), ""), other_words


def _get_feature_flags(features: BodyFeatures) -> set[str]:
    flags = {
        "fly": features.fly,
        "grounded": not features.fly,
        "hover": features.hover,
        "swim": features.swim,
        "climb": features.climb,
        "burrow": features.burrow,
        "walkless": not features.speed,
        "rooted": not (features.speed or features.fly or features.swim or features.climb or features.burrow),
        "aquatic": features.swim and features.swim >= 3 * features.speed,
        "small": features.size.strip().lower() in _SMALL_SIZES,
        "huge": features.size.strip().lower() in _HUGE_SIZES,
    }
    return {flag for flag, is_set in flags.items() if is_set}


def _matches_type(entry: BestiaryEntry, creature_type: str) -> bool:
    return not entry.types or not creature_type or creature_type in entry.types


def _find_role(clauses: list[list[NameTerm]]) -> NameTerm | None:
    """Return the term that marks the name as a person's, or None, as for "Guard Dog"."""
    nouns = [term for clause in clauses[:1] for term in clause if term.sense in ("creature", "role", "title")]
    titles = [term for term in nouns if term.sense == "title"]
    return nouns[-1] if nouns and nouns[-1].sense == "role" else next(iter(titles), None)


def _add_clue_parts(inference: BodyInference, flags: set[str]) -> BodyInference:
    """Add the parts that the attack clues in `flags` require. Objects, oozes and swarms gain none."""
    for clue, counts in _DATA["clue-parts"].items():
        body = inference.body
        if clue in flags and body.count_parts("chest") and not any(map(body.count_parts, counts)):
            inference = replace(
                inference, body=apply_counts(body, counts), added_by=(*inference.added_by, clue)
            )
    return inference


def _apply_name_modifiers(
    inference: BodyInference, modifier_terms: list[NameTerm], flags: set[str]
) -> BodyInference:
    body = inference.body
    grew_wings = "fly" in flags and "hover" not in flags and "wing" not in body.counts
    if grew_wings:
        body = apply_counts(body, {"wing": 2})
    applied_words = []
    for term in (
        modifier_terms if body.count_parts("chest") else ()
    ):  # Skip objects: a "Flying Sword" has no wings.
        body = apply_counts(body, term.entry.counts)
        applied_words.append(term.text)
    grew_wings = grew_wings and not any("wing" in term.entry.counts for term in modifier_terms)
    return replace(
        inference, body=normalize_counts(body), changes=tuple(applied_words), grew_wings=grew_wings
    )

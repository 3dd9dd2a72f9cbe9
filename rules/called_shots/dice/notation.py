"""Parses a dice formula into signed terms. Unsupported notation raises `DiceError`."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from called_shots.errors import DiceError
from called_shots.values import FrozenStruct

MAX_LENGTH = 500
MAX_DICE = 200
MAX_SIDES = 1000
MAX_CONSTANT = 100_000
MAX_NESTING = 8
MAX_ROLLS = 1000  # Per formula, including rerolls and explosions.

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_FLAGS = re.ASCII | re.IGNORECASE
_SIGNS = re.compile(r"[\s+-]*")
_TERM = re.compile(r"(?P<count>\d*)d(?P<sides>\d+)(?P<modifiers>[a-z\d<>=]*)|(?P<constant>\d+)", _FLAGS)
_FLAVOUR = re.compile(r"\s*(?:\[([^\[\]]*)\])?\s*")
_MODIFIER = re.compile(
    r"(?P<repeat>rr|r|xo|x)(?:(?P<limit>\d*)(?P<comparison>[<>]=?|=)(?=\d))?(?P<face>\d*)"
    r"|(?P<name>min(?=\d)|max(?=\d)|[kd][hl]?)(?P<number>\d*)",
    _FLAGS,
)
_MODIFIER_ALIASES = {"k": "kh", "d": "dl"}


class Modifier(FrozenStruct, frozen=True):
    """A dice modifier: r, rr, x, xo, kh, kl, dh, dl, min or max. `limit` caps rerolls or explosions."""

    name: str
    number: int
    comparison: str = "="
    limit: int | None = None

    def matches_face(self, face: int) -> bool:
        return COMPARISONS[self.comparison](face, self.number)


class Term(FrozenStruct, frozen=True):
    """`count` dice with `sides` sides, or the constant `count` if `sides` is 0."""

    text: str
    count: int
    sides: int = 0
    modifiers: tuple[Modifier, ...] = ()
    sign: int = 1
    flavour: str = ""


class Formula(FrozenStruct, frozen=True):
    text: str
    terms: tuple[Term, ...]
    dice: tuple[Term, ...]
    constant: int
    dice_text: str
    """The dice terms without constants. A critical hit rolls these again."""


def format_terms(terms: tuple[Term, ...] | list[Term]) -> str:
    """Return `terms` as formula text, omitting flavour."""
    return "".join(("+" if term.sign > 0 else "-") + term.text for term in terms).removeprefix("+")


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Formula:
    """Parse `text`. Raise `DiceError` if the notation is unsupported or exceeds a limit."""
    if len(text) > MAX_LENGTH:
        raise DiceError(f"A formula may have {MAX_LENGTH} characters; this one has {len(text)}.")
    terms, end = _parse_sum(text, 0, depth=0)
    if end < len(text):
        raise _build_syntax_error(text, end)
    dice = tuple(term for term in terms if term.sides)
    if (count := sum(term.count for term in dice)) > MAX_DICE:
        raise DiceError(f"A formula may have {MAX_DICE} dice; {text!r} has {count}.")
    constant = sum(term.sign * term.count for term in terms if not term.sides)
    if abs(constant) > MAX_CONSTANT:
        raise DiceError(
            f"The numbers of a formula may add up to {MAX_CONSTANT}; {text!r} comes to {constant}."
        )
    return Formula(text, tuple(terms), dice, constant, format_terms(dice))


def _parse_sum(text: str, index: int, depth: int) -> tuple[list[Term], int]:
    """Parse the signed operands starting at `index`. Return the terms and the index after them."""
    terms: list[Term] = []
    while not terms or text.startswith(("+", "-"), index):
        signs = _match_optional(_SIGNS, text, index)
        operand_terms, index = _parse_operand(text, signs.end(), depth)
        flavour_match = _match_optional(_FLAVOUR, text, index)
        sign, flavour, index = (
            (-1) ** signs[0].count("-"),
            (flavour_match[1] or "").strip(),
            flavour_match.end(),
        )
        terms += [
            replace(term, sign=term.sign * sign, flavour=term.flavour or flavour) for term in operand_terms
        ]
    return terms, index


def _parse_operand(text: str, index: int, depth: int) -> tuple[list[Term], int]:
    if text.startswith("(", index):
        if depth == MAX_NESTING:
            raise DiceError(f"Brackets may nest {MAX_NESTING} deep; {text!r} goes deeper.")
        terms, index = _parse_sum(text, index + 1, depth + 1)
        if not text.startswith(")", index):
            raise _build_syntax_error(text, index)
        return terms, index + 1
    match = _TERM.match(text, index)
    if not match:
        raise _build_syntax_error(text, index)
    if match["constant"]:
        if int(match["constant"]) > MAX_CONSTANT:
            raise DiceError(f"A number may be at most {MAX_CONSTANT}; {text!r} has {match[0]}.")
        return [Term(match[0], int(match[0]))], match.end()
    count, sides = int(match["count"] or 1), int(match["sides"])
    if not 1 <= sides <= MAX_SIDES:
        raise DiceError(f"A die may have 1 to {MAX_SIDES} sides; {text!r} has one with {sides}.")
    term = Term(match[0], count, sides, tuple(_parse_modifiers(text, *match.span("modifiers"), sides)))
    _validate_termination(term)
    return [term], match.end()


def _parse_modifiers(text: str, index: int, end: int, sides: int) -> Iterator[Modifier]:
    while index < end:
        match = _MODIFIER.match(text, index, end)
        if not match:
            raise _build_syntax_error(text, index)
        if match["repeat"]:
            name = match["repeat"].lower()
            face = int(match["face"] or (sides if name.startswith("x") else 1))
            limit = int(match["limit"]) if match["limit"] else None
            yield Modifier(name, face, match["comparison"] or "=", limit)
        else:
            name, number = match["name"].lower(), int(match["number"] or 1)
            if not 1 <= number <= MAX_SIDES:
                raise DiceError(f"The number in {match[0]!r} must be from 1 to {MAX_SIDES}.")
            yield Modifier(_MODIFIER_ALIASES.get(name, name), number)
        index = match.end()


def _validate_termination(term: Term) -> None:
    """Raise `DiceError` if the expected roll count of `term` exceeds half of `MAX_ROLLS`."""
    for modifier in term.modifiers:
        if modifier.name in ("rr", "x") and modifier.limit is None:
            terminating_face_count = sum(not modifier.matches_face(face) for face in range(1, term.sides + 1))
            if not terminating_face_count or term.count * term.sides > terminating_face_count * MAX_ROLLS / 2:
                raise DiceError(f"{term.text!r} could go on past the limit of {MAX_ROLLS} rolls.")


def _match_optional(pattern: re.Pattern[str], text: str, index: int) -> re.Match[str]:
    match = pattern.match(text, index)
    assert match, "the pattern matches the empty string"
    return match


def _build_syntax_error(text: str, index: int) -> DiceError:
    problem = f"{text[index:]!r} is not understood" if index < len(text) else "it ends too early"
    return DiceError(
        f"Cannot read the formula {text!r}: {problem}. "
        "Use dice and numbers joined by + and -, with r, rr, x, xo, kh, kl, dh, dl, min and max."
    )

"""Rolls a formula. Modifiers apply from left to right, as in Foundry."""

from collections.abc import Callable, Sequence
from math import floor
from random import Random

from called_shots.dice.notation import MAX_ROLLS, Modifier, Term, parse_formula
from called_shots.errors import DiceError
from called_shots.values import Ability, Amount, Faces, FrozenStruct, Notation, Number

Die = Callable[[int], int]
"""A random source that takes a side count and returns a face."""

FACE_TRANSFORMS: dict[str, Callable[[Sequence[int], int], list[int]]] = {
    "kl": lambda faces, number: sorted(faces)[:number],
    "kh": lambda faces, number: sorted(faces)[-number:],
    "dl": lambda faces, number: sorted(faces)[number:],
    "dh": lambda faces, number: sorted(faces)[:-number],
    "min": lambda faces, number: [max(face, number) for face in faces],
    "max": lambda faces, number: [min(face, number) for face in faces],
}
"""Implementations of the modifiers that roll no additional dice."""


class Rolled(FrozenStruct, frozen=True, tag="rolled"):
    """The result of a roll, made by the rules or by the host game."""

    total: Number
    natural: Amount = 0
    """Sum of the kept dice of the first dice term. For an attack, the d20 result."""
    faces: Faces = ()
    """All faces in roll order, including discarded ones."""
    formula: Notation = ""
    critical: bool = False
    """Whether the host game counts this attack as a critical hit regardless of `natural`."""
    ability: Ability | None = None
    """The ability used, if the save allowed several."""
    passed: bool = False
    """Whether this save passes regardless of `total`, as with Legendary Resistance."""


def fair_die(random: Random) -> Die:
    """Return a `Die` that draws uniform faces from `random`."""
    draw = random.random
    return lambda sides: floor(draw() * sides) + 1


def roll(text: str, die: Die) -> Rolled:
    """Roll the formula `text` with `die`. Raise `DiceError` if it is invalid or exceeds `MAX_ROLLS`."""
    formula = parse_formula(text)
    total, natural = formula.constant, None
    faces: list[int] = []
    for term in formula.dice:
        if term.count == 1 and not term.modifiers:  # Fast path for the most common term.
            term_total = die(term.sides)
            faces.append(term_total)
        else:
            rolled_faces = [die(term.sides) for _ in range(term.count)]
            term_total = _apply_modifiers(term, rolled_faces, die) if term.modifiers else sum(rolled_faces)
            faces += rolled_faces
        total += term.sign * term_total
        natural = term_total if natural is None else natural
    if len(faces) > MAX_ROLLS:
        raise DiceError(f"{text!r} went on past the limit of {MAX_ROLLS} rolls.")
    return Rolled(total, natural or 0, tuple(faces), text)


def _apply_modifiers(term: Term, rolled_faces: list[int], die: Die) -> int:
    """Return the sum of the faces that count after the modifiers. Appends new rolls to `rolled_faces`."""
    active_faces = rolled_faces[:]
    for modifier in term.modifiers:
        transform = FACE_TRANSFORMS.get(modifier.name)
        active_faces = (
            transform(active_faces, modifier.number)
            if transform
            else _apply_reroll(term, modifier, active_faces, rolled_faces, die)
        )
    return sum(active_faces)


def _apply_reroll(
    term: Term, modifier: Modifier, active_faces: list[int], rolled_faces: list[int], die: Die
) -> list[int]:
    explodes, repeats = modifier.name.startswith("x"), modifier.name in ("rr", "x")
    remaining_limit = modifier.limit
    kept_faces: list[int] = []
    for face in active_faces:  # `rr` and `x` append to this list during iteration.
        is_triggered = remaining_limit != 0 and modifier.matches_face(face)
        if explodes or not is_triggered:
            kept_faces.append(face)
        if is_triggered:
            if len(rolled_faces) >= MAX_ROLLS:
                raise DiceError(f"{term.text!r} went on past the limit of {MAX_ROLLS} rolls.")
            rolled_faces.append(die(term.sides))
            (active_faces if repeats else kept_faces).append(rolled_faces[-1])
            remaining_limit = remaining_limit and remaining_limit - 1
    return kept_faces

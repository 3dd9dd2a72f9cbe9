"""Dice notation: parsing, modifiers, size limits and rolling."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from called_shots import DiceError
from called_shots.dice import fair_die, notation, parse_formula, roll


def roll_with_faces(formula, faces):
    """Roll `formula` with scripted `faces`, and assert that it consumes all of them."""
    remaining_faces = list(faces)
    rolled = roll(formula, lambda sides: remaining_faces.pop(0))
    assert not remaining_faces, f"unused faces: {remaining_faces}"
    assert rolled.faces == tuple(faces)
    return rolled


@pytest.mark.parametrize(
    ("formula", "faces", "total"),
    [
        ("7", [], 7),
        ("d6", [4], 4),
        ("0d6+1", [], 1),
        ("2D6 + 3", [1, 6], 10),
        ("1d8 - 1d4 + -2", [8, 3], 3),
        ("-(1d4 - 1) + 10", [4], 7),
        ("(1d6 + 2)[fire] + 1d4[cold]", [3, 1], 6),
        ("2d20kh", [3, 17], 17),
        ("2d20k", [3, 17], 17),
        ("2d20kl", [3, 17], 3),
        ("4d6kh3", [1, 5, 3, 6], 14),
        ("2d6kh5", [1, 5], 6),
        ("4d6dl", [1, 5, 3, 6], 14),
        ("4d6d2", [1, 5, 3, 6], 11),
        ("4d6dh2", [1, 5, 3, 6], 4),
        ("2d6dh3", [1, 5], 0),
        ("2d6min3", [1, 5], 8),
        ("2d6max3", [1, 5], 4),
        ("1d6r", [1, 1], 1),
        ("2d6r<=2", [2, 5, 1], 6),
        ("2d6r<2", [2, 1, 4], 6),
        ("1d6r>4", [5, 6], 6),
        ("1d6r>=4", [4, 2], 2),
        ("1d6r=3", [3, 2], 2),
        ("3d6r1<3", [1, 2, 2, 6], 10),
        ("1d6rr<3", [1, 2, 3], 3),
        ("1d6rr2<3", [1, 2, 1], 1),
        ("1d6x", [6, 6, 2], 14),
        ("1d6xo", [6, 6], 12),
        ("1d6x>=5", [5, 6, 4], 15),
        ("1d6x1", [1, 4], 5),
        ("1d6x2=6", [6, 6, 6], 18),
        ("2d6xkh2", [6, 1, 3], 9),
        ("2d6kh1x", [6, 1, 3], 9),
        ("2d6r1min3", [1, 4, 2], 7),
    ],
)
def test_formula_gives_expected_total(formula, faces, total):
    assert roll_with_faces(formula, faces).total == total


def test_natural_roll_is_the_kept_die_of_the_first_term():
    assert roll_with_faces("2d20kl + 1d4 + 5", [20, 9, 4]).natural == 9
    assert roll_with_faces("1d4dl + 1d20", [3, 20]).natural == 0


@pytest.mark.parametrize(
    "formula",
    [
        *("", " ", "+", "1d", "d", "1d6+", "1d6 2", "(1d6", "1d6)", "()", "1d6[fire", "[fire]", "1d6[a][b]"),
        *("1d6*2", "1d6/2", "1.5", "1d6+@mod", "{1d6,1d8}kh", "floor(1d6)", "(1d4)d6", "1dF", "1d%", "1d٦"),
        *("1d6cs>3", "1d6even", "1d6!", "1d6min", "1d6r<", "1d6kh0", "1d6khh", "1d0", "1d6ro1", "2d6kh1>3"),
        *("1d1x", "1d6x>0", "1d6rr<7", "1d1000rr<1000"),
    ],
)
def test_invalid_or_non_terminating_formula_is_rejected(formula):
    with pytest.raises(DiceError):
        parse_formula(formula)


@pytest.mark.parametrize(
    ("limit", "build_formula"),
    [
        (notation.MAX_LENGTH, lambda size: "1".ljust(size)),
        (notation.MAX_DICE, lambda size: f"{size}d6"),
        (notation.MAX_DICE, lambda size: f"{size - 1}d6 - 1d4"),
        (notation.MAX_SIDES, lambda size: f"1d{size}"),
        (notation.MAX_SIDES, lambda size: f"1d6min{size}"),
        (notation.MAX_CONSTANT, str),
        (notation.MAX_CONSTANT, lambda size: f"{size - 1} + 1"),
        (notation.MAX_CONSTANT, lambda size: f"1d6 - {size - 1} - 1"),
        (notation.MAX_NESTING, lambda size: "(" * size + "1" + ")" * size),
    ],
)
def test_size_limit_is_inclusive(limit, build_formula):
    roll(build_formula(limit), fair_die(Random(0)))
    with pytest.raises(DiceError, match=str(limit)):
        parse_formula(build_formula(limit + 1))


def test_exploding_dice_stop_at_max_rolls():
    sixes = [6] * (notation.MAX_ROLLS - 1)
    assert len(roll_with_faces("1d6x", [*sixes, 1]).faces) == notation.MAX_ROLLS
    with pytest.raises(DiceError, match="limit"):
        roll("1d6x", lambda sides: 6)


def test_max_rolls_applies_to_the_whole_formula():
    """A per-term limit would allow a result with more faces than an answer can hold."""
    with pytest.raises(DiceError, match="limit"):
        roll("1d6x600=6 + 1d6x600=6", lambda sides: 6)


def test_fair_die_returns_exactly_its_faces():
    die = fair_die(Random(1))
    assert {die(6) for _ in range(200)} == {1, 2, 3, 4, 5, 6}


FORMULA_FRAGMENTS = [*"0126+-()[]<>= dkhlrxo", "1d6", "2d20", "10d8", "min", "max", "rr", "100", "[fire]"]


@settings(max_examples=1000, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from(FORMULA_FRAGMENTS), max_size=8).map("".join) | st.text(max_size=20),
    st.integers(),
)
def test_arbitrary_text_rolls_reproducibly_or_raises_dice_error(text, seed):
    try:
        formula = parse_formula(text)
        rolled = roll(text, fair_die(Random(seed)))
    except DiceError:
        return
    assert len(rolled.faces) >= sum(term.count for term in formula.dice)
    assert roll_with_faces(text, rolled.faces) == rolled
    assert roll_with_faces(notation.format_terms(formula.terms), rolled.faces).total == rolled.total

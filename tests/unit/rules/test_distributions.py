"""Formula distributions, compared with icepool and with exhaustive enumeration of the roller."""

from collections import Counter

import pytest
from icepool import d4, d6, d8, d20

from called_shots.dice import roll
from called_shots.odds import EXPLOSION_DEPTH, distribution

ICEPOOL_MODELS = {
    "7": d6 * 0 + 7,
    "0d6+1": d6 * 0 + 1,
    "8d6+2d8+5": 8 @ d6 + 2 @ d8 + 5,
    "1d8-(2d4-1)": d8 - 2 @ d4 + 1,
    "2d20kl": d20.pool(2).lowest(1).sum(),
    "10d8kh3": d8.pool(10).highest(3).sum(),
    "5d6dl2dh": d6.pool(5)[2:4].sum(),
    "2d6r<=2": 2 @ d6.reroll([1, 2], depth=1),
    "3d20rr<15": 3 @ d20.reroll(range(1, 15), depth="inf"),
    "3d6x": 3 @ d6.explode(depth=EXPLOSION_DEPTH),
    "1d6x>=5": d6.explode([5, 6], depth=EXPLOSION_DEPTH),
    "2d8xo": 2 @ d8.explode(depth=1),
    "4d6r1kh3": d6.reroll([1], depth=1).pool(4).highest(3).sum(),
    "20d6min2max5": 20 @ d6.clip(2, 5),
}


@pytest.mark.parametrize("formula", ICEPOOL_MODELS)
def test_distribution_matches_icepool(formula):
    die = ICEPOOL_MODELS[formula]
    expected = {total: float(die.probability(total)) for total in die.outcomes()}
    assert distribution(formula) == pytest.approx(expected, rel=1e-9, abs=0)


def enumerate_distribution(formula):
    """Compute the distribution of `formula` by rolling every possible sequence of faces."""
    probabilities, pending_sequences = Counter(), [[]]
    while pending_sequences:
        faces, rolled_sides = pending_sequences.pop(), []

        def roll_die(sides, faces=faces, rolled_sides=rolled_sides):
            if len(rolled_sides) == len(faces):
                pending_sequences.extend([*faces, face] for face in range(2, sides + 1))
                faces.append(1)
            rolled_sides.append(sides)
            return faces[len(rolled_sides) - 1]

        total, probability = roll(formula, roll_die).total, 1.0
        for sides in rolled_sides:
            probability /= sides
        probabilities[total] += probability
    return dict(probabilities)


@pytest.mark.parametrize(
    "formula",
    [
        "4d4r2<3",
        "2d4x3>2",
        "3d4rr2<3kl2",
        "3d3xo>1r1<3",
        "3d4kh2r1<4",
        "3d4min2r1<4dl",
        "2d3x2=3xo1=1kh3",
        "2d4dl3",
    ],
)
def test_limited_and_chained_modifiers_match_the_roller(formula):
    assert distribution(formula) == pytest.approx(enumerate_distribution(formula))

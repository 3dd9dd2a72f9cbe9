"""Computes the probability distribution of a dice formula."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from called_shots.dice import parse_formula
from called_shots.dice.notation import Modifier
from called_shots.dice.rolling import FACE_TRANSFORMS
from called_shots.odds.budget import Budget

EXPLOSION_DEPTH = 9
"""Maximum consecutive explosions of one die. The last die counts but does not explode."""

Distribution = dict[int, float]
_Faces = tuple[int, ...]
_Pools = dict[_Faces, float]
_Normalizer = Callable[[_Faces], _Faces]

_UNROLLED = 0
_STEPS_PER_POOL = 20
_KEEP_ONE: dict[tuple[Modifier, ...], int] = {(Modifier("kh", 1),): 1, (Modifier("kl", 1),): -1}
_NO_OP_REROLL = Modifier("r", 0, limit=0)


def distribution(formula: str, budget: Budget | None = None) -> Distribution:
    """Return the probability of each total of `formula`.

    Raises `DiceError` for invalid notation, and `TooLargeError` if the work exceeds `budget`.
    """
    budget, parsed = budget or Budget(), parse_formula(formula)
    # Charge a lower bound of the convolution cost, to reject a huge formula before starting.
    budget.spend_steps(sum(term.count * term.sides for term in parsed.dice if not term.modifiers) ** 2 // 10)
    totals = {parsed.constant: 1.0}
    for term in parsed.dice:
        dice_are_independent = all(
            modifier.limit is None and modifier.name not in ("kh", "kl", "dh", "dl")
            for modifier in term.modifiers
        )
        count, repetitions = (1, term.count) if dice_are_independent else (term.count, 1)
        term_distribution = map_distribution(
            _compute_pool_distribution(count, term.sides, term.modifiers, budget), term.sign.__mul__
        )
        for _ in range(repetitions):
            totals = convolve_distributions(totals, term_distribution, budget)
    return totals


def convolve_distributions(first: Distribution, second: Distribution, budget: Budget) -> Distribution:
    """Return the distribution of the sum of two independent variables."""
    budget.spend_steps(len(first) * len(second))
    sums: Distribution = defaultdict(float)
    for value, probability in second.items():
        for other_value, other_probability in first.items():
            sums[value + other_value] += probability * other_probability
    return dict(sums)


def map_distribution(probabilities: Distribution, transform: Callable[[int], int]) -> Distribution:
    result: Distribution = defaultdict(float)
    for value, probability in probabilities.items():
        result[transform(value)] += probability
    return dict(result)


def _compute_pool_distribution(
    count: int, sides: int, modifiers: tuple[Modifier, ...], budget: Budget
) -> Distribution:
    """Return the distribution of `count` dice by applying `modifiers` to every combination of faces."""
    if not modifiers:
        return dict.fromkeys(range(1, sides + 1), 1 / sides)
    if count and modifiers in _KEEP_ONE:  # Closed form for advantage and disadvantage.
        faces_in_order = range(1, sides + 1)[:: _KEEP_ONE[modifiers]]
        return {
            face: ((rank + 1) ** count - rank**count) / sides**count
            for rank, face in enumerate(faces_in_order)
        }
    if modifiers[0].name in FACE_TRANSFORMS:
        modifiers = (_NO_OP_REROLL, *modifiers)
    pools: _Pools = {(_UNROLLED,) * count: 1.0}
    for next_index, modifier in enumerate(modifiers, 1):
        normalize, next_pools = _get_normalizer(modifiers[next_index:]), defaultdict[_Faces, float](float)
        if transform := FACE_TRANSFORMS.get(modifier.name):
            budget.spend_steps(len(pools) * _STEPS_PER_POOL)
            for faces, probability in pools.items():
                next_pools[normalize(tuple(transform(faces, modifier.number)))] += probability
        else:
            for faces, probability in _apply_reroll(pools, modifier, sides, normalize, budget):
                next_pools[faces] += probability
        pools = next_pools
    return {total: probability for (total,), probability in pools.items()}


def _get_normalizer(remaining_modifiers: tuple[Modifier, ...]) -> _Normalizer:
    """Return a function that drops what `remaining_modifiers` cannot observe, to merge equal pools."""
    if not remaining_modifiers:
        return lambda faces: (sum(faces),)
    if remaining_modifiers[0].name in ("kh", "kl"):
        keep, number = FACE_TRANSFORMS[remaining_modifiers[0].name], remaining_modifiers[0].number
        return lambda faces: tuple(keep(faces, number))
    if any(modifier.limit is not None for modifier in remaining_modifiers):
        return lambda faces: faces  # A limited modifier depends on the order of the dice.
    return lambda faces: tuple(sorted(faces))


class _PendingDie(NamedTuple):
    """A die that the modifier has not yet tested."""

    face: int
    depth: int = 0


_RerollState = tuple[_Faces, tuple[_PendingDie, ...], int | None]
"""Kept faces, pending dice, and the remaining reroll limit."""


def _apply_reroll(
    pools: _Pools, modifier: Modifier, sides: int, normalize: _Normalizer, budget: Budget
) -> Iterator[tuple[_Faces, float]]:
    """Apply a reroll or explosion `modifier` to `pools`, one die at a time, in the same order as `roll`."""
    states: dict[_RerollState, float] = {
        ((), tuple(map(_PendingDie, faces)), modifier.limit): probability
        for faces, probability in pools.items()
    }
    while states:
        next_states: dict[_RerollState, float] = defaultdict(float)
        budget.spend_steps(len(states) * sides * _STEPS_PER_POOL)
        for (kept, pending, remaining_limit), probability in states.items():
            if not pending:
                yield normalize(kept), probability
                continue
            for new_kept, new_pending, next_limit, branch_probability in _enumerate_outcomes(
                pending[0], modifier, sides, remaining_limit
            ):
                next_states[normalize(kept + new_kept), pending[1:] + new_pending, next_limit] += (
                    probability * branch_probability
                )
        states = next_states


def _enumerate_outcomes(
    die: _PendingDie, modifier: Modifier, sides: int, remaining_limit: int | None
) -> Iterator[tuple[_Faces, tuple[_PendingDie, ...], int | None, float]]:
    """Yield `(kept faces, pending dice, remaining limit, probability)` for each outcome of `die`."""
    all_faces = range(1, sides + 1)
    faces = [die.face] if die.face else list(all_faces)
    if modifier.name == "rr" and remaining_limit is None and die.depth:
        # Unlimited rerolls end on these faces.
        faces = [face for face in faces if not modifier.matches_face(face)]
    explodes = modifier.name.startswith("x")
    is_exhausted = remaining_limit == 0 or (explodes and die.depth == EXPLOSION_DEPTH)
    for face in faces:
        branch_probability, kept = 1 / len(faces), (face,) if explodes else ()
        if is_exhausted or not modifier.matches_face(face):
            yield (face,), (), remaining_limit, branch_probability
        elif modifier.name in ("rr", "x"):
            yield (
                kept,
                (_PendingDie(_UNROLLED, die.depth + 1),),
                remaining_limit and remaining_limit - 1,
                branch_probability,
            )
        else:
            yield from (
                ((*kept, new_face), (), remaining_limit and remaining_limit - 1, branch_probability / sides)
                for new_face in all_faces
            )

"""Reads clues to a creature's body from the names of its attacks and features."""

from collections.abc import Iterable

from called_shots.model.body_names import tokenize_name
from called_shots.package_data import load_package_data

WEAPON = "weapon"

_CLUE_BY_WORD = {
    word: clue
    for clue, words in load_package_data("model/attack_clues.toml").items()
    for word in words.split()
}
_MIN_SUFFIX_LENGTH = 3


def find_attack_clues(attack_names: Iterable[str], feat_ids: Iterable[str]) -> set[str]:
    """Return the keys of `attack_clues.toml` that `attack_names` and `feat_ids` match.

    A weapon's name gives no other clue, as in "Tentacle Rod". A feature never counts as a weapon.
    """
    clues: set[str] = set()
    for name in attack_names:
        name_clues = _match_words(name)
        clues |= {WEAPON} if WEAPON in name_clues else name_clues
    return clues.union(*(_match_words(feat_id) - {WEAPON} for feat_id in feat_ids))


def _match_words(name: str) -> set[str]:
    # Brackets hold remarks, as in "Claw (Bite in Beast Form)".
    return {clue for word in tokenize_name(name.partition("(")[0]) if (clue := _match_word(word))}


def _match_word(word: str) -> str | None:
    """Return the clue of `word` or its singular. A weapon also matches as a suffix, as in "longsword"."""
    singular = word.removesuffix("s")
    suffixes = (singular[start:] for start in range(1, len(singular) - _MIN_SUFFIX_LENGTH + 1))
    return (
        _CLUE_BY_WORD.get(word)
        or _CLUE_BY_WORD.get(singular)
        or (WEAPON if WEAPON in map(_CLUE_BY_WORD.get, suffixes) else None)
    )

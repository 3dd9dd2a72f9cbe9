"""Describes a tuple as edits of an earlier one, so that the journal stores only the changed elements."""

from collections.abc import Sequence
from typing import Any

Splice = tuple[int, int, Sequence[Any]]
"""Replaces the old elements from index `start` up to index `stop` with the given ones."""


def diff_tuples(old: tuple[Any, ...], new: tuple[Any, ...]) -> list[Splice] | None:
    """Return the splices that turn `old` into `new`, in order, or None if no element is retained."""
    if new[: len(old)] == old:
        return [(len(old), len(old), new[len(old) :])] if old else None
    splices: list[Splice] = []
    inserted: list[Any] = []
    start = 0
    for element in new:
        try:
            index = old.index(element, start)
        except ValueError:
            inserted.append(element)
            continue
        if inserted or index > start:
            splices.append((start, index, inserted))
            inserted = []
        start = index + 1
    if inserted or start < len(old):
        splices.append((start, len(old), inserted))
    return splices if start else None


def apply_splices(old: Sequence[Any], splices: Sequence[Splice]) -> list[Any]:
    """Return the elements of `old` after `splices`, which `diff_tuples` returned."""
    elements = list(old)
    for start, stop, inserted in reversed(splices):
        elements[start:stop] = inserted
    return elements

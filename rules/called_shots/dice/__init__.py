"""Parses and rolls the subset of Foundry's dice notation that weapons use."""

from called_shots.dice.notation import Formula, Term, parse_formula
from called_shots.dice.rolling import Die, Rolled, fair_die, roll

__all__ = ["Die", "Formula", "Rolled", "Term", "fair_die", "parse_formula", "roll"]

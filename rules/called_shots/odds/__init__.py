"""Computes exact odds by running the rules on symbolic rolls. See docs/odds.md."""

from called_shots.odds.dice import EXPLOSION_DEPTH, distribution
from called_shots.odds.table import Chances, Odds, odds

__all__ = ["EXPLOSION_DEPTH", "Chances", "Odds", "distribution", "odds"]

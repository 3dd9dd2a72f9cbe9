"""Loads house-rule files, which modify a rulebook without code, and generates player handouts."""

from called_shots.house_rules.handout import Handout, build_handout
from called_shots.house_rules.loading import HouseFile, apply_house_rules, parse_house_file
from called_shots.house_rules.warnings import find_warnings

__all__ = ["Handout", "HouseFile", "apply_house_rules", "build_handout", "find_warnings", "parse_house_file"]

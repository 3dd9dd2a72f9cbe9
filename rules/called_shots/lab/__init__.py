"""Monte Carlo simulation of seeded duels, to compare rulebooks and options. See docs/odds.md."""

from called_shots.lab.fighters import AIM_BEST, AIM_NEVER, HERO, VETERAN, Fighter
from called_shots.lab.findings import Estimate, Findings
from called_shots.lab.scenarios import Scenario, simulate, validate_size

__all__ = [
    "AIM_BEST",
    "AIM_NEVER",
    "HERO",
    "VETERAN",
    "Estimate",
    "Fighter",
    "Findings",
    "Scenario",
    "simulate",
    "validate_size",
]  # fmt: skip

"""The Called Shots rules engine.

It reads only its own data files. The caller supplies the game time and the random source.
"""

from called_shots.actions.healing import Care, Remedy, Removal, Treatment
from called_shots.actions.shot import Request, Shot, Weapon
from called_shots.actions.time_actions import Attempt, TimePasses, TurnStart
from called_shots.engine import Action, resolve
from called_shots.errors import DataError, DiceError, RefusedError, RulesError, TooLargeError
from called_shots.model.body import Body, Part
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import PartHp, armour_change, pools, roll_modes, speed, statuses
from called_shots.model.outcome import Outcome
from called_shots.model.stats import Held, Stats
from called_shots.model.timing import Now, Slot
from called_shots.model.wound import Wound
from called_shots.resolution.questions import Ruling
from called_shots.resolution.resolver import Resolution
from called_shots.resolution.roller import Roller
from called_shots.rulebooks import Rulebook, rulebook
from called_shots.wording import english

__all__ = [
    "Action", "Attempt", "Body", "Care", "Creature", "DataError", "DiceError", "Held", "Now", "Outcome",
    "Part", "PartHp", "RefusedError", "Remedy", "Removal", "Request", "Resolution", "Roller", "Rulebook",
    "RulesError", "Ruling", "Shot", "Slot", "Stats", "TimePasses", "TooLargeError", "Treatment", "TurnStart",
    "Weapon", "Wound", "armour_change", "english", "pools", "resolve", "roll_modes", "rulebook", "speed",
    "statuses",
]  # fmt: skip

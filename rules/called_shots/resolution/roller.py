"""An answer source that needs no host game. It uses scripted values first, then random dice."""

from collections.abc import Iterable, Mapping
from random import Random

from called_shots.dice import Die, fair_die, parse_formula, roll
from called_shots.errors import DataError, DiceError, format_suggestion
from called_shots.model.creature import Creature
from called_shots.resolution.defences import apply_defences
from called_shots.resolution.questions import (
    Answer,
    Blow,
    Choice,
    Damage,
    Defences,
    Figure,
    Harm,
    Picked,
    Proposal,
    Question,
    Regeneration,
    Ruling,
    check_answer,
)

ROLL_NAMES = (
    *("attack", "damage", "save", "duration", "exhaustion", "bleed", "actions", "check", "chance"),
    *("eyestalk", "table", "defence", "shock", "pass-out", "difficulty", "paralysis", "location", "max-hp"),
)
CHOICE_NAMES = ("part", "item", "side", "injury", "row", "harm", "takes", "ray-seen", "verdict")


class Roller:
    """Answers every question.

    `faces` maps roll names to natural faces, consumed in order. `choices` maps choice names to one or more
    options. `ruling` answers a freeform proposal. Other dice are drawn from `random`, and other questions get
    their defaults.
    """

    def __init__(
        self,
        random: Random,
        faces: Mapping[str, Iterable[int]] | None = None,
        choices: Mapping[str, str | Iterable[str]] | None = None,
        ruling: Ruling | None = None,
    ) -> None:
        for category, scripted, valid_names in (
            ("roll", faces, ROLL_NAMES),
            ("choice", choices, CHOICE_NAMES),
        ):
            for name in scripted or ():
                if name not in valid_names:
                    raise DataError(
                        f"There is no {category} called {name!r}. {format_suggestion(name, valid_names)}",
                        category,
                    )
        self._ruling = ruling
        self._random_die = fair_die(random)
        self.faces = {name: list(scripted) for name, scripted in (faces or {}).items()}
        """The scripted faces not yet consumed."""
        self.choices = {
            name: [options] if isinstance(options, str) else list(options)
            for name, options in (choices or {}).items()
        }
        """The scripted options not yet consumed."""

    def __call__(self, question: Question, creature: Creature) -> Answer:
        if type(question) is Defences:
            return Figure(apply_defences(creature.stats, question))
        if type(question) is Damage:
            return roll_damage(question, self._get_die("damage") if self.faces else self._random_die)
        if type(question) is Choice:
            scripted_options = self.choices.get(question.name)
            return (
                _validate_answer(question, Picked(scripted_options.pop(0)))
                if scripted_options
                else Picked(question.default)
            )
        if type(question) is Proposal:
            return _validate_answer(question, self._ruling or question.default)
        if type(question) is Regeneration:
            return Figure(question.usual)
        return roll(question.formula, self._get_die(question.name) if self.faces else self._random_die)

    def _get_die(self, name: str) -> Die:
        scripted = self.faces.get(name)
        if not scripted:
            return self._random_die

        def roll_scripted_die(sides: int) -> int:
            face = scripted.pop(0) if scripted else self._random_die(sides)
            if not 1 <= face <= sides:
                raise DiceError(f"The {name} roll uses a d{sides}, which cannot show {face}.", "faces")
            return face

        return roll_scripted_die


def _validate_answer(question: Question, answer: Answer) -> Answer:
    check_answer(question, answer)
    return answer


def roll_damage(question: Damage, die: Die) -> Blow:
    """Roll each part of `question`. A critical hit rolls the dice twice and adds constants once."""
    parts: list[Harm] = []
    faces: tuple[int, ...] = ()
    formulas: list[str] = []
    for part in question.parts:
        dice, rolled, critical = parse_formula(part.formula).dice_text, roll(part.formula, die), 0
        faces += rolled.faces
        formulas.append(part.formula)
        if question.critical and dice:
            critical_roll = roll(dice, die)
            critical = critical_roll.total
            faces += critical_roll.faces
            formulas.append(dice)
        parts.append(Harm(rolled.total + critical, part.type, part.properties, dice, critical))
    return Blow(tuple(parts), faces, " + ".join(formulas), question.critical)

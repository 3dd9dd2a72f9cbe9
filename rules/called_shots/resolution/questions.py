"""The questions that a procedure can ask, and their answer types.

A question's `key` combines its name, purpose, and dice or abilities. A stored answer is reused only if the
key matches, so amending a shot keeps every answer that is still valid.
"""

from collections.abc import Collection
from typing import Annotated, Literal, final

from msgspec import Meta

from called_shots.dice import Rolled
from called_shots.errors import DataError, format_suggestion
from called_shots.model.body import KINDS
from called_shots.model.timing import UNTIMED, parse_duration
from called_shots.values import Ability, Amount, Faces, FrozenStruct, Id, Name, Names, Notation, Number, Text

Party = Literal["attacker", "defender", "gm"]


class DamageDice(FrozenStruct, frozen=True):
    """Damage of one type, not yet rolled."""

    formula: Notation
    type: Name = ""
    properties: Names = ()


class Harm(FrozenStruct, frozen=True):
    """Rolled damage of one type."""

    amount: Number
    type: Name = ""
    properties: Names = ()
    """Damage properties such as `mgc`, which bypasses some resistances."""
    dice: Notation = ""
    """The dice that a critical hit rolls again."""
    critical: Number = 0
    """The portion of `amount` that came from critical dice."""


class Blow(FrozenStruct, frozen=True, tag="blow"):
    """A damage roll: the answer to `Damage`."""

    parts: Annotated[tuple[Harm, ...], Meta(min_length=1, max_length=20)]
    faces: Faces = ()
    formula: Notation = ""
    critical: bool = False
    """Whether the roll includes critical dice."""

    @property
    def total(self) -> int:
        return sum(part.amount for part in self.parts)


class Picked(FrozenStruct, frozen=True, tag="picked"):
    """A selected option: the answer to `Choice`."""

    option: Id


class Figure(FrozenStruct, frozen=True, tag="figure"):
    """A numeric value: the answer to `Defences` and `Regeneration`."""

    amount: Amount


class Ruling(FrozenStruct, frozen=True, tag="ruling"):
    """The cost and effect of a freeform shot: the answer to `Proposal`. A preset is a saved ruling."""

    wound: Id = "other"
    """The key of one of the rulebook's wounds. `other` is a reminder that displays `text`."""
    penalty: Annotated[int, Meta(ge=-30, le=0)] = -2
    save: Ability = "con"
    save_advantage: bool = False
    duration: Name | None = None
    """A duration such as "1d4 rounds" or "open". Defaults to the wound's duration."""
    action_ends: bool | None = None
    """Whether an action ends the wound early. Defaults to the wound's cures."""
    name: Name = ""
    text: Text = ""
    """Defaults to the player's free text."""
    part: Id | None = None
    """The part kind that the target must have."""
    veto: bool = False
    """Whether the request is denied, which makes the attack unaimed."""

    def validate(self, wounds: Collection[str]) -> None:
        """Raise `RulesError` if `wound` is not in `wounds`, or if `part` or `duration` is invalid."""
        if self.wound not in wounds:
            raise DataError(
                f"There is no effect {self.wound!r}. {format_suggestion(self.wound, wounds)}", "wound"
            )
        if self.part is not None and self.part not in KINDS:
            raise DataError(
                f"There is no kind of part {self.part!r}. {format_suggestion(self.part, KINDS)}", "part"
            )
        if self.duration is not None and self.duration not in UNTIMED:
            parse_duration(self.duration)


Answer = Rolled | Blow | Picked | Figure | Ruling


class Roll(FrozenStruct, frozen=True, tag="roll"):
    """A roll that needs no character sheet, such as a duration."""

    name: str
    purpose: str
    formula: str

    @property
    def key(self) -> str:
        return f"{self.name}:{self.purpose}:{self.formula}"


class Attack(FrozenStruct, frozen=True, tag="attack"):
    """The attack roll. Its key omits the formula, so an amended shot reuses the roll that players saw."""

    formula: str

    name = key = "attack"
    by = "attacker"


class Save(FrozenStruct, frozen=True, tag="save"):
    """A saving throw with one of `abilities`, sorted best first. `formula` is for the first."""

    purpose: str
    creature: str
    abilities: tuple[Ability, ...]
    dc: int
    formula: str
    advantage: bool = False
    """Advantage granted by the rulebook, independent of the creature's wounds and sheet."""

    name = "save"
    by = "defender"

    @property
    def key(self) -> str:
        abilities = self.abilities
        return f"save:{self.purpose}:{'|'.join(sorted(abilities)) if abilities[1:] else abilities[0]}"


class Check(FrozenStruct, frozen=True, tag="check"):
    """A skill check by `creature`."""

    creature: str
    skill: str
    dc: int
    formula: str

    name = "check"

    @property
    def key(self) -> str:
        return f"check:{self.skill}"


@final
class Damage(FrozenStruct, frozen=True, tag="damage"):
    """The damage roll, including critical dice if `critical`.

    With `extra`, only the missing critical dice.
    """

    parts: tuple[DamageDice, ...]
    critical: bool = False
    extra: bool = False
    source: str = ""
    """The id of the extra damage roll that lacks these critical dice. Empty for the weapon's roll."""

    name = "damage"
    by = "attacker"

    @property
    def key(self) -> str:
        if not self.extra:
            return "damage"
        return f"damage:critical:{self.source or '+'.join(part.formula for part in self.parts)}"


@final
class Defences(FrozenStruct, frozen=True, tag="defences"):
    """Asks for the damage in `parts`, times `multiplier`, after the creature's defences."""

    creature: str
    parts: tuple[Harm, ...]
    multiplier: float = 1

    name = "defences"

    @property
    def key(self) -> str:
        key = "defences:1x:" if self.multiplier == 1 else f"defences:{self.multiplier:g}x:"
        for part in self.parts:
            key += f"{part.amount}{part.type}+"
        return key[:-1]


@final
class Regeneration(FrozenStruct, frozen=True, tag="regeneration"):
    """Asks how much the creature regenerates this turn. Only the GM knows if fire has suppressed it."""

    creature: str
    usual: int

    name = key = "regeneration"
    by = "gm"


@final
class Choice(FrozenStruct, frozen=True, tag="choice"):
    """Asks the party `by` to select one of `options`, which maps ids to labels."""

    name: str
    by: Party
    options: dict[str, str]
    default: str
    purpose: str = ""

    @property
    def key(self) -> str:
        return f"{self.name}:{self.purpose}"


@final
class Proposal(FrozenStruct, frozen=True, tag="proposal"):
    """Asks the GM to rule on a player's free-text request."""

    words: str
    wounds: dict[str, str]
    """Labels of the wounds that the ruling can select, by key."""
    default: Ruling
    """A veto, unless the player also selected a preset."""
    advice: tuple[str, ...] = ()
    """Reasons to veto, selected by keywords in `words`."""

    name = key = "ruling"
    by = "gm"


Question = Roll | Attack | Save | Check | Damage | Defences | Regeneration | Choice | Proposal

_ANSWER_TYPES: dict[type[Question], type[Answer]] = {
    Roll: Rolled,
    Attack: Rolled,
    Save: Rolled,
    Check: Rolled,
    Damage: Blow,
    Defences: Figure,
    Regeneration: Figure,
    Choice: Picked,
    Proposal: Ruling,
}


def check_answer(question: Question, answer: Answer) -> None:
    """Raise `RulesError` if `answer` has the wrong type or an invalid value for `question`."""
    expected_type = _ANSWER_TYPES[type(question)]
    if not isinstance(answer, expected_type):
        tag = expected_type.__struct_config__.tag
        raise DataError(f"The question {question.name!r} takes an answer of type {tag!r}.", "answer")
    match question, answer:
        case Choice(options=options), Picked(option) if option not in options:
            raise DataError(
                f"{option!r} is no option for {question.name}. {format_suggestion(option, options)}", "answer"
            )
        case Save(abilities=abilities), Rolled(ability=ability) if ability and ability not in abilities:
            raise DataError(f"This save uses {' or '.join(abilities)}, not {ability}.", "answer")
        case Roll(name="duration"), Rolled(total=total, faces=()) if total < 1:
            raise DataError(f"A duration must be at least 1, not {total}.", "answer")
        case Proposal(wounds=wounds), Ruling(veto=False):
            answer.validate(wounds)

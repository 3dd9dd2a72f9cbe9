"""Commands that report game events."""

from typing import Annotated

from msgspec import Meta

from called_shots import Remedy, Slot, Weapon
from called_shots.actions.shot import Request
from called_shots.dice import Rolled
from called_shots.resolution.questions import Answer, Blow
from called_shots.values import Amount, Faces, FrozenStruct, Id, Name, Names, Notation, Number
from called_shots_bridge.protocol.commands.basics import (
    Age,
    Command,
    Count,
    Key,
    Sheet,
    TypedFaces,
    Who,
    WorldTime,
)


class Shoot(Command, frozen=True, tag="shot"):
    """An attack, aimed or ordinary. Without `attack` or `card`, the server rolls all the dice."""

    forwarded = True
    attacker: Who
    target: Who
    weapon: Weapon = Weapon()
    part: Id | None = None
    request: Request | None = None
    """For `freeform`, the effect that the player requests."""
    bystanders: Annotated[tuple[Who, ...], Meta(max_length=20)] = ()
    """Other creatures that a multi-target wound can affect."""
    advantage: bool = False
    disadvantage: bool = False
    """From any source other than the aim itself. Set it even if advantage cancels it."""
    attack: Rolled | None = None
    """The attack roll made in the host game. A hit then waits for `damage`."""
    faces: TypedFaces = {}
    """Natural faces of physical dice, by the name of the roll."""
    choices: Annotated[dict[Id, Id], Meta(max_length=20)] = {}
    """Choices made in advance, by the name of the choice."""
    card: Id | None = None
    """The id that its damage roll will reference: in Foundry, the usage card. If set, a hit waits for that
    roll."""
    missed: bool = False
    """Whether the host game ruled it a miss, regardless of the roll."""
    message: Id | None = None
    """The chat message of the attack roll."""
    private: bool = False
    """Whether the roll was blind or whispered. If so, the incident is not public."""
    conceal_result: bool = False
    """Whether to hide the hit or miss from players until damage is applied."""


class Reading(FrozenStruct, frozen=True):
    """A possible target of a damage roll, as of the time of that roll."""

    sheet: Sheet
    dealt: Amount | None = None
    """The roll's total after this creature's defences. Providing it avoids a prompt."""
    hp_change: Number | None = None
    """For a `late` roll, the change of HP plus temporary HP between the roll and the reconnection."""


class RollDamage(Command, frozen=True, tag="damage"):
    """A damage roll. Without `attack`, it binds to its card's oldest attack that has none, hits first."""

    forwarded = True
    card: Id
    blow: Blow
    targets: Annotated[tuple[Reading, ...], Meta(max_length=20)] = ()
    """The target of each attack on the card."""
    base_dice: Notation = ""
    """The weapon's own dice, with no modifier, critical dice or rider."""
    message: Id | None = None
    private: bool = False
    late: bool = False
    """Whether an outage delayed it. The GM may have entered it manually, so is prompted first, unless the
    tray applied it, or `age` is given, is under 10 minutes, and nothing has changed the target's HP."""
    dealt_elsewhere: Amount = 0
    """The amount that another program applies. No operation applies or reverts it."""
    attack: Id | None = None
    """The `message` of its `shot` on `card`. If that is unknown or has damage, it binds to nothing."""
    extra: bool = False
    """Whether it is extra damage that joins `attack`, before or after that attack's own damage roll."""
    label: Name = ""
    """With `extra`, the name of its source, such as "Sneak Attack"."""

    age: Age = 0
    """The seconds since the roll. The shot precedes the HP changes that are more recent."""


class AnswerPrompt(Command, frozen=True, tag="answer"):
    """Answers an incident's pending prompt. The first answer is used, and a later one is `stale`."""

    incident: Id
    key: Key
    answer: Answer | None = None
    """Omit it to have the server roll, or take the default."""
    faces: Faces = ()
    """Instead of `answer`, the natural faces of physical dice."""
    keep_as: Id | None = None
    """Saves a `ruling` as a preset with this id."""


class DropIncident(Command, frozen=True, tag="drop"):
    """Closes an open incident. HP changes already applied remain, and nothing more is applied."""

    incident: Id
    missing: bool = False
    """Whether the reason is that its creature no longer exists."""


class Receipt(FrozenStruct, frozen=True):
    """The actual changes that an operation made, each as the value after minus the value before. So damage
    gives a negative `hp`."""

    hp: Number = 0
    temp: Number = 0
    exhaustion: Number = 0
    dropped: Names = ()
    """The ids of the items that were unequipped."""
    missing: bool = False
    """Whether the creature no longer exists."""
    max_hp: Number = 0


class Applied(Command, frozen=True, tag="applied"):
    """Confirms a creature's operation, which releases its next one."""

    forwarded = True
    creature: Id
    operation: Id
    receipt: Receipt


class DealtElsewhere(Command, frozen=True, tag="dealt-elsewhere"):
    """Reports that an undone shot's damage was applied by other means. A redo applies only the remainder."""

    incident: Id
    amount: Amount


class Synced(Command, frozen=True, tag="synced"):
    """Reports the effects and chat cards that Foundry currently shows."""

    forwarded = True
    effects: Annotated[dict[Id, Annotated[tuple[Id, ...], Meta(max_length=1000)]], Meta(max_length=200)] = {}
    """For each creature, the ids of all its Called Shots effects."""
    cards: Annotated[dict[Id, Count], Meta(max_length=200)] = {}
    """For each closed incident, the revision that its card shows."""
    sheets: Annotated[tuple[Sheet, ...], Meta(max_length=200)] = ()
    """Sheets that have changed, as in `seen`."""


class Seen(Command, frozen=True, tag="seen"):
    """Adds or updates creatures, or reports that they were deleted. A later sheet undoes a deletion."""

    forwarded = True
    sheets: Annotated[tuple[Sheet, ...], Meta(max_length=200)] = ()
    gone: Names = ()
    present: Annotated[tuple[Id, ...], Meta(max_length=200)] | None = None
    """The ids of all creatures in a combat or on a current scene. It replaces the previous list."""


class ChangeForm(Command, frozen=True, tag="change-form"):
    """Reports a creature's new id, as after Wild Shape. Its wounds move there with their remaining time.

    So does its HP timeline, if `into` has the same HP and maximum.
    """

    forwarded = True
    creature: Id
    into: Sheet


class Turn(Command, frozen=True, tag="turn"):
    """Reports a combat's current round and turn. It is safe to repeat it or to step back."""

    forwarded = True
    combat: Id
    round: Annotated[int, Meta(ge=1, le=1_000_000)]
    order: Annotated[tuple[Slot, ...], Meta(min_length=1, max_length=500)]
    position: Amount
    """The current turn, as an index into `order`."""
    sheet: Sheet | None = None
    """The current sheet of the creature whose turn it is."""
    age: Age = 0
    """If an outage delayed it, the seconds since. It is ignored if a later turn or time had no delay."""


class EndCombat(Command, frozen=True, tag="end-combat"):
    """Ends a combat, and notifies the GM of remaining wounds. Hits that still await damage lapse, until a
    damage roll reopens them."""

    forwarded = True
    combat: Id
    age: Age = 0
    """As in `turn`."""


class SetTime(Command, frozen=True, tag="time"):
    """Reports the world time, in seconds. It ages the wounds of creatures that are not in a combat."""

    forwarded = True
    seconds: WorldTime
    combats: Names | None = None
    """The ids of all running combats. Any other combat is ended first."""
    age: Age = 0
    """As in `turn`."""


class GiveCare(Command, frozen=True, tag="care"):
    """Healing, a rest or a restoring spell. Foundry changes the HP itself, and sends the sheet from before
    the change."""

    forwarded = True
    target: Who
    remedy: Remedy
    private: bool = False
    """Whether it resulted from a blind or whispered roll."""

    reported: bool = False
    """Whether an `hp-changed` reports its HP, so that this command only cures wounds."""


class HpCause(FrozenStruct, frozen=True):
    """What the host game applied, in full amounts, even if the HP stopped at 0 or at the maximum."""

    damage: Amount = 0
    """After defences, and before temporary HP."""
    healing: Amount = 0
    temp: Amount = 0
    """The temporary HP granted, even if the creature had more."""
    restores_hp: bool = False
    """Whether it was a rest that restores all HP by rule."""
    clears_temp: bool = False
    recovers_exhaustion: Amount = 0
    """The levels that a rest removes by rule."""
    manual: bool = False
    """Whether someone typed the values, which makes the change a checkpoint."""


class HpChanged(Command, frozen=True, tag="hp-changed"):
    """Reports a change of HP that came from no operation, for the creature's timeline and the log.

    Without `cause`, `change` is damage or healing, or a checkpoint if it stopped at 0 or the maximum.
    """

    forwarded = True
    target: Sheet
    """The sheet after the change."""
    change: Number
    """Negative for damage, including damage that temporary HP absorbed."""
    was: Amount
    """The HP before the change."""
    private: bool = False
    """Whether it resulted from a blind or whispered roll."""

    cause: HpCause | None = None
    was_temp: Amount | None = None
    """The temporary HP before the change."""
    message: Id | None = None
    """The chat message of the roll that was applied."""
    age: Age = 0
    """The seconds since the change."""


class Treat(Command, frozen=True, tag="treat"):
    """A helper spends an action to treat a wound."""

    target: Who
    wound: Key
    helper: Who
    bonus: Number = 0
    """The helper's bonus, used if the server rolls the check."""
    faces: TypedFaces = {}

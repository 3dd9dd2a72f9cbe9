"""Commands with which the GM overrides incidents and edits wounds."""

from typing import Annotated

from msgspec import Meta

from called_shots.actions.shot import ExtraDamage
from called_shots.resolution.questions import Answer
from called_shots.values import Amount, Id, Name, Notation, Number, Text
from called_shots_bridge.protocol.commands.basics import (
    Command,
    Count,
    Key,
    Sheet,
    Who,
)


class Override(Command, frozen=True, kw_only=True):
    """A GM override. It is journalled with its author and time."""

    by: Name = ""
    """Defaults to the name of the device."""
    reason: Text = ""
    """Never public."""


class Overrule(Override, frozen=True):
    incident: Id
    revision: Count
    """The revision that the GM saw. If the incident has changed since, the error is `conflict`."""


class Approve(Overrule, frozen=True, tag="approve"):
    """Applies the held effects."""


class Veto(Overrule, frozen=True, tag="veto"):
    """Discards the held effects. Effects that are already applied remain."""


class Undo(Overrule, frozen=True, tag="undo"):
    """Reverts the actual changes of an incident, and for a shot the bleed damage that it caused."""


class Redo(Overrule, frozen=True, tag="redo"):
    """Applies an incident again after `undo`."""


class Reveal(Overrule, frozen=True, tag="reveal"):
    """Makes a private incident public, including the bleeding and the cures of its wounds."""


class _ExtraRollChanges(Overrule, frozen=True, kw_only=True):
    """The keyword-only fields of `Amend`, which leave its released field order unchanged."""

    attach: ExtraDamage | None = None
    """A roll to add as extra damage. If the tray has applied it to the target, it counts once."""
    detach: Id | None = None
    """The `message` of an extra roll to remove. Its damage is returned."""


class Amend(_ExtraRollChanges, frozen=True, tag="amend"):
    """Changes facts of an incident and resolves it again. Other answers are kept; only new questions are
    asked."""

    hit: bool | None = None
    critical: bool | None = None
    ac: Number | None = None
    ac_bonus: Number = 0
    """Added to the AC, such as 5 for a late shield spell. In `opposed-2d6`, this and `ac` apply to the
    defence."""
    part: Id | None = None
    """`plain` makes it an ordinary attack."""
    damage: Amount | None = None
    """The total of the damage roll and its extra rolls, before defences."""
    multiplier: Annotated[float, Meta(ge=0, le=100)] | None = None
    """0.5 for half damage, 2 for double, and 1 to reset."""
    pass_save: bool = False
    """Turns its last failed save into a success, as Legendary Resistance does."""
    answers: Annotated[dict[Key, Answer], Meta(max_length=20)] = {}
    """New answers, by the keys that `get-facts` returns."""
    sheet: Sheet | None = None
    """The target's current sheet."""


class AddWound(Override, frozen=True, tag="add-wound"):
    """Adds one of the rulebook's wounds to a creature manually, or replaces one wound with another."""

    creature: Who
    wound: Id
    """Its key in the rulebook."""
    part: Id | None = None
    duration: Name | None = None
    """Such as "3 rounds", or "open". Defaults to the wound's own."""
    damage: Amount = 0
    """The damage attributed to the wound, for a cure that requires that much healing."""
    dice: Notation = "1"
    """The bleed dice, for a wound that bleeds the weapon's dice."""
    replaces: Key | None = None
    """The id of the wound that it replaces."""


class RetimeWound(Override, frozen=True, tag="retime-wound"):
    """Extends or shortens a wound."""

    creature: Id
    wound: Key
    seconds: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    """The remaining time. Omit it for a wound that lasts until it is cured."""


class RemoveWound(Override, frozen=True, tag="remove-wound"):
    """Cures a wound manually."""

    creature: Id
    wound: Key


class SetPartHp(Override, frozen=True, tag="set-part-hp"):
    """Sets the HP of a part, in a rulebook with part HP. The creature's own HP is unchanged."""

    creature: Id
    part: Id
    hp: Amount

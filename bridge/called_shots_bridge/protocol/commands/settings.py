"""Commands that change table, stream and actor settings."""

from typing import Annotated

from msgspec import Meta

from called_shots.model.body import Correction
from called_shots.resolution.questions import Ruling
from called_shots.values import Id, Number
from called_shots_bridge.protocol.actions import ActionName
from called_shots_bridge.protocol.commands.basics import Aimers, Command, Review, TriggerTargets, Who
from called_shots_bridge.protocol.stream import Delay, Layout, Position, Scale, Theme, Tone


class Configure(Command, frozen=True, tag="configure"):
    """Changes the table's settings. Omitted fields are unchanged, except that changing `rules` loads
    the options that the table last used with that rulebook, or its defaults. `lasting_maiming` is kept."""

    rules: Id | None = None
    options: Annotated[dict[Id, bool | Number | Id], Meta(max_length=50)] = {}
    prompt_seconds: Annotated[float, Meta(ge=0.05, le=86_400)] | None = None
    review: Review | None = None
    paused: bool | None = None
    who_may_aim: Aimers | None = None
    presets: Annotated[dict[Id, Ruling | None], Meta(max_length=20)] = {}
    """Adds or changes `freeform` presets. Null removes one."""
    language: Id | None = None
    """One of the `languages` that `get-rulebooks` lists."""
    players_see_odds: bool | None = None
    trigger_targets: TriggerTargets | None = None


class ConfigureStream(Command, frozen=True, tag="configure-stream"):
    """Changes the stream settings. Omitted fields are unchanged. A new delay also applies to queued lines."""

    theme: Theme | None = None
    position: Position | None = None
    scale: Scale | None = None
    layout: Layout | None = None
    tone: Tone | None = None
    delay: Delay | None = None
    whole_fight: bool | None = None


class Blank(Command, frozen=True, tag="blank"):
    """Hides or shows every overlay immediately, regardless of the delay."""

    on: bool = True


class Mark(Command, frozen=True, tag="mark"):
    """Marks the start of a recording. Video chapter times are relative to it."""

    highlight: bool = False
    """Marks a highlight instead, which becomes a video chapter and does not restart the chapters."""


class RunAction(Command, frozen=True, tag="run-action"):
    """Runs a one-button action. A repeat of `mark`, `undo-last` or `approve-next` within two seconds changes
    nothing, and has the first one's result."""

    action: ActionName


class RemoveMark(Command, frozen=True, tag="remove-mark"):
    """Removes one of the table's last 10 marks, so that video chapters count from the one before it."""

    mark: Id


class CorrectBody(Command, frozen=True, tag="correct-body"):
    """Stores the preparation of a creature's actor. Omit `correction` to use the inferred body again."""

    creature: Who
    correction: Correction | None = None


class SetExceptions(Command, frozen=True, tag="set-exceptions"):
    """Sets the rule exceptions for one actor, such as a boss."""

    creature: Who
    no_called_shots: bool = False
    save_negates: bool = False
    """Enables that option against this actor, if the rulebook has it."""

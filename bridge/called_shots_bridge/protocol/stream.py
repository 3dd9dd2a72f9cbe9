"""The settings for publishing and displaying a table's public log."""

from typing import Annotated, Literal

from msgspec import Meta

from called_shots.values import FrozenStruct

Theme = Literal["dark", "light", "parchment"]
Position = Literal["top-left", "top", "top-right", "bottom-left", "bottom", "bottom-right"]
Layout = Literal["popup", "log", "party"]
Tone = Literal["mild", "plain", "graphic"]
Scale = Annotated[float, Meta(ge=0.5, le=2)]
Delay = Annotated[float, Meta(ge=0, le=3600)]

MAX_MARKS = 10


class RecordingMark(FrozenStruct, frozen=True):
    """The start of a recording."""

    id: str
    """The `key` of its log line."""
    at: float


class StreamSettings(FrozenStruct, frozen=True):
    theme: Theme = "dark"
    position: Position = "bottom-left"
    scale: Scale = 1
    layout: Layout = "popup"
    tone: Tone = "plain"
    """How graphic the wording is. `mild` names no injury."""
    delay: Delay = 0
    """The seconds for which the server withholds a line from every public outlet."""
    whole_fight: bool = True
    """Whether ordinary attacks, other damage, healing and rounds are logged too."""
    blank: bool = False
    """Whether the overlay is hidden."""

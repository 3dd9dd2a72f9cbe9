"""The GM's view of a creature's HP timeline."""

from called_shots.values import FrozenStruct
from called_shots_bridge.protocol.views import IncidentView


class HpValues(FrozenStruct, frozen=True):
    hp: int
    temp_hp: int
    max_hp: int


class HpEventView(FrozenStruct, frozen=True):
    """One event of an HP timeline, with the values that the latest replay gives on each side of it."""

    id: str
    text: str
    """What it does, in full amounts."""
    before: HpValues
    after: HpValues
    checkpoint: bool = False
    """Whether it is an HP change of unknown cause, such as a manual edit."""
    secret: bool = False
    """Whether the public health omits it."""


class TimelineEntry(FrozenStruct, frozen=True):
    """An HP event, an incident, or an incident with its HP event."""

    at: float
    event: HpEventView | None = None
    incident: IncidentView | None = None

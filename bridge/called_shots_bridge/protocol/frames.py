"""Server-to-client frames. A frame is sent only after the changes that it reports are on disk."""

from called_shots.lab import Findings
from called_shots.odds import Odds
from called_shots.values import FrozenStruct
from called_shots_bridge.protocol.actions import ActionResult
from called_shots_bridge.protocol.commands import Role, TimelineCursor
from called_shots_bridge.protocol.discord import DiscordStatus
from called_shots_bridge.protocol.errors import ErrorCode
from called_shots_bridge.protocol.management import ManagementReply
from called_shots_bridge.protocol.preparation import PreparationView
from called_shots_bridge.protocol.public import Line, PublicMenu, Stage
from called_shots_bridge.protocol.stream import RecordingMark, StreamSettings
from called_shots_bridge.protocol.timeline import TimelineEntry
from called_shots_bridge.protocol.views import (
    CombatView,
    CreatureDetail,
    CreatureView,
    DeviceView,
    FactSheet,
    IncidentView,
    RulebookView,
    Settings,
)


class Paired(FrozenStruct, frozen=True, tag="paired"):
    """The reply to `pair`. The token is valid only from the Origin that paired. Keep it secret."""

    token: str
    role: Role
    table: str
    host: bool = False
    """Whether the token is a host credential, which opens every table and manages the server."""


class Welcome(FrozenStruct, frozen=True, tag="welcome"):
    """The reply to `hello`. The missed `lines` follow it, and then `state` for a GM."""

    protocol: int
    server: str
    """The server's version."""
    table: str
    title: str
    role: Role
    epoch: str
    latest: int
    """The number of the latest log line."""
    resumed: bool
    """Whether the lines continue from `after`. If false, only the most recent lines are sent."""
    stage: Stage | None = None
    """Set for a viewer."""
    host: bool = False
    """Whether the token is a host credential."""


class Lines(FrozenStruct, frozen=True, tag="lines"):
    """Log lines. A viewer receives all lines this way, and a GM only the missed ones."""

    lines: tuple[Line, ...]
    stage: Stage | None = None
    """Set for a viewer when it has changed."""


class State(FrozenStruct, frozen=True, tag="state"):
    """The table's active state. It replaces the client's copy, and is resent when it acquires the lease."""

    writer: bool
    """Whether this connection holds the lease, and so forwards events and writes to Foundry."""
    settings: Settings
    incidents: tuple[IncidentView, ...]
    """The incidents that are unfinished or whose chat card is outdated."""
    creatures: tuple[CreatureView, ...]
    """The creatures that have a wound, an effect or a queued operation."""
    combats: tuple[CombatView, ...] = ()
    foundry_online: bool = False
    stream: StreamSettings = StreamSettings()
    marks: tuple[RecordingMark, ...] = ()
    """The last 10 recording marks, oldest first."""


class Update(FrozenStruct, frozen=True, tag="update"):
    """The changes from one command or timeout. Each view replaces the earlier one with that id."""

    incidents: tuple[IncidentView, ...] = ()
    creatures: tuple[CreatureView, ...] = ()
    lines: tuple[Line, ...] = ()
    settings: Settings | None = None
    combats: tuple[CombatView, ...] = ()
    gone: tuple[str, ...] = ()
    """The ids of deleted creatures."""
    foundry_online: bool | None = None
    stream: StreamSettings | None = None
    discord: DiscordStatus | None = None
    title: str | None = None
    """The table's new title."""
    menu: PublicMenu | None = None
    """The aim menu for the Foundry creatures whose wounds changed, to merge into the reply to `get-menu`."""
    menu_outdated: bool = False
    """Whether the aim menu may have changed for other creatures, so that `get-menu` must be sent again."""
    marks: tuple[RecordingMark, ...] | None = None


class Ok(FrozenStruct, frozen=True, tag="ok"):
    """The command succeeded and is on disk."""

    id: str
    incident: str | None = None
    """The id of the incident that the command created or advanced."""
    update: Update | None = None
    """The command's changes. The sender receives no separate `update`."""
    repeat: bool = False
    """Whether the command was a duplicate, and so had no further effect."""
    action: ActionResult | None = None
    """Set for `run-action`, unless `repeat` is."""


class Error(FrozenStruct, frozen=True, tag="error"):
    """The message was rejected, and changed nothing."""

    code: ErrorCode
    message: str
    id: str | None = None
    field: str | None = None


class Menu(FrozenStruct, frozen=True, tag="menu"):
    id: str
    menu: PublicMenu


class Incidents(FrozenStruct, frozen=True, tag="incidents"):
    """The requested incidents. Unknown ids are omitted."""

    id: str
    incidents: tuple[IncidentView, ...]


class Rulebooks(FrozenStruct, frozen=True, tag="rulebooks"):
    id: str
    rulebooks: tuple[RulebookView, ...]
    plans: tuple[str, ...] = ()
    """The body plans of the table's rulebook."""
    problems: tuple[str, ...] = ()
    """Validation errors in house-rule files, and a notice if the table uses a last good version."""
    languages: dict[str, str] = {}
    """The valid codes for a table's `language`, each with the language's native name."""
    files: dict[str, str] = {}
    """The file name of each house rule in `rulebooks`, by id. It is empty if no file has that id now."""


class ViewerLink(FrozenStruct, frozen=True, tag="viewer-link"):
    id: str
    token: str
    path: str
    """The page's path, relative to the server's address."""


class ControlToken(FrozenStruct, frozen=True, tag="control-token"):
    id: str
    token: str
    device: str
    """The id that `revoke` takes."""


class Portraits(FrozenStruct, frozen=True, tag="portraits"):
    id: str
    keys: tuple[str, ...]
    """The requested keys that have an image."""


class Preview(FrozenStruct, frozen=True, tag="preview"):
    """The effect of an override. If `after` has a prompt, no creature changes until it is answered."""

    id: str
    before: IncidentView
    after: IncidentView
    changes: tuple[str, ...]
    """Text lines: HP and wound changes, reverted bleed damage, and dependent later shots."""
    bleeding: int = 0
    """The bleed damage that the override reverts, in HP."""
    has_later_events: bool = False
    """Whether other events follow the incident's own on its target's HP timeline."""


class Facts(FrozenStruct, frozen=True, tag="facts"):
    id: str
    facts: FactSheet


class Creatures(FrozenStruct, frozen=True, tag="creatures"):
    id: str
    creatures: tuple[CreatureDetail, ...]


class Preparation(FrozenStruct, frozen=True, tag="preparation"):
    id: str
    preparation: PreparationView


class History(FrozenStruct, frozen=True, tag="history"):
    id: str
    incidents: tuple[IncidentView, ...]
    next: int | None = None


class Timeline(FrozenStruct, frozen=True, tag="timeline"):
    id: str
    entries: tuple[TimelineEntry, ...]
    segment_count: int
    next: TimelineCursor | None = None
    """The position of the last of `entries`. Absent if nothing precedes it."""


class EarlierLines(FrozenStruct, frozen=True, tag="earlier-lines"):
    id: str
    lines: tuple[Line, ...]


class Devices(FrozenStruct, frozen=True, tag="devices"):
    id: str
    devices: tuple[DeviceView, ...]


class Discord(FrozenStruct, frozen=True, tag="discord"):
    id: str
    status: DiscordStatus


class OddsTable(FrozenStruct, frozen=True, tag="odds"):
    """The reply to `get-odds`. Never store it where a player can read it."""

    id: str
    odds: Odds


class Progress(FrozenStruct, frozen=True, tag="progress"):
    """The number of completed duels of a `simulate`. It is 0 while the run is queued."""

    query: str
    done: int
    total: int


class LabReport(FrozenStruct, frozen=True, tag="lab-report"):
    id: str
    seed: int
    findings: tuple[Findings, ...]
    """In the order of the variants."""


Reply = (
    Ok
    | Menu
    | Incidents
    | Rulebooks
    | ViewerLink
    | ControlToken
    | Portraits
    | Preview
    | Facts
    | Creatures
    | Preparation
    | History
    | Timeline
    | EarlierLines
    | Devices
    | Discord
    | OddsTable
    | LabReport
    | ManagementReply
)
Outbound = Paired | Welcome | Lines | State | Update | Progress | Error | Reply

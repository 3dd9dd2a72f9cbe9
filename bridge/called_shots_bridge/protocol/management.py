"""Replies to the requests in `commands/management.py`."""

from typing import Literal

from called_shots.values import FrozenStruct

VersionStatus = Literal["current", "older", "newer"]
BackupKind = Literal["automatic", "manual", "before-restore"]


class Setup(FrozenStruct, frozen=True, tag="setup"):
    """The setup steps that the server has seen done at this table."""

    id: str
    is_practice: bool
    has_world: bool
    """Whether the table belongs to a Foundry world."""
    is_paired: bool
    """Whether a Foundry browser has a token for the table."""
    has_failed_pairing: bool
    """For a host: whether the server refused the latest code that a Foundry world sent."""
    module_status: VersionStatus | None
    """How the connected module's version compares with the server's. Null if Foundry is not connected."""
    has_chosen_rules: bool
    has_shots: bool
    has_rehearsed: bool
    """Whether a shot has been taken here or at the practice table."""
    has_overlay: bool
    """Whether OBS has connected with one of the table's viewer tokens, and that token is still valid."""


class PairingCode(FrozenStruct, frozen=True, tag="pairing-code"):
    id: str
    code: str
    seconds: int
    """The time until the code expires."""


class TableView(FrozenStruct, frozen=True):
    id: str
    title: str
    is_practice: bool
    has_world: bool


class Tables(FrozenStruct, frozen=True, tag="tables"):
    id: str
    tables: tuple[TableView, ...]
    """Oldest first."""
    default: str
    """The id of the table that a host token opens if `hello` names none."""


class TableChosen(FrozenStruct, frozen=True, tag="table-chosen"):
    id: str
    table: str
    """The id of the table that was created, renamed or opened."""


class Installation(FrozenStruct, frozen=True, tag="installation"):
    id: str
    directory: str | None = None
    """Foundry's user data directory, if it was found."""
    status: VersionStatus | None = None
    """How the installed module's version compares with the server's, if it is installed."""
    problem: str = ""
    """Why the search for the directory failed."""


class BackupView(FrozenStruct, frozen=True):
    name: str
    kind: BackupKind
    at: float
    """The Unix time at which it was written."""
    size: int
    """In bytes."""


class Backups(FrozenStruct, frozen=True, tag="backups"):
    id: str
    backups: tuple[BackupView, ...]
    """Newest first."""
    directory: str
    automatic_limit: int
    """The number of automatic backups that are kept."""
    problem: str = ""
    """Why the last automatic backup failed."""


ManagementReply = Setup | PairingCode | Tables | TableChosen | Installation | Backups

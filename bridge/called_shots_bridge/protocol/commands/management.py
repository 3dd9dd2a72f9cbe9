"""Requests that set up a table, and those that manage the whole server."""

from called_shots.values import Id, Name
from called_shots_bridge.protocol.commands.basics import HostQuery, Query


class GetSetup(Query, frozen=True, tag="get-setup"):
    """Requests the progress of this table's setup. The reply is `setup`."""


class GetPairingCode(Query, frozen=True, tag="get-pairing-code"):
    """Creates a single-use code for this table, which never gives the host credential. The reply is
    `pairing-code`. Only the 100 latest codes of a table stay valid."""

    for_foundry: bool = False
    """For a host, if this table holds practice, the code gives the Foundry world a table of its own."""


class RenameDevice(Query, frozen=True, tag="rename-device"):
    """Changes a device's name. The reply is `devices`."""

    device: Id
    name: Name


class GetTables(HostQuery, frozen=True, tag="get-tables"):
    """Requests all tables. It needs the host credential. The reply is `tables`."""


class CreateTable(HostQuery, frozen=True, tag="create-table"):
    """Creates a table with an unused title. It needs the host credential. The reply is `table-chosen`."""

    title: Name


class RenameTable(HostQuery, frozen=True, tag="rename-table"):
    """Changes a table's title. It needs the host credential. The reply is `table-chosen`."""

    table: Id
    title: Name


class OpenPractice(HostQuery, frozen=True, tag="open-practice"):
    """Creates the practice table if there is none. It needs the host credential. The reply is
    `table-chosen`."""

    rehearse: bool = False
    """Whether to start a scripted fight there, under this table's rules."""


class GetInstallation(HostQuery, frozen=True, tag="get-installation"):
    """Requests the state of the module on the server's machine. It needs the host credential. The reply is
    `installation`."""


class InstallModule(HostQuery, frozen=True, tag="install-module"):
    """Installs the module into Foundry on the server's machine. It needs the host credential. The reply is
    `installation`."""


class GetBackups(HostQuery, frozen=True, tag="get-backups"):
    """Requests the stored backups. It needs the host credential. The reply is `backups`."""

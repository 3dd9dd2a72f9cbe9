"""`called-shots pair`."""

from contextlib import closing
from typing import Annotated

from cyclopts import Parameter

from called_shots_bridge.cli.options import DEFAULT_ADDRESS, Data
from called_shots_bridge.errors import UserError
from called_shots_bridge.storage.auth import CODE_LIFETIME_SECONDS, AuthStore
from called_shots_bridge.storage.database import connect, get_data_directory


def pair(
    *,
    data: Data = None,
    table: str | None = None,
    new_table: str | None = None,
    viewer: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Print a fresh pairing code and console link.

    Without --table or --new-table, the link opens every table and can manage the server.

    Parameters
    ----------
    table
        Limit them to this table, by id or title. Use it for a code that you give to someone else.
    new_table
        Make a table with this title, and limit them to it.
    viewer
        Also print a read-only link to the table's public log.
    """
    if table and new_table:
        raise UserError("Give --table or --new-table, not both.")
    with closing(connect(get_data_directory(data))) as database:
        auth = AuthStore(database)
        selected_table = auth.add_table(new_table) if new_table else auth.find_table(table) if table else None
        table_id = selected_table.id if selected_table else None
        address = auth.get_server_address() or DEFAULT_ADDRESS
        lines = [f"Table         {selected_table.title} ({selected_table.id})"] if selected_table else []
        if viewer:
            token, _ = auth.add_device(table_id or auth.find_table(None).id, "viewer", "Viewer link", None)
            lines.append(f"Viewer link   {address}/watch#{token}")
        lines.append(f"Pairing code  {auth.create_code(table_id)}")
        console_code = auth.create_code(table_id) if table_id else auth.create_host_code()
        lines.append(f"GM console    {address}/console#{console_code}")
    print(
        *lines,
        f"\nThe code and the console link each work once, for {CODE_LIFETIME_SECONDS // 60} minutes.",
        sep="\n",
    )

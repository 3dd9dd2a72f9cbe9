"""`called-shots app`, which the frozen executable runs when it is given no command."""

import sys
from typing import Annotated

from cyclopts import Parameter

from called_shots_bridge.cli.options import Data, ServerPort
from called_shots_bridge.discord.webhook_url import ORIGIN
from called_shots_bridge.errors import UserError
from called_shots_bridge.storage.database import get_data_directory


def app(
    *,
    port: ServerPort = None,
    data: Data = None,
    discord_origin: Annotated[str, Parameter(show=False)] = ORIGIN,
) -> None:
    """Run the server in a small window, and open the console. If it runs already, only open the console."""
    # Imported here, so that `app --help` works in a Python without Tk.
    from tkinter import TclError

    from called_shots_bridge.desktop.controller import AppController
    from called_shots_bridge.desktop.window import StatusWindow

    try:
        window = StatusWindow()
    except TclError as error:
        raise UserError(f"Cannot open a window: {error}. `called-shots serve` needs none.") from error
    sys.exit(not AppController(window, get_data_directory(data), port, discord_origin).run_until_closed())

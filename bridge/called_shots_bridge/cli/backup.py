"""`called-shots backup`."""

import time
from pathlib import Path

from called_shots_bridge.cli.options import Data
from called_shots_bridge.storage.backups import create_backup
from called_shots_bridge.storage.database import get_data_directory


def backup(file: Path | None = None, /, *, data: Data = None) -> None:
    """Copy every table into one file. The server may be running.

    Parameters
    ----------
    file
        The file to write, or a folder for it. Defaults to a dated name in this folder.
    """
    file = file or Path()
    if file.is_dir():
        file /= f"called-shots-{time.strftime('%Y%m%d-%H%M%S')}.db"
    create_backup(get_data_directory(data), file)
    print(f"Wrote {file}. It holds the GM's log, so keep it from players.")

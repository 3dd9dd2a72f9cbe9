"""`called-shots restore`."""

from pathlib import Path

from called_shots_bridge.application.table_reset import reset_restored_tables
from called_shots_bridge.cli.options import Data
from called_shots_bridge.storage.backups import restore_backup
from called_shots_bridge.storage.database import get_data_directory


def restore(file: Path, /, *, data: Data = None) -> None:
    """Put a backup in place of the present data, which is kept. Stop the server first.

    Parameters
    ----------
    file
        A file that `called-shots backup` wrote.
    """
    archive_directory = restore_backup(file, get_data_directory(data), reset_restored_tables)
    print(f"Restored {file}. HP in Foundry stays as it is; wounds made since the backup are forgotten.")
    if archive_directory:
        print(f"The data that it replaced is in {archive_directory}")

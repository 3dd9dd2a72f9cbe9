"""The `backups` subdirectory of the data directory: its file names, daily backups and their retention."""

import re
import shutil
import time
from contextlib import closing, suppress
from pathlib import Path

from called_shots_bridge.errors import UserError
from called_shots_bridge.protocol.management import BackupKind, BackupView
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.backups import replace_backup
from called_shots_bridge.storage.database import connect

MAX_AUTOMATIC_BACKUPS = 14
REFRESH_INTERVAL_SECONDS = 3600
"""The minimum time between two writes of the same day's backup."""

_AUTOMATIC_NAME_PATTERN = re.compile(r"automatic-\d{4}-\d\d-\d\d\.db")


class BackupDirectory:
    """Every method blocks, and raises `UserError` or `OSError` on failure. Use one thread at a time."""

    def __init__(self, data_directory: Path) -> None:
        self._data_directory = data_directory
        self.path = data_directory / "backups"

    def list_backups(self) -> list[BackupView]:
        """Return every `.db` file, newest first. A file that the user has added or renamed is manual."""
        views = []
        for file in self.path.glob("*.db"):
            with suppress(FileNotFoundError):  # pruned since the directory was read
                stat = file.stat()
                views.append(BackupView(file.name, _get_kind(file.name), stat.st_mtime, stat.st_size))
        return sorted(views, key=lambda view: view.at, reverse=True)

    def find_file(self, name: str) -> Path | None:
        return next((self.path / name for view in self.list_backups() if view.name == name), None)

    def create_manual_backup(self) -> None:
        self._write_backup(self._data_directory, self._get_unused_name("manual"))

    def adopt_replaced_database(self, archive_directory: Path) -> None:
        """Turn the database that a restore replaced into a backup. A damaged one stays where it is."""
        with suppress(UserError, OSError):
            self._write_backup(archive_directory, self._get_unused_name("before-restore"))
            shutil.rmtree(archive_directory)

    def update_automatic_backup(self, now: float) -> None:
        """Back up any play since the last automatic backup, under the date of that play, and prune."""
        with closing(connect(self._data_directory)) as database:
            play_time = AuthStore(database).get_last_play_time()
        write_times = {view.name: view.at for view in self.list_backups() if view.kind == "automatic"}
        if play_time is None or play_time <= max(write_times.values(), default=0):
            return
        name = time.strftime("automatic-%Y-%m-%d.db", time.localtime(play_time))
        if now - write_times.get(name, 0) < REFRESH_INTERVAL_SECONDS:
            return
        self._write_backup(self._data_directory, name)
        for old_name in sorted({*write_times, name})[:-MAX_AUTOMATIC_BACKUPS]:
            (self.path / old_name).unlink()

    def _get_unused_name(self, kind: BackupKind) -> str:
        stem = f"{kind}-{time.strftime('%Y-%m-%d-%H%M%S')}"
        name, number = f"{stem}.db", 1
        while (self.path / name).exists():
            number += 1
            name = f"{stem}-{number}.db"
        return name

    def _write_backup(self, source_directory: Path, name: str) -> None:
        self.path.mkdir(mode=0o700, exist_ok=True)
        replace_backup(source_directory, self.path / name)


def _get_kind(name: str) -> BackupKind:
    if _AUTOMATIC_NAME_PATTERN.fullmatch(name):
        return "automatic"
    return "before-restore" if name.startswith("before-restore-") else "manual"

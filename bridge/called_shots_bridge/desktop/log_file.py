"""The app's log file, which replaces standard error."""

import sys
from contextlib import suppress
from pathlib import Path

FILE_NAME = "called-shots.log"
PREVIOUS_FILE_NAME = "called-shots.old.log"
ROTATION_BYTES = 5_000_000


def redirect_stderr(data_directory: Path) -> None:
    """Append standard error to the log file, after rotating a file that exceeds `ROTATION_BYTES`."""
    data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = data_directory / FILE_NAME
    with suppress(OSError):  # The file is missing, or a running app holds it open on Windows.
        if path.stat().st_size > ROTATION_BYTES:
            path.replace(data_directory / PREVIOUS_FILE_NAME)
    sys.stderr = path.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")

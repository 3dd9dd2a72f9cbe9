"""Finds and starts the Chromium process that Playwright connects to."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DISABLED_FEATURES = [
    "AutofillServerCommunication",
    "MediaRouter",
    "OptimizationHints",
    "Translate",
    # Each of these starts a renderer process, or replaces a frame, that no test uses.
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "InitialWebUI",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIReloadButton",
    "PreloadTopChromeWebUI",
]
FLAGS = [
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--no-proxy-server",
    "--no-startup-window",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-back-forward-cache",
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    "--disable-gpu",
    "--disable-renderer-backgrounding",
    "--disable-sync",
    "--in-process-gpu",
    "--disable-software-rasterizer",
    "--enable-features=NetworkServiceInProcess2",
    # Pages are too short-lived for optimized code to repay its compilation.
    "--js-flags=--no-maglev --no-turbofan",
    "--password-store=basic",
]


def find_chromium() -> str | None:
    """Return the executable in CHROMIUM, the headless shell (least CPU), or a full browser."""
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    # Debian's launcher script for the shell does not `exec`, so it would not pass on SIGTERM.
    shell = shutil.which("chromium-headless-shell", path="/usr/lib/chromium")
    return os.environ.get("CHROMIUM") or shell or next(filter(None, map(shutil.which, names)), None)


@contextmanager
def run_chromium(executable: str, *flags: str) -> Iterator[str]:
    """Start `executable` with extra `flags`, and yield the URL for Playwright's `connect_over_cdp`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile_directory:
        log_path, port_file = (
            Path(profile_directory, "output.log"),
            Path(profile_directory, "DevToolsActivePort"),
        )
        with log_path.open("w") as output:
            process = subprocess.Popen(
                [
                    executable,
                    *FLAGS,
                    *flags,
                    "--remote-debugging-port=0",
                    f"--user-data-dir={profile_directory}",
                ],
                stdout=output,
                stderr=output,
            )
        try:
            deadline = time.monotonic() + 60
            while not port_file.exists() or len(lines := port_file.read_text().split()) < 2:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{executable} did not start:\n{log_path.read_text()}")
                time.sleep(0.02)
            yield f"ws://127.0.0.1:{lines[0]}{lines[1]}"
        finally:
            process.terminate()
            process.wait()

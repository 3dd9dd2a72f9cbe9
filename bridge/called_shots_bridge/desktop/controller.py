"""Connects the window, on the main thread, with the server, on a background thread."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from importlib.metadata import version
from pathlib import Path
from threading import Thread

import structlog

from called_shots_bridge.application.table_reset import reset_restored_tables
from called_shots_bridge.desktop import browser, log_file
from called_shots_bridge.desktop.instance import Instance, create_console_url, start_or_find_server
from called_shots_bridge.desktop.window import Callback, StatusWindow
from called_shots_bridge.errors import UserError
from called_shots_bridge.i18n import get_localizer
from called_shots_bridge.server import process
from called_shots_bridge.server.ports import NoFreePortError
from called_shots_bridge.storage.backup_directory import BackupDirectory
from called_shots_bridge.storage.backups import restore_backup
from called_shots_bridge.storage.database import DirectoryLockedError, is_corruption_error

log = structlog.get_logger()


class AppController:
    def __init__(self, window: StatusWindow, data_directory: Path, port: int | None, discord_origin: str):
        self._window = window
        self._data_directory = data_directory
        self._open_server = partial(start_or_find_server, data_directory, port, discord_origin)
        self._localizer = get_localizer(window.get_system_language())
        self._stop_request: Future[None] = Future()
        self._server_thread: Thread | None = None
        self._has_failed = False

    def run_until_closed(self) -> bool:
        """Serve until the window closes, then stop the server. Returns whether the last start succeeded."""
        self._start_server()
        try:
            self._window.run_until_closed()
        finally:
            self._stop_request.set_result(None)
            if self._server_thread:
                self._server_thread.join()
        return not self._has_failed

    def _start_server(self, backup_file: Path | None = None) -> None:
        self._has_failed = False
        self._show_content("starting", [], {})
        self._server_thread = Thread(target=self._run_server, args=[backup_file], name="server")
        self._server_thread.start()

    def _run_server(self, backup_file: Path | None) -> None:
        """Restore `backup_file`, if given, and serve. Any failure is logged and shown in the window."""
        try:
            log_file.redirect_stderr(self._data_directory)
            process.configure_process()
            log.info("the app is starting", version=version("called-shots"), pid=os.getpid())
            if backup_file:
                restore_backup(backup_file, self._data_directory, reset_restored_tables)
            with process.create_runner() as runner:
                runner.run(self._serve_until_stopped())
        except Exception as error:
            log.exception("the app could not start")
            self._window.call_soon(partial(self._show_failure, error, was_restoring=bool(backup_file)))

    async def _serve_until_stopped(self) -> None:
        async with self._open_server(self._stop_request.done) as instance:
            if not instance.is_own:
                self._window.call_soon(partial(self._open_console, instance, self._window.close))
                return
            log.info("the app is running", address=instance.address)
            self._window.call_soon(partial(self._show_running, instance))
            self._window.call_soon(partial(self._open_console, instance))
            await asyncio.wrap_future(self._stop_request)
        log.info("the app has stopped")

    def _open_console(self, instance: Instance, on_opened: Callback = lambda: None) -> None:
        def open_console() -> None:
            url = create_console_url(self._data_directory, instance.address)
            is_opened = browser.open_url(url)
            self._window.call_soon(on_opened if is_opened else partial(self._show_running, instance, url))

        _run_in_background(open_console)

    def _open_log(self) -> None:
        log_url = (self._data_directory / log_file.FILE_NAME).resolve().as_uri()
        _run_in_background(partial(browser.open_url, log_url))

    def _restore_backup(self) -> None:
        directory = BackupDirectory(self._data_directory).path
        directory = directory if directory.is_dir() else self._data_directory
        if backup_file := self._window.ask_for_file(self._translate("choose-backup"), directory):
            self._start_server(backup_file)

    def _show_running(self, instance: Instance, unopened_url: str = "") -> None:
        """Show the running server. `unopened_url` is a console link for which no browser was found."""
        paragraphs = [self._translate("keep-open" if instance.is_own else "other-process")]
        if instance.previous_address not in (None, instance.address):
            paragraphs.append(self._translate("address-changed", address=instance.previous_address))
        paragraphs.append(self._translate("no-browser" if unopened_url else "address"))
        open_console = partial(self._open_console, instance)
        self._window.set_reopen_handler(open_console)
        buttons: dict[str, Callback] = {"open-console": open_console, "open-log": self._open_log}
        self._show_content("running", paragraphs, buttons, unopened_url or instance.address)

    def _show_failure(self, error: Exception, was_restoring: bool) -> None:
        self._has_failed = True
        cause = "restore" if was_restoring else _classify_failure(error)
        buttons: dict[str, Callback] = {"retry": self._start_server}
        if cause in ("damaged", "restore"):
            buttons = {"restore": self._restore_backup, **buttons}
        if (self._data_directory / log_file.FILE_NAME).exists():
            buttons["open-log"] = self._open_log
        detail = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        advice = self._translate(f"failure-{cause}", directory=self._data_directory)
        self._show_content("failed", [advice], buttons, detail)

    def _show_content(
        self, heading_key: str, paragraphs: list[str], buttons: dict[str, Callback], detail: str = ""
    ) -> None:
        buttons = {**buttons, "quit": self._window.close}
        labelled_buttons = {self._translate(key): callback for key, callback in buttons.items()}
        self._window.show_content(self._translate(heading_key), paragraphs, labelled_buttons, detail)

    def _translate(self, key: str, **values: object) -> str:
        return self._localizer.format_message(f"app.{key}", **values)


def _classify_failure(error: Exception) -> str:
    if isinstance(error, DirectoryLockedError):
        return "locked"
    if isinstance(error, NoFreePortError):
        return "ports"
    if is_corruption_error(error.__cause__ or error):
        return "damaged"
    return "directory" if isinstance(error, OSError) else "other"


def _run_in_background(function: Callable[[], object]) -> None:
    Thread(target=function, daemon=True).start()

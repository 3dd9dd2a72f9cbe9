"""The desktop app's controller, with a fake window and browser. `tests/release/app.py` runs the real ones."""

import asyncio
import sys
from contextlib import asynccontextmanager, closing
from queue import SimpleQueue

import pytest

from called_shots_bridge.client import pair
from called_shots_bridge.desktop import instance, log_file
from called_shots_bridge.discord.webhook_url import ORIGIN
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.backups import create_backup
from called_shots_bridge.storage.database import FILE_NAME, connect, lock_data_directory
from tests.support.assertions import wait_until

pytest.importorskip("tkinter")
from called_shots_bridge.desktop import controller


class FakeWindow:
    def __init__(self, language):
        self.language = language
        self.heading, self.text, self.buttons = "", "", {}
        self.chosen_file = None
        self._callbacks = SimpleQueue()
        self.call_soon = self._callbacks.put

    def get_system_language(self):
        return self.language

    def set_reopen_handler(self, callback):
        pass

    def show_content(self, heading, paragraphs, buttons, detail):
        self.text, self.buttons, self.heading = " ".join([*paragraphs, detail]), buttons, heading

    def ask_for_file(self, title, directory):
        return self.chosen_file

    def run_until_closed(self):
        while callback := self._callbacks.get():
            callback()

    def close(self):
        self._callbacks.put(None)

    def press_button(self, label):
        self.call_soon(self.buttons[label])


@pytest.fixture
def opened_urls(monkeypatch):
    """The URLs that the app opens. Also keeps the app from reconfiguring the test process."""
    urls = []
    monkeypatch.setattr(controller.browser, "open_url", lambda url: urls.append(url) or True)
    monkeypatch.setattr(controller.process, "configure_process", lambda: None)
    monkeypatch.setattr(controller.log_file, "redirect_stderr", lambda directory: None)
    return urls


@asynccontextmanager
async def run_app(data_directory, language="en"):
    """Run the app on a thread and yield its window, whose `task` finishes when the app exits."""
    window = FakeWindow(language)
    app = controller.AppController(window, data_directory, 0, ORIGIN)
    window.task = asyncio.create_task(asyncio.to_thread(app.run_until_closed))
    try:
        yield window
    finally:
        window.close()
        await window.task


async def sign_in(console_url):
    address, _, code = console_url.partition("/console#")
    return await pair(f"{address.replace('http', 'ws')}/ws", code)


async def test_simultaneous_starts_share_one_server_and_each_signs_in(tmp_path, opened_urls):
    async with run_app(tmp_path) as first, run_app(tmp_path) as second:
        await wait_until(lambda: first.task.done() or second.task.done())
        window = second if first.task.done() else first
        await wait_until(lambda: window.heading == "Called Shots is running")
        window.press_button("Open the console")
        await wait_until(lambda: len(opened_urls) == 3)
        assert [(await sign_in(url)).host for url in opened_urls] == [True] * 3
        window.press_button("Quit")
        assert await window.task
    lock_data_directory(tmp_path).close()


async def test_link_is_shown_if_no_browser_opens(tmp_path, opened_urls, monkeypatch):
    monkeypatch.setattr(controller.browser, "open_url", lambda url: False)
    async with run_app(tmp_path, "de") as window:
        await wait_until(lambda: "kein Browser" in window.text)
        assert (await sign_in(window.text.split()[-1])).host


async def test_damaged_database_is_restored_from_the_window(tmp_path, opened_urls):
    data_directory = tmp_path / "data"
    with closing(connect(data_directory, create=True)) as database:
        table = AuthStore(database).add_table("Campaign")
    create_backup(data_directory, tmp_path / "backup.db")
    for path in (data_directory / FILE_NAME, tmp_path / "notes.txt"):
        path.write_bytes(b"not a database" * 100)
    async with run_app(data_directory) as window:
        for expected_text, file_name in [("is damaged", "notes.txt"), ("Choose another", "backup.db")]:
            await wait_until(lambda text=expected_text: text in window.text and "not start" in window.heading)
            window.chosen_file = tmp_path / file_name
            window.press_button("Restore a backup…")
        await wait_until(lambda: opened_urls)
        assert (await sign_in(opened_urls[0])).table == table.id


async def test_silent_lock_holder_is_reported_and_a_retry_starts(tmp_path, opened_urls, monkeypatch):
    monkeypatch.setattr(instance, "LOCK_TIMEOUT_SECONDS", 0)
    with closing(lock_data_directory(tmp_path)) as lock:
        async with run_app(tmp_path) as window:
            await wait_until(lambda: "Try again" in window.buttons)
            assert "does not answer" in window.text
            lock.close()
            window.press_button("Try again")
            await wait_until(lambda: window.heading == "Called Shots is running")


@pytest.mark.parametrize("excess_bytes", [0, 1])
def test_log_is_rotated_past_its_limit(tmp_path, monkeypatch, excess_bytes):
    monkeypatch.setattr(sys, "stderr", sys.stderr)
    (tmp_path / log_file.FILE_NAME).write_bytes(bytes(log_file.ROTATION_BYTES + excess_bytes))
    log_file.redirect_stderr(tmp_path)
    with sys.stderr:
        sys.stderr.write("Großer Ork →")
    assert (tmp_path / log_file.FILE_NAME).read_text(encoding="utf-8").endswith("Großer Ork →")
    assert (tmp_path / log_file.PREVIOUS_FILE_NAME).exists() == bool(excess_bytes)

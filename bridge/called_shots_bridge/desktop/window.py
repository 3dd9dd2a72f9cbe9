"""The app's Tk window: a heading, some paragraphs, a text to copy, and a row of buttons."""

import signal
import tkinter as tk
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from queue import SimpleQueue
from tkinter import filedialog, font, ttk

from called_shots.wording import ENGLISH, LANGUAGES

Callback = Callable[[], object]

_POLL_INTERVAL_MS = 100
_TEXT_WIDTH_CHARACTERS = 56


class StatusWindow:
    """Only `call_soon` may be called from another thread."""

    def __init__(self) -> None:
        self._root = root = tk.Tk(className="called-shots")
        self._callbacks: SimpleQueue[Callback] = SimpleQueue()
        self._icon = tk.PhotoImage(data=files(__package__).joinpath("icon.png").read_bytes())
        self._content = ttk.Frame(root)
        self._heading_font = font.nametofont("TkDefaultFont").copy()
        self._heading_font.configure(size=round(self._heading_font["size"] * 1.4), weight="bold")
        self._text_width = font.nametofont("TkDefaultFont").measure("0" * _TEXT_WIDTH_CHARACTERS)
        if root.tk.call("tk", "windowingsystem") == "x11":
            ttk.Style().theme_use("clam")
        root.title("Called Shots")
        root.iconphoto(True, self._icon)
        root.resizable(False, False)
        root.protocol("WM_DELETE_WINDOW", self.close)
        root.createcommand("::tk::mac::Quit", self.close)

    def get_system_language(self) -> str:
        """Return the user's language if it has a catalog, or else English."""
        language = str(self._root.tk.call("::msgcat::mclocale"))[:2]
        return language if language in LANGUAGES else ENGLISH

    def set_reopen_handler(self, callback: Callback) -> None:
        """Call `callback` when macOS reopens the app, which it does instead of starting a second process."""
        self._root.createcommand("::tk::mac::ReopenApplication", callback)

    def show_content(
        self, heading: str, paragraphs: Sequence[str], buttons: Mapping[str, Callback], detail: str = ""
    ) -> None:
        """Replace the content. `detail` is selectable, and the first of `buttons` has the focus."""
        self._content.destroy()
        self._content = content = ttk.Frame(self._root, padding=18)
        content.pack(fill="both", expand=True)
        ttk.Label(content, image=self._icon).grid(row=0, column=0, sticky="n", padx=(0, 18))
        body = ttk.Frame(content)
        body.grid(row=0, column=1, sticky="new")
        content.columnconfigure(1, minsize=self._text_width, weight=1)
        ttk.Label(body, text=heading, font=self._heading_font).pack(anchor="w")
        for paragraph in paragraphs:
            ttk.Label(body, text=paragraph, wraplength=self._text_width).pack(anchor="w", pady=(8, 0))
        if detail:
            line_count = min(8, len(detail) // _TEXT_WIDTH_CHARACTERS + 1)
            text = tk.Text(
                body, width=1, height=line_count, wrap="word", font="TkDefaultFont", padx=6, pady=4
            )
            text.insert("1.0", detail)
            text.configure(state="disabled")
            text.pack(fill="x", pady=(8, 0))
        button_row = ttk.Frame(content)
        button_row.grid(row=1, column=0, columnspan=2, sticky="e", pady=(18, 0))
        for label, callback in buttons.items():
            ttk.Button(button_row, text=label, command=callback).pack(side="left", padx=(8, 0), ipadx=4)
        button_row.winfo_children()[0].focus_set()

    def ask_for_file(self, title: str, directory: Path) -> Path | None:
        name = filedialog.askopenfilename(parent=self._root, title=title, initialdir=directory)
        return Path(name) if name else None

    def call_soon(self, callback: Callback) -> None:
        self._callbacks.put(callback)

    def run_until_closed(self) -> None:
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: self.call_soon(self.close))
        self._run_callbacks()
        self._root.mainloop()
        self._root.destroy()

    def close(self) -> None:
        self._root.quit()

    def _run_callbacks(self) -> None:
        """Run the queued callbacks. The polling also lets Python handle signals while Tk is idle."""
        self._root.after(_POLL_INTERVAL_MS, self._run_callbacks)
        while not self._callbacks.empty():
            self._callbacks.get()()

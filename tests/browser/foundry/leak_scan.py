"""Records all that a player's tab receives and renders, and finds secrets in the module's share of it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from playwright.async_api import WebSocket

from tests.browser.foundry.session import MODULE_ID
from tests.fakes.foundry import Tab

# A scene keeps every secret number in this range, so the scan also finds one that is derived from a secret.
SECRET_NUMBERS = range(130, 100_000)
NUMBER_PATTERN = re.compile(r"(?<![\w.])\d+(?!\w)")
# These records restate an HP change that Foundry sends to every client anyway. docs/module.md lists them.
HP_RECORD_PATH_PATTERN = re.compile(
    rf"flags\.(ledger\..*\.receipt|tray|care)\.|options\.{MODULE_ID}\.reports\."
)

# Records the text and attributes of each DOM change, except inside the elements of Foundry and dnd5e.
OBSERVE_DOM_SCRIPT = """() => {
  const hostSelector = "#board, #combat, .targets-tray, .roll-configuration .formulas, .chat-message";
  const ignoredAttributes = /^(style|d|points|transform|viewBox|[cr]?[xy][12]?|width|height)$/;
  const isHostElement = (element) => {
    if (element.closest(".called-shots") || !element.closest(hostSelector)) return false;
    const message = game.messages.get(element.closest(".chat-message")?.dataset.messageId);
    if (!message) return true;
    const isFromSystem = message.flags.dnd5e || message.type !== "base";
    return isFromSystem && message.flags["called-shots-bridge"]?.kind !== "answer";
  };
  globalThis.renderedTexts = new Set();
  function recordElement(element) {
    if (!element || isHostElement(element)) return;
    for (const { name, value } of element.attributes)
      if (!ignoredAttributes.test(name)) renderedTexts.add(value);
    for (const { nodeType, data } of element.childNodes)
      if (nodeType === Node.TEXT_NODE) renderedTexts.add(data);
  }
  const recordTree = (root) => [root, ...root.querySelectorAll("*")].forEach(recordElement);
  new MutationObserver((mutations) => {
    for (const { target, addedNodes, oldValue, attributeName } of mutations) {
      const element = target instanceof Element ? target : target.parentElement;
      recordElement(element);
      if (oldValue && element && !isHostElement(element) && !ignoredAttributes.test(attributeName))
        renderedTexts.add(oldValue);
      for (const node of addedNodes) {
        if (node instanceof Element) recordTree(node);
        else if (element && !isHostElement(element)) renderedTexts.add(node.data);
      }
    }
  }).observe(document.body, {
    subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true,
  });
  recordTree(document.body);
}"""
READ_PAGE_SCRIPT = """() => [
  ...renderedTexts, ...Object.values(localStorage),
  ...fakeFoundry.notifications.map(({ message }) => message),
]"""


def flatten_value(path: str, value: object) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each key and leaf of `value`."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield f"{path}.{key}", key
            yield from flatten_value(f"{path}.{key}", child)
    elif isinstance(value, list):
        for index, child in enumerate(value):
            yield from flatten_value(f"{path}.{index}", child)
    else:
        yield path, str(value)


def extract_module_data(value: object) -> Iterator[tuple[str, str]]:
    """Yield the leaves of the module's documents in `value`, and of its flags on all other documents."""
    if isinstance(value, list):
        for child in value:
            yield from extract_module_data(child)
    if not isinstance(value, dict):
        return
    flags = value.get("flags", {}).get(MODULE_ID) or {}
    is_system_message = value.get("flags", {}).get("dnd5e") or value.get("type", "base") != "base"
    if "speaker" in value and (flags.get("kind") == "answer" or not is_system_message):
        yield from flatten_value("message", value)
    elif flags and "statuses" in value:
        yield from flatten_value("effect", value)
    elif str(value.get("key")).startswith(f"{MODULE_ID}."):
        yield from flatten_value("setting", value)
    else:
        yield from flatten_value("flags", flags)
        yield from extract_module_data(list(value.values()))


@dataclass
class LeakScanner:
    secret_words: tuple[str, ...]
    public_numbers: frozenset[int]
    """The numbers in `SECRET_NUMBERS` that players may know."""
    entries: set[tuple[str, str]] = field(default_factory=set)
    """The path and the text of all that was recorded. A path starts with the name of its channel."""

    async def start_recording(self, tab: Tab) -> None:
        """Reload `tab`, so that the recording starts with the world's snapshot."""
        self._tab = tab

        def record_socket(socket: WebSocket) -> None:
            socket.on("framereceived", lambda payload: self._record_frame(json.loads(payload)))

        tab.page.on("websocket", record_socket)
        try:
            await tab.reload()
        finally:
            tab.page.remove_listener("websocket", record_socket)
        await tab.page.evaluate(OBSERVE_DOM_SCRIPT)

    def _record_frame(self, frame: dict) -> None:
        if frame["kind"] in ("relay", "query"):
            self.entries.update(flatten_value("socket", frame))
        options = {key: value for key, value in frame.get("options", {}).items() if key != "dnd5e"}
        self.entries.update(flatten_value("options", options))
        # `roots` has the whole documents after the write, so a value that is later deleted is seen too.
        self.entries.update(extract_module_data(frame))

    async def record_page(self) -> None:
        """Collect what the page has rendered. Call this before each reload and before `find_leaks`."""
        await self._tab.flush()
        self.entries.update(("page", text) for text in await self._tab.page.evaluate(READ_PAGE_SCRIPT))

    def find_leaks(self) -> list[tuple[str, str]]:
        entries = (entry for entry in self.entries if not HP_RECORD_PATH_PATTERN.match(entry[0]))
        return sorted(entry for entry in entries if self.contains_secret(entry[1]))

    def contains_secret(self, text: str) -> bool:
        numbers = set(map(int, NUMBER_PATTERN.findall(text))) - self.public_numbers
        has_secret_number = any(number in SECRET_NUMBERS for number in numbers)
        return has_secret_number or any(word in text.lower() for word in self.secret_words)

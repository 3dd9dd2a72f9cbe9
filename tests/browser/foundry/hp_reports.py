"""Helpers for tests of what the module reports about HP."""

from tests.browser.foundry.session import FoundrySession
from tests.fakes.foundry import Tab
from tests.fakes.foundry.store import Data

RECORD_SCRIPT = """() => {
  const { send } = WebSocket.prototype;
  globalThis.sentFrames = [];
  WebSocket.prototype.send = function (text) {
    sentFrames.push(JSON.parse(text));
    send.call(this, text);
  };
}"""


async def record_requests(tab: Tab) -> None:
    await tab.page.evaluate(RECORD_SCRIPT)


async def take_requests(session: FoundrySession, *types: str) -> list[Data]:
    """Return the requests of `types` that the GM's tab has sent since the last call."""
    await session.wait_until_idle()
    frames = await session.gm.page.evaluate("sentFrames.splice(0)")
    return [frame for frame in frames if frame.get("type") in types]


def get_cause(report: Data) -> Data:
    """Return the fields of the cause of `report` that are not 0 or false."""
    return {name: value for name, value in report["cause"].items() if value}

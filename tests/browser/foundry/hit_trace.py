"""Records, in the GM's tab, the frames that the module sends for a hit and the times of its results."""

import asyncio
from typing import NamedTuple

from tests.browser.foundry.session import MODULE_ID

QUIET_SECONDS = 0.4
"""Longer than any debounce in the module, plus a delayed round trip."""

TRACE_SCRIPT = f"""(address) => {{
  globalThis.trace = {{ frames: [], times: {{}} }};
  const recordTime = (name) => void (trace.times[name] ??= performance.now());
  const {{ send }} = WebSocket.prototype;
  WebSocket.prototype.send = function (text) {{
    if (this.url === address) trace.frames.push(JSON.parse(text).type);
    send.call(this, text);
  }};
  Hooks.on("createChatMessage", ({{ flags }}) => {{
    if (flags["{MODULE_ID}"]?.kind === "damage") recordTime("roll");
  }});
  Hooks.on("updateActor", (_actor, changes) => {{
    if (changes.system?.attributes?.hp) recordTime("hp");
  }});
  Hooks.on("createActiveEffect", () => recordTime("wound"));
}}"""


class HitTrace(NamedTuple):
    frames: list[str]
    seconds_to_hp: float
    seconds_to_wound: float


async def start_tracing(session):
    await session.gm.run_script(TRACE_SCRIPT, session.server.url)


async def wait_until_quiet(session):
    """Wait until the module sends nothing. Unlike `wait_until_idle`, this sends no frame itself."""
    previous = None
    while (current := await session.gm.page.evaluate("JSON.stringify(trace)")) != previous:
        previous = current
        await asyncio.sleep(QUIET_SECONDS)
        await session.world.flush_tabs()


async def trace_hit(session, target, part, faces=(18, 19)):
    """Play a hit at `part` of `target`, which fails its save, and return its trace."""
    await session.gm.queue_dice(1)
    await wait_until_quiet(session)
    await session.gm.page.evaluate("trace = { frames: [], times: {} }")
    await session.roll_called_attack(part, faces, target=target)
    await wait_until_quiet(session)
    await session.player.roll_damage((5,))
    await session.gm.page.wait_for_function("trace.times.wound", polling=100)
    await wait_until_quiet(session)
    trace = await session.gm.page.evaluate("trace")
    times = trace["times"]
    return HitTrace(trace["frames"], *((times[name] - times["roll"]) / 1000 for name in ("hp", "wound")))

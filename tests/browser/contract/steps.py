"""Helpers that roll through dnd5e's own code and read the results with the module's adapters."""

from typing import Any

from tests.browser.foundry.session import MODULE_ID, FoundrySession
from tests.fakes.foundry import Tab
from tests.fakes.foundry.store import Data

ACTIVITY = "(item) => game.user.character.items.getName(item).system.activities.contents[0]"
LAST_ROLL = "game.messages.contents.findLast(({ rolls }) => rolls.length)"


async def call_adapter(tab: Tab, file: str, body: str, arg: object = None) -> Any:
    """Evaluate `body` in `tab`, with the exports of the dnd5e adapter `file` bound to `adapter`."""
    script = f"""async (arg) => {{
      const adapter = await import("/modules/{MODULE_ID}/src/systems/dnd5e/{file}.mjs");
      return {body};
    }}"""
    return await tab.run_script(script, arg)


async def read_last_roll(session: FoundrySession, reader: str) -> Any:
    """Parse the last roll with `reader` in the GM's tab, which has deserialized it from storage."""
    await session.wait_until_idle()
    return await call_adapter(session.gm, "messages", f"adapter.{reader}({LAST_ROLL})")


async def open_attack(
    session: FoundrySession, part: str, config: Data | None = None, item: str = "Longsword"
) -> None:
    """Call `rollAttack` as a macro would, and select `part` in the dialog."""
    await session.player.target_tokens(session.enemy)
    await session.player.run_script(
        f"([item, config]) => void ({ACTIVITY})(item).rollAttack(config)", [item, config or {}]
    )
    await session.player.roll_dialog.get_by_label("Called shot").select_option(part)


async def roll_damage(session: FoundrySession, item: str, faces: list[int], **config: object) -> Data:
    """Call `rollDamage` with no dialog, and return the damage roll that the module parses."""
    await session.player.queue_dice(*faces)
    script = f"""async ([item, config]) => {{
      await ({ACTIVITY})(item).rollDamage(config, {{ configure: false }});
    }}"""
    await session.player.run_script(script, [item, config])
    assert await session.player.page.evaluate("fakeFoundry.faces") == [], (
        "dnd5e rolled fewer dice than expected"
    )
    return await read_last_roll(session, "readDamageRoll")


async def add_effect(session: FoundrySession, actor: str, **effect: object) -> None:
    """Write `effect` to `actor` through the module's adapter. The world must be unpaired."""
    effect = {"id": "a" * 16, "key": "summary", "name": "Wounds", "description": ""} | effect
    await call_adapter(
        session.gm, "effects", "adapter.writeEffects(fromUuidSync(arg[0]), [arg[1]])", [actor, effect]
    )


async def read_stats(tab: Tab, actor: str) -> Data:
    return await call_adapter(tab, "sheets", "adapter.readSheet(fromUuidSync(arg)).stats", actor)


def get_last_flags(session: FoundrySession, kind: str) -> Data:
    return session.get_flagged_messages(kind)[-1]["flags"][MODULE_ID]

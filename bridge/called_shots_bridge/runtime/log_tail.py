"""Tails a table's public log from inside the server, for a consumer such as the Discord publisher.

    async for line in tail_public_log(tables, table_id, after=position):
        await deliver(line)
        position = line.n  # Store it, and pass it as `after` following a restart.

Lines are numbered from 1 with no gaps, and are yielded only once published, so the filter and the delay have
been applied. They are read from disk one at a time, so a slow consumer delays nothing else.

A line with `correction` supersedes the earlier lines with its `correction_key`, and retracts them if it is
`withdrawn` or `line.incident.status` is `undone`. A lagging consumer gets the current version of each line,
never a superseded one. A first line may therefore already be `undone`, and a correction may repeat what was
delivered. A line with no `correction_key`, such as a new round, is never corrected. Every line has a `text`.
"""

import asyncio
from collections.abc import AsyncIterator

from msgspec import json

from called_shots_bridge.protocol.public import Line
from called_shots_bridge.runtime.table_registry import TableRegistry


def get_last_line_number(tables: TableRegistry, table_id: str) -> int:
    """Return the value of `after` with which `tail_public_log` yields only future lines."""
    return tables.open_journal(table_id).get_last_line_number("public")


async def tail_public_log(tables: TableRegistry, table_id: str, after: int) -> AsyncIterator[Line]:
    """Yield each public line numbered above `after`, indefinitely. Cancel it before the store closes."""
    journal = tables.open_journal(table_id)
    tables.start_timers(table_id)
    while True:
        if bodies := journal.read_lines("public", after, after + 1):
            after += 1
            yield json.decode(bodies[0], type=Line)
            await asyncio.sleep(0)
        else:
            await tables.wait_for_publication(table_id)

"""The module finds a server that has moved, because another program holds the first default port."""

import asyncio
import re

from playwright.async_api import expect

from called_shots_bridge.foundry.package import MODULE_DIRECTORY
from tests.support.server_process import find_free_port


async def test_pairing_and_reconnecting_skip_the_other_program(session):
    requests = []

    async def record_without_answering(reader, writer):
        """Behave like foundry-vtt-mcp, whose HTTP server has no request handler."""
        requests.append((await reader.read()).decode())
        writer.close()

    async with await asyncio.start_server(record_without_answering, "127.0.0.1", 0) as other_program:
        held_port = other_program.sockets[0].getsockname()[1]
        source = (MODULE_DIRECTORY / "src/core/discovery.mjs").read_text(encoding="utf-8")
        ports = [held_port, find_free_port(), session.server.port]
        source = re.sub(r"DEFAULT_PORTS = .*", f"DEFAULT_PORTS = {ports};", source)
        gm = await session.world.open_tab("GM")
        await gm.page.route(
            "**/discovery.mjs", lambda route: route.fulfill(body=source, content_type="text/javascript")
        )
        await gm.reload()

        default_address = f"ws://localhost:{held_port}/ws"
        window = await session.submit_pairing_code(gm, session.server.create_pairing_code(), default_address)
        await session.wait_for_status(gm, "writer")
        moved_address = f"ws://localhost:{session.server.port}/ws"
        await expect(window).to_have_count(0)
        await gm.click("#called-shots-status")
        await expect(window.get_by_label("Server address")).to_have_value(moved_address)

        # A pairing from before the move.
        await gm.run_script(
            """async (address) => {
              const pairings = game.settings.get("called-shots-bridge", "pairings");
              const [[world, { token }]] = Object.entries(pairings);
              await game.settings.set("called-shots-bridge", "pairings", { [world]: { address, token } });
            }""",
            default_address,
        )
        await gm.reload()
        await session.wait_for_status(gm, "writer")
    assert {request.partition(" HTTP")[0] for request in requests if request} == {"GET /api/identity"}

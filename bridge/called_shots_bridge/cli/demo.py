"""`called-shots demo`."""

import asyncio
import logging
import webbrowser
from contextlib import nullcontext, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import structlog
from cyclopts import Parameter

from called_shots_bridge.cli.options import Port
from called_shots_bridge.client import Client, pair
from called_shots_bridge.server import process
from called_shots_bridge.server.addresses import build_websocket_url
from called_shots_bridge.server.app import run_server
from called_shots_bridge.server.demo_fight import DemoFight
from called_shots_bridge.storage.database import get_data_directory

SEED = 7
PAUSE_SECONDS = 2.0


def demo(
    *, port: Port = 0, data: Path | None = None, once: Annotated[bool, Parameter(negative="")] = False
) -> None:
    """Serve, and play a fight with no Foundry.

    Parameters
    ----------
    data
        A data folder, which gains a table called Demo. Defaults to one that is deleted afterwards.
    once
        Play with no pauses and no browser, and then stop.
    """
    # Suppress the server's per-shot log events, which would interleave with the narration.
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    with nullcontext(data) if data else TemporaryDirectory(prefix="called-shots-demo-") as directory:
        process.run_until_stopped(_run_demo(get_data_directory(Path(directory)), port, once))


async def _run_demo(data_directory: Path, port: int, once: bool) -> None:
    random = Random(SEED)
    async with run_server(data_directory, port, random=random) as server:
        store, address = server.store, server.address
        table = await store.run_auth_write(lambda auth: auth.add_table("Demo"))
        client_code, console_code = await store.run_auth_write(
            lambda auth: (auth.create_code(table.id), auth.create_code(table.id))
        )
        url = build_websocket_url(address)
        token = (await pair(url, client_code, "Demo GM")).token
        if not once:
            console_url = f"{address}/console#{console_code}"
            viewer_token, _ = await store.run_auth_write(
                lambda auth: auth.add_device(table.id, "viewer", "Viewer link", None)
            )
            print(f"GM console  {console_url}")
            print(f"Overlay     {address}/overlay#{viewer_token}")
            print(f"Spectators  {address}/watch#{viewer_token}\n", flush=True)
            # Not awaited, because a text-mode browser blocks its thread until it exits.
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, console_url)
        async with Client(url, token) as client:
            print_task = asyncio.create_task(_print_lines(client))
            await DemoFight(client, 0 if once else PAUSE_SECONDS, lambda text: print(text, flush=True)).play()
            if not once:
                random.seed()  # Reseed, so that the user's own shots differ between runs.
                print(
                    "\nThe table is yours: review that last shot, or take your own. Ctrl+C stops.", flush=True
                )
                await print_task
        await print_task


async def _print_lines(client: Client) -> None:
    """Print each log line until `client` closes."""
    with suppress(ConnectionError):
        async for line in client.lines():
            print(f"  {'Corrected: ' if line.correction else ''}{line.text}", flush=True)

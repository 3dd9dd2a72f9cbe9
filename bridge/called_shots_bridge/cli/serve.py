"""`called-shots serve`."""

import asyncio
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from called_shots_bridge.cli.options import Data, ServerPort
from called_shots_bridge.discord.webhook_url import ORIGIN
from called_shots_bridge.server import process
from called_shots_bridge.server.addresses import build_websocket_url, parse_base_url
from called_shots_bridge.server.app import RunningServer, run_server
from called_shots_bridge.server.network_config import NetworkConfig
from called_shots_bridge.storage.auth import CODE_LIFETIME_SECONDS
from called_shots_bridge.storage.database import get_data_directory


def serve(
    *,
    port: ServerPort = None,
    data: Data = None,
    host: str = "127.0.0.1",
    allow_host: Annotated[tuple[str, ...], Parameter(negative="")] = (),
    public_url: str | None = None,
    cert: Path | None = None,
    key: Path | None = None,
    discord_origin: Annotated[str, Parameter(show=False)] = ORIGIN,
) -> None:
    """Run the server.

    Parameters
    ----------
    host
        The address to listen on. The default is this computer only.
    allow_host
        A further name that the server answers to. Repeat it for more.
    public_url
        Where browsers find the server behind a reverse proxy, such as https://example.org/shots.
    cert
        A PEM certificate, with its chain, to serve https and wss.
    key
        Its private key, if that is in a file of its own.
    discord_origin
        For tests: a server that stands in for Discord.
    """

    network = NetworkConfig(
        host, allow_host, public_url and parse_base_url(public_url, "--public-url"), cert, key
    )

    async def serve_forever() -> None:
        async with run_server(
            get_data_directory(data), port, network, discord_origin=discord_origin
        ) as server:
            await _print_setup_instructions(server)
            await asyncio.Future()

    process.run_until_stopped(serve_forever())


async def _print_setup_instructions(server: RunningServer) -> None:
    address = server.address
    code, console_code = await server.store.run_auth_write(
        lambda auth: (auth.create_code(), auth.create_host_code())
    )
    print(
        f"""Called Shots is running. Ctrl+C stops it.

  1. In Foundry's Add-on Modules, choose Install Module and paste this.
       Manifest URL    {address}/foundry/module.json

  2. Enable the module in your world, click its indicator, and enter these.
       Server address  {build_websocket_url(address)}
       Pairing code    {code}

  3. For the live log and stream links, open this.
       GM console      {address}/console#{console_code}

The code and the link each work once, for {CODE_LIFETIME_SECONDS // 60} minutes; \
`called-shots pair` prints new ones.
A world that is paired already reconnects by itself. Data is in {server.data_directory}
""",
        flush=True,
    )

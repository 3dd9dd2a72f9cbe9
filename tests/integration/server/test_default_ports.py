"""The selection of a default port while other programs hold some. The tests substitute free ports."""

import re
import socket
from contextlib import ExitStack

import aiohttp
import pytest

from called_shots_bridge.errors import UserError
from called_shots_bridge.foundry.package import MODULE_DIRECTORY
from called_shots_bridge.server import app, ports
from called_shots_bridge.server.app import run_server
from called_shots_bridge.server.network_config import NetworkConfig


@pytest.fixture
def default_ports(monkeypatch):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        free_ports = tuple(listener.getsockname()[1] for listener in listeners)
    for module in (app, ports):
        monkeypatch.setattr(module, "DEFAULT_PORTS", free_ports)
    return free_ports


def bind_other_program(host, port):
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError:
        if ":" not in host:
            raise
        pytest.skip("IPv6 is not available")


async def start_and_get_port(data_directory, port=None, **options):
    async with run_server(data_directory, port, **options) as server:
        return int(server.address.rpartition(":")[2])


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0", "::1", "::"])
async def test_held_port_is_skipped_and_its_program_gets_no_connection(tmp_path, default_ports, host):
    with bind_other_program(host, default_ports[0]) as listener:
        assert await start_and_get_port(tmp_path) == default_ports[1]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


async def test_last_port_is_reused_after_a_restart(tmp_path, default_ports):
    assert await start_and_get_port(tmp_path) == default_ports[0]
    with bind_other_program("127.0.0.1", default_ports[0]):
        async with run_server(tmp_path, None) as server, aiohttp.ClientSession() as session:
            # This leaves a socket in TIME_WAIT, which must not count as another program.
            response = await session.get(f"{server.address}/api/identity", headers={"Connection": "close"})
            assert await response.text() == "called-shots"
            assert response.headers["Access-Control-Allow-Origin"] == "*"
    assert await start_and_get_port(tmp_path) == default_ports[1]


async def test_explicit_port_and_proxied_server_never_move(tmp_path, default_ports):
    proxied_network = NetworkConfig(public_url="https://foundry.test/shots")
    with bind_other_program("127.0.0.1", default_ports[0]):
        for options in ({"port": default_ports[0]}, {"network": proxied_network}):
            with pytest.raises(UserError, match=f"Cannot listen on port {default_ports[0]}"):
                await start_and_get_port(tmp_path, **options)


async def test_error_names_the_ports_if_all_are_held(tmp_path, default_ports):
    with ExitStack() as stack:
        for port in default_ports:
            stack.enter_context(bind_other_program("127.0.0.1", port))
        with pytest.raises(UserError, match=", ".join(map(str, default_ports))):
            await start_and_get_port(tmp_path)


def test_module_searches_the_same_ports():
    source = (MODULE_DIRECTORY / "src/core/discovery.mjs").read_text(encoding="utf-8")
    assert re.search(r"DEFAULT_PORTS = (\[.*\])", source)[1] == str(list(ports.DEFAULT_PORTS))

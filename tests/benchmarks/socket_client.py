"""A minimal client that plays a `Workload` over a socket, and times each frame."""

from time import perf_counter

from msgspec import json
from websockets.asyncio.client import connect

from called_shots_bridge.client import pair
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from tests.benchmarks.workload import Reply, get_next_command

decode_reply = json.Decoder(Reply).decode


def open_socket(url):
    return connect(url, compression=None, proxy=None, ping_interval=None, max_size=None)


async def open_authenticated_socket(stack, url, token):
    socket = await stack.enter_async_context(open_socket(url))
    await socket.send(json.encode(c.Hello(PROTOCOL, token)), text=True)
    while decode_reply(await socket.recv(decode=False)).type != "state":
        pass
    return socket


async def open_table(stack, server, name, rules):
    paired = await pair(server.url, server.create_pairing_code(), world=c.World(name, name))
    socket = await open_authenticated_socket(stack, server.url, paired.token)
    await exchange_frame(socket, json.encode(c.Configure("rules", rules)))
    return socket


async def exchange_frame(socket, frame):
    """Send `frame`. Return the undecoded reply and the latency in seconds."""
    start = perf_counter()
    await socket.send(frame, text=True)
    reply = await socket.recv(decode=False)
    return reply, perf_counter() - start


async def send_commands(socket, commands):
    """Send all of `commands`, and return the latency of each."""
    latencies, update = [], None
    while command := get_next_command(commands, update):
        data, seconds = await exchange_frame(socket, json.encode(command))
        reply = decode_reply(data)
        assert reply.type != "error", reply.message
        update = reply.update
        latencies.append(seconds)
    return latencies


async def play_hit(socket, workload):
    """Play the next turn and hit of `workload`, and return the seconds that the hit took."""
    await send_commands(socket, workload.generate_turn_commands())
    return sum(await send_commands(socket, workload.generate_hit()))

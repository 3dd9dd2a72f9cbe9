"""The fan-out floor: a bare aiohttp server that forwards each frame from `/source` to every other socket."""

import asyncio

from aiohttp import WSMsgType, web

from called_shots_bridge.server import process


async def main():
    viewers = []

    async def handle_socket(request):
        socket = web.WebSocketResponse(compress=False, decode_text=False)
        await socket.prepare(request)
        async for frame in socket:
            if request.path == "/source":
                for viewer in viewers:
                    await viewer.send_frame(frame.data, WSMsgType.TEXT)
            else:
                viewers.append(socket)
                await socket.send_str("welcome")
        return socket

    app = web.Application()
    app.router.add_get("/{path}", handle_socket)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, backlog=2048).start()
    print(runner.addresses[0][1], flush=True)
    await asyncio.Future()


if __name__ == "__main__":
    process.run_until_stopped(main())

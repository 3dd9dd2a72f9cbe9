"""The fake's server: serves the page and the modules, serializes writes and broadcasts them."""

import asyncio
import json
import socket
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from aiohttp import web

from tests.fakes.foundry.store import Data, DocumentStore, WriteRejectedError, generate_id
from tests.fakes.foundry.versions import VERSIONS

FAKE_DIRECTORY = Path(__file__).parent
HANDLEBARS_PATH = FAKE_DIRECTORY.parents[2] / "node_modules/handlebars/dist/handlebars.min.js"
SERVER_USER = {"_id": "fakeServer000000", "name": "Server", "role": 4}
RESET_PAGE = '<link rel="icon" href="data:,"><script>localStorage.clear(); sessionStorage.clear()</script>'


async def allow_caching(request: web.Request, response: web.StreamResponse) -> None:
    """Let the browser cache every file but the game page. No file changes during a test run."""
    if response.status == 200 and request.path != "/game":
        response.headers["Cache-Control"] = "max-age=86400, immutable"


@dataclass
class WriteBarrier:
    """Blocks one direction of a tab's connection at a matching write. Later frames queue behind it."""

    stage: Literal["write", "reply"]
    document_type: str | None = None
    action: str | None = None
    _reached: asyncio.Event = field(default_factory=asyncio.Event)
    _released: asyncio.Event = field(default_factory=asyncio.Event)

    async def wait_until_reached(self) -> None:
        await asyncio.wait_for(self._reached.wait(), 10)

    def release(self) -> None:
        self._released.set()

    @property
    def is_blocking(self) -> bool:
        return self._reached.is_set() and not self._released.is_set()

    async def block_if_matching(self, stage: str, frame: Data) -> None:
        if stage != self.stage or frame["kind"] != "write" or self._reached.is_set():
            return
        if self.document_type in (None, frame["type"]) and self.action in (None, frame["action"]):
            self._reached.set()
            await self._released.wait()


@dataclass(eq=False)
class ConnectionControl:
    """The settings and injected faults of one tab's connection. They persist across a reload."""

    user: Data
    language: str
    barriers: list[WriteBarrier] = field(default_factory=list)
    latency_seconds: float = 0

    async def delay_frame(self, stage: str, frame: Data) -> None:
        if self.latency_seconds and frame["kind"] == "write":
            await asyncio.sleep(self.latency_seconds)
        for barrier in self.barriers:
            await barrier.block_if_matching(stage, frame)


@dataclass(eq=False)
class Client:
    control: ConnectionControl
    inbox: asyncio.Queue[Data] = field(default_factory=asyncio.Queue)
    outbox: asyncio.Queue[Data] = field(default_factory=asyncio.Queue)
    pending_flushes: deque[asyncio.Future[None]] = field(default_factory=deque)

    @property
    def user_id(self) -> str:
        return self.control.user["_id"]

    def send(self, frame: Data) -> None:
        self.outbox.put_nowait(frame)

    def request_flush(self) -> asyncio.Future[None]:
        """Return a future that resolves when the page has processed and rendered all earlier frames."""
        self.pending_flushes.append(asyncio.get_running_loop().create_future())
        self.send({"kind": "flush"})
        return self.pending_flushes[-1]


class WorldServer:
    def __init__(self, world: Data) -> None:
        self.world = world
        self.versions = VERSIONS["13-5.3"]
        self.store = DocumentStore()
        self.modules: dict[str, tuple[Path, Data]] = {}
        self.controls: dict[str, ConnectionControl] = {}
        self.clients: list[Client] = []
        self.writes: list[Data] = []
        self.frame_count = 0
        self._queries: dict[str, tuple[Client, int, str]] = {}
        self._tasks: list[asyncio.Task[None]] = []

    async def start(self, listener: socket.socket) -> None:
        app = web.Application()
        app.on_response_prepare.append(allow_caching)
        app.router.add_get("/socket", self._serve_socket)
        app.router.add_static("/fake-foundry", FAKE_DIRECTORY)
        app.router.add_get("/{path:.*}", self._serve_file)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, listener.dup()).start()

    async def stop(self) -> None:
        await self._runner.cleanup()
        for task in self._tasks:
            task.cancel()
        for outcome in await asyncio.gather(*self._tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome

    async def _serve_file(self, request: web.Request) -> web.StreamResponse:
        match request.match_info["path"].split("/"):
            case ["game"]:
                return web.FileResponse(FAKE_DIRECTORY / "page/index.html")
            case ["reset"]:
                return web.Response(text=RESET_PAGE, content_type="text/html")
            case ["handlebars.js"]:
                return web.FileResponse(HANDLEBARS_PATH)
            case ["icons" | "systems", *_]:
                return web.FileResponse(FAKE_DIRECTORY / "page/icon.svg")
            case ["modules", name, *path] if name in self.modules and ".." not in path:
                return web.FileResponse(self.modules[name][0].joinpath(*path))
        raise web.HTTPNotFound

    async def _serve_socket(self, request: web.Request) -> web.WebSocketResponse:
        websocket = web.WebSocketResponse(max_msg_size=0, compress=False)
        await websocket.prepare(request)
        client = Client(self.controls[request.query["tab"]])
        self._broadcast_presence(client, active=True)
        self.clients.append(client)
        client.send(self._build_snapshot(client))
        # These tasks outlive the socket, because a write in flight applies after its tab closes.
        self._tasks += [
            asyncio.create_task(self._process_frames(client)),
            asyncio.create_task(self._send_frames(client, websocket)),
        ]
        try:
            async for message in websocket:
                client.inbox.put_nowait(json.loads(message.data))
        finally:
            self.clients.remove(client)
            self._broadcast_presence(client, active=False)
        return websocket

    def _build_snapshot(self, client: Client) -> Data:
        return self.versions | {
            "kind": "world",
            "world": self.world,
            "userId": client.user_id,
            "language": client.control.language,
            "modules": [manifest for _, manifest in self.modules.values()],
            "activeUsers": [other.user_id for other in self.clients],
            "documents": json.loads(json.dumps(self.store.documents)),
        }

    def _broadcast_presence(self, client: Client, *, active: bool) -> None:
        """Broadcast `active`, unless the user of `client` has another open tab."""
        if any(other.user_id == client.user_id for other in self.clients):
            return
        self._broadcast({"kind": "presence", "userId": client.user_id, "active": active})
        for query_id, (_, _, recipient_id) in list(self._queries.items()):
            if recipient_id == client.user_id:
                self._resolve_query(query_id, {"error": f"User [{recipient_id}] has disconnected"})

    def _broadcast(self, frame: Data, excluded_client: Client | None = None) -> None:
        self.frame_count += 1
        for client in self.clients:
            if client is not excluded_client:
                client.send(frame)

    async def _send_frames(self, client: Client, websocket: web.WebSocketResponse) -> None:
        while True:
            frame = await client.outbox.get()
            await client.control.delay_frame("reply", frame)
            try:
                await websocket.send_json(frame)
            except ConnectionError:
                return

    async def _process_frames(self, client: Client) -> None:
        while True:
            frame = await client.inbox.get()
            await client.control.delay_frame("write", frame)
            self.frame_count += frame["kind"] != "flushed"
            try:
                self._handle_frame(client, frame)
            except WriteRejectedError as error:
                client.send({"kind": "reply", "replyTo": frame["id"], "error": str(error)})

    def _handle_frame(self, client: Client, frame: Data) -> None:
        frame_with_sender = frame | {"userId": client.user_id}
        match frame["kind"]:
            case "flushed":
                client.pending_flushes.popleft().set_result(None)
            case "write":
                self.write(frame, client)
            case "activity":
                self._send_to({other.user_id for other in self.clients} - {client.user_id}, frame_with_sender)
            case "relay":
                channels = [
                    f"module.{name}" for name, (_, manifest) in self.modules.items() if manifest.get("socket")
                ]
                if frame["channel"] in channels:
                    self._send_to(frame.get("recipients"), frame_with_sender, excluded_client=client)
            case "query":
                self._forward_query(client, frame)
            case "answer":
                self._resolve_query(frame["ticket"], frame)

    def _send_to(
        self, user_ids: set[str] | list[str] | None, frame: Data, excluded_client: Client | None = None
    ) -> None:
        for client in self.clients:
            if client is not excluded_client and (user_ids is None or client.user_id in user_ids):
                client.send(frame)

    def write(self, request: Data, client: Client | None = None, user: Data = SERVER_USER) -> Data:
        event = self.store.write(client.control.user if client else user, request)
        # Foundry broadcasts a combat step's world time change before the step itself.
        if seconds := event["options"].get("worldTime", {}).get("delta"):
            self.write(self.store.build_time_request(seconds), user=SERVER_USER | {"_id": event["userId"]})
        self.writes.append(event)
        self._broadcast(event, excluded_client=client)
        if client:
            client.send(event | {"replyTo": request["id"]})
        return event

    def _forward_query(self, client: Client, frame: Data) -> None:
        if all(other.user_id != frame["to"] for other in self.clients):
            raise WriteRejectedError(f"User [{frame['to']}] is not active")
        query_id = generate_id()
        self._queries[query_id] = (client, frame["id"], frame["to"])
        self._send_to([frame["to"]], frame | {"ticket": query_id})
        if timeout := frame.get("timeout"):
            timeout_error = {"error": "operation has timed out"}
            asyncio.get_running_loop().call_later(
                timeout / 1000, self._resolve_query, query_id, timeout_error
            )

    def _resolve_query(self, query_id: str, outcome: Data) -> None:
        if query_id in self._queries:
            client, request, _ = self._queries.pop(query_id)
            client.send(outcome | {"kind": "reply", "replyTo": request})

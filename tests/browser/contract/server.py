"""The fake's server, serving real dnd5e in place of the fake system."""

import json
from functools import cache
from pathlib import Path

from aiohttp import web

from tests.fakes.foundry.server import FAKE_DIRECTORY, Client, WorldServer
from tests.fakes.foundry.store import Data

PAGE_DIRECTORY = Path(__file__).parent / "page"
HEAD_MARKUP = """<script src="/handlebars.js"></script>
<script type="importmap">{"imports": {"/fake-foundry/dnd5e/system.mjs": "/contract/system.mjs"}}</script>"""
CONTENT_TYPES = {".mjs": "text/javascript", ".json": "application/json", ".hbs": "text/plain"}

# A source tree is hundreds of modules, and every tab asks for them all.
read_cached = cache(Path.read_bytes)


class RealSystemServer(WorldServer):
    def __init__(self, system_directory: Path, world: Data) -> None:
        super().__init__(world)
        self.system_directory = system_directory
        self.manifest = json.loads((system_directory / "system.json").read_text(encoding="utf-8"))

    async def _serve_file(self, request: web.Request) -> web.StreamResponse:
        match request.match_info["path"].split("/"):
            case path if ".." in path:
                raise web.HTTPNotFound
            case ["game"]:
                page = (FAKE_DIRECTORY / "page/index.html").read_text(encoding="utf-8")
                return web.Response(
                    text=page.replace("<head>", f"<head>{HEAD_MARKUP}"), content_type="text/html"
                )
            case ["contract", name]:
                return web.FileResponse(PAGE_DIRECTORY / name)
            case ["systems", "dnd5e", *path] if (
                file := self.system_directory.joinpath(*path)
            ).suffix in CONTENT_TYPES:
                return web.Response(body=read_cached(file), content_type=CONTENT_TYPES[file.suffix])
        return await super()._serve_file(request)

    def _build_snapshot(self, client: Client) -> Data:
        return super()._build_snapshot(client) | {"system": self.manifest}

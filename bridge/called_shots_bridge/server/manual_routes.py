"""Serves the manual. A page's URL is its file's path, so its relative links work unchanged."""

import asyncio

from aiohttp import web

from called_shots_bridge.server import manual


def add_routes(app: web.Application) -> None:
    app.router.add_get("/manual", _redirect_to_index)
    app.router.add_get("/manual/{path:.*}", _handle_file)


async def _redirect_to_index(_: web.Request) -> web.Response:
    raise web.HTTPFound("manual/")


async def _handle_file(request: web.Request) -> web.StreamResponse:
    path = request.match_info["path"] or manual.INDEX_PATH
    file = (await asyncio.to_thread(manual.list_files)).get(path)
    if file is None:
        raise web.HTTPNotFound(text="The manual has no such page. Its index is at /manual.")
    if file.suffix != ".md":
        return web.FileResponse(file)
    return web.Response(text=await asyncio.to_thread(manual.render_page, path), content_type="text/html")

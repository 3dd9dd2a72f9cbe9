"""The rule editor's HTTP routes. The odds worker answers them one at a time, which also serializes writes."""

from functools import partial

from aiohttp import web

from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.rulebooks.editor import run_request
from called_shots_bridge.server.authentication import HOST_REQUIRED_MESSAGE, authenticate_request
from called_shots_bridge.server.service_manager import ServiceManager
from called_shots_bridge.server.services import Services

MAX_REQUEST_BYTES = 2 * 1024 * 1024
_READ_ACTIONS = ("open", "check", "odds")
_WRITE_ACTIONS = ("save", "import")


def add_routes(app: web.Application, manager: ServiceManager) -> None:
    for action in (*_READ_ACTIONS, *_WRITE_ACTIONS):
        app.router.add_post(f"/api/rules/{action}", manager.bind_handler(partial(_handle_request, action)))


async def _handle_request(action: str, services: Services, request: web.Request) -> web.Response:
    device = authenticate_request(services.store.auth, request)
    if device.role == "viewer":
        raise web.HTTPForbidden(text="A viewer's token cannot read rule files.")
    if action in _WRITE_ACTIONS and not device.is_host:
        raise web.HTTPForbidden(text=HOST_REQUIRED_MESSAGE)
    body = await request.clone(client_max_size=MAX_REQUEST_BYTES).read()
    try:
        status, reply = await services.workers.odds.run_job(
            partial(run_request, services.store.data_directory, action, body)
        )
    except ProtocolError as error:
        raise web.HTTPServiceUnavailable(text=str(error)) from error
    if action in _WRITE_ACTIONS:
        services.rulebook_watcher.reload_house_rules()
    return web.Response(status=status, body=reply, content_type="application/json")

"""The thumbnails that the GM's tab makes of token art."""

import sqlite3
from base64 import b64encode
from contextlib import closing

from called_shots_bridge.storage.database import FILE_NAME
from tests.browser.foundry.hit_trace import start_tracing
from tests.browser.foundry.session import BRIDGE_EXPRESSION
from tests.fakes.foundry import actors
from tests.support.images import build_png

GET_PORTRAIT_SCRIPT = f"(uuid) => {BRIDGE_EXPRESSION}.buildSheet(fromUuidSync(uuid)).portrait"


def build_texture(color):
    return {"src": f"data:image/png;base64,{b64encode(build_png(600, 400, color)).decode()}"}


def count_stored_portraits(session):
    with closing(sqlite3.connect(session.server.data_directory / FILE_NAME)) as database:
        return database.execute("SELECT count(*) FROM portraits").fetchone()[0]


async def test_each_visible_image_is_sent_once_and_other_art_falls_back(session):
    place_token, art = session.world.place_token, build_texture((200, 0, 0))
    twin = place_token(actors.build_ogre(), texture=art)
    hidden = place_token(actors.build_ogre(), texture=build_texture((0, 200, 0)), hidden=True)
    others = [
        place_token(actors.build_ogre(), texture={"src": src}) for src in ("a.webm", "data:image/png,x")
    ]
    await session.start(texture=art)
    await start_tracing(session)
    page = session.gm.page
    await page.wait_for_function(GET_PORTRAIT_SCRIPT, arg=twin.actor, polling=50)
    await session.play_called_shot("left-leg")
    assert [await page.evaluate(GET_PORTRAIT_SCRIPT, token.actor) for token in (hidden, *others)] == [
        None
    ] * 3
    assert count_stored_portraits(session) == 1
    [creature] = (await session.send_request(type="get-creatures", ids=[session.enemy.actor]))["creatures"]
    assert creature["sheet"]["portrait"] == await page.evaluate(GET_PORTRAIT_SCRIPT, twin.actor)

    await session.gm.reload()
    await start_tracing(session)
    await session.gm.call_method(hidden.uuid, "update", {"hidden": False})
    for token in (twin, hidden):
        await page.wait_for_function(GET_PORTRAIT_SCRIPT, arg=token.actor, polling=50)
    assert (await page.evaluate("trace.frames")).count("add-portrait") == 1
    assert count_stored_portraits(session) == 2

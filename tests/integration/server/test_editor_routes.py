"""The rule editor's HTTP routes: credentials, limits, and the path from an edit to a table."""

from base64 import b64encode

import aiohttp
import pytest

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server.editor_routes import MAX_REQUEST_BYTES


@pytest.fixture
async def post(harness):
    """Yield a function that sends an action with a token, and returns the status and the reply."""
    async with aiohttp.ClientSession() as session:

        async def post(token, action, raw_body=None, **body):
            url, headers = (
                f"{harness.server.address}/api/rules/{action}",
                {"Authorization": f"Bearer {token}"},
            )
            payload = {"json": body} if raw_body is None else {"data": raw_body}
            async with session.post(url, headers=headers, **payload) as response:
                is_json = response.content_type == "application/json"
                return response.status, await (response.json() if is_json else response.text())

        yield post


async def test_only_the_host_writes_and_only_a_gm_reads(harness, gm, post):
    viewer_token = (await gm.send_command(c.GetViewerLink)).token
    assert (await post("unknown", "open", id="freeform"))[0] == 401
    assert (await post(viewer_token, "open", id="freeform"))[0] == 403
    draft = (await post(gm.token, "open", id="freeform"))[1]["draft"]
    content = b64encode(b'extends = "freeform"').decode()
    for action, body in (("save", {"draft": draft}), ("import", {"file_name": "a.toml", "content": content})):
        status, message = await post(gm.token, action, **body)
        assert (status, "host credential" in message) == (403, True)
    assert not list(harness.server.data_directory.rglob("*.toml"))

    assert (await post(gm.token, "check", b" " * MAX_REQUEST_BYTES))[0] == 400
    assert (await post(gm.token, "check", b" " * (MAX_REQUEST_BYTES + 1)))[0] == 413
    assert (await post(gm.token, "check", b'{"draft": {"data": {"a": ' + b"[" * 100_000))[0] == 400


async def test_edit_is_checked_compared_saved_and_not_saved_over_a_newer_file(harness, post):
    host = await harness.connect_host()
    draft = (await post(host.token, "open", id="hit-locations"))[1]["draft"]
    draft["data"]["name"] = "Gritty"
    draft["data"]["wounds"]["stunned"]["duration"] = "a while"
    assert (await post(host.token, "check", draft=draft))[1]["error"]["field"] == "wounds.stunned.duration"

    draft["data"]["wounds"]["stunned"]["duration"] = "1 round"
    draft["data"]["parts"]["head"]["ac"] = 4
    _, odds = await post(host.token, "odds", draft=draft, attack={"ac": 15, "bonus": 7})
    # With disadvantage, +7 needs two rolls of 10 or more against AC 17, and of 12 or more against AC 19.
    hit_chances = [odds[key]["parts"][0]["hit"] for key in ("original", "edited")]
    assert hit_chances == pytest.approx([0.55**2, 0.45**2])

    assert await post(host.token, "save", draft=draft) == (200, {"id": "gritty"})
    await host.send_command(c.Configure, rules="gritty")
    assert (await host.send_command(c.GetRulebooks)).files == {"gritty": "gritty.toml"}

    draft = (await post(host.token, "open", id="gritty"))[1]["draft"]
    path = harness.server.data_directory / "rules/gritty.toml"
    path.write_text(newer_text := path.read_text() + "# Edited by hand.\n")
    error = (await post(host.token, "save", draft=draft, language="de"))[1]["error"]
    assert (error["isConflict"], "nicht überschrieben" in error["message"]) == (True, True)
    assert path.read_text() == newer_text

"""Connections from an https page, and a long outage. Every host name maps to loopback."""

import asyncio
import ssl
from contextlib import asynccontextmanager, suppress

import pytest
import trustme
from playwright.async_api import async_playwright, expect

from tests.browser.foundry.session import FoundrySession, get_notification_text
from tests.fakes.foundry import ProfilePool, World
from tests.fakes.foundry.browser import find_chromium, run_chromium
from tests.fakes.foundry.versions import any_version
from tests.support.server_process import ServerProcess, find_free_port


@asynccontextmanager
async def run_https_proxy(port: int, foundry_port: int, server_port: int):
    """Run a reverse proxy on `port`, with Foundry at / and the server under /shots."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("foundry.test").configure_cert(context)

    async def copy_stream(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def handle_connection(reader, writer):
        line = await reader.readline()
        upstream = await asyncio.open_connection(
            "127.0.0.1", server_port if b" /shots/" in line else foundry_port
        )
        upstream[1].write(line.replace(b" /shots/", b" /"))
        await asyncio.gather(copy_stream(reader, upstream[1]), copy_stream(upstream[0], writer))

    proxy = await asyncio.start_server(handle_connection, "127.0.0.1", port, ssl=context)
    yield
    proxy.close()


@pytest.fixture
async def https_session(tmp_path):
    """A session whose Foundry has an https address that Chromium treats as public."""
    port = find_free_port()
    flags = ["--host-resolver-rules=MAP *.test 127.0.0.1", "--ignore-certificate-errors"]
    flags += [f"--ip-address-space-overrides=127.0.0.1:{port}=public"]
    url = f"https://foundry.test:{port}"
    with (
        ServerProcess(tmp_path / "data", "--public-url", f"{url}/shots", port=find_free_port()) as server,
        run_chromium(find_chromium(), *flags) as address,
    ):
        async with (
            async_playwright() as playwright,
            ProfilePool(await playwright.chromium.connect_over_cdp(address)) as pool,
            World(pool) as world,
            run_https_proxy(port, int(world.url.rpartition(":")[2]), server.port),
        ):
            world.url = url
            yield FoundrySession(world, server)
            assert not world.errors


async def test_https_page_connects_where_allowed_and_explains_blocked_addresses(https_session):
    session, server = https_session, https_session.server
    gm = session.gm = await session.world.open_tab("GM")
    socket_urls = []
    gm.page.on("websocket", lambda socket: socket_urls.append(socket.url))
    await gm.page.evaluate("""() => {
      globalThis.socketCount = 0;
      globalThis.WebSocket = class extends WebSocket { constructor(url) { socketCount++; super(url); } };
    }""")

    window = await session.submit_pairing_code(gm, "CODE", f"ws://attic.test:{server.port}/ws")
    alert = window.get_by_role("alert")
    await expect(alert).to_contain_text("use its wss:// address")
    assert await gm.page.evaluate("socketCount") == 0

    async def set_permissions(*permissions):
        await gm.page.context.clear_permissions()
        await gm.page.context.grant_permissions(permissions)

    await set_permissions()
    await session.submit_pairing_code(gm, "CODE")
    await expect(alert).to_contain_text("Apps on device")
    await set_permissions("local-network-access")
    await session.submit_pairing_code(gm, server.create_pairing_code())
    await session.wait_for_status(gm, "writer")
    assert set(socket_urls) == {server.url}

    # A denied permission and a stopped server look the same to a socket.
    await session.start_outage()
    await set_permissions()
    await session.wait_for_status(gm, "denied")
    server.start()

    proxy_url = f"{session.world.url.replace('https', 'wss')}/shots/ws"
    await session.submit_pairing_code(gm, server.create_pairing_code(), proxy_url)
    await session.wait_for_status(gm, "writer", "standby")
    # One socket pairs and one authenticates. The previous client may reconnect between them.
    assert (socket_urls.count(proxy_url), socket_urls[-1]) == (2, proxy_url)


@any_version
async def test_outage_with_two_tabs_and_manual_damage_applies_only_the_wound(session):
    """tests/unit/module/network-policy.test.mjs covers a 15-minute outage on a mock clock."""
    await session.start()
    first, second = session.gm, await session.world.open_tab("GM")
    connection = "game.modules.get('called-shots-bridge').bridge.client.session"
    await first.page.evaluate(f"void (globalThis.originalSession = {connection})")
    await second.reload()
    await session.wait_for_status(second, "standby")
    assert await first.page.evaluate(f"originalSession === {connection}")
    await session.wait_for_status(first, "writer")

    await session.start_outage()
    await session.play_called_shot("left-leg")
    await first.call_method(session.enemy.actor, "update", {"system.attributes.hp.value": 50})
    await session.world.wait_until(lambda: get_notification_text(first))
    session.server.start()
    for tab in (first, second):
        await tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        await session.wait_for_status(tab, "writer", "standby")
    await session.wait_until_idle()

    offers = [tab.page.get_by_role("button", name="Wound only") for tab in (first, second)]
    await expect(offers[0]).to_have_count(1)
    await offers[1].click()
    await expect(offers[0]).to_have_count(0)
    await session.wait_until_idle()
    assert (await session.get_hp(), session.get_wound_keys(), len(session.get_flagged_messages("card"))) == (
        50,
        ["leg-hurt"],
        1,
    )
    assert (await get_notification_text(first)).count("does not answer") == 1

"""ConsolePage sign-in, reconnection and resource loading."""

import json
import re

from playwright.async_api import expect

from called_shots_bridge.client import pair
from tests.support.clients import ScriptedClient, build_ogre_sheet
from tests.support.server_process import ServerProcess


async def test_index_shows_the_manifest_url_and_links_to_the_sign_in_form(harness, open_page):
    console = await open_page(harness.server.address)
    page = console.page
    await expect(page.get_by_label("Manifest URL")).to_have_value(
        f"{harness.server.address}/foundry/module.json"
    )
    await page.get_by_role("link", name="Open the GM console").click()
    await console.fill_fields({"Pairing code": "WRON-GONE"})
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("wrong, used or too old")
    await console.fill_fields({"Pairing code": harness.create_pairing_code().lower()})
    await page.keyboard.press("Enter")
    await expect(console.pending_panel).to_contain_text("Nothing waits")


async def test_code_is_removed_from_the_url_and_token_survives_a_reload(harness, open_page):
    link = f"{harness.server.address}/console#{harness.create_pairing_code()}"
    console = await open_page(link)
    await console.open_tab("Settings")
    assert "#" not in console.page.url
    await console.page.reload()
    await expect(console.page.get_by_text("This browser")).to_be_visible()
    await console.page.goto(link)
    await expect(console.pending_panel).to_be_visible()
    other_browser = await open_page(link)
    await expect(other_browser.page.get_by_role("alert")).to_contain_text("used")


async def test_browser_stores_one_token_per_table(harness, console):
    first_url = console.page.url
    other_table = harness.server.auth.add_table("Other")
    await console.page.goto(f"{first_url}#{harness.create_pairing_code(other_table.id)}")
    await expect(console.page).to_have_title("Other · Called Shots")
    await console.page.goto(first_url)
    await expect(console.page).to_have_title("Practice · Called Shots")


async def test_revoked_console_shows_the_sign_in_form(console):
    await console.open_tab("Settings")
    await console.get_button("Revoke", console.page.get_by_role("group", name="Test")).click()
    await console.submit_dialog("Revoke")
    await expect(console.get_button("Revoke")).to_have_count(1)
    await console.get_button("Revoke").click()
    await console.get_button("Revoke", console.dialog).click()
    await expect(console.page.get_by_text("no longer paired")).to_be_visible()


async def test_outage_shows_a_banner_and_queued_command_is_sent_on_reconnect(tmp_path, open_page):
    with ServerProcess(tmp_path / "data") as server:
        async with ScriptedClient(
            server.url, (await pair(server.url, server.create_pairing_code())).token
        ) as gm:
            await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(15, 15), damage=5)
        console = await open_page(f"{server.address}/console#{server.create_pairing_code()}")
        await expect(console.get_button("Half damage")).to_be_visible()
        server.kill()
        banner = console.page.get_by_text("The link to the server is down")
        await expect(banner).to_be_visible()
        await console.get_button("Half damage").click()
        server.start()
        await expect(console.get_card("Hero hits")).to_contain_text("4 damage")
        await expect(banner).to_be_hidden()
        await expect(console.page.get_by_role("article")).to_have_count(1)


async def test_console_works_under_a_path_prefix_and_loads_only_from_it(harness, open_page):
    console, address = await open_page("about:blank"), harness.server.address
    page, requested_urls = console.page, []

    async def strip_path_prefix(route):
        requested_urls.append(route.request.url)
        await route.fulfill(response=await route.fetch(url=route.request.url.replace("/under/", "/")))

    await page.route("**/*", strip_path_prefix)
    async with page.expect_websocket() as socket:
        await page.goto(f"{address}/under/console#{harness.create_pairing_code()}")
    assert (await socket.value).url == f"{address.replace('http', 'ws')}/under/ws"
    await expect(console.get_button("Open the console")).to_be_visible()
    assert [url for url in requested_urls if not url.startswith(f"{address}/under/")] == []


async def test_console_loads_the_log_tail_and_pages_back_on_request(gm, console):
    for number in range(1, 81):
        await gm.send_shot(build_ogre_sheet(label=f"Ogre {number}"), None, attack=1)
    page, received = console.page, []
    console.add_listener(
        "websocket", lambda socket: socket.on("framereceived", lambda data: received.append(json.loads(data)))
    )
    await page.reload()
    await expect(console.get_button("Undo")).to_have_count(20)
    assert sum(len(frame.get("lines", ())) + len(frame.get("incidents", ())) for frame in received) == 40
    for expected_count in (70, 80):
        await console.get_button("Show earlier").click()
        await expect(console.get_button("Undo")).to_have_count(expected_count)
    await expect(page.get_by_role("article").last).to_contain_text(re.compile(r"Ogre 1\."))
    await expect(console.get_button("Show earlier")).to_be_hidden()


async def test_names_are_escaped(gm, console):
    name = '<img src=x onerror="alert(1)"> Großer Ork d\'Été'
    await gm.send_shot(build_ogre_sheet(label=name), "left-leg", attack=(15, 15))
    await expect(console.page.get_by_role("article")).to_contain_text(name)
    await console.open_creature(name)
    await expect(console.page.locator("main img")).to_have_count(0)

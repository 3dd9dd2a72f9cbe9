"""The console's section that issues a control token."""

import shlex

import aiohttp
from playwright.async_api import expect

from called_shots_bridge.protocol import commands as c


async def test_copied_curl_command_runs_its_action_and_the_token_is_not_displayed(gm, console):
    page = console.page
    await console.open_tab("Stream")
    section = page.get_by_role("region", name="Buttons and hotkeys")
    await section.get_by_role("button", name="Make a button token").click()
    await section.get_by_label("Tool").select_option("curl")
    await section.get_by_label("Action").select_option("pause")
    await page.evaluate("void (navigator.clipboard.writeText = async (text) => { window.copied = text; })")
    await section.get_by_role("group", name="Command").get_by_role("button", name="Copy").click()
    _, _, method, _, header, url = shlex.split(await page.evaluate("copied"))
    assert header.split()[-1] not in await page.content()
    async with aiohttp.request(method, url, headers=[header.split(": ")]) as response:
        assert response.status == 200
    await gm.wait_until(lambda: gm.settings.paused)

    [device] = [d for d in (await gm.send_command(c.GetDevices)).devices if d.role == "control"]
    await gm.send_command(c.Revoke, device.id)
    await page.reload()
    await expect(section.get_by_role("button", name="Make a button token")).to_be_visible()

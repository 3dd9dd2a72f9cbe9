"""A world that the module and server of release 0.1 have played in carries on under the current ones."""

import pytest

from tests.browser.foundry.session import (
    BRIDGE_EXPRESSION,
    MODULE_DIRECTORY,
    FoundrySession,
    click_button,
    locate_first_card,
    locate_last_card,
)
from tests.fakes.foundry import ProfilePool
from tests.support import release_0_1
from tests.support.server_process import ServerProcess


@pytest.fixture
async def profile_pool(browser):
    """A separate pool, because the shared one caches the current module's files."""
    async with ProfilePool(browser, scale_factor=0.25) as pool:
        yield pool


async def test_world_survives_an_upgrade_of_the_server_and_then_of_the_module(world, tmp_path):
    release_0_1.export_release_or_skip(tmp_path)
    with ServerProcess(tmp_path / "data", env=release_0_1.build_environment(tmp_path)) as server:
        session = FoundrySession(world, server)
        world.install_module(tmp_path / "foundry-module")
        await session.start()
        # `wait_until_idle` reads the socket client by its current name.
        await session.gm.run_script(f"() => void ({BRIDGE_EXPRESSION}.client = {BRIDGE_EXPRESSION}.link)")
        await session.play_called_shot("left-leg")
        assert (await session.get_hp(), session.get_wound_keys()) == (50, ["leg-hurt"])

        await session.start_outage()
        server.popen_options = {}
        await session.end_outage()
        assert list(server.data_directory.glob("before-format-*.db"))
        await session.gm.queue_dice(1)
        await session.play_called_shot("left-arm")
        assert (await session.get_hp(), session.get_wound_keys()) == (41, ["arm-hurt", "leg-hurt"])

        world.install_module(MODULE_DIRECTORY)
        for tab in (session.gm, session.player):
            devtools = await tab.page.context.new_cdp_session(tab.page)
            await devtools.send("Network.clearBrowserCache")
            await tab.reload()
        await session.wait_for_status(session.gm, "writer")
        await session.wait_until_idle()
        await click_button(session, locate_first_card(session.gm), "Undo")
        assert (await session.get_hp(), session.get_wound_keys()) == (50, ["arm-hurt"])
        await click_button(session, locate_last_card(session.gm), "Undo")
        await session.play_called_shot("right-leg")
        assert (await session.get_hp(), session.get_wound_keys()) == (50, ["leg-hurt"])

"""Names that the fakes of Anonymous and Hide NPC Names conceal."""

import pytest
from playwright.async_api import expect

from tests.browser.foundry.session import locate_last_card
from tests.browser.foundry.test_integrations import FAKE_MODULES_DIRECTORY


@pytest.mark.parametrize(
    ("module", "public_name", "reveal_flags"),
    [
        ("anonymous", "Unknown Npc", {"showName": True}),
        ("hide-npc-names", "Unknown Creature (2)", {"nameHiddenOverride": False}),
    ],
)
async def test_concealed_name_is_not_published_until_it_is_revealed(
    session, module, public_name, reveal_flags
):
    session.world.install_module(FAKE_MODULES_DIRECTORY / module)
    await session.start(name="Ogre (2)")
    await session.play_called_shot("right-hand")
    await expect(locate_last_card(session.player)).to_contain_text(
        f"Hero hits {public_name} in the right hand"
    )
    assert session.get_flagged_messages("answer")
    assert "Ogre" not in session.get_module_data()

    await session.gm.call_method(session.enemy.base_actor, "update", {"flags": {module: reveal_flags}})
    await session.play_called_shot("left-leg")
    await expect(locate_last_card(session.player)).to_contain_text("Hero hits Ogre (2) in the left leg")

"""What a player's prompt and a token's effects disclose of private rolls and of defences."""

import msgspec
import pytest

from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_ogre_sheet


@pytest.mark.parametrize(("private", "expected_dc"), [(False, 17), (True, 0)])
async def test_save_dc_is_withheld_for_a_private_roll(foundry, private, expected_dc):
    prompt = (
        await foundry.report_hit(HERO, "chest", 17, attacker=build_ogre_sheet(), private=private)
    ).prompt
    assert (prompt.to, prompt.question.dc, prompt.public_question.dc) == ("owner", 17, expected_dc)
    assert ("17" in prompt.text) != private


@pytest.mark.parametrize(
    ("private", "dealt", "recipient"), [(False, 8, "owner"), (True, 8, "gm"), (False, 4, "gm")]
)
async def test_gm_picks_the_row_if_the_rows_would_disclose_the_damage(foundry, private, dealt, recipient):
    await foundry.send_command(c.Configure, "wound-tables")
    await foundry.report_attack(build_ogre_sheet(), None)
    prompt = (await foundry.report_damage(build_ogre_sheet(), 8, dealt=dealt, private=private)).prompt
    assert (prompt.question.name, prompt.to, bool(prompt.public_question)) == (
        "row",
        recipient,
        recipient == "owner",
    )


async def test_effect_of_a_private_shot_works_and_is_unnamed_until_revealed(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "eye", 9, private=True)
    [effect] = foundry.creatures["ogre"].effects
    assert (effect.name, effect.modifiers[0].rule.rolls) == ("Injury", ("attack",))
    assert not {"blurred", "eye-hurt", "eye"} & set(
        msgspec.json.encode(effect).decode().lower().replace('"', " ").split()
    )
    await foundry.send_override(c.Reveal, shot)
    assert foundry.creatures["ogre"].effects[0].name.startswith("Blurred sight")

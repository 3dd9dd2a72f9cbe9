"""The critical share of a damage roll, which dnd5e 5.3 marks and dnd5e 6 does not."""

from tests.fakes.foundry.versions import all_versions

READ_DAMAGE_SCRIPT = """async ([formula, critical]) => {
  const { readBaseDice, readDamageRoll } =
    await import("/modules/called-shots-bridge/src/systems/dnd5e/messages.mjs");
  const options = { type: "slashing", isCritical: true, critical };
  const roll = await new CONFIG.Dice.DamageRoll(formula, {}, options).evaluate();
  const message = await ChatMessage.create({ rolls: [roll] });
  const [part] = readDamageRoll(message).parts;
  return [part.amount, part.critical, part.dice, readBaseDice(message)];
}"""


@all_versions
async def test_critical_share_and_base_dice_are_parsed(session):
    await session.start()
    cases = [
        ("1d8 + 4", {}, [5, 7], [16, 7, "1d8", "1d8"]),
        ("1d8 + 2d6", {"bonusDice": 1}, [5, 7, 1, 1, 2, 3, 4], [23, 15, "1d8 + 2d6", "1d8"]),
        ("1d8 + 4", {"bonusDamage": "1d6 + 2"}, [5, 7, 3], [21, 12, "1d8", "1d8"]),
        ("2d6min3 + 2d6min3", {}, [3, 3, 4, 4, 5, 5, 6, 6], [36, 20, "2d6min3 + 2d6min3", "2d6"]),
    ]
    if await session.gm.run_script(
        "game.system.version.startsWith('6')"
    ):  # The contract tests have these for 5.3.
        cases += [
            ("1d8 + 4", {"multiplyNumeric": True}, [5, 7], [20, 11, "1d8", "1d8"]),
            ("1d8 + 4", {"powerfulCritical": True}, [5], [17, 8, "1d8", "1d8"]),
        ]
    for formula, critical, faces, expected in cases:
        await session.gm.queue_dice(*faces)
        assert await session.gm.page.evaluate(READ_DAMAGE_SCRIPT, [formula, critical]) == expected, (
            formula,
            critical,
        )

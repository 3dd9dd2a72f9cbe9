"""The causes that the module reports for dnd5e's own HP changes."""

from tests.browser.contract import actors
from tests.browser.foundry.hp_reports import get_cause, record_requests, take_requests


async def test_apply_damage_is_reported_in_full_even_if_no_value_changes(session):
    enemy = actors.build_ogre(traits={"dr": {"value": ["fire"]}}, attributes={"hp": {"temp": 5}})
    await session.start(actors.build_hero(), enemy)
    await record_requests(session.gm)
    for value, damage_type in [(8, "healing"), (3, "temphp"), (200, "fire"), (28, "fire")]:
        await session.gm.call_method(
            session.enemy.actor, "applyDamage", [{"value": value, "type": damage_type}]
        )
    await session.gm.call_method(session.enemy.actor, "modifyTokenAttribute", "attributes.hp", 4, True)
    await session.gm.call_method(session.enemy.actor, "modifyTokenAttribute", "attributes.hp", 20, False)
    reports = await take_requests(session, "hp-changed")
    assert [(report["change"], get_cause(report)) for report in reports] == [
        (0, {"healing": 8}),
        (0, {"temp": 3}),
        (-64, {"damage": 100}),
        (0, {"damage": 14}),
        (4, {"healing": 4}),
        (16, {"manual": True}),
    ]


async def test_hit_die_is_one_healing_and_a_long_rest_restores_by_rule(session):
    await session.start(actors.build_hero(), actors.build_ogre(attributes={"hp": {"formula": "7d10"}}))
    await session.gm.queue_dice(1)
    await session.play_called_shot("left-leg")
    await record_requests(session.gm)
    await session.gm.queue_dice(3)
    rest = {"dialog": False, "chat": False}
    await session.gm.run_script(
        """async ([uuid, config]) => {
          const actor = fromUuidSync(uuid);
          actor.autoSpendHitDice = () => actor.rollHitDie();
          await actor.shortRest({ ...config, autoHD: true });
        }""",
        [session.enemy.actor, rest],
    )
    report, *cures = await take_requests(session, "hp-changed", "care")
    healing = await session.get_hp() - 50
    assert healing >= 3
    assert get_cause(report) == {"healing": healing}
    assert [(cure["remedy"]["source"], cure["remedy"]["amount"], cure["reported"]) for cure in cures] == [
        ("other", healing, True),
        ("short-rest", 0, True),
    ]

    for _ in range(2):
        await session.gm.call_method(session.enemy.actor, "longRest", rest)
        (report,) = await take_requests(session, "hp-changed")
        assert get_cause(report) == {"restores_hp": True, "clears_temp": True, "recovers_exhaustion": 1}

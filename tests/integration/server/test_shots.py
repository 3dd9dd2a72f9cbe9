"""Shot resolution through the server, driven by Foundry and by a bot."""

import json
from pathlib import Path

import pytest

from called_shots import Remedy, Stats, Weapon
from called_shots.dice import Rolled
from called_shots.resolution.questions import Blow, DamageDice, Figure, Harm, Picked
from called_shots_bridge.client import ProtocolError
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, build_damage_roll, build_ogre_sheet, build_sheet

MONSTERS_PATH = Path(__file__).parents[4] / "shared/srd/monsters.json"


async def test_bot_shot_is_rolled_and_applied_by_the_server(gm):
    shot = await gm.send_shot(build_ogre_sheet(), "leg", attack=(12, 17), damage=5, duration=3)
    assert shot.text == "Hero hits Ogre in the left leg for 9: hurt leg (3 rounds)."
    assert shot.working == (
        "Aimed: at disadvantage, against AC 11 + 2 = 13",
        "Attack 2d20kl+7 [12, 17] = 19 against AC 13: hit",
        "Damage 1d8+4 [5] = 9 slashing",
        "Hurt leg lasts 1d4 [3] = 3 rounds",
    )
    assert (gm.creatures["ogre"].hp, gm.creatures["ogre"].speed) == (50, 20)
    await gm.send_shot("ogre", None, attack=10, damage=1)
    assert gm.creatures["ogre"].hp == 45


async def test_foundry_receives_an_operation_and_effects(foundry):
    shot = await foundry.report_attack(build_ogre_sheet(), "left-leg")
    assert (shot.prompt.to, shot.prompt.due) == ("damage", None)
    await foundry.report_damage(build_ogre_sheet(), 9, message="roll")
    view = foundry.creatures["ogre"]
    assert (view.operation.damage, view.operation.message, view.hp) == (9, "roll", 50)
    wound, summary = view.effects
    assert (wound.name, summary.speed) == ("Hurt leg (left leg)", {"walk": -20})
    await foundry.confirm_operation("ogre")
    assert (foundry.creatures["ogre"].operation, foundry.creatures["ogre"].hp) == (None, 50)


async def test_one_operation_is_in_flight_and_hp_includes_the_queued_ones(foundry):
    await foundry.report_hit(build_ogre_sheet(hp=30), "heart", 7)
    await foundry.report_hit(build_ogre_sheet(hp=30), "heart", 5)
    assert foundry.creatures["ogre"].hp == 18
    first = foundry.creatures["ogre"].operation
    await foundry.send_command(c.Seen, (build_ogre_sheet(hp=23, last_operation=first.id),))
    assert foundry.creatures["ogre"].hp == 18
    assert [(await foundry.confirm_operation("ogre")).damage for _ in range(2)] == [7, 5]
    assert foundry.creatures["ogre"].hp == 18


async def test_sheet_read_between_two_writes_of_an_operation_keeps_the_item_dropped(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "right-hand", 9, natural=20)
    await foundry.confirm_operation("ogre")
    while shot.prompt:
        shot = await foundry.answer_prompt(
            shot, Rolled(1, 1, (1,)) if shot.prompt.question.name == "save" else None
        )
    while not (drop_operation := foundry.creatures["ogre"].operation).drop:
        await foundry.confirm_operation("ogre")

    async def get_held_items():
        [detail] = (await foundry.send_command(c.GetCreatures, ("ogre",))).creatures
        return [item.name for item in detail.sheet.stats.holding]

    await foundry.send_command(c.Seen, (build_ogre_sheet(hp=50, last_operation=drop_operation.id),))
    assert await get_held_items() == []
    await foundry.confirm_operation("ogre", dropped=drop_operation.drop)
    assert await get_held_items() == []


async def test_hp_is_applied_before_the_save_and_dc_is_the_damage_dealt(foundry):
    await foundry.report_attack(build_ogre_sheet(), "chest")
    shot = await foundry.report_damage(build_ogre_sheet(), 11, dealt=5)
    assert (shot.prompt.to, shot.prompt.question.dc) == ("host", 5)
    assert (await foundry.confirm_operation("ogre")).damage == 5
    await foundry.answer_prompt(shot, Rolled(4))
    assert foundry.creatures["ogre"].operation.exhaustion == 1


async def test_host_is_prompted_for_multiplied_damage(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "heart", 11, natural=20)
    assert (shot.prompt.question.multiplier, foundry.creatures["ogre"].operation) == (2, None)
    shot = await foundry.answer_prompt(shot, Figure(11))
    await foundry.answer_prompt(shot, Rolled(3))
    assert (await foundry.confirm_operation("ogre")).damage == 11
    next_operation = foundry.creatures["ogre"].operation
    assert (next_operation.damage, next_operation.loss, next_operation.exhaustion) == (0, 29, 1)


async def test_host_is_prompted_for_unrolled_critical_dice(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "neck", 9)
    assert (shot.prompt.to, shot.prompt.question.parts[0].formula) == ("host", "1d8")
    shot = await foundry.answer_prompt(shot, Blow((Harm(6, "slashing"),)))
    shot = await foundry.answer_prompt(shot, Figure(15))
    assert (shot.outcome.critical, foundry.creatures["ogre"].operation.damage) == (False, 15)


async def test_critical_damage_implies_a_critical_hit_unless_the_part_adds_the_dice(foundry):
    await foundry.report_attack(build_ogre_sheet(), "head")
    assert (await foundry.report_damage(build_ogre_sheet(), 12, critical=3)).outcome.critical
    await foundry.report_attack(build_ogre_sheet(), "neck")
    assert not (await foundry.report_damage(build_ogre_sheet(), 12, critical=3)).outcome.critical


async def test_damage_binds_to_the_oldest_unbound_attack_preferring_hits(foundry):
    miss = await foundry.report_attack(build_ogre_sheet(), "head", natural=2)
    ordinary = await foundry.report_attack(build_ogre_sheet(), None)
    called = await foundry.report_attack(build_ogre_sheet(), "heart")
    await foundry.report_damage(build_ogre_sheet(), 4)
    assert (foundry.incidents[ordinary.id].status, foundry.creatures["ogre"].operation) == ("done", None)
    assert (await foundry.report_damage(build_ogre_sheet(), 5)).id == called.id
    bound = await foundry.send_command(c.RollDamage, "card", build_damage_roll(6))
    unbound = await foundry.send_command(c.RollDamage, "card", build_damage_roll(7))
    assert (bound.incident, unbound.incident, foundry.creatures["ogre"].hp) == (miss.id, None, 54)


async def test_ac_change_does_not_reopen_a_hit(foundry):
    await foundry.report_attack(build_ogre_sheet(), "heart")
    assert (await foundry.report_damage(build_ogre_sheet(ac=30), 5)).outcome.hit


async def test_unknown_part_is_rejected_for_a_bot_and_prompted_for_foundry(gm, harness):
    with pytest.raises(ProtocolError, match="no wing") as error_info:
        await gm.send_shot(build_ogre_sheet(), "wing")
    assert (error_info.value.code, error_info.value.field, gm.creatures) == ("refused", "part", {})
    foundry = await harness.connect_foundry()
    shot = await foundry.report_hit(build_ogre_sheet(), "wing", 9)
    assert (shot.prompt.to, shot.prompt.question.default) == ("gm", "plain")
    await foundry.answer_prompt(shot, Picked("right-leg"))
    assert (foundry.get_wound_names(), foundry.creatures["ogre"].hp) == (["Hurt leg"], 50)


async def test_player_save_passes_to_the_host_on_timeout(foundry):
    await foundry.send_command(c.Configure, prompt_seconds=0.05)
    await foundry.report_attack(HERO, "chest", attacker=build_ogre_sheet())
    reply = await foundry.send_command(c.RollDamage, "card", build_damage_roll(9), (c.Reading(HERO, 9),))
    [shot] = reply.update.incidents  # `foundry.incidents` may already reflect the timeout
    assert (shot.prompt.to, shot.prompt.text) == ("owner", "Hero: DC 9 Constitution save against the wound")
    await foundry.wait_until(lambda: foundry.incidents[shot.id].prompt.to == "host")


async def test_server_rolls_an_overdue_save_without_foundry(gm):
    await gm.send_command(c.Configure, prompt_seconds=0.05)
    shot = await gm.send_shot(HERO, "chest", build_ogre_sheet(), attack=(15, 15), damage=5)
    await gm.wait_until(lambda: gm.incidents[shot.id].status == "done")
    assert gm.incidents[shot.id].outcome.saves[0].dc == 9


async def test_only_the_first_valid_answer_is_accepted(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "chest", 9)
    with pytest.raises(ProtocolError, match="answer of type 'rolled'"):
        await foundry.answer_prompt(shot, Figure(3))
    await foundry.answer_prompt(shot, Rolled(20))
    with pytest.raises(ProtocolError) as error_info:
        await foundry.send_command(c.AnswerPrompt, shot.id, shot.prompt.key, Rolled(1))
    assert error_info.value.code == "stale"


@pytest.mark.parametrize(
    ("pick", "hp", "wounds"),
    [("apply", 50, ["Hurt leg"]), ("wound-only", 59, ["Hurt leg"]), ("drop", 59, [])],
)
async def test_late_damage_prompts_for_what_to_apply(foundry, pick, hp, wounds):
    await foundry.report_attack(build_ogre_sheet(), "leg")
    shot = await foundry.report_damage(build_ogre_sheet(), 9, late=True)
    assert (shot.prompt.question.default, foundry.creatures["ogre"].hp) == ("wound-only", 59)
    shot = await foundry.answer_prompt(shot, Picked(pick))
    assert (foundry.creatures["ogre"].hp, foundry.get_wound_names(), shot.applies_hp) == (
        hp,
        wounds,
        pick == "apply",
    )


async def test_missing_target_closes_its_shot(foundry):
    shot = await foundry.report_hit(build_ogre_sheet(), "chest", 9)
    await foundry.confirm_operation("ogre", missing=True)
    assert (foundry.incidents[shot.id].status, foundry.creatures["ogre"].operation) == ("missing", None)


async def test_healing_in_foundry_cures_wounds_and_queues_no_operation(foundry):
    await foundry.answer_prompt(await foundry.report_hit(build_ogre_sheet(), "arm", 9), Rolled(1))
    await foundry.confirm_operation("ogre")
    await foundry.send_command(c.GiveCare, build_ogre_sheet(hp=50), Remedy(3))
    assert (foundry.get_wound_names(), foundry.creatures["ogre"].operation, foundry.creatures["ogre"].hp) == (
        [],
        None,
        53,
    )


async def test_treatment_requires_its_actions_and_then_a_check(gm):
    await gm.send_shot(build_ogre_sheet(), "heart", attack=(20, 20), damage=(1, 1), save=20)
    wound = gm.creatures["ogre"].wounds[0]
    assert wound.treatable
    await gm.send_command(c.Treat, "ogre", wound.id, build_sheet("medic"), 3, {"actions": (2,)})
    assert gm.get_wound_names() == ["Pierced heart"]
    await gm.send_command(c.Treat, "ogre", wound.id, "medic", 3, {"check": (17,)})
    assert gm.get_wound_names() == []


async def test_synced_effect_marks_its_wound_as_shown(foundry):
    await foundry.report_hit(build_ogre_sheet(), "head", 9)
    [effect] = foundry.creatures["ogre"].effects
    assert (effect.statuses, effect.fails_saves) == (("stunned",), ("str", "dex"))
    assert not foundry.creatures["ogre"].wounds[0].shown
    await foundry.send_command(c.Synced, {"ogre": (effect.id,)})
    [wound] = foundry.creatures["ogre"].wounds
    assert wound.shown
    await foundry.send_command(c.RemoveWound, "ogre", wound.id)
    assert foundry.creatures["ogre"].effects == ()


async def test_options_apply_to_later_shots(gm):
    with pytest.raises(ProtocolError, match="Did you mean 'save_negates'"):
        await gm.send_command(c.Configure, options={"save_negate": True})
    await gm.send_command(c.Configure, options={"save_negates": "true", "fallback": False})
    assert gm.settings.options == {"save_negates": True}
    await gm.send_shot(build_ogre_sheet(), "head", attack=(15, 15), damage=1, save=20)
    assert gm.get_wound_names() == []


async def test_result_too_large_to_store_is_rejected(gm):
    weapon = Weapon((DamageDice("100000"),) * 20)
    with pytest.raises(ProtocolError, match="out of bounds"):
        await gm.send_command(c.Shoot, HERO, build_ogre_sheet(), weapon, faces={"attack": (15,)})
    assert gm.creatures == {}


def build_stats(monster):
    system = monster["system"]
    attributes, traits, kind = system["attributes"], system["traits"], system["details"]["type"]
    movement = {
        name: attributes["movement"][name] or 0 for name in ("walk", "fly", "swim", "climb", "burrow")
    }
    return Stats(
        attributes["hp"]["value"],
        monster["name"],
        "swarm" if kind.get("swarm") else kind.get("value", ""),
        traits["size"],
        ac=attributes["ac"]["value"],
        speed=movement.pop("walk"),
        saves={ability: values["save"]["value"] for ability, values in system["abilities"].items()},
        condition_immunities=tuple(traits["ci"]["value"]),
        resistances=tuple(traits["dr"]["value"]),
        immunities=tuple(traits["di"]["value"]),
        vulnerabilities=tuple(traits["dv"]["value"]),
        **movement,
    )


@pytest.mark.skipif(not MONSTERS_PATH.exists(), reason="the SRD monsters are not beside this checkout")
async def test_every_srd_monster_can_be_shot_at_every_menu_part(gm):
    monsters = json.loads(MONSTERS_PATH.read_bytes())
    shot_count = 0
    for monster in monsters:
        target = c.Sheet(monster["_id"], build_stats(monster), monster["prototypeToken"]["name"])
        menu = (await gm.send_command(c.GetMenu, (target,))).menu
        for aim in menu.aims[menu.creatures[target.id]]:
            shot_count += 1
            fresh = c.Sheet(f"{target.id}-{aim.part}", target.stats)
            shot = await gm.send_shot(fresh, aim.part, attack=(20, 20), save=(1, 1))
            assert (shot.status, shot.outcome.part.id) == ("done", aim.part), monster["name"]
            assert gm.creatures[fresh.id].hp <= target.stats.hp
    assert len(monsters) == 331
    assert shot_count > 10 * len(monsters)


async def test_ordinary_critical_hit_requests_no_critical_dice(foundry):
    await foundry.report_attack(build_ogre_sheet(), None, natural=20)
    shot = await foundry.report_damage(build_ogre_sheet(), 9)
    assert (shot.status, shot.prompt, shot.public.damage) == ("done", None, 9)

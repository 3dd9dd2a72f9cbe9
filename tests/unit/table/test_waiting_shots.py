"""Waiting shots and prompts whose result depends on the server's clock."""

from msgspec.structs import replace

from called_shots import Ruling
from called_shots.dice import Rolled
from called_shots_bridge.protocol import commands as c
from tests.support.clients import HERO, TURN_ORDER, build_damage_roll, build_ogre_sheet
from tests.support.in_memory_table import InMemoryTable

ATTACK = {"attack": Rolled(25, 18), "card": "card"}


def test_damage_long_after_a_hit_lapsed_asks_the_gm():
    table = InMemoryTable()
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 0)
    table.send_command(c.Shoot, HERO, build_ogre_sheet(), part="leg", **ATTACK)
    table.send_command(c.EndCombat, "fight")
    table.command_count += 601  # the table's timestamp, in seconds
    table.send_command(c.RollDamage, "card", build_damage_roll(9))
    [shot] = table.state.incidents.list_active()
    assert (shot.pending_prompt.question.name, table.get_creature("ogre").stats.hp) == ("late", 59)


def test_wound_until_the_end_of_combat_is_over_if_it_lands_afterwards():
    table = InMemoryTable()
    preset = Ruling(text="Winded", duration="combat")
    table.send_command(c.Configure, "freeform", presets={"wind": preset})
    table.send_command(c.Turn, "fight", 1, TURN_ORDER, 0)
    fields = {"request": c.Request("wind"), "faces": {"save": (1,)}, **ATTACK}
    shot_id = table.send_command(c.Shoot, HERO, build_ogre_sheet(), **fields).commit.entry.incident
    table.send_command(c.EndCombat, "fight")
    table.send_command(c.RollDamage, "card", build_damage_roll(9))
    assert table.state.incidents[shot_id].outcome.impact.inflicted
    assert table.get_creature("ogre").wounds == ()


def test_ruling_with_a_deadline_from_an_earlier_release_stays_open():
    table = InMemoryTable()
    table.send_command(c.Configure, "freeform")
    table.send_command(c.Shoot, HERO, build_ogre_sheet(), request=c.Request(words="Pin it"), **ATTACK)
    [shot] = table.state.incidents.list_active()
    table.state.incidents.update_fields(shot.id, pending_prompt=replace(shot.pending_prompt, due=60))
    table.processor.handle_timeout(shot.id, 60)
    assert table.state.incidents[shot.id].pending_prompt == shot.pending_prompt


def test_extra_roll_that_another_program_applies_is_never_dealt_or_returned():
    table = InMemoryTable()
    fields = {"part": "leg", "message": "attack", **ATTACK}
    shot_id = table.send_command(c.Shoot, HERO, build_ogre_sheet(), **fields).commit.entry.incident
    extra = {"attack": "attack", "extra": True, "message": "smite", "dealt_elsewhere": 14}
    table.send_command(c.RollDamage, "card", build_damage_roll(14), **extra)
    table.send_command(c.RollDamage, "card", build_damage_roll(9))
    assert table.get_creature("ogre").stats.hp == 50
    table.send_command(c.Amend, shot_id, table.state.incidents[shot_id].revision, detach="smite")
    assert table.state.incidents[shot_id].outcome.impact.damage == 9
    assert table.get_creature("ogre").stats.hp == 50

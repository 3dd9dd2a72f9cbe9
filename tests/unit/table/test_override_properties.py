"""Properties of amend, undo and redo that must hold in every rulebook."""

from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace

from called_shots import Held, Remedy, Slot, Weapon
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.application import command_processor
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from tests.support.clients import build_sheet
from tests.support.in_memory_table import InMemoryTable

HELD_ITEMS = (Held("axe"), Held("knife", "left"))
SHEETS = (
    build_sheet("knight", hp=70, max_hp=70, temp_hp=6, ac=12, holding=HELD_ITEMS, player=True),
    build_sheet("wolf", type="beast", hp=45, max_hp=60, ac=10, resistances=("slashing",)),
    build_sheet("dragon", type="dragon", hp=90, max_hp=90, ac=11, fly=60),
)
CREATURE_IDS = [creature_sheet.id for creature_sheet in SHEETS]
ORDER = tuple(Slot(creature_id, creature_id) for creature_id in CREATURE_IDS)
SEEDS = range(25)


def create_table(rules, seed):
    table = InMemoryTable(seed)
    table.send_command(c.Configure, rules, review="none")
    table.send_command(c.Seen, SHEETS)
    table.send_command(c.Turn, "fight", 1, ORDER, 0)
    return table


def send_random_shot(table, random):
    attacker, target, bystander = random.sample(CREATURE_IDS, 3)
    rules = table.processor.rulebooks.get_rulebook(table.state.table_record.settings)
    parts = [aim.part.id for aim in rules.aims(table.get_creature(target))]
    faces = {"attack": (20, 20)} if random.random() < 0.3 and not rules.uses_opposed_rolls else {}
    weapon = Weapon.of("2d8+2", "slashing", 9)
    part = random.choice([*parts, None])
    result = table.send_command(c.Shoot, attacker, target, weapon, part, bystanders=(bystander,), faces=faces)
    table.answer_all_prompts()
    return result.commit.entry.incident


def run_fight(table, random, turn_count, healing=False):
    for turn in range(1, turn_count):
        with suppress(ProtocolError):  # such as an aim that a wound forbids
            send_random_shot(table, random)
        if healing and random.random() < 0.3:
            table.send_command(c.GiveCare, random.choice(SHEETS).id, Remedy(random.randint(1, 9), "magic"))
        table.send_command(c.Turn, "fight", 1 + turn // 3, ORDER, turn % 3)
        table.answer_all_prompts()


def snapshot_creatures(table):
    creatures = [table.get_creature(creature_id) for creature_id in CREATURE_IDS]
    return [
        (
            replace(creature.stats, holding=tuple(sorted(creature.stats.holding, key=repr))),
            sorted(map(repr, creature.wounds)),
        )
        for creature in creatures
    ]


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
def test_undoing_all_incidents_in_any_order_restores_initial_state(rules, monkeypatch):
    monkeypatch.setattr(command_processor, "SNAPSHOT_INTERVAL", 7)
    changed_count = 0
    for seed in SEEDS:
        table, random = create_table(rules, seed), Random(seed)
        before = snapshot_creatures(table)
        run_fight(table, random, turn_count=12)
        changed_count += snapshot_creatures(table) != before
        table.reload()
        incident_ids = {entry.incident for entry in table.processor.journal.iter_entries()} - {None}
        incident_ids |= {
            bleed_id
            for incident_id in incident_ids
            for bleed_id in table.state.incidents[incident_id].bleed_incident_ids
        }
        undoable = [table.state.incidents[incident_id] for incident_id in incident_ids]
        undoable = sorted(
            (i for i in undoable if i.action.__struct_config__.tag != "time"), key=lambda i: i.at
        )
        for incident in random.sample(undoable, len(undoable)):
            table.send_override(c.Undo, incident.id)
        assert snapshot_creatures(table) == before, seed
    assert changed_count == len(SEEDS)


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
def test_undo_then_redo_of_latest_shot_leaves_state_unchanged(rules):
    for seed in SEEDS:
        table, random = create_table(rules, seed), Random(seed)
        run_fight(table, random, turn_count=5, healing=True)
        with suppress(ProtocolError):
            shot, after = send_random_shot(table, random), snapshot_creatures(table)
            table.send_override(c.Undo, shot)
            table.send_override(c.Redo, shot)
            assert snapshot_creatures(table) == after, seed


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
def test_amending_latest_shot_equals_applying_final_outcome_once(rules):
    amends = [{"hit": False}, {"hit": True}, {"critical": True}, {"critical": False}, {"ac_bonus": 5}]
    amends += [{"multiplier": 0.5}, {"multiplier": 2}, {"damage": 25}, {"part": "plain"}]
    changed_count = 0
    for seed in range(60):
        table, random = create_table(rules, seed), Random(seed)
        run_fight(table, random, turn_count=4, healing=True)
        before = {creature_id: table.get_creature(creature_id) for creature_id in CREATURE_IDS}
        try:
            shot, before_amend = send_random_shot(table, random), snapshot_creatures(table)
        except ProtocolError:
            continue
        for change in random.sample(amends, 2):
            table.send_override(c.Amend, shot, **change)
        # Expected state: the rules core applies the final outcome once to the original creatures.
        for impact in table.state.incidents[shot].outcome.impacts:
            before[impact.creature] = before[impact.creature].after(impact)
        for expected in before.values():
            actual = table.get_creature(expected.id)
            assert replace(actual.stats, holding=()) == replace(expected.stats, holding=()), seed
            assert set(actual.stats.holding) == set(expected.stats.holding), seed
            assert sorted(map(repr, actual.wounds)) == sorted(map(repr, expected.wounds)), seed
        changed_count += snapshot_creatures(table) != before_amend
    assert changed_count > 20

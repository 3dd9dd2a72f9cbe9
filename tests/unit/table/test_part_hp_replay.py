"""Part HP after overrides, against a model that replays each part's damage and healing from the start."""

from random import Random

import pytest
from msgspec.structs import replace

from called_shots import Remedy, pools
from called_shots_bridge.protocol import commands as c
from tests.support.foundry_table import FoundryTable
from tests.support.in_memory_table import GM_DEVICE

PARTS = ("left-leg", "right-leg")
PART_MAX_HP = 20


class HealingTable(FoundryTable):
    def __init__(self, rules="limb-hp"):
        super().__init__(900, rules)
        self.edit_sheet(hp=600)

    def report_healing(self, amount, source="magic", part=None):
        """Report healing as the module does: the change of HP, and then the remedy."""
        before, hp = self.build_hero_sheet(), self.hp
        cause = c.HpCause(healing=amount)
        self.run_command(c.HpChanged, self.build_hero_sheet(hp=hp + amount), amount, hp, cause=cause)
        return self.run_command(c.GiveCare, before, Remedy(amount, source, part=part), reported=True)

    def heal_from_console(self, amount, part=None):
        incident_id = self.send_command(c.GiveCare, "hero", Remedy(amount, part=part), device=GM_DEVICE)
        self.run_command(c.Seen)  # applies the operation
        return incident_id.commit.entry.incident

    def get_part_hp(self):
        damaged = {pool.part.id: pool.hp for pool in pools(self.get_creature("hero"))}
        return [damaged.get(part, PART_MAX_HP) for part in PARTS]


def test_healing_that_had_cured_a_part_covers_only_some_of_a_doubled_hit():
    table = HealingTable()
    shot_id = table.report_hit(8, "left-leg")
    table.report_healing(10)
    table.report_healing(5)  # nothing is left to restore, so it has no incident
    table.override_shot(shot_id, c.Amend, {"multiplier": 2})
    assert table.get_part_hp() == [19, 20]


def test_healing_that_an_undone_hit_had_used_goes_to_the_next_hit():
    table = HealingTable()
    shot_id = table.report_hit(8, "left-leg")
    table.report_hit(4, "left-leg")
    table.report_healing(10)
    table.override_shot(shot_id, c.Undo)
    assert table.get_part_hp() == [20, 20]
    table.override_shot(shot_id, c.Redo)
    assert table.get_part_hp() == [18, 20]


def test_hit_that_is_amended_to_cripple_is_cured_by_later_healing():
    table = HealingTable()
    table.report_hit(12, "left-leg")
    shot_id = table.report_hit(5, "left-leg")
    table.report_healing(3)
    table.override_shot(shot_id, c.Amend, {"multiplier": 2})
    assert table.get_leg_state() == (3, False)


def test_part_hp_that_the_gm_has_set_is_not_replayed():
    table = HealingTable()
    table.report_hit(8, "left-leg")
    shot_id = table.report_hit(8, "right-leg")
    table.run_command(c.SetPartHp, "hero", "left-leg", 5)
    table.report_healing(3)
    table.override_shot(shot_id, c.Amend, {"multiplier": 2})
    assert table.get_part_hp() == [8, 7]


@pytest.mark.parametrize("heal", [HealingTable.report_healing, HealingTable.heal_from_console])
def test_healing_that_was_aimed_at_an_undamaged_part_keeps_its_aim_in_a_replay(heal):
    table = HealingTable("limb-percent")
    shot_id = table.report_hit(20, "left-leg")
    expected = table.get_part_hp()
    heal(table, 50, part="right-leg")
    table.override_shot(shot_id, c.Undo)
    table.override_shot(shot_id, c.Redo)
    assert table.get_part_hp() == expected
    table.override_shot(shot_id, c.Amend, {"part": "right-leg"})
    assert not pools(table.get_creature("hero"))


@pytest.mark.parametrize("rules", ["limb-hp", "limb-percent"])
def test_override_replays_healing_of_a_part_that_the_current_form_lacks(rules):
    table = HealingTable(rules)
    shot_id = table.report_hit(8, "left-leg")
    table.report_healing(2, part="left-leg")
    table.run_command(c.Seen, (table.build_hero_sheet(name="Gray Ooze", type="ooze"),))
    table.override_shot(shot_id, c.Undo)
    assert (table.hp, table.get_creature("hero").wounds) == (602, ())


def test_override_keeps_the_part_hp_that_was_healed_in_a_form_with_its_own_hp():
    table = HealingTable()
    shot_id = table.report_hit(10, "left-leg")
    table.report_healing(1)
    form = replace(table.build_hero_sheet(hp=20, max_hp=34), id="bear", original="hero", form="bear")
    table.run_command(c.GiveCare, form, Remedy(5, "magic"))
    table.run_command(c.Seen, (replace(table.build_hero_sheet(), original="hero"),), gone=("bear",))
    table.override_shot(shot_id, c.Amend, {"damage": 12})
    assert table.get_part_hp() == [14, 20]


def replay_model(history):
    part_hp = dict.fromkeys(PARTS, PART_MAX_HP)
    for event in (event for event in history if not event["is_undone"]):
        for part in [event["part"]] if event["part"] else PARTS:
            change = -event["amount"] if event["part"] else event["amount"]
            part_hp[part] = max(0, min(PART_MAX_HP, part_hp[part] + change))
    return list(part_hp.values())


@pytest.mark.parametrize("seed", range(5))
def test_part_hp_equals_the_model_after_overrides_in_any_order(seed):
    random, table, history = Random(seed), HealingTable(), []
    for _ in range(24):
        amount, part = random.randint(1, 9), random.choice(PARTS)
        editable = [event for event in history if event["id"]]
        match random.choice(["hit", "hit", "heal", "override", "override"] if editable else ["hit"]):
            case "hit":
                history.append({"id": table.report_hit(amount, part), "part": part, "amount": amount})
            case "heal":
                heal = random.choice([table.report_healing, table.heal_from_console])
                history.append({"id": heal(amount), "part": None, "amount": amount})
            case "override":
                event = random.choice(editable)
                if event["part"] and not event["is_undone"] and random.random() < 0.6:
                    table.override_shot(event["id"], c.Amend, {"damage": amount, "part": part})
                    event |= {"amount": amount, "part": part}
                else:
                    table.override_shot(event["id"], c.Redo if event["is_undone"] else c.Undo)
                    event["is_undone"] ^= True
                table.pass_open_saves()
        history[-1].setdefault("is_undone", False)
        assert table.get_part_hp() == replay_model(history), history

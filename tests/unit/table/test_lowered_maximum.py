"""A wound that lowers the HP maximum, and rest cures, on the HP timeline."""

from random import Random

import pytest
from msgspec.structs import replace

from called_shots import Remedy
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table import timeline
from tests.support.foundry_table import FoundryTable

RULES = """
extends = "hit-locations"
parts.heart.hit = ["drained"]

[wounds.drained]
name = "Drained"
effects = [{ kind = "lower-max-hp" }]
cures = [{ by = "rest", rest = "long", count = 2 }]
"""


class DrainTable(FoundryTable):
    """A hit on the heart lowers the maximum by its damage. One on the chest only deals damage."""

    @property
    def totals(self):
        stats = self.state.creatures["hero"].sheet.stats
        return stats.hp, stats.full_hp

    @property
    def wounds(self):
        return self.get_creature("hero").wounds

    def cure_wound(self):
        return self.run_command(c.RemoveWound, "hero", self.wounds[0].id)

    def give_care(self, amount, source="other"):
        return self.run_command(c.GiveCare, self.build_hero_sheet(), Remedy(amount, source))

    def take_long_rest(self):
        hp, max_hp = self.totals
        return self.give_care(max_hp - hp, "long-rest")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "drain.toml").write_text(RULES, encoding="utf-8")
    return DrainTable(50, "drain", tmp_path)


def test_healing_stops_at_the_lowered_maximum_and_a_cure_heals_nothing(table):
    table.report_hit(10)
    assert table.totals == (40, 40)
    table.report_hit(5, "chest")
    table.give_care(20)
    assert table.totals == (40, 40)
    table.cure_wound()
    assert table.totals == (40, 50)


def test_override_replays_the_healing_under_the_new_maximum(table):
    shot_id = table.report_hit(10)
    table.report_hit(5, "chest")
    table.give_care(20)
    table.override_shot(shot_id, c.Amend, {"multiplier": 2})
    assert table.totals == (30, 30)
    table.override_shot(shot_id, c.Undo)
    assert table.totals == (50, 50)


def test_maximum_is_returned_once_if_the_shot_is_overridden_after_the_cure(table):
    shot_id = table.report_hit(10)
    cure_id = table.cure_wound()
    for incident_id, override, expected in [
        (shot_id, (c.Undo,), (50, 50)),
        (shot_id, (c.Redo,), (40, 50)),
        (shot_id, (c.Amend, {"multiplier": 2}), (30, 50)),
        (cure_id, (c.Undo,), (30, 30)),
        (cure_id, (c.Redo,), (30, 50)),
    ]:
        table.override_shot(incident_id, *override)
        assert table.totals == expected


def test_undone_cure_restores_the_wound_with_its_amended_loss(table):
    shot_id = table.report_hit(10)
    cure_id = table.cure_wound()
    table.override_shot(shot_id, c.Amend, {"multiplier": 2})
    table.override_shot(cure_id, c.Undo)
    assert (table.totals, table.wounds[0].max_hp_loss) == ((30, 30), 20)


def test_second_cure_returns_the_maximum_at_its_own_position(table):
    table.report_hit(10)
    table.override_shot(table.cure_wound(), c.Undo)
    table.give_care(10)
    table.cure_wound()
    assert table.totals == (40, 50)


def test_undo_keeps_a_level_gained_meanwhile(table):
    shot_id = table.report_hit(10)
    table.edit_sheet(max_hp=47)
    table.override_shot(shot_id, c.Undo)
    assert table.totals == (50, 57)


def test_maximum_never_falls_below_1(table):
    table.report_hit(80)
    assert table.totals == (0, 1)


def test_last_long_rest_restores_the_returned_hp_and_can_be_undone(table):
    table.report_hit(10)
    table.give_care(0, "short-rest")
    table.take_long_rest()
    assert (table.totals, table.wounds[0].long_rests) == ((40, 40), 1)
    rest_id = table.take_long_rest()
    assert (table.totals, table.wounds) == ((50, 50), ())
    table.override_shot(rest_id, c.Undo)
    assert (table.totals, table.wounds[0].long_rests) == ((40, 40), 1)


def test_maximum_of_a_secret_wound_is_returned_in_secret(table):
    table.run_command(c.Seen, (replace(table.build_hero_sheet(), hidden=True),))
    table.report_hit(10)
    table.cure_wound()
    _, public = timeline.get_final_states(table.state, table.state.creatures["hero"].timeline_id)
    assert (table.totals, public.hp, public.max_hp) == ((40, 50), 50, 50)


@pytest.mark.parametrize("seed", [2, 3])
def test_maximum_always_matches_the_present_wounds(table, seed):
    random, incident_ids = Random(seed), []
    for step in range(30):
        action = random.choice(["hit", "cure", "rest", "override", "override"])
        if action == "hit" and step < 20:
            incident_ids.append(table.report_hit(random.randint(1, 3)))
        elif action in ("cure", "rest") and table.wounds:
            incident_ids.append(table.cure_wound() if action == "cure" else table.take_long_rest())
        elif incident_ids:
            incident = table.state.incidents[random.choice(incident_ids)]
            overrides = [(c.Undo,), *([(c.Amend, {"multiplier": 2})] if incident.outcome.hit else [])]
            table.override_shot(
                incident.id, *((c.Redo,) if incident.status == "undone" else random.choice(overrides))
            )
        assert table.totals[1] == 50 - sum(wound.max_hp_loss for wound in table.wounds)

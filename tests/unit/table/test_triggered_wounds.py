"""Triggers on unaimed hits whose damage Foundry applies, through the command processor."""

import pytest
from msgspec.structs import replace

from called_shots import Creature, Stats, Weapon, pools, rulebook
from called_shots.dice import Rolled
from called_shots.resolution.questions import Blow, Harm
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.auth import Device
from called_shots_bridge.views import public
from tests.support.in_memory_table import InMemoryTable

FOUNDRY_DEVICE = Device("foundry", "table", "foundry", "Foundry", None, 0)
ATTACKER = c.Sheet("attacker", Stats(hp=10), label="Attacker")


class TriggerTable(InMemoryTable):
    """A `limb-percent` table, whose arms have 15 HP, with one target that Foundry manages."""

    def __init__(self, *triggers, hp=100, temp_hp=0, player=False, **settings):
        super().__init__()
        stats = Stats(hp=hp, max_hp=100, temp_hp=temp_hp, ac=10, type="humanoid")
        self.sheet = c.Sheet("target", stats, label="Target", player=player)
        options = {f"wound_on_{name}": True for name in triggers}
        self.send_command(c.Configure, "limb-percent", options, **settings)
        self.incident_ids = {}

    def send_event(self, command_type, *args, **fields):
        return self.send_command(command_type, *args, device=FOUNDRY_DEVICE, **fields)

    def roll_attack(self, name, natural=15, **fields):
        part_ids = [aim.part.id for aim in rulebook("limb-percent").aims(Creature.of(self.sheet.stats))]
        faces = {"location": (part_ids.index("left-arm") + 1,)}
        attack = Rolled(natural, natural)
        result = self.send_event(
            c.Shoot,
            ATTACKER,
            self.sheet,
            Weapon(),
            attack=attack,
            card=name,
            message=name,
            faces=faces,
            **fields,
        )
        self.incident_ids[name] = result.commit.entry.incident

    def roll_damage(self, name, amount, message=None, hp_change=None, **fields):
        reading = c.Reading(self.sheet, amount, hp_change)
        damage_roll = Blow((Harm(amount, "slashing", dice="1d8"),))
        message = message or f"{name}-damage"
        result = self.send_event(
            c.RollDamage, name, damage_roll, (reading,), message=message, attack=name, **fields
        )
        self.answer_all_prompts()
        return result

    def roll_hit(self, name, amount, natural=15, **fields):
        self.roll_attack(name, natural)
        return self.roll_damage(name, amount, **fields)

    def subtract_hp(self, amount):
        stats = self.sheet.stats
        absorbed = min(stats.temp_hp, amount)
        stats = replace(stats, hp=max(0, stats.hp - amount + absorbed), temp_hp=stats.temp_hp - absorbed)
        self.sheet = replace(self.sheet, stats=stats)

    def apply_tray(self, name, amount):
        before = self.sheet.stats
        self.subtract_hp(amount)
        cause = c.HpCause(damage=amount)
        self.send_event(
            c.HpChanged,
            self.sheet,
            -amount,
            before.hp,
            cause=cause,
            was_temp=before.temp_hp,
            message=f"{name}-damage",
        )

    def apply_tray_offline(self, name, amount):
        hp = self.sheet.stats.hp
        self.subtract_hp(amount)
        tray = c.TrayDamage(amount, self.sheet.stats.hp - hp)
        self.sheet = replace(self.sheet, trays=self.sheet.trays | {f"{name}-damage": tray})

    def get_incident(self, name):
        return self.state.incidents[self.incident_ids[name]]

    def override_hit(self, command_type, name, **fields):
        self.send_override(command_type, self.incident_ids[name], **fields)

    def get_part_damage(self):
        """Return the HP that each part has lost, after checking that the server changed no other HP."""
        target = self.get_creature("target")
        assert (target.stats.hp, target.stats.temp_hp) == (self.sheet.stats.hp, self.sheet.stats.temp_hp)
        return {pool.part.id: pool.max_hp - pool.hp for pool in pools(target) if pool.hp < pool.max_hp}


def test_critical_hit_drains_a_part_and_undo_restores_it_without_changing_hp():
    table = TriggerTable("critical")
    (line,) = table.roll_hit("a", 9, natural=20).public
    assert line.text == "Attacker lands a critical hit on Target's left arm for 9."
    assert (table.get_part_damage(), table.get_incident("a").card) == ({"left-arm": 9}, True)
    table.apply_tray("a", 9)
    for command_type, expected in ((c.Undo, {}), (c.Redo, {"left-arm": 9})):
        table.override_hit(command_type, "a")
        table.reload()
        assert (table.get_part_damage(), table.sheet.stats.hp) == (expected, 91)


def test_hit_that_fires_no_trigger_is_only_logged():
    for triggers in ((), ("critical", "zero_hp", "massive_damage")):
        table = TriggerTable(*triggers, review="all")
        table.roll_hit("a", 9)
        logged = table.get_incident("a")
        table.apply_tray("a", 4)
        assert (logged.status, logged.card, logged.event_keys) == ("done", False, {})
        assert (table.get_incident("a"), table.get_part_damage()) == (logged, {})


@pytest.mark.parametrize(
    ("player", "settings", "expected"),
    [
        (False, {"trigger_targets": "players"}, {}),
        (True, {"trigger_targets": "players"}, {"left-arm": 9}),
        (True, {"paused": True}, {}),
        (False, {"who_may_aim": "players"}, {"left-arm": 9}),
    ],
)
def test_table_settings_select_the_targets(player, settings, expected):
    table = TriggerTable("critical", player=player, **settings)
    table.roll_hit("a", 9, natural=20)
    assert table.get_part_damage() == expected


@pytest.mark.parametrize(
    ("rolled", "applied", "expected"),
    [(12, 12, {"left-arm": 12}), (12, 6, {}), (6, 12, {"left-arm": 12}), (10, 14, {"left-arm": 14})],
)
def test_amount_that_the_tray_applies_decides(rolled, applied, expected):
    table = TriggerTable("zero_hp", hp=7, temp_hp=3)
    table.roll_hit("a", rolled)
    table.apply_tray("a", applied)
    assert table.get_part_damage() == expected


@pytest.mark.parametrize(("amounts", "expected"), [((6, 7), "b"), ((12, 13), "a")])
def test_only_the_hit_that_reaches_zero_hp_fires_when_both_are_applied_later(amounts, expected):
    table = TriggerTable("zero_hp", hp=10)
    for step in (table.roll_hit, table.apply_tray):
        for name, amount in zip("ab", amounts, strict=True):
            step(name, amount)
    assert [name for name in "ab" if table.get_incident(name).outcome.trigger] == [expected]
    assert len(table.get_part_damage()) == 1


def test_extra_damage_counts_toward_one_strike_and_gets_no_critical_dice():
    table = TriggerTable("zero_hp", hp=12)
    table.roll_hit("a", 5, natural=20)
    table.apply_tray("a", 5)
    table.roll_damage("a", 7, "sneak-damage", extra=True)
    assert table.get_part_damage() == {"left-arm": 12}
    table.apply_tray("sneak", 7)
    assert table.get_part_damage() == {"left-arm": 12}


@pytest.mark.parametrize("uses_tray", [True, False])
@pytest.mark.parametrize(("hp", "expected"), [(12, {}), (8, {"left-arm": 8})])
def test_roll_from_an_outage_uses_the_hp_before_its_damage(uses_tray, hp, expected):
    table = TriggerTable("zero_hp", hp=hp)
    table.send_event(c.Seen, (table.sheet,))
    table.apply_tray_offline("a", 8) if uses_tray else table.subtract_hp(8)
    table.roll_hit("a", 8, late=True, age=30, hp_change=-8)
    assert table.get_part_damage() == expected


def test_override_of_an_earlier_shot_fires_no_trigger():
    table = TriggerTable("zero_hp", hp=20)
    table.roll_attack("aimed", part="right-leg")
    table.roll_damage("aimed", 7)
    (queued,) = table.state.creatures["target"].operations
    table.send_event(c.Applied, "target", queued.operation.id, c.Receipt(hp=-7))
    table.sheet = table.state.creatures["target"].sheet
    table.roll_hit("a", 8)
    table.apply_tray("a", 8)
    table.override_hit(c.Amend, "aimed", multiplier=2)
    assert (table.get_creature("target").stats.hp, table.get_incident("a").outcome.trigger) == (0, None)


def test_override_fires_no_trigger_on_a_held_hit_that_the_server_applies():
    table = TriggerTable("zero_hp", hp=20, review="all")
    first, second = (
        table.send_command(
            c.Shoot, ATTACKER, table.sheet, Weapon.of("7"), faces={"attack": (15,)}
        ).commit.entry.incident
        for _ in range(2)
    )
    table.send_override(c.Amend, first, multiplier=2)
    assert table.state.incidents[second].outcome.trigger is None


def test_amend_moves_or_removes_the_wound():
    table = TriggerTable("critical")
    table.roll_hit("a", 9, natural=20)
    for part, expected in (("head", {"head": 9}), ("plain", {}), ("right-leg", {"right-leg": 9})):
        table.override_hit(c.Amend, "a", part=part)
        assert table.get_part_damage() == expected
    table.apply_tray("a", 4)
    assert table.get_part_damage() == {"right-leg": 9}


@pytest.mark.parametrize(("review", "player"), [("severe", True), ("all", False)])
def test_severing_is_held_for_review(review, player):
    table = TriggerTable("critical", player=player, review=review)
    assert not any("severed" in line.text for line in table.roll_hit("a", 16, natural=20).public)
    table.apply_tray("a", 16)
    assert table.get_incident("a").status == "held"
    assert table.get_creature("target").get_functional_parts("arm")[0].id == "left-arm"
    table.override_hit(c.Approve, "a")
    assert [part.id for part in table.get_creature("target").get_parts("arm")] == ["right-arm"]
    assert table.get_creature("target").stats.hp == 84


def test_later_hit_sees_the_part_damage_of_a_held_one():
    table = TriggerTable("critical", review="all")
    for name in "ab":
        table.roll_hit(name, 9, natural=20)
    assert any(wound.severe for wound in table.get_incident("b").outcome.impact.inflicted)
    table.override_hit(c.Veto, "a")
    assert not any(wound.severe for wound in table.get_incident("b").outcome.impact.inflicted)


def test_blind_damage_roll_keeps_the_wound_secret():
    table = TriggerTable("critical")
    assert table.roll_hit("a", 16, natural=20, private=True).public == ()
    assert public.filter_incident(table.get_incident("a")).part is None
    assert table.get_incident("a").outcome.part.id == "left-arm"

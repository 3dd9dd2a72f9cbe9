"""Bypasses, flat modifiers, thresholds and attacker's rules, in a hit and in its odds."""

import pytest

import called_shots as cs
from called_shots.odds import odds
from called_shots.resolution.defences import apply_defences
from called_shots.resolution.questions import DamageDice, Defences, Harm

WEREWOLF = {"immunities": ("slashing",), "immunity_bypasses": ("mgc", "sil")}
SLASH_AND_FIRE = [Harm(5, "slashing"), Harm(5, "fire")]


@pytest.mark.parametrize(
    ("defences", "parts", "multiplier", "expected"),
    [
        (WEREWOLF, [Harm(9, "slashing")], 1, 0),
        (WEREWOLF, [Harm(9, "slashing", ("sil",)), Harm(4, "slashing")], 1, 9),
        ({"immunities": ("fire",), "immunity_bypasses": ("mgc",)}, [Harm(9, "fire", ("mgc",))], 1, 0),
        ({"resistances": ("ALL",)}, SLASH_AND_FIRE, 1, 4),
        ({"resistances": ("fire",)}, [Harm(9, "fire"), Harm(5, "fire")], 1, 7),
        ({"damage_threshold": 10}, SLASH_AND_FIRE, 1, 10),
        ({"damage_threshold": 10, "resistances": ("fire",)}, SLASH_AND_FIRE, 1, 0),
        ({"damage_modifiers": {"ALL": -7}}, SLASH_AND_FIRE, 1, 3),
        ({"damage_modifiers": {"slashing": -7}}, SLASH_AND_FIRE, 2, 10),
        ({}, SLASH_AND_FIRE, 0.5, 5),
        ({"resistances": ("fire",)}, [Harm(9, "fire", ("ignore-resistance:fire",))], 1, 9),
        ({"immunities": ("fire",)}, [Harm(9, "fire", ("downgrade:ALL",))], 1, 4),
    ],
)
def test_damage_after_defences(defences, parts, multiplier, expected):
    assert apply_defences(cs.Stats(hp=1, **defences), Defences("", tuple(parts), multiplier)) == expected


def compute_table(damage, **defences):
    target = cs.Creature.of(cs.Stats(hp=58, ac=11, type="humanoid", **defences))
    shot = cs.Shot(cs.Creature.of(cs.Stats(hp=1)), target, cs.Weapon(damage, bonus=8))
    return odds(cs.rulebook("hit-locations"), shot)


@pytest.mark.parametrize(
    ("defences", "properties", "expected"),
    [
        (WEREWOLF, ("mgc",), 0.64),
        (WEREWOLF, (), 0),
        # Only a critical hit, one roll in 400, reaches 15: with 28 of its 64 pairs of dice.
        ({"damage_threshold": 15}, (), 28 / 64 / 400),
        ({"resistances": ("ALL",), "damage_threshold": 11}, (), 0),
        ({"damage_modifiers": {"slashing": -21}}, (), 0),
    ],
)
def test_chance_of_a_leg_wound(defences, properties, expected):
    table = compute_table((DamageDice("1d8+5", "slashing", properties),), **defences)
    assert next(row.wound for row in table.parts if row.part == "left-leg") == pytest.approx(expected)


def test_mean_damage_shares_a_flat_reduction_between_types():
    split = compute_table(
        (DamageDice("1d6", "fire"), DamageDice("1d4", "cold")), damage_modifiers={"ALL": -4}
    )
    single = compute_table((DamageDice("1d6+1d4", "fire"),), damage_modifiers={"ALL": -4})
    assert split.plain.damage == pytest.approx(single.plain.damage)
    assert 0 < split.plain.damage < compute_table((DamageDice("1d6+1d4", "fire"),)).plain.damage

"""The recipes of the house-rule page, in the rules, the odds, the lab, the handout and both languages."""

import re
from copy import deepcopy
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace

import called_shots as cs
from called_shots.house_rules import apply_house_rules, build_handout, find_warnings, parse_house_file
from called_shots.lab.duel import DuelSimulator
from called_shots.lab.fighters import Fighter
from called_shots.manual_edits import Infliction
from called_shots.odds import odds
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots.rulebooks.translation import translated
from called_shots.wording import wording

PAGE = (Path(__file__).parents[3] / "docs/house-rules.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"```toml\n(.*?)```", PAGE.partition("## Recipes")[2], re.DOTALL)
FLAT_AIM, HALF_DC, NO_LEGENDARY, PENALTY, LOWER_MAXIMUM, GASH, RESTS = RECIPES
EXTENDS = 'extends = "hit-locations"\n'
SWORD = cs.Weapon.of("9", "slashing", 7)


def load_rules(text):
    return apply_house_rules([parse_house_file(text, "house.toml", "house")])


def build_creature(**stats):
    return cs.Creature.of(cs.Stats(**{"hp": 50, "ac": 15, "type": "humanoid"} | stats))


GUARD = build_creature()


def resolve_shot(rules, part, target=GUARD, weapon=SWORD, shot_id="shot", **faces):
    shot = cs.Shot(GUARD, target, weapon, part, id=shot_id)
    faces = {"attack": [19] * (2 if rules.aims(GUARD)[0].mode == "disadvantage" else 1)} | faces
    return cs.resolve(rules, shot, cs.Roller(Random(1), faces)).outcome


def inflict_hit(rules, part, target=GUARD, **options):
    return target.after(resolve_shot(rules, part, target, shot_id=str(len(target.wounds)), **options).impact)


def apply_rest(rules, creature, kind, amount=0):
    care = cs.Care(creature, cs.Remedy(amount, f"{kind}-rest"))
    return creature.after(cs.resolve(rules, care).outcome.impact)


def compute_chances(rules, part, attacker=GUARD, target=GUARD, weapon=SWORD, **fields):
    table = odds(rules, cs.Shot(attacker, target, weapon, **fields))
    return next(row for row in table.parts if row.part == part) if part else table.plain


def list_keys(outcome):
    return [wound.key.rpartition(".")[2] for wound in outcome.impact.inflicted]


@pytest.mark.parametrize("recipe", RECIPES, ids=range(len(RECIPES)))
def test_recipe_has_no_warnings(recipe):
    assert find_warnings(load_rules(recipe)) == []


@pytest.mark.parametrize(
    ("modes", "expected"),
    [({}, 0.4), ({"disadvantage": True}, 0.4**2), ({"advantage": True}, 1 - 0.6**2)],
)
def test_flat_aim_rolls_like_any_attack_and_is_never_void(modes, expected):
    chances = compute_chances(load_rules(FLAT_AIM), "head", **modes)
    assert (chances.hit, chances.wound) == pytest.approx((expected, expected))


@pytest.mark.parametrize(("base", "percent", "dc"), [(8, 50, 12), (13, 0, 13), (0, 200, 18), (0, 100, 9)])
def test_save_dc_is_the_base_plus_a_share_of_the_damage(base, percent, dc):
    rules = load_rules(HALF_DC).with_options({"save_dc_base": base, "save_dc_damage_percent": percent})
    assert [save.dc for save in resolve_shot(rules, "arm").saves] == [dc]
    chances = compute_chances(rules, "left-arm")
    assert chances.wound == pytest.approx(chances.hit * (dc - 1) / 20)


def test_odds_round_the_dc_of_each_damage_roll_down():
    rules, weapon = load_rules(HALF_DC), cs.Weapon.of("1d4", "slashing", 7)
    chances = compute_chances(rules, "left-arm", weapon=weapon, critical=False)
    assert chances.wound == pytest.approx(chances.hit * (7 + 8 + 8 + 9) / 80)


@pytest.mark.parametrize(
    ("text", "is_legendary", "save", "expected"),
    [
        (EXTENDS, True, 20, []),
        (EXTENDS, True, 1, ["stunned"]),
        (EXTENDS, False, 20, ["stunned"]),
        (NO_LEGENDARY, True, 20, ["stunned"]),
    ],
    ids=range(4),
)
def test_only_a_legendary_creature_saves_against_the_stun(text, is_legendary, save, expected):
    target = build_creature(legendary=is_legendary)
    assert list_keys(resolve_shot(load_rules(text), "head", target, save=[save])) == expected


def test_bonus_changes_attacks_and_saves_without_disadvantage():
    rules = load_rules(PENALTY)
    wounded = inflict_hit(rules, "left-eye")
    assert cs.roll_modes(wounded, "attack") == set()
    assert compute_chances(rules, None, attacker=wounded).hit == pytest.approx(0.55)
    assert resolve_shot(rules, "arm", wounded, save=[10]).saves[0].total == 8
    for part, expected in [("left-eye", 0.55), ("right-eye", 0.45)]:  # one part's wound counts once
        assert compute_chances(rules, None, attacker=inflict_hit(rules, part, wounded)).hit == pytest.approx(
            expected
        )


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_bonus_equals_a_worse_weapon_in_every_rulebook(rulebook_id):
    rules = load_rules(f"""extends = "{rulebook_id}"
        wounds.weak.name = "Weak"
        wounds.weak.effects = [{{ kind = "modifier", rolls = ["attack", "damage"], bonus = -2 }}]""")
    wounded = GUARD.after(cs.resolve(rules, Infliction(GUARD, "weak")).outcome.impact)
    shots = (
        cs.Shot(wounded, GUARD, cs.Weapon.of("1d4+4", "", 3)),
        cs.Shot(GUARD, GUARD, cs.Weapon.of("1d4+2", "", 1)),
    )
    actual, expected = (odds(rules, shot) for shot in shots)
    assert actual == expected


def test_bonus_against_a_creature_changes_its_attackers_rolls():
    rules = load_rules(PENALTY.replace("bonus = -2", "bonus = 3, against = true"))
    assert compute_chances(rules, None, target=inflict_hit(rules, "left-eye")).hit == pytest.approx(0.8)


def test_maximum_falls_with_each_hit_and_returns_with_the_cure():
    rules = load_rules(LOWER_MAXIMUM)
    wounded = inflict_hit(rules, "vitals", inflict_hit(rules, "vitals", **{"max-hp": [6]}), **{"max-hp": [2]})
    wounded = apply_rest(rules, wounded, "long", 50)
    assert (wounded.stats.hp, wounded.stats.full_hp) == (42, 42)
    assert cs.english.describe_effects(wounded.wounds[0]) == "HP maximum lowered by 6"
    care = cs.Care(wounded, cs.Remedy(spell="greater-restoration"))
    cured = wounded.after(cs.resolve(rules, care).outcome.impact)
    assert (cured.stats.hp, cured.stats.full_hp) == (42, 48)


@pytest.mark.parametrize("amount", ["1d6", "damage"])
def test_lowered_maximum_counts_in_the_odds_and_the_lab(amount):
    rules, weapon = load_rules(LOWER_MAXIMUM.replace("1d6", amount)), cs.Weapon.of("2d6", "slashing", 7)
    chances = compute_chances(rules, "vitals", target=build_creature(hp=5), weapon=weapon)
    assert chances.wound == pytest.approx(chances.hit)
    duel = DuelSimulator(rules, Fighter(GUARD, weapon, aim="vitals"), Fighter(GUARD, cs.Weapon.of("1")))
    foe = duel.run_duel(Random(1)).foe
    assert foe.stats.full_hp == 50 - sum(wound.max_hp_loss for wound in foe.wounds) < 50


@pytest.mark.parametrize(
    ("formula", "immunities", "expected"),
    [
        ("9[slashing]", (), ["leg-hurt", "gash"]),
        ("9[bludgeoning]", (), ["leg-hurt"]),
        ("9", (), ["leg-hurt"]),
        ("9[fire]+1d4[piercing]", (), ["leg-hurt", "gash"]),
        ("9[fire]+1d4[piercing]", ("piercing",), ["leg-hurt"]),
    ],
)
def test_wound_needs_a_damage_type_that_the_target_takes(formula, immunities, expected):
    target, weapon = build_creature(immunities=immunities), cs.Weapon.of(formula, bonus=7)
    assert list_keys(resolve_shot(load_rules(GASH), "leg", target, weapon)) == expected


def test_wrong_damage_type_needs_no_save_and_has_no_chance():
    rules = load_rules(
        EXTENDS + 'wounds.arm-hurt.damage_types = ["fire"]\nwounds.arm-useless.damage_types = ["fire"]'
    )
    assert resolve_shot(rules, "arm").saves == []
    assert compute_chances(rules, "left-arm").wound == 0
    assert compute_chances(rules, "left-arm", weapon=cs.Weapon.of("9", "fire", 7)).wound > 0
    assert list_keys(
        cs.resolve(rules, Infliction(GUARD, "arm-hurt", "left-arm"), cs.Roller(Random(1))).outcome
    )


@pytest.mark.parametrize(
    ("kind", "rests"), [("long", "long short long short long"), ("short", "short long short")]
)
def test_wound_ends_with_its_last_rest(kind, rests):
    rules = load_rules(RESTS.replace('"long"', f'"{kind}"'))
    creature = inflict_hit(rules, "left-leg")
    for rest in rests.split():
        (wound,) = creature.wounds
        creature = apply_rest(rules, creature, rest)
    assert (creature.wounds, cs.english.describe_remaining_cures(wound)) == ((), [f"a {kind} rest"])


def test_second_wound_on_the_part_restarts_the_rests():
    rules = load_rules(RESTS.replace("duration", 'stacking = "refresh"\nduration'))
    creature = inflict_hit(rules, "left-leg", apply_rest(rules, inflict_hit(rules, "left-leg"), "long"))
    creature = apply_rest(rules, apply_rest(rules, creature, "long"), "long")
    assert cs.speed(creature) == 15
    assert apply_rest(rules, creature, "long").wounds == ()


@pytest.mark.parametrize(
    ("recipe", "expected", "outdated"),
    [
        (FLAT_AIM, "The part adds to the target's AC.", "void and"),
        (HALF_DC, "The DC of any save is 8 plus 50% of the damage", "the damage as its DC"),
        (NO_LEGENDARY, "legendary_saves is off", "legendary creature's passed save"),
        (PENALTY, "-2 on attacks and saves", "Perception checks by sight"),
        (LOWER_MAXIMUM, "HP maximum lowered by 1d6", "Doubled over (1 round)"),
        (GASH, "from slashing or piercing damage only", "{"),
        (RESTS, "3 long rests", "{"),
    ],
    ids=range(7),
)
def test_handout_states_the_rule(recipe, expected, outdated):
    handout = build_handout(load_rules(recipe))
    cells = [cell for section in handout.sections for row in section.rows for cell in row]
    text = " ".join([*handout.paragraphs, *cells])
    assert expected in text
    assert outdated not in text


def test_german_wording_states_each_rule():
    german = wording("de")
    rules = translated(load_rules(HALF_DC).with_options({"aim_mode": "normal"}), "de")
    assert "8 plus 50 % des Schadens" in rules.describe_procedure()
    assert "Nachteil" not in rules.describe_procedure()
    effect = load_rules(PENALTY).wounds["eye-hurt"].effects[0]
    assert german.describe_effect(replace(effect, rolls=("save",), mode="disadvantage")) == (
        "Nachteil bei Rettungswürfen; -2 bei Rettungswürfen"
    )
    assert german.describe_cure(load_rules(RESTS).wounds["leg-hurt"].cures[0]) == "3 lange Rasten"
    outcome = resolve_shot(load_rules(LOWER_MAXIMUM), "vitals", **{"max-hp": [4]})
    assert german.step(outcome.working[-1]) == "Das TP-Maximum sinkt um 4, bis die Wunde endet"


@pytest.mark.parametrize(
    ("recipe", "old", "limit", "invalid", "path"),
    [
        (FLAT_AIM, '"normal"', '"disadvantage"', '"flat"', "options.aim_mode"),
        (HALF_DC, "= 8", "= 100", "= 101", "options.save_dc_base"),
        (HALF_DC, "= 50", "= 1000", "= 1001", "options.save_dc_damage_percent"),
        (PENALTY, "-2", "-100", "-101", "wounds.eye-hurt.effects[1].bonus"),
        (LOWER_MAXIMUM, "1d6", "damage", "half", "wounds.internal-injury.effects[1].amount"),
        (GASH, "piercing", "thunder", "peircing", "wounds.gash.damage_types[2]"),
        (RESTS, "= 3", "= 100", "= 101", "wounds.leg-hurt.cures[1].count"),
        (RESTS, "= 3", "= 1", "= 0", "wounds.leg-hurt.cures[1].count"),
        (GASH, "parts.leg]", "parts.tail]\nac = 1", "parts.horn]\nac = 1", "parts.horn"),
    ],
    ids=range(9),
)
def test_invalid_value_is_refused_with_its_path(recipe, old, limit, invalid, path):
    load_rules(recipe.replace(old, limit))
    with pytest.raises(cs.DataError) as error:
        load_rules(recipe.replace(old, invalid))
    assert error.value.field == path


def build_effect_change(effect):
    return f"wounds.eye-hurt.effects = [{{ kind = {effect} }}]"


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('wounds.burn = { name = "Burn", effects = [{ kind = "exhaust" }] }', "wounds.burn"),
        ('drop = ["parts.heart"]\nwounds.heart-failing.name = "Failing"', "wounds.heart-failing"),
        ("options = { save_negates = true, legendary_saves = false }", "options.legendary_saves"),
        ("options.save_dc_damage_percent = 0", "options.save_dc_damage_percent"),
        ('parts.head.failed_drop_save = ["dropped"]', "parts.head.failed_drop_save"),
        ('parts.head = { drop_save = ["str"], failed_drop_save = ["dropped"] }', "parts.head.drop_save"),
        (
            "parts.tail = { ac = 1, tiers = [{ at_least = 2 }, { at_least = 2 }] }",
            "parts.tail.tiers[2].at_least",
        ),
        ("wounds.eye-hurt.effects = []", "wounds.eye-hurt.effects"),
        ('wounds.stunned.duration = "instant"', "wounds.stunned.effects[1]"),
        ('wounds.winded.cures = [{ by = "rest" }]', "wounds.winded.cures[1]"),
        ('wounds.eye-destroyed.worsens = "dead"', "wounds.eye-destroyed.worsens"),
        ('wounds.eye-hurt.leaves = "blinded"', "wounds.eye-hurt.leaves"),
        ('wounds.eye-hurt.mild_name = "Sore eye"', "wounds.eye-hurt.mild_name"),
        ("wounds.eye-destroyed.whole_body = true", "wounds.eye-destroyed.effects[1]"),
        ('wounds.eye-hurt.cures = [{ by = "action" }, { by = "check", dc = 9 }]', "wounds.eye-hurt.cures[2]"),
        ('wounds.eye-hurt.cures = [{ by = "spell", spells = [] }]', "wounds.eye-hurt.cures[1].spells"),
        ("options.lasting_maiming = false\nwounds.eye-hurt.stump = true", "wounds.eye-hurt.stump"),
        (
            'wounds.eye-hurt.worsens = "scar"\n'
            'wounds.scar = { name = "Scar", effects = [{ kind = "lower-max-hp" }] }',
            "wounds.scar.effects[1]",
        ),
        (build_effect_change('"speed"'), "wounds.eye-hurt.effects[1]"),
        (build_effect_change('"modifier", rolls = []'), "wounds.eye-hurt.effects[1].rolls"),
        (build_effect_change('"modifier", rolls = ["damage"]'), "wounds.eye-hurt.effects[1].mode"),
        (
            build_effect_change('"modifier", rolls = ["save"], skills = ["acr"]'),
            "wounds.eye-hurt.effects[1].skills",
        ),
        (
            build_effect_change('"modifier", rolls = ["save"], against = true'),
            "wounds.eye-hurt.effects[1].against",
        ),
        ('extends = "freeform"\noptions = { variant = "defenders-choice", dc_base = 8 }', "options.dc_base"),
    ],
)
def test_rule_that_never_takes_effect_gets_a_warning(text, path):
    rules = load_rules(text if text.startswith("extends") else EXTENDS + text)
    (english,), (german,) = find_warnings(rules), find_warnings(rules, wording("de"))
    assert english.path == german.path == path
    assert english.message != german.message


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_unchanged_rulebook_has_no_warnings(rulebook_id):
    assert find_warnings(load_rules(f'extends = "{rulebook_id}"')) == []


def test_manual_wound_needs_no_cause():
    text = EXTENDS + '[wounds.cracked]\nname = "Cracked"\neffects = [{ kind = "armour", lose = 2 }]\n'
    assert [warning.path for warning in find_warnings(load_rules(text))] == ["wounds.cracked"]
    assert find_warnings(load_rules(text + "manual = true")) == []


def test_applying_a_file_does_not_change_it():
    text = EXTENDS + 'parts.tail = { ac = 2, hit = ["stunned"], tiers = [{ at_least = 2 }] }'
    file = parse_house_file(text, "house.toml", "house")
    expected = deepcopy(file.changes)
    apply_house_rules([file])
    assert file.changes == expected

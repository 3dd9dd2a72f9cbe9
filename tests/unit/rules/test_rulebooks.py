"""Rulebook API that the server uses: options, capabilities, presets, pending questions and validation."""

from random import Random

import msgspec
import pytest
from msgspec.structs import asdict, replace

import called_shots as cs
from called_shots.house_rules import apply_house_rules, parse_house_file
from called_shots.resolution.questions import Picked, check_answer
from called_shots.rulebooks import RULEBOOK_CLASSES, deep_merge, load_builtin_data

HERO = cs.Creature.of(cs.Stats(hp=20, name="Hero"))
GUARD = cs.Creature.of(cs.Stats(hp=50, name="Guard", ac=10))
SHOT = cs.Shot(HERO, GUARD, cs.Weapon.of("7", "slashing", bonus=5))


def build_roller(**faces):
    return cs.Roller(Random(0), {roll_name: [face] for roll_name, face in faces.items()})


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_every_option_has_help_text_and_a_value_in_the_rulebook_file(rulebook_id):
    book = cs.rulebook(rulebook_id)
    assert (
        set(book.option_text) == set(asdict(book.options)) == set(load_builtin_data(rulebook_id)["options"])
    )
    assert book.wounds_on_every_hit == (rulebook_id == "wound-tables")


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
@pytest.mark.parametrize(
    ("capability", "owner_id"),
    [
        ("accepts_requests", "freeform"),
        ("uses_opposed_rolls", "opposed-2d6"),
        ("has_feat", "hit-locations"),
        ("wounds_on_every_hit", "wound-tables"),
    ],
)
def test_capability_belongs_to_one_rulebook_and_its_house_rules(rulebook_id, capability, owner_id):
    house_file = parse_house_file(f'extends = "{rulebook_id}"', "custom.toml", "custom")
    for book in (cs.rulebook(rulebook_id), apply_house_rules((house_file,))):
        assert getattr(book, capability) is (RULEBOOK_CLASSES[rulebook_id] is RULEBOOK_CLASSES[owner_id])


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_grant_feat_changes_the_creature_only_if_the_rulebook_has_a_feat(rulebook_id):
    book = cs.rulebook(rulebook_id)
    assert (book.grant_feat(HERO) != HERO) is book.has_feat


def test_with_preset_adds_a_ruling_to_a_copy_of_the_rulebook():
    ruling = cs.Ruling("other", penalty=-3, save="dex", name="Pin", text="its cloak is pinned")
    book = cs.rulebook("freeform").with_preset("pin", ruling)
    assert (book.aims(GUARD)[-1].part.id, book.aims(GUARD)[-1].ac) == ("pin", 3)
    outcome = cs.resolve(book, replace(SHOT, part="pin"), build_roller(attack=15, save=1)).outcome
    assert [cs.english.describe_effects(wound) for wound in outcome.impact.inflicted] == [
        "its cloak is pinned"
    ]
    assert "pin" not in cs.rulebook("freeform").presets


@pytest.mark.parametrize(
    ("rulebook_id", "ruling", "expected_error"),
    [
        ("limb-hp", cs.Ruling(), "has no presets"),
        ("freeform", cs.Ruling(veto=True), "veto"),
        ("freeform", cs.Ruling("blinde"), "Did you mean 'blinded'"),
        ("freeform", cs.Ruling(duration="a while"), "not a duration"),
        ("freeform", cs.Ruling(part="legs"), "Did you mean 'leg'"),
    ],
)
def test_invalid_preset_is_rejected(rulebook_id, ruling, expected_error):
    with pytest.raises(cs.RulesError, match=expected_error):
        cs.rulebook(rulebook_id).with_preset("new", ruling)


def test_free_text_request_asks_the_gm_and_defaults_to_a_veto():
    question = cs.resolve(cs.rulebook("freeform"), replace(SHOT, request=cs.Request(words="hm"))).question
    assert (question.by, question.default.veto) == ("gm", True)
    with pytest.raises(cs.DataError, match="no effect 'nothing'"):
        check_answer(question, cs.Ruling("nothing"))


def test_no_damage_is_applied_while_the_defender_choice_is_pending():
    book = cs.rulebook("freeform").with_options({"variant": "defenders-choice"})
    roller = build_roller(attack=15)

    def answer_all_but_defender(question, creature):
        return None if question.name == "takes" else roller(question, creature)

    pending = cs.resolve(book, replace(SHOT, part="trip"), answer_all_but_defender)
    assert pending.question.by == "defender"
    assert (pending.outcome.rolled_damage, pending.outcome.impact.damage) == (None, 0)


def test_removing_one_wound_restores_only_its_share_of_the_part_hp():
    book, target = cs.rulebook("limb-hp"), GUARD
    for shot_id in ("first", "second"):
        shot = replace(SHOT, target=target, part="left-arm", id=shot_id)
        target = target.after(cs.resolve(book, shot, build_roller(attack=15)).outcome.impact)
    assert [(pool.hp, pool.max_hp) for pool in cs.pools(target)] == [(6, 20)]
    assert [pool.hp for pool in cs.pools(replace(target, wounds=target.wounds[1:]))] == [13]
    assert "7" not in cs.english.describe_effects(target.wounds[0])


def test_choice_is_asked_again_when_its_answer_is_no_longer_an_option():
    book = cs.rulebook("wound-tables")
    answers = cs.resolve(book, SHOT, build_roller(attack=15)).answers
    assert answers["row:"] == Picked("6")
    armoured = replace(GUARD, stats=replace(GUARD.stats, armour=5))
    question = cs.resolve(book, replace(SHOT, target=armoured), answers=answers).question
    assert list(question.options) == ["1", "2"]


@pytest.mark.parametrize(
    ("rulebook_id", "changes", "expected_error"),
    [
        ("limb-hp", {"parts": {"arm": {"hit": ["hobled"]}}}, "parts.arm: .* Did you mean 'hobbled'"),
        ("limb-hp", {"parts": {"eye": {"uses": "hed"}}}, "parts.eye.uses: .* Did you mean 'head'"),
        ("limb-hp", {"parts": {"wings": {"text": ""}}}, "parts: .* Did you mean 'wing'"),
        ("freeform", {"presets": {"trip": {"duration": "long"}}}, "presets.trip: 'long' is not a duration"),
        ("wound-tables", {"tables": {"dragon": {"minor": {"2": {"die": "d"}}}}}, "tables.dragon.minor.2.die"),
        ("opposed-2d6", {"wounds": {"severed": {"leaves": "cripled"}}}, "wounds.severed.leaves"),
        ("hit-locations", {"maiming_heals_in": "open"}, "maiming_heals_in"),
    ],
)
def test_invalid_rulebook_data_raises_an_error_naming_the_path(rulebook_id, changes, expected_error):
    with pytest.raises(cs.DataError, match=expected_error):
        msgspec.convert(
            deep_merge(load_builtin_data(rulebook_id), changes), RULEBOOK_CLASSES[rulebook_id]
        ).validate()

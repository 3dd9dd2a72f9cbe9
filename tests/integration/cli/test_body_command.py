"""`called-shots body`: text and JSON output, fallback inference and invalid input."""

import json
import subprocess
import sys

import pytest
from cyclopts import App

from called_shots import DataError
from called_shots.model.body import KINDS
from called_shots_bridge.cli.offline.body import body


@pytest.fixture
def run_body(capsys):
    def run_with_arguments(*arguments):
        App(default_command=body, result_action="return_value")(arguments)
        return capsys.readouterr().out

    return run_with_arguments


def test_text_lists_the_body_its_parts_and_the_reasons(run_body):
    assert run_body("Skeletal Wolf 3", "--type", "undead").splitlines() == [
        "Skeletal Wolf 3: quadruped",
        "Parts: head, 2 eyes, neck, torso, chest, 4 legs, 4 feet, tail.",
        'Why: The name says "wolf". "Skeletal" changes its parts.',
    ]


def test_json_counts_every_part_kind(run_body):
    report = json.loads(run_body("Grukk the Ettin", "--type", "giant", "--json"))
    assert list(report["parts"]) == list(KINDS)
    assert (report["body"], report["parts"]["head"], report["parts"]["wing"]) == ("humanoid", 2, 0)


@pytest.mark.parametrize(
    ("flags", "expected_text"),
    [
        ("--type beast --speed 0 --swim 40", "Its type is beast and it mostly swims and it does not walk."),
        ("--type fiend --fly 60", "It flies, so it has wings."),
        ("--type elemental --fly 60 --hover", "Parts: none to aim at."),
        ("--type aberration --size huge", "is Huge or larger"),
        ("--type ooze", "2 pseudopods.\nIt cannot be knocked prone."),
        ("--type fey --attack Bite", "Its type is fey and it has a bite.\nThis guess is unsure"),
        ("--type fiend --attack Claw --attack Tail", "Its tail attack adds a part."),
        ("", "Its type is unknown."),
    ],
)
def test_unknown_name_falls_back_to_type_size_and_movement(run_body, flags, expected_text):
    assert expected_text in run_body("Xyzzy", *flags.split())


def test_invalid_input_raises_an_error_naming_the_cause(run_body):
    with pytest.raises(DataError, match="fly: it must be at least 0, not -5"):
        run_body("Wolf", "--fly=-5")
    with pytest.raises(DataError, match="name: "):
        run_body("Wolf" * 100)
    with pytest.raises(DataError, match="Did you mean 'gargantuan'"):
        run_body("Wolf", "--size", "gargantan")


def test_body_module_does_not_import_aiohttp():
    script = "import sys, called_shots_bridge.cli.offline.body; sys.exit('aiohttp' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)

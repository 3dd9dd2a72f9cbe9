"""`called-shots shot`: output, flags, target files and invalid input."""

import json
import subprocess
import sys

import pytest

from called_shots.rulebooks import RULEBOOK_CLASSES

TROLL = """\
name = "Troll"
type = "giant"
ac = 15
hp = 84
saves = { str = 4, dex = 1, con = 5 }
"""
SWORD_FLAGS = "--bonus 7 --damage 1d8+4 --damage-type slashing"


@pytest.fixture
def run_shot(tmp_path, run_cli):
    """Return a function that writes a target file, runs `shot` on it, and returns the text or parsed JSON."""

    def run_with_target(arguments, target=TROLL, file_name="troll.toml"):
        (tmp_path / file_name).write_bytes(target if isinstance(target, bytes) else target.encode())
        output = run_cli(f"shot --target {file_name} {arguments}")
        return json.loads(output) if "--json" in arguments else output

    return run_with_target


def test_json_report_of_a_hit_has_the_documented_keys(run_shot):
    report = run_shot(f"{SWORD_FLAGS} --at head --roll attack=20,20 --roll damage=4,4 --roll save=2,9 --json")
    assert (report["hit"], report["critical"]) == (True, True)
    assert report["saves"] == [{"ability": "con", "dc": 12, "passed": False, "total": 7}]
    expected = {"hp": 72, "temp_hp": 0, "speed": 30, "exhaustion": 0, "conditions": ["stunned"]}
    assert expected.items() <= report["target"].items()


def test_json_report_of_a_miss_has_the_documented_keys(run_shot):
    report = run_shot(f"{SWORD_FLAGS} --at head --roll attack=1,20 --json")
    assert (report["hit"], report["critical"], report["saves"], report["target"]["hp"]) == (
        False,
        False,
        [],
        84,
    )


def test_text_report_lists_the_resolution_steps(run_shot):
    output = run_shot(f"{SWORD_FLAGS} --at 'Left Leg' --roll attack=12,15 --roll damage=5 --roll duration=3")
    assert "Attack 2d20kl+7 [12, 15] = 19 against AC 17: hit" in output
    assert "Troll: HP 84 → 75, speed 30 → 15" in output
    assert "3 rounds" in output


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_seed_makes_the_shot_deterministic(run_shot, rulebook_id):
    arguments = f"--bonus 20 --rules {rulebook_id} --seed 5" + (
        "" if rulebook_id == "wound-tables" else " --at leg"
    )
    assert run_shot(arguments) == run_shot(arguments)
    assert run_shot(f"{arguments} --json")["target"]["hp"] < 84


@pytest.mark.parametrize(
    ("arguments", "hp", "conditions"),
    [
        ("--at head --advantage --roll attack=10", 75, ["stunned"]),
        ("--at head --disadvantage --roll attack=10,10", 75, []),
        ("--at head --feat --roll attack=8,8", 75, ["stunned"]),
        ("--at head --option save-negates=true --roll attack=10,10 --roll save=4", 75, []),
        ("--rules freeform --effect trip --roll attack=16 --roll save=1", 75, ["prone"]),
        ("--rules freeform --words 'kill it' --roll attack=16", 75, []),
        (
            "--rules freeform --ruling wound=blinded --ruling penalty=-1 --roll attack=19 --roll save=1",
            75,
            ["blinded"],
        ),
        ("--rules freeform --option variant=defenders-choice --at trip --roll attack=8", 84, ["prone"]),
        ("--rules wound-tables --roll attack=8 --choose row=5 --roll table=3", 75, ["deafened"]),
    ],
)
def test_flags_determine_the_target_hp_and_conditions(run_shot, arguments, hp, conditions):
    target = run_shot(f"{SWORD_FLAGS} --roll damage=5 {arguments} --json")["target"]
    assert (target["hp"], target["conditions"]) == (hp, conditions)


def test_dragon_wound_table_affects_bystanders(run_shot, tmp_path):
    (tmp_path / "dragon.toml").write_text('name = "Red Dragon"\ntype = "dragon"\nhp = 200\nfly = 80')
    file_flags = "--attacker dragon.toml --bystander troll.toml --bystander troll.toml"
    report = run_shot(
        f"{SWORD_FLAGS} --rules wound-tables {file_flags} --roll attack=15 --choose row=3 --json"
    )
    assert [(bystander["hp"], bystander["conditions"]) for bystander in report["bystanders"]] == [
        (84, ["prone"])
    ] * 2


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("windows.toml", b"\xef\xbb\xbf" + 'name = "Großer Ork"\r\nac = 1\r\nhp = 9\r\n'.encode()),
        ("windows.JSON", b"\xef\xbb\xbf" + '{"name": "Großer Ork",\r\n"ac": 1, "hp": 9}'.encode()),
    ],
)
def test_target_file_accepts_a_bom_and_crlf(run_shot, file_name, content):
    target = run_shot("--damage 2 --roll attack=10 --json", content, file_name)["target"]
    assert (target["name"], target["hp"]) == ("Großer Ork", 7)


def test_duplicate_json_key_is_rejected(run_shot):
    with pytest.raises(SystemExit, match="hp: it is given twice"):
        run_shot("", '{"hp": 84, "ac": 15, "hp": 8}', "troll.json")


def test_proficiency_accepts_the_english_skill_name(run_shot, tmp_path):
    attacker_toml = 'hp = 9\nfeats = ["called-shot-mastery"]\nproficiencies = ["Perception"]\nscores.dex = 15'
    (tmp_path / "master.toml").write_text(attacker_toml)
    report = run_shot(f"{SWORD_FLAGS} --attacker master.toml --at head --roll attack=8,8 --json")
    assert report["target"]["conditions"] == ["stunned"]


def test_names_are_normalized_for_case_and_whitespace(run_shot):
    target = (
        'ac = 1\nhp = 50\nsize = "Large"\nresistances = ["Slashing "]\ncondition_immunities = ["Stunned"]\n'
    )
    arguments = "--at head --damage 10 --damage-type SLASHING --roll attack=20,20 --roll save=1 --json"
    report = run_shot(arguments, target + "saves = { Constitution = 3 }")
    assert (report["target"]["hp"], report["target"]["conditions"], report["saves"][0]["total"]) == (
        45,
        [],
        4,
    )


@pytest.mark.parametrize(
    ("target", "expected_error"),
    [
        (TROLL + "sped = 30", "sped: there is no such key. Did you mean 'speed'"),
        (TROLL + 'holding = [{ nme = "club" }]', "nme: there is no such key. Did you mean 'name'"),
        (TROLL + 'immunities = ["slashng"]', "immunities: 'slashng' is not known. Did you mean 'slashing'"),
        (TROLL + 'conditions = ["stuned"]', "conditions: .* Did you mean 'stunned'"),
        (TROLL + 'resistances = "fire"', "resistances: it must be a list"),
        (TROLL + "max_hp = 10", "hp: 84 is more than max_hp"),
        (TROLL + "speed = -1", "speed: it must be at least 0, not -1"),
        (TROLL + "temp_hp = true", "temp_hp: it must be a whole number, not true"),
        (TROLL + 'proficiencies = ["Percepton"]', "Did you mean 'perception'"),
        (TROLL + "speed = nan", "speed: "),
        (TROLL + 'body = "dragn"', "Did you mean 'dragon'"),
        (TROLL + "hp = 3", "Cannot overwrite a value"),
        ("ac = 15", "hp: it is missing"),
        (TROLL.encode("utf-16"), "is not UTF-8 text"),
    ],
)
def test_invalid_target_file_error_names_the_file_and_key(run_shot, target, expected_error):
    with pytest.raises(SystemExit, match=f"troll.toml.*{expected_error}"):
        run_shot("", target)


@pytest.mark.parametrize(
    ("arguments", "extra_toml", "expected_error"),
    [
        ("--at wing", "", "Troll has no wing"),
        ("--at hed", "", "Did you mean 'head'"),
        ("--roll atack=3", "", "no roll called 'atack'. Did you mean 'attack'"),
        ("--roll attack", "", "--roll takes NAME=VALUE"),
        ("--roll attack=two", "", "'two' is not the face of a die"),
        ("--roll attack=21", "", "cannot show 21"),
        ("--choose rwo=1", "", "no choice called 'rwo'"),
        ("--rules limb-hpp", "", "Did you mean 'limb-hp'"),
        ("--option fallbak=true", "", "Did you mean 'fallback'"),
        ("--option fallback=perhaps", "", "fallback"),
        ("--damage 1d6*2", "", "Cannot read the formula"),
        ("--damage-type slashng", "", "Did you mean 'slashing'"),
        ("--bonus 99999999", "", "bonus"),
        ("--effect trip", "", "Add --rules freeform"),
        ("--rules freeform --effect tripp", "", "Did you mean 'trip'"),
        ("--rules freeform --ruling penality=-2", "", "Did you mean 'penalty'"),
        ("--rules freeform --feat", "", "freeform has no feat"),
        ("--attacker nobody.toml", "", "Cannot read nobody.toml"),
        ("--rules wound-tables --damage 2 --roll attack=19 --choose row=6", "", "'6' is no option for row"),
        ("--rules limb-hp", 'covered = ["Helmet"]', "covered: .* Did you mean 'helmet'"),
        ("--rules opposed-2d6", "armour_at = { fase = 3 }", "armour_at: .* Did you mean 'face'"),
    ],
)
def test_invalid_input_exits_with_an_error_message(run_shot, arguments, extra_toml, expected_error):
    with pytest.raises(SystemExit, match=expected_error):
        run_shot(arguments, TROLL + extra_toml)


def test_rejected_shot_prints_no_traceback_and_imports_no_server(tmp_path):
    (tmp_path / "troll.toml").write_text(TROLL)
    script = "from called_shots_bridge.cli import main; main()"
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        script,
        "shot",
        "--target",
        "troll.toml",
        "--at",
        "wing",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines()[-1].startswith("called-shots: Troll has no wing")
    assert not any(
        fragment in result.stderr for fragment in ("Traceback", "aiohttp", "bridge.server", "websockets")
    )

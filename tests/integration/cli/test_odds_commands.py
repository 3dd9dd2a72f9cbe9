"""`called-shots odds` and `called-shots simulate`: output and invalid input."""

import json

import pytest

TROLL = 'name = "Troll [big]"\ntype = "giant"\nac = 15\nhp = 84\nsaves = { str = 4, dex = 1, con = 5 }\n'


@pytest.fixture
def run_with_troll(tmp_path, run_cli):
    (tmp_path / "troll.toml").write_text(TROLL)
    return lambda command_line: run_cli(f"{command_line} --data .")


def test_odds_prints_json(run_with_troll):
    table = json.loads(run_with_troll("odds --target troll.toml --bonus 7 --damage 1d8+4 --json"))
    head = table["parts"][0]
    assert (table["plain"]["hit"], table["plain"]["wound"]) == pytest.approx((0.65, 0))
    assert table["plain"]["damage"] == pytest.approx(0.65 * 8.5 + 0.05 * 4.5)
    assert (head["part"], head["hit"], head["wound"]) == pytest.approx(("head", 0.3025, 0.3025))


def test_odds_prints_a_table(run_with_troll):
    output = run_with_troll(
        "odds --target troll.toml --bonus 7 --damage 1d8+4 --feat --option save_negates=true"
    )
    assert "against Troll [big]" in output
    assert next(output_line for output_line in output.splitlines() if "head" in output_line).split()[:2] == [
        "head",
        "42.3%",
    ]


def test_simulate_runs_each_combination_of_rules_options_and_aims(run_with_troll):
    command_line = "simulate --rules hit-locations --rules limb-hp --option save_negates=false,true"
    output = run_with_troll(
        f"{command_line} --aim never --aim head --foe.file troll.toml --foe.damage 2d6+4 --duels 10 --json"
    )
    rows = [
        (finding["rules"], finding["options"], finding["aim"]) for finding in json.loads(output)["findings"]
    ]
    assert rows[1:5] == [
        ("hit-locations", {"save_negates": False}, "head"),
        ("hit-locations", {"save_negates": True}, "never"),
        ("hit-locations", {"save_negates": True}, "head"),
        ("limb-hp", {}, "never"),
    ]


def test_simulate_prints_both_bounds_of_an_asymmetric_interval(run_with_troll):
    """The expected text is the Wilson interval for 0 successes in 10 trials."""
    assert " 0.0-27.8%" in run_with_troll("simulate --rules hit-locations --duels 10 --aim never")


def test_simulate_defaults_to_all_builtin_rulebooks(run_with_troll):
    assert (
        run_with_troll("simulate --duels 10 --aim never --aim head --aim leg --aim arm").count(" never ") == 7
    )


@pytest.mark.parametrize(
    ("command_line", "expected_error"),
    [
        ("odds --target troll.toml --damage 200d1000", "5,000,000 steps"),
        ("simulate --duels 1000000", "400,000 duels"),
        ("simulate --option save_negate=true", "Did you mean 'save_negates'?"),
    ],
)
def test_invalid_arguments_exit_with_an_error_message(run_with_troll, command_line, expected_error):
    with pytest.raises(SystemExit) as exit_info:
        run_with_troll(command_line)
    assert expected_error in exit_info.value.code

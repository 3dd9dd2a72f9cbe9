"""Runs the worked cases in `cases/`, and checks that the case runner detects a wrong case."""

from pathlib import Path

import pytest

from tests.unit.rules.case_runner import Case, CaseRunner, read_cases

CASE_FILES = sorted((Path(__file__).parent / "cases").glob("*.txt"))
CASES = [
    pytest.param(path.stem, case, id=f"{path.stem}-{case.name}")
    for path in CASE_FILES
    for case in read_cases(path)
]


@pytest.mark.parametrize(("rulebook_id", "case"), CASES)
def test_worked_case(rulebook_id, case):
    assert any(tokens[0] == "->" for _, tokens in case.lines)
    CaseRunner(rulebook_id).run_case(case)


@pytest.mark.parametrize(
    ("lines", "expected_error"),
    [
        (["shot head attack=10,18 damage=1", "-> hp=44"], "hp is '45', not '44'"),
        (["shot head attack=10,18"], "a die was rolled that the case does not list"),
        (["shot head attack=10,18 damage=1 save=3"], "these dice were not rolled"),
        (["shot wing"], "has no wing"),
    ],
)
def test_runner_fails_an_incorrect_case(lines, expected_error):
    case = Case("incorrect", [("inline", line.split()) for line in lines])
    with pytest.raises(AssertionError, match=expected_error):
        CaseRunner("hit-locations").run_case(case)

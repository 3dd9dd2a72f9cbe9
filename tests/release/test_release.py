import json
import sys
import tomllib
import zipfile

from tests.release.installs import ROOT, build_wheel, run_smoke_test
from tests.support.server_process import COMMAND, run_command


def test_unpacked_wheel_runs_and_serves_the_module(tmp_path):
    zipfile.ZipFile(build_wheel(tmp_path)).extractall(tmp_path / "site")
    program = (
        f"import called_shots_bridge as b; assert b.__file__.startswith({str(tmp_path)!r}); {COMMAND[-1]}"
    )
    run_smoke_test([sys.executable, "-c", program], tmp_path, PYTHONPATH=str(tmp_path / "site"))


def test_module_and_server_versions_match():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert json.loads((ROOT / "foundry-module/module.json").read_bytes())["version"] == project["version"]


def test_help_does_not_import_the_server(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    result = run_command("--help")
    assert ("serve" in result.stdout, "cyclopts" in result.stderr, "aiohttp" in result.stderr) == (
        True,
        True,
        False,
    )

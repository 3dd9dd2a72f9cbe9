"""Test each installation method: `python -m tests.release.installs`. It needs pip and uv."""

import io
import json
import os
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.server_process import ServerProcess

ROOT = Path(__file__).parents[2]
BIN = "Scripts" if sys.platform == "win32" else "bin"
# An environment in which neither the locale nor the console uses UTF-8.
NON_UTF8_ENVIRONMENT = {
    "LC_ALL": "C",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONUTF8": "0",
    "PYTHONIOENCODING": "cp437",
}


def build_wheel(directory):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", directory]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return next(directory.glob("*.whl"))


def run_smoke_test(command, directory, **environment):
    """Run the demo, resolve a shot, and download the module, a page and the manual."""
    options = {"cwd": directory, "env": os.environ | NON_UTF8_ENVIRONMENT | environment}

    def run_cli(*arguments):
        return subprocess.check_output([*command, *arguments], encoding="utf-8", **options)

    run_cli("demo", "--once", "--data", "data")
    assert "Old Beggar" in run_cli("log", "--data", "data")
    (directory / "ork.toml").write_text('name = "Großer Ork → d\'Été"\nac = 11\nhp = 59', encoding="utf-8")
    shot = ["shot", "--target", "ork.toml", "--at", "leg", "--damage", "9", "--roll", "attack=15,15"]
    assert "Großer Ork → d'Été: HP 59 → 50" in run_cli(*shot)
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with ServerProcess(directory / "data", command=command, **options) as server:
        manifest = json.load(fetch(f"{server.address}/foundry/module.json"))
        names = zipfile.ZipFile(io.BytesIO(fetch(manifest["download"]).read())).namelist()
        assert fetch(f"{server.address}/shared/body-diagram.mjs").status == 200
        assert b"<title>" in fetch(f"{server.address}/console").read()
        assert b"<h1 id=" in fetch(f"{server.address}/manual").read()
        assert fetch(f"{server.address}/manual/images/overlay.png").status == 200
    module = ROOT / "foundry-module"
    module_files = {path.relative_to(module).as_posix() for path in module.rglob("*") if path.is_file()}
    assert set(names) == {name for name in module_files if not name.startswith("types/")}


def install_with_pip(source, directory):
    subprocess.run([sys.executable, "-m", "venv", directory / "venv"], check=True)
    subprocess.run(
        [directory / "venv" / BIN / "python", "-m", "pip", "install", "--quiet", source], check=True
    )
    return directory / "venv" / BIN / "called-shots"


def install_with_uv_tool(source, directory):
    tool_directories = {"UV_TOOL_DIR": str(directory / "tools"), "UV_TOOL_BIN_DIR": str(directory / "bin")}
    command = ["uv", "tool", "install", "--quiet", "--python", sys.executable, source]
    subprocess.run(command, env=os.environ | tool_directories, check=True)
    return directory / "bin" / "called-shots"


if __name__ == "__main__":
    with TemporaryDirectory() as wheel_directory:
        for source in (build_wheel(Path(wheel_directory)), f"git+{ROOT.as_uri()}"):
            for install in (install_with_pip, install_with_uv_tool):
                with TemporaryDirectory() as directory:
                    run_smoke_test([install(source, Path(directory))], Path(directory))
                print("ok", install.__name__, source)

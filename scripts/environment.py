"""Install the checkout into `.venv` at the pinned versions."""

import subprocess
import sys
import venv
from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if sys.platform == "win32" else "bin")


def install_project(extra: str) -> None:
    """Install the project with the dependency group `extra`, unless these pins are already installed."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    marker_file = VENV / f"installed-{extra}-{sha256(pins).hexdigest()[:12]}"
    if marker_file.exists():
        return
    print("Installing Called Shots into .venv ...", flush=True)
    venv.create(VENV, with_pip=True)
    pip_arguments = ["install", "--quiet", "-c", "constraints.txt", "-e", f".[{extra}]"]
    if subprocess.run([BIN / "python", "-m", "pip", *pip_arguments], cwd=ROOT).returncode:
        sys.exit("The install failed, for the reason above. Called Shots needs Python 3.11 or later.")
    marker_file.touch()

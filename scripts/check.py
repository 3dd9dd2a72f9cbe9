"""Install the test dependencies, then run every linter, type check and test.

With `--unit`, run only the unit tests. Other arguments are passed to pytest.
"""

import os
import shutil
import subprocess
import sys

from environment import BIN, ROOT, install_project

PRINT_CHROMIUM_PATH = """from playwright.sync_api import sync_playwright
with sync_playwright() as playwright: print(playwright.chromium.executable_path)"""


def run_command(*command: object) -> None:
    """Run `command` in the repository's root, and exit if it fails."""
    print("$", *command, flush=True)
    if subprocess.run([str(argument) for argument in command], cwd=ROOT).returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")


def install_programs() -> None:
    """Install Chromium for the browser tests, and nginx for the proxy test, which is skipped without it."""
    executables = {
        "chromium-headless-shell": os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell"),
        "nginx-light": shutil.which("nginx"),
    }
    missing_packages = [package for package, executable in executables.items() if not executable]
    if missing_packages and shutil.which("apt-get") and os.geteuid() == 0:
        run_command("apt-get", "update", "-qq")
        run_command("apt-get", "install", "-y", "-qq", *missing_packages)
    elif "chromium-headless-shell" in missing_packages and not shutil.which("chromium"):
        run_command(BIN / "playwright", "install", "chromium")
        path = subprocess.check_output([BIN / "python", "-c", PRINT_CHROMIUM_PATH], text=True)
        os.environ["CHROMIUM"] = path.strip()


def run_static_checks() -> None:
    run_command(BIN / "ruff", "check")
    run_command(BIN / "ruff", "format", "--check")
    run_command(BIN / "mypy")
    run_command(BIN / "lint-imports")
    run_command(npm, "run", "--silent", "lint")
    run_command(npm, "run", "--silent", "types")


npm = shutil.which("npm") or sys.exit("The tests need Node 20 or later, with npm.")
pytest_arguments = sys.argv[1:]
install_project("dev")
if "--unit" in pytest_arguments:
    pytest_arguments[pytest_arguments.index("--unit")] = "tests/unit"
else:
    run_command(npm, "install", "--no-audit", "--no-fund")
    install_programs()
    run_static_checks()
run_command(npm, "run", "--silent", "test")
# A browser test often waits for another process, so one more worker than cores keeps them busy.
worker_count = (os.cpu_count() or 1) + 1
run_command(BIN / "pytest", "-q", f"--numprocesses={worker_count}", "--dist=worksteal", *pytest_arguments)

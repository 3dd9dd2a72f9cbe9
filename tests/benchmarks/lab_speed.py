"""Time of the lab against release 0.1, through the command and the library, start-up included."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from tests.support.release_0_1 import REPOSITORY, build_environment, export_release

PROGRAMS = {
    "lab_command": "from called_shots_bridge.cli import main; main()",
    "lab_library": """
from msgspec.structs import replace
from called_shots import lab, rulebook
names = "hit-locations", "freeform", "limb-hp", "limb-percent", "wound-tables", "opposed-2d6"
scenario_type = getattr(lab, "Scenario", None) or lab.Trial  # its name in release 0.1
hero, foe = replace(lab.HERO, aim="best"), replace(lab.VETERAN, aim="best")
lab.simulate([scenario_type(rulebook(name), hero, foe) for name in names], 100, 1)
""",
}
ARGUMENTS = ("simulate", "--duels", "100")


def run_benchmark(quick: bool) -> dict[str, float]:
    """Return times in milliseconds and the ratio of release 0.1's time to ours (higher is better)."""
    metrics = {}
    with TemporaryDirectory() as directory_name:
        release_directory = Path(directory_name)
        export_release(release_directory)
        for name, program in PROGRAMS.items():
            _, *samples = [  # The first pair writes the bytecode caches.
                [_time_program(program, source) for source in (REPOSITORY, release_directory)]
                for _ in range(2 if quick else 6)
            ]
            our_ms, baseline_ms = map(median, zip(*samples, strict=True))
            metrics[f"{name}_vs_baseline"] = round(baseline_ms / our_ms, 2)
            metrics |= {f"{name}_ms": round(our_ms), f"{name}_baseline_ms": round(baseline_ms)}
    return metrics


def _time_program(program: str, source_directory: Path) -> float:
    """Return the CPU milliseconds of `program`, or wall time on Windows, which reports no child CPU time."""

    def read_clock() -> float:
        times = os.times()
        return perf_counter() if sys.platform == "win32" else times.children_user + times.children_system

    start = read_clock()
    subprocess.run(
        [sys.executable, "-c", program, *ARGUMENTS],
        env=build_environment(source_directory),
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return (read_clock() - start) * 1000

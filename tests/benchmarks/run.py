"""Measure the figures in docs/performance.md: ratios within one run, with their absolute times."""

import argparse
import json
import sys
from importlib import import_module
from pathlib import Path

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
BENCHMARK_NAMES = sorted(path.stem.removesuffix("_speed") for path in BENCHMARK_DIRECTORY.glob("*_speed.py"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--quick", action="store_true", help="fewer repeats, and a smaller large table")
    parser.add_argument("--only", action="append", choices=BENCHMARK_NAMES, help="measure just this part")
    arguments = parser.parse_args()
    sys.path.insert(0, str(BENCHMARK_DIRECTORY.parents[1]))
    metrics = {}
    for benchmark_name in arguments.only or BENCHMARK_NAMES:
        metrics |= import_module(f"tests.benchmarks.{benchmark_name}_speed").run_benchmark(arguments.quick)
    if arguments.json:
        print(json.dumps(metrics, indent=2))
    else:
        print(*(f"{name:40}{value}" for name, value in metrics.items()), sep="\n")


if __name__ == "__main__":
    main()

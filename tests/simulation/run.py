"""Runs seeded scenarios and checks their invariants: `python -m tests.simulation.run 10000`."""

import argparse
import subprocess
import sys
import traceback
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

from msgspec import json

from called_shots_bridge.application import command_processor, table_reset
from called_shots_bridge.runtime import table_host
from called_shots_bridge.server import dispatch, session
from tests.simulation.invariants import InvariantChecker
from tests.simulation.recorder import record_transitions
from tests.simulation.scenario import Scenario
from tests.simulation.server import RULEBOOKS, FakeClock

NODE_ENTRY_POINT = Path(__file__).parent / "foundry" / "main.mjs"


class Simulation:
    def __init__(self, node, clock, transitions):
        self._transitions = transitions
        self.hp_statistics = Counter()
        """The number of events of each source that the HP model replayed, over all seeds."""
        self._node, self._clock, self._crashes = node, clock, []
        self.command_counts = Counter()
        """The number of journal entries of each kind, over all seeds."""
        self.faults = None
        """The faults that every scenario injects, or None for a random subset."""
        self.checker = None
        self._read_message()

    def run_seed(self, seed, trace=False):
        """Run the scenario of `seed`, and return its crashes and invariant violations."""
        self._crashes = []
        command_processor.SNAPSHOT_INTERVAL = (7, 25, 60, 200, 200)[seed % 5]
        self._transitions.clear()
        scenario = Scenario(seed, self._clock, self._transitions)
        self._write_message(scenario.build_setup_message() | {"faults": self.faults})
        while "report" not in (message := self._read_message()):
            self._write_message(reply := scenario.run_steps(**message))
            if trace:
                print(message["now"], *message["steps"], *reply["frames"], sep="\n    ")
        self.checker = InvariantChecker(scenario, message["report"], self.hp_statistics)
        self.command_counts.update(entry.kind for entry in self.checker.entries)
        return self._crashes + self.checker.find_violations()

    def exception(self, _message):
        self._crashes.append(f"crash: {traceback.format_exc()}")

    def info(self, *_, **__):
        """Discard the event. This object replaces the server's logger, and records only exceptions."""

    error = warning = info

    def _write_message(self, message):
        self._node.stdin.write(json.encode(message) + b"\n")
        self._node.stdin.flush()

    def _read_message(self):
        line = self._node.stdout.readline()
        assert line, "The Node process closed its stdout."
        return json.decode(line)


@contextmanager
def start_simulation(mutation=None):
    """Yield a `Simulation`. `mutation` has the `replacements` to make in the module source `file`."""
    command, clock = ["node", NODE_ENTRY_POINT, json.encode(mutation).decode()], FakeClock()
    with ExitStack() as stack:
        node = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        simulation = Simulation(node, clock, stack.enter_context(record_transitions()))
        stack.enter_context(patch.multiple(table_host, time=clock, asyncio=clock, log=simulation))
        stack.enter_context(patch.multiple(dispatch, time=clock, log=simulation))
        stack.enter_context(patch.multiple(session, asyncio=clock))
        stack.enter_context(patch.multiple(table_reset, time=clock, RulebookRegistry=lambda *_: RULEBOOKS))
        stack.enter_context(patch.object(command_processor, "SNAPSHOT_INTERVAL"))
        yield simulation


def iter_failures(simulation, seeds, trace=False):
    for seed in seeds:
        if violations := simulation.run_seed(seed, trace):
            yield f"Seed {seed}: " + "\n    ".join(violations)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="the number of seeds to run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--trace", action="store_true", help="print every frame")
    options = parser.parse_args()
    seeds, failed_seeds = iter(range(options.first, options.first + options.count)), []
    command_counts, hp_statistics, is_finished = Counter(), Counter(), False
    while not is_finished:
        with start_simulation() as simulation:
            try:
                for seed in seeds:
                    for failure in iter_failures(simulation, [seed], options.trace):
                        print(failure, flush=True)
                        failed_seeds.append(seed)
                is_finished = True
            except Exception:  # the two processes are no longer in step, so both start again
                print(f"Seed {seed}: {traceback.format_exc()}", flush=True)
                failed_seeds.append(seed)
        command_counts += simulation.command_counts
        hp_statistics += simulation.hp_statistics
    print(f"Commands: {dict(command_counts.most_common())}\nHP model: {dict(hp_statistics.most_common())}")
    print(f"{len(failed_seeds)} of {options.count} seeds failed.", *failed_seeds)
    return bool(failed_seeds)


if __name__ == "__main__":
    sys.exit(main())

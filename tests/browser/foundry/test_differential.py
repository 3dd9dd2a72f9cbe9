"""Seeded random play, compared with an independent ledger and with a world that has no module.

`DIFFERENTIAL_SEEDS=1-50` selects other seeds, with both bounds included.
"""

import json
import os
from difflib import unified_diff

import pytest

from tests.browser.foundry.differential.runner import ScenarioRunner
from tests.browser.foundry.differential.scenario import ScenarioBuilder
from tests.browser.foundry.session import FoundrySession
from tests.fakes.foundry import World
from tests.fakes.foundry.versions import VERSIONS

STEP_COUNT = 60


def parse_seeds(default: str) -> range:
    first, _, last = os.environ.get("DIFFERENTIAL_SEEDS", default).partition("-")
    return range(int(first), int(last or first) + 1)


@pytest.mark.parametrize("seed", parse_seeds("21-22"))
async def test_hp_equals_the_ledger(session, seed):
    steps = ScenarioBuilder(seed, has_called_shots=True).build_steps(STEP_COUNT)
    await ScenarioRunner(session.world, session).play_steps(steps)


@pytest.mark.parametrize("seed", parse_seeds("10"))
async def test_play_without_called_shots_equals_play_without_the_module(profile_pool, versions, server, seed):
    steps = ScenarioBuilder(seed, has_called_shots=False).build_steps(STEP_COUNT)
    if server.process.poll() is not None:
        server.start()
    results = []
    for has_module in (True, False):
        async with World(profile_pool) as world:
            world.server.versions = VERSIONS[versions]
            runner = ScenarioRunner(world, FoundrySession(world, server) if has_module else None)
            await runner.play_steps(steps)
            assert not world.take_errors()
            results.append(json.dumps([runner.describe_chat_log(), runner.states], indent=1).splitlines())
    difference = "\n".join(unified_diff(*results, "with the module", "without it", n=10))
    assert not difference, difference

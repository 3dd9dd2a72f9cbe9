"""Compares the HP timeline with the reference model, over random histories, through a real socket."""

from collections import Counter

import pytest

from tests.support.hp_histories import HOST_TYPES, HistoryPlayer

STEP_COUNT = 60


@pytest.mark.parametrize("seed", range(1000, 1003))
@pytest.mark.parametrize("host_name", HOST_TYPES)
async def test_totals_and_questions_match_the_model(harness, host_name, seed):
    host_type, statistics = HOST_TYPES[host_name], Counter()
    client = await (harness.connect_gm() if host_type.role == "gm" else harness.connect_foundry())
    await HistoryPlayer(client, host_type, seed, statistics).play_steps(STEP_COUNT)
    assert statistics["Undo"]

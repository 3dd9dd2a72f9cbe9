"""The stream delay under steps of the wall clock, across a restart and across a reboot."""

import time
from types import SimpleNamespace

import pytest

from called_shots_bridge.application.delay_clock import resume_delay_clock
from called_shots_bridge.protocol import commands as c
from tests.support.publishing_table import PublishingTable
from tests.support.server_fixtures import serve_in_process
from tests.support.shots import send_miss


@pytest.fixture
def step_wall_clock(monkeypatch):
    read_time = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: read_time() + seconds)


async def test_lines_keep_their_order_if_the_wall_clock_steps_back(harness, gm, step_wall_clock):
    viewer = await harness.connect_viewer(gm)
    await gm.send_command(c.ConfigureStream, delay=0.3)
    start = time.monotonic()
    await send_miss(gm, "First")
    step_wall_clock(-3600)
    await send_miss(gm, "Second")
    assert [line.incident.target for line in await viewer.read_lines(2)] == ["First", "Second"]
    assert time.monotonic() - start >= 0.3


async def test_no_line_is_early_if_the_wall_clock_steps_forward(tmp_path, step_wall_clock):
    async with serve_in_process(tmp_path) as harness:
        gm = await harness.connect_gm()
        await gm.send_command(c.ConfigureStream, delay=600)
        await send_miss(gm, "First")
        step_wall_clock(3600)
        await send_miss(gm, "Second")
        assert (await harness.connect_viewer(gm)).welcome.latest == 0
    step_wall_clock(7200)
    async with serve_in_process(tmp_path) as harness:
        gm = await harness.connect_client(gm.token)
        await gm.send_command(c.Mark)
        assert (await harness.connect_viewer(gm)).welcome.latest == 0


@pytest.mark.parametrize(
    ("stored_clock", "monotonic", "wall_seconds", "expected_seconds"),
    [
        (5000, 5010, 3600, 20),
        (5000, 5010, -3600, 20),
        (5000, 8, 25, 5),
        (5000, 8, -3600, 30),
        (None, 5010, 25, 5),
    ],
    ids=["restart, forward", "restart, back", "reboot", "reboot, back", "format 1"],
)
def test_remaining_delay_after_loading(stored_clock, monotonic, wall_seconds, expected_seconds):
    table = PublishingTable(delay=30)
    table.processor.delay_clock = stored_clock and (lambda: stored_clock)
    table.send_command(c.Mark)
    table.reload()
    wall_time = table.command_count + wall_seconds
    clocks = SimpleNamespace(time=lambda: wall_time, monotonic=lambda: monotonic)
    table.processor.delay_clock = resume_delay_clock(table.state, clocks)
    monotonic += expected_seconds - 1
    table.advance_clock(0)
    assert table.public_texts == []
    monotonic += 1
    table.advance_clock(0)
    assert table.public_texts == ["The recording starts."]

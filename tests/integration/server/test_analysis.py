"""Odds and simulation queries: results, permissions and the worker processes."""

import asyncio
import os
import select
import sys

import pytest

import called_shots as cs
from called_shots import lab
from called_shots.model.body import Correction, CustomPart
from called_shots_bridge.analysis import job_manager, worker_pool
from called_shots_bridge.protocol import commands as c
from tests.support.assertions import capture_error
from tests.support.clients import HERO, SWORD, build_ogre_sheet, build_sheet

LONG_SIMULATION = c.Simulate("long", (c.Variant("hit-locations", aim="never"),), duels=200_000)


async def get_hit_chances(client, target="ogre", **fields):
    odds = (await client.send_command(c.GetOdds, target, SWORD, **fields)).odds
    return {row.part: row.hit for row in (odds.plain, *odds.parts)}


async def start_long_simulation(client):
    """Send `LONG_SIMULATION`, and return its task once it has reported progress."""
    simulation = asyncio.create_task(client.send(LONG_SIMULATION))
    await client.wait_until(lambda: client.progress and client.progress.done)
    return simulation


async def test_odds_use_the_tables_rules_wounds_and_exceptions(gm):
    assert (await get_hit_chances(gm, build_ogre_sheet()))["head"] == pytest.approx(0.75**2)
    await gm.send_shot(build_ogre_sheet(), "head", attack=(15, 15))
    assert (await get_hit_chances(gm, attacker="hero"))["head"] == pytest.approx(
        0.75
    )  # the target is stunned
    await gm.send_command(c.SetExceptions, "ogre", save_negates=True)
    head = (await gm.send_command(c.GetOdds, "ogre", SWORD)).odds.parts[0]
    assert head.wound < head.hit
    await gm.send_command(c.Configure, "wound-tables")
    assert list(await get_hit_chances(gm)) == ["plain"]


async def test_sheet_in_a_query_is_not_stored(gm):
    await get_hit_chances(gm, build_ogre_sheet(), attacker=HERO)
    assert (await capture_error(get_hit_chances(gm))).code == "not-found"


async def test_player_odds_require_the_setting_and_omit_secrets(harness, gm):
    await gm.send_command(
        c.CorrectBody,
        build_ogre_sheet(),
        Correction("dragon", {}, (CustomPart("weak-scale", "heart"),), "humanoid"),
    )
    assert (await capture_error(get_hit_chances(gm, for_player=True))).code == "forbidden"
    await gm.send_command(c.Configure, players_see_odds=True)
    assert (await gm.send_command(c.GetMenu)).menu.players_see_odds
    assert {"weak-scale", "left-wing"} <= set(await get_hit_chances(gm))
    assert set(await get_hit_chances(gm, for_player=True)) == set(
        await get_hit_chances(gm, build_sheet("guard"))
    )
    assert (
        await capture_error(get_hit_chances(gm, build_sheet("lurker", hidden=True), for_player=True))
    ).code == "forbidden"
    assert (await capture_error(get_hit_chances(await harness.connect_viewer(gm)))).code == "forbidden"


async def test_worker_survives_invalid_and_oversized_requests(gm):
    error = await capture_error(gm.send_command(c.GetOdds, build_ogre_sheet(), cs.Weapon.of("200d1000")))
    assert (error.code, "5,000,000" in str(error)) == ("too-large", True)
    assert (
        await capture_error(gm.send_command(c.GetOdds, build_ogre_sheet(), cs.Weapon()))
    ).field == "weapon.damage"
    assert (
        await capture_error(gm.send_command(c.Simulate, LONG_SIMULATION.variants, duels=10**9))
    ).code == "too-large"
    assert (await capture_error(gm.send_command(c.Simulate, (c.Variant("chess"),)))).code == "invalid"
    assert await get_hit_chances(gm, build_ogre_sheet())


async def test_simulation_matches_the_library_result(gm):
    await gm.send_shot(build_ogre_sheet(), None, attack=15)
    variant = c.Variant("limb-hp", {"shock": True}, "arm", "never")
    report = await gm.send_command(c.Simulate, (variant,), foe=c.Duellist("ogre", SWORD, 1), duels=30, seed=4)
    hero, foe = (
        lab.Fighter(lab.HERO.creature, SWORD, 2, "arm"),
        lab.Fighter(cs.Creature.of(build_ogre_sheet().stats), SWORD),
    )
    assert list(report.findings) == lab.simulate(
        [lab.Scenario(cs.rulebook("limb-hp"), hero, foe, {"shock": True})], 30, 4
    )


async def test_shots_and_odds_are_served_during_a_simulation_until_it_is_cancelled(harness, gm):
    workers = harness.server.workers
    assert workers.lab.process is workers.odds.process is None
    simulation = await start_long_simulation(gm)
    process = workers.lab.process
    assert (await gm.send_shot(build_ogre_sheet(), "head", attack=(15, 15))).status == "done"
    assert await get_hit_chances(gm)
    assert not simulation.done()
    await gm.send_command(c.Cancel, LONG_SIMULATION.id)
    assert (await capture_error(simulation)).code == "cancelled"
    await process.wait()
    assert (await gm.send_command(c.Simulate, LONG_SIMULATION.variants, duels=10)).findings


async def test_simulation_queue_is_bounded_and_is_cancelled_on_disconnect(harness, gm):
    simulation = await start_long_simulation(gm)
    process = harness.server.workers.lab.process
    queued = [
        asyncio.create_task(gm.send_command(c.Simulate, LONG_SIMULATION.variants, duels=10))
        for _ in range(job_manager.MAX_SIMULATION_JOBS)
    ]
    assert (await capture_error(queued.pop())).code == "busy"
    await gm.__aexit__(None, None, None)
    await asyncio.gather(simulation, *queued, return_exceptions=True)
    await process.wait()


async def test_dead_worker_is_replaced_and_idle_worker_exits(harness, gm, monkeypatch):
    monkeypatch.setattr(worker_pool, "IDLE_TIMEOUT_SECONDS", 0.05)
    simulation = await start_long_simulation(gm)
    harness.server.workers.lab.process.kill()
    assert (await capture_error(simulation)).code == "internal"
    await gm.send_command(c.Simulate, LONG_SIMULATION.variants, duels=10)
    if process := harness.server.workers.lab.process:
        await process.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="requires /proc")
async def test_workers_exit_when_the_server_is_killed(subprocess_harness):
    gm = await subprocess_harness.connect_gm()
    await get_hit_chances(gm, build_ogre_sheet())
    simulation, pid = await start_long_simulation(gm), subprocess_harness.server.process.pid
    with open(f"/proc/{pid}/task/{pid}/children") as file:  # noqa: ASYNC230, PTH123
        children = [os.pidfd_open(int(child)) for child in file.read().split()]
    assert len(children) == 2
    subprocess_harness.server.kill()
    simulation.cancel()
    for child in children:
        assert (await asyncio.to_thread(select.select, [child], [], [], 30))[0]
        os.close(child)

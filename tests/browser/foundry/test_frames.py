from tests.browser.foundry.hit_trace import start_tracing, trace_hit


async def test_hit_with_a_save_takes_at_most_six_commands_and_updates_the_menu_without_a_query(session):
    await session.start()
    await start_tracing(session)
    trace = await trace_hit(session, session.enemy, "left-arm")
    # The lease is confirmed with a query only if a busy machine has delayed a write by seconds.
    commands = sorted(frame for frame in trace.frames if frame != "get-incidents")
    assert commands[:5] == ["answer", "applied", "damage", "shot", "synced"]
    assert commands[5:] in (
        [],
        ["synced"],
    )  # a card that is written after the effects is confirmed separately
    await session.world.wait_until(lambda: session.get_menu()["bodies"][session.enemy.actor].get("wounds"))

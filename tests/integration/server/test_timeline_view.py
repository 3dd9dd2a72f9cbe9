"""What the GM sees of an HP timeline: `get-timeline`, previews and replay notes."""

import pytest

from called_shots import Remedy, Weapon
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.views.gm.timeline import build_timeline_reply
from tests.support.clients import HERO, build_ogre_sheet
from tests.support.in_memory_table import InMemoryTable
from tests.support.shots import HIT_FACES, deal_damage


async def list_entries(client):
    return (await client.send_command(c.GetTimeline, "ogre")).entries


async def test_timeline_lists_each_event_and_incident_once(gm):
    await gm.send_command(c.Seen, (build_ogre_sheet(),))
    assert await list_entries(gm) == ()
    shot = await deal_damage(gm, "ogre", 9, None)
    wound = await gm.send_command(c.AddWound, "ogre", "arm-useless", "left-arm")
    await gm.send_command(c.Seen, (build_ogre_sheet(hp=20, temp_hp=5),))
    edit, wound_entry, shot_entry = await list_entries(gm)
    assert (edit.incident, edit.event.checkpoint, edit.event.after.temp_hp) == (None, True, 5)
    assert edit.event.text == "Granted 5 temporary HP. HP set to 20, by hand or for an unknown reason."
    assert (wound_entry.incident.id, wound_entry.event) == (wound.incident, None)
    assert (shot_entry.incident.id, shot_entry.event.before.hp, shot_entry.event.after.hp) == (
        shot.id,
        59,
        50,
    )


@pytest.mark.parametrize("is_reported", [False, True])
async def test_healing_in_foundry_shares_an_entry_with_the_cure_that_it_caused(foundry, is_reported):
    await foundry.report_hit(build_ogre_sheet(), "left-leg", 9, private=True)
    operation = await foundry.confirm_operation("ogre")
    await foundry.send_command(c.AddWound, "ogre", "arm-useless", "left-arm")
    sheet = build_ogre_sheet(hp=50, last_operation=operation.id)
    if is_reported:
        healed_sheet = build_ogre_sheet(last_operation=operation.id)
        await foundry.send_command(c.HpChanged, healed_sheet, 9, 50, cause=c.HpCause(healing=30))
    remedy = Remedy(30, "magic", spell="lesser-restoration", level=2)
    await foundry.send_command(c.GiveCare, sheet, remedy, reported=is_reported)
    healing, _, shot = await list_entries(foundry)
    assert (healing.incident.kind, healing.event.text, healing.event.after.hp) == (
        "care",
        "Healed for 30.",
        59,
    )
    assert shot.event.secret


async def test_timeline_is_refused_to_a_viewer_and_for_an_unknown_creature(harness, gm):
    with pytest.raises(ProtocolError, match="no creature"):
        await list_entries(gm)
    await deal_damage(gm, build_ogre_sheet(), 9, None)
    with pytest.raises(ProtocolError) as refusal:
        await list_entries(await harness.connect_viewer(gm))
    assert refusal.value.code == "forbidden"


def test_pages_cover_the_timeline_in_order_and_a_segment_can_be_sought():
    table, timestamps = InMemoryTable(), []
    table.send_command(c.Seen, (build_ogre_sheet(hp=500, max_hp=500),))
    for index in range(150):
        if index % 3:
            table.send_command(c.Shoot, HERO, "ogre", Weapon.of("1", "slashing", 7), faces=HIT_FACES)
        else:
            table.send_command(c.AddWound, "ogre", "leg-hurt", "left-leg", f"{index + 1} rounds")
        timestamps.insert(0, table.command_count)

    def get_page(cursor):
        context = table.processor.create_dry_run_context(None, 0)
        return build_timeline_reply(context, c.GetTimeline("query", "ogre", cursor))

    pages = [get_page(None)]
    while pages[-1].next:
        pages.append(get_page(pages[-1].next))
    assert [len(page.entries) for page in pages] == [32, 32, 32, 32, 22]
    assert [entry.at for page in pages for entry in page.entries] == timestamps
    sought = get_page(c.TimelineCursor(1)).entries
    assert next(entry.event for entry in sought if entry.event).after.hp == 500 - 32
    start = timestamps.index(sought[0].at)
    assert [entry.at for entry in sought] == timestamps[start : start + 32]
    assert get_page(c.TimelineCursor(10**6, 10**6, 10**6)) == pages[0]
    assert get_page(c.TimelineCursor(0)).next is None


async def test_preview_and_incident_have_the_replay_notes(gm):
    shot = await deal_damage(gm, build_ogre_sheet(hp=20), 15, None)
    await gm.send_command(c.GiveCare, "ogre", Remedy(8))
    preview = await gm.send_command(c.GetPreview, c.Amend("amend", shot.id, shot.revision, multiplier=2))
    note = "With this change, Ogre would have dropped to 0 HP."
    assert (preview.changes, preview.has_later_events) == (("Ogre: 13 → 8 HP", note), True)
    amended = await gm.send_override(c.Amend, shot, multiplier=2)
    assert amended.replay_notes == (note,)
    assert note not in amended.working


async def test_preview_states_a_total_that_does_not_change(gm):
    shot = await deal_damage(gm, build_ogre_sheet(), 10, None)
    await gm.send_command(c.GiveCare, "ogre", Remedy(10))
    preview = await gm.send_command(c.GetPreview, c.Undo("undo", shot.id, shot.revision))
    assert preview.changes == ("Ogre stays at 59 HP",)


async def test_cancelled_override_is_listed_as_cancelled(gm):
    shot = await deal_damage(gm, build_ogre_sheet(), 20, None)
    await gm.send_command(c.Seen, (build_ogre_sheet(hp=30),))
    await gm.send_override(c.Undo, shot)
    await gm.send_command(c.DropIncident, shot.id)
    reverted = gm.incidents[shot.id]
    assert (reverted.status, [entry.kind for entry in reverted.overrides]) == ("done", ["undo", "cancel"])


async def test_facts_include_the_ac_bonus_of_an_earlier_amend(gm):
    shot = await gm.send_shot(build_ogre_sheet(), None, attack=7, damage=5)
    await gm.send_override(c.Amend, shot, ac_bonus=5)
    assert (await gm.send_command(c.GetFacts, shot.id)).facts.ac == 16
    await gm.send_override(c.Amend, shot, ac=11)
    assert ((await gm.send_command(c.GetFacts, shot.id)).facts.ac, gm.creatures["ogre"].hp) == (11, 50)

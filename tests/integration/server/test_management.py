"""The requests behind the console's Home tab: setup progress, tables, codes, devices and the module."""

import json
from importlib.metadata import version

import aiohttp
import pytest

from called_shots import Remedy
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.client import pair
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.server import rehearsal
from called_shots_bridge.server.management_queries import MAX_CODES_PER_TABLE
from tests.support.clients import build_ogre_sheet, send_request


def list_done_steps(setup):
    return [name for name in ("is_paired", "has_chosen_rules", "has_rehearsed") if getattr(setup, name)]


async def test_setup_steps_tick_as_the_server_sees_them(harness):
    host = await harness.connect_host()
    assert list_done_steps(await host.send_command(c.GetSetup)) == []
    with pytest.raises(ProtocolError):
        await pair(harness.url, "AAAA-AAAA", "Foundry", c.World("world", "World"))
    assert (await host.send_command(c.GetSetup)).has_failed_pairing

    code = (await host.send_command(c.GetPairingCode, for_foundry=True)).code
    paired = await pair(harness.url, code, "Foundry", c.World("world", "World"))
    assert paired.table != host.welcome.table
    await host.send_shot(build_ogre_sheet(), None)  # Practice does not become the default table.
    campaign = await harness.connect_client(host.token)
    assert campaign.welcome.table == paired.table
    assert list_done_steps(await campaign.send_command(c.GetSetup)) == ["is_paired", "has_rehearsed"]
    await campaign.send_command(c.Configure, rules=campaign.settings.rules)
    setup = await campaign.send_command(c.GetSetup)
    assert (setup.has_chosen_rules, setup.has_failed_pairing) == (True, False)


async def test_overlay_step_ticks_only_for_obs_and_until_its_link_is_revoked(harness, gm):
    token = (await gm.send_command(c.GetViewerLink)).token
    for user_agent, expected in (("Chrome/103.0", False), ("Chrome/103.0 OBS/30.0.2", True)):
        async with harness.open_socket(token, user_agent_header=user_agent):
            await gm.send_command(c.Blank)  # Its commit follows the overlay's write.
        assert (await gm.send_command(c.GetSetup)).has_overlay == expected
    await gm.send_command(c.Revoke, harness.server.auth.find_device(token).id)
    assert not (await gm.send_command(c.GetSetup)).has_overlay


@pytest.mark.parametrize(
    ("module_version", "expected"),
    [(None, "older"), ("0.0.9", "older"), (version("called-shots"), "current"), ("10.0.0", "newer")],
)
async def test_connected_module_version_is_compared_with_the_servers(harness, module_version, expected):
    token, gm = await harness.create_token("world"), await harness.connect_gm()
    assert (await gm.send_command(c.GetSetup)).module_status is None
    async with harness.open_socket() as socket:
        await send_request(
            socket, {"type": "hello", "protocol": PROTOCOL, "token": token, "version": module_version}
        )
        assert (await gm.send_command(c.GetSetup)).module_status == expected


async def test_module_is_installed_and_updated_in_one_request(harness, foundry_directory):
    host = await harness.connect_host()
    assert (await host.send_command(c.GetInstallation)).directory is None
    with pytest.raises(ProtocolError, match="Download the zip"):
        await host.send_command(c.InstallModule)
    manifest = foundry_directory / "Data/modules/called-shots-bridge/module.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text('{"version": "0.0.1"}')
    assert (await host.send_command(c.GetInstallation)).status == "older"
    assert (await host.send_command(c.InstallModule)).status == "current"
    assert json.loads(manifest.read_bytes())["manifest"].startswith(harness.server.address)


async def test_table_is_created_paired_and_renamed(harness):
    host = await harness.connect_host()
    table_id = (await host.send_command(c.CreateTable, "  Curse\nof Strahd ")).table
    console = await harness.connect_client(host.token)
    assert (console.welcome.table, console.welcome.title) == (table_id, "Curse of Strahd")
    code = (await console.send_command(c.GetPairingCode, for_foundry=True)).code
    assert (await pair(harness.url, code, "Foundry", c.World("world", "World"))).table == table_id

    for title, message in (
        ("curse of strahd", "Another table"),
        ("practice", "Another table"),
        (" \u200b\xa0", "visible character"),
        ("x" * 201, "at most 200 characters"),
    ):
        with pytest.raises(ProtocolError, match=message):
            await host.send_command(c.CreateTable, title)
    with pytest.raises(ProtocolError, match="no such table"):
        await host.send_command(c.RenameTable, host.welcome.table, "Campaign")
    await host.send_command(c.RenameTable, table_id, "x" * 200)
    assert (await harness.connect_client(host.token)).welcome.title == "x" * 200


async def test_code_from_a_console_opens_only_its_table(harness, foundry):
    host = await harness.connect_host()
    for client in (host, foundry):
        paired = await pair(harness.url, (await client.send_command(c.GetPairingCode)).code, "Phone")
        assert (paired.table, paired.host) == (foundry.welcome.table, False)


async def test_no_world_takes_a_table_that_holds_practice(harness, gm):
    world = c.World("world", "World")
    with pytest.raises(ProtocolError, match="practice table"):
        await pair(harness.url, (await gm.send_command(c.GetPairingCode, for_foundry=True)).code, "", world)
    host = await harness.connect_host()
    await host.send_command(c.CreateTable, "Campaign")
    console = await harness.connect_client(host.token)
    await console.send_shot(build_ogre_sheet(), None)
    code = (await console.send_command(c.GetPairingCode, for_foundry=True)).code
    assert (await pair(harness.url, code, "", world)).table not in (gm.welcome.table, console.welcome.table)


async def test_only_the_latest_codes_of_a_table_stay_valid(harness, gm):
    codes = [(await gm.send_command(c.GetPairingCode)).code for _ in range(MAX_CODES_PER_TABLE + 1)]
    assert [harness.server.auth.is_code_valid(code) for code in codes[:2]] == [False, True]


async def test_devices_get_distinct_names_and_a_new_name_applies_at_once(harness, gm):
    await harness.connect_gm()
    first, second = (await gm.send_command(c.GetDevices)).devices
    assert (first.name, second.name) == ("Test", "Test 2")
    with pytest.raises(ProtocolError, match="visible character"):
        await gm.send_command(c.RenameDevice, first.id, "  ")
    await gm.send_command(c.RenameDevice, first.id, "Laptop")
    incident = await gm.send_override(c.Undo, await gm.send_shot(build_ogre_sheet(), None, attack=19))
    assert "Laptop" in repr(incident)
    with pytest.raises(ProtocolError, match="no such device"):
        await (await harness.connect_foundry()).send_command(c.RenameDevice, first.id, "Other")


async def test_revoking_a_host_disconnects_it_from_every_table(harness):
    host = await harness.connect_host()
    await harness.connect_foundry()
    other_host = await harness.connect_host()
    assert other_host.welcome.table != host.welcome.table
    await other_host.send_command(c.Revoke, harness.server.auth.find_device(host.token).id)
    assert harness.server.tables.get_loaded_table(host.welcome.table) is None


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
async def test_rehearsal_plays_the_campaigns_rules_on_the_practice_table(
    harness, foundry, monkeypatch, rules
):
    monkeypatch.setattr(rehearsal, "PAUSE_SECONDS", 0)
    host = await harness.connect_host()
    await host.send_command(c.Configure, rules=rules)
    campaign_state = harness.server.tables.load_table(foundry.welcome.table).processor.state
    seq = campaign_state.seq
    for _ in range(2):
        table_id = (await host.send_command(c.OpenPractice, rehearse=True)).table
        await harness.server.manager.services.rehearsals.task
    practice = await harness.connect_client(
        (await pair(harness.url, harness.create_pairing_code(table_id))).token
    )
    assert (practice.settings.rules, campaign_state.seq) == (rules, seq)
    assert len((await practice.send_command(c.GetCreatures)).creatures) == 6
    kinds = [entry.kind for entry in harness.server.tables.open_journal(table_id).iter_entries()]
    assert kinds.count("shot") >= 16


async def test_doctor_runs_for_a_host_in_the_pages_language(harness, foundry_directory):
    (foundry_directory / "Data").mkdir(parents=True)
    host = await harness.connect_host()
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {host.token}"}) as http:
        url = f"{harness.server.address}/api/doctor"
        findings = await (await http.post(url, params={"lang": "de", "page": "http://example.org"})).json()
        assert [bool(finding["remedy"]) for finding in findings] == [False, False, True, True]
        assert findings[1]["text"].startswith("Der Server antwortet")
        assert (await http.post(url, params={"page": "ftp://x"})).status == 400


async def test_long_rest_restores_a_practice_creature_and_can_be_undone(gm):
    await gm.send_command(c.Seen, (build_ogre_sheet(hp=20, exhaustion=2),))
    reply = await gm.send_command(c.GiveCare, "ogre", Remedy(source="long-rest"))
    assert (gm.creatures["ogre"].hp, gm.creatures["ogre"].exhaustion) == (59, 1)
    await gm.send_override(c.Undo, gm.incidents[reply.incident])
    assert (gm.creatures["ogre"].hp, gm.creatures["ogre"].exhaustion) == (20, 2)

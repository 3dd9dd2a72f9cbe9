"""The aim menu in `update` frames, against the reply to `get-menu`."""

from called_shots.model.body import Correction
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.views import public
from tests.support.foundry_table import FoundryTable
from tests.support.in_memory_table import GM_DEVICE


def build_menu(table):
    context = table.processor.create_dry_run_context(GM_DEVICE, 0)
    return public.build_aim_menu(table.state, context.rules, (table.build_hero_sheet(),))


def add_wound(table):
    return table.send_command(c.AddWound, "hero", "crippled", "left-leg")


def test_menu_is_pushed_when_a_wound_is_added_or_undone():
    table = FoundryTable(50, "limb-hp")
    table.report_hit(1, "left-arm")  # wound edits are private until the creature has a public wound
    original = build_menu(table)
    result = add_wound(table)
    assert result.update.menu == build_menu(table) != original
    incident = table.state.incidents[result.commit.entry.incident]
    assert table.send_command(c.Undo, incident.id, incident.revision).update.menu == original


def test_private_wound_enters_the_pushed_menu_only_when_it_is_revealed():
    table = FoundryTable(50, "limb-hp")
    original = build_menu(table)
    result = add_wound(table)
    assert result.update.menu == original
    incident = table.state.incidents[result.commit.entry.incident]
    update = table.send_command(c.Reveal, incident.id, incident.revision).update
    assert update.menu == build_menu(table) != original


def test_body_correction_outdates_the_menu_and_later_updates_keep_the_disguise():
    table = FoundryTable(50, "limb-hp")
    correction = Correction(plan="humanoid", appears_as="ooze")
    assert table.send_command(c.CorrectBody, "hero", correction).update.menu_outdated
    assert add_wound(table).update.menu.bodies["hero"].plan == "ooze"

"""Which portraits the public log and the party view name, and when."""

import pytest
from msgspec import json
from msgspec.structs import replace

from called_shots_bridge.application import publication
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table.portraits import derive_portrait_id
from tests.support.clients import HERO, build_ogre_sheet
from tests.support.publishing_table import PublishingTable

OGRE = replace(build_ogre_sheet(), portrait="tokens/secret-ogre.png")
OGRE_PORTRAIT_ID = derive_portrait_id(OGRE.portrait)


def list_line_portraits(table):
    return [line.creature.portrait for line in table.public_lines if line.creature]


def is_published(table, key):
    return table.state.published_portraits.get(derive_portrait_id(key)) is not None


@pytest.mark.parametrize(
    ("sheet", "correction", "is_shown"),
    [
        (OGRE, None, True),
        (replace(OGRE, label="Angry ogre (2)"), None, True),
        (OGRE, c.Correction(counts={"head": 2}), True),
        (replace(OGRE, label="Beggar"), None, False),
        (replace(OGRE, label="Progress"), None, False),
        (replace(OGRE, stats=replace(OGRE.stats, name="Ogre Mage")), None, False),
        (replace(OGRE, stats=replace(OGRE.stats, name="Ogre Mage"), player=True), None, True),
        (replace(OGRE, stats=replace(OGRE.stats, conditions=("invisible",))), None, False),
        (OGRE, c.Correction(appears_as="humanoid"), False),
    ],
)
def test_only_an_undisguised_creature_has_a_portrait(sheet, correction, is_shown):
    table = PublishingTable()
    table.send_command(c.CorrectBody, sheet, correction)
    table.send_shot(sheet, attacker="hero")
    assert list_line_portraits(table) == [OGRE_PORTRAIT_ID if is_shown else None]
    assert is_published(table, OGRE.portrait) == is_shown
    assert b"secret-ogre" not in json.encode(table.public_lines)


@pytest.mark.parametrize("concealment", [{"hidden": True}, {"label": "Beggar"}])
def test_revealing_a_token_does_not_add_its_portrait_to_earlier_shots(concealment):
    table = PublishingTable(delay=30)
    shot_id = table.send_shot(replace(OGRE, **concealment), attacker="hero")
    table.send_command(c.Seen, (replace(OGRE, stats=table.get_creature("ogre").stats),))
    if "hidden" in concealment:
        table.send_override(c.Reveal, shot_id)
    table.advance_clock(30)
    table.send_override(c.Amend, shot_id, multiplier=2)
    table.advance_clock(30)
    assert list_line_portraits(table) == [None, None]
    assert not is_published(table, OGRE.portrait)


def test_portrait_waits_for_the_delay_and_an_undone_shot_never_publishes_it():
    table = PublishingTable(delay=30)
    table.send_override(c.Undo, table.send_shot(OGRE, attacker="hero"))
    table.advance_clock(30)
    table.send_shot(OGRE, attacker="hero")
    assert not is_published(table, OGRE.portrait)
    table.advance_clock(30)
    table.reload()
    assert is_published(table, OGRE.portrait)


def test_party_view_keeps_the_earlier_portrait_during_the_delay():
    def get_party_portrait():
        return publication.build_stage(table.state).party[0].portrait

    table = PublishingTable(delay=30)
    table.send_shot("ogre", attacker=replace(HERO, portrait="druid"))
    table.advance_clock(30)
    assert get_party_portrait() == derive_portrait_id("druid")
    table.send_shot("ogre", attacker="hero")
    table.advance_clock(20)
    table.send_shot("ogre", attacker=replace(HERO, portrait="bear"))
    table.advance_clock(15)
    assert (get_party_portrait(), is_published(table, "bear")) == (derive_portrait_id("druid"), False)
    table.advance_clock(15)
    assert (get_party_portrait(), is_published(table, "bear")) == (derive_portrait_id("bear"), True)

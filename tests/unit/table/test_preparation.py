"""Preparing an actor: its tokens, disabled items, hidden parts and stat overrides."""

import re

import pytest
from msgspec import json
from msgspec.structs import replace

from called_shots import Remedy, Slot, Weapon
from called_shots.model.body import Correction, CustomPart, ItemReference, PartSettings, StatOverrides
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.analysis.jobs import build_odds_job
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.decoding import decode_message
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.table import creatures
from called_shots_bridge.views import gm, public
from called_shots_bridge.views.gm.preparation import build_preparation_view
from tests.support.clients import HERO, build_sheet
from tests.support.in_memory_table import GM_DEVICE, InMemoryTable

BASE_DRAGON = build_sheet("dragon", "Red Dragon", name="Red Dragon", type="dragon", hp=200, fly=80)
FIRST, SECOND = (replace(BASE_DRAGON, id=token_id, actor="dragon") for token_id in ("first", "second"))
TAIL_ATTACK = ItemReference("Tail Attack", "item-id")
TAIL_CORRECTION = Correction(parts={"tail": PartSettings(hp=5, wounds=("severed",), disables=(TAIL_ATTACK,))})


class PreparedTable(InMemoryTable):
    def __init__(self, rules="hit-locations", **options):
        super().__init__()
        self.send_command(c.Configure, rules, options, review="none", players_see_odds=True)

    @property
    def context(self):
        return self.processor.create_dry_run_context(GM_DEVICE, 0)

    def strike_part(self, target, part, damage):
        """Hit `part` for `damage` with no critical hit, and return the incident's id."""
        weapon = Weapon.of(str(damage), "slashing", bonus=100)
        faces = {"attack": (5, 4), "defence": (1, 2)}
        result = self.send_command(c.Shoot, HERO, target, weapon, part, faces=faces)
        self.answer_all_prompts()
        return result.commit.entry.incident

    def list_effects(self, creature_id):
        return gm.build_creature_view(self.state, self.state.creatures[creature_id]).effects

    def list_disabled_items(self, creature_id):
        return [item for effect in self.list_effects(creature_id) for item in effect.disables]

    def build_menu(self, *sheets):
        return public.build_aim_menu(self.state, self.context.rules, sheets)


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
def test_severed_tail_disables_its_attack_until_an_undo_or_a_cure(rules):
    table = PreparedTable(rules)
    table.send_command(c.Seen, (FIRST,))
    table.send_command(c.CorrectBody, BASE_DRAGON, TAIL_CORRECTION)
    table.send_command(c.Seen, (SECOND,))
    table.reload()
    assert table.get_creature("first").body == table.get_creature("second").body
    incident_id = table.strike_part("first", "tail", 6)
    assert set(table.list_disabled_items("first")) == {TAIL_ATTACK}
    assert table.list_disabled_items("second") == []
    assert any("Cannot use Tail Attack" in effect.reminders for effect in table.list_effects("first"))
    table.send_override(c.Undo, incident_id)
    assert table.list_disabled_items("first") == []
    table.send_override(c.Redo, incident_id)
    assert TAIL_ATTACK in table.list_disabled_items("first")
    table.send_command(c.GiveCare, "first", Remedy(1, "magic", "regenerate"))
    assert table.list_disabled_items("first") == []
    assert [
        p.hp for p in table.context.rules.list_pools(table.get_creature("first")) if p.part.id == "tail"
    ] == [5]


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
@pytest.mark.parametrize("part_id", ["tail", "SECRET-gem"])
def test_hidden_part_reaches_no_public_view_until_it_is_revealed(rules, part_id):
    table = PreparedTable(rules)
    settings = PartSettings("SECRET", ac=77, hp=5, wounds=("severed",), note="SECRET note")
    is_custom = part_id != "tail"

    def prepare_dragon(is_secret):
        custom = (CustomPart(part_id, "tentacle", "SECRET gem", is_secret),) if is_custom else ()
        parts = {part_id: replace(settings, secret=is_secret and not is_custom)}
        table.send_command(c.CorrectBody, BASE_DRAGON, Correction(custom=custom, parts=parts))

    prepare_dragon(is_secret=True)
    table.send_command(c.Turn, "fight", 1, (Slot("slot", "dragon"),), 0)
    odds = build_odds_job(table.context, c.GetOdds("id", "dragon", Weapon.of("1d8"), for_player=True))(None)
    incident = table.state.incidents[table.strike_part("dragon", part_id, 6)]
    assert part_id in table.get_creature("dragon").effect_summary.destroyed_part_ids
    lines = table.processor.journal.read_lines("public", 0, 100)
    menu = table.build_menu(BASE_DRAGON)
    views = [odds, menu.bodies, menu.aims[menu.creatures["dragon"]], table.list_effects("dragon")]
    text = json.encode([*views, public.filter_incident(incident)]).decode() + str(lines)
    assert "weak spot" in str(lines)
    assert re.findall(rf".{{0,40}}(?:SECRET|{'tentacle' if is_custom else 'tail'}\b)", text) == []

    prepare_dragon(is_secret=False)
    assert "SECRET note" in json.encode(table.list_effects("dragon")).decode()
    assert part_id in [
        mark.site.id for mark in table.build_menu(BASE_DRAGON).bodies["dragon"].wounds if mark.site
    ]


def test_menu_shows_only_the_difference_to_a_parts_own_ac():
    table = PreparedTable()
    table.send_command(c.CorrectBody, BASE_DRAGON, Correction(parts={"head": PartSettings(ac=13)}))
    menu = table.build_menu(FIRST)
    [aim] = [aim for aim in menu.aims[menu.creatures["first"]] if aim.part == "head"]
    assert (aim.ac, aim.cost, aim.fixed) == (-2, "-2 AC, disadvantage", True)


@pytest.mark.parametrize(
    ("rules", "options", "overrides", "expected_damage"),
    [
        ("opposed-2d6", {}, StatOverrides(armour=1, armour_at={"left-wing": 3}), (5, 7)),
        ("limb-percent", {"coverage": True}, StatOverrides(covered=("left-wing",)), (4, 8)),
        ("limb-percent", {"coverage": True}, StatOverrides(), (8, 4)),
    ],
)
def test_armour_and_coverage_replace_the_sheets(rules, options, overrides, expected_damage):
    table = PreparedTable(rules, **options)
    sheet = replace(BASE_DRAGON, stats=replace(BASE_DRAGON.stats, covered=("right-wing",)))
    table.send_command(c.CorrectBody, sheet, Correction(stats=overrides))
    incident_ids = [table.strike_part("dragon", part, 8) for part in ("left-wing", "right-wing")]
    assert tuple(table.state.incidents[i].outcome.impact.damage for i in incident_ids) == expected_damage
    assert table.state.creatures["dragon"].sheet.stats.covered == ("right-wing",)


@pytest.mark.parametrize(("stored", "expected"), [("dragon", "dragon"), ("deleted-table", None)])
def test_wound_table_applies_only_if_the_rulebook_has_it(stored, expected):
    table = PreparedTable("wound-tables")
    table.send_command(c.CorrectBody, HERO, Correction(stats=StatOverrides(wound_table=stored)))
    shot = table.state.incidents[table.strike_part(BASE_DRAGON, None, 6)].action
    assert shot.attacker.stats.wound_table == expected


def test_draft_is_described_and_not_stored():
    table = PreparedTable()
    draft = Correction(parts={"front-left-leg": PartSettings(removed=True)})
    view = build_preparation_view(table.context, c.GetPreparation("id", BASE_DRAGON, draft))
    assert [part.id for part in view.parts if part.removed] == ["front-left-leg", "front-left-foot"]
    assert (view.unsure, table.state.creatures.get("dragon")) == (False, None)
    unknown = build_sheet("Zzyzx", type="monstrosity")
    assert build_preparation_view(table.context, c.GetPreparation("id", unknown)).unsure


def test_all_present_creatures_are_listed_and_none_is_published():
    table = PreparedTable()
    sheets = tuple(build_sheet(f"goblin-{number}", hidden=True) for number in range(200))
    result = table.send_command(c.Seen, sheets, present=tuple(sheet.id for sheet in sheets))
    table.reload()
    assert len(creatures.list_roster_ids(table.state)) == 200
    assert (result.public, result.stage) == ((), None)


@pytest.mark.parametrize(
    ("limit", "build_correction"),
    [
        (100, lambda n: {"parts": {f"part-{i}": {} for i in range(n)}}),
        (20, lambda n: {"parts": {"tail": {"disables": [{"name": "Tail"}] * n}}}),
        (10, lambda n: {"parts": {"tail": {"wounds": ["severed"] * n}}}),
        (500, lambda n: {"parts": {"tail": {"note": "x" * n}}}),
        (100, lambda n: {"parts": {"tail": {"ac": n}}}),
    ],
)
def test_limits_of_a_correction(limit, build_correction):
    def decode_correction(size):
        message = {"type": "correct-body", "id": "id", "creature": "a", "correction": build_correction(size)}
        return decode_message(json.encode(message))

    decode_correction(limit)
    with pytest.raises(ProtocolError, match=str(limit)):
        decode_correction(limit + 1)

"""House-rule files: overrides, validation errors and reloading."""

import re
from pathlib import Path
from random import Random

import pytest
from msgspec import json

import called_shots as cs
from called_shots.house_rules import build_handout
from called_shots.house_rules.loading import HouseFile
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.migration.rulebook_ids import rename_house_rules
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.rulebooks.house_files import find_rulebook
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore
from tests.support.clients import build_ogre_sheet, build_sheet
from tests.support.in_memory_table import InMemoryTable
from tests.support.server_process import run_command

HOUSE_RULES_DOC = (Path(__file__).parents[3] / "docs/house-rules.md").read_text(encoding="utf-8")
GRITTY, SPIDER, *_ = re.findall(r"```toml\n(.*?)```", HOUSE_RULES_DOC, re.DOTALL)
EXTENDS = 'extends = "hit-locations"\n'


@pytest.fixture
def load_rules(tmp_path):
    def load_rules(text, name="gritty.toml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return find_rulebook(str(tmp_path / name), tmp_path / "data")

    return load_rules


def test_documented_example_changes_adds_and_drops_rules(load_rules):
    rules = load_rules(GRITTY)
    wolf = cs.Creature.of(cs.Stats(hp=30, name="Wolf", type="beast", ac=10))
    aims = {aim.part.kind: aim for aim in rules.aims(wolf)}
    assert (rules.id, aims["head"].ac, "heart" in aims, rules.options.save_negates) == (
        "gritty",
        4,
        False,
        True,
    )
    assert aims["tail"].text == "Disadvantage on Dexterity saves (1 round)."
    assert "1d6 rounds" in rules.parts["leg"].text
    assert aims["eye"].text == cs.rulebook().parts["eye"].text
    shot = cs.Shot(wolf, wolf, cs.Weapon.of("5"), "tail")
    outcome = cs.resolve(rules, shot, cs.Roller(Random(1), {"attack": [15, 15], "save": [1]})).outcome
    assert [wound.name for wound in outcome.impact.inflicted] == ["Off balance"]


def test_documented_monster_table_applies_to_its_body(load_rules):
    spider = cs.Creature.of(cs.Stats(hp=9, name="Giant Spider", type="beast"))
    shot = cs.Shot(spider, cs.Creature.of(cs.Stats(hp=2)), cs.Weapon.of("5"))
    assert (
        cs.resolve(load_rules(SPIDER), shot, cs.Roller(Random(1))).outcome.impact.inflicted[0].key
        == "gritty.dying"
    )


def test_bom_crlf_and_file_name_case_are_accepted(load_rules):
    assert load_rules(b"\xef\xbb\xbf" + GRITTY.replace("\n", "\r\n").encode(), "Gritty.TOML") == load_rules(
        GRITTY
    )
    assert load_rules(GRITTY.encode("utf-16")) == load_rules(GRITTY)
    with pytest.raises(cs.DataError, match="Save it as UTF-8"):
        load_rules(f"# Größe\n{GRITTY}".encode("cp1252"))


def test_house_rule_can_extend_another_but_not_itself(load_rules):
    load_rules(GRITTY)
    rules = load_rules('extends = "gritty"\nparts.eye.ac = 9', "grittier.toml")
    assert (rules.parts["head"].ac, rules.parts["eye"].ac) == (4, 9)
    with pytest.raises(cs.DataError, match="comes back to this file"):
        load_rules('extends = "grittier"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = 'x'", "extends: it must come first"),
        (
            'extends = "hit-location"',
            "extends: there is no rulebook 'hit-location'. Did you mean 'hit-locations'?",
        ),
        (EXTENDS + "parts.head.acc = 4", "parts.head.acc: there is no such key. Did you mean 'ac'?"),
        (EXTENDS + "parts.haed.ac = 4", "parts.haed: there is no kind of part 'haed'. Did you mean 'head'?"),
        (EXTENDS + "parts.head.ac = '4'", "parts.head.ac: it must be a whole number, not the text '4'."),
        (EXTENDS + "parts.head.ac = 99999", "parts.head.ac: it must be from -1000 to 1000."),
        (
            EXTENDS + "parts.head.hit = ['stuned']",
            "parts.head: there is no wound 'stuned'. Did you mean 'stunned'?",
        ),
        (
            EXTENDS + "parts.head.save = ['conn']",
            "parts.head.save[1]: 'conn' is not known. Did you mean 'con'?",
        ),
        (EXTENDS + "parts.head.save = []", "parts.head.save: name at least one ability."),
        (
            EXTENDS + "options.save_negate = true",
            "options.save_negate: there is no such key. Did you mean 'save_negates'?",
        ),
        (EXTENDS + "drop = ['parts.hart']", "drop: there is no 'parts.hart'. Did you mean 'heart'?"),
        (EXTENDS + "drop = ['wounds.stunned']", "there is no wound 'stunned'"),
        (
            EXTENDS + "[parts.head]\ndrop = ['parts.eye']",
            "parts.head.drop: there is no such key. It belongs at the top",
        ),
        (EXTENDS + "wounds.new.name = 'New'", "wounds.new.effects: it is missing."),
        (EXTENDS + "wounds.stunned.duration = '3 turns'", "wounds.stunned: '3 turns' is not a duration."),
        (
            EXTENDS + "wounds.stunned.effects = [{kind = 'sped'}]",
            "wounds.stunned.effects[1].kind: 'sped' is not known. Did you mean 'speed'?",
        ),
        (
            EXTENDS + "wounds.stunned.effects = [{kind = 'speed', multiply = nan}]",
            "effects[1].multiply: it must be from 0",
        ),
        (
            EXTENDS + "wounds.stunned.effects = [{kind = 'status', status = 'stun'}]",
            "Did you mean 'stunned'?",
        ),
        (EXTENDS + "bodies.x = {extends = 'serpant'}", "Did you mean 'serpent'?"),
        (EXTENDS + "parts.head.ac = ", "Invalid value"),
        (EXTENDS + "name = \u201cGritty\u201d", "in place of its left double quotation mark"),
        (EXTENDS + "x = " + "[" * 5000, "nested too deeply"),
        (EXTENDS + "#" * 200_000, "may have 200000 characters"),
    ],
    ids=lambda value: value[-40:],
)
def test_validation_error_names_the_file_the_key_and_the_closest_match(load_rules, text, message):
    with pytest.raises(cs.DataError) as error_info:
        load_rules(text)
    assert "gritty.toml: " in str(error_info.value)
    assert message in str(error_info.value)


@pytest.mark.parametrize("name", RULEBOOK_CLASSES)
def test_rules_show_output_round_trips_as_a_house_rule(load_rules, name):
    output = run_command("rules", "show", name).stdout.replace(f'id = "{name}"', 'id = "copy"')
    assert build_handout(load_rules(f'extends = "{name}"\n{output}')) == build_handout(cs.rulebook(name))


def test_cli_commands_read_house_rules(tmp_path):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/gritty.toml").write_text(GRITTY.replace("Off balance", "<b>Off</b> | balance"))
    assert "Gritty" in run_command("rules", "--data", tmp_path).stdout
    assert run_command("rules", "check", "--data", tmp_path).stdout == "gritty: no mistakes\n"
    html = run_command("rules", "handout", "gritty", "--format", "html", "--data", tmp_path).stdout
    assert "<td>head</td><td>+4\u00a0AC</td>" in html
    assert ("&lt;b&gt;Off" in html, "<td>heart" in html, "save_negates is on" in html) == (True, False, True)
    body = run_command("body", "Tunnel Lurker", "--rules", "gritty", "--data", tmp_path).stdout
    assert "4 tentacles" in body
    (tmp_path / "typo.toml").write_text(EXTENDS + "nmae = 'x'")
    result = run_command("rules", "check", "--data", tmp_path)
    assert (result.returncode, result.stderr) == (
        1,
        f"{tmp_path / 'typo.toml'}: nmae: there is no such key. Did you mean 'name'?\n",
    )


async def test_table_keeps_its_last_valid_rules_and_old_shot_keeps_its_version(subprocess_harness):
    file, gm = subprocess_harness.server.data_directory / "gritty.toml", await subprocess_harness.connect_gm()

    async def get_head_ac():
        return (await gm.send_shot(build_ogre_sheet(), "head", attack=(1, 1))).working[0][-2:]

    file.write_text(GRITTY)
    await gm.send_command(c.Configure, "gritty")
    old_shot = await gm.send_shot(build_ogre_sheet(), "head", attack=(1, 1))
    assert (
        await gm.send_shot(build_sheet("x", name="Tunnel Lurker", type="aberration"), "tentacle-4")
    ).outcome.part
    file.write_text(GRITTY.replace("ac = 4", "ac = 8 "))
    assert (await gm.send_command(c.GetRulebooks)).problems == ()
    assert await get_head_ac() == "19"
    await gm.send_command(c.Amend, old_shot.id, old_shot.revision, hit=False)
    assert gm.incidents[old_shot.id].working[0].endswith("= 15")

    file.write_text(GRITTY.replace("ac = 4", "acc = 1"))
    subprocess_harness.server.restart()
    notice, problem = (await gm.send_command(c.GetRulebooks)).problems
    assert notice.endswith("“Gritty” is missing or has an error, so its last good version is in use.")
    assert ("parts.head.acc" in problem, await get_head_ac()) == (True, "19")
    file.unlink()
    listing = await gm.send_command(c.GetRulebooks)
    assert "gritty" in [rulebook.id for rulebook in listing.rulebooks]
    assert (listing.problems, listing.files) == ((notice,), {"gritty": ""})
    assert await get_head_ac() == "19"


@pytest.mark.parametrize("file_name", ["balanced.toml", "balanced-house.toml", "renamed.toml"])
def test_old_table_keeps_its_own_balanced_and_others_get_the_builtin(tmp_path, file_name):
    stored_chain = [HouseFile("balanced.toml", "balanced", "limb-hp", (), {"name": "Ours"})]
    old_table = InMemoryTable()
    database = old_table.database
    RulebookVersionStore(database).add_version("1", "balanced", json.encode(stored_chain))
    old_table.rulebooks = RulebookRegistry(None, RulebookVersionStore(database))
    old_table.reload()
    old_table.send_command(c.Configure, "balanced", {"shock": True})
    shot = old_table.send_command(
        c.Shoot, build_sheet("hero"), build_ogre_sheet(), cs.Weapon.of("3"), "left-arm"
    )

    rename_house_rules(database)
    (tmp_path / file_name).write_text('extends = "limb-hp"\nname = "Ours"')
    registry = old_table.rulebooks = RulebookRegistry(tmp_path, RulebookVersionStore(database))
    registry.reload_if_changed()
    old_table.reload()
    rules = registry.get_rulebook(old_table.state.table_record.settings)
    assert (rules.id, rules.name, rules.options.shock) == ("balanced-house", "Ours", True)
    assert (
        registry.get_rulebook(old_table.state.incidents[shot.commit.entry.incident].settings).name == "Ours"
    )
    assert registry.get_rulebook(Settings("balanced")).name == cs.rulebook("balanced").name
    assert registry.validation_errors == []


def test_file_that_extends_an_ambiguous_balanced_is_refused(tmp_path):
    (tmp_path / "gritty.toml").write_text('extends = "balanced"')
    own_file = tmp_path / "balanced.toml"
    own_file.write_text('extends = "limb-hp"')
    with pytest.raises(cs.DataError, match="could mean the built-in rulebook or"):
        find_rulebook("gritty", tmp_path)
    own_file.write_text('extends = "balanced"')
    assert find_rulebook("gritty", tmp_path).options == find_rulebook("balanced-house", tmp_path).options

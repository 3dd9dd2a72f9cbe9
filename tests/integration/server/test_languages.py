"""Catalog completeness, and that a table's language affects only its own text."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from random import Random
from string import Formatter

import pytest
from msgspec import json

from called_shots import Part, Request, Ruling, Weapon, Wound, english
from called_shots.dice import Rolled
from called_shots.model.body import KINDS, Correction, CustomPart
from called_shots.model.outcome import Step
from called_shots.package_data import load_package_data
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots.wording import LANGUAGES, Wording, wording
from called_shots.wording.rulebook_catalog import iter_strings
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from tests.support.clients import build_ogre_sheet, build_sheet, send_request

ROOT = Path(__file__).resolve().parents[3]
TRANSLATED_LANGUAGES = [code for code in LANGUAGES if code != "en"]
RULEBOOK_FILES = ("common", "limbs", *RULEBOOK_CLASSES)
# English falls back to the id and needs no inflection, so a translation may add keys in these sections.
EXTENSIBLE_SECTIONS = {
    "cannot", "damage-types", "deeds", "forms", "genders", "grammar", "inflected", "labels", "option-values",
    "options", "override-kinds", "parts", "prompts", "spells", "stats", "statuses",
}  # fmt: skip


def load_catalog(package, path):
    return dict(iter_strings(tomllib.loads(files(package).joinpath(path).read_text(encoding="utf-8"))))


def get_placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name} - {"e"}


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
@pytest.mark.parametrize(
    ("package", "directory"), [("called_shots", "wording/"), ("called_shots_bridge", "i18n/")]
)
def test_catalog_has_every_key_and_placeholder(language, package, directory):
    source, translation = (load_catalog(package, f"{directory}{code}.toml") for code in ("en", language))
    assert {key: get_placeholders(translation[key]) for key in source if key in translation} == {
        key: get_placeholders(text) for key, text in source.items()
    }
    assert {key[0] for key in translation.keys() - source.keys()} <= EXTENSIBLE_SECTIONS


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
def test_catalog_covers_all_rulebook_text_and_ids(language):
    source = dict(
        iter_strings(
            {rulebook: load_package_data(f"rulebooks/{rulebook}.toml") for rulebook in RULEBOOK_FILES}
        )
    )
    translation = load_catalog("called_shots", f"wording/{language}.rulebooks.toml")
    texts = {k for k in source if k[-1] in ("name", "mild_name", "text", "summary") or k[1] == "option_text"}
    assert {k: get_placeholders(text) for k, text in translation.items() if "words" not in k} == {
        key: get_placeholders(source[key]) for key in texts
    }
    sections = {"status": "statuses", "site": "parts", "tip": "parts", "tag": "tags"}
    ids = {f"parts.{kind}" for kind in KINDS} | {
        f"spells.{v}" for k, v in source.items() if k[-2] == "spells"
    }
    ids |= {f"{sections[k[-1]]}.{v.replace(' ', '-')}" for k, v in source.items() if k[-1] in sections}
    assert {key for key in ids if not wording(language).get_template(key)} == {"tags.this-part"}


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
@pytest.mark.parametrize("directory", ["foundry-module/lang", "bridge/called_shots_bridge/pages/lang"])
def test_module_and_page_catalogs_have_every_key_and_placeholder(language, directory):
    source, translation = (
        {
            key: set(re.findall(r"{\w+}", text))
            for key, text in iter_strings(json.decode((ROOT / directory / f"{code}.json").read_bytes()))
        }
        for code in ("en", language)
    )
    assert {key: translation.get(key) for key in source} == source
    assert {key[0] for key in translation.keys() - source.keys()} <= {"conditions", "plans", "rules"}


def test_missing_key_falls_back_to_english_and_count_of_one_is_singular():
    sparse = Wording({"spans": {"rounds": "{count} tours"}}, english)
    assert (sparse.format_seconds(12), sparse.format_seconds(60)) == ("2 tours", "1 minute")
    step = Step("duration", {"wound": "Hurt leg", "unit": "round"}, Rolled(1, 1, (1,), "1d4"))
    assert english.step(step) == "Hurt leg lasts 1d4 [1] = 1 round"


def test_german_declines_part_names():
    parts = [Part("", "arm", "left"), Part("", "hand", "right"), Part("", "leg", "rear-left")]
    parts += [Part("", "heart"), Part("", "eye", "3"), Part("", "heart", name="Lose Schuppe")]
    assert ["{0} / {0:acc} / {0:at}".format(wording("de").get_noun(part)) for part in parts] == [
        "linker Arm / den linken Arm / am linken Arm",
        "rechte Hand / die rechte Hand / an der rechten Hand",
        "hinteres linkes Bein / das hintere linke Bein / am hinteren linken Bein",
        "Herz / das Herz / am Herzen",
        "Auge 3 / das Auge 3 / am Auge 3",
        "Lose Schuppe / die Stelle „Lose Schuppe“ / an der Stelle „Lose Schuppe“",
    ]


def test_part_derived_wound_name_is_translated_and_custom_name_is_not():
    names = ("Severed upper arm", "Mangled arm", "Severed Loose scale", "Severed at the root")
    part = Part("scale", "arm", name="Loose scale")
    assert [wording("de").wound(Wound("", "ours.severed", name, part, ())).name for name in names] == [
        "Oberarm abgetrennt",
        "Arm zerfleischt",
        "Loose scale abgetrennt",
        "Severed at the root",
    ]


TEXT_FIELDS = {
    "text", "name", "part_name", "cost", "cures", "duration", "description", "label", "reminders", "details",
    "working", "held", "summary", "options", "advice",
}  # fmt: skip
SHARED_WORDS = {
    "all", "also", "arm", "arms", "blind", "charisma", "finger", "hand", "maximum", "minute", "ogre",
    "organ", "ork", "plus", "regeneration",
}  # fmt: skip


def collect_words(*views):
    """Return the words in the displayed text of `views`. Outcomes and rules are data, and are skipped."""
    return {
        word
        for path, text in iter_strings(json.decode(json.encode(views)))
        if TEXT_FIELDS & set(path[-2:]) and not {"outcome", "rule", "default"} & set(path)
        if path[-2:] != ("question", "name")
        for word in re.findall(r"[^\W\d]{3,}", text.lower())
    }


async def shoot_every_aim(harness, rules, language):
    """Hit each aim on a dragon normally and critically, expire the wounds, and return (numbers, words)."""
    gm = await harness.connect_foundry(language)
    await gm.send_command(c.Configure, rules, language=language)
    viewer, random, views = await harness.connect_viewer(gm), Random(1), []
    harness.server.tables.load_table(gm.welcome.table).processor._random = random
    hero, dragon = build_sheet("a", "Ork"), build_sheet("b", "Ogre", type="dragon")
    menu = (await gm.send_command(c.GetMenu, (dragon,))).menu
    for number, aim in enumerate([a.part for a in menu.aims[menu.creatures["b"]]] or [None] * 8):
        for natural, damage in ((19, "1d4+3"), (20, "2d6+25")):
            target = build_sheet(f"{number}-{natural}", "Ogre", type="dragon", name="Ogre", fly=30, hp=30)
            weapon = Weapon.of(damage, "slashing", 30)
            faces = {"attack": (natural, natural)} if rules != "opposed-2d6" else {}
            shot = (await gm.send_command(c.Shoot, hero, target, weapon, aim, faces=faces)).incident
            while (incident := gm.incidents[shot]).prompt:
                views.append(incident)
                await gm.answer_prompt(incident)
    await gm.send_command(c.SetTime, 0)
    views += gm.creatures.values()
    await gm.send_command(c.SetTime, 10**6)
    rulebooks = (await gm.send_command(c.GetRulebooks)).rulebooks
    views += [*gm.incidents.values(), menu, *await viewer.read_lines(10)]
    views += [{"text": {**rulebook.wounds, "": rulebook.summary}} for rulebook in rulebooks]
    views += [
        {"text": [option.text, option.label, *option.choice_labels.values()]}
        for rulebook in rulebooks
        for option in rulebook.options
    ]
    numbers = [
        (
            i.status,
            i.public.result,
            [
                (impact.damage, [(wound.key, wound.seconds) for wound in impact.inflicted])
                for impact in impacts
            ],
        )
        for i in gm.incidents.values()
        if (impacts := i.outcome.impacts)
    ]
    return numbers, collect_words(*views)


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
async def test_every_rulebook_gives_the_same_numbers_in_german(harness, rules):
    numbers, words = await shoot_every_aim(harness, rules, "en")
    german_numbers, german_words = await shoot_every_aim(harness, rules, "de")
    assert german_numbers == numbers
    assert any(wounds for *_, impacts in numbers for _, wounds in impacts)
    assert "nachteil" in german_words - words
    assert words & german_words <= SHARED_WORDS


async def test_language_change_renames_existing_wounds_at_that_table_only(harness, gm):
    other = await harness.connect_foundry("other")
    await gm.send_command(c.Configure, "hit-locations")
    await gm.send_shot(build_ogre_sheet(), "left-leg", attack=(15, 15), duration=2)
    await gm.send_command(c.Configure, language="de")
    assert gm.creatures["ogre"].effects[0].name == "Verletztes Bein (linkes Bein)"
    assert (
        (await harness.connect_client(gm.token)).get_wound_names()
        == gm.get_wound_names()
        == ["Verletztes Bein"]
    )
    assert (await other.report_hit(build_ogre_sheet(), "left-leg", 5, duration=2)).text.endswith(
        ": hurt leg (2 rounds)."
    )
    shot = await gm.send_shot(build_ogre_sheet(), "right-leg", attack=(15, 15), damage=1, duration=2)
    assert shot.text == "Hero trifft Ogre am rechten Bein (5 Schaden): Verletztes Bein (2 Runden)."
    await gm.send_command(c.Configure, language="en")
    assert gm.get_wound_names() == ["Hurt leg"] * 2
    with pytest.raises(ProtocolError, match="no language 'xx'"):
        await gm.send_command(c.Configure, language="xx")


async def test_user_text_is_not_translated_and_secret_parts_stay_redacted(harness, gm, tmp_path):
    (tmp_path / "data/rules").mkdir(exist_ok=True)
    house_rules = 'extends = "hit-locations"\nwounds.leg-hurt.name = "Gammy leg"\nparts.head.text = "Bonk."\n'
    (tmp_path / "data/rules/ours.toml").write_text(house_rules)
    await gm.send_command(c.Configure, "ours", language="de")
    await gm.send_command(
        c.CorrectBody, build_ogre_sheet(), Correction(custom=(CustomPart("scale", "vitals"),))
    )
    for part in ("leg", "ear", "scale"):
        shot = await gm.send_shot(build_ogre_sheet(), part, attack=(15, 15))
    assert gm.get_wound_names() == ["Gammy leg", "Ohrensausen", "Zusammengekrümmt"]
    assert shot.public.text.startswith("Hero trifft Ogre an der Schwachstelle (")
    menu = (await gm.send_command(c.GetMenu, ())).menu
    texts = {aim.kind: aim.text for aim in menu.aims[menu.default]}
    assert (texts["head"], texts["chest"]) == (
        "Bonk.",
        "Konstitutionsrettungswurf, sonst eine Erschöpfungsstufe.",
    )

    await gm.send_command(c.Configure, "freeform")
    shot = await gm.send_shot(
        build_ogre_sheet(), None, request=Request(words="Ich töte ihn"), attack=19, save=1
    )
    assert shot.prompt.question.advice == ("Zum Töten ist der normale Angriff da.",)
    await gm.answer_prompt(shot, Ruling("other", name="Stunned"))
    assert gm.get_wound_names()[-1] == "Stunned"


async def test_only_a_new_table_adopts_the_pairing_language(harness):
    async def pair_world(world, language):
        message = {
            "type": "pair",
            "protocol": PROTOCOL,
            "code": harness.create_pairing_code(),
            "language": language,
        }
        async with harness.open_socket() as socket:
            reply = await send_request(socket, message | {"world": {"id": world, "title": world}})
        return await harness.connect_client(reply["token"])

    assert (await pair_world("eins", "de")).settings.language == "de"
    french = await pair_world("deux", "fr")
    await french.send_command(c.Configure, paused=True)
    assert (await pair_world("deux", "de")).settings.language == "en"

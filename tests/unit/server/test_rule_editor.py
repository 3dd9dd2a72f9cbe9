"""The rule editor's drafts: the round trip through a file, comments, file names and labels."""

import json
import re
import sys
import tomllib
from copy import deepcopy
from random import Random

import pytest
from msgspec import to_builtins

from called_shots import DataError, RulesError, rulebook
from called_shots.house_rules.loading import MAX_CHARACTERS, convert_rulebook_data, iter_menu_entries
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.rulebooks.editor import files
from called_shots_bridge.rulebooks.editor.drafts import MAX_NAME_LENGTH, RuleEditor
from called_shots_bridge.rulebooks.editor.schema import build_schema
from called_shots_bridge.rulebooks.house_files import find_rulebook
from called_shots_bridge.server.app import PAGES_DIRECTORY

HANDWRITTEN = """\
# Our rules since spring.
extends = "hit-locations"   # the default
drop = ["parts.heart"]      # nobody used it
wounds.stunned.duration = "2 rounds"  # dotted
summary = '''
[not a header] # not a comment
'''

[parts.head]
# Helmets are common.
ac = 4  # was 2

# About legs.
[wounds.leg-hurt]
duration = "1d6 rounds"
effects = [
  { kind = "speed", multiply = 0.5 },  # half
]

[parts.eye]  # out of order
ac = 4  # same as the original

[[parts.leg.tiers]]  # spiders
at_least = 8

[bodies]
grick = { extends = "serpent", counts = { tentacle = 4 } }  # inline
blob.extends = "serpent"  # dotted again
"""
COMMENTS = [comment for comment in re.findall(r"# .*", HANDWRITTEN) if comment != "# not a comment"]
TEXTS = ("Plain", 'Quote " and \\ and # and\nnewline', "Größe ✓ 🐉", "[x]", "'''")


@pytest.fixture
def rules_directory(tmp_path):
    (tmp_path / "rules").mkdir()
    return tmp_path / "rules"


def open_draft(rules_directory, rules_id):
    return RuleEditor(rules_directory.parent).open_draft(rules_id)


def save_draft(rules_directory, draft):
    return RuleEditor(rules_directory.parent).save_draft(draft)


def generate_value(random, node, key, data):
    """Return a random value for the schema node `node` of the field `key`."""
    match node["type"]:
        case "struct":
            return {
                name: generate_value(random, field, name, data)
                for name, field in node["fields"].items()
                if field.get("isRequired") or random.random() < 0.2
            }
        case "union":
            tag, variant = random.choice(list(node["variants"].items()))
            return {node["tag"]: tag} | generate_value(random, variant, key, data)
        case "list":
            return [generate_value(random, node["item"], key, data) for _ in range(random.randint(0, 2))]
        case "table":
            name = random.choice(list(node.get("choices", ("7", "größe", "extra"))))
            return {name: generate_value(random, node["item"], key, data)}
        case "boolean":
            return random.random() < 0.5
        case "number":
            return random.randint(1, 9) if node["isInteger"] else random.choice((0, 0.25, 2))
    choices = [*node.get("choices", ()), *data.get(node.get("references"), ()), *node.get("suggestions", ())]
    return random.choice(choices or (("2", "1d4") if key in ("levels", "actions", "die") else TEXTS))


def apply_random_edit(random, schema, data):
    """Set, add or delete one value at a random depth of `data`, as the forms can."""
    node, parent = schema, data
    while True:
        node = node["variants"][parent[node["tag"]]] if node["type"] == "union" else node
        if node["type"] == "struct":
            keys = [*node["fields"], *["parts", "wounds"] * 3 * ("parts" in data and node is schema)]
        else:
            keys = list(range(len(parent)) if node["type"] == "list" else parent)
        if not keys:
            return
        key = random.choice(keys)
        child = node.get("item") or node["fields"][key]
        value = parent[key] if node["type"] == "list" else parent.get(key)
        if value and isinstance(value, dict | list) and random.random() < 0.8:
            node, parent = child, value
        elif value is not None and not child.get("isRequired") and random.random() < 0.3:
            del parent[key]
            return
        else:
            new_value = generate_value(random, child, key, data)
            parent[key] = (value or {}) | new_value if child["type"] == "table" else new_value
            return


def normalize_rules(rules, has_menu_texts=False):
    """Return `rules` without the id and the menu texts, which loading generates."""
    data = json.loads(json.dumps(to_builtins(rules))) | {"id": ""}
    for entry in iter_menu_entries(data):
        assert entry.pop("text") or not has_menu_texts
    return convert_rulebook_data(data, type(rules))


def run_edit_rounds(rules_directory, rules_id, seed, round_count):
    """Edit, save and reopen `rules_id` repeatedly, and check what loads. Yield the text of each save."""
    random = Random(seed)
    for _ in range(round_count):
        draft = open_draft(rules_directory, rules_id)
        builtin_rules = rulebook(draft.extends)
        schema = build_schema(builtin_rules)
        for _ in range(random.randint(1, 4)):
            apply_random_edit(random, schema, draft.data)
        try:
            rules_id = save_draft(rules_directory, draft)
        except RulesError as error:
            assert "TOML" not in str(error)  # noqa: PT017 - a random edit may be invalid, the syntax may not
            continue
        edited_rules = convert_rulebook_data(deepcopy(draft.data), type(builtin_rules))
        loaded_rules = find_rulebook(rules_id, rules_directory.parent)
        assert normalize_rules(loaded_rules, has_menu_texts=True) == normalize_rules(edited_rules)
        yield (rules_directory / f"{rules_id}.toml").read_bytes().decode()


@pytest.mark.parametrize("rules_id", RULEBOOK_CLASSES)
def test_saving_random_edits_and_loading_gives_the_edited_rules(rules_directory, rules_id):
    assert len(list(run_edit_rounds(rules_directory, rules_id, rules_id, 12))) >= 4


def test_random_edits_keep_every_comment_and_the_line_endings(rules_directory):
    (rules_directory / "ours.toml").write_text(HANDWRITTEN, encoding="utf-8-sig", newline="\r\n")
    texts = list(run_edit_rounds(rules_directory, "ours", 1, 20))
    assert len(texts) >= 8
    for text in texts:
        assert [comment for comment in COMMENTS if f"{comment}\r\n" not in text] == []
        assert text.count("\n") == text.count("\r\n")


@pytest.mark.parametrize("rules_id", RULEBOOK_CLASSES)
def test_no_edit_gives_a_file_with_no_differences(rules_directory, rules_id):
    draft = open_draft(rules_directory, rules_id)
    draft.data["name"] = "Mine"
    draft.data["wounds"]["stunned"]["lasting"] = False  # Stating a default is not an edit.
    assert save_draft(rules_directory, draft) == "mine"
    assert (rules_directory / "mine.toml").read_text() == f'extends = "{rules_id}"\nname = "Mine"\n'


def test_file_has_only_the_differences(rules_directory):
    draft = open_draft(rules_directory, "hit-locations")
    draft.data["name"] = "Gritty"
    draft.data["parts"]["head"]["ac"] = 4
    draft.data["wounds"]["stunned"]["cures"] = [{"by": "healing"}]
    del draft.data["parts"]["heart"]
    save_draft(rules_directory, draft)
    assert (rules_directory / "gritty.toml").read_text() == (
        'extends = "hit-locations"\nname = "Gritty"\ndrop = ["parts.heart"]\n\n'
        '[wounds.stunned]\ncures = [{by = "healing"}]\n\n[parts.head]\nac = 4\n'
    )


def test_saving_a_handwritten_file_changes_only_the_edited_line(rules_directory):
    path = rules_directory / "ours.toml"
    path.write_text(HANDWRITTEN)
    draft = open_draft(rules_directory, "ours")
    save_draft(rules_directory, draft)
    assert path.read_text() == HANDWRITTEN
    draft.data["parts"]["head"]["ac"] = 5
    save_draft(rules_directory, draft)
    assert path.read_text() == HANDWRITTEN.replace("ac = 4  # was 2", "ac = 5  # was 2")


def test_comment_above_the_next_table_survives_the_removal_of_a_table(rules_directory):
    (rules_directory / "ours.toml").write_text(HANDWRITTEN)
    draft = open_draft(rules_directory, "ours")
    del draft.data["parts"]["head"]
    save_draft(rules_directory, draft)
    assert "# About legs.\n[wounds.leg-hurt]" in (rules_directory / "ours.toml").read_text()


def test_change_to_the_parent_while_a_draft_is_open_is_inherited(rules_directory):
    (rules_directory / "ours.toml").write_text(HANDWRITTEN)
    draft = RuleEditor(rules_directory.parent).create_draft("ours")
    draft.data["name"] = "Child"
    (rules_directory / "ours.toml").write_text(HANDWRITTEN.replace("ac = 4  # was", "ac = 9  # was"))
    assert find_rulebook(save_draft(rules_directory, draft), rules_directory.parent).parts["head"].ac == 9


@pytest.mark.parametrize(
    ("name", "expected_file"),
    [
        ("CON", "con-rules.toml"),
        ("com¹", "com1-rules.toml"),
        ("../../Up: <one>.", "up-one.toml"),
        ("???", "house-rule.toml"),
        ("Freeform", "freeform-2.toml"),
        ("gritty", "gritty-2.toml"),
        ("Draft", "draft.toml"),
        ("x" * MAX_NAME_LENGTH, "x" * files.MAX_STEM_LENGTH + ".toml"),
    ],
)
def test_new_file_has_a_portable_unused_name(rules_directory, name, expected_file):
    (rules_directory / "GRITTY.TOML").write_text("not even TOML")
    draft = open_draft(rules_directory, "hit-locations")
    draft.data["name"] = name
    rules_id = save_draft(rules_directory, draft)
    written_files = {path.name for path in rules_directory.parent.rglob("*") if path.is_file()}
    assert written_files == {"GRITTY.TOML", expected_file}
    assert open_draft(rules_directory, rules_id).data["name"] == name


@pytest.mark.parametrize("name", [" ", "x" * (MAX_NAME_LENGTH + 1)])
def test_name_length_is_limited(rules_directory, name):
    draft = open_draft(rules_directory, "hit-locations")
    draft.data["name"] = name
    with pytest.raises(DataError, match="from 1 to 100 characters"):
        save_draft(rules_directory, draft)


@pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link needs a privilege on Windows")
@pytest.mark.parametrize("file_name", ["../outside.toml", "outside.toml", "link.toml", "missing.toml"])
def test_only_a_regular_file_in_the_rules_directory_is_overwritten(rules_directory, file_name):
    outside_path, target_path = rules_directory.parent / "outside.toml", rules_directory.parent / "target.txt"
    for path in (outside_path, target_path):
        path.write_text(HANDWRITTEN)
    (rules_directory / "link.toml").symlink_to(target_path)
    assert open_draft(rules_directory, "link").file is None
    draft = open_draft(rules_directory, "outside")
    draft.file, draft.data["parts"]["head"]["ac"] = file_name, 9
    with pytest.raises(files.FileChangedError):
        save_draft(rules_directory, draft)
    assert outside_path.read_text() == target_path.read_text() == HANDWRITTEN
    assert [path.name for path in rules_directory.iterdir()] == ["link.toml"]


def test_failed_write_leaves_the_old_file(rules_directory, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    (rules_directory / "ours.toml").write_text(HANDWRITTEN)
    draft = open_draft(rules_directory, "ours")
    draft.data["parts"]["head"]["ac"] = 9
    monkeypatch.setattr(files.os, "fsync", raise_disk_full)
    with pytest.raises(DataError, match=r"Cannot write ours\.toml: No space left"):
        save_draft(rules_directory, draft)
    assert [path.read_text() for path in rules_directory.iterdir()] == [HANDWRITTEN]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_import_keeps_the_text_and_is_idempotent(rules_directory, encoding):
    content = HANDWRITTEN.replace("\n", "\r\n").encode(encoding)
    for _ in range(2):
        assert RuleEditor(rules_directory.parent).import_file("Our Rules.toml.txt", content) == "our-rules"
    [path] = rules_directory.iterdir()
    assert tomllib.loads(path.read_text()) == tomllib.loads(HANDWRITTEN) | {"name": "Our Rules"}
    assert all(comment in path.read_text() for comment in COMMENTS)


def test_import_never_replaces_a_house_rule(rules_directory):
    text = 'extends = "freeform"\nid = "ours"\nname = "Ours"\nchosen_eyestalk_penalty = -{}\n'
    rules_ids = [
        RuleEditor(rules_directory.parent).import_file("a.toml", text.format(n).encode()) for n in (1, 2)
    ]
    loaded = [find_rulebook(rules_id, rules_directory.parent) for rules_id in rules_ids]
    assert [(rules.id, rules.name, rules.chosen_eyestalk_penalty) for rules in loaded] == [
        ("ours", "Ours", -1),
        ("ours-2", "Ours 2", -2),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("extends = “freeform”".encode(), "left double quotation mark"),
        ("# Größe".encode("cp1252"), "Save it as UTF-8"),
        (b"", "extends: it must come first"),
        (b'extends = "theirs"', "there is no rulebook 'theirs'"),
        (b'extends = "hit-locations"\nparts.head.acc = 1', "Did you mean 'ac'"),
        (b'extends = "freeform"\n' + b"a." * 13 + b"a = 1", "nested deeper"),
        (b'extends = "freeform"\n#'.ljust(MAX_CHARACTERS + 1), "may have 200000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_import_names_the_cause_and_writes_nothing(rules_directory, content, message):
    with pytest.raises(DataError, match=rf"^new\.toml.*{message}"):
        RuleEditor(rules_directory.parent).import_file("new.toml", content)
    assert not list(rules_directory.iterdir())


def test_import_is_accepted_up_to_the_size_and_file_limits(rules_directory):
    for number in range(files.MAX_FILES - 1):
        (rules_directory / f"{number}.toml").touch()
    content = b'extends = "freeform"\n#'.ljust(MAX_CHARACTERS)
    assert RuleEditor(rules_directory.parent).import_file("last.toml", content) == "last"
    with pytest.raises(DataError, match="already 200 house-rule files"):
        RuleEditor(rules_directory.parent).import_file("extra.toml", b'extends = "freeform"')


def iter_label_paths(node):
    """Yield the catalog path of each label that the page needs for `node`."""
    for key, field in node.get("fields", {}).items():
        if "label" not in field:
            yield "fields", key
            yield from iter_label_paths(field)
    for tag, variant in node.get("variants", {}).items():
        yield "variants", node["tag"], tag
        yield from iter_label_paths(variant)
    if "references" not in node:
        yield from (("values", value) for value, label in node.get("choices", {}).items() if not label)
    if "item" in node:
        yield from iter_label_paths(node["item"])


@pytest.mark.parametrize("language", ["en", "de"])
def test_every_key_has_a_label(language):
    catalog = json.loads((PAGES_DIRECTORY / f"lang/{language}.json").read_text(encoding="utf-8"))["editor"]
    paths = {
        path for rules_id in RULEBOOK_CLASSES for path in iter_label_paths(build_schema(rulebook(rules_id)))
    }

    def has_label(table, key, *keys):
        return key in table and (not keys or has_label(table[key], *keys))

    assert sorted(path for path in paths if not has_label(catalog, *path)) == []

"""Opens, validates, saves and imports drafts. A draft is self-contained, so the server stores none."""

import tomllib
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from called_shots import DataError, Rulebook, rulebook
from called_shots.house_rules import HouseFile, apply_house_rules, parse_house_file
from called_shots.house_rules.editing import Data, compute_differences, load_editable_data
from called_shots.house_rules.loading import MAX_CHARACTERS
from called_shots.house_rules.validation import iter_leaf_values, parse_toml
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots.values import Id
from called_shots_bridge.i18n import localizer
from called_shots_bridge.rulebooks import house_files
from called_shots_bridge.rulebooks.editor import files
from called_shots_bridge.rulebooks.editor.document import update_text

MAX_NAME_LENGTH = 100
_DRAFT_STEM = "draft"


class Draft(Struct, forbid_unknown_fields=True):
    extends: Id
    base: dict[str, Any]
    """The data of `extends` when the draft was opened. A later change to it is not taken for an edit."""
    data: dict[str, Any]
    file: str | None = None
    """The name of the file in the rules directory, or None if saving creates a file."""
    source: Annotated[str, Meta(max_length=MAX_CHARACTERS)] = ""
    """The file's text when the draft was opened."""


class CompiledDraft(NamedTuple):
    text: str
    rules: Rulebook


class RuleEditor:
    """Operates on the house-rule files that `data_directory` has at construction."""

    def __init__(self, data_directory: Path) -> None:
        self._data_directory = data_directory
        self._files_by_id = house_files.read_files(house_files.list_rule_files(data_directory))[0]

    def load_rulebook(self, rules_id: str) -> Rulebook:
        builtin_id, chain = self._resolve_chain(rules_id)
        return apply_house_rules(chain) if chain else rulebook(builtin_id)

    def open_draft(self, rules_id: str) -> Draft:
        """Return a draft of the house rule `rules_id`, or of a new house rule if that id is built in."""
        if rules_id not in self._files_by_id:
            return self.create_draft(rules_id)
        path = Path(self._files_by_id[rules_id].name)
        source = house_files.read_text(path)
        file = parse_house_file(source, path.name, path.stem)
        builtin_id, parents = self._resolve_chain(file.extends)
        base, data = load_editable_data(builtin_id, parents), load_editable_data(builtin_id, parents, file)
        compute_differences(RULEBOOK_CLASSES[builtin_id], base, data)  # The forms need valid types.
        file_name = path.name if files.is_writable(self._data_directory, path) else None
        return Draft(file.extends, base, data, file_name, source)

    def create_draft(self, extends: str) -> Draft:
        """Return a draft of a new house rule that `extends` a rulebook."""
        base = load_editable_data(*self._resolve_chain(extends))
        return Draft(extends, base, deepcopy(base))

    def compile_draft(self, draft: Draft) -> CompiledDraft:
        """Return the file text for `draft` and the rules that this text loads as, or raise `DataError`."""
        for path, _, value in iter_leaf_values(draft.data):
            if value is None:
                raise DataError(f"{path}: it is missing.", path)
        builtin_id, parents = self._resolve_chain(draft.extends)
        dropped_paths, changes = compute_differences(RULEBOOK_CLASSES[builtin_id], draft.base, draft.data)
        name = draft.data["name"]
        if not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
            raise DataError(localizer.format_message("editor.name-length", limit=MAX_NAME_LENGTH), "name")
        changes = {key: value for key, value in changes.items() if key not in ("id", "name")}
        old_data = parse_toml(draft.source)
        header: Data = {"extends": draft.extends}
        if "name" in old_data or not draft.file or name != Path(draft.file).stem:
            header["name"] = name
        if "id" in old_data:
            header["id"] = old_data["id"]
        if dropped_paths:
            header["drop"] = dropped_paths
        text = update_text(draft.source, header | changes, draft.data | header)
        rules = apply_house_rules([*parents, parse_house_file(text, "", _DRAFT_STEM)])
        return CompiledDraft(text, rules)

    def save_draft(self, draft: Draft) -> str:
        """Write `draft` to its file, or to a new file if it has none. Return the house rule's id."""
        text = self.compile_draft(draft).text
        if draft.file is None:
            return self._create_file(text, draft.data["name"], draft.data["name"])
        paths = house_files.list_rule_files(self._data_directory)
        writable_paths = {path.name: path for path in paths if files.is_writable(self._data_directory, path)}
        if (path := writable_paths.get(draft.file)) is None:
            raise files.FileChangedError(localizer.format_message("editor.file-missing", file=draft.file))
        rules_id = parse_house_file(text, path.name, path.stem).id
        files.write_file(path, text, draft.source)
        return rules_id

    def import_file(self, file_name: str, content: bytes) -> str:
        """Validate `content`, store it unless a file has the same rules, and return the house rule's id."""
        text = house_files.decode_text(content, file_name)
        stem = Path(file_name.removesuffix(".txt")).stem  # Notepad appends .txt.
        file = parse_house_file(text, file_name, files.build_stem(stem) + "-import")
        data = tomllib.loads(text)
        name = data.get("name", stem)
        rules = (file.extends, file.drop, file.changes | {"name": name})
        for existing_file in self._files_by_id.values():
            if (existing_file.extends, existing_file.drop, existing_file.changes) == rules:
                return existing_file.id
        apply_house_rules(house_files.resolve_extends(file, self._files_by_id))
        return self._create_file(text, str(data.get("id", stem)), name)

    def _create_file(self, text: str, preferred_id: str, name: str) -> str:
        """Write `text` to a new file, numbering the id and `name` if another rulebook has them."""
        used_ids = {*RULEBOOK_CLASSES, *self._files_by_id}
        path = files.choose_new_path(self._data_directory, preferred_id, used_ids)
        used_names = [file.changes["name"] for file in self._files_by_id.values()]
        candidates = [name, *(f"{name} {number}" for number in range(2, len(used_names) + 2))]
        name = next(candidate for candidate in candidates if candidate not in used_names)
        data = tomllib.loads(text)
        if data.get("id") != path.stem:
            data.pop("id", None)
        if data.get("name", path.stem) != name:
            data["name"] = name
        text = update_text(text, data, data)
        rules_id = parse_house_file(text, path.name, path.stem).id
        files.write_file(path, text, None)
        return rules_id

    def _resolve_chain(self, rules_id: str) -> tuple[str, tuple[HouseFile, ...]]:
        """Return the built-in rulebook that `rules_id` derives from, and its house-rule files, base first."""
        child = HouseFile(_DRAFT_STEM, _DRAFT_STEM, rules_id, (), {})
        chain = house_files.resolve_extends(child, self._files_by_id)
        return chain[0].extends, chain[:-1]

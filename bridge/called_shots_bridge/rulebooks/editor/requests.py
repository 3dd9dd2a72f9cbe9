"""The editor's requests. The action in the URL selects the class that decodes and answers the JSON body."""

from pathlib import Path
from typing import Any

from msgspec import DecodeError, Struct, json

from called_shots import Rulebook, RulesError
from called_shots.house_rules import find_warnings
from called_shots.model.bodies import get_all_bodies
from called_shots.rulebooks.translation import translated
from called_shots.values import Id, Name
from called_shots.wording import ENGLISH, LANGUAGES, english
from called_shots.wording.validation import describe_validation_error
from called_shots_bridge.i18n import use_locale
from called_shots_bridge.rulebooks.editor.drafts import Draft, RuleEditor
from called_shots_bridge.rulebooks.editor.files import FileChangedError
from called_shots_bridge.rulebooks.editor.preview import SampleAttack, compute_odds, describe_entries
from called_shots_bridge.rulebooks.editor.schema import build_schema

Reply = dict[str, Any]


class _Request(Struct, forbid_unknown_fields=True, kw_only=True):
    language: Id = ENGLISH

    def run(self, editor: RuleEditor) -> Reply:
        raise NotImplementedError

    def translate_rules(self, rules: Rulebook) -> Rulebook:
        return translated(rules, self.language)


class Open(_Request):
    id: Id
    is_new: bool = False
    """Whether to start a house rule that extends `id`, even if `id` is a house rule itself."""

    def run(self, editor: RuleEditor) -> Reply:
        draft = editor.create_draft(self.id) if self.is_new else editor.open_draft(self.id)
        original = self.translate_rules(editor.load_rulebook(draft.extends))
        return {
            "draft": draft,
            "schema": build_schema(original),
            "originalName": original.name,
            "entries": describe_entries(original),
            "bodies": list(get_all_bodies()),
        }


class Check(_Request):
    draft: Draft

    def run(self, editor: RuleEditor) -> Reply:
        text, rules = editor.compile_draft(self.draft)
        rules = self.translate_rules(rules)
        warnings = [
            {"field": warning.path, "message": str(warning)}
            for warning in find_warnings(rules, rules.wording)
        ]
        return {"text": text, "warnings": warnings, "entries": describe_entries(rules)}


class CompareOdds(_Request):
    draft: Draft
    attack: SampleAttack = SampleAttack()

    def run(self, editor: RuleEditor) -> Reply:
        rulebooks = {
            "original": editor.load_rulebook(self.draft.extends),
            "edited": editor.compile_draft(self.draft).rules,
        }
        return {
            key: compute_odds(self.translate_rules(rules), self.attack) for key, rules in rulebooks.items()
        }


class Save(_Request):
    draft: Draft

    def run(self, editor: RuleEditor) -> Reply:
        return {"id": editor.save_draft(self.draft)}


class Import(_Request):
    file_name: Name
    content: bytes
    """Base64 in JSON."""

    def run(self, editor: RuleEditor) -> Reply:
        return {"id": editor.import_file(self.file_name, self.content)}


_REQUEST_CLASSES: dict[str, type[_Request]] = {
    "open": Open,
    "check": Check,
    "odds": CompareOdds,
    "save": Save,
    "import": Import,
}


def answer_request(data_directory: Path, action: str, body: bytes) -> tuple[int, bytes]:
    """Return the HTTP status and the JSON reply for the request `body`.

    Invalid rules are a normal result of editing, so they give status 200 and an `error` object.
    """
    try:
        request = json.decode(body, type=_REQUEST_CLASSES[action])
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        return 400, json.encode({"error": {"message": describe_validation_error(error, english)}})
    if request.language not in LANGUAGES:
        request.language = ENGLISH
    try:
        with use_locale(request.language):
            return 200, json.encode(request.run(RuleEditor(data_directory)))
    except RulesError as error:
        message = str(error).removeprefix(": ")  # A draft has no file name to prefix.
        is_conflict = isinstance(error, FileChangedError)
        return 200, json.encode(
            {"error": {"message": message, "field": error.field, "isConflict": is_conflict}}
        )

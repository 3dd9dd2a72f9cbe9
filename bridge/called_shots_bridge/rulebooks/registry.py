"""The available rulebooks: the built-in ones, and the house rules in the data directory."""

from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

from msgspec import json
from msgspec.structs import replace

from called_shots import DataError, Rulebook, RulesError, Ruling, rulebook
from called_shots.errors import format_suggestion
from called_shots.house_rules import apply_house_rules, find_warnings
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots.rulebooks.translation import translated
from called_shots.wording import ENGLISH
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.rulebooks import house_files, stray_files
from called_shots_bridge.storage.rulebook_versions import RulebookVersionStore


class RulebookRegistry:
    """Loads and configures rulebooks, and stores each valid version of a house rule.

    A table uses the latest valid version. An incident keeps the version that it was created with.
    """

    def __init__(
        self, data_directory: Path | None = None, version_store: RulebookVersionStore | None = None
    ) -> None:
        if data_directory:
            house_files.create_rules_directory(data_directory)
        self._file_errors: list[str] = []
        self._stray_paths: list[Path] = []
        self._data_directory = data_directory
        self._version_store = version_store
        self._latest_versions = version_store.get_latest_versions() if version_store else {}
        self._file_names: dict[str, str] = {}
        self._valid_ids: set[str] = set()
        self._file_signatures: object = None
        self._build_rulebook_cached = lru_cache(maxsize=256)(self._build_rulebook)

    @property
    def validation_errors(self) -> list[str]:
        """A message for each file that is invalid, or that is not read because of its name."""
        if not self._data_directory:
            return []
        return self._file_errors + stray_files.describe_files(self._data_directory, self._stray_paths)

    def reload_if_changed(self) -> bool:
        """Reload the house-rule files if any has changed, and return whether one had."""
        paths = house_files.list_rule_files(self._data_directory) if self._data_directory else []
        stray_paths = stray_files.list_candidates(self._data_directory) if self._data_directory else []
        signatures = [(path, _get_file_signature(path)) for path in (*paths, *stray_paths)]
        if signatures == self._file_signatures or self._version_store is None:
            return False
        files, errors = house_files.read_files(paths)
        valid_ids = set()
        for file in files.values():
            try:
                chain = house_files.resolve_extends(file, files)
                apply_house_rules(chain)
            except RulesError as error:
                errors.append(str(error))
            else:
                valid_ids.add(file.id)
                body = json.encode([replace(link, name=Path(link.name).name) for link in chain])
                version = blake2b(body, digest_size=8).hexdigest()
                if self._latest_versions.get(file.id) != version:
                    self._version_store.add_version(version, file.id, body)
                    self._latest_versions[file.id] = version
        self._file_signatures, self._file_errors = signatures, list(dict.fromkeys(errors))
        self._stray_paths = stray_paths
        self._file_names = {file.id: Path(file.name).name for file in files.values()}
        self._valid_ids = valid_ids
        return True

    def get_file_name(self, rules_id: str) -> str | None:
        """Return the name of the file with the id `rules_id`, "" if there is none, or None if built in."""
        return None if rules_id in RULEBOOK_CLASSES else self._file_names.get(rules_id, "")

    def list_problems(self, current_id: str) -> list[str]:
        """Return the validation errors, after the warnings or the load failure of `current_id`."""
        if current_id not in self._latest_versions:
            return self.validation_errors
        rules = self.get_rulebook(Settings(current_id))
        if current_id in self._valid_ids:
            notices = [
                f"{self._file_names[current_id]}: {warning}" for warning in find_warnings(rules, localizer)
            ]
        else:
            notices = [localizer.format_message("editor.last-good-version", name=rules.name)]
        return notices + self.validation_errors

    def list_rulebooks(self, current_id: str, language: str = ENGLISH) -> list[Rulebook]:
        """Return the available rulebooks, including `current_id` even if its file was deleted."""
        names = [
            *RULEBOOK_CLASSES,
            *(name for name in (*self._file_names, current_id) if name in self._latest_versions),
        ]
        return [self.get_rulebook(Settings(name, language=language)) for name in dict.fromkeys(names)]

    def pin_version(self, settings: Settings) -> Settings:
        """Return `settings` with `edition` set to the latest version, unless it is already set."""
        version = self._latest_versions.get(settings.rules)
        return replace(settings, edition=version) if version and not settings.edition else settings

    def get_rulebook(self, settings: Settings, *, strict: bool = False) -> Rulebook:
        """Return the rulebook for `settings`.

        Unless `strict`, skip options and presets that an edit of the house-rule file has made invalid.
        """
        version = settings.edition or self._latest_versions.get(settings.rules)
        options, presets = tuple(settings.options.items()), tuple(settings.presets.items())
        return self._build_rulebook_cached(
            settings.rules, version, options, presets, settings.language, strict
        )

    def _build_rulebook(
        self,
        name: str,
        version: str | None,
        options: tuple[tuple[str, bool | int | str], ...],
        presets: tuple[tuple[str, Ruling], ...],
        language: str,
        strict: bool,
    ) -> Rulebook:
        if version and self._version_store:
            rules = apply_house_rules(
                json.decode(self._version_store.read_body(version), type=house_files.ExtendsChain)
            )
        elif name in RULEBOOK_CLASSES:
            rules = rulebook(name)
        else:
            hint = format_suggestion(name, [*RULEBOOK_CLASSES, *self._latest_versions])
            raise DataError(
                " ".join([f"There is no rulebook {name!r}. {hint}", *self.validation_errors]), "rules"
            )
        rules = translated(rules, language)
        ignored_errors = () if strict else (RulesError,)
        for option, value in options:
            with suppress(*ignored_errors):
                rules = rules.with_options({option: value})
        for key, ruling in presets:
            with suppress(*ignored_errors):
                rules = rules.with_preset(key, ruling)
        return rules


def _get_file_signature(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):  # an editor may be replacing the file
        return path.stat().st_mtime_ns, path.stat().st_size
    return None

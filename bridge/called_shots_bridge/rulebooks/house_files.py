"""Discovery and loading of house-rule files, and resolution of their `extends` chains."""

from contextlib import suppress
from json import detect_encoding
from pathlib import Path

from called_shots import DataError, Rulebook, RulesError, rulebook
from called_shots.errors import format_suggestion
from called_shots.house_rules import HouseFile, apply_house_rules, parse_house_file
from called_shots.house_rules.loading import MAX_CHARACTERS
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.rulebooks import stray_files

MAX_FILE_BYTES = 4 * MAX_CHARACTERS

ExtendsChain = tuple[HouseFile, ...]
"""A file and the files that it extends, base first."""


def create_rules_directory(data_directory: Path) -> None:
    """Create the directory for house rules, so that a GM finds it. A read-only location is left alone."""
    with suppress(OSError):
        data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        (data_directory / "rules").mkdir(exist_ok=True)


def list_rule_files(data_directory: Path) -> list[Path]:
    """Return the TOML files in `data_directory` and its `rules` subdirectory, except editor temporaries."""
    paths = [
        path
        for directory in (data_directory, data_directory / "rules")
        for path in directory.glob("*.[tT][oO][mM][lL]")
    ]
    return sorted(path for path in paths if not path.name.startswith((".", "~")))


def decode_text(content: bytes, name: str) -> str:
    """Decode `content` as UTF-8 or UTF-16, or raise `DataError` prefixed with `name`."""
    if len(content) > MAX_FILE_BYTES:
        raise DataError(f"{name}: a house-rule file may have {MAX_CHARACTERS} characters.")
    try:
        return content.decode(detect_encoding(content))
    except UnicodeDecodeError as error:
        raise DataError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode_text(file.read(MAX_FILE_BYTES + 1), str(path))
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error


def read_file(path: Path) -> HouseFile:
    return parse_house_file(read_text(path), str(path), path.stem)


def read_files(paths: list[Path]) -> tuple[dict[str, HouseFile], list[str]]:
    """Return the valid files by id, and an error message for each invalid one."""
    files: dict[str, HouseFile] = {}
    errors = []
    for path in paths:
        try:
            file = read_file(path)
            if files.setdefault(file.id, file) is not file:
                raise DataError(f"{path}: id: {files[file.id].name} has the id {file.id!r} too.")
        except RulesError as error:
            errors.append(str(error))
    return files, errors


def resolve_extends(file: HouseFile, files_by_id: dict[str, HouseFile]) -> ExtendsChain:
    files = [file]
    while (base := files[0].extends) not in RULEBOOK_CLASSES:
        if base not in files_by_id:
            hint = format_suggestion(base.lower(), [*RULEBOOK_CLASSES, *files_by_id])
            raise DataError(f"{files[0].name}: extends: there is no rulebook {base!r}. {hint}")
        if files_by_id[base] in files:
            raise DataError(f"{files[0].name}: extends: {base!r} comes back to this file.")
        files.insert(0, files_by_id[base])
    for other in files_by_id.values():
        if other.original_id == base != other.extends:
            raise DataError(
                f"{files[0].name}: extends: {base!r} could mean the built-in rulebook or {other.name}. "
                f"Rename that file to {other.id}.toml, and remove any `id` from it. "
                f'To build on it, write extends = "{other.id}".'
            )
    return tuple(files)


def load_house_rules(data_directory: Path) -> tuple[list[Rulebook], list[str]]:
    """Return the valid house rules in `data_directory`, and an error message for each invalid file."""
    files_by_id, errors = read_files(list_rule_files(data_directory))
    rulebooks = []
    for file in files_by_id.values():
        try:
            rulebooks.append(apply_house_rules(resolve_extends(file, files_by_id)))
        except RulesError as error:
            errors.append(str(error))
    return rulebooks, errors + stray_files.describe_files(
        data_directory, stray_files.list_candidates(data_directory)
    )


def find_rulebook(name: str, data_directory: Path) -> Rulebook:
    """Load `name`: a built-in rulebook's id, a file path, or a house rule's id in `data_directory`."""
    if name in RULEBOOK_CLASSES:
        return rulebook(name)
    path = Path(name)
    files_by_id, errors = read_files(list_rule_files(data_directory))
    if path.suffix or path.is_file():
        misnamed_paths = [] if path.exists() else [path.with_name(f"{path.name}.txt")]
        if messages := stray_files.describe_files(data_directory, misnamed_paths):
            raise DataError(messages[0], "rules")
        file = read_file(path)
        sibling_files = (
            {} if file.extends in RULEBOOK_CLASSES else read_files(list_rule_files(path.parent))[0]
        )
        return apply_house_rules(resolve_extends(file, files_by_id | sibling_files))
    if name not in files_by_id:
        hint = format_suggestion(name, [*RULEBOOK_CLASSES, *files_by_id])
        errors += stray_files.describe_files(data_directory, stray_files.list_candidates(data_directory))
        raise DataError("\n".join([f"There is no rulebook {name!r}. {hint}", *errors]), "rules")
    return apply_house_rules(resolve_extends(files_by_id[name], files_by_id))

"""Loading and validation of creature (target) files in TOML or JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec

from called_shots import Creature, Rulebook, RulesError, Stats
from called_shots.actions.shot import DAMAGE_TYPES
from called_shots.errors import DataError, format_suggestion
from called_shots.house_rules.validation import find_validation_error, parse_toml
from called_shots.model.bodies import resolve_body
from called_shots.model.body_inference import find_nearest_type
from called_shots.model.stats import ALL_DAMAGE, SKILLS, STATUS_IDS
from called_shots.values import Ability
from called_shots.wording import english
from called_shots_bridge.errors import UserError


def _build_id_lookup(ids: Iterable[str], **aliases: str) -> dict[str, str]:
    """Map the lower-case form of each of `ids`, and each key of `aliases`, to its id."""
    return {name.lower(): name for name in ids} | aliases


def _build_name_lookup(section: str, ids: tuple[str, ...]) -> dict[str, str]:
    """Map each of `ids`, and its English name in catalog `section`, to the id."""
    return _build_id_lookup(ids) | {
        english.get_label(section, entry_id).lower(): entry_id for entry_id in ids
    }


_SIZE_LOOKUP = _build_id_lookup(
    ("tiny", "sm", "med", "lg", "huge", "grg"), small="sm", medium="med", large="lg", gargantuan="grg"
)
_LOOKUPS_BY_FIELD = {
    **dict.fromkeys(
        ("resistances", "immunities", "vulnerabilities", "damage_modifiers"),
        _build_id_lookup((*DAMAGE_TYPES, ALL_DAMAGE)),
    ),
    **dict.fromkeys(
        ("conditions", "condition_immunities"),
        _build_id_lookup(STATUS_IDS, exhausted="exhaustion", paralysed="paralyzed"),
    ),
    **dict.fromkeys(("saves", "scores"), _build_name_lookup("abilities", get_args(Ability))),
    "proficiencies": _build_name_lookup("skills", SKILLS),
    "size": _SIZE_LOOKUP,
}


def read_creature(path: Path, id: str, rules: Rulebook) -> Creature:
    """Read and validate the creature in `path`. Raise `UserError`, naming `path`, on any failure."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = (
            json.loads(text, object_pairs_hook=_reject_duplicate_keys)
            if path.suffix.lower() == ".json"
            else parse_toml(text)
        )
        stats = read_stats(data)
        creature = Creature(id, stats, resolve_body(stats, plans=rules.bodies))
        rules.validate_creature(creature)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise UserError(f"{path} is nested too deeply to be a creature.") from error
    except json.JSONDecodeError as error:
        raise UserError(f"{path}: it is not valid JSON: {error}.") from error
    except (RulesError, ValueError) as error:  # an integer of thousands of digits raises ValueError
        raise UserError(f"{path}: {error}") from error
    return creature


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a dict from `pairs`. Raise `DataError` on a duplicate key, which `json` would silently accept."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise DataError(f"{key}: it is given twice.")
    return dict(pairs)


def read_stats(data: Any) -> Stats:
    """Convert `data` to `Stats`, accepting names in any letter case. Raise `DataError` if it is invalid."""
    if not isinstance(data, dict):
        raise DataError("it must hold one creature, as an object with keys such as `hp` and `ac`.")
    normalized_fields = {
        key: _normalize_names(key, data[key], lookup)
        for key, lookup in _LOOKUPS_BY_FIELD.items()
        if key in data
    }
    if validation_error := find_validation_error(data | normalized_fields, Stats):
        raise validation_error
    stats = msgspec.convert(data | normalized_fields, Stats)
    if nearest_type := find_nearest_type(stats.type):
        raise DataError(f"type: {stats.type!r} is not known. Did you mean {nearest_type!r}?")
    if stats.hp > stats.full_hp:
        raise DataError(f"hp: {stats.hp} is more than max_hp, which is {stats.full_hp}.")
    return stats


def _normalize_names(key: str, value: Any, lookup: Mapping[str, str]) -> Any:
    """Replace the names in `value` (a string, a list or a dict's keys) with ids from `lookup`.

    Return any other type unchanged, so that type validation reports it.
    """
    if isinstance(value, list):
        return [_normalize_names(key, name, lookup) if isinstance(name, str) else name for name in value]
    if isinstance(value, dict):
        by_id = {_normalize_names(key, name, lookup): number for name, number in value.items()}
        if len(by_id) < len(value):
            raise DataError(f"{key}: one name is given twice.")
        return by_id
    if not isinstance(value, str):
        return value
    normalized_name = value.strip().lower()
    if normalized_name not in lookup:
        raise DataError(f"{key}: {value!r} is not known. {format_suggestion(normalized_name, lookup)}")
    return lookup[normalized_name]

"""Decides which portrait of a creature may be public."""

import re

from called_shots_bridge.table import creatures
from called_shots_bridge.table.context import derive_id
from called_shots_bridge.table.records import CreatureRecord
from called_shots_bridge.table.state import TableState


def derive_portrait_id(key: str) -> str:
    """Return an opaque id, because a bot's `key` may be a file name."""
    return derive_id(f"portrait/{key}")


def get_public_portrait_id(state: TableState, record: CreatureRecord) -> str | None:
    """Return the id of the creature's present portrait, or None if it has none or is hidden or disguised."""
    sheet = record.sheet
    if not sheet.portrait or sheet.hidden or "invisible" in sheet.stats.conditions:
        return None
    return None if _is_disguised(state, record) else derive_portrait_id(sheet.portrait)


def _is_disguised(state: TableState, record: CreatureRecord) -> bool:
    """Return whether players see another body or name than the real one.

    A display name may add words, as "Goblin 2" does. Only that of a player's creature may omit some.
    """
    correction = creatures.get_actor_settings(state, record.sheet).correction
    if (correction and correction.appears_as) or (record.apparent_body or record.body).id != record.body.id:
        return True
    real_words, shown_words = map(_split_words, (record.sheet.stats.name, creatures.get_display_name(record)))
    return not (real_words <= shown_words or (record.sheet.player and shown_words <= real_words))


def _split_words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()) or [name])

"""Applies a GM's part settings and stat overrides, and removes secret parts from a public body."""

from collections.abc import Mapping

from msgspec.structs import asdict, replace

from called_shots.model.anatomy import get_distal_part_ids
from called_shots.model.body import (
    DEFAULT_PART_SETTINGS,
    Body,
    PartSettings,
    StatOverrides,
    build_natural_parts,
)
from called_shots.model.stats import Stats

_REMOVED = PartSettings(removed=True)


def apply_part_settings(body: Body, requested: Mapping[str, PartSettings]) -> Body:
    """Return `body` with the `requested` settings. Removing or hiding a limb includes its distal parts."""
    if not requested:
        return body
    parts = body.index_parts()
    settings = {part_id: own for part_id, own in requested.items() if part_id in parts}
    for part_id, own in list(settings.items()):
        for distal_id in get_distal_part_ids(parts[part_id])[1:]:
            if distal_id in parts and (own.removed or own.secret):
                distal = settings.get(distal_id, DEFAULT_PART_SETTINGS)
                settings[distal_id] = replace(
                    distal, removed=distal.removed or own.removed, secret=distal.secret or own.secret
                )
    return _reduce_counts(replace(body, settings=settings))


def build_visible_body(apparent: Body, actual: Body) -> Body:
    """Return `apparent` with the custom parts of `actual`, as if the GM had removed every secret part."""
    custom = tuple(part for part in actual.custom if not part.secret)
    natural_parts = replace(apparent, custom=()).index_parts().values()
    settings = (
        apparent.settings
        | {part.id: actual.settings[part.id] for part in custom if part.id in actual.settings}
        | {part.id: _REMOVED for part in natural_parts if part.secret}
    )
    body = replace(apparent, custom=custom, settings=settings)
    return _reduce_counts(body) if settings else body


def _reduce_counts(body: Body) -> Body:
    """Return `body` with the lowest counts that still produce the ids of its remaining parts."""
    counts = {}
    for kind, count in body.counts.items():
        remaining_ids = {part.id for part in body.get_parts(kind) if part not in body.custom}
        if remaining_ids:
            counts[kind] = next(
                candidate
                for candidate in range(len(remaining_ids), count + 1)
                if remaining_ids <= {part.id for part in build_natural_parts(kind, candidate, "")}
            )
    return replace(body, counts=counts)


def apply_stat_overrides(stats: Stats, overrides: StatOverrides | None) -> Stats:
    if overrides is None:
        return stats
    return replace(stats, **{name: value for name, value in asdict(overrides).items() if value is not None})

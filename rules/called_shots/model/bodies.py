"""Resolves a creature's body from inference and the GM's correction."""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec import ValidationError, msgpack
from msgspec.structs import replace

from called_shots.errors import DataError
from called_shots.model.body import (
    DEFAULT_PART_SETTINGS,
    KINDS,
    MAX_COUNT,
    OTHER_KIND,
    Body,
    Correction,
    Part,
    Plan,
)
from called_shots.model.body_inference import BUILTIN_BODIES, BodyClassifier, BodyFeatures, BodyInference
from called_shots.model.body_plans import apply_counts, normalize_counts, validate_names
from called_shots.model.part_settings import apply_part_settings, build_visible_body
from called_shots.model.stats import Stats

Plans = Mapping[str, Plan]

BODIES = {name: normalize_counts(body) for name, body in BUILTIN_BODIES.items()}

# Ids of natural parts on any body, and the id of the unaimed option.
_RESERVED_PART_ID = re.compile(rf"plain|((front-|rear-)?(left|right)-)?({'|'.join(KINDS)})(-\d+)?")


def resolve_body(stats: Stats, correction: Correction | None = None, plans: Plans | None = None) -> Body:
    """Return the actual body. Precedence is `correction.plan`, then `stats.body`, then inference."""
    if correction and correction.plan:
        body = _require_body(correction.plan, plans, "plan")
    elif stats.body:
        body = _require_body(stats.body, plans, "body")
    else:
        body = infer_body(stats, plans).body
    return _apply_correction(body, correction, plans) if correction else body


def resolve_public_body(
    stats: Stats, token_name: str, correction: Correction | None = None, plans: Plans | None = None
) -> Body:
    """Return the body shown to players, which reveals neither the actor's name nor a secret part."""
    actual_body = resolve_body(stats, correction, plans)
    token_inference = _infer_token_body(stats, plans, token_name)
    if correction and correction.appears_as:
        body = _require_body(correction.appears_as, plans, "appears_as")
    elif token_inference.basis != "type" and token_inference.body != infer_body(stats, plans).body:
        body = token_inference.body  # The token is disguised, and the corrections describe the hidden body.
    elif stats.body or (correction and correction.plan):
        body = actual_body
    else:
        body = (
            _apply_correction(token_inference.body, correction, plans) if correction else token_inference.body
        )
    return build_visible_body(body, actual_body)


def _infer_token_body(stats: Stats, plans: Plans | None, token_name: str) -> BodyInference:
    """Infer a body from `token_name`, without the attacks if they could reveal what that name conceals."""
    actor_inference, token_inference = infer_body(stats, plans), infer_body(stats, plans, token_name)
    if (token_inference.basis, token_inference.clues) == (actor_inference.basis, actor_inference.clues):
        return token_inference
    return infer_body(replace(stats, attacks=(), feats=()), plans, token_name)


def infer_body(stats: Stats, plans: Plans | None = None, name: str | None = None) -> BodyInference:
    """Infer a body without corrections. `name` overrides `stats.name`."""
    movement = (stats.speed, stats.fly, stats.swim, stats.climb, stats.burrow, stats.hover)
    name = stats.name if name is None else name
    return _infer_cached(
        BodyFeatures(name, stats.type, stats.size, *movement, stats.attacks, stats.feats),
        _encode_plans(plans),
    )


def is_body_unsure(stats: Stats, correction: Correction | None = None, plans: Plans | None = None) -> bool:
    """Return whether the body is an unsure guess for which the GM has set neither a plan nor a count."""
    is_chosen = stats.body or (correction and (correction.plan or correction.counts))
    return not is_chosen and infer_body(stats, plans).unsure


def get_all_bodies(plans: Plans | None = None) -> dict[str, Body]:
    """Return all bodies by plan id. Raise `DataError` if `plans` is invalid."""
    return {
        name: normalize_counts(body) for name, body in _get_classifier(_encode_plans(plans)).bodies.items()
    }


def _encode_plans(plans: Plans | None) -> bytes:
    """Encode `plans` for use as a cache key, because the dicts in a `Plan` are unhashable."""
    return msgpack.encode(dict(plans)) if plans else b""


@lru_cache(maxsize=32)
def _get_classifier(encoded_plans: bytes) -> BodyClassifier:
    try:
        return BodyClassifier(msgpack.decode(encoded_plans, type=dict[str, Plan]) if encoded_plans else {})
    except ValidationError as error:
        raise DataError(f"bodies: {error}", "bodies") from None


@lru_cache(maxsize=4096)
def _infer_cached(features: BodyFeatures, encoded_plans: bytes) -> BodyInference:
    return _get_classifier(encoded_plans).infer_body(features)


def _require_body(plan_id: str, plans: Plans | None, field: str) -> Body:
    bodies = _get_classifier(_encode_plans(plans)).bodies if plans else BODIES
    validate_names([plan_id], bodies, "body", field)
    return normalize_counts(bodies[plan_id])


def _apply_correction(body: Body, correction: Correction, plans: Plans | None) -> Body:
    if correction.appears_as:
        _require_body(
            correction.appears_as, plans, "appears_as"
        )  # Validate now, so that display cannot fail later.
    validate_names(correction.counts, KINDS, "kind of part", "counts")
    for kind, count in correction.counts.items():
        if not 0 <= count <= MAX_COUNT:
            raise DataError(f"counts: {kind} must be from 0 to {MAX_COUNT}, not {count}.", "counts")
    body = replace(
        normalize_counts(apply_counts(body, correction.counts)), custom=_build_custom_parts(correction)
    )
    return apply_part_settings(body, correction.parts)


def _build_custom_parts(correction: Correction) -> tuple[Part, ...]:
    parts: dict[str, Part] = {}
    for index, custom in enumerate(correction.custom):
        validate_names([custom.kind], (*KINDS, OTHER_KIND), "kind of part", f"custom[{index}].kind")
        name = custom.name or custom.id.replace("-", " ")
        if custom.id in parts or _RESERVED_PART_ID.fullmatch(custom.id):
            message = f"The added part {name!r} has the id {custom.id!r}, which is taken by another part."
            raise DataError(message, f"custom[{index}].id")
        is_secret = custom.secret or correction.parts.get(custom.id, DEFAULT_PART_SETTINGS).secret
        parts[custom.id] = Part(custom.id, custom.kind, name=name, secret=is_secret)
    return tuple(parts.values())

"""Builds bodies from plans, each of which may extend another."""

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from called_shots.errors import DataError, format_suggestion
from called_shots.model.body import KINDS, MAX_COUNT, TRAITS, Body, Plan

# (kind, parent kind, default count per parent). Parents precede their children.
_CHILD_PARTS = (
    ("neck", "head", 1),
    ("eye", "head", 2),
    ("ear", "head", 2),
    ("chest", "torso", 1),
    ("heart", "torso", 1),
    ("vitals", "torso", 1),
    ("hand", "arm", 1),
    ("finger", "hand", 1),
    ("foot", "leg", 1),
)


def apply_counts(body: Body, changes: Mapping[str, int]) -> Body:
    """Return `body` with the counts in `changes`.

    Child parts absent from `changes` scale with their parent, so a second head adds two eyes.
    """
    counts = body.counts | dict(changes)
    for kind, parent_kind, default_count in _CHILD_PARTS:
        old_parent_count, new_parent_count = body.count_parts(parent_kind), counts.get(parent_kind, 0)
        if kind not in changes and new_parent_count != old_parent_count:
            scaled_count = (
                -(-body.count_parts(kind) * new_parent_count // old_parent_count)
                if old_parent_count
                else body.count_parts(kind) or default_count * new_parent_count
            )
            counts[kind] = min(scaled_count, MAX_COUNT)
    return replace(body, counts=counts)


def normalize_counts(body: Body) -> Body:
    """Return `body` with its counts in `KINDS` order and zero counts removed."""
    return replace(body, counts={kind: body.counts[kind] for kind in KINDS if body.count_parts(kind)})


def validate_names(names: Iterable[str], valid_names: Collection[str], category: str, field: str) -> None:
    for name in names:
        if name not in valid_names:
            raise DataError(
                f"{field}: there is no {category} called {name!r}. {format_suggestion(name, valid_names)}",
                field,
            )


def build_bodies(plans: Mapping[str, Plan], known_bodies: Mapping[str, Body]) -> dict[str, Body]:
    """Return `known_bodies` plus the bodies of `plans`. A plan with a known id modifies that body."""
    built: dict[str, Body] = {}
    for requested_id in plans:
        for name in reversed(_get_unbuilt_chain(requested_id, plans, built, known_bodies)):
            base = plans[name].extends or name
            built[name] = _extend_body(
                built.get(base) or known_bodies.get(base) or Body(name, {}), name, plans[name]
            )
    return {**known_bodies, **built}


def _get_unbuilt_chain(
    name: str, plans: Mapping[str, Plan], built: Collection[str], known_bodies: Collection[str]
) -> list[str]:
    """Return `name` and its ancestors that are not in `built`. Raise `DataError` for a cycle."""
    chain: list[str] = []
    while name in plans and name not in built:
        chain.append(name)
        base, field = plans[name].extends, f"bodies.{name}.extends"
        if base is None or (base == name and name in known_bodies):
            break
        if base in chain:
            raise DataError(f"{field}: bodies extend in a circle: {' > '.join([*chain, base])}.", field)
        validate_names([base], [*known_bodies, *(other for other in plans if other != name)], "body", field)
        name = base
    return chain


def _extend_body(base: Body, plan_id: str, plan: Plan) -> Body:
    validate_names(plan.counts, KINDS, "kind of part", f"bodies.{plan_id}.counts")
    validate_names(plan.labels, KINDS, "kind of part", f"bodies.{plan_id}.labels")
    validate_names(plan.traits or (), TRAITS, "trait", f"bodies.{plan_id}.traits")
    traits = base.traits if plan.traits is None else plan.traits
    return Body(plan_id, apply_counts(base, plan.counts).counts, traits, labels=base.labels | plan.labels)

"""`called-shots body`: print the body inferred for a creature, and the reasons."""

from json import dumps
from typing import Annotated

from cyclopts import Parameter

from called_shots.model.bodies import infer_body
from called_shots.model.body import KINDS
from called_shots.model.body_inference import BodyInference
from called_shots.rulebooks import DEFAULT_RULEBOOK
from called_shots_bridge.cli.offline.creature_file import read_stats
from called_shots_bridge.cli.options import Data
from called_shots_bridge.rulebooks.house_files import find_rulebook
from called_shots_bridge.storage.database import get_data_directory

Flag = Annotated[bool, Parameter(negative=())]

_TRAIT_TEXT = {"steady": "It cannot be knocked prone."}
_FACT_TEXT = {
    "aquatic": "mostly swims",
    "burrow": "burrows",
    "climb": "climbs",
    "fly": "flies",
    "grounded": "does not fly",
    "hover": "hovers",
    "huge": "is Huge or larger",
    "rooted": "does not move",
    "small": "is Small or smaller",
    "swim": "swims",
    "walkless": "does not walk",
    "eye-rays": "has eye rays",
    "hooves": "has hooves",
    "incorporeal": "is incorporeal",
    "constrict": "constricts",
}


def body(
    name: str,
    /,
    *,
    type: str = "",
    size: str = "medium",
    speed: float = 30,
    fly: float = 0,
    swim: float = 0,
    climb: float = 0,
    burrow: float = 0,
    hover: Flag = False,
    attack: Annotated[list[str] | None, Parameter(negative=())] = None,
    rules: str = DEFAULT_RULEBOOK,
    data: Data = None,
    json: Flag = False,
) -> None:
    """Show the body that a creature would get, and why.

    Parameters
    ----------
    name
        Its name, as on its sheet.
    type
        Its creature type, such as beast, giant or undead.
    size
        From tiny to gargantuan.
    speed
        Its walking speed.
    fly
        Its flying speed.
    swim
        Its swimming speed.
    climb
        Its climbing speed.
    burrow
        Its burrowing speed.
    hover
        It hovers, so it needs no wings to fly.
    attack
        The name of one of its attacks, such as Tail. May be repeated.
    rules
        House rules, by id or file, whose bodies count too.
    json
        Print one JSON object.
    """
    movement = {"speed": speed, "fly": fly, "swim": swim, "climb": climb, "burrow": burrow, "hover": hover}
    stats = read_stats(
        {"hp": 1, "name": name, "type": type, "size": size, "attacks": attack or [], **movement}
    )
    inference = infer_body(stats, find_rulebook(rules, get_data_directory(data)).bodies)
    print(_format_json(name, inference) if json else _format_text(name, inference))


def _format_json(name: str, inference: BodyInference) -> str:
    report = {
        "name": name,
        "body": inference.body.id,
        "parts": {kind: inference.body.count_parts(kind) for kind in KINDS},
        "labels": inference.body.labels,
        "traits": inference.body.traits,
        "why": _list_reasons(inference),
        "unsure": inference.unsure,
    }
    return dumps(report, indent=2)


def _format_text(name: str, inference: BodyInference) -> str:
    labels = inference.body.labels
    parts = [
        _format_part_count(labels.get(kind, kind), count) for kind, count in inference.body.counts.items()
    ]
    return "\n".join(
        [
            f"{name}: {inference.body.id}",
            f"Parts: {', '.join(parts) or 'none to aim at'}.",
            *(_TRAIT_TEXT.get(trait, trait) for trait in inference.body.traits),
            f"Why: {' '.join(_list_reasons(inference))}",
            *(["This guess is unsure, so check it."] if inference.unsure else []),
        ]
    )


def _format_part_count(kind: str, count: int) -> str:
    return kind if count == 1 else f"{count} {'feet' if kind == 'foot' else kind.removesuffix('s') + 's'}"


def _list_reasons(inference: BodyInference) -> list[str]:
    clue, *facts = inference.clues
    fact_clauses = "".join(f" and it {_FACT_TEXT.get(fact, f'has a {fact}')}" for fact in facts)
    reason_by_basis = {
        "name": f'The name says "{clue}".',
        "person": f'"{clue.capitalize()}" is a word for a person.',
        "type": f"The name does not settle it. Its type is {clue}{fact_clauses}.",
    }
    reasons = [
        reason_by_basis[inference.basis],
        *(f'"{keyword.capitalize()}" changes its parts.' for keyword in inference.changes),
        *(f"Its {clue} attack adds a part." for clue in inference.added_by),
    ]
    return [*reasons, "It flies, so it has wings."] if inference.grew_wings else reasons

"""`called-shots shot`: resolve one shot, with no server."""

import re
from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Annotated

from cyclopts import Group, Parameter
from msgspec.structs import replace

from called_shots import Request, Roller, Ruling, resolve
from called_shots_bridge.cli.offline.attack import (
    ATTACK_GROUP,
    RULES_GROUP,
    AttackOptions,
    convert_options,
    normalize_part_id,
)
from called_shots_bridge.cli.offline.creature_file import read_creature
from called_shots_bridge.cli.offline.shot_report import format_json, format_text
from called_shots_bridge.cli.options import parse_assignments, parse_settings
from called_shots_bridge.errors import UserError

_FREEFORM_GROUP = Parameter(group=Group("Freeform", sort_key=3), negative=())


def shot(
    *,
    attack: AttackOptions,
    at: Annotated[str | None, ATTACK_GROUP] = None,
    bystander: Annotated[list[Path] | None, ATTACK_GROUP] = None,
    roll: Annotated[list[str] | None, RULES_GROUP] = None,
    choose: Annotated[list[str] | None, RULES_GROUP] = None,
    seed: Annotated[int | None, RULES_GROUP] = None,
    effect: Annotated[str | None, _FREEFORM_GROUP] = None,
    words: Annotated[str, _FREEFORM_GROUP] = "",
    ruling: Annotated[list[str] | None, _FREEFORM_GROUP] = None,
    maneuver_dc: Annotated[int | None, _FREEFORM_GROUP] = None,
    ray_seen: Annotated[bool, _FREEFORM_GROUP] = False,
) -> None:
    """Resolve one shot, with no server.

    Parameters
    ----------
    at
        The part, such as head, left-arm or leg. Without it the attack is an ordinary one.
    bystander
        A file for a further creature that a monster's wound table may catch. May be repeated.
    roll
        NAME=FACES: natural dice faces, used in order, such as attack=20,20. May be repeated.
    choose
        NAME=OPTION: a person's pick, such as row=4. May be repeated.
    seed
        Makes the other dice repeatable.
    effect
        A preset, such as trip or disarm.
    words
        The effect in your own words. Without --ruling the GM vetoes it.
    ruling
        KEY=VALUE: the GM's ruling, such as wound=blinded, penalty=-4 or save=dex. May be repeated.
    maneuver_dc
        The DC of the Battle Master maneuver that this is.
    ray_seen
        The attacker has seen the ray of the eyestalk that --at names.
    """
    book = attack.load_rulebook()
    request_fields = {"preset": effect, "words": words, "maneuver_dc": maneuver_dc, "ray_seen": ray_seen}
    request = convert_options("The request", request_fields, Request)
    gm_ruling = convert_options("--ruling", parse_settings("--ruling", ruling), Ruling) if ruling else None
    if (gm_ruling or request != Request()) and not book.accepts_requests:
        raise UserError(
            f"{book.id} takes no effect, words or ruling. Add --rules freeform, or aim with --at."
        )
    if gm_ruling and not words:
        request = replace(request, words=gm_ruling.name or effect or gm_ruling.wound)

    action = replace(
        attack.build_shot(book),
        part=None if at is None else normalize_part_id(at),
        request=None if request == Request() else request,
        bystanders=tuple(
            read_creature(path, f"bystander-{index}", book) for index, path in enumerate(bystander or ())
        ),
    )
    faces = {
        name: [_parse_face(name, face) for face in texts]
        for name, texts in _parse_lists("--roll", roll).items()
    }
    roller = Roller(Random(seed), faces, _parse_lists("--choose", choose), gm_ruling)
    outcome = resolve(book, action, roller).outcome
    print((format_json if attack.json else format_text)(book, action, outcome))


def _parse_lists(flag: str, arguments: Iterable[str] | None) -> dict[str, list[str]]:
    """Parse the `NAME=A,B` arguments of `flag` into lists by name. A repeated name extends its list."""
    values_by_name: dict[str, list[str]] = {}
    for name, value in parse_assignments(flag, arguments):
        values_by_name.setdefault(name, []).extend(item.strip() for item in value.split(","))
    return values_by_name


def _parse_face(name: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,4}", text):
        raise UserError(f"--roll {name}: {text!r} is not the face of a die.")
    return int(text)

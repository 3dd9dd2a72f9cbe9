"""`called-shots simulate`: run Monte Carlo duels under several rulebooks and compare the results."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter
from msgspec.structs import asdict
from rich.console import Console
from rich.progress import Progress

from called_shots import Rulebook, lab
from called_shots.errors import format_suggestion
from called_shots.lab import Estimate, Fighter, Findings, Scenario
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots.rulebooks.base import OptionValue
from called_shots_bridge.cli.offline.attack import build_weapon, normalize_part_id, print_json
from called_shots_bridge.cli.offline.creature_file import read_creature
from called_shots_bridge.cli.offline.tables import format_percent, print_table
from called_shots_bridge.cli.options import Data, parse_settings
from called_shots_bridge.errors import UserError
from called_shots_bridge.i18n import localizer
from called_shots_bridge.rulebooks.house_files import find_rulebook
from called_shots_bridge.storage.database import get_data_directory

_COMPARISON_GROUP = Parameter(group=Group("What to compare", sort_key=1), negative=())
_RUN_GROUP = Parameter(group=Group("The run", sort_key=4), negative=())
_MAX_LISTED_PICKS = 2


@dataclass(kw_only=True)
class FighterOptions:
    """The options of one fighter. An omitted option keeps the default fighter's value.

    Parameters
    ----------
    file
        A creature, in the form of a target file.
    bonus
        Its attack bonus.
    damage
        Its damage formula.
    damage_type
        Such as slashing.
    attacks
        How many it makes in a turn.
    feat
        It has Called Shot Mastery, in hit-locations.
    """

    file: Path | None = None
    bonus: int | None = None
    damage: str | None = None
    damage_type: str | None = None
    attacks: int | None = None
    feat: Annotated[bool, Parameter(negative=())] = False

    def build_fighter(self, default_fighter: Fighter, book: Rulebook, aim: str) -> Fighter:
        creature = (
            read_creature(self.file, default_fighter.creature.id, book)
            if self.file
            else default_fighter.creature
        )
        if self.feat:
            creature = book.grant_feat(creature)
        default_damage = default_fighter.weapon.damage[0]
        weapon = build_weapon(
            default_damage.formula if self.damage is None else self.damage,
            default_damage.type if self.damage_type is None else self.damage_type,
            default_fighter.weapon.bonus if self.bonus is None else self.bonus,
        )
        return Fighter(
            creature,
            weapon,
            default_fighter.attacks if self.attacks is None else self.attacks,
            normalize_part_id(aim),
        )


def simulate(
    *,
    rules: Annotated[list[str] | None, _COMPARISON_GROUP] = None,
    option: Annotated[list[str] | None, _COMPARISON_GROUP] = None,
    aim: Annotated[list[str] | None, _COMPARISON_GROUP] = None,
    foe_aim: Annotated[str | None, _COMPARISON_GROUP] = None,
    hero: Annotated[FighterOptions | None, Parameter(group=Group("The hero", sort_key=2))] = None,
    foe: Annotated[FighterOptions | None, Parameter(group=Group("The foe", sort_key=3))] = None,
    duels: Annotated[int, _RUN_GROUP] = 1000,
    seed: Annotated[int, _RUN_GROUP] = 1,
    json: Annotated[bool, _RUN_GROUP] = False,
    data: Annotated[Data, _RUN_GROUP] = None,
) -> None:
    """Play many duels under several rules, and compare them.

    Parameters
    ----------
    rules
        A rulebook's id, or a file of house rules. Repeat it to compare. Defaults to all that are built in.
    option
        KEY=VALUE, for each rulebook that has it. KEY=ONE,OTHER compares values. May be repeated.
    aim
        Where the hero aims: never, best (the default), or a part. Repeat it to compare.
    foe_aim
        Where the foe aims. Defaults to the same as the hero.
    duels
        How many for each row.
    seed
        The same seed gives the same figures.
    json
        Print JSON.
    """
    books = [find_rulebook(name, get_data_directory(data)) for name in rules or RULEBOOK_CLASSES]
    aims, hero, foe = aim or [lab.AIM_BEST], hero or FighterOptions(), foe or FighterOptions()
    scenarios = [
        Scenario(
            book,
            hero.build_fighter(lab.HERO, book, hero_aim),
            foe.build_fighter(lab.VETERAN, book, foe_aim or hero_aim),
            options,
        )
        for book, options in _iter_variants(books, parse_settings("--option", option), len(aims), duels)
        for hero_aim in aims
    ]
    stderr_console = Console(stderr=True)
    with Progress(console=stderr_console, transient=True, disable=not stderr_console.is_terminal) as progress:
        task = progress.add_task(localizer.format_message("lab.progress"), total=len(scenarios) * duels)
        findings = lab.simulate(scenarios, duels, seed, lambda done, _: progress.update(task, completed=done))
    if json:
        print_json({"seed": seed, "findings": findings})
        return
    fighter_names = {
        "hero": scenarios[0].hero.creature.stats.name,
        "foe": scenarios[0].foe.creature.stats.name,
    }
    note = localizer.format_message("lab.note")
    if any(result.unfinished for result in findings):
        note += "\n" + localizer.format_message(
            "lab.unfinished", share=format_percent(max(result.unfinished for result in findings))
        )
    print_table(
        localizer.format_message("lab.title", **fighter_names, duels=duels, seed=seed),
        "lab",
        "rules< aim< rounds wins maimed killed picks<",
        map(_format_row, findings),
        note,
    )


def _iter_variants(
    books: list[Rulebook], requested_options: dict[str, str], aim_count: int, duels: int
) -> Iterator[tuple[Rulebook, dict[str, OptionValue]]]:
    """Yield each of `books` with each combination of the `requested_options` that it defines.

    Raise before the first yield if no rulebook defines an option, or if the run exceeds the size limit.
    """
    option_names = [name for book in books for name in asdict(book.options)]
    for name in requested_options:
        if name not in option_names:
            raise UserError(
                f"--option: these rules have no {name!r}. "
                + format_suggestion(name, dict.fromkeys(option_names))
            )
    values_per_book: list[dict[str, list[OptionValue]]] = [
        {
            name: [value.strip() for value in text.split(",")]
            for name, text in requested_options.items()
            if hasattr(book.options, name)
        }
        for book in books
    ]
    lab.validate_size(
        aim_count * sum(prod(map(len, option_values.values())) for option_values in values_per_book), duels
    )
    for book, option_values in zip(books, values_per_book, strict=True):
        yield from (
            (book, dict(zip(option_values, combination, strict=True)))
            for combination in product(*option_values.values())
        )


def _format_row(findings: Findings) -> list[str]:
    options = [f"{name}={str(value).lower()}" for name, value in findings.options.items()]
    picks = [f"{name} {share:.0%}" for name, share in findings.picks.items()][:_MAX_LISTED_PICKS]
    return [
        "\n  ".join([findings.rules, *options]),
        findings.aim,
        f"{findings.rounds.mean:.1f}\n{findings.rounds.low:.1f}-{findings.rounds.high:.1f}",
        *map(_format_proportion, (findings.hero_wins, findings.hero_maimed, findings.hero_killed)),
        localizer.format_message("lab.always", name=findings.always) if findings.always else ", ".join(picks),
    ]


def _format_proportion(estimate: Estimate) -> str:
    """Format the mean and both bounds of the asymmetric interval, on two lines to fit 80 columns."""
    return f"{estimate.mean:.1%}\n{100 * estimate.low:.1f}-{estimate.high:.1%}"

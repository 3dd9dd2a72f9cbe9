"""`called-shots odds`: the exact odds of every shot, with no server."""

import called_shots.odds
from called_shots.odds import Chances
from called_shots_bridge.cli.offline.attack import AttackOptions, print_json
from called_shots_bridge.cli.offline.tables import format_percent, print_table
from called_shots_bridge.i18n import localizer

_MAX_LISTED_WOUNDS = 2


def odds(*, attack: AttackOptions) -> None:
    """Show the exact odds of every shot at a target, with no server."""
    book = attack.load_rulebook()
    shot = attack.build_shot(book)
    odds_table = called_shots.odds.odds(book, shot)
    if attack.json:
        print_json(odds_table)
        return
    print_table(
        localizer.format_message(
            "odds.title",
            rules=book.name,
            bonus=attack.bonus,
            damage=attack.damage,
            target=shot.target.stats.name,
        ),
        "odds",
        "part< hit wound severe kill damage wounds<",
        map(_format_row, (odds_table.plain, *odds_table.parts)),
        localizer.format_message("odds.note"),
    )


def _format_row(chances: Chances) -> list[str]:
    likeliest_wounds = sorted(chances.wounds, key=lambda name: -chances.wounds[name])[:_MAX_LISTED_WOUNDS]
    percentages = map(format_percent, (chances.hit, chances.wound, chances.severe, chances.kill))
    return [chances.name, *percentages, f"{chances.damage:.2f}", ", ".join(likeliest_wounds)]

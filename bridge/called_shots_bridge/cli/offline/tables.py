"""Terminal tables and percentages for the `odds` and `simulate` commands."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from called_shots_bridge.i18n import localizer

_PIPED_WIDTH = 200


def format_percent(probability: float) -> str:
    """Format `probability` as a percentage, never rounding it to exactly 0% or 100%."""
    if probability == 0:
        return "-"
    if probability < 0.0005:
        return "<0.1%"
    if 0.9995 <= probability < 1 - 1e-12:
        return ">99.9%"
    return f"{probability + 1e-12:.1%}"  # the epsilon rounds ties up


def print_table(title: str, section: str, columns: str, rows: Iterable[Sequence[str]], note: str) -> None:
    """Print `rows` between `title` and `note`.

    `columns` lists space-separated keys of catalog `section`. A trailing `<` left-aligns a text column.
    """
    table = Table(
        *(
            Column(
                localizer.format_message(f"{section}.{key.rstrip('<')}"),
                justify="left" if key.endswith("<") else "right",
                no_wrap=key != columns.split()[-1],
                overflow="fold",
            )
            for key in columns.split()
        ),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(title, table, note, sep="\n")

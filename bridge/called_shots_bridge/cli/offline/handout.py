"""Rendering of a rulebook handout as terminal text, Markdown or printable HTML."""

from html import escape
from importlib.resources import files

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from called_shots.house_rules import Handout


def print_text(handout: Handout) -> None:
    console = Console()
    console.print(Text(handout.title, style="bold"), *map(Text, handout.paragraphs), sep="\n\n")
    for section in handout.sections:
        table = Table(*section.columns, title=section.title, title_justify="left", box=box.SIMPLE_HEAD)
        for row in section.rows:
            table.add_row(*map(Text, row))
        console.print("", table)
    console.print(Text(handout.credit, style="dim"))


def render_markdown(handout: Handout) -> str:
    def escape_markdown(text: str) -> str:
        return "".join(f"\\{char}" if char in "\\`*_[]<>|#&~" else char for char in " ".join(text.split()))

    blocks = [f"# {escape_markdown(handout.title)}", *map(escape_markdown, handout.paragraphs)]
    for section in handout.sections:
        rows = [section.columns, ["---"] * len(section.columns), *section.rows]
        blocks += [
            f"## {section.title}",
            "\n".join(f"| {' | '.join(map(escape_markdown, row))} |" for row in rows),
        ]
    return "\n\n".join([*blocks, escape_markdown(handout.credit)])


def render_html(handout: Handout) -> str:
    def render_row(tag: str, cells: tuple[str, ...]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    css = files("called_shots_bridge.cli.offline").joinpath("handout.css").read_text(encoding="utf-8")
    title = escape(handout.title)
    blocks = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{css}</style>'
    ]
    blocks += [f"<h1>{title}</h1>", *(f"<p>{escape(text)}</p>" for text in handout.paragraphs)]
    for section in handout.sections:
        rows = [render_row("th", section.columns), *(render_row("td", cells) for cells in section.rows)]
        blocks.append(f"<h2>{section.title}</h2><table>{''.join(rows)}</table>")
    return "\n".join([*blocks, f"<footer>{escape(handout.credit)}</footer>"])

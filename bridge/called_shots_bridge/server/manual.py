"""Renders the manual's Markdown files as HTML pages, with the navigation that its index defines."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from html import escape
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_BUNDLED_DIRECTORY = Path(__file__).parents[1] / "docs"
# An editable install has no bundled copy, and uses the directory in the repository.
MANUAL_DIRECTORY = _BUNDLED_DIRECTORY if _BUNDLED_DIRECTORY.is_dir() else Path(__file__).parents[3] / "docs"
INDEX_PATH = "README.md"

_PAGE_TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · Called Shots</title>
<link rel="icon" href="{root}../pages/icon.svg">
<link rel="stylesheet" href="{root}../pages/lib/theme.css">
<link rel="stylesheet" href="{root}../pages/manual.css">
<script type="module" src="{root}../pages/manual.mjs"></script>
<header>
<a class="brand" href="{root}README.md"><img src="{root}../pages/icon.svg" alt="" width="26">Manual</a>
<a class="contents" href="#manual:contents">Contents</a>
<a href="{root}../console">Console</a>
</header>
<main>{body}</main>
<nav id="manual:contents" aria-label="Contents">{navigation}</nav>
</html>
"""


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(frozen=True)
class Link:
    text: str
    url: str
    section: str
    """The text of the preceding level-2 heading, or "" if there is none."""


@dataclass(frozen=True)
class Page:
    html: str
    headings: tuple[Heading, ...]
    links: tuple[Link, ...]
    """Every link and image, in document order."""


def list_files() -> dict[str, Path]:
    """Return the manual's files by relative path. No other file is served."""
    files = (file for file in MANUAL_DIRECTORY.rglob("*") if file.is_file())
    return {file.relative_to(MANUAL_DIRECTORY).as_posix(): file for file in files}


def resolve_url(page_path: str, url: str) -> str | None:
    """Return the path in the manual that `url` on `page_path` refers to, or None if `url` is absolute."""
    parts = urlsplit(url)
    if parts.scheme or parts.netloc:
        return None
    if not parts.path:
        return page_path
    return posixpath.normpath(posixpath.join(posixpath.dirname(page_path), unquote(parts.path)))


def load_page(path: str) -> Page:
    return parse_page(path, (MANUAL_DIRECTORY / path).read_text(encoding="utf-8-sig"))


def list_navigation_links() -> dict[str, Link]:
    """Return the index's first link to each page, by path. Links before its first section are ignored."""
    links: dict[str, Link] = {}
    for link in load_page(INDEX_PATH).links:
        path = resolve_url(INDEX_PATH, link.url)
        if link.section and path and path.endswith(".md") and not path.startswith("../"):
            links.setdefault(path, link)
    return links


def render_page(path: str) -> str:
    """Return the HTML document for the page at `path`. Its URLs are relative, to work behind a proxy."""
    page = load_page(path)
    root = "../" * path.count("/")
    return _PAGE_TEMPLATE.format(
        title=escape(page.headings[0].text if page.headings else path),
        root=root,
        body=page.html,
        navigation="".join(_render_navigation(path, page, root)),
    )


def _render_navigation(current_path: str, page: Page, root: str) -> Iterator[str]:
    section = ""
    for path, link in list_navigation_links().items():
        if link.section != section:
            section = link.section
            yield f"<h2>{escape(section)}</h2>"
        attribute = ' aria-current="page"' if path == current_path else ""
        yield f'<a href="{root}{escape(path)}"{attribute}>{escape(link.text)}</a>'
        if path == current_path:
            for heading in page.headings:
                if heading.level == 2:
                    yield f'<a class="section" href="#{heading.anchor}">{escape(heading.text)}</a>'


@cache
def _get_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Imported on first use, to keep an idle server's memory low.

    return MarkdownIt("js-default", {"html": False})


@lru_cache(maxsize=128)
def parse_page(path: str, source: str) -> Page:
    """Parse the Markdown in `source`, which is the content of the page at `path`."""
    parser = _get_parser()
    tokens = parser.parse(source)
    headings: dict[str, Heading] = {}
    links: list[Link] = []
    section = ""
    for token, next_token in pairwise(tokens):
        children = next_token.children or []
        if token.type == "heading_open":
            text = _get_plain_text(children)
            anchor = next(anchor for anchor in _generate_anchors(text) if anchor not in headings)
            headings[anchor] = Heading(int(token.tag[1]), text, anchor)
            token.attrSet("id", anchor)
            section = text if token.tag == "h2" else section
        elif alignment := token.attrs.pop("style", None):  # The content security policy blocks inline styles.
            token.attrSet("class", str(alignment).removeprefix("text-align:"))
        links += (Link(text, url, section) for text, url in _find_links(children))
        _disable_repository_links(path, children)
    html = parser.renderer.render(tokens, parser.options, {})
    return Page(html, tuple(headings.values()), tuple(links))


def _generate_anchors(heading_text: str) -> Iterator[str]:
    """Yield GitHub's anchor for `heading_text`, and then its anchors for repetitions of that heading."""
    anchor = re.sub(r"[^\w\- ]", "", heading_text.lower()).replace(" ", "-")
    yield anchor
    yield from (f"{anchor}-{number}" for number in count(1))


def _get_plain_text(tokens: "list[Token]") -> str:
    return "".join(" " if token.type == "softbreak" else token.content for token in tokens)


def _find_links(tokens: "list[Token]") -> Iterator[tuple[str, str]]:
    """Yield the text and the URL of each link and image in the inline `tokens`."""
    start = 0
    for index, token in enumerate(tokens):
        if token.type == "image":
            yield token.content, str(token.attrs["src"])
        elif token.type == "link_open":
            start = index
        elif token.type == "link_close":
            yield _get_plain_text(tokens[start:index]), str(tokens[start].attrs["href"])


def _disable_repository_links(page_path: str, tokens: "list[Token]") -> None:
    """Remove the URL of each link to a repository file outside the manual, which the server does not have."""
    for token in tokens:
        if token.type == "link_open":
            path = resolve_url(page_path, str(token.attrs["href"]))
            if path and path.startswith("../"):
                token.attrs = {"title": f"In the source code: {path.removeprefix('../')}"}

"""The manual: its links resolve, and the server renders and serves it."""

import re
from urllib.parse import unquote, urljoin, urlsplit

import aiohttp
import pytest
from markdown_it import MarkdownIt
from yarl import URL

from called_shots_bridge.server import manual
from called_shots_bridge.server.app import PAGES_DIRECTORY

FILES = manual.list_files()
PAGE_PATHS = sorted(path for path in FILES if path.endswith(".md"))


def is_resolvable(page_path, url):
    """Return whether the file and the anchor of `url` exist. An absolute URL is not checked."""
    path, anchor = manual.resolve_url(page_path, url), unquote(urlsplit(url).fragment)
    if path is None:
        return True
    if not ((manual.MANUAL_DIRECTORY / path).exists() if path.startswith("../") else path in FILES):
        return False
    return not anchor or anchor in {heading.anchor for heading in manual.load_page(path).headings}


def test_relative_links_and_anchors_resolve():
    links = [(path, link.url) for path in PAGE_PATHS for link in manual.load_page(path).links]
    assert len(links) > 100
    assert [link for link in links if not is_resolvable(*link)] == []


@pytest.mark.parametrize("url", ["missing.md", "README.md#missing", "#missing", "images", "../missing.md"])
def test_link_check_detects_broken_link(url):
    assert not is_resolvable(manual.INDEX_PATH, url)


def test_every_console_screen_links_to_an_existing_section():
    def read_source(name):
        return (PAGES_DIRECTORY / "console" / name).read_text(encoding="utf-8")

    urls = dict(re.findall(r'^  "?([\w-]+)"?: "(.+)",$', read_source("manual-pages.mjs"), re.MULTILINE))
    assert set(urls) == {"sign-in", *re.findall(r'\bid: "([\w-]+)"', read_source("tabs.mjs"))}
    assert [url for url in urls.values() if not is_resolvable(manual.INDEX_PATH, url)] == []


def test_index_lists_every_page():
    assert set(PAGE_PATHS) - {manual.INDEX_PATH, *manual.list_navigation_links()} == set()


def test_pages_contain_no_raw_html():
    """GitHub would interpret it, and the server would show it as text."""
    parser = MarkdownIt("js-default", {"html": True})
    assert [
        (path, token.content)
        for path in PAGE_PATHS
        for block in parser.parse(FILES[path].read_text(encoding="utf-8"))
        for token in (block, *(block.children or ()))
        if token.type.startswith("html_")
    ] == []


def test_anchors_match_github():
    source = "# The GM's `hp_check`\n## A & B: [Größe](x.md)?\n## Save\n## Save\n## Save-1\n## *Set-up*, 2.0"
    anchors = [heading.anchor for heading in manual.parse_page("a.md", source).headings]
    assert anchors == ["the-gms-hp_check", "a--b-größe", "save", "save-1", "save-1-1", "set-up-20"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<script>a()</script>", "<p>&lt;script&gt;a()&lt;/script&gt;</p>"),
        ("[a](javascript:b())", "<p>[a](javascript:b())</p>"),
        ("[a](../b.md#c)", '<a href="../b.md#c">a</a>'),
        ("[a](../../LICENSE)", '<a title="In the source code: LICENSE">a</a>'),
        ("| a |\n|--:|\n| 1 |", '<td class="right">1</td>'),
    ],
)
def test_markdown_rendering(source, expected):
    assert expected in manual.parse_page("guide/a.md", source).html


async def test_nested_page_and_everything_that_it_references_are_served(harness):
    path = next(path for path in PAGE_PATHS if "/" in path)
    page_url = f"{harness.server.address}/manual/{path}"
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        html = await (await session.get(page_url)).text()
        assert f'{path}" aria-current="page"' in html
        for url in {urljoin(page_url, url) for url in re.findall(r'(?:href|src)="([^"#:]+)[#"]', html)}:
            await (await session.get(url)).read()
        index = await session.get(f"{harness.server.address}/manual")
        assert (index.url.path, index.content_type) == ("/manual/", "text/html")
        image_path = next(path for path in FILES if path.endswith(".png"))
        image = await session.get(f"{harness.server.address}/manual/{image_path}")
        assert (image.content_type, await image.read()) == ("image/png", FILES[image_path].read_bytes())


@pytest.mark.parametrize("path", ["missing.md", "images", "../README.md", "%2e%2e/pyproject.toml", "a%00.md"])
async def test_path_outside_the_manual_is_not_found(harness, path):
    async with aiohttp.ClientSession() as session:
        response = await session.get(URL(f"{harness.server.address}/manual/{path}", encoded=True))
        assert response.status == 404

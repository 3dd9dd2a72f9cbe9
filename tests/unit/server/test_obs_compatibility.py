"""The overlay must work in OBS Studio 30, whose browser source is Chromium 103.

The tests' Chromium is newer, so this checks the source of every file that the overlay loads.
"""

import re
from pathlib import PurePosixPath
from urllib.parse import urljoin

import pytest

from called_shots_bridge.foundry.package import MODULE_DIRECTORY
from called_shots_bridge.server.app import PAGES_DIRECTORY

SUPPORTED_CSS_FUNCTIONS = """
    blur brightness calc clamp drop-shadow is linear-gradient max min minmax not nth-child nth-last-child
    polygon radial-gradient repeat rgb rotate scale translate translateX translateY var where
"""
"""Includes the functional pseudo-classes. Add a name only if Chromium 103 supports it."""
NEWER_CSS_PATTERN = r"""
    @(container|scope|starting-style) | @media[^{]*[<>] | & | \d([dsl]v[hw]|cq[whib]|r?lh)\b | \bsubgrid\b
    | (?<![-\w])(scale|rotate|translate|text-wrap[-\w]*|container[-\w]*|mask[-\w]*
        |line-clamp|field-sizing)\s*:
"""
NEWER_JS_PATTERN = r"""
    \.(toSorted|toReversed|toSpliced|with|groupBy|fromAsync|withResolvers|try|union|intersection|difference
        |isSubsetOf|isWellFormed|toWellFormed|checkVisibility|startViewTransition|canParse|toArray|bytes)\(
    | \.(keys|values|entries)\(\)\.\w | \bAbortSignal\.any | \bURL\.parse | \bRegExp\.escape | \bIterator\.
    | (?i:param\w*|query)\.size\b | \bwith\s*\{\s*type | :has\(
"""
REFERENCE_PATTERN = r'^(?:import|export|\}) ?[^"\n(=]*"(\.[^"]+)"|(?:href|src)="([^"]+\.(?:css|mjs))"'


def collect_sources(url_path, sources):
    """Add the text of the file at `url_path`, and of all that it loads, to `sources`. Omit comments."""
    root = MODULE_DIRECTORY if url_path.parts[1] == "shared" else PAGES_DIRECTORY.parent
    file = (
        PAGES_DIRECTORY / url_path.name if url_path.suffix == ".html" else root.joinpath(*url_path.parts[1:])
    )
    sources[url_path] = text = re.sub(r"/\*.*?\*/", "", file.read_text("utf-8"), flags=re.DOTALL)
    for groups in re.findall(REFERENCE_PATTERN, text, re.MULTILINE):
        if (reference := PurePosixPath(urljoin(str(url_path), "".join(groups)))) not in sources:
            collect_sources(reference, sources)
    return sources


def find_newer_features(suffix, text):
    if suffix != ".css":
        return [match[0] for match in re.finditer(NEWER_JS_PATTERN, text, re.VERBOSE)]
    text = re.sub(r"@supports .*?^\}", "", text, flags=re.DOTALL | re.MULTILINE)
    functions = set(re.findall(r"([\w-]+)\(", text)) - set(SUPPORTED_CSS_FUNCTIONS.split())
    return [*functions, *(match[0] for match in re.finditer(NEWER_CSS_PATTERN, text, re.VERBOSE))]


def test_overlay_uses_no_feature_newer_than_chromium_103():
    sources = collect_sources(PurePosixPath("/overlay.html"), {})
    assert {"body-diagram.css", "socket-client.mjs", "silhouettes.mjs"} <= {path.name for path in sources}
    findings = {str(path): find_newer_features(path.suffix, text) for path, text in sources.items()}
    assert {path: features for path, features in findings.items() if features} == {}


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".css", "a { fill: color-mix(in oklab, red, blue) }"),
        (".css", "a:has(b) { top: 0 }"),
        (".css", "a { translate: 1px }"),
        (".css", "a { height: 1dvh }"),
        (".mjs", "lines.toReversed()"),
        (".mjs", "parameters.size"),
        (".mjs", "map.values().filter(Boolean)"),
    ],
)
def test_newer_features_are_detected(suffix, text):
    assert find_newer_features(suffix, text)

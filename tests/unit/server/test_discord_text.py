"""Webhook URL parsing and Discord markup escaping. These tests make no requests."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from called_shots_bridge.discord import markup
from called_shots_bridge.discord.webhook_url import ORIGIN, parse_webhook_url

PATH = "/api/webhooks/123456/made-up"
markup_text = st.lists(st.sampled_from([*"\\*_~`|<>[]()#@/:.-+ \n\r\0\u202e1a🐉", "https://", "```"])).map(
    "".join
)


@pytest.mark.parametrize(
    "text",
    [
        ORIGIN + PATH,
        f" https://canary.discord.com{PATH}/\n",
        "https://discordapp.com/api/v9/webhooks/123456/made-up",
    ],
)
def test_equivalent_webhook_urls_are_normalized(text):
    webhook_url = parse_webhook_url(text, ORIGIN)
    assert webhook_url.build_url() == f"{ORIGIN}/api/v10/webhooks/123456/made-up"
    assert "made-up" not in f"{webhook_url} {webhook_url.masked}"


@pytest.mark.parametrize(
    "text",
    [
        "",
        f"http://discord.com{PATH}",
        f"{ORIGIN}.invalid{PATH}",
        f"{ORIGIN}@host.invalid{PATH}",
        f"{ORIGIN}:8443{PATH}",
        f"https://host.invalid/{ORIGIN}{PATH}",
        f"{ORIGIN}{PATH}/../../users",
        f"{ORIGIN}{PATH}/slack",
        f"{ORIGIN}{PATH}?wait=false",
        f"{ORIGIN}{PATH}é",
    ],
)
def test_other_urls_are_rejected(text):
    assert parse_webhook_url(text, ORIGIN) is None


def test_plain_text_is_not_escaped():
    sentence = "Mira hits Troll's left leg for 9: Half-lame (2 rounds). Troll goes down!"
    assert markup.escape_markup(sentence) == sentence


@given(markup_text)
def test_escaping_removes_markup_and_preserves_visible_characters(text):
    escaped = markup.escape_markup(text)
    unescaped = re.sub(r"\\[^\w\s]|\\_", "x", escaped)
    assert not re.search(r"[\\*_~`|<>\[\]#@/\n]|[:.]\S|^[-+]|^\d+\. ", unescaped)
    assert re.sub(r"\\(.)", r"\1", escaped).replace(" ", "") == re.sub("[ \n\r\0\u202e]", "", text)


@given(st.lists(st.tuples(markup_text, st.integers(1, 400)), min_size=1, max_size=10))
def test_lines_of_any_length_fit_in_a_message(repeats):
    lines = markup.build_content([markup.escape_markup(text * times) for text, times in repeats]).split("\n")
    assert len(lines) == len(repeats)
    assert markup.measure_length(lines) <= 2000
    assert "\\" not in re.sub(r"\\[^…]", "", "".join(lines))

"""The docs of the rules core: their examples run, and they list every rulebook option."""

import re
from pathlib import Path

import pytest
from msgspec.structs import asdict

import called_shots as cs
from called_shots.rulebooks import RULEBOOK_CLASSES

DOCS_DIRECTORY = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("page", ["library.md", "odds.md"])
def test_python_examples_run(page):
    examples = re.findall(
        r"```python\n(.*?)```", (DOCS_DIRECTORY / page).read_text(encoding="utf-8"), re.DOTALL
    )
    assert examples
    exec("\n".join(examples), {})


@pytest.mark.parametrize("rulebook_id", RULEBOOK_CLASSES)
def test_rulebook_page_lists_every_option(rulebook_id):
    page = (DOCS_DIRECTORY / "rulebooks" / f"{rulebook_id}.md").read_text(encoding="utf-8")
    assert [option for option in asdict(cs.rulebook(rulebook_id).options) if f"`{option}`" not in page] == []

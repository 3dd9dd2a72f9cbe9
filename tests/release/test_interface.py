"""Every release's public interface must still be present. Additions are allowed."""

from pathlib import Path

import pytest

from tests.release.interface import FACT_SOURCES

pytestmark = pytest.mark.filterwarnings("ignore:Cyclopts application invoked without tokens")

RELEASES = sorted(Path(__file__).with_name("interfaces").iterdir())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
@pytest.mark.parametrize("surface", FACT_SOURCES)
def test_released_interface_is_intact(surface, release):
    lines = [line.partition(" ") for line in release.read_text(encoding="utf-8").splitlines()]
    released_facts = {fact for line_surface, _, fact in lines if line_surface == surface}
    assert released_facts
    assert sorted(released_facts - set(FACT_SOURCES[surface]())) == []

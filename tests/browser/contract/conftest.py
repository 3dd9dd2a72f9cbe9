import os
from functools import partial
from pathlib import Path

import pytest

from tests.browser.contract.server import RealSystemServer
from tests.browser.foundry.conftest import profile_pool, server, session, world  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def dnd5e() -> Path:
    directory = os.environ.get("DND5E_DIR")
    if not directory:
        pytest.skip("set DND5E_DIR to a copy of the dnd5e system to run the contract tests")
    if not Path(directory, "system.json").is_file():
        pytest.fail(f"DND5E_DIR names {directory}, which has no system.json", pytrace=False)
    return Path(directory)


@pytest.fixture
def versions() -> str:
    return "13-5.3"


@pytest.fixture(autouse=True)
def use_real_system(dnd5e: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Serve real dnd5e to every world."""
    monkeypatch.setattr("tests.fakes.foundry.world.WorldServer", partial(RealSystemServer, dnd5e))

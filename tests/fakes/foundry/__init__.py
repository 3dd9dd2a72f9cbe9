"""A fake Foundry VTT with dnd5e. See README.md in this directory."""

from tests.fakes.foundry import actors
from tests.fakes.foundry.pool import ProfilePool
from tests.fakes.foundry.server import WriteBarrier
from tests.fakes.foundry.tab import Tab
from tests.fakes.foundry.world import Role, World

__all__ = ["ProfilePool", "Role", "Tab", "World", "WriteBarrier", "actors"]

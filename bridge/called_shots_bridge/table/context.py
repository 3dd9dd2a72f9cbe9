"""The context of one command. Time and randomness are injected, so table logic is deterministic."""

from collections.abc import Callable
from hashlib import blake2b
from random import Random

from called_shots import Rulebook
from called_shots_bridge.protocol.actions import ActionResult
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.rulebooks.registry import RulebookRegistry
from called_shots_bridge.storage.auth import Device
from called_shots_bridge.table.events import LogEvent, Notice
from called_shots_bridge.table.state import TableState


def derive_id(text: str) -> str:
    """Return an opaque id for `text`: 16 alphanumeric characters, the format that Foundry requires."""
    return blake2b(text.encode(), digest_size=8).hexdigest()


class CommandContext:
    def __init__(
        self,
        state: TableState,
        rulebooks: RulebookRegistry,
        random: Random,
        device: Device | None,
        seed: str,
        timestamp: float,
    ) -> None:
        self.state = state
        self.rulebooks = rulebooks
        self.random = random
        self.device = device
        """None if the server itself issued the command, as for a timeout."""
        self.timestamp = timestamp
        self.delay_time: float | None = None
        """The time on the clock of the stream delay, or None if that is `timestamp`."""
        self.notices: list[Notice] = []
        self.log_events: list[LogEvent] = []
        self.relative_checkpoints: bool | None = None
        """How a replay reads checkpoints, once the GM has answered an HP check."""
        self.is_dry_run = False
        """True for a query or preview, which rolls no dice and commits nothing."""
        self.list_incident_ids: Callable[[str, int], list[str]] = lambda _kind, _limit: []
        """Returns the incidents of the latest commands of a kind, newest first. A dry run has none."""
        self.action_result: ActionResult | None = None
        """The result of `run-action`, for its reply."""
        self._seed = seed
        self._id_count = 0

    @property
    def is_from_foundry(self) -> bool:
        return self.device is not None and self.device.role == "foundry"

    @property
    def queue_time(self) -> float:
        """The current time on the clock of the stream delay."""
        return self.timestamp if self.delay_time is None else self.delay_time

    @property
    def settings(self) -> Settings:
        return self.state.table_record.settings

    @property
    def rules(self) -> Rulebook:
        return self.rulebooks.get_rulebook(self.state.table_record.settings)

    def notify_gm(self, text: str, details: tuple[str, ...]) -> None:
        self.notices.append(Notice(text, details))

    def generate_id(self) -> str:
        """Return a new opaque id. Sequential ids would reveal a private roll through a gap."""
        self._id_count += 1
        return derive_id(f"{self._seed}/{self._id_count}")

"""The status of a table's Discord posting."""

from typing import Literal

from called_shots.values import FrozenStruct

TestMessageStatus = Literal["none", "waiting", "posted"]


class DiscordStatus(FrozenStruct, frozen=True):
    state: Literal["off", "posting", "retrying", "stopped"]
    """After `stopped`, posting resumes only with `try-discord` or `set-discord`."""
    address: str | None = None
    """The webhook URL, masked."""
    problem: str | None = None
    waiting: int = 0
    """The number of published lines that are not yet posted."""
    test: TestMessageStatus = "none"
    """The status of the test message from the last `try-discord`."""

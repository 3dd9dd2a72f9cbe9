"""The actions that need no argument, so that one button or key can run each."""

from typing import Literal

from called_shots.values import FrozenStruct

ActionName = Literal["blank", "unblank", "pause", "resume", "mark", "undo-last", "approve-next"]


class ActionResult(FrozenStruct, frozen=True):
    """What `run-action` did. It describes no creature and no incident."""

    command: str
    """The id of the command that ran the action. For a double press, that is the first of the two."""
    message: str
    """A sentence for the user, in the table's language."""
    needs_answer: bool = False
    """Whether the action is incomplete until the GM answers a prompt, such as an `hp-check`."""

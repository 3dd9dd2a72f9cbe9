"""Requests that do not change the game state."""

from typing import Annotated

from msgspec import Meta

from called_shots import Weapon
from called_shots.actions.shot import Request
from called_shots.model.body import Correction
from called_shots.values import FrozenStruct, Id, Names, Number, Text
from called_shots_bridge.protocol.commands.basics import (
    Count,
    Query,
    Sheet,
    Who,
)
from called_shots_bridge.protocol.commands.overrides import Amend, Approve, Redo, Undo, Veto


class GetMenu(Query, frozen=True, tag="get-menu"):
    """Requests the aim menu for these creatures, filtered for players. The reply is `menu`."""

    sheets: Annotated[tuple[Sheet, ...], Meta(max_length=200)] = ()


class GetIncidents(Query, frozen=True, tag="get-incidents"):
    """Requests incidents by id, including closed ones. The reply is `incidents`."""

    ids: Names


class GetRulebooks(Query, frozen=True, tag="get-rulebooks"):
    """Requests the server's rulebooks. The reply is `rulebooks`."""


class GetViewerLink(Query, frozen=True, tag="get-viewer-link"):
    """Creates a read-only token for this table. The reply is `viewer-link`."""


class GetControlToken(Query, frozen=True, tag="get-control-token"):
    """Creates a token that may only run this table's actions, over HTTP. The reply is `control-token`."""


class GetPortraits(Query, frozen=True, tag="get-portraits"):
    """Asks which of these portraits the table has. The reply is `portraits`."""

    keys: Names


class AddPortrait(Query, frozen=True, tag="add-portrait"):
    """Stores an image for `Sheet.portrait`, unless the table already has `key`. The reply is `ok`."""

    key: Id
    """Chosen by the client, and never public. Use a hash of the image, so that each is stored once."""
    image: bytes
    """A PNG, WebP or JPEG file in base64, of up to 32 KiB and 256 pixels on each side."""


class GetPreview(Query, frozen=True, tag="get-preview"):
    """Previews an override, without rolling dice. The reply is `preview`."""

    command: Amend | Undo | Redo | Approve | Veto


class GetFacts(Query, frozen=True, tag="get-facts"):
    """Requests the values that `amend` can change in an incident. The reply is `facts`."""

    incident: Id


class GetCreatures(Query, frozen=True, tag="get-creatures"):
    """Requests creatures with their bodies. The reply is `creatures`."""

    ids: Names | None = None
    """Defaults to the creatures that are wounded, in a combat, `present`, or among the last 50 seen."""


class GetPreparation(Query, frozen=True, tag="get-preparation"):
    """Requests the correction of a creature's actor, and the resulting body. The reply is `preparation`."""

    creature: Who
    draft: Correction | None = None
    """A correction to validate and describe instead of the stored one. It is not stored."""


class GetHistory(Query, frozen=True, tag="get-history"):
    """Requests a page of a creature's incidents, newest first. The reply is `history`."""

    creature: Id
    before: Count | None = None
    """The `next` value of the previous page."""


class TimelineCursor(FrozenStruct, frozen=True):
    """A position in a creature's timeline, which is stored in segments of about 32 events."""

    segment: Count
    offset: Count = 0
    """The index of an event in that segment."""
    history_index: Count | None = None
    """The number of the creature's incidents before it. Defaults to the number before the segment."""


class GetTimeline(Query, frozen=True, tag="get-timeline"):
    """Requests up to 32 of a creature's HP events and other incidents, newest first. The reply is
    `timeline`."""

    creature: Id
    before: TimelineCursor | None = None
    """The `next` value of the previous reply, or only a `segment` to seek to. Defaults to the end."""


class GetLines(Query, frozen=True, tag="get-lines"):
    """Requests up to 50 earlier lines of the GM log, oldest first. The reply is `earlier-lines`."""

    before: Count


class GetDevices(Query, frozen=True, tag="get-devices"):
    """Requests the devices that have a token for this table. The reply is `devices`."""


class Revoke(Query, frozen=True, tag="revoke"):
    """Revokes a device's token and closes its connections. The reply is `devices`."""

    device: Id


class GetDiscord(Query, frozen=True, tag="get-discord"):
    """Requests the status of Discord posting. The reply is `discord`."""


class SetDiscord(Query, frozen=True, tag="set-discord"):
    """Starts posting the public log to this webhook. The reply is `discord`."""

    address: Text


class TryDiscord(Query, frozen=True, tag="try-discord"):
    """Sends a test message and resumes stopped posting. The reply is `discord`; an `update` reports the
    result."""


class RemoveDiscord(Query, frozen=True, tag="remove-discord"):
    """Deletes the webhook and discards its unposted lines. The reply is `discord`."""


class GetOdds(Query, frozen=True, tag="get-odds"):
    """Requests the exact odds of every shot at a target. The reply is `odds`; later replies may precede
    it."""

    target: Who
    weapon: Weapon
    attacker: Who | None = None
    """Its feats and wounds affect the odds."""
    advantage: bool = False
    disadvantage: bool = False
    for_player: bool = False
    """Whether the reply is for a player. If so, it requires `players_see_odds`, and reveals no disguise,
    secret part or private wound."""
    request: Request | None = None
    """Only its `maneuver_dc` is used."""


class Duellist(FrozenStruct, frozen=True):
    """One side of a duel. Omitted fields take the values of the default hero or veteran."""

    creature: Who | None = None
    """It starts each duel rested and unhurt."""
    weapon: Weapon | None = None
    attacks: Annotated[int, Meta(ge=1, le=10)] | None = None


class Variant(FrozenStruct, frozen=True):
    """One row of a comparison in the lab."""

    rules: Id
    options: Annotated[dict[Id, bool | Number | Id], Meta(max_length=50)] = {}
    aim: Id = "best"
    """Where the hero aims: `never`, `best`, or a part."""
    foe_aim: Id | None = None
    """Defaults to `aim`."""


class Simulate(Query, frozen=True, tag="simulate"):
    """Simulates duels, sending `progress` until the reply, `lab-report`. Disconnecting cancels it."""

    variants: Annotated[tuple[Variant, ...], Meta(min_length=1, max_length=100)]
    hero: Duellist = Duellist()
    foe: Duellist = Duellist()
    duels: Count = 1000
    """The number of duels for each variant."""
    seed: Count = 1


class Cancel(Query, frozen=True, tag="cancel"):
    """Cancels this connection's `simulate` or `get-odds`, which fails as `cancelled`. The reply is `ok`."""

    query: Id

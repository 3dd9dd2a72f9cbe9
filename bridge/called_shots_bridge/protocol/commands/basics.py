"""Authentication messages, message base classes and shared field types."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from called_shots import Stats
from called_shots.values import Amount, Faces, FrozenStruct, Id, Name, Number

Role = Literal["viewer", "gm", "foundry", "control"]
Count = Annotated[int, Meta(ge=0, le=2**53)]
WorldTime = Annotated[float, Meta(ge=-1e15, le=1e15)]
Key = Annotated[str, Meta(min_length=1, max_length=2000)]
Age = Annotated[float, Meta(ge=0, le=1e9)]
Review = Literal["none", "severe", "all"]
Aimers = Literal["everyone", "players", "monsters"]
TriggerTargets = Literal["everyone", "players"]
TypedFaces = Annotated[dict[Id, Faces], Meta(max_length=20)]


class World(FrozenStruct, frozen=True):
    """A Foundry world."""

    id: Id
    """Unique across all worlds and servers."""
    title: Name


class TrayDamage(FrozenStruct, frozen=True):
    """What the host game's damage tray has applied for a roll that the server may also apply."""

    amount: Amount
    """The damage in full, after defences."""
    hp: Number = 0
    """The resulting change of HP, so 0 or less."""
    temp: Number = 0
    private: bool = False
    """Whether the roll was blind or whispered."""


class Sheet(FrozenStruct, frozen=True):
    """The client's current data for a creature."""

    id: Id
    """In Foundry, the actor's UUID."""
    stats: Stats
    label: Name = ""
    """The name that players see: the token's. If it is empty, a bot's creature uses `stats.name`, and one
    from Foundry gets a generic name, because its `stats.name` may be secret."""
    player: bool = False
    """Whether a player owns it. The owner is prompted for its saves and choices."""
    hidden: bool = False
    last_operation: Id | None = None
    """The id of the last operation that `stats` includes."""
    actor: Id | None = None
    """For an unlinked token, its base actor. Tokens of one actor share a body and exceptions."""
    trays: Annotated[dict[Id, TrayDamage], Meta(max_length=100)] = {}
    """Tray damage that `stats` includes and no operation has adopted, by the damage roll's message."""
    form: Id | None = None
    """An id for its present form, if that has HP of its own. When it changes, so does the HP timeline."""
    original: Id | None = None
    """The id of the creature's original form, which may be `id`. Set it only while this sheet is the present
    form, which then takes the creature over from its previous one."""
    replaces: Id | None = None
    """The id of a deleted creature that this one continues, as after a move to another scene."""
    portrait: Id | None = None
    """The `key` of an `add-portrait`. Viewers do not get it while the creature is hidden or disguised."""


Who = Sheet | Id
"""A sheet, or the id of a creature that the table already has."""


class Pair(FrozenStruct, frozen=True, tag="pair"):
    """Exchanges a pairing code for a token. The reply is `paired`; `hello` may follow on the same socket."""

    protocol: Count
    code: Id
    device: Name = ""
    """A name for this device, shown in the GM's device list."""
    world: World | None = None
    """Sent by Foundry. An unknown world gets a new table."""
    language: Id | None = None
    """The GM's language. An unused table adopts it, if the server supports it."""
    token: Id | None = None
    """A host token that this client already has. A host code then returns it, and adds no device."""


class Hello(FrozenStruct, frozen=True, tag="hello"):
    """Authenticates the connection. It must arrive within 10 seconds. The reply is `welcome`."""

    protocol: Count
    token: Id
    world: Id | None = None
    """Sent by Foundry, so that a token is never used for another world."""
    epoch: Id | None = None
    after: Count | None = None
    """With `epoch`, the number of the last line received. The log resumes after it."""
    sandbox: bool = False
    """Join a new, empty table instead of the token's. It is never stored, and ends with the connection."""
    table: Id | None = None
    """The table that a host token opens. If it is omitted or unknown, that is the last one played. Any other
    token opens only its own table."""
    version: Name | None = None
    """Sent by Foundry: the module's version. If it is omitted, the console offers an update."""


class Message(FrozenStruct, frozen=True):
    id: Annotated[str, Meta(max_length=200, pattern=r"^[^\n]")]  # a leading newline marks server ids
    """Chosen by the client, and echoed in the reply."""
    requires_host: ClassVar[bool] = False
    """Whether it affects the whole server, so that only a host token may send it."""


class Command(Message, frozen=True):
    """A message that changes the table. It is idempotent: resending it with the same id has no effect."""

    forwarded: ClassVar[bool] = False
    """Whether it reports a game event. Among Foundry tabs, only the lease holder may send it."""


class Query(Message, frozen=True):
    """A request that does not change the game state."""


class HostQuery(Query, frozen=True):
    """A request that affects the whole server, and so requires the host credential."""

    requires_host = True

"""The types sent to players and viewers. None has a field for secret information."""

from typing import Literal

from called_shots.model.body import ItemReference
from called_shots.model.effects import RollModifier
from called_shots.values import FrozenStruct
from called_shots_bridge.protocol.commands import Aimers
from called_shots_bridge.protocol.stream import StreamSettings

Kind = Literal["shot", "care", "treatment", "removal", "time", "turn", "attempt", "edit"]
Status = Literal["open", "held", "done", "undone", "dropped", "missing", "lapsed"]
EventKind = Literal["fight-start", "round", "fight-end", "damage", "healing", "mark"]
Health = Literal["unhurt", "hurt", "bloodied", "near-death", "down"]
Result = Literal["miss", "plain-hit", "hit", "critical"]


class PublicRoll(FrozenStruct, frozen=True):
    total: int
    faces: tuple[int, ...] = ()


class PublicSave(FrozenStruct, frozen=True):
    ability: str
    passed: bool
    text: str


class PublicSite(FrozenStruct, frozen=True):
    """The location of a wound, for a body diagram."""

    id: str
    kind: str
    state: Literal["hurt", "disabled", "destroyed"]


class PublicWound(FrozenStruct, frozen=True):
    key: str
    name: str
    bearer: str
    text: str
    """A description of its effects."""
    part: str | None = None
    duration: str = ""
    cures: str = ""
    lasting: bool = False
    site: PublicSite | None = None


class PublicIncident(FrozenStruct, frozen=True):
    """The public view of an incident, such as a shot, a bleed, a cure or a wound's expiry."""

    id: str
    kind: Kind
    status: Status
    text: str
    """A one-sentence summary."""
    target: str
    attacker: str | None = None
    part: str | None = None
    part_name: str | None = None
    result: Result | None = None
    """Absent while the result is concealed from players."""
    attack: PublicRoll | None = None
    damage: int | None = None
    """As rolled, before defences."""
    saves: tuple[PublicSave, ...] = ()
    wounds: tuple[PublicWound, ...] = ()
    ended: tuple[PublicWound, ...] = ()
    part_kind: str | None = None
    damage_type: str | None = None
    triggered: bool = False
    """Whether the attack was unaimed, and a trigger made it strike `part`."""


class PublicCreature(FrozenStruct, frozen=True):
    """The public view of a creature."""

    id: str
    """An opaque id that distinguishes creatures with the same name."""
    name: str
    body: str
    """The id of its apparent body plan."""
    counts: dict[str, int]
    player: bool = False
    health: Health | None = None
    wounds: tuple[PublicWound, ...] = ()
    """Set only for party members."""
    portrait: str | None = None
    """The id for `GET /api/portraits/ID`."""


class Stage(FrozenStruct, frozen=True):
    """The state that an overlay needs in addition to the log."""

    settings: StreamSettings
    party: tuple[PublicCreature, ...] = ()
    """The players' creatures, limited to what the public log has published. The wounded come first."""
    language: str = "en"
    """The language of the table's log."""


class PublicModifier(FrozenStruct, frozen=True):
    """A roll modifier, for the module's roll hook."""

    rule: RollModifier
    label: str
    """The label of its checkbox, such as "Hurt arm: with the left arm"."""
    side: Literal["left", "right"] | None = None
    """If the tag is a hand or an arm, the side whose weapon is affected."""


class PublicEffect(FrozenStruct, frozen=True):
    """An effect that the creature's actor should have: one per wound, plus a speed and AC summary."""

    id: str
    """A stable id of 16 alphanumeric characters."""
    key: str
    """The wound's key, `summary`, or `secret` for the wound of a private shot."""
    name: str
    description: str
    part_kind: str | None = None
    statuses: tuple[str, ...] = ()
    modifiers: tuple[PublicModifier, ...] = ()
    fails_saves: tuple[str, ...] = ()
    """Abilities whose saves fail without a roll."""
    reminders: tuple[str, ...] = ()
    """Effects that cannot be automated, to show on the creature's turn."""
    speed: dict[str, float] = {}
    """The amounts to add to `walk` and `fly`, in the actor's units."""
    ac: int = 0
    condition: str | None = None
    """The wound's status, if it has no other effect and is not lasting. Toggling that off ends the wound."""
    max_hp_loss: int = 0
    """The amount by which an operation has lowered the HP maximum for it. A rest must not restore that."""
    disables: tuple[ItemReference, ...] = ()
    """The items and activities that the actor cannot use while it has this effect."""


class PublicAim(FrozenStruct, frozen=True):
    """An entry of the aim menu."""

    part: str
    kind: str
    name: str
    text: str
    cost: str
    """The cost as text, such as "+2 AC, disadvantage"."""
    ac: int = 0
    penalty: int = 0
    """Added to the attack total. The server applies this and `ac` when it resolves the hit."""
    mode: Literal["normal", "disadvantage"] = "normal"
    fallback: bool = False
    """Whether a roll that meets only the target's own AC is an unaimed hit."""
    fixed: bool = False
    """Whether `costs` and `aim_overrides` do not apply to it, as for a part with its own AC."""


class AimOverride(FrozenStruct, frozen=True):
    """The fields of `PublicAim` that depend on the attacker."""

    ac: int
    fallback: bool


class PublicMark(FrozenStruct, frozen=True):
    """A wound that is visible to players."""

    effect: str
    """The id of its effect."""
    name: str
    part: str | None = None
    site: PublicSite | None = None
    treatable: bool = False
    """Whether an action or a check can end it."""


class PublicBody(FrozenStruct, frozen=True):
    """A creature's apparent body, for the aim menu's diagram."""

    plan: str
    counts: dict[str, int]
    wounds: tuple[PublicMark, ...] = ()


class PublicMenu(FrozenStruct, frozen=True):
    """The aim menu's data. Equal lists share a key, so menus from several queries can be merged."""

    rules: str
    aims: dict[str, tuple[PublicAim, ...]]
    creatures: dict[str, str]
    """The key into `aims` for each creature that is not hidden."""
    default: str
    """The key into `aims` for any other creature."""
    costs: dict[str, dict[str, str]] = {}
    """For each player's creature with non-default aim costs, its `cost` by part kind."""
    who_may_aim: Aimers = "everyone"
    bodies: dict[str, PublicBody] = {}
    """The apparent body of each creature that is not hidden."""
    own_words: bool = False
    """Whether a shot can request an effect as free text."""
    every_hit: bool = False
    """Whether an unaimed hit can inflict wounds."""
    aimed_healing: bool = False
    """Whether healing can target a part."""
    players_see_odds: bool = False
    opposed: bool = False
    """Whether an attack is an opposed 2d6 roll, which ignores the host game's attack roll."""
    aim_overrides: dict[str, dict[str, AimOverride]] = {}
    """The numbers behind `costs`, with the same keys."""
    triggers: bool = False
    """Whether a trigger can make an unaimed hit strike a part."""
    maneuvers: bool = False
    """Whether a shot can be a Battle Master maneuver, with `Request.maneuver_dc`."""


class Line(FrozenStruct, frozen=True):
    """A log line. The GM log and the public log are numbered separately, each from 1 with no gaps."""

    n: int
    at: float
    kind: Kind | EventKind | Literal["notice"]
    """A `notice` needs the GM's immediate attention, such as a list of bleeding creatures."""
    text: str
    details: tuple[str, ...] = ()
    incident: PublicIncident | None = None
    correction: bool = False
    """Whether it replaces the earlier lines with its `incident.id` or `key`, after an override."""
    creature: PublicCreature | None = None
    """In the public log, the affected creature. `health` is set if it may have changed."""
    down: bool = False
    """Whether the event took that creature out of the fight."""
    key: str | None = None
    """For a mark, or damage or healing with no `incident`, the id that its corrections repeat."""
    withdrawn: bool = False
    """Whether it takes back the earlier lines with its `key`."""
    replayed: bool = False
    """Whether it is a correction that only follows from a change to an earlier event. Do not announce it."""
    late: bool = False
    """Whether a fight or a game night may have ended between the event, at `at`, and this line."""
    attacker_id: str | None = None
    target_id: str | None = None
    """For a shot with damage, opaque ids like `PublicCreature.id`, which tell namesakes apart."""
    highlight: bool = False
    """For a mark, whether it is a highlight and not the start of a recording."""

    @property
    def correction_key(self) -> str | None:
        return self.incident.id if self.incident else self.key

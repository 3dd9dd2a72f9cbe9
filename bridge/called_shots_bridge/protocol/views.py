"""The types sent only to a GM."""

from typing import Literal

from called_shots import Outcome, Slot
from called_shots.model.body import Correction
from called_shots.resolution.questions import Answer, Question, Ruling
from called_shots.values import FrozenStruct
from called_shots_bridge.protocol.commands import Aimers, Review, Role, Sheet
from called_shots_bridge.protocol.commands.basics import TriggerTargets
from called_shots_bridge.protocol.public import (
    Kind,
    PublicAim,
    PublicEffect,
    PublicIncident,
    Status,
)

Reaction = Literal["shield", "resist"]


class Operation(FrozenStruct, frozen=True):
    """A change for Foundry to apply exactly once, in one update, in this order: `max_hp`, `return_hp` and
    `return_temp`, `heal`, `damage`, `loss`. `heal` stops at maximum HP, and the final HP is clamped
    between 0 and that maximum."""

    id: str
    incident: str
    heal: int = 0
    damage: int = 0
    """After defences, so apply it as an untyped number. Temporary HP absorbs it first."""
    loss: int = 0
    """Subtracted from HP, bypassing temporary HP."""
    exhaustion: int = 0
    """The levels to add. Negative for an undo."""
    drop: tuple[str, ...] = ()
    """The ids of items to unequip."""
    message: str | None = None
    """The damage roll's chat message. If its tray was already applied, apply only the remainder."""
    return_hp: int = 0
    """A correction of HP, as after an override. It can be negative, and is neither damage nor healing."""
    return_temp: int = 0
    equip: tuple[str, ...] = ()
    """The ids of dropped items to equip again."""
    override: bool = False
    """Whether a GM's override caused it. `damage` is then the whole of the amended hit, or 0."""
    max_hp: int = 0
    """The amount to add to the HP maximum. Negative when a wound lowers it."""


class HpCheck(FrozenStruct, frozen=True, tag="hp-check"):
    """Asks the GM for the HP after an override whose result is uncertain. The answer is a `figure`."""

    hp: int
    """The preselected total, with each checkpoint read as setting its value."""
    now: int
    max_hp: int
    healed: int
    """The HP healed since that shot."""
    later: int
    """The number of changes to the creature's HP since that shot."""
    amend: int
    alternative: int | None = None
    """For `checkpoint`, the total with each checkpoint read as a change. For `death`, the current HP."""
    reason: Literal["checkpoint", "death"] = "checkpoint"
    """What the replay crossed: an HP change of unknown cause, or a death or revival."""
    refresh_count: int = 0
    """How often later changes of HP have altered the totals. Each time, the prompt gets a new key."""

    name = "hp-check"

    @property
    def key(self) -> str:
        return f"hp-check:{self.amend}" + (f":{self.refresh_count}" if self.refresh_count else "")


class Prompt(FrozenStruct, frozen=True):
    """A pending question. A GM can answer any prompt."""

    key: str
    question: Question | HpCheck
    to: Literal["host", "owner", "gm", "damage"]
    """`host`: the lease holder answers immediately, with no user input. `owner`: the player who owns
    `creature`. `damage`: a hit waits for its damage roll, with no timeout."""
    creature: str
    text: str
    """The question as text, safe to show to its recipient."""
    due: float | None = None
    """The deadline, in Unix seconds. A save then passes to `host`, and a choice takes its default."""
    public_question: Question | None = None
    """For `owner`, the only form of `question` to send to the player. Its `dc` is 0 if that is secret."""


class OverrideView(FrozenStruct, frozen=True):
    kind: str
    by: str
    at: float
    reason: str = ""


class ExtraRollView(FrozenStruct, frozen=True):
    """An extra damage roll that has joined a shot."""

    message: str
    label: str
    amount: int
    """Its total before defences."""


class IncidentView(FrozenStruct, frozen=True):
    """The GM view of an incident. Only `public` may be stored in Foundry."""

    id: str
    kind: Kind
    status: Status
    revision: int
    text: str
    target: str
    outcome: Outcome
    working: tuple[str, ...]
    """The resolution steps as text: every roll, modifier and DC, and the rule that applied."""
    public: PublicIncident
    private: bool = False
    """Whether it is entirely hidden from players."""
    card: bool = False
    """Whether it should have a chat card."""
    carded: bool = False
    """Whether its chat card shows this revision."""
    applies_hp: bool = False
    """Whether Called Shots applies its HP. If so, the damage tray must not apply it again."""
    attacker: str | None = None
    message: str | None = None
    damage_message: str | None = None
    prompt: Prompt | None = None
    at: float = 0
    held: tuple[str, ...] = ()
    """Descriptions of the effects that wait for `approve` or `veto`."""
    overrides: tuple[OverrideView, ...] = ()
    extra_rolls: tuple[ExtraRollView, ...] = ()
    approvable: bool = False
    """Whether `approve` would apply something: a held result, or a vetoed one."""
    replay_notes: tuple[str, ...] = ()
    """What the last override changed about its target's past, and what it could not restore."""
    returned: bool = False
    """Whether it is `undone` because its wounds were taken back. Only a redo of their shot restores it."""
    hp_lost: int = 0
    """The target's damage and loss that are in effect, in full. `outcome` also has what is held or vetoed."""
    hp_healed: int = 0
    reactions: tuple[Reaction, ...] = ()
    """The reactions that `amend` can apply: `shield` with `ac_bonus`, and `resist` with `pass_save`. A target
    with no AC, as in a game system that has neither rule, has none."""


class Fact(FrozenStruct, frozen=True):
    """A question that an incident asked, and its answer."""

    key: str
    text: str
    question: Question
    answer: Answer


class FactSheet(FrozenStruct, frozen=True):
    """The values that `amend` can change. Other than `answers`, they apply only to shots."""

    incident: str
    revision: int
    answers: tuple[Fact, ...]
    parts: dict[str, str] = {}
    """The ids and names of the parts that the shot could target."""
    ac: int | None = None
    """Includes the `ac_bonus` of an earlier amend."""
    damage: int | None = None
    multiplier: float = 1


class WoundView(FrozenStruct, frozen=True):
    id: str
    effect: str
    """The id of its effect."""
    name: str
    text: str
    part: str | None = None
    seconds_left: int | None = None
    left: str = ""
    cures: str = ""
    bleeds: bool = False
    treatable: bool = False
    shown: bool = False
    """Whether Foundry has reported its effect. If the effect is now missing, the GM removed it: send
    `remove-wound`."""
    key: str = ""
    """Its key in the rulebook that inflicted it, as `add-wound` takes it."""


class CreatureView(FrozenStruct, frozen=True):
    """The GM view of a creature. Only `effects` may be stored in Foundry."""

    id: str
    name: str
    label: str
    body: str
    hp: int
    """Includes operations that are not yet applied."""
    max_hp: int
    temp_hp: int
    speed: float
    exhaustion: int
    conditions: tuple[str, ...]
    wounds: tuple[WoundView, ...]
    effects: tuple[PublicEffect, ...]
    hosted: bool = False
    """Whether Foundry manages its HP. Otherwise the server does."""
    synced: bool = False
    """Whether Foundry has reported exactly these effects."""
    operation: Operation | None = None
    """The next operation to apply."""
    retracted_effects: tuple[str, ...] = ()
    """The ids of former `effects` whose wounds an override removed, so that their side effects go too."""


class PartView(FrozenStruct, frozen=True):
    id: str
    kind: str
    name: str
    state: Literal["whole", "hurt", "disabled", "destroyed"] = "whole"
    hp: int | None = None
    max_hp: int | None = None
    secret: bool = False


class CreatureDetail(FrozenStruct, frozen=True):
    view: CreatureView
    sheet: Sheet
    """The sheet, with the current HP."""
    counts: dict[str, int]
    """The number of its parts, by kind."""
    parts: tuple[PartView, ...]
    """The parts that the rulebook offers, and any other wounded part."""
    aims: tuple[PublicAim, ...]
    """The aims for its real body, ignoring any disguise."""
    correction: Correction | None = None
    no_called_shots: bool = False
    save_negates: bool = False
    unapplied: int = 0
    """The number of operations that Foundry has not confirmed."""
    body_unsure: bool = False
    """Whether its body is an unsure guess, which the GM should check."""


class CombatView(FrozenStruct, frozen=True):
    id: str
    round: int
    order: tuple[Slot, ...]
    position: int
    running: bool = True


class DeviceView(FrozenStruct, frozen=True):
    id: str
    role: Role
    name: str
    origin: str | None
    paired: float
    connected: bool
    you: bool
    host: bool = False
    """Whether it has the host credential."""


class Settings(FrozenStruct, frozen=True):
    rules: str
    options: dict[str, bool | int | str] = {}
    """The options that differ from the rulebook's defaults."""
    prompt_seconds: float = 60
    review: Review = "severe"
    """What is held for the GM: nothing, a player's maiming or death, or every shot and bleed."""
    paused: bool = False
    """While paused, every attack is an ordinary one and nothing bleeds."""
    who_may_aim: Aimers = "everyone"
    presets: dict[str, Ruling] = {}
    edition: str | None = None
    """For an incident under house rules, the version of the house-rule file."""
    language: str = "en"
    """The language of the text that the server generates for this table."""
    players_see_odds: bool = False
    """Whether players can request odds. Exact odds reveal AC, saves and HP."""
    trigger_targets: TriggerTargets = "everyone"
    """The creatures on which options such as `wound_on_critical` fire: all, or only those of players."""


class OptionView(FrozenStruct, frozen=True):
    name: str
    default: bool | int | str
    text: str
    choices: tuple[str, ...] = ()
    label: str = ""
    choice_labels: dict[str, str] = {}


class RulebookView(FrozenStruct, frozen=True):
    id: str
    name: str
    summary: str
    options: tuple[OptionView, ...]
    wounds: dict[str, str] = {}
    """The keys and descriptions of its wounds, for `add-wound`."""
    opposed: bool = False
    """Whether an attack is an opposed 2d6 roll."""
    every_hit: bool = False
    """Whether every hit picks a wound, which may also affect `bystanders`."""

"""Stored record types. They define the storage format: new fields need defaults, and none may be removed."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal, Self

from msgspec import field, json

from called_shots import Action, Body, Held, Outcome, Shot, Slot, Stats, Wound
from called_shots.model.body import Correction, StatOverrides
from called_shots.model.outcome import Impact
from called_shots.model.timing import Expiry
from called_shots.resolution.questions import Answer, Question
from called_shots.rulebooks import DEFAULT_RULEBOOK
from called_shots.values import FrozenStruct
from called_shots_bridge.protocol.actions import ActionResult
from called_shots_bridge.protocol.commands import Sheet
from called_shots_bridge.protocol.public import Line, PublicCreature, Status
from called_shots_bridge.protocol.stream import RecordingMark, StreamSettings
from called_shots_bridge.protocol.views import HpCheck, Operation, OverrideView, Settings
from called_shots_bridge.table.hp_events import EventKey, HpEvent, HpState, MaxHpReturn

ReplayNote = Literal["would-drop", "would-not-drop", "death-saves", "concentration"]


def _make_round_trip_check(value_type: Any) -> Callable[[Any], object]:
    """Return a function that raises `ValidationError` if a value does not decode as `value_type`."""
    encode, decode = json.Encoder().encode, json.Decoder(value_type).decode
    return lambda value: decode(encode(value))


_check_stats = _make_round_trip_check(list[Stats])


def _check_participant_stats(action: Action) -> object:
    others = (action.attacker, *action.bystanders) if isinstance(action, Shot) else ()
    return _check_stats([creature.stats for creature in (action.target, *others)])


class Record(FrozenStruct, frozen=True):
    id: str

    round_trip_checks: ClassVar[dict[str, Callable[[Any], object]]] = {}
    """Checks, by attribute name, that a server-computed value is within the bounds of its stored type."""

    @property
    def is_active(self) -> bool:
        """Whether the record stays in memory. Inactive records are loaded from disk on demand."""
        return False


class TableRecord(Record, frozen=True):
    """The table's settings, clock and roster. Each table has exactly one."""

    settings: Settings = Settings(DEFAULT_RULEBOOK)
    world_time: int | None = None
    """The world time that Foundry last reported, in seconds."""
    seconds: int = 0
    """The table's clock, which advances with world time and never goes back."""
    clock_reported_at: float = 0
    """When the last turn or world time was reported without a delay."""
    roster: tuple[str, ...] = ()
    """The ids of the most recently seen creatures."""
    present_ids: tuple[str, ...] = ()
    """The ids of the creatures that the host game last reported in a combat or on a current scene."""
    saved_options: dict[str, dict[str, bool | int | str]] = {}
    """The options of each rulebook that the table has switched away from, by rulebook id."""
    restore_count: int = 0
    """How many times the table was restored from a backup."""
    fight_boundary_count: int = 0
    """How many times a fight has begun or ended."""

    @property
    def is_active(self) -> bool:
        return True


class StreamState(Record, frozen=True):
    """The state that viewers receive in addition to the public log."""

    settings: StreamSettings = StreamSettings()
    party: dict[str, PublicCreature] = {}
    marks: tuple[RecordingMark, ...] = ()
    """Sent only to GMs."""

    @property
    def is_active(self) -> bool:
        return True


class ActionRun(Record, frozen=True):
    """The last run of the action named `id`, whose result a double press repeats."""

    at: float
    result: ActionResult
    incident_id: str | None = None


class PublishedPortrait(Record, frozen=True):
    """Marks the portrait `id` as named by a public line or the party view, so that viewers may fetch it."""


class WithheldEvent(FrozenStruct, frozen=True):
    key: EventKey
    event: HpEvent


class WithheldChange(FrozenStruct, frozen=True):
    """The versions that one command replaced, which stay public until the stream delay elapses."""

    incident_id: str | None
    """The incident that caused the change, if any."""
    events: tuple[WithheldEvent, ...] = ()
    wounds: dict[str, tuple[Wound, ...]] = {}
    """The published wounds of that incident, by the id of a player's creature."""


class PendingPublication(Record, frozen=True):
    """What waits for the stream delay: `line`, `withheld`, or the incident or `HpLine` with this `id`."""

    at: float = 0
    order: tuple[int, ...] = ()
    """The sort key. It is empty after publication."""
    line: Line | None = None
    creature: str | None = None
    """The id of the creature that `line` is about."""
    withheld: WithheldChange | None = None
    is_hp_line: bool = False
    is_late: bool = False
    """Whether its line belongs to an earlier fight or game night."""
    is_reveal: bool = False
    """Whether its incident was private until now."""
    clock: float | None = None
    """The delay clock's time at `at`. None if that is the wall clock, as in format 1."""

    @property
    def is_active(self) -> bool:
        return bool(self.order)

    @property
    def is_incident(self) -> bool:
        return not (self.line or self.withheld or self.is_hp_line)

    @property
    def queue_time(self) -> float:
        return self.at if self.clock is None else self.clock


class HpLine(Record, frozen=True):
    """The source of the log lines for damage or healing that is no incident. It has its event's id."""

    key: EventKey
    at: float
    creature_id: str
    name: str
    damage: int = 0
    """0 for healing."""
    fight_boundary_count: int = 0
    is_encountered: bool = False
    """Whether the creature was a player's or in a combat, so that the line may be public."""
    is_killed: bool = False
    """Whether a published wound had killed the creature."""
    is_logged: bool = False
    is_published: bool = False
    portrait_id: str | None = None
    """The creature's public portrait at the time."""


class Combat(Record, frozen=True):
    round: int
    order: tuple[Slot, ...]
    """The turn order. Removed combatants keep their slots, so wounds timed to those slots still expire."""
    position: int
    running: bool = True
    highest_round: int = field(default=0, name="reached")
    """The highest round reached. It exceeds `round` after the GM steps back."""
    removed_slot_ids: tuple[str, ...] = ()
    sequence: int = 0
    """The number of the journal entry in which its turn last changed."""

    @property
    def creature_ids(self) -> dict[str, str]:
        """The id of each combatant's first slot, by creature id."""
        return {s.creature: s.id for s in reversed(self.order) if s.id not in self.removed_slot_ids}

    @property
    def is_active(self) -> bool:
        return self.running


class ActorSettings(Record, frozen=True):
    """The GM's body correction and rule exceptions for one actor."""

    correction: Correction | None = None
    no_called_shots: bool = False
    save_negates: bool = False

    @property
    def is_active(self) -> bool:
        return bool(self.correction or self.no_called_shots or self.save_negates)


class QueuedOperation(FrozenStruct, frozen=True):
    operation: Operation
    equip: tuple[Held, ...] = ()
    """Items to equip again, if the receipts of earlier operations show that they were dropped."""


class Timeline(Record, frozen=True):
    """The ordered record of one creature's HP. Its events are in `TimelinePage` records."""

    creature_id: str | None
    """The creature that has this HP now. None for a form that has reverted."""
    page_count: int = 1


class TimelinePage(Record, frozen=True):
    start: HpState
    """The state before the first of `events`."""
    public_start: HpState
    events: tuple[HpEvent, ...] = ()


class SuspendedTimeline(FrozenStruct, frozen=True):
    """The timeline of a creature's own HP, while a form with other HP has its id."""

    id: str
    values: HpState
    """The values that the host game restores when the form ends."""


class CreatureRecord(Record, frozen=True):
    sheet: Sheet
    body: Body
    hosted: bool = False
    wounds: tuple[Wound, ...] = ()
    operations: tuple[QueuedOperation, ...] = ()
    """Operations that Foundry has not confirmed. Only the first is sent to it."""
    reported_effect_ids: tuple[str, ...] = field(default=(), name="shown")
    combat: str | None = None
    clock_offset: int = field(default=0, name="offset")
    """The creature's clock minus its combat's clock, or the table's outside combat, in seconds."""
    last_turn_round: int | None = field(default=0, name="ticked")
    """The last round of its combat in which it took its turn. None (unknown) after a restore."""
    history_length: int = field(default=0, name="history")
    """The number of incidents in its history."""
    timeline_id: str | None = None
    """None until something changes its HP."""
    confirmed_operation_ids: tuple[str, ...] = ()
    """The most recent ones, by which an outdated sheet is recognized."""
    restore_count: int = 0
    """The table's `restore_count` when its sheet was last received."""
    is_deleted: bool = field(default=False, name="gone")
    apparent_body: Body | None = field(default=None, name="guise")
    """The body shown to players, or None if that equals `body`."""
    successor_id: str | None = field(default=None, name="became")
    """The record that received its wounds when it changed form or was replaced."""
    first_id: str | None = None
    """The creature's first id, if it has had another."""
    original_id: str | None = None
    """The last `Sheet.original` with which it took the creature over."""
    suspended_timeline: SuspendedTimeline | None = None
    wounds_at_deletion: tuple[Wound, ...] = ()
    """Kept while `is_deleted`, for an undo of the deletion."""
    retracted_effect_ids: tuple[str, ...] = ()
    """The effects of wounds that an override removed, until Foundry reports that it has deleted them."""
    stat_overrides: StatOverrides | None = None
    """Those of its actor's correction, which are refreshed with `body`."""
    former_ids: tuple[str, ...] = ()
    """The creature's most recent other ids, whose histories also changed its wounds."""
    portrait_changed_at: float | None = None
    """When `sheet.portrait` was last set, on the clock of the stream delay."""

    round_trip_checks = {"sheet": _make_round_trip_check(Sheet)}

    @property
    def is_active(self) -> bool:
        return not self.is_deleted and bool(self.wounds or self.operations or self.reported_effect_ids)


class AttackGroup(Record, frozen=True):
    """The ids of the attacks that one card's damage roll can bind to."""

    shots: tuple[str, ...] = ()


class HistoryPage(Record, frozen=True):
    """One page of a creature's incident ids, oldest first."""

    incidents: tuple[str, ...] = ()


class SharedWound(Record, frozen=True):
    """One version of a wound, which stored incidents refer to. `id` is the hash of `wound`."""

    wound: Wound


class IncidentSnapshot(FrozenStruct, frozen=True):
    """The state of an incident before an unfinished override."""

    action: Action
    answers: dict[str, Answer]
    outcome: Outcome
    status: Status
    verdict: Literal["approved", "vetoed"] | None
    finished: bool = True

    @classmethod
    def from_incident(cls, incident: "Incident") -> Self:
        return cls(*(getattr(incident, name) for name in cls.__struct_fields__))


class PendingPrompt(FrozenStruct, frozen=True):
    question: Question | HpCheck
    to: Literal["host", "owner", "gm", "damage"]
    creature: str
    due: float | None = None


class Incident(Record, frozen=True):
    """An action, its answers so far, the resulting outcome, and the part of the outcome that is applied."""

    at: float
    action: Action
    settings: Settings
    """The table settings at creation, with the rulebook version pinned."""
    labels: dict[str, str]
    """Each participant's display name at creation, by creature id."""
    outcome: Outcome
    answers: dict[str, Answer] = {}
    pending_prompt: PendingPrompt | None = field(default=None, name="asked")
    status: Status = "open"
    revision: int = 0
    faces: dict[str, list[int]] = {}
    choices: dict[str, list[str]] = {}
    """Choices entered in advance that no question has consumed. `faces` holds the same for dice."""
    applies_hp: bool = True
    """False if Foundry changes the HP itself, as for an ordinary attack or healing."""
    late: bool = False
    """Whether its damage waits for the GM, who may have entered it manually."""
    hp_at_roll: int | None = None
    """For `late`, the target's HP plus temporary HP at the damage roll, if known."""
    hp_at_return: int | None = None
    """For `late`, the same when the roll arrived."""
    tray_ruling: dict[str, int] = {}
    """The amount of each roll that the GM has ruled with the tray, by chat message."""
    missed_turns: tuple[Expiry, ...] = ()
    """The target's turns that started while the shot was open, for which its wounds have yet to bleed."""
    finished: bool = False
    """Whether `outcome` is final."""
    verdict: Literal["approved", "vetoed"] | None = None
    """The GM's decision on a held outcome."""
    is_damage_applied: bool = field(default=False, name="struck")
    """Whether the shot's damage roll is applied."""
    applied_impacts: tuple[Impact, ...] = field(default=(), name="landed")
    """The part of `outcome` that is in effect."""
    dropped_item_ids: dict[str, tuple[str, ...]] = {}
    """The items that its operations unequipped, by creature id."""
    event_keys: dict[str, EventKey] = {}
    """Its event on each creature's timeline, by creature id."""
    healing_event_key: EventKey | None = None
    """For healing that restored part HP, the event in which the host game applied it."""
    external_event_keys: tuple[EventKey, ...] = ()
    """The events in which the host game applied its HP while it was private."""
    max_hp_returns: tuple[MaxHpReturn, ...] = ()
    """The events that return the maximum HP which its wounds took."""
    fight_boundary_count: int = 0
    """The table's `fight_boundary_count` at creation."""
    history_index: int | None = field(default=None, name="position")
    """Its index in the target's history."""
    cured_wound_keys: tuple[str, ...] = field(default=(), name="cured")
    """The keys of its cured wounds, which no amend or redo restores."""
    bleed_incident_ids: tuple[str, ...] = field(default=(), name="ticks")
    """The incidents in which its wounds bled."""
    follow_up_ids: tuple[str, ...] = ()
    """The other incidents in which its wounds changed, ended or were treated."""
    reverted_wound_ids: tuple[str, ...] = ()
    """For a follow-up, those of its wounds that an override has taken back."""
    suspended_wounds: tuple[Wound, ...] = field(default=(), name="stash")
    """The wounds that an undo removed, kept for a redo."""
    previous: IncidentSnapshot | None = None
    is_undo_pending: bool = False
    """Whether the pending HP check belongs to an undo."""
    overrides: tuple[OverrideView, ...] = ()
    applied_override_count: int = 0
    replay_notes: tuple[ReplayNote, ...] = ()
    """What the GM is told about the replay for the last override."""
    is_logged: bool = field(default=False, name="logged")
    """Whether it has a line in the GM log."""
    is_published: bool = field(default=False, name="aired")
    """Whether it has a line in the public log."""
    private: bool = False
    apparent_bodies: dict[str, Body] = field(default_factory=dict, name="guises")
    """The body shown to players for each disguised participant, by creature id."""
    conceal_result: bool = False
    message: str | None = None
    damage_message: str | None = None
    card: bool = False
    card_revision: int = field(default=0, name="carded")
    """The revision that its chat card shows."""
    dealt_elsewhere: int = 0
    """The amount of its damage that another program applies, without `external_rolls`."""
    external_rolls: dict[str, int] = {}
    """The amount of each extra roll that another program applies, by chat message."""
    shared_wound_ids: tuple[tuple[str, ...], ...] = ()
    """In the stored form only: each participant's wounds, as the ids of `SharedWound` records."""
    portrait_id: str | None = None
    """The target's public portrait at creation."""

    round_trip_checks = {
        "action": _check_participant_stats,
        "answers": _make_round_trip_check(dict[str, Answer]),
        "pending_prompt": _make_round_trip_check(PendingPrompt),
        "outcome": _make_round_trip_check(Outcome),
    }

    @property
    def is_active(self) -> bool:
        return self.status in ("open", "held") or (self.card and self.card_revision != self.revision)

    @property
    def has_effects(self) -> bool:
        """Whether the server applies its HP or a triggered wound, as opposed to only logging it."""
        return self.applies_hp or self.outcome.trigger is not None

    @property
    def apparent_body(self) -> Body | None:
        return self.apparent_bodies.get(self.action.target.id)

"""The events of an HP timeline, and their arithmetic. The types are part of the stored format."""

from typing import Literal, NamedTuple, Self

from msgspec.structs import replace

from called_shots import Stats
from called_shots.model.creature import MAX_EXHAUSTION
from called_shots.values import FrozenStruct
from called_shots_bridge.protocol.public import Health

Visibility = Literal["public", "secret", "baseline"]
"""A `secret` event leaves the public state unchanged. A `baseline` event sets it to the real state."""


class HpState(FrozenStruct, frozen=True):
    hp: int
    temp: int
    max_hp: int
    exhaustion: int = 0
    is_dead: bool = False

    @classmethod
    def from_stats(cls, stats: Stats) -> Self:
        return cls(stats.hp, stats.temp_hp, stats.full_hp, stats.exhaustion, "dead" in stats.conditions)

    def copy_into(self, stats: Stats) -> Stats:
        """Return `stats` with these values. Its conditions are unchanged."""
        return replace(stats, hp=self.hp, temp_hp=self.temp, max_hp=self.max_hp, exhaustion=self.exhaustion)


class Checkpoint(FrozenStruct, frozen=True):
    """An HP change of unknown cause. A replay either sets `hp` or, if `is_relative`, adds `change`."""

    hp: int
    change: int
    is_relative: bool = False


class HpChange(FrozenStruct, frozen=True):
    """What one event does, in full amounts. The fields apply in the order of their declaration."""

    revives: bool = False
    max_hp: int | None = None
    max_hp_gain: int = 0
    restores_hp: bool = False
    healing: int = 0
    damage: int = 0
    tray_damage: int = 0
    """What Foundry's damage tray dealt for the same roll. Only the larger of the two amounts applies."""
    loss: int = 0
    max_hp_loss: int = 0
    temp_value: int | None = None
    temp_grant: int = 0
    checkpoint: Checkpoint | None = None
    exhaustion: int = 0
    max_exhaustion: int = MAX_EXHAUSTION
    kills: bool = False


class HpEvent(FrozenStruct, frozen=True):
    id: str
    """For an event that an incident owns and can edit, the id of that incident."""
    at: float
    change: HpChange = HpChange()
    visibility: Visibility = "public"
    message: str | None = None
    """The chat message of the roll that caused it."""
    is_incident: bool = False
    care_id: str | None = None
    """For healing that the host game applied, the incident in which it restored part HP."""
    aimed_part_id: str | None = None
    """For healing that no incident owns, the part at which it was aimed."""


class EventKey(FrozenStruct, frozen=True):
    """The location of an event."""

    timeline_id: str
    page_number: int
    event_id: str


class MaxHpReturn(FrozenStruct, frozen=True):
    """The location of the event that returns the maximum HP which one wound took."""

    creature_id: str
    wound_id: str
    cause_id: str
    """The incident that ended the wound."""
    key: EventKey
    restores_hp: bool = False
    """Whether that incident is a rest that restores all HP, and so also those that are returned."""


class HpStep(NamedTuple):
    """An event, with the real and the public state on each side of it."""

    event: HpEvent
    before: HpState
    after: HpState
    public_before: HpState
    public_after: HpState

    @property
    def is_knockdown(self) -> bool:
        return self.before.hp > 0 and self.after.hp == 0


def apply_change(state: HpState, change: HpChange) -> HpState:
    """Return `state` after `change`. This is the one place where a hit changes HP on a timeline."""
    hp, temp, max_hp, exhaustion = state.hp, state.temp, state.max_hp, state.exhaustion
    is_dead = state.is_dead and not change.revives
    if change.max_hp is not None:
        max_hp = change.max_hp
        hp = min(hp, max_hp)
    max_hp += change.max_hp_gain
    if (change.healing or change.restores_hp) and hp < max_hp and not is_dead:
        hp = max_hp if change.restores_hp else min(hp + change.healing, max_hp)
    if change.damage or change.tray_damage or change.loss:
        damage = max(change.damage, change.tray_damage)
        absorbed = temp and min(temp, damage)
        hp, temp = max(0, hp - (damage - absorbed) - change.loss), temp - absorbed
    if change.max_hp_loss:
        max_hp = max(0, max_hp - change.max_hp_loss)
        hp = min(hp, max_hp)
    if change.temp_value is not None:
        temp = change.temp_value
    if change.temp_grant:
        temp = max(temp, change.temp_grant)
    if checkpoint := change.checkpoint:
        relative_hp = max(0, min(hp + checkpoint.change, max(max_hp, checkpoint.hp)))
        hp = relative_hp if checkpoint.is_relative else checkpoint.hp
    if change.exhaustion:
        exhaustion = max(0, min(exhaustion + change.exhaustion, max(exhaustion, change.max_exhaustion)))
    return HpState(hp, temp, max_hp, exhaustion, is_dead or change.kills)


def compute_step(event: HpEvent, before: HpState, public_before: HpState) -> HpStep:
    """Apply `event` to the real state `before` and, unless it is secret, to `public_before`."""
    change = event.change
    after = apply_change(before, change)
    if event.visibility == "baseline" or (event.visibility == "public" and public_before == before):
        return HpStep(event, before, after, public_before, after)
    public = public_before
    if event.visibility == "public" and change != HpChange():
        if change.checkpoint:  # Its value would disclose earlier secret events, so only its effect applies.
            change = replace(change, checkpoint=Checkpoint(0, after.hp - before.hp, is_relative=True))
        public = apply_change(public, change)
        if not after.hp:
            public = replace(public, hp=0)
    if after.hp and not public.hp:
        public = replace(public, hp=1)
    return HpStep(event, before, after, public_before, public)


def infer_change(before: HpState, after: HpState) -> HpChange:
    """Return the change that turns `before` into `after`, for a difference whose cause is unknown."""
    has_new_maximum = after.max_hp != before.max_hp
    hp = min(before.hp, after.max_hp) if has_new_maximum else before.hp
    return HpChange(
        revives=before.is_dead and not after.is_dead,
        max_hp=after.max_hp if has_new_maximum else None,
        temp_value=after.temp if after.temp < before.temp else None,
        temp_grant=after.temp if after.temp > before.temp else 0,
        checkpoint=Checkpoint(after.hp, after.hp - hp) if after.hp != hp else None,
        exhaustion=after.exhaustion - before.exhaustion,
        max_exhaustion=max(MAX_EXHAUSTION, after.exhaustion),
        kills=after.is_dead and not before.is_dead,
    )


def get_health(state: HpState) -> Health:
    """Return the health word for `state`."""
    if not state.hp:
        return "down"
    ratio = state.hp / (state.max_hp or 1)
    return "unhurt" if ratio >= 1 else "hurt" if ratio > 0.5 else "bloodied" if ratio > 0.25 else "near-death"

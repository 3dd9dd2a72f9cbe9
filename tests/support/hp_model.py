"""A reference model of one creature's HP, which replays the whole history from its start.

It imports nothing from the server, so that tests can compare the two.
"""

from collections.abc import Mapping
from itertools import count
from typing import Literal, NamedTuple

MAX_EXHAUSTION = 6

Reading = Literal["value", "change"]


class Vitals(NamedTuple):
    hp: int
    max_hp: int
    temp: int = 0
    exhaustion: int = 0
    is_dead: bool = False


class Event(NamedTuple):
    """A change of known cause, in full amounts. The fields apply in the order of their declaration."""

    max_hp: int | None = None
    revives: bool = False
    restores_hp: bool = False
    healing: int = 0
    temp_value: int | None = None
    temp_grant: int = 0
    damage: int = 0
    loss: int = 0
    exhaustion: int = 0
    kills: bool = False

    def apply_to(self, vitals: Vitals) -> Vitals:
        hp, max_hp, temp, exhaustion, is_dead = vitals
        max_hp = max_hp if self.max_hp is None else self.max_hp
        is_dead = is_dead and not self.revives
        if not is_dead:
            hp = max_hp if self.restores_hp else hp + self.healing
        temp = max(temp if self.temp_value is None else self.temp_value, self.temp_grant)
        absorbed = min(temp, self.damage)
        hp = max(0, min(hp, max_hp) - (self.damage - absorbed) - self.loss)
        exhaustion = min(max(0, exhaustion + self.exhaustion), MAX_EXHAUSTION)
        return Vitals(hp, max_hp, temp - absorbed, exhaustion, is_dead or self.kills)


class Checkpoint(NamedTuple):
    """An HP change of unknown cause. `reading` selects `value` or `change`, which no override alters."""

    value: int
    change: int
    reading: Reading = "value"

    def apply_to(self, vitals: Vitals) -> Vitals:
        hp = self.value if self.reading == "value" else vitals.hp + self.change
        return vitals._replace(hp=min(max(0, hp), vitals.max_hp))


class Question(NamedTuple):
    """What an `hp-check` must show."""

    reason: Literal["checkpoint", "death"]
    hp: int
    alternative: int


class Replay(NamedTuple):
    events: dict[str, Event | Checkpoint]
    hp_before: dict[str, int]
    """The HP just before each event."""
    result: Vitals
    crosses_death: bool = False


class HpModel:
    def __init__(self, start: Vitals):
        self._start, self._replay, self._generated_keys = start, Replay({}, {}, start), map(str, count())

    @property
    def vitals(self) -> Vitals:
        return self._replay.result

    @property
    def events(self) -> Mapping[str, Event | Checkpoint]:
        return self._replay.events

    def add_event(self, event: Event | Checkpoint, key: str | None = None) -> None:
        self.apply_edits({key or next(self._generated_keys): event}, "value")

    def add_checkpoint(self, hp: int) -> None:
        if hp != self.vitals.hp:
            self.add_event(Checkpoint(hp, hp - self.vitals.hp))

    def insert_empty_event(self, key: str, index: int) -> None:
        items = list(self.events.items())
        items.insert(index, (key, Event()))
        self._replay = self._replay._replace(events=dict(items))
        self.apply_edits({}, "value")

    def apply_edits(self, edits: Mapping[str, Event | Checkpoint], reading: Reading) -> None:
        self._replay = self._compute_replay(edits, reading)

    def apply_play(self, edits: Mapping[str, Event]) -> None:
        """Make `edits`, which are no override, so a checkpoint that they reach keeps its effect."""
        replay = self._compute_replay(edits, "change")
        for key, event in self.events.items():
            if isinstance(event, Checkpoint) and event.reading == "value" != replay.events[key].reading:
                edits = {**edits, key: event._replace(change=event.value - self._replay.hp_before[key])}
                replay = self._compute_replay(edits, "change")
        self._replay = replay

    def find_question(self, edits: Mapping[str, Event]) -> Question | None:
        """Return what the GM must be asked before an override makes `edits`, or None."""
        by_value, by_change = self._compute_replay(edits, "value"), self._compute_replay(edits, "change")
        if by_value.result != by_change.result:
            return Question("checkpoint", by_value.result.hp, by_change.result.hp)
        return Question("death", by_value.result.hp, self.vitals.hp) if by_value.crosses_death else None

    def apply_answer(self, edits: Mapping[str, Event], question: Question, hp: int) -> None:
        """Make `edits`. If `hp` is neither reading's total, its difference is a manual edit."""
        if question.reason == "checkpoint" and hp == question.alternative:
            self.apply_edits(edits, "change")
        else:
            self.apply_edits(edits, "value")
            self.add_checkpoint(min(max(0, self.vitals.hp + hp - question.hp), self.vitals.max_hp))

    def _compute_replay(self, edits: Mapping[str, Event | Checkpoint], reading: Reading) -> Replay:
        """Replay the history with `edits`. A checkpoint that is reached with another HP takes `reading`."""
        events, hp_before, vitals, crosses_death = {**self.events, **edits}, {}, self._start, False
        for key, event in events.items():
            if vitals.hp != self._replay.hp_before.get(key, vitals.hp):
                if isinstance(event, Checkpoint):
                    events[key] = event._replace(reading=reading)
                else:
                    crosses_death |= event.kills or event.revives
            hp_before[key], vitals = vitals.hp, events[key].apply_to(vitals)
        return Replay(events, hp_before, vitals, crosses_death)

"""Timelines as they were before some changes, which the logs compare to find the lines to correct."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from called_shots_bridge.table import timeline
from called_shots_bridge.table.hp_events import EventKey, HpChange, HpEvent, HpState, HpStep, compute_step
from called_shots_bridge.table.state import TableState


class ChangedEvent(NamedTuple):
    key: EventKey
    old: HpEvent | None
    """None if the event is new."""
    new: HpEvent

    @property
    def previous_version(self) -> HpEvent:
        """The event before the change. For a new event, it is one that changes nothing."""
        return self.old or replace(self.new, change=HpChange(), visibility="secret")


class RevisedStep(NamedTuple):
    """One event's step in two views of its timeline."""

    key: EventKey
    old: HpStep
    new: HpStep


def list_changed_events(state: TableState) -> list[ChangedEvent]:
    """Return the events that the current command added or edited."""
    changed = []
    for page_id, original in state.timeline_pages.originals.items():
        old_events, new_events = original.events if original else (), state.timeline_pages[page_id].events
        timeline_id, page_number = timeline.parse_page_id(page_id)
        if new_events[: len(old_events)] == old_events:
            old_events, new_events = (), new_events[len(old_events) :]
        old_by_id, new_ids = {event.id: event for event in old_events}, {event.id for event in new_events}
        # A shot takes over the tray event of its roll, under its own id.
        adopted_by_message = {event.message: event for event in old_events if event.id not in new_ids}
        for event in new_events:
            old = old_by_id.get(event.id)
            if old is None and (adopted := adopted_by_message.get(event.message)):
                old = replace(adopted, id=event.id)
            if old != event:
                changed.append(ChangedEvent(EventKey(timeline_id, page_number, event.id), old, event))
    return changed


class TimelineView:
    """A table's timelines, with each event in `replacements` in place of the stored one.

    It caches what it replays, so discard it when a timeline changes.
    """

    def __init__(self, state: TableState, replacements: Mapping[EventKey, HpEvent] | None = None) -> None:
        self.state = state
        self.replacements = replacements or {}
        self._replayed_pages: dict[str, dict[int, list[HpStep]]] = {}
        self._stored_pages: dict[tuple[str, int], list[HpStep]] = {}

    def get_step(self, key: EventKey) -> HpStep:
        steps = self.list_steps(key.timeline_id, key.page_number)
        return next(step for step in reversed(steps) if step.event.id == key.event_id)

    def get_public_state(self, timeline_id: str) -> HpState:
        """Return the public state after the last event."""
        steps = self.list_steps(timeline_id, self.state.timelines[timeline_id].page_count - 1)
        return steps[-1].public_after if steps else timeline.get_final_states(self.state, timeline_id)[1]

    def list_steps(self, timeline_id: str, page_number: int) -> list[HpStep]:
        if self.replacements and (steps := self.get_replayed_pages(timeline_id).get(page_number)):
            return steps
        if (timeline_id, page_number) not in self._stored_pages:
            steps = timeline.list_steps(self.state, timeline_id, page_number)
            self._stored_pages[timeline_id, page_number] = steps
        return self._stored_pages[timeline_id, page_number]

    def get_replayed_pages(self, timeline_id: str) -> dict[int, list[HpStep]]:
        """Return the steps of each page that the replacements affect, by page number."""
        if timeline_id not in self._replayed_pages:
            self._replayed_pages[timeline_id] = self._replay_pages(timeline_id)
        return self._replayed_pages[timeline_id]

    def _replay_pages(self, timeline_id: str) -> dict[int, list[HpStep]]:
        keys = [key for key in self.replacements if key.timeline_id == timeline_id]
        replacements = {key.event_id: self.replacements[key] for key in keys}
        edited_pages, page_count = (
            {key.page_number for key in keys},
            self.state.timelines[timeline_id].page_count,
        )
        pages: dict[int, list[HpStep]] = {}
        while unvisited := edited_pages - pages.keys():
            page = timeline.get_page(self.state, timeline_id, min(unvisited))
            real, public = page.start, page.public_start
            for page_number in range(min(unvisited), page_count):
                page = timeline.get_page(self.state, timeline_id, page_number)
                if page_number not in edited_pages and (real, public) == (page.start, page.public_start):
                    break
                pages[page_number] = steps = []
                for event in page.events:
                    steps.append(step := compute_step(replacements.get(event.id, event), real, public))
                    real, public = step.after, step.public_after
        return pages


def iter_revised_timelines(
    old: TimelineView, new: TimelineView, keys: Iterable[EventKey], has_line: Callable[[HpEvent], bool]
) -> Iterator[list[RevisedStep]]:
    """Yield the steps that differ between `old` and `new`, as one ordered list for each timeline.

    The views differ in the events at `keys`. A timeline is not replayed if these are on its last page and
    `has_line` is false from there on, which is the case in ordinary play.
    """
    keys_by_timeline: dict[str, list[EventKey]] = defaultdict(list)
    for key in keys:
        keys_by_timeline[key.timeline_id].append(key)
    for timeline_id, timeline_keys in keys_by_timeline.items():
        if _may_revise_lines(old.state, timeline_keys, has_line):
            page_numbers = {*old.get_replayed_pages(timeline_id), *new.get_replayed_pages(timeline_id)}
            yield [
                RevisedStep(EventKey(timeline_id, page_number, new_step.event.id), old_step, new_step)
                for page_number in sorted(page_numbers)
                for old_step, new_step in zip(
                    old.list_steps(timeline_id, page_number),
                    new.list_steps(timeline_id, page_number),
                    strict=True,
                )
                if old_step != new_step
            ]


def _may_revise_lines(state: TableState, keys: list[EventKey], has_line: Callable[[HpEvent], bool]) -> bool:
    timeline_id = keys[0].timeline_id
    last_page_number = state.timelines[timeline_id].page_count - 1
    if any(key.page_number < last_page_number for key in keys):
        return True
    remaining_ids = {key.event_id for key in keys}
    for event in reversed(timeline.get_page(state, timeline_id, last_page_number).events):
        if has_line(event):
            return True
        remaining_ids.discard(event.id)
        if not remaining_ids:
            break
    return False

"""Storage and replay of HP timelines.

A timeline is a sequence of pages. A page stores its events and the state before the first, so reading one
event costs one page, and a replay stops at the first page whose stored state it reproduces.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from called_shots_bridge.table.hp_events import (
    EventKey,
    HpEvent,
    HpState,
    HpStep,
    apply_change,
    compute_step,
)
from called_shots_bridge.table.records import Timeline, TimelinePage
from called_shots_bridge.table.state import TableState

PAGE_SIZE = 32


@dataclass
class ReplayResult:
    first_key: EventKey
    """The earliest edited event."""
    crosses_checkpoint: bool = False
    crosses_death: bool = False
    """The HP before a death or a revival changed."""
    adds_zero_hp: bool = False
    """The creature is now at 0 HP after an event that had left it some."""
    removes_zero_hp: bool = False

    @property
    def timeline_id(self) -> str:
        return self.first_key.timeline_id


def create_timeline(state: TableState, timeline: Timeline, start: HpState) -> Timeline:
    state.timeline_pages.add(TimelinePage(_format_page_id(timeline.id, 0), start, start))
    return state.timelines.add(timeline)


def get_page(state: TableState, timeline_id: str, page_number: int) -> TimelinePage:
    return state.timeline_pages[_format_page_id(timeline_id, page_number)]


def parse_page_id(page_id: str) -> tuple[str, int]:
    """Return the timeline id and the page number of `page_id`."""
    page_number, _, timeline_id = page_id.partition(" ")
    return timeline_id, int(page_number)


def find_event(state: TableState, key: EventKey) -> HpEvent | None:
    """Return the event at `key`, or None if a shot has taken it over under its own id."""
    events = get_page(state, key.timeline_id, key.page_number).events
    return next((event for event in reversed(events) if event.id == key.event_id), None)


def list_steps(state: TableState, timeline_id: str, page_number: int) -> list[HpStep]:
    """Replay one page, and return its steps in order."""
    page = get_page(state, timeline_id, page_number)
    steps, real, public = [], page.start, page.public_start
    for event in page.events:
        steps.append(step := compute_step(event, real, public))
        real, public = step.after, step.public_after
    return steps


def get_step(state: TableState, key: EventKey) -> HpStep:
    steps = list_steps(state, key.timeline_id, key.page_number)
    return next(step for step in steps if step.event.id == key.event_id)


def get_event(state: TableState, key: EventKey) -> HpEvent:
    event = find_event(state, key)
    assert event
    return event


def get_final_states(state: TableState, timeline_id: str) -> tuple[HpState, HpState]:
    """Return the real and the public state after the last event."""
    page_number = state.timelines[timeline_id].page_count - 1
    if steps := list_steps(state, timeline_id, page_number):
        return steps[-1].after, steps[-1].public_after
    page = get_page(state, timeline_id, page_number)
    return page.start, page.public_start


def iter_recent_events(state: TableState, timeline_id: str) -> Iterator[tuple[EventKey, HpEvent]]:
    """Yield the events of the last two pages, newest first."""
    for page_number in reversed(range(state.timelines[timeline_id].page_count)[-2:]):
        for event in reversed(get_page(state, timeline_id, page_number).events):
            yield EventKey(timeline_id, page_number, event.id), event


def iter_later_steps(state: TableState, key: EventKey) -> Iterator[tuple[EventKey, HpStep]]:
    """Yield the steps after the event at `key`, in order."""
    is_later = False
    for page_number in range(key.page_number, state.timelines[key.timeline_id].page_count):
        for step in list_steps(state, key.timeline_id, page_number):
            if is_later:
                yield EventKey(key.timeline_id, page_number, step.event.id), step
            is_later = is_later or step.event.id == key.event_id


def list_later_events(state: TableState, key: EventKey) -> list[HpEvent]:
    """Return the events after the one at `key`, in order, without replaying them."""
    events: list[HpEvent] = []
    for page_number in range(key.page_number, state.timelines[key.timeline_id].page_count):
        events += get_page(state, key.timeline_id, page_number).events
    return events[events.index(get_event(state, key)) + 1 :]


def append_event(state: TableState, timeline_id: str, event: HpEvent) -> EventKey:
    page_count = state.timelines[timeline_id].page_count
    page = get_page(state, timeline_id, page_count - 1)
    if len(page.events) < PAGE_SIZE:
        state.timeline_pages.update_fields(page.id, events=(*page.events, event))
        return EventKey(timeline_id, page_count - 1, event.id)
    real, public = get_final_states(state, timeline_id)
    state.timeline_pages.add(TimelinePage(_format_page_id(timeline_id, page_count), real, public, (event,)))
    state.timelines.update_fields(timeline_id, page_count=page_count + 1)
    return EventKey(timeline_id, page_count, event.id)


def insert_empty_event(state: TableState, timeline_id: str, event: HpEvent) -> EventKey:
    """Insert `event` before the recent events that are newer. It must change nothing, as none is replayed."""
    following = None
    for key, other in iter_recent_events(state, timeline_id):
        # Temporary HP that was lost with no known cause may have absorbed other damage, before `event` too.
        if other.at <= event.at or (other.change.temp_value is not None and not other.change.restores_hp):
            break
        following = key, other
    if following is None:
        return append_event(state, timeline_id, event)
    key, other = following
    page = get_page(state, timeline_id, key.page_number)
    index = page.events.index(other)
    state.timeline_pages.update_fields(page.id, events=(*page.events[:index], event, *page.events[index:]))
    return replace(key, event_id=event.id)


def edit_events(
    state: TableState, edits: Mapping[EventKey, HpEvent], *, relative_checkpoints: bool | None = None
) -> ReplayResult:
    """Replace the events in `edits`, which are all on one timeline, and replay the later events.

    A checkpoint that is reached with a different HP is read as `relative_checkpoints` says. If that is None,
    the edit is no override, and the checkpoint keeps its present effect, so the whole difference is dealt.
    """
    result = ReplayResult(min(edits, key=lambda key: key.page_number))
    page_numbers = [key.page_number for key in edits]
    last_edited_page = max(page_numbers)
    replacements = {key.event_id: event for key, event in edits.items()}
    page = get_page(state, result.timeline_id, min(page_numbers))
    real, public = page.start, page.public_start
    for page_number in range(min(page_numbers), state.timelines[result.timeline_id].page_count):
        page = get_page(state, result.timeline_id, page_number)
        if page_number > last_edited_page and (real, public) == (page.start, page.public_start):
            break
        start, public_start, events = real, public, []
        for old in list_steps(state, result.timeline_id, page_number):
            event = replacements.get(old.event.id, old.event)
            if real.hp != old.before.hp:
                event = _cross_event(result, event, old.before, relative_checkpoints)
            if real.max_hp != old.before.max_hp:
                event = shift_max_hp(event, real.max_hp - old.before.max_hp)
            new = compute_step(event, real, public)
            _compare_steps(result, old, new)
            real, public = new.after, new.public_after
            events.append(event)
        state.timeline_pages.put(TimelinePage(page.id, start, public_start, tuple(events)))
    return result


def shift_max_hp(event: HpEvent, difference: int) -> HpEvent:
    """Return `event` with `difference` added to the maximum that it sets, which keeps its effect."""
    max_hp = event.change.max_hp
    if max_hp is None:
        return event
    return replace(event, change=replace(event.change, max_hp=max(0, max_hp + difference)))


def _cross_event(
    result: ReplayResult, event: HpEvent, old_before: HpState, relative_checkpoints: bool | None
) -> HpEvent:
    """Record in `result` what is uncertain about reaching `event` with a different HP, and return it."""
    change = event.change
    result.crosses_death |= change.kills or change.revives
    if change.checkpoint is None:
        return event
    result.crosses_checkpoint = True
    checkpoint = replace(change.checkpoint, is_relative=relative_checkpoints is not False)
    if relative_checkpoints is None and not change.checkpoint.is_relative:
        old_hp = apply_change(old_before, replace(change, checkpoint=None)).hp
        checkpoint = replace(checkpoint, change=checkpoint.hp - old_hp)
    return replace(event, change=replace(change, checkpoint=checkpoint))


def _compare_steps(result: ReplayResult, old: HpStep, new: HpStep) -> None:
    result.adds_zero_hp |= not new.after.hp and old.after.hp > 0
    result.removes_zero_hp |= not old.after.hp and new.after.hp > 0


def _format_page_id(timeline_id: str, page_number: int) -> str:
    return f"{page_number} {timeline_id}"

"""Answers queries, which are the messages that do not change the game state."""

import asyncio
import time
from collections.abc import Iterator

from msgspec import Raw, json

from called_shots import RulesError
from called_shots.model.bodies import get_all_bodies
from called_shots.wording import LANGUAGES
from called_shots_bridge.application.preview import build_preview
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.public import Line
from called_shots_bridge.protocol.views import CreatureDetail
from called_shots_bridge.runtime.table_host import TableHost
from called_shots_bridge.storage.auth import Device
from called_shots_bridge.table import creatures, incidents
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.views import gm, public
from called_shots_bridge.views.gm import details, preparation, timeline

LINES_PER_PAGE = 50
MAX_UNINTERRUPTED_CREATURES = 20
CREATURES_PER_SLICE = 2
PAUSE_SECONDS = 0.001
"""Not 0, because a loop that never waits keeps the interpreter's lock from the writer thread."""


def answer_query(host: TableHost, device: Device, query: c.AnyQuery) -> frames.Reply:
    if isinstance(query, c.GetLines):
        until = max(0, min(query.before - 1, host.processor.last_line_numbers["gm"]))
        bodies = host.processor.journal.read_lines("gm", max(0, until - LINES_PER_PAGE), until)
        return frames.EarlierLines(query.id, tuple(json.decode(body, type=Line) for body in bodies))
    try:
        return _answer_game_query(host.processor.create_dry_run_context(device, time.time()), query)
    except RulesError as error:
        raise ProtocolError("invalid", str(error), error.field) from error


async def list_creatures(host: TableHost, device: Device, query: c.GetCreatures) -> frames.Creatures:
    """Like `answer_query`, but encode each creature at once, and let other tables run during a long list."""
    context, encoded = host.processor.create_dry_run_context(device, time.time()), []
    for detail in _iter_creature_details(context, query):
        encoded.append(Raw(json.encode(detail)))
        if len(encoded) > MAX_UNINTERRUPTED_CREATURES and len(encoded) % CREATURES_PER_SLICE == 0:
            await asyncio.sleep(PAUSE_SECONDS)
    return frames.Creatures(query.id, tuple(encoded))  # type: ignore[arg-type]


def _iter_creature_details(context: CommandContext, query: c.GetCreatures) -> Iterator[CreatureDetail]:
    for creature_id in creatures.list_roster_ids(context.state) if query.ids is None else query.ids:
        if (record := context.state.creatures.get(creature_id)) and not record.is_deleted:
            yield details.build_creature_detail(context, record)


def _answer_game_query(context: CommandContext, query: c.Query) -> frames.Reply:
    state = context.state
    match query:
        case c.GetMenu():
            return frames.Menu(query.id, public.build_aim_menu(state, context.rules, query.sheets))
        case c.GetIncidents():
            matches = filter(None, map(state.incidents.get, query.ids))
            return frames.Incidents(
                query.id, tuple(gm.build_incident_view(state, match) for match in matches)
            )
        case c.GetPreview():
            return build_preview(context, query)
        case c.GetFacts():
            return frames.Facts(
                query.id,
                details.build_fact_sheet(context, incidents.require_incident(context, query.incident)),
            )
        case c.GetCreatures():
            return frames.Creatures(query.id, tuple(_iter_creature_details(context, query)))
        case c.GetPreparation():
            return frames.Preparation(query.id, preparation.build_preparation_view(context, query))
        case c.GetTimeline():
            return timeline.build_timeline_reply(context, query)
        case c.GetHistory():
            return details.build_history_page(context, query)
    rulebooks = tuple(
        map(
            gm.build_rulebook_view,
            context.rulebooks.list_rulebooks(context.settings.rules, context.settings.language),
        )
    )
    return frames.Rulebooks(
        query.id,
        rulebooks,
        tuple(get_all_bodies(context.rules.bodies)),
        tuple(context.rulebooks.list_problems(context.settings.rules)),
        LANGUAGES,
        {
            view.id: name
            for view in rulebooks
            if (name := context.rulebooks.get_file_name(view.id)) is not None
        },
    )

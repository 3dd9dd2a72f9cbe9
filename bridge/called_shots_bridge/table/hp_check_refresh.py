"""Keeps the totals of an open HP check current while play goes on."""

from msgspec.structs import replace

from called_shots_bridge.protocol.views import HpCheck
from called_shots_bridge.table import identity, incidents, timeline
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.table.records import Incident


def refresh_hp_checks(context: CommandContext) -> None:
    """Ask again each HP check whose creature's timeline has changed, or apply its override if now certain."""
    state = context.state
    if context.is_dry_run or not state.timeline_pages.originals:
        return
    changed_ids = {timeline.parse_page_id(page_id)[0] for page_id in state.timeline_pages.originals}
    for incident in state.incidents.list_active():
        prompt = incident.pending_prompt
        if prompt and isinstance(prompt.question, HpCheck):
            record = identity.get_hp_record(state, prompt.creature)
            is_outdated = record.timeline_id in changed_ids and not record.is_deleted
            if is_outdated and not _refresh_check(context, state.incidents[incident.id], prompt.question):
                refresh_hp_checks(context)  # the applied override changes the totals of the other checks
                return


def _refresh_check(context: CommandContext, incident: Incident, old: HpCheck) -> bool:
    """Run the override of `incident` again, and return whether it still has an HP check."""
    prompt = incidents.resume_override(context, incident).pending_prompt
    if not (prompt and isinstance(new := prompt.question, HpCheck)):
        return False
    if (new.hp, new.alternative, new.now) == (old.hp, old.alternative, old.now):
        context.state.incidents.put(incident)
    else:  # a new key, so that an answer to the old totals is refused
        prompt = replace(prompt, question=replace(new, refresh_count=old.refresh_count + 1))
        context.state.incidents.update_fields(incident.id, pending_prompt=prompt)
    return True

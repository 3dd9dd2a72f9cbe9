"""Handlers for table settings and per-actor settings."""

from msgspec.structs import replace

from called_shots import Stats
from called_shots.model.bodies import resolve_body
from called_shots.resolution.questions import Ruling
from called_shots.rulebooks.base import Options
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.protocol.views import Settings
from called_shots_bridge.table import creatures
from called_shots_bridge.table.context import CommandContext

MAX_PRESETS = 50


def handle_configure(context: CommandContext, command: c.Configure) -> None:
    old = context.settings
    rules = command.rules or old.rules
    requested_options = (
        old.options if rules == old.rules else _switch_options(context, rules)
    ) | command.options
    effective, defaults = (
        context.rulebooks.get_rulebook(Settings(rules, options), strict=True).options
        for options in (requested_options, {})
    )
    optional_fields = (
        "prompt_seconds",
        "review",
        "paused",
        "who_may_aim",
        "language",
        "players_see_odds",
        "trigger_targets",
    )
    settings = replace(
        old,
        rules=rules,
        options={
            name: getattr(effective, name)
            for name in requested_options
            if getattr(effective, name) != getattr(defaults, name)
        },
        presets={name: ruling for name, ruling in (old.presets | command.presets).items() if ruling},
        **{name: getattr(command, name) for name in optional_fields if getattr(command, name) is not None},
    )
    _store_settings(context, settings)
    if settings.language != old.language:
        for record in context.state.creatures.list_active():
            context.state.creatures.put(
                record
            )  # mark it modified, so its wounds are resent in the new language


def _switch_options(context: CommandContext, rules: str) -> dict[str, bool | int | str]:
    """Save the current rulebook's options, and return the saved ones of `rules` plus the common options."""
    table_record, old = context.state.table_record, context.settings
    saved_options = table_record.saved_options | {old.rules: old.options}
    context.state.table_records.update_fields(table_record.id, saved_options=saved_options)
    # A house-rule file may since have been based on a rulebook with other options.
    known_names = context.rulebooks.get_rulebook(Settings(rules), strict=True).options.__struct_fields__
    own_names = set(known_names) - set(Options.__struct_fields__)
    options = {name: value for name, value in saved_options.get(rules, {}).items() if name in own_names}
    return options | {name: value for name, value in old.options.items() if name in Options.__struct_fields__}


def save_preset(context: CommandContext, name: str, ruling: Ruling) -> None:
    _store_settings(context, replace(context.settings, presets=context.settings.presets | {name: ruling}))


def _store_settings(context: CommandContext, settings: Settings) -> None:
    if len(settings.presets) > MAX_PRESETS:
        raise ProtocolError("invalid", f"A table may keep {MAX_PRESETS} presets.", "presets")
    # Validate only new presets. Existing ones stay stored while another rulebook is in use.
    new_presets = dict(settings.presets.items() - context.settings.presets.items())
    context.rulebooks.get_rulebook(replace(settings, presets=new_presets), strict=True)
    context.state.table_records.update_fields(context.state.table_record.id, settings=settings)


def handle_correct_body(context: CommandContext, command: c.CorrectBody) -> None:
    resolve_body(Stats(hp=1), command.correction, context.rules.bodies)  # raises if the correction is invalid
    _update_actor_settings(context, command.creature, correction=command.correction)


def handle_set_exceptions(context: CommandContext, command: c.SetExceptions) -> None:
    _update_actor_settings(
        context, command.creature, no_called_shots=command.no_called_shots, save_negates=command.save_negates
    )


def _update_actor_settings(context: CommandContext, sheet_or_id: c.Who, **fields: object) -> None:
    """Change the settings of the creature's actor, and update the listed creatures of that actor."""
    state = context.state
    record = creatures.upsert_creature(context, sheet_or_id, "creature")
    settings = state.actor_settings.put(replace(creatures.get_actor_settings(state, record.sheet), **fields))
    # Any other creature of the actor is updated when a command next names it.
    for other in filter(None, map(state.creatures.get, creatures.list_roster_ids(state))):
        if (other.sheet.actor or other.id) == settings.id and not other.is_deleted:
            state.creatures.put(creatures.apply_correction(context, other))

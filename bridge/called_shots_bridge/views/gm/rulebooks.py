"""The GM view of a rulebook: its options and wounds."""

from typing import Literal, get_args, get_origin

from msgspec.structs import fields

from called_shots import Rulebook
from called_shots.model.wound import WoundRule
from called_shots.rulebooks.base import POOL
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import views as v


def build_rulebook_view(rules: Rulebook) -> v.RulebookView:
    options = [
        v.OptionView(
            field.name,
            getattr(rules.options, field.name),
            rules.option_text.get(field.name, ""),
            choices := get_args(field.type) if get_origin(field.type) is Literal else (),
            localizer.get_template(f"options.{field.name}", field.name.replace("_", " ").capitalize()),
            {choice: localizer.get_label("option-values", choice) for choice in choices},
        )
        for field in fields(rules.options)
    ]
    wounds = {key: _describe_wound_rule(rules.get_display_rule(key)) for key in rules.wounds if key != POOL}
    return v.RulebookView(
        rules.id,
        rules.name,
        rules.describe_procedure(),
        tuple(options),
        wounds,
        opposed=rules.uses_opposed_rolls,
        every_hit=rules.wounds_on_every_hit,
    )


def _describe_wound_rule(rule: WoundRule) -> str:
    return localizer.format_message(
        "wounds.rule", name=rule.name, text="; ".join(map(localizer.describe_effect, rule.effects))
    )

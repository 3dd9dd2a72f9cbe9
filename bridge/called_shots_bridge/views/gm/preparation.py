"""The reply to `get-preparation`: one actor's correction, and the body that results from it."""

from msgspec.structs import replace

from called_shots import Creature, Rulebook
from called_shots.model.bodies import get_all_bodies, infer_body, is_body_unsure, resolve_body
from called_shots.model.body import KINDS, Correction
from called_shots.model.part_settings import apply_stat_overrides
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol.commands import GetPreparation
from called_shots_bridge.protocol.preparation import PreparationView, PreparedPart
from called_shots_bridge.table import creatures
from called_shots_bridge.table.context import CommandContext
from called_shots_bridge.views.gm.rulebooks import build_rulebook_view


def build_preparation_view(context: CommandContext, query: GetPreparation) -> PreparationView:
    rules, sheet = context.rules, query.creature
    if isinstance(sheet, str):
        sheet = creatures.require_creature(context, sheet, "creature").sheet
    correction = query.draft or creatures.get_body_correction(context.state, rules, sheet) or Correction()
    # Removed parts are listed too, so that the GM can restore them.
    whole_body = resolve_body(sheet.stats, replace(correction, parts={}), rules.bodies)
    creature = Creature(sheet.id, apply_stat_overrides(sheet.stats, correction.stats), whole_body)
    inference = infer_body(sheet.stats, rules.bodies)
    return PreparationView(
        correction,
        whole_body.id,
        whole_body.counts,
        _list_parts(rules, creature, correction),
        sheet.stats.body or inference.body.id,
        tuple(get_all_bodies(rules.bodies)),
        {kind: localizer.get_label("parts", kind) for kind in KINDS},
        build_rulebook_view(rules).wounds,
        rules.list_stat_choices(),
        unsure=is_body_unsure(sheet.stats, correction, rules.bodies),
        opposed=rules.uses_opposed_rolls,
        coverage=getattr(rules.options, "coverage", False),
    )


def _list_parts(rules: Rulebook, creature: Creature, correction: Correction) -> tuple[PreparedPart, ...]:
    remaining_parts = resolve_body(creature.stats, correction, rules.bodies).index_parts()
    ruled_ids = {aim.part.id for aim in rules.list_rule_aims(creature) if aim.part.kind in KINDS}
    return tuple(
        PreparedPart(
            part.id,
            part.kind,
            localizer.format_part(part),
            has_rules=part.id in ruled_ids,
            removed=part.id not in remaining_parts,
            secret=remaining_parts.get(part.id, part).secret,
            covered=rules.is_covered(creature, part),
        )
        for part in creature.body.index_parts().values()
    )

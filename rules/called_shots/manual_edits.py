"""Actions with which a GM edits wounds and part HP directly."""

from msgspec.structs import replace

from called_shots.actions.healing import remove_wound, require_wound
from called_shots.actions.shot import Shot, Weapon
from called_shots.actions.wound_removal import update_wound
from called_shots.dice import parse_formula
from called_shots.errors import RefusedError, format_suggestion
from called_shots.model.anatomy import get_distal_part_ids
from called_shots.model.body import KINDS, Part
from called_shots.model.creature import Creature
from called_shots.model.effects import Impair, Pool
from called_shots.model.outcome import Ending
from called_shots.model.timing import Now
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import Rulebook
from called_shots.rulebooks.prepared_parts import break_parts
from called_shots.values import FrozenStruct


class Infliction(FrozenStruct, frozen=True, tag="infliction"):
    """Inflicts one of the rulebook's wounds without an attack."""

    target: Creature
    wound: str
    part: str | None = None
    duration: str | None = None
    damage: int = 0
    dice: str = "1"
    replaces: str | None = None
    now: Now = Now()
    id: str = "edit"

    def resolve_action(self, resolver: Resolver, rules: Rulebook) -> None:
        selectable_rules = {
            key: rule
            for key, rule in rules.wounds.items()
            if not any(isinstance(effect, Pool) for effect in rule.effects)
        }
        if self.wound not in selectable_rules:
            raise RefusedError(
                f"{rules.id} has no wound {self.wound!r}. {format_suggestion(self.wound, selectable_rules)}",
                "wound",
            )
        rule = replace(
            selectable_rules[self.wound], duration=self.duration or selectable_rules[self.wound].duration
        )
        rule.validate()
        part = _require_part(self.target, self.part) if self.part else None
        if self.replaces:
            replaced_wound = require_wound(resolver, self.replaces)
            part = part or replaced_wound.part
            remove_wound(resolver, replaced_wound)
        if part:
            _validate_wound_site(rules, self.wound, part)
        impact = resolver.outcome.impact
        impact.damage = self.damage  # Copied to `Wound.damage`, then reset, so no HP is lost.
        weapon = Weapon(base_dice=parse_formula(self.dice).text)
        shot = Shot(self.target, self.target, weapon, now=self.now, id=self.id)
        rules.inflict_rule(resolver, shot, self.wound, rule, part)
        break_parts(resolver, rules, shot)
        impact.damage = 0
        if not impact.inflicted:
            raise RefusedError(f"{rule.name!r} would do nothing to this creature.", "wound")


class Retiming(FrozenStruct, frozen=True, tag="retiming"):
    """Sets a wound's remaining time. If `seconds` is None, the wound lasts until it is cured."""

    target: Creature
    wound: str
    seconds: int | None
    now: Now = Now()

    def resolve_action(self, resolver: Resolver) -> None:
        edited_wound = require_wound(resolver, self.wound)
        expiry = None if self.seconds is None else self.now.get_expiry_after(self.seconds)
        if expiry and edited_wound.ends:
            expiry = replace(
                edited_wound.ends, seconds=expiry.seconds
            )  # Keep the turn slot of the original expiry.
        for wound in self.target.wounds:
            if wound.group == edited_wound.group:
                update_wound(resolver, replace(wound, ends=expiry, seconds=self.seconds, until=None))


class PoolEdit(FrozenStruct, frozen=True, tag="pool-edit"):
    """Sets a part's HP. 0 inflicts the wounds of an emptied pool, and a higher value ends them.

    If `hp` is None, the part keeps its damage and only those wounds are updated, as after a resize.
    """

    target: Creature
    part: str
    hp: int | None
    now: Now = Now()
    id: str = "edit"

    def resolve_action(self, resolver: Resolver, rules: Rulebook) -> None:
        part = _require_part(self.target, self.part)
        pool = rules.get_pool(self.target, part)
        if pool is None:
            raise RefusedError(f"Under {rules.id} the {part.id} has no HP of its own.", "part")
        if part not in self.target.get_parts(part.kind):
            raise RefusedError(f"The {part.id} is gone. Cure that wound first.", "part")
        max_hp = pool.compute_max_hp(self.target.stats.full_hp)
        if self.hp is not None and self.hp > max_hp:
            raise RefusedError(f"The {part.id} has at most {max_hp} HP.", "hp")
        ended = [
            wound
            for wound in self.target.wounds
            if wound.part
            and wound.part.id == part.id
            and wound.is_refillable
            and not (wound.pool and self.hp is None)
        ]
        resolver.outcome.impact.ended += [Ending(wound, "gm") for wound in ended]
        restored_target = replace(self.target, wounds=tuple(w for w in self.target.wounds if w not in ended))
        shot = Shot(restored_target, restored_target, Weapon(), now=self.now, id=self.id)
        rules.apply_pool_damage(resolver, shot, part, pool, 0 if self.hp is None else max_hp - self.hp)
        break_parts(resolver, rules, shot)


def _validate_wound_site(rules: Rulebook, key: str, part: Part) -> None:
    """Raise `RefusedError` if the wound `key` names a kind of part, and `part` is not on such a part.

    The rulebook's own entry for the kind of `part` may still list a wound that disables nothing.
    """
    rule, kinds = rules.wounds[key], [kind for kind in key.split("-") if kind in KINDS]
    related_kinds = {part.kind, *get_distal_part_ids(Part(part.kind, part.kind))}
    is_impairing = any(isinstance(effect, Impair) for effect in rule.effects)
    is_listed = (f"parts.{part.kind}", key) in rules.iter_wound_references()
    if not kinds or rule.whole_body or part.kind in kinds:
        return
    if is_impairing or not (is_listed or related_kinds.intersection(kinds)):
        wording = rules.wording
        message = wording.format_message(
            "prepared.wrong-part",
            wound=rules.get_display_rule(key).name,
            kind=wording.get_label("parts", kinds[0]),
            part=wording.get_noun(part),
        )
        raise RefusedError(message, "part")


def _require_part(target: Creature, part_id: str) -> Part:
    parts = target.body.index_parts()
    if part_id not in parts:
        raise RefusedError(
            f"{target.stats.name} has no part {part_id!r}. {format_suggestion(part_id, parts)}", "part"
        )
    return parts[part_id]

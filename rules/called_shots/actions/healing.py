"""Actions that cure wounds: healing, spells, rest, treatment and removal by the GM."""

from typing import Literal

from msgspec.structs import replace

from called_shots.actions.d20 import build_formula
from called_shots.actions.opposed import roll_contest
from called_shots.actions.wound_removal import end_wound, expire_wounds, get_current_wounds, update_wound
from called_shots.errors import RefusedError, format_suggestion
from called_shots.model import cures
from called_shots.model.anatomy import get_distal_part_ids, get_impaired_part_ids
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import pools
from called_shots.model.outcome import Ending
from called_shots.model.stats import Stats
from called_shots.model.timing import Now
from called_shots.model.wound import Wound, deduplicate_wounds
from called_shots.resolution.questions import Check
from called_shots.resolution.resolver import Resolver
from called_shots.values import Amount, FrozenStruct, Id, Number, WoundId

REGENERATE = "regenerate"
REST_SECONDS = {"short-rest": 3600, "long-rest": 8 * 3600}


class Remedy(FrozenStruct, frozen=True):
    """Healing, a restorative spell, or both."""

    amount: Amount = 0
    """The full amount, including any excess over maximum HP."""
    source: Literal["magic", "regeneration", "short-rest", "long-rest", "other"] = "other"
    """A potion counts as `magic`. If the server keeps the creature's HP, a `long-rest` with no `amount`
    restores all of it, and removes one level of exhaustion."""
    spell: Id | None = None
    """The dnd5e identifier, such as `lesser-restoration`."""
    level: Amount = 0
    """The spell's base level, not the slot level."""
    wound: WoundId | None = None
    """The id of the wound that `spell` should end. Defaults to the oldest wound that it cures."""
    part: Id | None = None
    """The id of the part that the healing targets, for cures that require one."""


class Care(FrozenStruct, frozen=True, tag="care"):
    """Applies `remedy` to `target`, whose HP must be the value before the healing."""

    target: Creature
    remedy: Remedy
    now: Now = Now()
    reduces_exhaustion: bool = False
    """Whether it also removes one level of exhaustion, as a long rest does."""

    def resolve_action(self, resolver: Resolver) -> None:
        if self.remedy.part:
            _validate_part(self.target, self.remedy.part)
        self.apply_remedy(resolver)

    def apply_remedy(self, resolver: Resolver) -> None:
        remedy = self.remedy
        if remedy.spell:
            _apply_spell(resolver, remedy, remedy.spell)
        apply_healing(resolver, remedy)
        if remedy.source in REST_SECONDS:
            # A rest advances time and ends combat, even if the host's clock did not move.
            expire_wounds(resolver, Now(self.now.seconds + REST_SECONDS[remedy.source]), combat_ended=True)
            _count_rest(resolver, is_long=remedy.source == "long-rest")
        if self.reduces_exhaustion and self.target.stats.exhaustion:
            resolver.outcome.impact.exhaustion = -1
            resolver.record_step("exhaustion-reduced")
        if is_full_rest(self.target.stats, remedy):
            resolver.outcome.impact.healed += resolver.outcome.impact.max_hp_gain


class Treatment(FrozenStruct, frozen=True, tag="treatment"):
    """`helper`, who may be the target, spends one action on the cure in `Wound.treatment`."""

    target: Creature
    wound: WoundId
    helper: Id
    bonus: Number = 0

    def resolve_action(self, resolver: Resolver) -> None:
        wound = require_wound(resolver, self.wound)
        match cure := wound.treatment:
            case None:
                raise RefusedError(f"No check or action cures {wound.name!r}.", "wound")
            case cures.Act():
                resolver.record_step("tended", wound=wound.name)
                passed = True
            case cures.Contest():
                roll_names = ("check", "difficulty")
                passed = roll_contest(resolver, roll_names, self.bonus, cure.difficulty, cure.open_ended) >= 0
                if not passed and cure.one_try:
                    update_wound(resolver, replace(wound, cures=tuple(c for c in wound.cures if c != cure)))
            case cures.SkillCheck():
                actions_left = (
                    wound.actions_left or resolver.roll_amount("actions", "treatment", cure.actions)
                ) - 1
                if actions_left > 0:
                    resolver.record_step("treatment-goes-on", wound=wound.name, count=actions_left)
                    update_wound(resolver, replace(wound, actions_left=actions_left))
                    return
                passed = self._roll_skill_check(resolver, wound, cure)
        resolver.outcome.succeeded = passed
        if passed:
            end_wound(resolver, wound, "treatment")
            resolver.outcome.impact.inflicted += [wound.leaves] if wound.leaves else []

    def _roll_skill_check(self, resolver: Resolver, wound: Wound, cure: cures.SkillCheck) -> bool:
        rolled = resolver.ask(Check(self.helper, cure.skill, cure.dc, build_formula(self.bonus)))
        passed = rolled.total >= cure.dc
        resolver.record_step(
            "check-passed" if passed else "check-failed", rolled, skill=cure.skill, dc=cure.dc
        )
        if not passed:
            update_wound(resolver, replace(wound, actions_left=None))
        return passed


class Removal(FrozenStruct, frozen=True, tag="removal"):
    """Ends a wound by the GM's decision."""

    target: Creature
    wound: WoundId

    def resolve_action(self, resolver: Resolver) -> None:
        remove_wound(resolver, require_wound(resolver, self.wound))


def is_full_rest(stats: Stats, remedy: Remedy) -> bool:
    """Return whether `remedy` is a long rest that restores all HP of a creature with `stats`."""
    return remedy.source == "long-rest" and stats.hp + remedy.amount >= stats.full_hp


def _count_rest(resolver: Resolver, is_long: bool) -> None:
    """Count one rest toward each wound's `Rest` cures, and end the wounds that need no more."""
    for wound in get_current_wounds(resolver):
        rest_cures = [c for c in wound.cures if isinstance(c, cures.Rest) and (is_long or c.rest == "short")]
        if not rest_cures:
            continue
        rested = replace(wound, short_rests=wound.short_rests + 1, long_rests=wound.long_rests + is_long)
        if (remaining_count := min(map(rested.count_remaining_rests, rest_cures))) > 0:
            resolver.record_step("rest-counted", wound=wound.name, count=remaining_count)
            update_wound(resolver, rested)
        else:
            resolver.record_step("rest-cures", wound=wound.name)
            resolver.outcome.impact.ended.append(Ending(wound, "time"))


def remove_wound(resolver: Resolver, wound: Wound) -> None:
    """End `wound` by the GM's decision. A part at 0 HP that this makes usable also regains its HP."""
    impaired_part_ids = get_impaired_part_ids(get_current_wounds(resolver))
    end_wound(resolver, wound, "gm")
    remaining = get_current_wounds(resolver)
    restored_part_ids = impaired_part_ids - get_impaired_part_ids(remaining)
    if wound.part and wound.is_refillable:  # it stands for an empty pool, even if it impairs nothing
        restored_part_ids.add(wound.part.id)
    restored_part_ids &= {
        pool.part.id for pool in pools(replace(resolver.target, wounds=remaining)) if not pool.hp
    }
    resolver.outcome.impact.ended += [
        Ending(other, "gm")
        for other in remaining
        if other.is_refillable and other.part and other.part.id in restored_part_ids
    ]


def apply_healing(resolver: Resolver, remedy: Remedy) -> None:
    """Restore HP, and advance or end each wound that `remedy` cures."""
    stats = resolver.target.stats
    regained = resolver.outcome.impact.healed = max(0, min(remedy.amount, stats.full_hp - stats.hp))
    if remedy.amount:
        resolver.record_step("healing", amount=remedy.amount, regained=regained, source=remedy.source)
    magic_remaining = remedy.amount if remedy.source == "magic" else 0
    destroyed_part_ids = get_impaired_part_ids(get_current_wounds(resolver), "destroyed")
    for wound in deduplicate_wounds(get_current_wounds(resolver)):
        if regained and cures.AnyHealing() in wound.cures:
            end_wound(resolver, wound, "healing")
        elif regained and remedy.source == "regeneration" and cures.Regenerating() in wound.cures:
            end_wound(resolver, wound, "regeneration")
        elif magic_remaining and cures.MagicTotal() in wound.cures:
            # Each point of healing counts toward one wound, oldest first.
            mended = min(wound.damage, wound.mended + magic_remaining)
            magic_remaining -= mended - wound.mended
            resolver.record_step("mending", wound=wound.name, mended=mended, needed=wound.damage)
            if mended == wound.damage:
                end_wound(resolver, wound, "magic")
            else:
                update_wound(resolver, replace(wound, mended=mended))
        elif wound.part and wound.part.id not in destroyed_part_ids:
            _heal_part(resolver, wound, remedy, is_aimed=remedy.part == wound.part.id)


def _heal_part(resolver: Resolver, wound: Wound, remedy: Remedy, is_aimed: bool) -> None:
    refill = next((cure for cure in wound.cures if isinstance(cure, cures.Refill)), None)
    if (is_aimed and remedy.amount and cures.AimedHealing() in wound.cures) or (
        refill and remedy.source == "long-rest"
    ):
        end_wound(resolver, wound, "healing")
    elif refill and remedy.amount and (is_aimed or not refill.shared or not remedy.part):
        pool = wound.pool
        if pool is None:
            end_wound(resolver, wound, "healing")
            return
        is_shared = refill.shared and not is_aimed and pool.percent
        _refill_pool(resolver, wound, pool.compute_share(remedy.amount) if is_shared else remedy.amount)


def _refill_pool(resolver: Resolver, active_wound: Wound, amount: int) -> None:
    """Distribute `amount` over the drained HP of the wounds in the group of `active_wound`, oldest first."""
    remaining = amount
    for wound in get_current_wounds(resolver):
        if wound.group == active_wound.group and remaining:
            mended = min(remaining, wound.drained)
            remaining -= mended
            if mended == wound.drained:
                resolver.outcome.impact.ended.append(Ending(wound, "healing"))
            else:
                update_wound(resolver, replace(wound, drained=wound.drained - mended))
    resolver.record_step("refill", wound=active_wound.name, amount=amount - remaining)


def _apply_spell(resolver: Resolver, remedy: Remedy, spell: str) -> None:
    wounds = deduplicate_wounds(get_current_wounds(resolver))
    level = remedy.level if remedy.amount else 0  # Only a spell that heals can qualify by level.
    matching_cures = [
        (wound, cure)
        for wound in wounds
        for cure in wound.cures
        if isinstance(cure, cures.Spell)
        and cure.is_satisfied_by(spell, level)
        and remedy.wound in (None, wound.id)
    ]
    if spell == REGENERATE:
        cured_wounds = [wound for wound in wounds if wound.bodily]
    elif matching_cures:
        wound, cure = matching_cures[0]
        regrown_part_ids = get_distal_part_ids(wound.part) if cure.regrows and wound.part else ()
        cured_wounds = [
            w for w in wounds if w is wound or (w.bodily and w.part and w.part.id in regrown_part_ids)
        ]
    elif remedy.wound:
        raise RefusedError(f"{spell} does not cure {require_wound(resolver, remedy.wound).name!r}.", "wound")
    else:
        cured_wounds = []
    for wound in cured_wounds:
        resolver.record_step("spell", spell=spell, wound=wound.name)
        end_wound(resolver, wound, "spell")


def _validate_part(target: Creature, part_id: str) -> None:
    part_ids = list(target.body.index_parts())
    part_ids += [wound.part.id for wound in target.wounds if wound.part and wound.part.id not in part_ids]
    if part_id not in part_ids:
        raise RefusedError(
            f"{target.stats.name} has no part {part_id!r}. {format_suggestion(part_id, part_ids)}", "part"
        )


def require_wound(resolver: Resolver, wound_id: str) -> Wound:
    """Return the target's wound with `wound_id`, or raise `RefusedError`."""
    for wound in resolver.target.wounds:
        if wound.id == wound_id:
            return wound
    raise RefusedError(f"{resolver.target.stats.name} has no wound {wound_id!r}.", "wound")

"""Actions for passive wound effects: expiry, bleeding and failure of attempted actions."""

from called_shots.actions.healing import Remedy, apply_healing
from called_shots.actions.wound_removal import expire_wounds, get_current_wounds
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import is_dead, list_active_effects
from called_shots.model.effects import Bleed, Forbid
from called_shots.model.timing import Now
from called_shots.model.wound import Wound, deduplicate_wounds
from called_shots.resolution.questions import Regeneration, Roll
from called_shots.resolution.resolver import Resolver
from called_shots.values import FrozenStruct


class TimePasses(FrozenStruct, frozen=True, tag="time"):
    """Advances the target's clock to `now`. It deals no damage, but may ask the GM a question."""

    target: Creature
    now: Now
    combat_ended: bool = False

    def resolve_action(self, resolver: Resolver) -> None:
        expire_wounds(resolver, self.now, self.combat_ended)


class MissedBleed(FrozenStruct, frozen=True):
    """A bleeding wound, and the number of past turns for which it has not bled."""

    wound: Wound
    turn_count: int


class TurnStart(FrozenStruct, frozen=True, tag="turn"):
    """Starts the target's turn: regeneration applies first, then bleeding.

    With `missed`, it deals only that bleeding.
    """

    target: Creature
    missed: tuple[MissedBleed, ...] = ()

    @property
    def can_change_hp(self) -> bool:
        """Whether the target regenerates or bleeds. If not, resolving this action does nothing."""
        return (
            bool(self.missed)
            or self.target.stats.regeneration is not None
            or any(type(effect) is Bleed for wound in self.target.wounds for effect in wound.effects)
        )

    def resolve_action(self, resolver: Resolver) -> None:
        stats = self.target.stats
        if not self.can_change_hp or is_dead(self.target):
            return
        if self.missed:
            for bleed in self.missed:
                for index in range(bleed.turn_count):
                    _bleed_wound(resolver, bleed.wound, f"{bleed.wound.id}#{index}")
            return
        if stats.regeneration is not None and stats.hp < stats.full_hp:
            amount = resolver.ask(Regeneration(self.target.id, stats.regeneration)).amount
            apply_healing(resolver, Remedy(amount, "regeneration"))
        for wound in deduplicate_wounds(get_current_wounds(resolver)):
            _bleed_wound(resolver, wound, wound.id)


def _bleed_wound(resolver: Resolver, wound: Wound, roll_purpose: str) -> None:
    impact = resolver.outcome.impact
    for effect in wound.effects:
        if isinstance(effect, Bleed):
            bleed_damage = resolver.roll_amount("bleed", roll_purpose, effect.dice, wound=wound.name)
            impact.bled[wound.id] = impact.bled.get(wound.id, 0) + bleed_damage
            impact.damage += bleed_damage


class Attempt(FrozenStruct, frozen=True, tag="attempt"):
    """Tests whether a wound prevents the action `what`, such as `dash` or `command-word`."""

    target: Creature
    what: str

    def resolve_action(self, resolver: Resolver) -> None:
        failure_percents = (
            effect.percent
            for effect in list_active_effects(self.target)
            if isinstance(effect, Forbid) and effect.what == self.what
        )
        failure_percent = max(failure_percents, default=0)
        succeeded = failure_percent == 0
        if 0 < failure_percent < 100:
            rolled = resolver.ask(Roll("chance", self.what, "1d100"))
            succeeded = rolled.total > failure_percent
            resolver.record_step(
                "chance-passed" if succeeded else "chance-failed", rolled, percent=failure_percent
            )
        resolver.outcome.succeeded = succeeded

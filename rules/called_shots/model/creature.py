"""A creature: its stats, body and wounds."""

from functools import cached_property

from msgspec.structs import replace

from called_shots.model.bodies import resolve_body
from called_shots.model.body import Body, Part
from called_shots.model.effect_summary import EffectSummary, summarize_effects
from called_shots.model.outcome import Impact
from called_shots.model.stats import Held, Stats
from called_shots.model.wound import Wound
from called_shots.values import FrozenStruct

MAX_EXHAUSTION = 6


class Creature(FrozenStruct, frozen=True, dict=True, gc=True):
    id: str
    stats: Stats
    body: Body
    wounds: tuple[Wound, ...] = ()

    @classmethod
    def of(cls, stats: Stats, id: str | None = None) -> "Creature":
        """Build an unwounded creature with the body for `stats`. `id` defaults to `stats.name`."""
        return cls(id or stats.name, stats, resolve_body(stats))

    @cached_property
    def effect_summary(self) -> EffectSummary:
        return summarize_effects(self.stats, self.body, self.wounds)

    def get_parts(self, kind: str) -> tuple[Part, ...]:
        """Return the parts of `kind` that are not destroyed."""
        parts = self.body.get_parts(kind)
        destroyed_ids = self.wounds and self.effect_summary.destroyed_part_ids
        return tuple([part for part in parts if part.id not in destroyed_ids]) if destroyed_ids else parts

    def get_functional_parts(self, kind: str) -> tuple[Part, ...]:
        """Return the parts of `kind` that are neither disabled nor destroyed."""
        parts, impaired_ids = self.body.get_parts(kind), self.wounds and self.effect_summary.impaired_part_ids
        return tuple([part for part in parts if part.id not in impaired_ids]) if impaired_ids else parts

    def get_held_items(self, part: Part, *, strapped: bool = False) -> list[Held]:
        """Return the items held on the side of `part`, including shields if `strapped` is true."""
        side = part.side
        return [
            item
            for item in self.stats.holding
            if side and item.side in (side, "both") and (strapped or not item.strapped)
        ]

    def after(self, impact: Impact) -> "Creature":
        """Return a copy with `impact` applied, for use when no host game manages the HP."""
        return Creature(
            self.id, apply_impact(self.stats, impact), self.body, impact.apply_to_wounds(self.wounds)
        )


def compute_hp_after(hp: int, temp_hp: int, damage: int, loss: int) -> tuple[int, int]:
    """Return the new `(hp, temp_hp)`. Temporary HP absorbs `damage` but not `loss`."""
    absorbed = min(temp_hp, damage)
    return max(0, hp - (damage - absorbed) - loss), temp_hp - absorbed


def apply_impact(stats: Stats, impact: Impact) -> Stats:
    """Return `stats` with the HP changes, exhaustion and dropped items of `impact`."""
    max_hp = stats.full_hp + impact.max_hp_gain if impact.ended else stats.full_hp
    healed_hp = max(stats.hp, min(stats.hp + impact.healed, max_hp))
    hp, temp_hp = compute_hp_after(healed_hp, stats.temp_hp, impact.damage, impact.loss)
    if impact.inflicted and (max_hp_loss := impact.max_hp_loss):
        max_hp -= max_hp_loss
        hp = min(hp, max_hp)
    return replace(
        stats,
        hp=hp,
        max_hp=max_hp,
        temp_hp=temp_hp,
        exhaustion=max(stats.exhaustion, min(stats.exhaustion + impact.exhaustion, MAX_EXHAUSTION)),
        holding=tuple(item for item in stats.holding if item not in impact.dropped),
    )

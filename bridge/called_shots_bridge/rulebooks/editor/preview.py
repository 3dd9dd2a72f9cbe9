"""Describes a draft's rules in words, and computes their odds beside those of the rulebook it extends."""

from functools import lru_cache
from typing import Any

from msgspec import json, to_builtins
from msgspec.structs import replace

from called_shots import Creature, Rulebook, Shot, Weapon, lab
from called_shots.odds import Odds, odds
from called_shots.values import Amount, FrozenStruct, Id, Notation, Number


class SampleAttack(FrozenStruct, frozen=True):
    """The attack whose odds the editor shows. The lab's hero and veteran supply the other stats."""

    body: Id = "humanoid"
    ac: Amount = 15
    hp: Amount = 58
    bonus: Number = 7
    formula: Notation = "1d8+4"
    type: Id = "slashing"


def describe_entries(rules: Rulebook) -> dict[str, Any]:
    """Return the data of `rules` for its names and menu texts. A wound has only a `name` and a `text`."""
    wording = rules.wording
    display_rules = {key: rules.get_display_rule(key) for key in rules.wounds}
    data: dict[str, Any] = to_builtins(rules)
    return data | {
        "wounds": {
            key: {"name": rule.name, "text": "; ".join(map(wording.describe_effect, rule.effects))}
            for key, rule in display_rules.items()
        },
    }


def compute_odds(rules: Rulebook, attack: SampleAttack) -> Odds:
    """Return the odds of `attack`. They are cached, because the original's rarely change between edits."""
    return _compute_odds_cached(type(rules), json.encode(rules), attack)


@lru_cache(maxsize=16)
def _compute_odds_cached(rulebook_class: type[Rulebook], encoded_rules: bytes, attack: SampleAttack) -> Odds:
    stats = replace(lab.VETERAN.creature.stats, body=attack.body, ac=attack.ac, hp=attack.hp)
    weapon = Weapon.of(attack.formula, attack.type, attack.bonus)
    shot = Shot(lab.HERO.creature, Creature.of(stats), weapon, None)
    return odds(json.decode(encoded_rules, type=rulebook_class), shot)

"""Measures a rulebook against SRD monsters, for the figures in docs/choosing.md.

python -m tests.benchmarks.balance MONSTERS.json [--rules ID-OR-FILE] [--tuning-half]
"""

import argparse
from collections import Counter
from math import hypot, log, sqrt
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from msgspec.structs import replace

import called_shots as cs
from called_shots import lab
from called_shots.lab.duel import DuelSimulator, is_down
from called_shots.lab.findings import Z_SCORE, estimate_proportion
from called_shots.odds import odds
from called_shots.resolution.questions import DamageDice
from called_shots_bridge.rulebooks.house_files import find_rulebook
from tests.support.srd_monsters import is_held_out, list_items, load_monsters, read_stats

MAX_GAIN = 0.15
BATCH_DUELS = 40
MAX_SCREENING_DUELS = 480
CONFIRMATION_DUELS = 2000
CONFIRMED_TACTIC_COUNT = 10


def build_hero(level, hp, ac, saves, bonus, formula, attacks):
    """Return a fighter with a magical sword. `saves` are for Strength, Dexterity and Constitution."""
    saves = dict(zip(("str", "dex", "con"), saves, strict=True))
    stats = replace(lab.HERO.creature.stats, name=f"level {level}", hp=hp, ac=ac, saves=saves)
    weapon = cs.Weapon((DamageDice(formula, "slashing", ("mgc",)),), bonus)
    return lab.Fighter(cs.Creature.of(stats), weapon, attacks)


HEROES = (
    build_hero(1, 12, 16, (5, 1, 4), 5, "2d6+3", 1),
    build_hero(3, 28, 18, (5, 1, 4), 5, "1d8+5", 1),
    build_hero(5, 44, 18, (7, 1, 5), 7, "1d8+4", 2),
    build_hero(11, 103, 18, (9, 1, 7), 10, "2d6+6", 3),
    build_hero(20, 224, 23, (11, 2, 11), 14, "1d8+10", 4),
)


def build_foe(monster):
    """Return `monster` with its most damaging attack and the `best` aim, or None if it cannot fight.

    The file lacks the text of Multiattack, so that counts as two attacks, or three from challenge rating 5.
    """
    stats, rating = read_stats(monster), monster["system"]["details"].get("cr")
    weapons = [weapon for item in list_items(monster, "weapon") for weapon in _read_weapons(monster, item)]
    if not weapons or not stats.hp or rating is None:
        return None
    attacks = 1 if "multiattack" not in stats.feats else 2 if rating < 5 else 3
    foes = [lab.Fighter(cs.Creature.of(stats), weapon, attacks, lab.AIM_BEST) for weapon in weapons]
    return max(foes, key=lambda foe: _compute_turn_damage(foe, HEROES[-1]))


def _read_weapons(monster, item):
    """Yield a weapon for each attack activity of `item` that rolls damage dice."""
    system = monster["system"]
    abilities = system["abilities"]
    default_ability = max(abilities["str"], abilities["dex"], key=lambda ability: ability["mod"])
    for activity in item["system"].get("activities", {}).values():
        if activity["type"] != "attack":
            continue
        ability = abilities.get(activity["attack"]["ability"]) or default_ability
        base = [item["system"]["damage"]["base"]] if activity["damage"]["includeBase"] else []
        parts = [
            part for part in base + activity["damage"]["parts"] if part["number"] and part["denomination"]
        ]
        damage = tuple(
            DamageDice(
                f"{part['number']}d{part['denomination']}{0 if index else ability['mod']:+d}",
                *part["types"][:1],
            )
            for index, part in enumerate(parts)
        )
        if damage:
            yield cs.Weapon(damage, ability["mod"] + system["attributes"]["prof"])


def _compute_turn_damage(attacker, defender):
    shot = cs.Shot(attacker.creature, defender.creature, attacker.weapon)
    return attacker.attacks * odds(cs.rulebook(), shot, only=()).plain.damage


def select_hero(foe):
    """Return the hero closest to an even match with `foe`, where a tactic changes the win rate most."""

    def compute_mismatch(hero):
        hero_share = _compute_turn_damage(hero, foe) / foe.creature.stats.hp
        foe_share = _compute_turn_damage(foe, hero) / hero.creature.stats.hp
        return abs(log((hero_share + 1e-9) / (foe_share + 1e-9)))

    return min(HEROES, key=compute_mismatch)


class Sample:
    """The duels of one hero, with one tactic, against one foe."""

    def __init__(self, rules, hero, foe, aim, seed):
        self.aim, self.duels, self.wins, self.maimings = aim, 0, 0, 0
        self.simulator = DuelSimulator(rules, replace(hero, aim=aim), foe)
        self._random = Random(f"{seed} {foe.creature.id} {aim}")

    def run_duels(self, count):
        for _ in range(count):
            result = self.simulator.run_duel(self._random)
            self.wins += is_down(result.foe)
            self.maimings += any(wound.lasting and not wound.kills for wound in result.hero.wounds)
        self.duels += count
        return self


class Gain(NamedTuple):
    mean: float
    margin: float
    """Half the width of the 95% confidence interval."""


def estimate_gain(sample, baseline):
    """Return the win rate of `sample` minus that of `baseline`, with an Agresti-Caffo margin."""
    rates = [((side.wins + 1) / (side.duels + 2), side.duels + 2) for side in (sample, baseline)]
    margin = Z_SCORE * hypot(*(sqrt(rate * (1 - rate) / count) for rate, count in rates))
    return Gain(sample.wins / sample.duels - baseline.wins / baseline.duels, margin)


def list_tactics(rules, foe):
    """Return `best` and one part of each kind. Where the sides differ, it is the weapon's side."""
    return [lab.AIM_BEST, *{aim.part.kind: aim.part.id for aim in rules.aims(foe.creature)}.values()]


def screen_tactics(rules, hero, foe):
    """Yield `(gain, tactic)` for each tactic, sampled until its gain is clearly below `MAX_GAIN`."""
    baseline = Sample(rules, hero, foe, lab.AIM_NEVER, "screening").run_duels(4 * BATCH_DUELS)
    for tactic in list_tactics(rules, foe):
        sample = Sample(rules, hero, foe, tactic, "screening").run_duels(BATCH_DUELS)
        while sum(estimate_gain(sample, baseline)) > MAX_GAIN and sample.duels < MAX_SCREENING_DUELS:
            sample.run_duels(BATCH_DUELS)
            baseline.run_duels(max(0, sample.duels - baseline.duels))
        yield estimate_gain(sample, baseline), tactic


def report_gains(rules, matches):
    """Print the largest gains, measured again on fresh duels, because a maximum of noisy values is biased."""
    screened = [(*result, hero, foe) for hero, foe in matches for result in screen_tactics(rules, hero, foe)]
    undecided = [row for row in screened if sum(row[0]) > MAX_GAIN]
    print(f"{len(screened)} pairs of foe and tactic; {len(undecided)} not clearly below {MAX_GAIN:.0%}")
    ranked = sorted(screened, key=lambda row: (sum(row[0]) > MAX_GAIN, row[0].mean), reverse=True)
    for _, tactic, hero, foe in ranked[: max(CONFIRMED_TACTIC_COUNT, len(undecided))]:
        sample, baseline = (
            Sample(rules, hero, foe, aim, "confirmation").run_duels(CONFIRMATION_DUELS)
            for aim in (tactic, lab.AIM_NEVER)
        )
        gain = estimate_gain(sample, baseline)
        print(
            f"  {foe.creature.id}, {hero.creature.id}, {tactic}: {gain.mean:+.1%} ±{gain.margin:.1%}"
            f" from {baseline.wins / baseline.duels:.1%}"
        )


def report_best_tactic(rules, matches, title):
    """Print the aims of both sides and the maimings when both take the `best` aim."""
    samples = [Sample(rules, *match, lab.AIM_BEST, "aims").run_duels(BATCH_DUELS) for match in matches]
    unaimed_label = rules.wording.format_message("menu.plain")
    print(title)
    for side, name in enumerate(("heroes", "foes")):
        counts = [sample.simulator.strategies[side].aim_counts for sample in samples]
        total = sum(counts, Counter())
        share = 1 - total[unaimed_label] / total.total()
        # Attacks against one monster are correlated, so the monster is the sampling unit.
        residuals = [(1 - share) * count.total() - count[unaimed_label] for count in counts]
        margin = Z_SCORE * stdev(residuals) / sqrt(len(counts)) / fmean(map(Counter.total, counts))
        picks = ", ".join(f"{label} {count / total.total():.1%}" for label, count in total.most_common())
        print(f"  {name} aim {share:.1%} ±{margin:.1%} of attacks: {picks}")
    report_maimings(samples)


def report_maimings(samples):
    maimed = estimate_proportion(sum(sample.maimings for sample in samples), len(samples) * BATCH_DUELS)
    print(f"  hero maimed in {maimed.mean:.2%} of duels ({maimed.low:.2%} to {maimed.high:.2%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("monsters", type=Path, help="the SRD monsters of dnd5e, as a JSON list of actors")
    parser.add_argument("--rules", default="balanced", help="a rulebook's id, or a file of house rules")
    parser.add_argument("--tuning-half", action="store_true", help="use it instead of the held-out half")
    arguments = parser.parse_args()
    rules = find_rulebook(arguments.rules, Path())
    monsters = [m for m in load_monsters(arguments.monsters) if is_held_out(m) != arguments.tuning_half]
    foes = [foe for foe in map(build_foe, monsters) if foe]
    matches = [(select_hero(foe), foe) for foe in foes]
    print(f"{len(foes)} foes; heroes: {dict(Counter(hero.creature.id for hero, _ in matches))}")
    report_best_tactic(rules, matches, "Each foe against the closest hero")
    report_best_tactic(rules, [(HEROES[2], foe) for foe in foes], "Each foe against the hero of level 5")
    print("Each foe always aiming at the eye of the closest hero")
    eye_samples = [Sample(rules, hero, replace(foe, aim="eye"), lab.AIM_BEST, "eye") for hero, foe in matches]
    report_maimings([sample.run_duels(BATCH_DUELS) for sample in eye_samples])
    report_gains(rules, matches)


if __name__ == "__main__":
    main()

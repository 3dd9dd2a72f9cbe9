"""Generates a seeded sequence of user actions, with the results that the ledger expects of each."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from tests.browser.foundry.differential.ledger import Attack, Creature, DamageRoll, Ledger

ARMOR_CLASS = 12
ATTACK_BONUS = 7
STRENGTH_MODIFIER = 4
CREATURES = (
    Creature("Ogre", hp=400, temp=15),
    Creature("Wight", hp=400, resistances=("slashing",), vulnerabilities=("radiant",), is_linked=True),
    Creature("Golem", hp=45, resistances=("fire",), threshold=8),
)
# The parts whose wounds cannot change HP, with their AC bonuses.
PART_AC_BONUSES = {"left-leg": 2, "right-arm": 2, "head": 2}
# The damage type of each die of a weapon. The first has the Strength modifier.
WEAPONS = {"Longsword": ("slashing",), "Flame Blade": ("slashing", "fire")}
# The damage type and the activation of each feature. All roll two dice.
FEATURES = {"Sneak Attack": ("", ""), "Smite": ("radiant", "bonus"), "Magic Missile": ("force", "action")}
# With ATTACK_BONUS, a 6 meets ARMOR_CLASS but not the AC of a part.
D20_FACES = (1, 3, 6, 7, 12, 15, 18, 20, 20)


@dataclass
class Step:
    user: str
    action: dict
    expected_hp: dict[str, tuple[int, int]]
    expected_parts: dict[str, int] | None = None
    expected_question_count: int | None = None
    waits_until_idle: bool = True
    """If False, the next step starts while the server may still be processing this one."""


@dataclass
class UsageCard:
    index: int
    weapon: str
    attacks: list[Attack] = field(default_factory=list)

    @property
    def has_called_shot(self) -> bool:
        return any(attack.part for attack in self.attacks)

    @property
    def candidates(self) -> list[Attack]:
        """The attacks that the card's next damage roll can name."""
        waiting = [attack for attack in self.attacks if not attack.own_roll]
        return [attack for attack in waiting if attack.is_hit or attack is self.attacks[-1]]


@dataclass
class Attacker:
    user: str
    target: Creature = CREATURES[0]
    cards: list[UsageCard] = field(default_factory=list)
    attacks: list[Attack] = field(default_factory=list)


class ScenarioBuilder:
    """Each `_add_` method appends the steps of one action, or nothing if that action is impossible now."""

    def __init__(self, seed: int, *, has_called_shots: bool) -> None:
        self._random = Random(seed)
        self._called_shot_rate = 0.65 if has_called_shots else 0
        self._ledger = Ledger(CREATURES)
        self._attackers = (Attacker("Player"), Attacker("GM"))
        self._is_gm_away = False
        self._steps: list[Step] = []

    def build_steps(self, step_count: int) -> list[Step]:
        weights = {
            self._add_attack: 18,
            self._add_damage: 34,
            self._add_extra_damage: 18,
            self._add_retarget: 6,
            self._add_tray_click: 20,
            self._add_reload: 2,
            self._add_gm_presence_change: 1,
            self._add_server_state_change: 3,
        }
        while len(self._steps) < step_count:
            attacker = self._attackers[not self._is_gm_away and self._random.random() < 0.25]
            [add_action] = self._random.choices(list(weights), list(weights.values()))
            add_action(attacker)
            if self._is_gm_away and self._random.random() < 0.2:
                self._add_gm_presence_change(attacker)
        if self._is_gm_away:
            self._add_gm_presence_change(attacker)
        if self._ledger.is_server_down:
            self._add_server_state_change(attacker)
        self._steps[-1].waits_until_idle = True
        return self._steps

    def _append_step(self, user: str, action_type: str, **arguments: object) -> Step:
        # The GM acts on what the server has decided, and the GM's saves must not use scripted dice.
        if self._steps and user == "GM" and action_type != "reload" and not self._is_gm_away:
            self._steps[-1].waits_until_idle = True
        expected_hp = {creature.name: self._ledger.get_hp(creature) for creature in CREATURES}
        step = Step(user, {"type": action_type, **arguments}, expected_hp)
        step.waits_until_idle = not self._is_gm_away and self._random.random() < 0.5
        self._steps.append(step)
        return step

    def _add_retarget(self, attacker: Attacker) -> None:
        attacker.target = self._random.choice(CREATURES)

    def _add_attack(self, attacker: Attacker) -> None:
        random = self._random
        if random.random() < 0.3:
            self._add_retarget(attacker)
        if not attacker.cards or random.random() < 0.4:
            attacker.cards.append(UsageCard(len(self._steps), random.choice(list(WEAPONS))))
        card = attacker.cards[-1]
        part = random.choice(list(PART_AC_BONUSES)) if random.random() < self._called_shot_rate else ""
        face = random.choice(D20_FACES)
        is_hit = face + ATTACK_BONUS >= ARMOR_CLASS + PART_AC_BONUSES.get(part, 0)
        attack = Attack(len(self._steps), attacker.target, part, is_hit, is_critical=face == 20)
        card.attacks.append(attack)
        attacker.attacks.append(attack)
        arguments = {"item": card.weapon, "card": card.index, "target": attacker.target.name, "part": part}
        self._append_step(attacker.user, "attack", **arguments, faces=[face, face])

    def _add_damage(self, attacker: Attacker) -> None:
        if not attacker.cards:
            return
        card = self._random.choice(attacker.cards[-2:] + attacker.cards[-1:] * 3)
        candidates = card.candidates
        if not candidates and self._random.random() < 0.8:
            return
        targeted = [attack for attack in candidates if attack.target == attacker.target]
        attack = next(reversed(targeted or candidates), None)
        selection = None
        if card.has_called_shot and len(candidates) > 1 and self._random.random() < 0.4:
            attack = self._random.choice(candidates)
            selection = attack.index
        # Without a called shot on the card, dnd5e uses the card's latest attack and the current target.
        bound_attack = attack if card.has_called_shot else None
        is_critical = (bound_attack or card.attacks[-1]).is_critical
        faces, parts = self._roll_dice(WEAPONS[card.weapon], is_critical)
        parts["slashing"] += STRENGTH_MODIFIER
        shot = attack if attack and attack.part else None
        roll = DamageRoll(len(self._steps), parts, (bound_attack or attacker).target, shot)
        self._ledger.add_roll(roll)
        if attack:
            attack.own_roll = roll
        arguments = {"card": card.index, "target": attacker.target.name, "selection": selection}
        self._append_step(attacker.user, "damage", **arguments, faces=faces).expected_parts = dict(parts)

    def _add_extra_damage(self, attacker: Attacker) -> None:
        feature = self._random.choice(list(FEATURES))
        damage_type, activation = FEATURES[feature]
        hits = [attack for attack in attacker.attacks if attack.is_hit and attack.target == attacker.target]
        if not hits or feature in hits[-1].extra_sources:
            return
        hit = hits[-1]
        hit.extra_sources.add(feature)
        toggles_join = bool(hit.part) and self._random.random() < 0.25
        shot = hit if hit.part and (activation != "action") != toggles_join else None
        damage_type = damage_type or ("slashing" if shot else "")
        faces, parts = self._roll_dice((damage_type,) * 2, bool(shot) and hit.is_critical)
        roll = DamageRoll(len(self._steps), parts, attacker.target, shot)
        self._ledger.add_roll(roll)
        if shot:
            shot.joined_rolls.append(roll)
        arguments = {"item": feature, "target": attacker.target.name, "togglesJoin": toggles_join}
        self._append_step(attacker.user, "extra", **arguments, faces=faces).expected_parts = dict(parts)

    def _roll_dice(self, damage_types: tuple[str, ...], is_critical: bool) -> tuple[list[int], Counter[str]]:
        """Roll one die for each of `damage_types`, or two if `is_critical`."""
        faces, parts = [], Counter[str]()
        for damage_type in damage_types:
            for _ in range(1 + is_critical):
                faces.append(self._random.randint(1, 6))
                parts[damage_type] += faces[-1]
        return faces, parts

    def _add_tray_click(self, _attacker: Attacker) -> None:
        random, rolls = self._random, self._ledger.rolls
        if self._is_gm_away or not rolls:
            return
        roll = random.choice(rolls if random.random() < 0.3 else rolls[-2:])
        if random.random() < 0.6:
            self._ledger.apply_tray(roll, roll.tray_target, 1)
            self._append_step("GM", "tray", roll=roll.index)
            return
        creature = random.choice((*CREATURES, roll.tray_target, roll.tray_target))
        multiplier = random.choice((0, 0.5, 1, 2))
        self._ledger.apply_tray(roll, creature, multiplier)
        self._append_step("GM", "contextMenu", roll=roll.index, token=creature.name, multiplier=multiplier)

    def _add_reload(self, _attacker: Attacker) -> None:
        self._append_step("Player" if self._is_gm_away else self._random.choice(("GM", "Player")), "reload")

    def _add_gm_presence_change(self, _attacker: Attacker) -> None:
        """Split a reload of the GM's tab in two, so that the player rolls in between."""
        if self._is_gm_away:
            self._append_step("GM", "join").waits_until_idle = True
        else:
            self._append_step("GM", "leave").waits_until_idle = False
        self._is_gm_away = not self._is_gm_away

    def _add_server_state_change(self, _attacker: Attacker) -> None:
        ledger = self._ledger
        if self._is_gm_away:
            return
        if not ledger.is_server_down:
            ledger.is_server_down = True
            self._append_step("GM", "startOutage")
            return
        question_count = ledger.end_outage()
        step = self._append_step("GM", "endOutage")
        step.expected_question_count, step.waits_until_idle = question_count, True
        ledger.accept_questions()
        self._append_step("GM", "acceptQuestions")

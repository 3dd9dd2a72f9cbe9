"""Generates the commands that the Foundry module sends for random hits, driven by the server's replies."""

from random import Random
from string import ascii_letters, digits

from msgspec import Struct
from msgspec.structs import replace

from called_shots import Creature, Held, Slot, Stats, Weapon, rulebook
from called_shots.dice import Rolled
from called_shots.resolution.questions import Blow, Figure, Harm
from called_shots_bridge.protocol import commands as c

SAVES = {"str": 4, "dex": -1, "con": 3, "int": -3, "wis": -2, "cha": -2}
FOE_STATS = (
    Stats(59, "Ogre", "giant", "lg", ac=11, speed=40, saves=SAVES, holding=(Held("Club", "both", "c1ub"),)),
    Stats(37, "Dire Wolf", "beast", "lg", ac=14, speed=50, saves=SAVES),
    Stats(52, "Knight", "humanoid", ac=18, saves=SAVES, holding=(Held("Sword", id="sw0rd"),)),
    Stats(178, "Young Red Dragon", "dragon", "lg", ac=18, fly=80, saves=SAVES, immunities=("fire",)),
)
HERO = c.Sheet(
    "Actor.hero000000000001", Stats(44, "Aria", "humanoid", ac=16, saves=SAVES), "Aria", player=True
)
WEAPON = Weapon(name="Longsword", base_dice="1d8")
HITS_PER_FIGHT = 12


# Partial wire types with only the fields that `Workload` reads, to minimize the client's decoding time.
class Identified(Struct):
    id: str


class Operation(Identified):
    damage: int = 0
    loss: int = 0


class CreatureUpdate(Identified):
    effects: list[Identified]
    synced: bool = False
    operation: Operation | None = None


class Question(Struct):
    type: str


class Prompt(Struct):
    key: str
    question: Question


class IncidentUpdate(Identified):
    revision: int
    prompt: Prompt | None = None


class Update(Struct):
    incidents: list[IncidentUpdate] = []
    creatures: list[CreatureUpdate] = []


class Reply(Struct):
    type: str
    message: str = ""
    update: Update | None = None


def get_next_command(commands, update):
    """Send `update` to the generator `commands`. Return its next command, or None if it is exhausted."""
    try:
        return commands.send(update)
    except StopIteration:
        return None


class Workload:
    """A seeded command stream. Each generator yields a command and is sent the resulting update."""

    def __init__(self, rules, seed, is_release_0_1=False):
        self.is_release_0_1 = is_release_0_1
        """Whether to send the frames of that release's module."""
        self.rules = rulebook(rules)
        self.random = Random(seed)
        self.id_random = Random(f"ids {seed}")
        self.hit_count = 0
        self.has_rolled_save = False
        self.foes = []
        self.part_ids_by_label = {}

    def create_id(self):
        return f"message:{self._create_document_id()}"

    def _create_document_id(self):
        return "".join(self.id_random.choices(ascii_letters + digits, k=16))

    def generate_turn_commands(self):
        """Start the next round. Every `HITS_PER_FIGHT` hits, first replace the fight and its foes."""
        fight_index, hit_index = divmod(self.hit_count, HITS_PER_FIGHT)
        if hit_index == 0:
            if fight_index:
                yield c.EndCombat(self.create_id(), f"fight{fight_index - 1}")
                yield c.Seen(self.create_id(), gone=tuple(foe.id for foe in self.foes))
            self.foes = [
                c.Sheet(
                    "Scene.{}.Token.{}.Actor.{}".format(*(self._create_document_id() for _ in range(3))),
                    stats,
                    stats.name,
                )
                for stats in FOE_STATS
            ]
        order = tuple(Slot(f"slot{index}", sheet.id) for index, sheet in enumerate((HERO, *self.foes)))
        update = yield c.Turn(self.create_id(), f"fight{fight_index}", 1 + hit_index, order, 0)
        for incident in update.incidents:
            if incident.prompt:
                yield c.AnswerPrompt(self.create_id(), incident.id, incident.prompt.key)
        # The foes' skipped turns bleed.
        if revisions := {incident.id: incident.revision for incident in update.incidents}:
            yield c.Synced(self.create_id(), cards=revisions)
        for creature in update.creatures:
            while operation := creature.operation:
                [creature] = (yield self._apply_operation(creature.id, operation)).creatures

    def generate_hit(self):
        commands = self._generate_hit_commands()
        return self._add_release_0_1_queries(commands) if self.is_release_0_1 else commands

    def _generate_hit_commands(self):
        random, card_id = self.random, self.create_id()
        self.hit_count += 1
        self.has_rolled_save = False
        target = random.choice([foe for foe in self.foes if foe.stats.hp])
        if target.label not in self.part_ids_by_label:
            self.part_ids_by_label[target.label] = [
                aim.part.id for aim in self.rules.aims(Creature.of(target.stats))
            ]
        part = random.choice(self.part_ids_by_label[target.label] or [None])
        natural, face = random.randint(16, 19), random.randint(1, 8)
        attack = Rolled(natural + 9, natural, (natural, 20), "2d20dis + 5 + 4")
        faces = {"attack": (6, 6), "defence": (1, 1)} if self.rules.uses_opposed_rolls else {}
        weapon = replace(WEAPON, bonus=20) if faces else WEAPON
        damage_roll = Blow((Harm(face + 4, "slashing", dice="1d8"),), (face,), "1d8 + 4")
        latest_views = {}
        for command in (
            c.Shoot(
                self.create_id(),
                HERO,
                target,
                weapon,
                part,
                attack=attack,
                faces=faces,
                card=card_id,
                message=card_id,
            ),
            c.RollDamage(
                self.create_id(),
                card_id,
                damage_roll,
                (c.Reading(target, face + 4),),
                "1d8",
                self.create_id(),
            ),
        ):
            self._record_update(latest_views, (yield command), target)
        while command := self._build_follow_up(latest_views, target):
            self._record_update(latest_views, (yield command), target)
        shot, creature = latest_views["shot"], latest_views["target"]
        effects = {} if creature.synced else {target.id: tuple(effect.id for effect in creature.effects)}
        if effects and self.is_release_0_1:
            yield c.Synced(self.create_id(), effects)
            effects = {}
        yield c.Synced(self.create_id(), effects, {shot.id: shot.revision})
        if self.is_release_0_1 and creature.effects:
            yield c.Seen(self.create_id(), (self._get_foe(target.id),))

    def _add_release_0_1_queries(self, commands):
        """Add a lease check before each read of the target, and a final aim menu query."""
        update = None
        while command := get_next_command(commands, update):
            update = yield command
            if not (isinstance(command, c.Seen) or getattr(command, "cards", None)):
                yield c.GetIncidents(self.create_id(), ())
        yield c.GetMenu(self.create_id(), (HERO, *self.foes))

    def _get_foe(self, creature_id):
        return next(foe for foe in self.foes if foe.id == creature_id)

    def _apply_operation(self, creature_id, operation):
        """Apply `operation` to the foe's sheet, and return the confirmation."""
        foe = self._get_foe(creature_id)
        hp = max(0, foe.stats.hp - operation.damage - operation.loss)
        stats = replace(foe.stats, hp=hp, max_hp=foe.stats.full_hp)
        self.foes[self.foes.index(foe)] = replace(foe, stats=stats, last_operation=operation.id)
        return c.Applied(self.create_id(), creature_id, operation.id, c.Receipt(hp - foe.stats.hp))

    def _record_update(self, latest_views, update, target):
        for incident in update.incidents:
            latest_views["shot"] = incident
        for creature in update.creatures:
            if creature.id == target.id:
                latest_views["target"] = creature

    def _build_follow_up(self, latest_views, target):
        shot, creature = latest_views["shot"], latest_views["target"]
        if operation := creature.operation:
            return self._apply_operation(target.id, operation)
        if shot.prompt:
            kind, natural = shot.prompt.question.type, self.random.randint(1, 20)
            self.has_rolled_save |= kind == "save"
            answers = {"save": Rolled(natural + 3, natural, (natural,), "1d20 + 3"), "defences": Figure(9)}
            return c.AnswerPrompt(self.create_id(), shot.id, shot.prompt.key, answers.get(kind))
        return None

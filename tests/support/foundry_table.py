"""An in-memory table with a Foundry that answers at once, reloaded after each command."""

from msgspec.structs import replace

from called_shots import Weapon, pools
from called_shots.dice import Rolled
from called_shots.resolution.questions import Defences, Save
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.table import operations
from tests.support.clients import build_damage_roll, build_sheet
from tests.support.health_table import FOUNDRY_DEVICE
from tests.support.in_memory_table import InMemoryTable


class FoundryTable(InMemoryTable):
    """A table whose Foundry applies operations and answers for defences at once."""

    def __init__(self, max_hp, rules=None, data_directory=None):
        super().__init__(data_directory=data_directory)
        self.run_command(c.Configure, rules, review="none")
        self.run_command(c.Seen, (build_sheet("foe"), build_sheet("hero", hp=max_hp, max_hp=max_hp, ac=5)))

    @property
    def hp(self):
        return self.get_creature("hero").stats.hp

    def run_command(self, command_type, *args, **fields):
        result = self.send_command(command_type, *args, device=FOUNDRY_DEVICE, **fields)
        self.reload()
        for incident in self.state.incidents.list_active():
            if isinstance(question := self.get_question(incident.id), Defences):
                self.run_command(c.AnswerPrompt, incident.id, question.key)
        record = self.state.creatures.get("hero")
        if record and (operation := operations.get_next_operation(self.state, record)):
            receipt = c.Receipt(self.hp - record.sheet.stats.hp, max_hp=operation.max_hp)
            self.run_command(c.Applied, "hero", operation.id, receipt)
        return result.commit.entry.incident

    def get_question(self, incident_id):
        prompt = self.state.incidents[incident_id].pending_prompt
        return prompt and prompt.question

    def build_hero_sheet(self, **stats):
        sheet = self.state.creatures["hero"].sheet
        return replace(sheet, stats=replace(sheet.stats, **stats))

    def edit_sheet(self, **stats):
        self.run_command(c.Seen, (self.build_hero_sheet(**stats),))

    def report_hit(self, amount, part="heart", face=19, passes_save=True):
        card = self.card = f"card {self.command_count}"
        weapon, attack = Weapon.of("1d8", "slashing", 7), Rolled(face + 7, face, (face, face))
        shot_id = self.run_command(
            c.Shoot, "foe", "hero", weapon, part, attack=attack, card=card, message=card
        )
        self.run_command(c.RollDamage, card, build_damage_roll(amount))
        if passes_save and isinstance(question := self.get_question(shot_id), Save):
            self.run_command(c.AnswerPrompt, shot_id, question.key, Rolled(40))
        return shot_id

    def pass_open_saves(self):
        for incident in self.state.incidents.list_active():
            if isinstance(question := self.get_question(incident.id), Save):
                self.run_command(c.AnswerPrompt, incident.id, question.key, Rolled(40))

    def report_extra_roll(self, amount):
        self.run_command(c.RollDamage, self.card, build_damage_roll(amount), attack=self.card, extra=True)

    def override_shot(self, shot_id, command_type, fields=None):
        self.run_command(command_type, shot_id, self.state.incidents[shot_id].revision, **fields or {})

    def get_leg_state(self):
        """Return the HP of the left leg, or None if it is undamaged, and whether it is crippled."""
        hero = self.get_creature("hero")
        is_crippled = any(wound.key.endswith(".crippled") for wound in hero.wounds)
        return next((part.hp for part in pools(hero)), None), is_crippled

"""In-memory tables with a hero, Tank, whose HP tests change by exact amounts."""

from msgspec.structs import replace

from called_shots import Weapon
from called_shots.dice import Rolled
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.auth import Device
from tests.support.clients import build_damage_roll, build_sheet
from tests.support.publishing_table import PublishingTable

FOUNDRY_DEVICE = Device("foundry", "table", "foundry", "Foundry", None, 0)


class HealthTable(PublishingTable):
    """A table whose hero has `max_hp`, and takes exact amounts of damage."""

    def __init__(self, max_hp=20, **stream_settings):
        super().__init__(**stream_settings)
        self.send_command(c.Seen, (build_sheet("tank", player=True, hp=max_hp, max_hp=max_hp),))

    def deal_damage(self, amount, **fields):
        weapon = Weapon.of(str(amount), "slashing", 7)
        result = self.send_command(c.Shoot, "ogre", "tank", weapon, faces={"attack": (15,)}, **fields)
        return result.commit.entry.incident

    def build_changed_sheet(self, change, **fields):
        sheet = self.state.creatures["tank"].sheet
        hp = max(0, min(sheet.stats.hp + change, sheet.stats.full_hp))
        return replace(sheet, stats=replace(sheet.stats, hp=hp), **fields)

    def report_change(self, change, **fields):
        """Report damage or healing in its full amount, as a bot does."""
        cause = c.HpCause(damage=max(0, -change), healing=max(0, change))
        sheet, hp = self.build_changed_sheet(change), self.get_creature("tank").stats.hp
        self.send_command(c.HpChanged, sheet, sheet.stats.hp - hp, hp, cause=cause, **fields)

    def list_health(self):
        return [(line.creature.health, line.down) for line in self.export_lines() if line.creature]

    @property
    def party_health(self):
        return next((health for name, health, _ in self.party if name == "Tank"), None)


class HostedTable(HealthTable):
    """A `HealthTable` whose commands come from Foundry, which applies ordinary attacks itself."""

    def send_command(self, command_type, *args, **fields):
        return super().send_command(command_type, *args, device=FOUNDRY_DEVICE, **fields)

    def report_hidden_hit(self, amount, message=None):
        card, attacker = f"card {self.command_count}", build_sheet("lurker", hidden=True)
        result = self.send_command(c.Shoot, attacker, "tank", attack=Rolled(22, 15, (15,)), card=card)
        reading = c.Reading(self.state.creatures["tank"].sheet, amount)
        self.send_command(c.RollDamage, card, build_damage_roll(amount), (reading,), message=message)
        return result.commit.entry.incident

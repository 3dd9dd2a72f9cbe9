"""The three keepers of a creature's HP, for `hp_histories.py`.

Each reports the changes that no shot made as its kind of client does, and adds to the model what the
protocol lets the server know of them.
"""

import sys

from called_shots import Remedy
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_sheet
from tests.support.hp_model import MAX_EXHAUSTION, Event, HpModel, Vitals

TARGET_ID = "target"


class Host:
    def __init__(self, client, start: Vitals, is_player: bool):
        self.client, self.model, self.is_player = client, HpModel(start), is_player
        self.vitals, self.last_operation_id = start, None

    def build_sheet(self, vitals=None):
        hp, max_hp, temp, exhaustion, is_dead = vitals or self.vitals
        return build_sheet(
            TARGET_ID,
            player=self.is_player,
            last_operation=self.last_operation_id,
            hp=hp,
            max_hp=max_hp,
            temp_hp=temp,
            exhaustion=exhaustion,
            conditions=("dead",) * is_dead,
            ac=5,
        )

    async def send_sheet(self):
        await self.client.send_command(c.Seen, (self.build_sheet(),))

    async def edit_sheet(self, event):
        """Apply `event` and send only the sheet, so that an event that changes no value is unknown."""
        before, self.vitals = self.vitals, event.apply_to(self.vitals)
        await self.send_sheet()
        if self.vitals.temp < before.temp:
            await self.record_checkpoint()
        else:
            self.record_sheet_difference(before)

    async def record_checkpoint(self):
        """Record a change of unknown cause. The sheet wins, with the operations that raced with it."""
        await self.flush_operations()
        self.record_sheet_difference(self.model.vitals)
        self.model.add_checkpoint(self.vitals.hp)

    async def flush_operations(self):
        """Apply and confirm every queued operation."""

    def record_sheet_difference(self, before):
        after = self.vitals
        if before._replace(hp=after.hp) != after:
            event = Event(
                max_hp=after.max_hp if after.max_hp != before.max_hp else None,
                revives=before.is_dead and not after.is_dead,
                temp_value=after.temp if after.temp < before.temp else None,
                temp_grant=after.temp if after.temp > before.temp else 0,
                exhaustion=after.exhaustion - before.exhaustion,
                kills=after.is_dead and not before.is_dead,
            )
            self.model.add_event(event)

    async def type_hp(self, hp):
        self.vitals = self.vitals._replace(hp=hp)
        await self.send_sheet()
        await self.record_checkpoint()


class ServerHost(Host):
    """The server keeps the HP, and a GM's console reports to it."""

    role = "gm"

    async def apply_event(self, event):
        if not (event.healing or event.restores_hp):
            await self.edit_sheet(event._replace(damage=0))
            return
        if event.revives:
            await self.edit_sheet(Event(revives=True))
        remedy = Remedy(self.vitals.max_hp, "long-rest") if event.restores_hp else Remedy(event.healing)
        reply = await self.client.send_command(c.GiveCare, TARGET_ID, remedy)
        self.model.add_event(Event(healing=event.healing, restores_hp=event.restores_hp), reply.incident)

    async def advance_operations(self, step_count):
        self.vitals = self.model.vitals


class FoundryHost(Host):
    """A Foundry writer that sends `cause`. It applies an operation in one step and confirms it in another."""

    role = "foundry"
    unconfirmed_receipt = None

    async def flush_operations(self):
        await self.advance_operations(sys.maxsize)

    async def advance_operations(self, step_count):
        for _ in range(step_count):
            if not (operation := self.client.creatures[TARGET_ID].operation):
                return
            if receipt := self.unconfirmed_receipt:
                self.unconfirmed_receipt = None
                await self.client.send_command(c.Applied, TARGET_ID, operation.id, receipt)
            else:
                self._apply_operation(operation)

    def _apply_operation(self, operation):
        before = self.vitals
        hp, temp = before.hp + operation.return_hp, max(0, before.temp + operation.return_temp)
        absorbed = min(temp, operation.damage)
        hp = max(hp, min(hp + operation.heal, before.max_hp)) - (operation.damage - absorbed) - operation.loss
        after = self.vitals = before._replace(
            hp=min(max(0, hp), before.max_hp),
            temp=temp - absorbed,
            exhaustion=min(max(0, before.exhaustion + operation.exhaustion), MAX_EXHAUSTION),
        )
        self.last_operation_id = operation.id
        self.unconfirmed_receipt = c.Receipt(
            after.hp - before.hp, after.temp - before.temp, after.exhaustion - before.exhaustion
        )

    async def apply_event(self, event):
        if not (event.damage or event.healing or event.temp_grant or event.restores_hp):
            await self.edit_sheet(event)
            return
        before, self.vitals = self.vitals, event.apply_to(self.vitals)
        await self.report_event(event, before)

    async def report_event(self, event, before):
        cause = c.HpCause(
            damage=event.damage,
            healing=event.healing,
            temp=event.temp_grant,
            restores_hp=event.restores_hp,
            clears_temp=event.temp_value == 0,
            recovers_exhaustion=-event.exhaustion,
        )
        await self.send_hp_change(before, event, cause=cause, was_temp=before.temp)
        if event.healing or event.restores_hp:
            await self.send_care(before, event, reported=True)
        self.model.add_event(event._replace(kills=False))
        if event.kills and not before.is_dead:
            self.model.add_event(Event(kills=True))

    async def type_hp(self, hp):
        before, self.vitals = self.vitals, self.vitals._replace(hp=hp)
        await self.report_typed_hp(before)
        await self.record_checkpoint()

    async def report_typed_hp(self, before):
        await self.send_hp_change(before, Event(), cause=c.HpCause(manual=True), was_temp=before.temp)

    async def send_hp_change(self, before, event, **fields):
        absorbed = before.temp - self.vitals.temp if event.damage else 0
        change = self.vitals.hp - before.hp - absorbed
        if change or fields:
            await self.client.send_command(c.HpChanged, self.build_sheet(), change, before.hp, **fields)

    async def send_care(self, before, event, **fields):
        gain = self.vitals.hp - before.hp
        remedy = Remedy(gain, "long-rest") if event.restores_hp else Remedy(event.healing)
        sheet = self.build_sheet(self.vitals._replace(hp=before.hp))
        await self.client.send_command(c.GiveCare, sheet, remedy, **fields)


class ReleasedFoundryHost(FoundryHost):
    """A Foundry writer that sends only the fields of release 0.1."""

    async def apply_event(self, event):
        if event.restores_hp and self.vitals.temp:  # no field tells the server why temporary HP is gone
            await self.flush_operations()
        await super().apply_event(event)

    async def report_event(self, event, before):
        if event.damage:
            await self._report_damage(event, before)
        elif event.healing or event.restores_hp:
            if event.restores_hp:
                await self.send_hp_change(before, event)
            await self.send_care(before, event)
            await self.send_sheet()
            self.record_sheet_difference(before)
            self.model.add_event(Event(healing=event.healing, restores_hp=event.restores_hp))
        else:
            await self.send_sheet()
            self.record_sheet_difference(before)

    async def _report_damage(self, event, before):
        after, self.vitals = self.vitals, self.vitals._replace(is_dead=before.is_dead)
        await self.send_hp_change(before, event)
        if after.hp or after.temp:
            self.model.add_event(Event(damage=event.damage))
        else:
            await self.record_checkpoint()
        await self.edit_sheet(Event(kills=event.kills))

    async def report_typed_hp(self, before):
        await self.send_sheet()

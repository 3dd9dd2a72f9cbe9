"""Worked histories for the HP timeline, for each kind of client."""

import pytest
from msgspec.structs import replace

from called_shots import Remedy
from called_shots.resolution.questions import Figure
from called_shots_bridge.protocol import commands as c
from tests.support.clients import build_ogre_sheet
from tests.support.shots import deal_damage

DOUBLE, HALF, UNDO = (c.Amend, {"multiplier": 2}), (c.Amend, {"multiplier": 0.5}), (c.Undo, {})


class Game:
    """Keeps an ogre's HP as a host game does, and reports changes with `cause` or without."""

    def __init__(self, client, sends_cause):
        self.client, self.sends_cause = client, sends_cause
        self.shots, self.last_operation, self.conditions = [], None, ()

    def start(self, hp, max_hp, temp=0):
        self.hp, self.max_hp, self.temp = hp, max_hp, temp

    def build_sheet(self):
        stats = {"hp": self.hp, "max_hp": self.max_hp, "temp_hp": self.temp, "conditions": self.conditions}
        return build_ogre_sheet(last_operation=self.last_operation, **stats)

    def take_damage(self, amount):
        absorbed = min(self.temp, amount)
        self.hp, self.temp = max(0, self.hp - amount + absorbed), self.temp - absorbed

    async def apply_operations(self):
        while operation := self.client.creatures["ogre"].operation:
            hp, temp = self.hp, self.temp
            self.hp, self.temp = hp + operation.return_hp, temp + operation.return_temp
            self.take_damage(operation.damage)
            self.last_operation = operation.id
            await self.client.confirm_operation("ogre", hp=self.hp - hp, temp=self.temp - temp)

    async def report_change(self, hp, temp, /, **cause):
        """Report the change from `hp` and `temp`. Without `cause`, only a change of value can be reported."""
        change = self.hp - hp + min(0, self.temp - temp)
        if self.sends_cause:
            fields = {"cause": c.HpCause(**cause), "was_temp": temp}
            await self.client.send_command(c.HpChanged, self.build_sheet(), change, hp, **fields)
        elif change:
            await self.client.send_command(c.HpChanged, self.build_sheet(), change, hp)
        else:
            await self.client.send_command(c.Seen, (self.build_sheet(),))

    async def hit(self, amount):
        self.shots.append(await self.client.report_hit(self.build_sheet(), "heart", amount))
        await self.apply_operations()

    async def damage(self, amount):
        hp, temp = self.hp, self.temp
        self.take_damage(amount)
        await self.report_change(hp, temp, damage=amount)

    async def grant(self, amount):
        temp, self.temp = self.temp, max(self.temp, amount)
        await self.report_change(self.hp, temp, temp=amount)

    async def edit(self, value):
        hp, self.hp = self.hp, value
        if self.sends_cause:
            await self.report_change(hp, self.temp, manual=True)
        else:
            await self.client.send_command(c.Seen, (self.build_sheet(),))

    async def heal(self, amount, source="magic"):
        before = self.build_sheet()
        self.hp = min(self.max_hp, self.hp + amount)
        if self.sends_cause or source != "magic":
            cause = {"restores_hp": True} if source == "long-rest" else {"healing": amount}
            await self.report_change(before.stats.hp, self.temp, **cause)
        await self.client.send_command(c.GiveCare, before, Remedy(amount, source), reported=self.sends_cause)

    async def rest(self, kind):
        await self.heal(self.max_hp - self.hp if kind == "long" else 0, f"{kind}-rest")

    async def override(self, command_type, fields):
        """Override the first shot, and return its view once Foundry has answered for any defences."""
        shot = await self.client.send_override(command_type, self.shots[0], **fields)
        if shot.prompt and shot.prompt.to == "host":
            question = shot.prompt.question
            shot = await self.client.answer_prompt(
                shot, Figure(int(question.parts[0].amount * question.multiplier))
            )
        await self.apply_operations()
        return shot

    async def answer(self, hp):
        await self.client.answer_prompt(self.shots[0], None if hp is None else Figure(hp))
        await self.apply_operations()


class BotGame(Game):
    """Plays the same steps on a creature whose HP the server keeps."""

    async def apply_operations(self):
        self.hp, self.temp = self.client.get_hp_and_temp()

    async def hit(self, amount):
        self.shots.append(await deal_damage(self.client, self.build_sheet(), amount))
        await self.apply_operations()

    async def damage(self, amount):
        await deal_damage(self.client, "ogre", amount, None)
        await self.apply_operations()

    async def heal(self, amount, source="magic"):
        await self.client.send_command(c.GiveCare, "ogre", Remedy(amount, source))
        await self.apply_operations()


@pytest.fixture(params=["bot", "released-fields", "cause"])
async def game(request, harness):
    if request.param == "bot":
        return BotGame(await harness.connect_gm(), sends_cause=False)
    return Game(await harness.connect_foundry(), sends_cause=request.param == "cause")


async def play_history(game, start, history):
    game.start(*start)
    for step in history.split(", "):
        action, value = step.split()
        await getattr(game, action)(int(value) if value.isdigit() else value)


@pytest.mark.parametrize(
    ("start", "history", "overrides", "expected"),
    [
        ((8, 50), "hit 8, grant 12", [(c.Amend, {"damage": 9})], (0, 12)),
        ((50, 50), "hit 8, grant 12", [DOUBLE], (34, 12)),
        ((50, 50), "hit 20, heal 20", [UNDO, (c.Redo, {})], (50, 0)),
        ((10, 50), "hit 8, hit 30", [UNDO], (0, 0)),
        ((50, 50, 10), "hit 8, grant 12", [UNDO], (50, 12)),
        ((40, 40), "hit 10, heal 10, hit 6", [(c.Amend, {"hit": False})], (34, 0)),
        ((50, 50), "hit 20, rest long, hit 5", [DOUBLE], (45, 0)),
        ((20, 50), "hit 15, heal 8", [DOUBLE], (8, 0)),
        ((40, 40), "hit 10, hit 6, heal 3", [UNDO], (37, 0)),
        ((50, 50), "hit 10, heal 10, rest short", [DOUBLE], (40, 0)),
        ((50, 50), "hit 10, heal 10, heal 4", [DOUBLE], (44, 0)),
        ((50, 50), "hit 10, damage 7", [HALF], (38, 0)),
    ],
)
async def test_override_replays_later_events_without_asking(game, start, history, overrides, expected):
    await play_history(game, start, history)
    for override in overrides:
        assert (await game.override(*override)).prompt is None
    assert (game.hp, game.temp) == game.client.get_hp_and_temp() == expected


@pytest.mark.parametrize("game", ["bot", "cause"], indirect=True)
async def test_damage_at_0_hp_is_replayed(game):
    await play_history(game, (10, 50), "hit 10, damage 28")
    assert ((await game.override(*UNDO)).prompt, game.hp) == (None, 0)


@pytest.mark.parametrize("game", ["released-fields"], indirect=True)
async def test_damage_that_stopped_at_0_without_its_full_amount_is_a_checkpoint(game):
    await play_history(game, (20, 50), "hit 10, damage 28")
    question = (await game.override(*UNDO)).prompt.question
    assert (question.hp, question.alternative) == (0, 10)


async def test_preview_says_that_the_creature_would_have_dropped(game):
    await play_history(game, (20, 50), "hit 15, heal 8")
    [shot] = game.shots
    preview = await game.client.send_command(
        c.GetPreview, c.Amend("preview", shot.id, shot.revision, multiplier=2)
    )
    assert "With this change, Ogre would have dropped to 0 HP." in preview.changes
    assert game.client.get_hp_and_temp() == (13, 0)


@pytest.mark.parametrize(("answer", "expected_hp"), [(None, 49), (49, 49), (59, 59), (52, 52)])
@pytest.mark.parametrize("override", [HALF, UNDO])
async def test_override_across_a_manual_edit_asks_with_both_totals(game, override, answer, expected_hp):
    await play_history(game, (59, 59), "hit 20, edit 49")
    prompt = (await game.override(*override)).prompt
    assert (prompt.question.hp, prompt.question.alternative, prompt.due, game.hp) == (49, 59, None, 49)
    await game.answer(answer)
    status = game.client.incidents[game.shots[0].id].status
    assert (game.hp, status) == (expected_hp, "undone" if override is UNDO else "done")


async def test_damage_dealt_while_the_gm_is_asked_is_kept(game):
    await play_history(game, (59, 59), "hit 20, edit 45")
    await game.override(*HALF)
    await game.hit(5)
    check = game.client.incidents[game.shots[0].id].prompt.question
    assert (check.hp, check.alternative) == (40, 50)
    await game.answer(check.alternative)
    assert game.hp == 50


async def test_dropping_the_question_reverts_the_override(game):
    await play_history(game, (59, 59), "hit 20, edit 49")
    shot = await game.override(*UNDO)
    await game.client.send_command(c.DropIncident, shot.id)
    assert (game.client.incidents[shot.id].status, game.client.get_hp_and_temp()) == ("done", (49, 0))


async def test_override_across_a_death_asks(game):
    await play_history(game, (10, 50), "hit 10")
    game.conditions = ("dead",)
    await game.client.send_command(c.Seen, (game.build_sheet(),))
    question = (await game.override(*UNDO)).prompt.question
    assert (question.reason, question.hp, question.alternative, game.hp) == ("death", 10, 0, 0)
    await game.answer(None)
    assert game.hp == 10


async def test_held_shot_applies_at_the_position_of_its_roll(game):
    await game.client.send_command(c.Configure, review="all")
    await play_history(game, (50, 50), "hit 10, heal 6")
    await game.override(c.Approve, {})
    assert game.hp == 46


@pytest.mark.parametrize("game", ["cause"], indirect=True)
async def test_report_that_overtakes_an_operation_is_corrected(game):
    await play_history(game, (10, 50), "hit 8")
    await game.client.send_override(c.Undo, game.shots[0])  # Foundry has not applied it yet
    await game.damage(7)
    await game.apply_operations()
    assert game.hp == 3


async def test_long_rest_at_full_hp_is_replayed(game):
    await play_history(game, (50, 50), "hit 10, heal 10, heal 2, rest long")
    await game.override(*DOUBLE)
    assert game.hp == 50


@pytest.mark.parametrize("game", ["cause"], indirect=True)
async def test_redo_of_an_unfinished_shot_asks_once(game):
    game.start(59, 59)
    game.shots.append(await game.client.report_hit(game.build_sheet(), "chest", 20))  # waits for a save
    await game.client.send_override(c.Undo, game.shots[0])
    await game.apply_operations()
    await game.edit(49)
    assert (await game.override(c.Redo, {})).prompt.question.alternative == 29
    await game.answer(29)
    assert game.hp == 29
    assert (await game.client.answer_prompt(game.shots[0])).status == "done"


async def report_tray_damage(game, amount):
    """Apply the roll `message` with the tray, and send the sheet that shows it."""
    hp = game.hp
    game.take_damage(amount)
    trays = {"message": c.TrayDamage(amount, game.hp - hp)}
    await game.client.send_command(c.Seen, (replace(game.build_sheet(), trays=trays),))


async def report_roll(game, amount):
    await game.client.report_attack(game.build_sheet(), "heart")
    game.shots.append(await game.client.report_damage(game.build_sheet(), amount, message="message"))


@pytest.mark.parametrize("game", ["cause"], indirect=True)
async def test_tray_damage_for_a_held_shot_sits_where_the_tray_applied_it(game):
    await game.client.send_command(c.Configure, review="all")
    game.start(50, 50)
    await report_roll(game, 10)
    await game.heal(6)
    await report_tray_damage(game, 10)
    assert game.client.get_hp_and_temp() == (40, 0)
    assert ((await game.override(*UNDO)).prompt, game.hp) == (None, 50)


@pytest.mark.parametrize("game", ["cause"], indirect=True)
async def test_only_the_first_queued_operation_adopts_tray_damage(game):
    game.start(50, 50)
    await report_roll(game, 10)
    await report_tray_damage(game, 10)
    for command_type in (c.Undo, c.Redo):
        await game.client.send_override(command_type, game.shots[0])
    await game.client.confirm_operation("ogre", hp=-10)
    await game.apply_operations()
    assert game.hp == 40


@pytest.mark.parametrize("game", ["cause"], indirect=True)
async def test_late_roll_follows_a_manual_edit_that_was_made_before_it(game):
    game.start(50, 50)
    await game.client.report_attack(game.build_sheet(), "heart")
    game.hp = 45
    await game.client.send_command(
        c.HpChanged, game.build_sheet(), -5, 50, cause=c.HpCause(manual=True), age=60
    )
    game.shots.append(await game.client.report_damage(game.build_sheet(), 10, age=30))
    await game.apply_operations()
    assert ((await game.override(*UNDO)).prompt, game.hp) == (None, 45)


@pytest.mark.parametrize("game", ["cause"], indirect=True)
async def test_reveal_during_the_question_keeps_the_undo(game):
    game.start(59, 59)
    game.shots.append(await game.client.report_hit(game.build_sheet(), "heart", 20, private=True))
    await game.apply_operations()
    await game.edit(49)
    await game.override(*UNDO)
    await game.override(c.Reveal, {})
    await game.answer(59)
    assert (game.client.incidents[game.shots[0].id].status, game.hp) == ("undone", 59)

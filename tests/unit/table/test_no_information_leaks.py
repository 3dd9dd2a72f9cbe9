"""Puts marked secrets in every private field, runs random fights, and searches all public output for them."""

import re
from contextlib import suppress
from random import Random

import pytest
from msgspec import json

from called_shots import Held, Remedy, Slot, Stats, Weapon
from called_shots.dice import Rolled
from called_shots.model.body import Correction, CustomPart
from called_shots.resolution.questions import Blow, Defences, Figure, Harm, Save
from called_shots.rulebooks import RULEBOOK_CLASSES
from called_shots_bridge.export.formats import FORMATS
from called_shots_bridge.export.log_reader import LogReader
from called_shots_bridge.export.recap import build_recap
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.storage.auth import AuthStore, Device
from called_shots_bridge.table import creatures
from called_shots_bridge.views import public
from called_shots_bridge.views.public import health, log_lines
from tests.support.clients import TURN_ORDER
from tests.support.health_table import HealthTable
from tests.support.in_memory_table import InMemoryTable

FOUNDRY_DEVICE = Device("SECRET-device", "table", "foundry", "SECRET device", None, 0)
SEEDS = range(12)
STEP_COUNT = 70

# Every secret number has six digits, including a blind roll's attack total. No public number does.
LEAK_PATTERN = re.compile(r"(?i)secret|poison|\b\d{6}\b")
# `secret` in lower case is also the constant key of the effect that stands in for a private wound.
_IGNORED_PATTERN = re.compile(r'"key":"secret"|"at":[\d.]+|\b[0-9a-f]{16}\b')


def make_monster_sheet(id, label, hidden=False, **stats):
    stats = Stats(
        **{"name": f"SECRET {id}", "hp": 770_000, "max_hp": 990_000, "temp_hp": 110_000, "ac": -330_000}
        | {"defence": -330_000, "saves": {"con": -440_000}, "immunities": ("poison",)}
        | {"holding": (Held("SECRET relic", id="SECRET-item"),)}
        | stats
    )
    return c.Sheet(f"SECRET-{id}", stats, label, hidden=hidden, actor=f"SECRET-actor-{id}")


SHEETS = (
    c.Sheet("SECRET-hero", Stats(300, "SECRET heir", "humanoid", ac=12), "Hero", player=True),
    make_monster_sheet("vampire", "Old Beggar", type="undead"),
    make_monster_sheet("dragon", "Drake", type="dragon", fly=60),
    make_monster_sheet("nameless", "", type="beast"),
    make_monster_sheet("lurker", "SECRET lurker", hidden=True, type="humanoid"),
)
ORDER = tuple(Slot(f"SECRET-slot-{n}", sheet.id) for n, sheet in enumerate(SHEETS))
OVERRIDE_FIELDS = {"by": "SECRET GM", "reason": "SECRET reason"}


class RandomSession(InMemoryTable):
    """Sends random Foundry commands, and records everything that a player or viewer could read."""

    def __init__(self, rules, seed):
        super().__init__(seed)
        self.step_random, self.turn_count, self.public_output, self.incident_ids = Random(seed), 0, [], []
        self.try_command(c.Configure, rules, review=self.step_random.choice(["none", "severe", "all"]))
        tone, delay = (
            self.step_random.choice(["mild", "plain", "graphic"]),
            self.step_random.choice([0, 0, 4, 15]),
        )
        self.try_command(c.ConfigureStream, tone=tone, delay=delay)
        self.try_command(c.Seen, SHEETS)
        scale = CustomPart("SECRET-scale", "heart", "SECRET scale")
        self.try_command(c.CorrectBody, SHEETS[2].id, Correction(custom=(scale,)))

    def try_command(self, command_type, *args, **fields):
        with suppress(ProtocolError):
            result = self.send_command(command_type, *args, device=FOUNDRY_DEVICE, **fields)
            update = result.update
            self.public_output += [result.public, result.stage, *(view.effects for view in update.creatures)]
            self.public_output += [view.public for view in update.incidents]
            self.assert_incidents_closed(result.public)
            if incident := result.commit.entry.incident:
                self.incident_ids.append(incident)
            return incident

    def assert_incidents_closed(self, lines):
        for incident in (self.state.incidents[line.incident.id] for line in lines if line.incident):
            assert incident.status not in ("open", "held")

    def answer_prompts_with_secrets(self):
        for _ in range(20):
            pending = [incident for incident in self.state.incidents.list_active() if incident.pending_prompt]
            if not pending:
                return
            question, creature = pending[0].pending_prompt.question, pending[0].pending_prompt.creature
            answer = None
            if isinstance(question, Defences) and creature != SHEETS[0].id:
                answer = Figure(self.step_random.randint(100_000, 120_000))
            elif isinstance(question, Save):
                answer = Rolled(self.step_random.choice([-550_000, 550_000]))
            self.try_command(c.AnswerPrompt, pending[0].id, question.key, answer)

    def send_attack(self):
        attacker, target, bystander = self.step_random.sample([sheet.id for sheet in SHEETS], 3)
        rules = self.processor.rulebooks.get_rulebook(self.state.table_record.settings)
        part = self.step_random.choice(
            [None, *(aim.part.id for aim in rules.aims(self.get_creature(target)))]
        )
        private, natural = self.step_random.random() < 0.2, self.step_random.choice([1, 12, 19, 20, 20])
        card = f"SECRET-card-{self.command_count}"
        self.try_command(
            c.Shoot,
            attacker,
            target,
            Weapon.of("1d8", "slashing", name="SECRET blade"),
            part,
            bystanders=(bystander,),
            attack=Rolled(660_000 if private else natural + 5, natural, (natural,), "1d20[SECRET]"),
            card=card,
            message="SECRET-message",
            private=private,
            conceal_result=self.step_random.random() < 0.2,
        )
        blow = Blow((Harm(self.step_random.randint(1, 30), "slashing", dice="1d8"),))
        self.try_command(c.RollDamage, card, blow, message="SECRET-damage", private=private)

    def send_random_override(self):
        if not self.incident_ids:
            return
        incident = self.state.incidents[self.step_random.choice(self.incident_ids[-12:])]
        amends = [{"hit": False}, {"critical": True}, {"ac": -220_000}, {"damage": 12}, {"part": "leg"}]
        command_type = self.step_random.choice(
            [c.Amend, c.Amend, c.Undo, c.Redo, c.Approve, c.Approve, c.Veto]
        )
        changes = self.step_random.choice(amends) if command_type is c.Amend else {}
        self.try_command(command_type, incident.id, incident.revision, **OVERRIDE_FIELDS, **changes)

    def advance_turn(self):
        round, position = divmod(self.turn_count, len(ORDER))
        self.turn_count += 1
        self.try_command(c.Turn, "SECRET-combat", round + 1, ORDER, position)

    def send_random_care(self):
        sheet = self.step_random.choice(SHEETS)
        amount, wounds = 9 if sheet.player else 150_000, self.get_creature(sheet.id).wounds
        variant = self.step_random.randrange(5)
        if variant == 0:
            self.try_command(c.GiveCare, sheet, Remedy(amount, "magic"))
        elif variant == 1:
            self.try_command(c.HpChanged, sheet, self.step_random.choice([amount, -amount]), sheet.stats.hp)
        elif variant == 2 and wounds:
            self.try_command(c.RemoveWound, sheet.id, wounds[0].id, **OVERRIDE_FIELDS)
        elif variant == 3 and wounds:
            self.try_command(c.Treat, sheet.id, wounds[0].id, self.step_random.choice(SHEETS).id)
        else:
            keys = self.processor.rulebooks.get_rulebook(self.state.table_record.settings).wounds
            self.try_command(
                c.AddWound, sheet.id, self.step_random.choice(list(keys)), "left-leg", **OVERRIDE_FIELDS
            )

    def run_steps(self):
        for _ in range(STEP_COUNT):
            self.step_random.choice(
                [
                    self.send_attack,
                    self.send_attack,
                    self.send_random_override,
                    self.advance_turn,
                    self.send_random_care,
                ]
            )()
            if self.step_random.random() < 0.8:
                self.answer_prompts_with_secrets()
        self.try_command(c.EndCombat, "SECRET-combat")
        self.try_command(c.ConfigureStream, delay=0)
        return self

    def collect_public_output(self):
        rules = self.processor.rulebooks.get_rulebook(self.state.table_record.settings)
        menu = json.encode(public.build_aim_menu(self.state, rules, SHEETS)).decode()
        for visible in SHEETS[:-1]:  # the menu is keyed by ids that players already have
            menu = menu.replace(f'"{visible.id}":', "")
        log_reader = LogReader(self.database, AuthStore(self.database).get_table(self.id), "public")
        values = [
            *self.public_output,
            menu,
            build_recap(log_reader.iter_lines(log_reader.select_span())),
            log_reader.list_spans(),
        ]
        history = self.processor.journal.read_lines("public", 0, self.processor.last_line_numbers["public"])
        assert [json.decode(body)["n"] for body in history] == list(range(1, len(history) + 1))
        exports = [
            chunk
            for export_format in FORMATS.values()
            for chunk in export_format.render(log_reader, log_reader.select_span())
        ]
        return [*(body.decode() for body in (*map(json.encode, values), *history)), *exports]


def find_leaks(rules, seed):
    texts = [
        _IGNORED_PATTERN.sub("", text)
        for text in RandomSession(rules, seed).run_steps().collect_public_output()
    ]
    assert any("Old Beggar" in text for text in texts)
    return [
        text[max(0, m.start() - 80) : m.end() + 40] for text in texts for m in LEAK_PATTERN.finditer(text)
    ]


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
def test_public_output_contains_no_secret(rules):
    for seed in SEEDS:
        assert not find_leaks(rules, seed)[:3], f"seed {seed}"


@pytest.mark.parametrize(
    ("module", "name", "replacement"),
    [
        (creatures, "get_display_name", lambda record: record.sheet.label or record.sheet.stats.name),
        (log_lines, "get_public_id", lambda creature: creature),
        (public.incidents, "redact_part", lambda part, _: part),
        (public.incidents, "_get_public_damage", lambda incident: incident.outcome.impact.damage),
        (public, "filter_incident", lambda incident: public.describe_incident(incident, concealed=False)),
    ],
    ids=["actor's name", "creature's id", "secret part", "damage after defences", "blind roll"],
)
def test_injected_filter_fault_is_detected(monkeypatch, module, name, replacement):
    monkeypatch.setattr(module, name, replacement)
    assert any(find_leaks("hit-locations", seed) for seed in SEEDS)


class SecretHpSession(HealthTable):
    """Plays a seeded public game, with or without secret HP changes between its steps.

    The damage never adds up to the maximum HP, because a knockdown is public even if a secret caused it.
    """

    def __init__(self, seed, has_secrets):
        self.public_output, random = [], Random(seed)
        super().__init__(1000, delay=random.choice([0, 4, 15]), whole_fight=random.random() < 0.7)
        self.shot_ids, self.damage_budgets = {False: [], True: []}, {False: 800, True: 199}
        for round in range(1, 30):
            self.send_random_change(random, private=False)
            next_command_count, secret_random = self.command_count + 2, Random(random.random())
            if has_secrets:
                self.send_random_change(secret_random, private=True)
            while self.command_count < next_command_count:
                self.advance_clock(0)
            if random.random() < 0.3:
                self.send_command(c.Turn, "fight", round, TURN_ORDER, 0)
        self.advance_clock(15)

    def send_command(self, *args, **fields):
        result = super().send_command(*args, **fields)
        self.public_output.append(
            _IGNORED_PATTERN.sub("", json.encode([result.public, result.stage]).decode())
        )
        return result

    def send_random_change(self, random, private):
        variant, shot_ids = random.randrange(6), self.shot_ids[private]
        amount = random.randint(1, 40 if private else 200)
        if variant == 0 and shot_ids:
            shot = self.state.incidents[random.choice(shot_ids)]
            if shot.status == "undone" or random.random() < 0.5:
                self.send_override(c.Redo if shot.status == "undone" else c.Undo, shot.id)
            else:
                self.send_override(c.Amend, shot.id, multiplier=random.choice([0.5, 1]))
        elif variant < 2 or amount > self.damage_budgets[private]:
            self.report_change(amount, private=private, message=f"roll {self.command_count}")
        else:
            self.damage_budgets[private] -= amount
            if variant == 2:
                self.report_change(-amount, private=private, message=f"roll {self.command_count}")
            elif variant == 3:
                tray = {f"roll {self.command_count}": c.TrayDamage(amount, -amount, private=private)}
                self.send_command(c.Seen, (self.build_changed_sheet(-amount, trays=tray),))
            else:
                shot_ids.append(self.deal_damage(amount, private=private))


def test_secret_hp_changes_do_not_alter_the_public_output():
    for seed in SEEDS:
        expected, actual = (SecretHpSession(seed, has_secrets).public_output for has_secrets in (False, True))
        assert actual == expected, f"seed {seed}"


def test_public_health_that_reads_the_real_hp_is_detected(monkeypatch):
    report_step = health.report_step
    monkeypatch.setattr(
        log_lines, "report_step", lambda step, _, **options: report_step(step, "gm", **options)
    )
    with pytest.raises(AssertionError, match="seed"):
        test_secret_hp_changes_do_not_alter_the_public_output()
